"""The fenced blocks of a manual page. As a program, it runs a page in the working directory.

| Block | What happens to it |
|---|---|
| `sh` | Run by bash. The directory and exported variables carry over to later blocks. |
| `python` | Run in one interpreter per page; if its first line is `# NAME.py`, saved instead. |
| `toml` | Saved under the name in its first-line comment, and validated as a scenario or sweep. |
| `cpp` | Saved under the name in its first-line comment, and compiled. |
| `text`, `mermaid` | Nothing. |

A comment on the line before a block changes that:

    <!-- not run: REASON -->   its syntax, commands and flags are still checked
    <!-- file: NAME -->        saved under this name, whatever its language
    <!-- exit: STATUS -->      an `sh` block that must end with this status
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path

LANGUAGES = {"sh", "python", "toml", "cpp", "text", "mermaid"}
_BLOCK = re.compile(
    r"(?:^ *<!-- (?P<marker>not run|file|exit): (?P<argument>[^\n]*?) -->\n+)?"
    r"^ *(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<code>.*?)^ *(?P=fence) *$",
    re.MULTILINE | re.DOTALL,
)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    code: str
    marker: str | None
    argument: str | None

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def file(self):
        if self.marker == "file":
            return self.argument
        named = re.match(r"(?:#|//) *([\w./-]+\.(?:toml|cc|h|py))\b", self.code)
        return named[1] if named and self.language in ("toml", "cpp", "python") else None


def blocks(page):
    text = page.read_text()
    return [
        Block(
            page,
            text.count("\n", 0, found.start("code")),
            found["language"].strip(),
            textwrap.dedent(found["code"]),
            found["marker"],
            found["argument"],
        )
        for found in _BLOCK.finditer(text)
    ]


def prose(page):
    return _BLOCK.sub("", page.read_text())


def _run_shell(block):
    with tempfile.NamedTemporaryFile() as state:
        script = f"trap 'env -0 > {shlex.quote(state.name)}' EXIT\n{block.code}"
        status = subprocess.run(["bash", "-eu", "-c", script]).returncode
        expected = int(block.argument) if block.marker == "exit" else 0
        assert status == expected, f"the block ended with status {status}, not {expected}"
        variables = dict(entry.split(b"=", 1) for entry in state.read().split(b"\0") if entry)
    os.environb.update(variables)
    os.chdir(os.environ["PWD"])


def _validate_scenario(block):
    import ns3_photonic

    path = Path(block.file or "unnamed-block.toml")
    path.write_text(block.code)
    if "scenario" in tomllib.loads(block.code):
        ns3_photonic.SweepSpec.load(path)
    else:
        ns3_photonic.check(path)


def _compile(block):
    from ns3_photonic.commands.compile import compile_flags

    assert block.file, "a cpp block needs its file's name in a first-line comment"
    flags = [*compile_flags(), "-Wall", "-Werror", "-fsyntax-only", "-x", "c++"]
    subprocess.run([os.environ.get("CXX", "g++"), *flags, block.file], check=True)


def run_page(page):
    found = [block for block in blocks(page) if block.marker != "not run"]
    commands = "".join(block.code for block in found if block.language == "sh")
    variables = {"__name__": "__main__"}
    for block in found:
        print(f"--- {block}", file=sys.stderr, flush=True)
        if block.file:
            Path(block.file).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file).write_text(block.code)
        used_later = block.file and re.search(
            rf"(compile|python3?) .*{re.escape(block.file)}", commands
        )
        if block.marker == "file" or used_later:
            continue
        if block.language == "sh":
            _run_shell(block)
        elif block.language == "python" and block.file:
            subprocess.run([sys.executable, block.file], check=True)
        elif block.language == "python":
            exec(compile("\n" * block.line + block.code, str(page), "exec"), variables)
        elif block.language == "toml":
            _validate_scenario(block)
        elif block.language == "cpp":
            _compile(block)


if __name__ == "__main__":
    sys.path[0] = str(Path.cwd())
    run_page(Path(sys.argv[1]))

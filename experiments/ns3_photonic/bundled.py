"""The scenarios and traces that come with the package."""

from pathlib import Path

from ns3_photonic import folders
from ns3_photonic.errors import InputError, not_one_of
from ns3_photonic.scenario import StrPath


def scenarios_folder() -> Path:
    """Where the bundled scenarios are: inside a wheel's package, or beside a checkout's."""
    package = Path(__file__).resolve().parent
    inside = package / "scenarios"
    return inside if inside.is_dir() else package.parent / "scenarios"


def example(name: str) -> Path:
    """The path of a bundled scenario or sweep, such as "testbed-fat-tree"."""
    examples = {path.stem: path for path in sorted(scenarios_folder().glob("*.toml"))}
    name = name.removesuffix(".toml")
    if name not in examples:
        raise InputError("example", not_one_of(name, examples))
    return examples[name]


def copy_examples(folder: StrPath, force: bool = False) -> list[Path]:
    """Copies the bundled scenarios and their traces, and returns the copies' paths.

    Nothing is copied if a file of other content is in the way, unless `force` is set.
    """
    source, folder = scenarios_folder(), folders.at_home(folder)
    if folder.is_file():
        raise InputError(folder, "is a file, not a folder")
    contents = {
        Path(folder, path.relative_to(source)): path.read_bytes()
        for path in sorted(source.rglob("*"))
        if path.is_file()
    }
    for path, content in contents.items():
        if not force and path.exists() and path.read_bytes() != content:
            raise InputError(path, "differs from the bundled file; pass --force to replace it")
    for path, content in contents.items():
        folders.write_file(path, content)
    return list(contents)

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

TINY = """\
[network]
topology = "fat-tree"
pods = 2
tors_per_pod = 2
hosts_per_tor = 2
aggs_per_pod = 2
link_rate = "10Gbps"

[workload]
pattern = "shift"
message_size = "20KB"
placement = "random"
"""


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tiny(tmp_path):
    """The file of a scenario that takes milliseconds: 8 hosts, each sending 20 KB."""
    path = tmp_path / "tiny.toml"
    path.write_text(TINY)
    return path


class Processes:
    """Starts programs of this environment, and ends those that a test leaves behind."""

    def __init__(self):
        self._started = []

    def start(self, program, *arguments, **options):
        command = [Path(sys.executable).with_name(program), *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        self._started.append(subprocess.Popen(command, **options))
        return self._started[-1]

    def close(self):
        for process in reversed(self._started):
            process.kill()
            process.communicate()

    @staticmethod
    def children(pid):
        found = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            fields = Processes._status(stat)
            if fields and int(fields[1]) == pid:
                found.append(int(stat.parent.name))
        return found

    @staticmethod
    def simulations(pid):
        """The runs under way, which are forks of the program's children."""
        if not any(Path().rglob(".partial-*/scenario.toml")):
            return []
        return [run for child in Processes.children(pid) for run in Processes.children(child)]

    @staticmethod
    def is_alive(pid):
        fields = Processes._status(Path(f"/proc/{pid}/stat"))
        return bool(fields) and fields[0] != "Z"

    @staticmethod
    def _status(path):
        try:
            return os.fsdecode(path.read_bytes()).rpartition(")")[2].split()
        except OSError:
            return []

    @staticmethod
    def wait_for(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.01)
        return value


@pytest.fixture
def processes():
    processes = Processes()
    yield processes
    processes.close()


@pytest.fixture
def photonic(monkeypatch, capsys):
    """Calls the command line in this process. Returns its exit status, output and errors."""
    from ns3_photonic import cli

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["photonic", *map(str, arguments)])
        monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
        with pytest.raises(SystemExit) as leaving:
            cli.main()
        return (leaving.value.code, *capsys.readouterr())

    return call

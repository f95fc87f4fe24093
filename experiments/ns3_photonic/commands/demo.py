"""`photonic demo`."""

import photonic_plots
from ns3_photonic import display, folders
from ns3_photonic.bundled import example
from ns3_photonic.commands._options import Force, Out
from ns3_photonic.errors import InputError
from ns3_photonic.running import runner

_TREES = {
    "plain": {"steering.policy": "none", "network.ocs_radix": "auto"},
    "steered": {"steering.policy": "max-weight"},
}
_TITLE = "A recorded 32-rank MPI application on a plain and a steered fat tree"


def command(out: Out = None, force: Force = False) -> None:
    """Compare a plain and a steered fat tree on the bundled trace."""
    with folders.chosen(out, "demo") as folder:
        if not folders.is_vacant(folder) and not (folder / "plain").is_dir():
            raise InputError(folder, "is not empty and does not hold a demo; choose another folder")
        for name in _TREES:
            folders.check_run_folder(folder / name, force)
        print(f"{_TITLE}\n", flush=True)
        runs = {
            name: runner.run(example("testbed-fat-tree"), changes, out=folder / name, force=force)
            for name, changes in _TREES.items()
        }
    plain, steered = (display.headlines(run.summary) for run in runs.values())
    rows = [[label, plain[label], steered.get(label, "")] for label in plain]
    print(display.aligned([["", *runs], *rows]))
    plain_s, steered_s = (run.summary["completion_time_s"] for run in runs.values())
    print(f"\nSpeed-up from steering: {plain_s / steered_s:.2f} times", flush=True)
    print(f"Report: {photonic_plots.write_comparison(folder / 'report.html', runs, title=_TITLE)}")

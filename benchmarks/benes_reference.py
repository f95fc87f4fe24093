"""Every row of tests/reference/benes-times.json, an independent model's, against 100 seeds of ours.

It makes 18,000 runs. Give it a folder to keep them in, and it resumes there.
"""

import sys
import tempfile

import pandas as pd
from measure import ROOT, print_table

from ns3_photonic import example, sweep
from ns3_photonic.study import SUMMARY_ONLY

_SEEDS = 100
_KEYS = {
    "pattern": "workload.pattern",
    "arbiter": "network.arbiter",
    "switching": "network.switching",
    "routing": "network.routing",
}


def compare(folder: str) -> pd.DataFrame:
    """The reference's rows, with our deviation from each."""
    rows = pd.read_json(ROOT / "tests/reference/benes-times.json").rename(columns=_KEYS)
    keys = list(_KEYS.values())
    points = [dict(zip(keys, row, strict=True)) for row in rows[keys].itertuples(index=False)]
    runs = sweep(example("benes"), points=points, seeds=_SEEDS, fixed=SUMMARY_ONLY, out=folder)
    ours = runs.results.groupby(keys).agg(
        us=("completion_time_s", lambda times: 1e6 * times.mean()),
        share=("contended_flow_share", "mean"),
        bars=("mean_bar_states", "mean"),
    )
    rows = rows.join(ours, on=keys)
    return rows.assign(
        time=100 * (rows["us"] / rows["mean_us"] - 1),
        contention=100 * rows["share"] - rows["contended_pct"],
        bars=rows["bars"] - rows["mean_bar_states"],
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = compare(sys.argv[1] if len(sys.argv) > 1 else scratch)
    print_table(
        ["Workload", "Time (%)", "Contention (points)", "Bar states"],
        (
            [
                name,
                *(
                    f"{group[column].min():+.{digits}f} to {group[column].max():+.{digits}f}"
                    for column, digits in [("time", 1), ("contention", 1), ("bars", 2)]
                ),
            ]
            for name, group in rows.groupby(_KEYS["pattern"], sort=False)
        ),
    )
    print(f"\n{sum(rows['time'].abs() <= 3)} of {len(rows)} mean times are within 3%.")


if __name__ == "__main__":
    main()

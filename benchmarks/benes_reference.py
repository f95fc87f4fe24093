"""Each row of tests/reference/benes-times.json, an independent model's, against our 100 seeds."""

import io

import pandas as pd
from measure import ROOT, build, measure, print_table

_SEEDS = 100
_KEYS = ["pattern", "arbiter", "switching", "routing"]


def main() -> None:
    theirs = pd.read_json(ROOT / "tests/reference/benes-times.json")
    cases = theirs[_KEYS].assign(seeds=_SEEDS).to_csv(sep=" ", header=False, index=False)
    ours = pd.read_csv(io.StringIO(measure([build("benes-seeds")], stdin=cases).stdout))
    excess = ours["mean_us"] - theirs["mean_us"]
    deviations = pd.DataFrame(
        {
            "Time (%)": 100 * excess / theirs["mean_us"],
            "Time (standard errors)": excess / (theirs["sd_us"] * (2 / _SEEDS) ** 0.5),
            "Contention (points)": ours["contended_pct"] - theirs["contended_pct"],
            "Bar states": ours["mean_bar_states"] - theirs["mean_bar_states"],
        }
    )
    print_table(
        ["Workload", *deviations.columns],
        (
            [name, *(f"{rows[c].min():+.2f} to {rows[c].max():+.2f}" for c in rows.columns)]
            for name, rows in deviations.groupby(theirs["pattern"], sort=False)
        ),
    )
    is_far = deviations["Time (%)"].abs() > 3
    print(f"\n{sum(~is_far)} of {len(theirs)} mean times are within 3%.")
    if is_far.any():
        print(theirs[_KEYS].join(deviations)[is_far].round(2).to_string(index=False))


if __name__ == "__main__":
    main()

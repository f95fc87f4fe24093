"""What the two testbed studies share: calibrating the computation, and predicting from it.

The papers do not say how much their application computed. Each setting is therefore run at a few
compute times, and the times between them are interpolated. One pair of printed times fixes the
compute time; every other ratio is then a prediction.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import photonic_plots as plots

if TYPE_CHECKING:
    import pandas as pd

COMPUTE = "workload.compute_time"
TOLERANCE = 0.15
TOROIDAL: dict[str, object] = {
    "workload.trace": "",
    "workload.pattern": "toroidal",
    "workload.compute_scale": 1,
    "workload.iterations": 1,
}
"""One step of the GTC-like workload, where the papers run minutes of them."""


@dataclass(frozen=True)
class Curves:
    """Completion time against the compute time of a step, for each setting and seed."""

    times: pd.DataFrame
    """A row for each compute time in seconds, and a column for each label and seed."""

    @classmethod
    def of(cls, runs: pd.DataFrame, ranks_per_host: int = 1) -> Curves:
        """The curves of some runs, with the compute time taken per rank of a host."""
        seconds = runs[COMPUTE].map(lambda text: float(text.removesuffix("us")) * 1e-6)
        table = runs.assign(compute=seconds / ranks_per_host)
        return cls(
            table.pivot(index="compute", columns=["label", "seed"], values="completion_time_s")
        )

    def at(self, label: str, compute: float) -> pd.Series[float]:
        """Each seed's time in one setting."""
        import numpy as np

        times: pd.Series[float] = self.times.xs(label, axis="columns").apply(
            lambda curve: np.interp(compute, curve.index, curve)
        )
        return times

    def ratio(self, slow: str, fast: str, compute: float) -> tuple[float, float]:
        """The ratio of two settings' mean times, and half its 95% interval over the seeds."""
        slower, faster = self.at(slow, compute), self.at(fast, compute)
        ratio = slower.mean() / faster.mean()
        return ratio, plots.mean_interval((slower - ratio * faster) / faster.mean())[1]

    def calibrate(self, slow: str, fast: str, wanted: float) -> float:
        """The compute time at which two settings come closest to a ratio."""
        import numpy as np

        candidates = np.linspace(0, self.times.index.max(), 201)
        return float(
            min(candidates, key=lambda each: abs(self.ratio(slow, fast, each)[0] - wanted))
        )

    def compute_share(self, label: str, compute: float) -> float:
        """The share of a setting's time that the computation adds."""
        return float(1 - self.at(label, 0).mean() / self.at(label, compute).mean())


def compare(
    curves: Curves,
    paper_s: Mapping[str, float],
    pair: tuple[str, str],
    compute: float,
    calibrated: bool = False,
) -> dict[str, Any]:
    """A row that sets our ratio of two times beside the paper's."""
    slow, fast = pair
    printed = paper_s[slow] / paper_s[fast]
    ours, interval = curves.ratio(slow, fast, compute)
    return {
        "Ratio of times": f"{slow} / {fast}",
        "In the paper": f"{paper_s[slow]:g} s / {paper_s[fast]:g} s = {printed:.2f}",
        "Our ratio": with_interval(ours, interval),
        "Off by": f"{ours / printed - 1:+.0%}",
        "Our status": "calibrated" if calibrated else "predicted",
        "Within 15%": abs(ours / printed - 1) <= TOLERANCE,
    }


def with_interval(value: float, interval: float) -> str:
    """A ratio such as "1.29 ± 0.04"; one seed has no interval."""
    return f"{value:.2f} ± {interval:.2f}" if interval >= 0 else f"{value:.2f}"

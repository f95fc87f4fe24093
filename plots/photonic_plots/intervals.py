"""Means with 95% confidence intervals, by Student's t."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt
import pandas as pd

from photonic_plots.errors import ResultsError

_NOT_METRICS = frozenset({"seed", "schema_version", "run"})


def _half_width(deviation: npt.ArrayLike, count: npt.ArrayLike) -> npt.NDArray[np.float64]:
    from scipy.special import stdtrit

    n = np.asarray(count, dtype=float)
    n = np.where(n > 1, n, np.nan)
    return np.asarray(stdtrit(n - 1, 0.975) * np.asarray(deviation, dtype=float) / np.sqrt(n))


def mean_interval(values: npt.ArrayLike) -> tuple[float, float]:
    """The mean of the values that are not NaN, and half the width of its 95% interval.

    One value has no interval, so the half width is then NaN.
    """
    sample = pd.Series(np.asarray(values, dtype=float))
    return float(sample.mean()), float(_half_width(sample.std(), sample.count()))


def metric_columns(table: pd.DataFrame, by: Sequence[str] = ()) -> list[str]:
    """The columns worth averaging: numbers and truth values, other than `by` and the seed."""
    return [
        name
        for name in table.columns
        if name not in by
        and name not in _NOT_METRICS
        and pd.api.types.infer_dtype(table[name])
        in ("floating", "integer", "mixed-integer-float", "boolean")
    ]


def means(
    table: pd.DataFrame, by: Sequence[str] = (), metrics: Sequence[str] | None = None
) -> pd.DataFrame:
    """Average a table of runs over the rows that agree in the columns `by`.

    The result has a row per group, in order of first appearance: the columns `by`, `runs`, and
    for each metric M its mean `M`, the half width `M_ci95` and the number `M_n` of runs that have
    a value. A run that did not finish has no completion time, so compare `M_n` with `runs`.
    """
    by = list(by)
    metrics = metric_columns(table, by) if metrics is None else list(metrics)
    for name in (*by, *metrics):
        require_column(table, name)
    try:
        values = table[metrics].astype(float)
    except (TypeError, ValueError):
        raise ResultsError(f"{', '.join(metrics)}: only numbers can be averaged") from None
    keys = [table[name] for name in by] or [pd.Series(0, index=table.index)]
    groups = values.groupby(keys, sort=False, dropna=False)
    mean, deviation, count = groups.mean(), groups.std(), groups.count()
    half_widths = pd.DataFrame(_half_width(deviation, count), mean.index, mean.columns)
    columns = {"runs": groups.size()}
    for name in metrics:
        columns |= {name: mean[name], f"{name}_ci95": half_widths[name], f"{name}_n": count[name]}
    return pd.DataFrame(columns).reset_index(drop=not by)


def require_column(table: pd.DataFrame, name: str) -> None:
    """Raise a ResultsError that suggests the nearest column, unless the table has this one."""
    if name not in table.columns:
        from difflib import get_close_matches

        nearest = get_close_matches(name, [str(column) for column in table.columns], n=1)
        hint = f"; did you mean {nearest[0]}?" if nearest else ""
        raise ResultsError(f"{name}: the results have no such column{hint}")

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


def as_list(names: str | Sequence[str]) -> list[str]:
    """One name, or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def _require_like_runs(table: pd.DataFrame, by: list[str], metrics: list[str]) -> None:
    """Two runs of a group with the same seed either differ in a setting, or count one run twice."""
    if "seed" not in table.columns:
        return
    keys = list(dict.fromkeys([*by, "seed"]))
    twins = table[table.duplicated(keys, keep=False) & table["seed"].notna()]
    if twins.empty:
        return
    others = [name for name in table.columns if name not in (*keys, *metrics)]
    variety = (
        twins[others].astype(str).groupby([twins[key] for key in keys], dropna=False).nunique()
    )
    differing = [name for name in others if variety[name].max() > 1]
    raise ResultsError(
        f"{differing[0] if differing else 'seed'}: a mean would mix unlike runs, since several "
        "have the same seed; tell them apart with `by`, or drop the column seed to pool them"
    )


def means(
    table: pd.DataFrame, by: str | Sequence[str] = (), metrics: str | Sequence[str] | None = None
) -> pd.DataFrame:
    """Average a table of runs over the rows that agree in the columns `by`.

    The result has a row per group, in order of first appearance: the columns `by`, `runs`, and
    for each metric M its mean `M`, the half width `M_ci95` and the number `M_n` of runs that have
    a value. A run that did not finish has no completion time, so compare `M_n` with `runs`.
    """
    by = as_list(by)
    named = [] if metrics is None else as_list(metrics)
    for name in (*by, *named):
        require_column(table, name)
    _require_like_runs(table, by, named)
    metrics = metric_columns(table, by) if metrics is None else named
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

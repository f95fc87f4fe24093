"""A sweep relative to a baseline. Runs are paired by seed, which cancels what the seed decides."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from photonic_plots._function_names import function_name
from photonic_plots.errors import ResultsError, ResultsWarning
from photonic_plots.intervals import means, require_column

BASELINE = "baseline's value"
"""The column that `paired` adds."""
_LABEL = "label"


def setting_text(value: object) -> str:
    """A varied key's value as it was written. A function stands for its name."""
    if callable(value):
        return function_name(value)
    if isinstance(value, float | np.floating):
        return "default" if np.isnan(value) else f"{value:.12g}"
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


def matching(table: pd.DataFrame, where: Mapping[str, Any]) -> pd.DataFrame:
    """The runs that have these settings."""
    for key, value in where.items():
        require_column(table, key)
        settings = table[key].map(setting_text)
        table = table[settings == setting_text(value)]
        if table.empty:
            raise ResultsError(f"{key}: no run has {value!r}, only {', '.join(settings.unique())}")
    return table


def unmatched(
    table: pd.DataFrame, keys: Sequence[str], baseline: Mapping[str, Any]
) -> dict[str, Any]:
    """The further settings that all the baseline's runs were given, and some others were not."""
    base = matching(table, baseline)
    return {
        key: base[key].iloc[0]
        for key in keys
        if key not in (*baseline, _LABEL, "seed")
        and base[key].notna().all()
        and base[key].nunique() == 1 < table[key].nunique(dropna=False)
    }


def paired(
    table: pd.DataFrame, keys: Sequence[str], baseline: Mapping[str, Any], metric: str
) -> pd.DataFrame:
    """The other runs, each with the metric of the baseline's run of the same seed and settings.

    The settings are those of the keys that the baseline's runs differ in among themselves.
    """
    for name in (metric, "seed", *keys):
        require_column(table, name)
    base = matching(table, baseline)
    others = table.drop(base.index)
    if others.empty:
        raise ResultsError("baseline: every run is one of its runs, so none is left to compare")
    for key, value in unmatched(table, keys, baseline).items():
        _warn(
            f"its runs all have {key} = {setting_text(value)}, and are compared with runs that do "
            f"not; if that is meant, name {key} in the baseline too"
        )
    shared = ["seed", *(k for k in keys if k != "seed" and base[k].nunique(dropna=False) > 1)]
    # A label mostly names what the other keys say, and then differs between partners.
    unlabelled = [key for key in shared if key != _LABEL]
    shared = shared if base.duplicated(unlabelled).any() else unlabelled

    def identities(rows: pd.DataFrame) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(rows[shared].astype(object).map(setting_text))

    values = base[metric].set_axis(identities(base))
    if values.index.has_duplicates:
        raise ResultsError("baseline: several of its runs have one seed; tell them apart with `by`")
    if not identities(others).isin(values.index).any():
        _warn(f"none of its runs has the {', '.join(shared)} of another run, so none is paired")
    return others.assign(**{BASELINE: values.reindex(identities(others)).to_numpy()})


def _warn(text: str) -> None:
    warnings.warn(f"baseline: {text}", ResultsWarning, stacklevel=5)


def ratios(table: pd.DataFrame, by: list[str], metric: str) -> pd.DataFrame:
    """As `means`, of paired runs: the mean of the metric over the mean of the baseline's.

    Its interval is that of the mean of y - ratio * x over the pairs, divided by the mean of x.
    """
    is_pair = table[metric].notna() & table[BASELINE].notna()
    y, x = (table[name].astype(float).where(is_pair) for name in (metric, BASELINE))
    groups = [table[key] for key in by] or [pd.Series(0, index=table.index)]
    mean_y, mean_x = (each.groupby(groups, dropna=False).transform("mean") for each in (y, x))
    ratio = mean_y / mean_x.replace(0, np.nan)
    return means(table.assign(**{metric: ratio + (y - ratio * x) / mean_x}), by, [metric])

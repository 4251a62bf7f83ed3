"""Rubin's rules, which make one inference of the analyses of several draws."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._options import number
from ._source import Floats, is_a

_FIGURES = ("estimate", "std_error", "lower", "upper", "p_value", "df", "missing_information")


@dataclasses.dataclass(frozen=True, repr=False)
class Pooled:
    """What `pool` gives. Each figure is like one estimate: a number, an array or a Series."""

    estimate: Any
    std_error: Any
    #: The ends of the confidence interval.
    lower: Any
    upper: Any
    #: Two-sided, against 0.
    p_value: Any
    #: Barnard and Rubin's degrees of freedom.
    df: Any
    #: The share of the information about the estimate that the gaps have cost.
    missing_information: Any

    def to_frame(self) -> Any:
        """A DataFrame with a row for each estimate."""
        import pandas as pd

        columns = {name: np.ravel(getattr(self, name)) for name in _FIGURES}
        return pd.DataFrame(columns, _names_of(self.estimate))

    def __repr__(self) -> str:
        rows = np.column_stack([np.ravel(getattr(self, name)) for name in _FIGURES])
        given = _names_of(self.estimate)
        names = ["", *map(str, range(len(rows)) if given is None else given)]
        cells = [_FIGURES, *([f"{figure:.4g}" for figure in row] for row in rows)]
        widths = [max(len(name), 10) + 1 for name in _FIGURES]
        return "\n".join(
            name.ljust(max(map(len, names))) + "".join(map(str.rjust, line, widths))
            for name, line in zip(names, cells, strict=True)
        )


def _names_of(estimate: Any) -> Any:
    return estimate.index if is_a(estimate, "pandas", "Series") else None


def _by_draw(given: Any) -> list[Any]:
    return [row for _, row in given.iterrows()] if is_a(given, "pandas", "DataFrame") else [*given]


def _stacked(what: str, each: list[Any], names: Any) -> Floats:
    """A row for each draw. Series are matched by name."""
    if names is not None:
        if any(set(one.index) != set(names) for one in each if _names_of(one) is not None):
            raise ValueError(f"the {what} do not have the same names in every draw")
        each = [one if _names_of(one) is None else one[names] for one in each]
    if len({np.shape(one) for one in each}) > 1:
        raise ValueError(f"the {what} do not have the same shape in every draw")
    return np.array(each, float)


def pool(
    estimates: Iterable[Any],
    variances: Iterable[Any] | float | None = None,
    *,
    df: float | None = None,
    level: float = 0.95,
) -> Pooled:
    """Combines one analysis of each of `Result.draws` by Rubin's rules. It needs SciPy.

    Parameters
    ----------
    estimates
        For each draw, a fit from statsmodels, or else a number, an array or a Series.
    variances
        For plain estimates, their squared standard errors. 0 says that the complete data would
        give the quantity exactly, as it does a total.
    df : float
        The degrees of freedom that complete data would leave. By default a fit's `df_resid`, and
        otherwise infinite.
    level : float
        The confidence of `lower` and `upper`.
    """
    from scipy.special import stdtr, stdtrit

    each = _by_draw(estimates)
    draws = len(each)
    if draws < 2:
        raise ValueError(f"pool needs the estimates of two draws or more, and has {draws}")
    if not 0 < number("level", level) < 1:
        raise ValueError(f"the level is {level}; it must be between 0 and 1")
    if variances is None:
        if not all(hasattr(fit, "params") and hasattr(fit, "bse") for fit in each):
            raise TypeError("pool needs fits that have `params` and `bse`, or else the variances")
        df = min(getattr(fit, "df_resid", math.inf) for fit in each) if df is None else df
        each, variances = [fit.params for fit in each], [fit.bse**2 for fit in each]
    df = math.inf if df is None else number("df", df)
    names = _names_of(each[0])
    values = _stacked("estimates", each, names)
    if isinstance(variances, Iterable):
        squares = _stacked("variances", _by_draw(variances), names)
    else:
        squares = np.full_like(values, number("variances", variances))
    if squares.shape != values.shape:
        raise ValueError(f"the estimates are {values.shape}, and the variances {squares.shape}")
    if (squares < 0).any() or not df > 0:
        raise ValueError("a variance cannot be negative, and df must be over 0")

    estimate = values.mean(0)
    between = (1 + 1 / draws) * values.var(0, ddof=1)
    total = squares.mean(0) + between
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.where(total > 0, between / total, 0)
        # An exact quantity has no sample, whose size could limit the degrees of freedom.
        sampled = (share < 1) & math.isfinite(df)
        observed = np.where(sampled, (df + 1) / (df + 3) * df * (1 - share), math.inf)
        freedom = 1 / (share**2 / (draws - 1) + 1 / observed)
        error, finite = np.sqrt(total), np.minimum(freedom, 1e9)
        p_value = 2 * stdtr(finite, -np.abs(estimate) / error)
    half = error * stdtrit(finite, (1 + level) / 2)
    lost = share + (1 - share) * 2 / (freedom + 3)
    figures = estimate, error, estimate - half, estimate + half, p_value, freedom, lost
    if names is not None:
        return Pooled(*(type(each[0])(figure, names) for figure in figures))
    return Pooled(*(figure if np.ndim(figure) else float(figure) for figure in figures))

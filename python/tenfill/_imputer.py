"""scikit-learn's imputer, on a model's fill of new data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import (
    OneToOneFeatureMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._estimators import RandomState, RowTransformer
from ._features import Labels, frame_numbers, labels_in
from ._options import Bounds, Effort, Options
from ._source import Floats, Source, is_a
from ._summary import warn

#: With fewer cells, starting threads takes longer than the work.
_FEW_CELLS = 2000


def _time_axis(X: Any, size: int) -> _native.Axis:
    """The rows as steps of a series, with a clock where the index has evenly spaced times."""
    axis = _native.Axis(size, "time", ordered=True, time=True)
    if is_a(X, "pandas", "DataFrame") and is_a(X.index, "pandas", "DatetimeIndex"):
        seconds = X.index.as_unit("us").asi8 / 1e6
        steps = np.diff(seconds)
        if not (steps > 0).all():
            raise ValueError("with ordered=True, the times of the index must rise")
        step = float(np.median(steps)) if size > 1 else 1
        axis.clock = _native.Clock(seconds[0], step)
        if (abs(steps / step - 1) > 0.1).any():
            axis.coordinates = (seconds - seconds[0]) / step
    return axis


class Imputer(OneToOneFeatureMixin, RowTransformer):
    """Fills the gaps of each row from its other values, by a model of the fitted rows.

    `transform` never refits, and a row's fill does not depend on the rows beside it, so nothing
    leaks in cross-validation. A DataFrame may have columns of categories, text or flags, and then
    comes back as a DataFrame. Free text, in which most rows differ, passes through with its gaps.

    Parameters
    ----------
    method : str
        "auto", or a method that can fill new rows, such as "mixture", "forest" or "nmf".
    settings : dict
        The method's settings; `tenfill.methods()` lists them.
    missing_values : number, word or list of them
        What marks a gap. NaN, None and NA always do.
    keep_empty_features : bool
        As in scikit-learn: a feature with no value in `fit` is dropped, or else its gaps become 0.
    add_indicator : bool
        As in scikit-learn: add a column of 0s and 1s for each feature that had gaps in `fit`.
    bounds : (low, high), or a dict of them by feature's name or number
        Limits on the fills of numbers.
    kind : dict by feature's name or number
        Makes a column of numbers a "count", "ordinal", "category" or "circular".
    ordered : bool
        Take the rows as the steps of a series, and fill from the steps around a gap too. Times in
        a DataFrame's index give the cycles. A row's fill then depends on earlier and later rows.
    effort, random_state, threads
        As `effort`, `seed` and `threads` in `tenfill.fill`.

    Attributes
    ----------
    model_ : tenfill.Model
        Its `summary.columns` has the error to expect of each feature's fills.
    indicated_features_ : array of int
        The features that have an indicator.
    """

    # What a pickle may lack.
    add_indicator, ordered = False, False
    bounds: Bounds | None = None
    kind: Mapping[Any, str] | None = None
    _labels: Mapping[int, Labels] = {}
    _indicated: Sequence[int] = ()

    observed_features_: NDArray[np.bool_]

    def __init__(
        self,
        method: str = "auto",
        *,
        settings: Mapping[str, Any] | None = None,
        missing_values: Any = np.nan,
        keep_empty_features: bool = False,
        add_indicator: bool = False,
        bounds: Bounds | None = None,
        kind: Mapping[Any, str] | None = None,
        ordered: bool = False,
        effort: Effort = "normal",
        random_state: RandomState = 0,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.settings = settings
        self.missing_values = missing_values
        self.keep_empty_features = keep_empty_features
        self.add_indicator = add_indicator
        self.bounds = bounds
        self.kind = kind
        self.ordered = ordered
        self.effort = effort
        self.random_state = random_state
        self.threads = threads

    @property
    def indicated_features_(self) -> NDArray[np.intp]:
        check_is_fitted(self)
        return np.array(self._indicated, np.intp)

    def _read(self, X: Any, reset: bool) -> tuple[Floats, NDArray[np.bool_]]:
        """The numbers and codes, and which cells are gaps."""
        if not is_a(X, "pandas", "DataFrame") or X.empty:
            if self._labels:
                raise ValueError(
                    "fit had a DataFrame with labels, so transform needs one with rows"
                )
            rows = self._rows(X, reset)
            return rows, np.isnan(rows)
        validate_data(self, X, reset=reset, skip_check_array=True)
        codes = self._codes()
        rows, gaps_of_labels = frame_numbers(X, self._labels, codes)
        if numeric := [code for code in codes if not isinstance(code, str)]:
            plain = [k not in self._labels for k in range(rows.shape[1])]
            rows = np.where(np.isin(rows, numeric) & plain, rows.dtype.type(np.nan), rows)
        gaps = np.isnan(rows)
        for k, own in gaps_of_labels.items():
            gaps[:, k] = own
        return rows, gaps

    def _by_place(self, name: str, given: Mapping[Any, Any]) -> dict[int, Any]:
        names = list(super().get_feature_names_out())
        for key in given:
            if key not in names and key not in range(len(names)):
                raise ValueError(f"{name}: there is no feature {key!r}")
        return {names.index(key) if key in names else key: value for key, value in given.items()}

    def _modelled(self) -> NDArray[np.bool_]:
        used: NDArray[np.bool_] = self.observed_features_.copy()
        used[[k for k, labels in self._labels.items() if labels.free_text]] = False
        return used

    def _observations(self, X: Any, rows: Floats) -> _native.Observations:
        steps = _time_axis(X, len(rows)) if self.ordered else _native.Axis(len(rows), "", False)
        axes = [steps, _native.Axis(rows.shape[1], "", False)]
        return _native.Observations.dense(axes, np.ascontiguousarray(rows, np.float64))

    def _variable(self, k: int, name: str, kind: str | None) -> _native.Variable:
        if kind not in (None, "number", "count", "ordinal", "category", "circular"):
            raise ValueError(f"kind: Imputer cannot fill {name!r} as {kind!r}")
        if (labels := self._labels.get(k)) is None:
            return _native.Variable(name, kind or "number")
        found = "ordinal" if labels.ordered else "category"
        return _native.Variable(name, kind or found, [str(level) for level in labels.levels])

    def _rules(self) -> _native.FillRules:
        """The bounds, by the model's columns."""
        if self.bounds is None:
            return Options().rules()
        if isinstance(self.bounds, Mapping):
            ends = self._by_place("bounds", self.bounds)
        else:
            ends = dict.fromkeys(range(self.n_features_in_), self.bounds)
        places = enumerate(np.flatnonzero(self._modelled()).tolist())
        own = {at: ends[k] for at, k in places if k in ends and k not in self._labels}
        return Options(bounds=own).rules()

    def fit(self, X: Any, y: Any = None) -> "Imputer":
        """Learns how the features go together. `X` need have no gaps."""
        if not _native.fills_new_rows(self.method):
            raise ValueError(f"{self.method} cannot fill new rows: it can only fit again")
        self._labels = labels_in(X, self._codes())
        rows, gaps = self._read(X, reset=True)
        self.observed_features_ = np.logical_not(gaps.all(axis=0))
        if not (used := self._modelled()).any():
            raise ValueError("nothing is observed: every cell is missing")
        names = super().get_feature_names_out()
        kinds = self._by_place("kind", self.kind or {})
        self._rules()  # Wrong bounds are refused now, and not in `transform`.
        variables = [
            self._variable(k, names[k], kinds.get(k)) for k in np.flatnonzero(used).tolist()
        ]
        data = self._observations(X, rows[:, used]).with_schema(_native.Schema(variables, 1))
        self.model_ = self._fit_model(
            Source(data, np.asarray, True), self.method, self.settings or {}
        )
        self._indicated = np.flatnonzero(gaps.any(axis=0)).tolist() if self.add_indicator else ()
        if not self.keep_empty_features and not self.observed_features_.all():
            empty = ", ".join(names[~self.observed_features_])
            warn([f"nothing is observed in {empty}, which transform leaves out"])
        return self

    def transform(self, X: Any) -> Any:
        """A copy of `X` with its gaps filled."""
        check_is_fitted(self)
        rows, gaps = self._read(X, reset=False)
        used = self._modelled()
        known = rows[:, used]
        request = Options(threads=1 if known.size < _FEW_CELLS else self.threads).request()
        data = self._observations(X, known)
        answer = self.model_._native.complete(data, None, request, self._rules(), None)
        warn(answer.summary.warnings)
        filled = np.where(gaps, 0, rows)
        filled[:, used] = answer.filled().reshape(known.shape)
        kept = self.observed_features_ | self.keep_empty_features
        marks = gaps[:, list(self._indicated)].astype(rows.dtype)
        if not self._labels:
            return np.hstack([filled[:, kept], marks])
        columns = [
            self._labels[k].decode(X.iloc[:, k], gaps[:, k], filled[:, k])
            if k in self._labels
            else filled[:, k]
            for k in np.flatnonzero(kept).tolist()
        ]
        return type(X)(
            dict(zip(self.get_feature_names_out(), [*columns, *marks.T], strict=True)), X.index
        )

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the features that `transform` gives."""
        names = super().get_feature_names_out(input_features)
        kept = names[self.observed_features_ | self.keep_empty_features]
        return np.array([*kept, *(f"missingindicator_{names[k]}" for k in self._indicated)], object)

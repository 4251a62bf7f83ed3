"""scikit-learn's transformers. What they learn in `fit` is all that `transform` uses."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ._arrays import array_source
from ._jobs import fit_source
from ._model import Model
from ._options import Effort, Options, listed
from ._source import Floats, Source, as_grid
from ._summary import warn

RandomState = int | np.random.RandomState | None


class RowTransformer(TransformerMixin, BaseEstimator):
    """Takes rows as samples."""

    missing_values: Any
    effort: Effort
    random_state: RandomState
    threads: int | None

    def _codes(self) -> list[Any]:
        """The numbers and words that mark a gap, besides NaN, None and NA."""
        given = listed(self.missing_values)
        return [c for c in given if isinstance(c, str) or (isinstance(c, numbers.Real) and c == c)]

    def _rows(self, X: Any, reset: bool) -> Floats:
        if not reset:
            check_is_fitted(self)
        X = as_grid(X, ()) if np.ma.isMaskedArray(X) else X
        rows = validate_data(
            self, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan"
        )
        return as_grid(rows, [code for code in self._codes() if not isinstance(code, str)])

    def _fit_model(self, source: Source, method: str, settings: Mapping[str, Any]) -> Model:
        seed: Any = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        options = Options(method, settings, effort=self.effort, seed=seed, threads=self.threads)
        model = fit_source(source, options)
        warn(model.summary.warnings)
        return model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class MaskedNMF(ClassNamePrefixFeaturesOutMixin, RowTransformer):
    """scikit-learn's NMF for data with NaN: X is near W @ components_ on the observed cells.

    Parameters
    ----------
    n_components : int
        The rank. None chooses it on held-out cells.
    solver : "cd" or "mu"
    max_iter, tol
        When to stop. By default held-out cells choose.
    settings : dict
        Further settings of the method "nmf", such as its penalty.
    missing_values, effort, random_state, threads
        As in `Imputer`.

    Attributes
    ----------
    components_ : array of shape (n_components_, n_features_in_)
    n_components_, n_iter_ : int
    reconstruction_err_ : float
        The Frobenius norm of the error on the observed cells.
    model_ : tenfill.Model
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        solver: str = "cd",
        max_iter: int | None = None,
        tol: float | None = None,
        settings: Mapping[str, Any] | None = None,
        missing_values: Any = np.nan,
        effort: Effort = "normal",
        random_state: RandomState = 0,
        threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.settings = settings
        self.missing_values = missing_values
        self.effort = effort
        self.random_state = random_state
        self.threads = threads

    def _rows(self, X: Any, reset: bool) -> Floats:
        rows = super()._rows(X, reset)
        check_non_negative(np.nan_to_num(rows), "MaskedNMF (input X)")
        return rows

    def _weights(self, rows: Floats) -> Floats:
        weights = self.model_._native.row_factors(np.ascontiguousarray(rows, np.float64))
        return weights.reshape(len(rows), self.n_components_).astype(rows.dtype)

    def fit(self, X: Any, y: Any = None) -> "MaskedNMF":
        """Learns `components_` from the observed cells."""
        rows = self._rows(X, reset=True)
        settings = {
            "rank": self.n_components,
            "solver": self.solver,
            "iterations": self.max_iter,
            "tolerance": self.tol,
            **(self.settings or {}),
        }
        source = array_source(rows.astype(np.float64))
        source.data = source.data.with_ordered(["none"])
        self.model_ = self._fit_model(source, "nmf", settings)
        self.components_ = self.model_.factors().factors[1].T.astype(rows.dtype)
        self.n_components_ = self._n_features_out = len(self.components_)
        self.n_iter_ = self.model_.summary.iterations
        misses = rows - self.inverse_transform(self._weights(rows))
        self.reconstruction_err_ = float(np.linalg.norm(np.nan_to_num(misses)))
        return self

    def transform(self, X: Any) -> Floats:
        """The weights W of these rows, from their observed cells."""
        return self._weights(self._rows(X, reset=False))

    def inverse_transform(self, X: Any) -> Floats:
        """The rows that these weights stand for, without gaps."""
        check_is_fitted(self)
        return check_array(X) @ self.components_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


def __getattr__(name: str) -> Any:
    """Pickles name this module as `Imputer`'s."""
    if name != "Imputer":
        raise AttributeError(name)
    from ._imputer import Imputer

    return Imputer

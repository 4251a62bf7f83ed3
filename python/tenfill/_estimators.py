"""scikit-learn's transformers. What they learn in `fit` is all that `transform` uses."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
)
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ._arrays import array_source
from ._jobs import fit_source
from ._model import Model
from ._options import Effort, Options, listed, number
from ._source import Floats, as_grid
from ._summary import warn

RandomState = int | np.random.RandomState | None


class _RowTransformer(TransformerMixin, BaseEstimator):
    """Takes rows as independent samples."""

    missing_values: Any
    effort: Effort
    random_state: RandomState
    threads: int | None

    def _rows(self, X: Any, reset: bool) -> Floats:
        if not reset:
            check_is_fitted(self)
        X = as_grid(X, ()) if np.ma.isMaskedArray(X) else X
        rows = validate_data(
            self, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan"
        )
        codes = [number("missing_values", code) for code in listed(self.missing_values)]
        return as_grid(rows, codes)

    def _fit_model(self, rows: Floats, method: str, settings: Mapping[str, Any]) -> Model:
        seed: Any = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        options = Options(method, settings, effort=self.effort, seed=seed, threads=self.threads)
        source = array_source(rows.astype(np.float64))
        source.data = source.data.with_ordered(["none"])
        model = fit_source(source, options)
        warn(model.summary.warnings)
        return model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Imputer(OneToOneFeatureMixin, _RowTransformer):
    """Fills the gaps of each row from its other values, by a model of the fitted rows.

    `transform` never refits, and a row's fill does not depend on the rows beside it, so nothing
    leaks in cross-validation.

    Parameters
    ----------
    method : str
        "auto", or a method that can fill new rows: "mixture" or "nmf".
    settings : dict
        The method's settings; `tenfill.methods()` lists them.
    missing_values : number or list of numbers
        What marks a gap. NaN always does.
    keep_empty_features : bool
        As in scikit-learn: a feature with no value in `fit` is dropped, or else its gaps become 0.
    effort, random_state, threads
        As `effort`, `seed` and `threads` in `tenfill.fill`.

    Attributes
    ----------
    model_ : tenfill.Model
        Its `expected` is the error to expect of the fills.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        settings: Mapping[str, Any] | None = None,
        missing_values: Any = np.nan,
        keep_empty_features: bool = False,
        effort: Effort = "normal",
        random_state: RandomState = 0,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.settings = settings
        self.missing_values = missing_values
        self.keep_empty_features = keep_empty_features
        self.effort = effort
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> "Imputer":
        """Learns how the features go together. `X` need have no gaps."""
        rows = self._rows(X, reset=True)
        self.observed_features_ = ~np.isnan(rows).all(axis=0)
        if not self.observed_features_.any():
            raise ValueError("nothing is observed: every cell is missing")
        known = rows[:, self.observed_features_]
        self.model_ = self._fit_model(known, self.method, self.settings or {})
        # A method that cannot fill new rows says so now, and not in `transform`.
        self.model_._native.fill_rows(known[0].astype(np.float64))
        if not self.keep_empty_features and not self.observed_features_.all():
            names = super().get_feature_names_out()[~self.observed_features_]
            warn([f"nothing is observed in {', '.join(names)}, which transform leaves out"])
        return self

    def transform(self, X: Any) -> Floats:
        """A copy of `X` with its gaps filled."""
        rows = self._rows(X, reset=False)
        known = np.ascontiguousarray(rows[:, self.observed_features_], np.float64)
        filled = self.model_._native.fill_rows(known).reshape(known.shape).astype(rows.dtype)
        if not self.keep_empty_features:
            return filled
        result = np.nan_to_num(rows)
        result[:, self.observed_features_] = filled
        return result

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the features that `transform` gives."""
        names = super().get_feature_names_out(input_features)
        return names if self.keep_empty_features else names[self.observed_features_]


class MaskedNMF(ClassNamePrefixFeaturesOutMixin, _RowTransformer):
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
        self.model_ = self._fit_model(rows, "nmf", settings)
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

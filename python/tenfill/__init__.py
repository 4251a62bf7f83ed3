"""Fills the missing cells of tables, sensor cubes, images and rating lists.

    filled = tenfill.fill(x)        # the same type back, with its gaps filled
    result = tenfill.complete(x)    # also intervals, the error to expect and a report
    model = tenfill.fit(ratings, index=["user", "film"], value="stars")
    later = model.fill(new)         # new rows, later steps or new users, without a search
    pooled = tenfill.pool([analyse(draw) for draw in result.draws(20)])

`Imputer` and `MaskedNMF` are scikit-learn estimators.
"""

import importlib
from typing import TYPE_CHECKING, Any

from . import _accessor, _native
from ._calls import complete, fill, fit
from ._model import Factors, Model, load
from ._native import FitError
from ._pool import Pooled, pool
from ._registry import Method, methods
from ._result import Result
from ._summary import Errors, FillWarning, Step, Summary

if TYPE_CHECKING:
    from ._estimators import MaskedNMF as MaskedNMF
    from ._imputer import Imputer as Imputer

__version__ = _native.version()
__all__ = [
    "Errors",
    "Factors",
    "FillWarning",
    "FitError",
    "Method",
    "Model",
    "Pooled",
    "Result",
    "Step",
    "Summary",
    "complete",
    "fill",
    "fit",
    "load",
    "methods",
    "pool",
]

#: These need scikit-learn, which is optional and slow to import.
_ESTIMATORS = {"Imputer": "._imputer", "MaskedNMF": "._estimators"}


def __getattr__(name: str) -> Any:
    if name not in _ESTIMATORS:
        raise AttributeError(f"module 'tenfill' has no attribute '{name}'")
    return getattr(importlib.import_module(_ESTIMATORS[name], __name__), name)


_accessor.register_with_xarray()

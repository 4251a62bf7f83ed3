"""`array.tenfill.fill()` for xarray, whichever of the two packages is imported first."""

import importlib.machinery
import sys
from types import ModuleType
from typing import Any

from . import _calls
from ._model import Model
from ._result import Result


class Accessor:
    """The functions of tenfill, on a DataArray or a Dataset."""

    def __init__(self, data: Any) -> None:
        self._data = data

    def fill(self, method: str = "auto", **options: Any) -> Any:
        """See `tenfill.fill`."""
        return _calls.fill(self._data, method, **options)

    def complete(self, method: str = "auto", **options: Any) -> Result[Any]:
        """See `tenfill.complete`."""
        return _calls.complete(self._data, method, **options)

    def fit(self, method: str = "auto", **options: Any) -> Model:
        """See `tenfill.fit`."""
        return _calls.fit(self._data, method, **options)


def _register(xarray: ModuleType) -> None:
    xarray.register_dataarray_accessor("tenfill")(Accessor)
    xarray.register_dataset_accessor("tenfill")(Accessor)


class _XarrayLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _register(module)


class _XarrayFinder:
    """Waits for xarray. Importing it here would take many times as long as the rest of tenfill."""

    def find_spec(self, name: str, *place: Any) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name) if name == "xarray" else None
        if spec is None or spec.origin is None:
            return None
        spec.loader = _XarrayLoader(name, spec.origin)
        return spec


def register_with_xarray() -> None:
    if xarray := sys.modules.get("xarray"):
        _register(xarray)
    else:
        sys.meta_path.insert(0, _XarrayFinder())

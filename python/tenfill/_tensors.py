"""Arrays of other libraries, such as PyTorch and CuPy, through DLPack."""

import dataclasses
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._source import Source

#: DLPack's number for the host's memory.
_HOST = 1


def is_tensor(x: object) -> bool:
    return hasattr(x, "__dlpack__") and hasattr(x, "device") and not isinstance(x, np.ndarray)


def tensor_source(x: Any, read: Callable[[NDArray[Any]], Source]) -> Source:
    """The data is described on the host. Results go back to its library and its device."""
    on_host = x.__dlpack_device__()[0] == _HOST
    source = read(np.from_dlpack(x) if on_host else np.from_dlpack(x, device="cpu"))
    library = (
        x.__array_namespace__()
        if hasattr(x, "__array_namespace__")
        else sys.modules[type(x).__module__.partition(".")[0]]
    )

    def restore(flat: NDArray[Any]) -> Any:
        filled = np.require(source.restore(flat), requirements="W")
        # CuPy's `asarray` takes no device, and uses the current one.
        if library.__name__ == "cupy":
            with x.device:
                return library.asarray(filled)
        return library.asarray(filled, device=x.device)

    return dataclasses.replace(source, restore=restore)

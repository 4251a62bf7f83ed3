"""xarray's variables, as a NetCDF file of them would hold them."""

import datetime
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import native_numbers
from ._source import is_a

#: What xarray moves from the attributes to the encoding when it reads a file.
_LINKS = ("bounds", "grid_mapping", "cell_measures", "climatology")
_CODES = ("_FillValue", "missing_value")
_LIMITS = ("valid_range", "valid_min", "valid_max")
_SECOND = np.timedelta64(1, "s")


def file_name(name: Hashable) -> str:
    """Without the letters that part the groups of a file and the names of a list."""
    return str(name).strip().replace("/", "_").replace(",", "_") or "value"


class Packing:
    """How floats will be stored as integers, where their encoding says so."""

    def __init__(self, variable: Any) -> None:
        encoding = variable.encoding
        self.dtype = np.dtype(encoding.get("dtype", variable.dtype))
        self.applies = variable.dtype.kind == "f" and self.dtype.kind in "iu"
        self.stated = {
            key: encoding[key]
            for key in ("scale_factor", "add_offset", "_Unsigned", *_CODES)
            if encoding.get(key) is not None
        }
        self.scale = float(self.stated.get("scale_factor", 1))
        self.offset = float(self.stated.get("add_offset", 0))
        sign = {"true": "u", "false": "i"}.get(str(self.stated.get("_Unsigned")).lower())
        self.held = (
            np.dtype(f"{sign}{self.dtype.itemsize}") if sign and self.applies else self.dtype
        )

    def unpacked(self, stored: Any) -> Any:
        return np.asarray(stored, float) * self.scale + self.offset

    def packed(self, values: NDArray[Any]) -> NDArray[Any] | None:
        """The integers, with a code or else 0 for NaN. None unless they hold each value."""
        if not self.applies:
            return None
        known = ~np.isnan(values)
        exact = np.where(known, (values.astype(float) - self.offset) / self.scale, 0)
        whole, limits = np.rint(exact), np.iinfo(self.held)
        slack = 1e-3 + 4 * np.finfo(values.dtype).eps * np.abs(self.offset / self.scale)
        near = np.abs(exact - whole) <= slack + 4 * np.finfo(values.dtype).eps * np.abs(whole)
        if not (near & (whole >= limits.min) & (whole <= limits.max)).all():
            return None
        stored = whole.astype(self.held).view(self.dtype)
        codes = [code for key in _CODES for code in np.ravel(self.stated.get(key, ()))]
        if np.isin(stored[known], codes).any():
            return None
        stored[~known] = next((code for code in codes if np.isfinite(code)), 0)
        return stored

    def ends(self) -> tuple[float, float]:
        """The least and the most that a fill may be, which are no codes."""
        if not self.applies:
            return -np.inf, np.inf
        least, most = np.iinfo(self.held).min, np.iinfo(self.held).max
        stated = [np.ravel(self.stated[key]) for key in _CODES if key in self.stated]
        codes = [c for each in stated for c in each[np.isfinite(each)].astype(self.held)]
        low, high = sorted(self.unpacked([least + (least in codes), most - (most in codes)]))
        return low, high

    def valid(self, attributes: Mapping[Any, Any]) -> tuple[float, float]:
        """The valid range as values. An attribute of integers counts in stored numbers."""
        ends = [-np.inf, np.inf]
        for key, sides in zip(_LIMITS, ((0, 1), (0,), (1,)), strict=True):
            limits = np.ravel(attributes.get(key, ()))
            if limits.dtype.kind not in "iuf" or limits.size != len(sides):
                continue
            stored = limits.dtype.kind != "f" or not self.applies
            for side, limit in zip(sides, limits, strict=True):
                # Half a step further out, so that rounding makes no gap of a value at the end.
                rim = (side - 0.5) * 0.98 * self.applies
                value = self.unpacked(limit + rim) if stored else limit + rim * abs(self.scale)
                ends[side ^ (stored and self.scale < 0)] = float(value)
        return ends[0], ends[1]


def _times(labels: NDArray[Any]) -> tuple[NDArray[Any], dict[str, str]] | None:
    if labels.dtype.kind == "M":
        units = {"units": "seconds since 1970-01-01", "calendar": "proleptic_gregorian"}
        return (labels - np.datetime64("1970-01-01")) / _SECOND, units
    if labels.dtype.kind == "m":
        return labels / _SECOND, {"units": "seconds"}
    if labels.size > 0 and is_a(first := labels.flat[0], "cftime", "datetime"):
        seconds = np.array([(time - first).total_seconds() for time in labels.flat])
        units = {"units": f"seconds since {first}", "calendar": first.calendar}
        return seconds.reshape(labels.shape), units
    return None


def described(
    name: Hashable, variable: Any, numbers: NDArray[Any] | None, **attributes: Any
) -> _native.FileVariable:
    """With these numbers, or with none, and with further attributes; None takes one away."""
    links = {key: variable.encoding.get(key) for key in _LINKS}
    stated = {str(key): value for key, value in {**links, **variable.attrs, **attributes}.items()}
    words: list[str] = []
    if numbers is not None and (times := _times(numbers)) is not None:
        numbers = times[0]
        stated.update(times[1])
    elif numbers is not None and numbers.dtype.kind not in "biuf":
        texts = [
            word.decode(errors="replace") if isinstance(word, bytes) else word
            for word in numbers.flat
        ]
        numbers, words = None, [str(text) for text in texts]
    lists = {
        key: np.ravel(value)
        for key, value in stated.items()
        if isinstance(value, int | float | np.generic | np.ndarray)
        or (isinstance(value, list | tuple) and all(np.isscalar(part) for part in value))
    }
    return _native.FileVariable(
        file_name(name),
        [file_name(dimension) for dimension in variable.dims],
        variable.shape,
        None if numbers is None else native_numbers(numbers),
        words,
        {key: value for key, value in stated.items() if isinstance(value, str)},
        {key: native_numbers(value) for key, value in lists.items() if value.dtype.kind in "iuf"},
    )


class Held:
    """A variable that may be filled: the numbers that the library gets, and the way back."""

    def __init__(self, name: Hashable, variable: Any, coordinates: str) -> None:
        self._variable = variable
        self._packing = packing = Packing(variable)
        self._values = values = variable.values
        stored = packing.packed(values)
        self._packed = stored is not None
        self.numbers = values if stored is None else stored
        self.hidden = np.isnan(values) if self._packed else None
        attributes = dict(packing.stated) if self._packed else {}
        if not self._packed and values.dtype.kind == "f" and "scale_factor" not in variable.attrs:
            least, most = packing.valid(variable.attrs)
            attributes = dict.fromkeys(_LIMITS)
            # Arithmetic keeps the attributes, which then say nothing of the values.
            outside = 0 if least == -most == -np.inf else ((values < least) | (values > most)).sum()
            if outside == 0 or 2 * outside < np.isfinite(values).sum():
                attributes["valid_range"] = (least, most)
        self.described = described(
            name, variable, self.numbers, coordinates=coordinates, **attributes
        )

    def restored(self, stored: NDArray[Any], fills: NDArray[Any]) -> Any:
        """The variable from its stored numbers. `fills` is NaN where a cell is left missing."""
        values, packing = self._values, self._packing
        if packing.applies:
            new = ~np.isnan(fills) & (np.isnan(values) | (stored != self.numbers))
            fresh = (
                packing.unpacked(stored.view(packing.held))
                if self._packed
                else stored.clip(*packing.ends())
            )
            stored = np.where(new, fresh.astype(values.dtype), values)
        result = self._variable.copy(data=stored.astype(values.dtype, copy=False))
        stated = np.ravel(result.attrs.get("actual_range", ()))
        if stated.size == 2 and stated.dtype.kind == "f":
            result.attrs["actual_range"] = np.array(
                [np.nanmin(fills), np.nanmax(fills)], stated.dtype
            )
        return result


def lengthened(x: Any, dimension: Hashable, steps: int) -> Any:
    """With so many more steps along a dimension, all missing."""
    if dimension not in x.coords:
        return x.pad({dimension: (0, steps)}, keep_attrs=True)
    old = x[dimension].variable
    labels = old.values
    positions = described(dimension, old, labels).continued(steps)
    ahead = positions[-steps:] - positions[-steps - 1]
    if labels.dtype.kind in "Mm":
        new = labels[-1] + np.rint(ahead * 1e6).astype("timedelta64[us]")
    elif labels.dtype.kind == "O":
        new = np.array([labels[-1] + datetime.timedelta(seconds=span) for span in ahead])
    else:
        new = np.rint(positions[-steps:]) if labels.dtype.kind in "iu" else positions[-steps:]
    longer = x.reindex({dimension: np.concatenate([labels, new.astype(labels.dtype)])})
    longer[dimension].attrs.update(old.attrs)
    return longer

"""The keywords of `fill`, `complete` and `fit`, and what they become in the library."""

import dataclasses
import math
import numbers
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from . import _native
from ._progress import Show

if TYPE_CHECKING:
    from ._model import Model

Device = Literal["auto", "cpu", "cuda"]
Effort = Literal["quick", "normal", "thorough"]
#: The least and the most; None leaves an end open.
Range = tuple[float | None, float | None]
Bounds = Range | Mapping[Any, Range]
Names = Hashable | Sequence[Hashable]
Codes = float | str | Sequence[float | str]
Missing = Codes | Mapping[Any, Codes]


def listed(given: Any) -> list[Any]:
    """None, one thing or several, as a list."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def count(name: str, given: Any, least: int = 0, most: int = 2**64 - 1) -> int:
    if not isinstance(given, numbers.Integral):
        raise TypeError(f"{name}: {given!r} is not a whole number")
    if not least <= int(given) <= most:
        raise ValueError(f"{name}: {given} is not from {least} to {most}")
    return int(given)


def number(name: str, given: Any) -> float:
    if not isinstance(given, numbers.Real):
        raise TypeError(f"{name}: {given!r} is not a number")
    return float(given)


def _choice(name: str, given: Any, words: tuple[str, ...]) -> int:
    if given not in words:
        raise ValueError(f"{name}: {given!r} is not one of {', '.join(words)}")
    return words.index(given)


def _setting_text(value: Any) -> str:
    """The value as `--set` takes it."""
    return ",".join(
        str(part).lower() if isinstance(part, bool | np.bool_) else str(part)
        for part in listed(value)
    )


def _range(given: Any, column: str) -> tuple[float, float, str]:
    if len(ends := listed(given)) != 2:
        raise ValueError(f"bounds: {given!r} is not of the form (low, high)")
    least = -math.inf if ends[0] is None else number("bounds", ends[0])
    most = math.inf if ends[1] is None else number("bounds", ends[1])
    return least, most, column


@dataclasses.dataclass(frozen=True)
class Options:
    """One call's keywords; `tenfill.fill` describes them."""

    method: str = "auto"
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    missing: Missing | None = None
    index: Names | None = None
    value: Names | None = None
    columns: Names | None = None
    skip_columns: Names | None = None
    day_first: bool | None = None
    kind: Mapping[Any, str] | None = None
    time: Names | None = None
    time_format: str | None = None
    variable: Names | None = None
    drivers: Names | None = None
    side: Mapping[Any, Any] | None = None
    leave: Any = None
    complete_time: bool = False
    horizon: int = 0
    ordered: Names | None = None
    fill_all: bool = False
    max_gap: int | None = None
    bounds: Bounds | None = None
    level: float | None = None
    model: "Model | None" = None
    draws: int | None = None
    device: Device = "auto"
    effort: Effort = "normal"
    validate: bool | None = None
    seed: int = 0
    threads: int | None = None
    progress: bool | Show | None = None

    @classmethod
    def of_call(cls, arguments: Mapping[str, Any]) -> "Options":
        """From a function's `locals()`, among which `more` holds settings given as keywords."""
        given = {f.name: arguments[f.name] for f in dataclasses.fields(cls) if f.name in arguments}
        given["settings"] = {**(arguments["settings"] or {}), **arguments["more"]}
        for flag in ("day_first", "validate"):
            given[flag] = None if given[flag] is None else bool(given[flag])
        return cls(**given)

    def call(self) -> str:
        """The call of `complete` that repeats this one."""
        usual = vars(Options(level=0.9, progress=self.progress, model=self.model))
        given = [f"{key}={v!r}" for key, v in vars(self).items() if repr(v) != repr(usual[key])]
        return (
            f"{'tenfill' if self.model is None else 'model'}.complete({', '.join(['x', *given])})"
        )

    def codes(self, name: Hashable = None) -> list[float]:
        """The values that mean missing in an array, or in the variable of this name."""
        given = self.missing.get(name) if isinstance(self.missing, Mapping) else self.missing
        return [number("missing", code) for code in listed(given)]

    def number_codes(self, column: Hashable) -> list[float]:
        """The same for a table's column, without the words."""
        given = self.missing.get(column) if isinstance(self.missing, Mapping) else self.missing
        return [float(code) for code in listed(given) if isinstance(code, numbers.Real)]

    def ordered_names(self) -> list[str]:
        names = [str(name) for name in listed(self.ordered)]
        return names if names or self.ordered is None else ["none"]

    def request(self) -> _native.Request:
        """Raises for an unknown method or setting."""
        if not isinstance(self.method, str):
            raise TypeError(f"method: {self.method!r} is not a name")
        if self.draws is not None and count("draws", self.draws, 1) and self.validate is False:
            raise ValueError("draws need cells to be held out, and validate is False")
        if self.model is not None and (self.method != "auto" or self.settings):
            raise ValueError("model fills by the fitted model, so takes no method or settings")
        settings = {
            key.removesuffix("_"): _setting_text(value)
            for key, value in self.settings.items()
            if value is not None
        }
        return _native.Request(
            self.method,
            settings,
            _choice("effort", self.effort, get_args(Effort)),
            count("seed", self.seed),
            count("threads", self.threads or 0, most=1024),
            True if self.draws is not None else self.validate,
            _choice("device", self.device, get_args(Device)),
        )

    def rules(self, hidden_rows: Sequence[int] = ()) -> _native.FillRules:
        if isinstance(self.bounds, Mapping):
            bounds = [_range(ends, str(column)) for column, ends in self.bounds.items()]
        else:
            bounds = [] if self.bounds is None else [_range(self.bounds, "")]
        return _native.FillRules(
            bool(self.fill_all),
            None if self.level is None else number("level", self.level),
            bounds,
            None if self.max_gap is None else count("max_gap", self.max_gap),
            hidden_rows,
        )

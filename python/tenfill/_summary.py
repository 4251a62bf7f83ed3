"""How a fit went."""

import json
import sys
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import Any, NamedTuple

from . import _native


class FillWarning(UserWarning):
    """What the command prints as a warning."""


def warn(messages: Iterable[str]) -> None:
    """Warns from the first line outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, FillWarning, stacklevel=level)


class Record(dict[str, Any]):
    """A JSON object whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Errors(Record):
    """Errors on held-out cells, in the data's units."""

    rmse: float
    mae: float
    #: For labels, in place of the others: the share of wrong ones.
    wrong: float


class Column(Record):
    """What became of one column or variable. Its errors are None where it has no gap."""

    name: str
    kind: str
    filled: int
    left_missing: int
    expected: Errors | None
    baseline: Errors | None


class Step(NamedTuple):
    """One iteration of a fit. What a method does not compute is NaN."""

    iteration: int
    cost: float
    train_rmse: float
    validation_rmse: float
    change: float


class Summary(Record):
    """What the command prints with `--json`, as a dict. `print` shows it in words."""

    method: str
    settings: dict[str, Any]
    shape: list[int]
    observed: int
    filled: int
    left_missing: int
    iterations: int
    converged: bool
    fit_seconds: float
    expected: Errors | None
    baseline: Errors | None
    #: For a table or several variables, an entry for each. Otherwise it is empty.
    columns: list[Column]
    device: str
    candidates: list[dict[str, Any]]
    notes: list[str]
    warnings: list[str]

    def __init__(self, native: _native.Summary) -> None:
        super().__init__(json.loads(native.json()))
        columns = [Column(column) for column in self.get("columns", ())]
        self.columns = columns
        if "columns" in self:
            self["columns"] = columns
        for part in (self, *columns):
            for key in ("expected", "baseline"):
                part[key] = part[key] and Errors(part[key])
        self._text = native.text().rstrip()
        self._history = [Step(*step) for step in native.history()]

    @property
    def history(self) -> list[Step]:
        """The fit's iterations. `pandas.DataFrame(history)` makes them a table."""
        return self._history

    def __str__(self) -> str:
        return self._text

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.floating[Any]]
_Indices = NDArray[np.uint32]
_Reading = tuple[Sequence[str], str]
_Show = Callable[[str, float], object] | None

class FitError(RuntimeError): ...
class TooFewCellsError(ValueError): ...
class NoSuchCandidateError(ValueError): ...

class Variable:
    name: str
    driver: bool
    def __init__(
        self, name: str = "", kind: str | None = None, levels: Sequence[str] = ()
    ) -> None: ...

class Schema:
    def __init__(self, variables: Sequence[Variable], axis: int, /) -> None: ...

class Clock:
    start: float
    step: float
    year: float
    def __init__(self, start: float, step: float, year: float = ...) -> None: ...

class Axis:
    size: int
    name: str
    labels: list[str]
    ordered: bool | None
    periods: list[int]
    time: bool
    clock: Clock | None
    coordinates: _Floats
    def __init__(
        self,
        size: int,
        name: str = "",
        ordered: bool | None = None,
        periods: Sequence[int] = (),
        time: bool = False,
    ) -> None: ...

class Frame:
    @staticmethod
    def of_numbers(name: str, numbers: _Floats, /) -> Frame: ...
    @staticmethod
    def of_labels(
        name: str, codes: _Indices, labels: Sequence[str], declared: bool, ordered: bool, /
    ) -> Frame: ...
    @staticmethod
    def of_times(name: str, local: NDArray[np.int64], utc: NDArray[np.int64], /) -> Frame: ...
    @staticmethod
    def of_arrow(stream: object, /) -> Frame: ...
    @staticmethod
    def joined(columns: Sequence[Frame], index_levels: int, /) -> Frame: ...

class Reading:
    missing: list[str]
    index: list[str]
    value: str
    columns: list[str]
    skip_columns: list[str]
    day_first: bool | None
    complete_time: bool
    time: list[str]
    time_format: str
    drivers: list[str]
    horizon: int
    known: list[Variable]
    def set_kind(self, column: str, kind: str, /) -> None: ...

class Plan:
    data: Observations
    gaps: Cells | None
    has_gaps: bool
    index: list[str]
    value: str
    hidden_rows: list[int]
    warnings: list[str]
    width: int
    direct: list[int]
    def with_cells_left(self, marks: NDArray[np.bool_], /) -> Observations: ...
    def changes(
        self, flat: _Floats, taken: Sequence[bool], /
    ) -> tuple[NDArray[np.int64], list[tuple[Any, ...]]]: ...

class Cells:
    def __init__(self, columns: Sequence[_Indices], /) -> None: ...

class FileVariable:
    kind: str | None
    def __init__(
        self,
        name: str,
        dimensions: Sequence[str],
        shape: Sequence[int],
        numbers: NDArray[Any] | None,
        words: Sequence[str],
        texts: Mapping[str, str],
        lists: Mapping[str, NDArray[Any]],
    ) -> None: ...
    def continued(self, steps: int, /) -> _Floats: ...

class Cube:
    data: Observations
    def __init__(
        self,
        variables: Sequence[FileVariable],
        wanted: str,
        drivers: Sequence[str],
        missing: Sequence[str],
        kinds: Mapping[str, str],
        horizon: int,
        hidden: Mapping[str, NDArray[np.bool_]],
        left: Mapping[str, NDArray[np.bool_]],
        /,
    ) -> None: ...
    def targets(self) -> dict[int, str]: ...
    def part(self, grid: _Floats, layer: int, /) -> _Floats: ...
    def stored(self, grid: _Floats, layer: int, /) -> NDArray[np.uint8]: ...

class Observations:
    count: int
    axes: Sequence[Axis]
    @staticmethod
    def dense(axes: Sequence[Axis], grid: _Floats, /) -> Observations: ...
    @staticmethod
    def list(axes: Sequence[Axis], cells: Cells, values: _Floats, /) -> Observations: ...
    def with_axes(self, axes: Sequence[Axis], /) -> Observations: ...
    def with_schema(self, schema: Schema, /) -> Observations: ...
    def with_ordered(self, names: Sequence[str], /) -> Observations: ...
    def missing_code(self) -> tuple[str, bool] | None: ...

class Request:
    def __init__(
        self,
        method: str,
        settings: Mapping[str, str],
        effort: int,
        seed: int,
        threads: int,
        validate: bool | None,
        device: int,
        /,
    ) -> None: ...

class FillRules:
    def __init__(
        self,
        fill_all: bool,
        level: float | None,
        bounds: Sequence[tuple[float, float, str]],
        max_gap: int | None,
        hidden_rows: Sequence[int],
        /,
    ) -> None: ...

class Summary:
    warnings: list[str]
    def json(self) -> str: ...
    def text(self) -> str: ...
    def history(self) -> list[tuple[int, float, float, float, float]]: ...

class Completion:
    summary: Summary
    can_draw: bool
    def draw(self, number: int, threads: int, /) -> _Floats: ...
    def filled(self) -> _Floats: ...
    def lower(self) -> _Floats: ...
    def upper(self) -> _Floats: ...
    def report(
        self, data: Observations, whole_grid: bool, rules: FillRules, name: str, call: str, /
    ) -> str: ...

class Fitted:
    axes: list[Axis]
    summary: Summary
    variables: list[Variable]
    reading: tuple[list[str], str]
    @staticmethod
    def of_completion(
        result: Completion, data: Observations, reading: _Reading, /
    ) -> Fitted | None: ...
    @staticmethod
    def from_bytes(content: bytes, /) -> Fitted: ...
    @staticmethod
    def load(path: str | os.PathLike[str], /) -> Fitted: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: str | os.PathLike[str], /) -> None: ...
    def predict(self, cells: Cells, rules: FillRules, /) -> Completion: ...
    def top(
        self, ids: Sequence[tuple[str, str]], items: str, count: int, include_seen: bool, /
    ) -> str: ...
    def factors(self) -> tuple[int, float, list[_Floats], list[_Floats], float, float]: ...
    def complete(
        self,
        data: Observations,
        gaps: Cells | None,
        request: Request,
        rules: FillRules,
        show: _Show,
    ) -> Completion: ...
    def row_factors(self, rows: NDArray[np.float64], /) -> _Floats: ...

def version() -> str: ...
def methods_json() -> str: ...
def method_text(name: str, /) -> str: ...
def fills_new_rows(name: str, /) -> bool: ...
def stops_early(name: str, /) -> bool: ...
def require_memory(size: float, what: str, /) -> None: ...
def find_axis(axes: Sequence[Axis], name: str, /) -> int: ...
def data_groups(variables: Sequence[FileVariable], /) -> dict[str, list[str]]: ...
def variable_axes(variables: Sequence[FileVariable], /) -> list[Axis]: ...
def plan_frame(frame: Frame, reading: Reading, /) -> Plan: ...
def with_side(data: Observations, axis: str, side: Frame, /) -> Observations: ...
def by_columns(matrix: _Floats, width: int, /) -> tuple[_Floats, bool]: ...
def find_ids(ids: Frame, axis: Axis, day_first: bool | None, /) -> _Indices: ...
def complete(
    data: Observations, gaps: Cells | None, request: Request, rules: FillRules, show: _Show
) -> Completion: ...
def fit(data: Observations, reading: _Reading, request: Request, show: _Show) -> Fitted: ...

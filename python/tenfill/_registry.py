"""The library's table of methods."""

import json
from typing import Any

from . import _native
from ._summary import Record


class Method(Record):
    """One method, as `tenfill methods --json` gives it. It prints as its help text."""

    name: str
    about: str
    source: str
    #: Each has a key, type, default, searched, choices and help.
    settings: list[dict[str, Any]]

    def __repr__(self) -> str:
        return _native.method_text(self.name).rstrip()


def methods() -> dict[str, Method]:
    """Every method by its name, with its settings and their defaults."""
    return {each["name"]: Method(each) for each in json.loads(_native.methods_json())["methods"]}

#!/usr/bin/env python3
"""Fails if a C++ file includes a header of a later layer than its own."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

#: The layers in order, each with its headers in include/tenfill.
LAYERS = {
    "core": "cells cluster context error model monitor observations schema settings summary values",
    "kernels": "version",
    "ops": "",
    "problem": "",
    "methods": "method synth",
    "select": "",
    "run": "compare complete fill inspect text top",
    "table": "files",
    "io": "model_file",
    "report": "report",
    "cli": "tenfill",
    "python": "",
}


def layer_of(include: Path) -> str | None:
    """The layer of a file, named as in an #include. None for a file beside the one that asks."""
    folder = include.parts[0]
    if folder != "tenfill":
        return folder if folder in LAYERS else None
    for layer, headers in LAYERS.items():
        if include.stem in headers.split():
            return layer
    sys.exit(f"{include} has no layer; give it one in {Path(__file__).name}")


def main() -> int:
    order = list(LAYERS)
    faults = 0
    for folder, base in (("include", "include"), ("src", "src"), ("cli", ""), ("python", "")):
        for path in sorted((ROOT / folder).rglob("*.[ch]*")):
            if path.suffix not in (".cpp", ".hpp", ".h", ".cu"):
                continue
            own = layer_of(path.relative_to(ROOT / base))
            if own is None:
                sys.exit(f"{path.relative_to(ROOT)} is in no layer")
            for name in re.findall(r'^#\s*include "(.+)"', path.read_text(), re.MULTILINE):
                used = layer_of(Path(name))
                if used is not None and order.index(used) > order.index(own):
                    print(f"{path.relative_to(ROOT)} ({own}) includes {name} ({used})")
                    faults += 1
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

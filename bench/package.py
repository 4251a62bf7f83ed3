"""Runs a case that imports the Python package, from the build folder."""

import multiprocessing
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from frame import ROOT, Bench


def _misses(measure: Callable[[Bench], None], bench: Bench) -> int:
    sys.path.append(str(ROOT / "build" / "python"))
    measure(bench)
    return bench.misses


def with_package(measure: Callable[[Bench], None], bench: Bench) -> None:
    """In a process of its own, or the package's BLAS would be taken for that of a later peer."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        bench.misses = process.submit(_misses, measure, bench).result()

"""Long lists: two threads, ten times the cells, memory, and two processes under MPI.

The lists have 1 and 10 million cells. With TENFILL_BENCH_HUGE=1 they have 10 and 100 million, and
MPI gets 50 million, which needs 7 GB of memory, 3 GB of disk and about five minutes.
"""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from frame import Bench, Run
from lists import fit, flags, write_synthetic

HUGE = bool(os.environ.get("TENFILL_BENCH_HUGE"))
ITERATIONS = {"als": 10, "bayes": 6}


def ratings(bench: Bench, count: int) -> Path:
    """A hundred ratings a user, and a thousand a film, over 120 months."""
    return write_synthetic(bench.scratch / "cells.tns", (count // 100, count // 1000, 120), count)


def timed(method: str, iterations: int | None = None) -> list[str]:
    return flags(method, rank=10, iterations=iterations or ITERATIONS[method], tolerance=0)


def shared_fit(bench: Bench, file: Path, words: list[str]) -> Run:
    """Two processes of one thread. The peak is the larger one's."""
    peaks = bench.scratch / "peaks.txt"
    peaks.write_text("")
    line = ["mpirun", "--allow-run-as-root", "-n", "2", "time", "-a", "-f%M", "-o", str(peaks)]
    line += [str(bench.command), "fit", str(file), "-o", "model.tenfill", *words]
    start = time.perf_counter()
    output = subprocess.check_output([*line, "--threads=1", "--json", "-q"], cwd=bench.scratch)
    seconds = time.perf_counter() - start
    return Run(json.loads(output), seconds, 1024 * max(map(int, peaks.read_text().split())))


def bytes_received(run: Run) -> int:
    return int(re.findall(r"received (\d+) bytes", " ".join(run.summary["notes"]))[0])


def many_processes(bench: Bench, file: Path, method: str, alone: Run) -> None:
    shared = shared_fit(bench, file, timed(method))
    what = f"{method}, two processes"
    # The targets are for 50 million cells, beside which MPI's own start-up is small.
    least, most = (1.6, 0.6) if HUGE else (None, None)
    bench.versus(f"{what}, the whole command", shared.wall_seconds, alone.wall_seconds, least)
    bench.row(f"{what}, memory of each over one's", shared.peak_bytes / alone.peak_bytes, most=most)
    few, more = (shared_fit(bench, file, [*timed(method, n), "--no-validate"]) for n in (1, 3))
    bench.row(f"{what}, received a pass", (bytes_received(more) - bytes_received(few)) / 2e6, "MB")
    bench.row(f"{what}, received in all, with one pass", bytes_received(few) / 1e6, "MB")


def run(bench: Bench) -> None:
    count = 100_000_000 if HUGE else 10_000_000
    file = ratings(bench, count // 10)
    short = {method: fit(bench, file, timed(method), threads=2) for method in ITERATIONS}
    file = ratings(bench, count)
    for method in ITERATIONS:
        two = fit(bench, file, timed(method), threads=2)
        what = f"{method}, {count // 10**6} million cells"
        bench.row(f"{what}, two threads", two.fit_seconds / ITERATIONS[method], "s/pass")
        growth = two.fit_seconds / short[method].fit_seconds
        bench.row(f"{what}, time over a tenth's", growth, most=13)
        bench.row(f"{what}, peak memory", two.peak_bytes / count, "B/cell", most=64)
    if HUGE:
        file = ratings(bench, count // 2)
    for method in ITERATIONS:
        one, two = (fit(bench, file, timed(method), threads=threads) for threads in (1, 2))
        bench.versus(f"{method}, two threads over one", two.fit_seconds, one.fit_seconds, least=1.7)
        if shutil.which("mpirun") and (bench.command.parent / "libtenfill_mpi.so").exists():
            many_processes(bench, file, method, one)

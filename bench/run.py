#!/usr/bin/env python3
"""Runs the benchmark cases, each beside its peers and with the same threads."""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from frame import ROOT, Bench, SkippedError, best_blas_kernels
from threadpoolctl import threadpool_info, threadpool_limits


def load_peer_blas() -> None:
    """Lets the peers' OpenBLAS choose its kernel. The command keeps the environment as it is."""
    forced = {
        name: os.environ.pop(name)
        for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
        if name in os.environ
    }
    importlib.import_module("scipy.linalg")
    os.environ.update(forced)


def check_peer_blas(seen: set[str]) -> None:
    """Names each BLAS that a peer has loaded, and ends the run if it is on a slow kernel."""
    best = best_blas_kernels()
    for pool in threadpool_info():
        if pool["internal_api"] != "openblas" or pool["filepath"] in seen:
            continue
        seen.add(pool["filepath"])
        owner, kernel = Path(pool["filepath"]).parent.name, pool["architecture"]
        print(f"peers' BLAS: OpenBLAS {pool['version']} ({kernel} kernel) in {owner}")
        if best and kernel not in best:
            sys.exit(f"that is not this processor's best kernel ({', '.join(best)})")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases whose name has one of these")
    parser.add_argument("--command", type=Path, default=ROOT / "build" / "tenfill")
    parser.add_argument("--against", help="another build, for the cases accuracy and sizes")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()
    names = sorted(path.stem.removeprefix("case_") for path in ROOT.glob("bench/case_*.py"))
    chosen = [name for name in names if not args.words or any(w in name for w in args.words)]
    if not chosen:
        parser.error(f"no case has such a name; there are {', '.join(names)}")

    subprocess.run([args.command, "--version"], check=True)
    seen: set[str] = set()
    load_peer_blas()
    misses = 0
    for name in chosen:
        case = importlib.import_module(f"case_{name}")
        check_peer_blas(seen)
        print(f"\n{name}: {(case.__doc__ or '').splitlines()[0]}", flush=True)
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as scratch, threadpool_limits(args.threads):
            bench = Bench(args.command.resolve(), Path(scratch), args.threads, args.against)
            try:
                case.run(bench)
            except SkippedError as reason:
                print(f"  skipped: {reason}")
        misses += bench.misses
        print(f"  ({time.perf_counter() - start:.0f} s)", flush=True)
    print(f"\ntargets missed: {misses}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""The float32 product and eigenproblem, beside the linked OpenBLAS, on one thread."""

import json
import os
import subprocess

from frame import Bench, SkippedError, best_blas_kernels


def run(bench: Bench) -> None:
    program = bench.command.parent / "bench" / "dense_bench"
    if not program.exists():
        raise SkippedError(f"{program} is not built; configure with -DTENFILL_BENCH=ON")
    # An OpenBLAS that is older than the processor takes a narrower kernel than tenfill does.
    equal = dict(os.environ)
    if kernels := best_blas_kernels():
        equal["OPENBLAS_CORETYPE"] = kernels[0]
    subprocess.run([bench.command, "--version"], env=equal, check=True)
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.1"]
    runs = json.loads(subprocess.check_output([program, *flags], env=equal))["benchmarks"]
    seconds = {each["name"]: each["real_time"] * 1e-9 for each in runs}
    for name, ours in seconds.items():
        kernel, side, *sizes = name.split("/")
        if side == "ours":
            peer = seconds[name.replace("ours", "blas")]
            bench.versus(f"{kernel}, {' x '.join(sizes)}", ours, peer)

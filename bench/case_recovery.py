"""Recovering the reference tensors with no settings, beside TensorLy given the true rank."""

import time
from copy import deepcopy
from functools import partial

import numpy as np
from frame import Bench, best_seconds
from reference import Reference
from tensorly import tucker_to_tensor
from tensorly.decomposition import tucker


def tensorly_seconds(tensor: Reference, init: str, most_steps: int = 400) -> float:
    """The time of its start and of the fewest iterations that reach RSE 1e-4."""
    known = ~np.isnan(tensor.given)
    data = np.where(known, tensor.given, 0)

    def fit(start: object, steps: int) -> object:
        ranks = [tensor.rank] * data.ndim
        return tucker(
            data, ranks, mask=known, init=deepcopy(start), n_iter_max=steps, tol=0, random_state=0
        )

    begun = time.perf_counter()
    start = current = fit(init, 1)
    seconds = time.perf_counter() - begun
    for steps in range(most_steps):
        if tensor.error(np.where(known, data, tucker_to_tensor(current))) <= 1e-4:
            return seconds + best_seconds(partial(fit, start, steps))
        current = fit(current, 1)
    return np.inf


def time_to_accuracy(bench: Bench, tensor: Reference, name: str) -> None:
    ours = min(tensor.fill("halrtc").fit_seconds for _ in range(3))
    bench.row(f"{name}, halrtc's RSE with no settings", tensor.error(), most=1e-6)
    for init, start in (("svd", "default"), ("random", "random")):
        what = f"{name}, to RSE 1e-4, TensorLy's {start} start"
        bench.versus(what, ours, tensorly_seconds(tensor, init), 10)


def every_draw(bench: Bench) -> None:
    errors = []
    for seed in range(5):
        tensor = Reference(bench, (50, 50, 50, 50), 2, 0.2, seed)
        for scale in (1e-6, 1, 1e6):
            np.save(bench.scratch / "given.npy", tensor.given * scale)
            tensor.fill("halrtc")
            errors.append(tensor.error(scale=scale))
    bench.row("50^4 rank 2, worst RSE of 5 draws at 3 scales", max(errors), most=1e-6)


def run(bench: Bench) -> None:
    every_draw(bench)
    time_to_accuracy(bench, Reference(bench, (50, 50, 50, 50), 2, 0.2), "50^4 rank 2")
    cube = Reference(bench, (50, 50, 50), 10, 0.3)
    time_to_accuracy(bench, cube, "50^3 rank 10")
    for method in ("silrtc", "falrtc"):
        seconds = cube.fill(method).fit_seconds
        what = f"50^3 rank 10, {method}'s RSE with no settings"
        bench.row(what, cube.error(), most=1e-3, note=f"{seconds:.2f} s")

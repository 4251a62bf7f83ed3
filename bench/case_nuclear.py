"""halrtc on the reference tensors, beside NumPy and TensorLy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from frame import Bench, Run, best_seconds
from numpy_peers import Shrink, admm, shrink_by_gram, shrink_by_svd
from tensorly import tucker_to_tensor
from tensorly.decomposition import tucker
from threadpoolctl import threadpool_limits


@dataclass
class Reference:
    """A tensor of the reference experiment, written to the scratch folder."""

    bench: Bench
    shape: tuple[int, ...]
    rank: int
    observed: float
    seed: int = 0

    def __post_init__(self) -> None:
        self.bench.tenfill(
            *("synth", "-o", "given.npy", "--truth", "truth.npy", "--seed", self.seed),
            *("--shape", ",".join(map(str, self.shape))),
            *("--rank", self.rank, "--observed", self.observed),
        )
        self.given = np.load(self.bench.scratch / "given.npy")
        self.truth = np.load(self.bench.scratch / "truth.npy")
        self.rho = 3 / np.sqrt(np.nanmean(self.given**2) * self.given.size)

    def fill(self, method: str, *settings: str, threads: int | None = None) -> Run:
        flags = [word for setting in settings for word in ("--set", setting)]
        words = ("fill", "given.npy", "-o", "filled.npy", "--method", method, *flags)
        return self.bench.tenfill(*words, threads=threads)

    def error(self, filled: np.ndarray | None = None, scale: float = 1) -> float:
        """The RSE of `filled`, or of the last fill."""
        if filled is None:
            filled = np.load(self.bench.scratch / "filled.npy")
        return float(np.linalg.norm(filled / scale - self.truth) / np.linalg.norm(self.truth))


def seconds_per_step(seconds: Callable[[int], float], few: int, many: int, repeats: int) -> float:
    """From a short and a long run, so that setting up does not count."""
    short, long = (min(seconds(steps) for _ in range(repeats)) for steps in (few, many))
    return (long - short) / (many - few)


def our_step(tensor: Reference, threads: int) -> float:
    def seconds(steps: int) -> float:
        settings = (f"rho={tensor.rho}", f"iterations={steps}", "tolerance=0")
        return tensor.fill("halrtc", *settings, threads=threads).fit_seconds

    return seconds_per_step(seconds, 10, 40, repeats=2)


def numpy_step(tensor: Reference, shrink: Shrink, few: int, many: int) -> float:
    def seconds(steps: int) -> float:
        return best_seconds(lambda: admm(tensor.given, shrink, tensor.rho, steps))

    with threadpool_limits(1):
        return seconds_per_step(seconds, few, many, repeats=1)


def bandwidth() -> float:
    """Bytes a second that one thread reads and writes, adding arrays far larger than the cache."""
    a, b = np.ones(25_000_000), np.ones(25_000_000)
    return 3 * a.nbytes / best_seconds(lambda: np.add(a, b, out=a), repeats=5)


def iteration_speed(bench: Bench) -> None:
    small = our_step(Reference(bench, (28, 28, 28, 28), 2, 0.2), 1)
    tensor = Reference(bench, (50, 50, 50, 50), 2, 0.2)
    ours = our_step(tensor, 1)
    gram, svd = numpy_step(tensor, shrink_by_gram, 10, 20), numpy_step(tensor, shrink_by_svd, 0, 2)
    bench.versus("50^4, an iteration on one thread, NumPy with SVDs", ours, svd, 50)
    bench.versus("50^4, an iteration on one thread, NumPy with Gram matrices", ours, gram, 8)
    # Five grids are read and written once; the first axis takes three more reads and a write.
    moved = 14 * tensor.given.nbytes / ours
    share = 100 * moved / bandwidth()
    bench.row("share of one thread's memory bandwidth", share, "%", note=f"{moved / 1e9:.0f} GB/s")
    bench.versus("two threads against one", our_step(tensor, 2), ours, 1.6)
    bench.row("cost of ten times the cells (28^4 to 50^4)", ours / small, "times", most=13)
    copies = tensor.fill("halrtc").peak_bytes / tensor.given.nbytes
    bench.row("peak memory of the whole command, 50^4", copies, "copies", most=7)


def tensorly_seconds(tensor: Reference, init: str) -> float:
    """The time of the fewest iterations that reach RSE 1e-4, found from the rate of a first run."""
    known = ~np.isnan(tensor.given)
    start = np.where(known, tensor.given, 0)
    ranks = [tensor.rank] * start.ndim
    steps, errors = 30, {}
    while True:
        fits: list = []

        def fit(steps: int = steps, fits: list = fits) -> None:
            options = {"init": init, "n_iter_max": steps, "tol": 0, "random_state": 0}
            fits.append(tucker(start, ranks, mask=known, **options))

        seconds = best_seconds(fit)
        errors[steps] = tensor.error(np.where(known, start, tucker_to_tensor(fits[0])))
        if errors[steps] <= 1e-4:
            return seconds
        if steps > 1000:
            return np.inf
        known_steps, logs = [0, *errors][-2:], np.log([1, *errors.values()])[-2:]
        rate = (logs[0] - logs[1]) / (known_steps[1] - known_steps[0])
        steps += int(np.clip(np.log(errors[steps] / 1e-4) / rate + 1, 1, 4 * steps))


def time_to_accuracy(bench: Bench, tensor: Reference, name: str) -> None:
    ours = min(tensor.fill("halrtc").fit_seconds for _ in range(3))
    bench.row(f"{name}, halrtc's RSE with no settings", tensor.error(), most=1e-6)
    # TensorLy's default start, five masked SVDs of each unfolding, is the slower of its two.
    bench.versus(
        f"{name}, time to RSE 1e-4, TensorLy", ours, tensorly_seconds(tensor, "random"), 10
    )


def run(bench: Bench) -> None:
    iteration_speed(bench)
    time_to_accuracy(bench, Reference(bench, (50, 50, 50, 50), 2, 0.2), "50^4 rank 2")
    cube = Reference(bench, (50, 50, 50), 10, 0.3)
    time_to_accuracy(bench, cube, "50^3 rank 10")
    for method in ("silrtc", "falrtc"):
        seconds = cube.fill(method).fit_seconds
        what = f"50^3 rank 10, {method}'s RSE with no settings"
        bench.row(what, cube.error(), most=1e-3, note=f"{seconds:.2f} s")

#!/usr/bin/env python3
"""Time an iteration on the card, beside the host's cores and PyTorch on the same card.

    python3 bench/cuda.py [--program build/device_bench] [WORD...]

`state` is the training RMSE, or the change, on the card over that on the host. Needs PyTorch.
"""

import argparse
import subprocess
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import torch

SIDE = 100
RATINGS = 100_000_000
RATINGS_SHAPE = (480_189, 17_770)
ROWS = [
    f"halrtc:{SIDE}",
    *(f"{method}:{rank}:{RATINGS}" for method in ("als", "bayes") for rank in (16, 64)),
]


def seconds(step: Callable[[], object], warm: int, timed: int) -> float:
    for _ in range(warm):
        step()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(timed):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / timed


def copy_bandwidth() -> float:
    """Bytes read and written in a second."""
    source, target = torch.randn(2, 2**29)
    return 2 * source.nbytes / seconds(lambda: target.copy_(source), 2, 10)


def halrtc_seconds() -> float:
    """With Gram matrices, thin products, and Z = X + multipliers / rho as the state."""
    truth = torch.einsum("ar,br,cr,dr->abcd", *torch.randn(4, SIDE, 2))
    missing = torch.rand_like(truth) >= 0.2
    x = truth.masked_fill(missing, 0)
    grids = [x.clone() for _ in range(4)]
    threshold = float(truth.norm()) / 12

    def step() -> None:
        for axis, grid in enumerate(grids):
            moved = grid.movedim(axis, 0)
            matrix = moved.reshape(SIDE, -1)
            squares, vectors = torch.linalg.eigh(matrix @ matrix.T)
            factors = 1 - threshold / squares.clamp_min(1e-30).sqrt()
            kept = factors > 0
            basis = vectors[:, kept]
            moved -= ((basis * factors[kept]) @ (basis.T @ matrix)).view(moved.shape)
        fall = (grids[0] + grids[1]).add_(grids[2]).add_(grids[3]).mul_(missing).div_(4)
        shift = x.sub_(fall) - fall
        for grid in grids:
            grid += shift

    return seconds(step, 5, 15)


def als_seconds(rank: int) -> float:
    """Each row's Gram matrix is a sparse product with the triangles of its partners' squares."""
    indices = torch.stack([(torch.rand(RATINGS) ** 2 * n).long() * 7919 % n for n in RATINGS_SHAPE])
    sides = []
    for own in (0, 1):
        rows, order = indices[own].sort()
        starts = torch.searchsorted(rows, torch.arange(RATINGS_SHAPE[own] + 1)).int()
        layout = (starts, indices[1 - own][order].int())
        shape = (RATINGS_SHAPE[own], RATINGS_SHAPE[1 - own])
        cells = (torch.ones(RATINGS), torch.randn(RATINGS))
        sides.append([torch.sparse_csr_tensor(*layout, each, shape) for each in cells])
    factors = [torch.randn(n, rank) for n in RATINGS_SHAPE]
    lower, upper = torch.tril_indices(rank, rank)

    def sweep() -> None:
        for own, (marks, values) in enumerate(sides):
            other = factors[1 - own]
            grams = torch.zeros(RATINGS_SHAPE[own], rank, rank)
            grams[:, lower, upper] = marks @ (other[:, lower] * other[:, upper])
            grams.diagonal(dim1=1, dim2=2).add_(20)
            roots = torch.linalg.cholesky_ex(grams)[0]
            factors[own] = torch.cholesky_solve((values @ other)[..., None], roots)[..., 0]

    return seconds(sweep, 1, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--program", default=Path(__file__).parents[1] / "build" / "device_bench")
    args = parser.parse_args()
    rows = [row for row in ROWS if not args.words or any(word in row for word in args.words)]
    ours = subprocess.run([args.program, *rows], stdout=subprocess.PIPE, text=True, check=True)
    warnings.filterwarnings("ignore", "Sparse")
    torch.set_default_device("cuda")
    print(f"{'':10}{'card, ms':>10}{'host':>10}{'times':>7}{'state':>8}{'PyTorch':>10}{'times':>7}")
    for row in ours.stdout.splitlines():
        method, size, *_ = words = row.split()
        host, host_state, card, state = map(float, words[-4:])
        text = f"{method:7}{size:>3}{1e3 * card:10.2f}{1e3 * host:10.1f}{host / card:7.1f}"
        text += f"{state / host_state:8.4f}"
        if method != "bayes":
            peer = als_seconds(int(size)) if method == "als" else halrtc_seconds()
            text += f"{1e3 * peer:10.1f}{peer / card:7.1f}"
        if method == "halrtc":
            # Each of four grids is read for its Gram matrix and for its projection; they and X are
            # then read and written, and a byte tells which cells are known.
            moved = 18.25 * 4 * SIDE**4
            text += f"  {100 * moved / card / copy_bandwidth():.0f} % of the copy bandwidth"
        print(text, flush=True)


if __name__ == "__main__":
    main()

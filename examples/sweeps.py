#!/usr/bin/env python3
"""Plots the error of halrtc for each rho, and of silrtc for each threshold, beside no settings.

    python3 examples/sweeps.py docs/sweeps.png

Needs numpy, matplotlib, and tenfill on the PATH.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes


@dataclass(frozen=True)
class Sweep:
    method: str
    setting: str
    order: int
    rank: int
    observed: float
    #: The tensor's scale swings from draw to draw, so values go by its norm: rho · ‖Y‖, or
    #: threshold / ‖Y‖.
    values: tuple[float, ...]
    norm_power: int
    #: The error is taken after each of these numbers of iterations.
    stops: tuple[int, ...]


SWEEPS = (
    Sweep("halrtc", "rho", 4, 2, 0.2, (0.1, 1, 10, 100), -1, (1, 5, 10, 20, 35, 50)),
    Sweep("silrtc", "threshold", 3, 10, 0.3, (1e-4, 1e-3, 1e-2, 1e-1), 1, (1, 100, 300, 800, 2000)),
)
COLOURS = ("#0072b2", "#56b4e9", "#009e73", "#e69f00")


def tenfill(folder: Path, *words: object) -> dict:
    line = ["tenfill", *map(str, words), "--json", "--quiet"]
    # A fit that is cut short warns, which is no news here.
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def plot(axes: Axes, sweep: Sweep, length: int, folder: Path) -> None:
    tenfill(
        folder,
        *("synth", "-o", "given.npy", "--truth", "truth.npy"),
        *("--shape", ",".join([str(length)] * sweep.order)),
        *("--rank", sweep.rank, "--observed", sweep.observed),
    )
    truth = np.load(folder / "truth.npy")
    norm = float(np.linalg.norm(truth))

    def fill(*settings: str) -> tuple[int, float]:
        """The iterations run, and the relative error."""
        flags = [word for setting in settings for word in ("--set", setting)]
        summary = tenfill(
            folder, "fill", "given.npy", "-o", "x.npy", "--method", sweep.method, *flags
        )
        return summary["iterations"], float(
            np.linalg.norm(np.load(folder / "x.npy") - truth)
        ) / norm

    for value, colour in zip(sweep.values, COLOURS, strict=True):
        given = f"{sweep.setting}={value * norm**sweep.norm_power}"
        errors = [fill(given, f"iterations={stop}", "tolerance=0")[1] for stop in sweep.stops]
        label = f"{sweep.setting} = {value:g} {'/' if sweep.norm_power < 0 else '·'} ‖Y‖"
        axes.semilogy(sweep.stops, errors, ".-", color=colour, label=label)
        print(f"{sweep.method}, {label}: RSE {errors[-1]:.2g} after {sweep.stops[-1]} iterations")

    last, error = fill()
    early = [fill(f"iterations={stop}") for stop in sorted({1, last // 3, 2 * last // 3, last - 1})]
    axes.semilogy(*zip(*early, (last, error), strict=True), ".-k", linewidth=2, label="no settings")
    print(f"{sweep.method}, no settings: RSE {error:.2g} after {last} iterations")
    shape = " × ".join([str(length)] * sweep.order)
    title = f"{sweep.method}: {shape}, rank {sweep.rank}, {sweep.observed:.0%} observed"
    axes.set(title=title, xlabel="iterations", ylabel="relative error (RSE)")
    axes.legend(frameon=False, loc="lower right")


def main() -> None:
    parser = argparse.ArgumentParser(description="Plots the rho and threshold sweeps.")
    parser.add_argument("picture", type=Path)
    parser.add_argument("--length", type=int, default=50, help="of each axis")
    args = parser.parse_args()
    figure, panels = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
    with tempfile.TemporaryDirectory() as folder:
        for axes, sweep in zip(panels, SWEEPS, strict=True):
            plot(axes, sweep, args.length, Path(folder))
    figure.savefig(args.picture, dpi=90)


if __name__ == "__main__":
    main()

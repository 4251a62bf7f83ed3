#!/usr/bin/env python3
"""Draws a week of made-up sensor readings with their gaps, filled, and as they really were.

    python3 examples/before_after.py docs/before-after.png

Needs numpy, matplotlib, and tenfill on the PATH.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

SYNTH = "synth --kind sensors --shape 30,21,48 --noise 0.05"


def grids() -> list[NDArray[np.float64]]:
    """The readings with gaps, their fill and the truth, each as sensors x time."""
    with tempfile.TemporaryDirectory() as folder:
        for words in (
            f"{SYNTH} --gaps blocks --observed 0.5 -o gaps.npy",
            f"{SYNTH} --observed 1 -o truth.npy",
            "fill gaps.npy -o filled.npy --effort quick",
        ):
            subprocess.run(["tenfill", *words.split(), "--quiet"], cwd=folder, check=True)
        cubes = [np.load(Path(folder, f"{name}.npy")) for name in ("gaps", "filled", "truth")]
    return [cube[:, :7].reshape(len(cube), -1) for cube in cubes]


def main(picture: str) -> None:
    shown = grids()
    colours = plt.get_cmap("viridis").with_extremes(bad="white")
    least, most = np.quantile(shown[-1], (0, 0.99))
    figure, panels = plt.subplots(1, 3, figsize=(10, 2.4), sharey=True, layout="constrained")
    for panel, grid, title in zip(panels, shown, ("given", "filled", "the truth"), strict=True):
        panel.imshow(grid, cmap=colours, vmin=least, vmax=most, aspect="auto", interpolation="none")
        panel.set(title=title, xlabel="a week", xticks=[], yticks=[])
    panels[0].set_ylabel("sensors")
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    main(sys.argv[1])

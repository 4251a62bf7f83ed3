"""HaLRTC and LRTC-TNN as they are written in NumPy, with an SVD or a Gram matrix for each axis."""

from collections.abc import Callable
from math import ceil

import numpy as np

Shrink = Callable[[np.ndarray, float, int], np.ndarray]


def shrink_by_svd(matrix: np.ndarray, threshold: float, keep: int) -> np.ndarray:
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    values[keep:] -= threshold
    rank = int((values > 0).sum())
    return (left[:, :rank] * values[:rank]) @ right[:rank]


def shrink_by_gram(matrix: np.ndarray, threshold: float, keep: int) -> np.ndarray:
    squares, vectors = np.linalg.eigh(matrix @ matrix.T)
    values = np.sqrt(np.maximum(squares[::-1], 1e-300))
    factors = 1 - threshold / values
    factors[:keep] = 1
    rank = int((factors > 0).sum())
    basis = np.ascontiguousarray(vectors[:, ::-1][:, :rank])
    if 2 * rank < len(matrix):
        return (basis * factors[:rank]) @ (basis.T @ matrix)
    return ((basis * factors[:rank]) @ basis.T) @ matrix


def admm(
    given: np.ndarray,
    shrink: Shrink,
    rho: float,
    iterations: int,
    growth: float = 1,
    theta: float = 0,
) -> np.ndarray:
    """Fills the NaNs of `given`. With `theta` this is LRTC-TNN."""
    missing = np.isnan(given)
    x = np.where(missing, np.nanmean(given), given)
    multipliers = [np.zeros_like(x) for _ in given.shape]
    for _ in range(iterations):
        parts = []
        for axis, length in enumerate(given.shape):
            moved = np.moveaxis(x + multipliers[axis] / rho, axis, 0)
            shrunk = shrink(moved.reshape(length, -1), 1 / (x.ndim * rho), ceil(theta * length))
            parts.append(np.moveaxis(shrunk.reshape(moved.shape), 0, axis))
        x = np.where(missing, (sum(parts) - sum(multipliers) / rho) / x.ndim, given)
        for multiplier, part in zip(multipliers, parts, strict=True):
            multiplier -= rho * (part - x)
        rho *= growth
    return x

"""What the tests of array and image formats share."""

import resource

import numpy as np

MEAN = ("--method", "mean")


def sample(shape=(6, 7, 5), dtype="f8", seed=0):
    """Numbers from 20 to 120, and where to put gaps in them."""
    rng = np.random.default_rng(seed)
    return (20 + 100 * rng.random(shape)).astype(dtype), rng.random(shape) < 0.2


def with_gaps(shape=(6, 7, 5), dtype="f8", code=np.nan):
    data, gaps = sample(shape, dtype)
    data[gaps] = code
    return data, gaps


def assert_filled(before, after, gaps):
    """Only the gaps have changed, and they hold numbers like those of `sample`."""
    assert after.shape == before.shape
    assert after.dtype == before.dtype
    assert after[~gaps].tobytes() == before[~gaps].tobytes()
    assert gaps.any()
    assert np.all((after[gaps] >= 20) & (after[gaps] <= 120))


def limited(kind, most):
    """Options for Command.run that set a limit on the process."""
    return {"preexec_fn": lambda: resource.setrlimit(kind, (most, most))}

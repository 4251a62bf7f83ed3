"""What needs a real card. scripts/check-cuda runs these."""

import multiprocessing
import os
import signal
import threading
import time

import numpy as np
import pytest
import tenfill as tf

pytestmark = pytest.mark.skipif("TENFILL_TEST_CUDA" not in os.environ, reason="needs a card")


def waves(side):
    i, j, k = np.ogrid[:side, :side, :side]
    truth = (np.sin(i / 5) * np.cos(j / 7) + k / side).astype("f4")
    return truth, np.where(np.random.default_rng(0).random(truth.shape) < 0.3, np.nan, truth)


def device_of(side, device="auto"):
    return tf.complete(waves(side)[1], "smooth", device=device, validate=False).summary.device


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_an_array_on_the_card_comes_back_there(library):
    module = pytest.importorskip(library)
    truth, gaps = waves(20)
    given = module.asarray(gaps, device="cuda") if library == "torch" else module.asarray(gaps)
    result = tf.complete(given, device="cuda")
    assert result.summary.device == "cuda"
    assert type(result.filled) is type(given)
    assert result.filled.device == given.device
    np.testing.assert_allclose(np.from_dlpack(result.filled, device="cpu"), truth, atol=0.02)


def test_a_fill_has_the_same_bytes_twice_and_on_any_threads():
    gaps = waves(40)[1] + np.random.default_rng(1).normal(0, 0.1, (40, 40, 40)).astype("f4")
    fills = [tf.fill(gaps, device="cuda", threads=threads).tobytes() for threads in (1, 7, 7)]
    assert fills[0] == fills[1] == fills[2]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_auto_takes_the_card_for_a_large_job_but_not_after_a_fork():
    assert (device_of(20), device_of(255), device_of(255, "cpu")) == ("cpu", "cuda", "cpu")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(device_of, (255,)) == "cpu"
        with pytest.raises(ValueError, match="forked"):
            pool.apply(device_of, (20, "cuda"))


def test_ctrl_c_stops_a_fit():
    gaps = waves(100)[1]
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.perf_counter()
    with pytest.raises(KeyboardInterrupt):
        tf.fill(
            gaps, "tnn", device="cuda", validate=False, iterations=10**6, tolerance=0, rho_growth=1
        )
    assert time.perf_counter() - start < 10

"""Life beside other threads, processes and libraries."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import types
from pathlib import Path

import joblib
import numpy as np
import pytest
import scipy.linalg  # noqa: F401 (its BLAS must be loaded too)
import tenfill as tf
from planted import low_rank
from threadpoolctl import threadpool_info, threadpool_limits

_, X = low_rank((40, 40, 40), noise=0.1)
pytestmark = pytest.mark.filterwarnings("ignore:the fit had not converged")
ENDLESS = {"method": "tnn", "iterations": 10**9, "tolerance": 0}


class EnoughError(Exception):
    pass


def on_two_threads(x):
    return tf.fill(x, "tnn", iterations=5, threads=2)


def threads_of_a_fit(**options):
    counts = []

    def count(*_):
        counts.append(len(os.listdir("/proc/self/task")))
        if len(counts) == 3:
            raise EnoughError

    before = len(os.listdir("/proc/self/task"))
    with pytest.raises(EnoughError):
        tf.fill(X, progress=count, **ENDLESS, **options)
    return counts[-1] - before


def run_python(code):
    settings = {**os.environ, "PYTHONPATH": str(Path(tf.__file__).parents[1])}
    subprocess.run([sys.executable, "-W", "error", "-c", code], env=settings, check=True)


def test_other_threads_run_during_a_fit_and_ctrl_c_stops_it():
    started = threading.Event()
    presser = threading.Thread(target=lambda: started.wait() and signal.raise_signal(signal.SIGINT))
    presser.start()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            tf.fill(X, progress=lambda *_: started.set(), **ENDLESS)
    finally:
        signal.signal(signal.SIGINT, before)
    assert not np.isnan(on_two_threads(X)).any()


def test_threadpoolctl_is_obeyed():
    with threadpool_limits(1):
        assert threads_of_a_fit() <= 1
    with threadpool_limits(3):
        assert 2 <= threads_of_a_fit() <= 3


def test_the_thread_pools_of_others_are_left_alone():
    def others():
        return {
            p["filepath"]: p["num_threads"] for p in threadpool_info() if "py.libs" in p["filepath"]
        }

    with threadpool_limits(2):
        before = others()
        tf.fill(X, "halrtc", iterations=3, threads=1)
        assert others() == before != {}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_after_a_fit_can_fit():
    expected = on_two_threads(X)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(on_two_threads, [X]).get(600), expected)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib(backend):
    jobs = [joblib.delayed(on_two_threads)(X)] * 2
    for filled in joblib.Parallel(2, backend=backend, max_nbytes=1000)(jobs):
        np.testing.assert_array_equal(filled, on_two_threads(X))


def test_the_import_is_light_and_xarray_may_come_later():
    run_python(
        "import sys, tenfill; assert not {'pandas', 'xarray', 'sklearn'} & set(sys.modules)\n"
        "import xarray; assert xarray.DataArray([1.0, float('nan')]).tenfill.fill('mean')[1] == 1"
    )


def interrupt_when_shown(shown):
    def watch():
        shown.wait()
        signal.raise_signal(signal.SIGUSR1)

    def stop(*_):
        raise EnoughError

    before = signal.signal(signal.SIGUSR1, stop)
    threading.Thread(target=watch, daemon=True).start()
    with pytest.raises(EnoughError):
        tf.fill(X, progress=True, **ENDLESS)
    signal.signal(signal.SIGUSR1, before)


def test_a_terminal_gets_a_bar_that_is_wiped(monkeypatch):
    shown, written = threading.Event(), []
    terminal = types.SimpleNamespace(write=written.append, flush=shown.set)
    monkeypatch.setattr(sys, "stderr", terminal)
    interrupt_when_shown(shown)
    lines = "".join(written).split("\r")
    assert lines[1].startswith("[") and "%" in lines[1]
    assert lines[-2].isspace()


def test_a_notebook_gets_a_progress_element(monkeypatch):
    shown, bundles = threading.Event(), []

    def update(bundle, **_):
        bundles.append(bundle["text/html"])
        if len(bundles) == 2:
            shown.set()
        return types.SimpleNamespace(update=update)

    shell = types.SimpleNamespace(get_ipython=lambda: types.SimpleNamespace(kernel=1))
    monkeypatch.setitem(sys.modules, "IPython", shell)
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=update))
    interrupt_when_shown(shown)
    assert bundles[0].startswith("<progress") and bundles[-1] == ""

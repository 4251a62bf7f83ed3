"""A Dask cube of four times a worker's memory limit, filled in tiles."""

import logging
import time
from typing import Any

import dask.array as da
import numpy as np
import xarray as xr
from distributed import Client
from frame import Bench
from numpy.typing import NDArray
from package import with_package

WORKER_BYTES = 400 * 10**6
SIDE = 96
CHUNK = 112
#: The defaults take too long on 200 million cells for a routine run, so get a smaller cube.
FULL_METHOD = "tnn"
SETTINGS: dict[str, dict[str, Any]] = {"auto": {}, FULL_METHOD: {"rho_growth": 1.5}}


def chunk_of(gaps: bool, block_id: tuple[int, ...]) -> NDArray[np.float64]:
    """Drifting waves with noise. With gaps, three cells in ten are missing."""
    t, y, x = np.ogrid[block_id[0] * CHUNK : (block_id[0] + 1) * CHUNK, :SIDE, :SIDE]
    random = np.random.default_rng(block_id[0])
    waves = np.sin(t / 17 + y / 11) * np.cos(x / 13) + np.cos(t / 41 - x / 7) * np.sin(y / 19)
    values = 15 + waves + 0.05 * random.standard_normal(waves.shape)
    return np.where(random.random(waves.shape) < 0.3 * gaps, np.nan, values)


def cube_of(chunks: int, gaps: bool) -> Any:
    shape = ((CHUNK,) * chunks, (SIDE,), (SIDE,))
    data = da.map_blocks(chunk_of, gaps, chunks=shape, meta=np.empty((0, 0, 0)))
    return xr.DataArray(data, dims=("time", "lat", "lon"))


def step_errors(filled: Any) -> NDArray[np.float64]:
    """The mean squared error of each time step, over all its cells."""
    truth = cube_of(filled.sizes["time"] // CHUNK, gaps=False)
    return np.asarray(((filled - truth) ** 2).mean(("lat", "lon"), skipna=False))


def compare(bench: Bench, method: str, chunks: int, untiled_chunks: int) -> None:
    import tenfill

    cube = cube_of(chunks, gaps=True)
    options = {"threads_per_worker": 1, "dashboard_address": None, "silence_logs": logging.ERROR}
    limit = WORKER_BYTES if method == FULL_METHOD else None
    with Client(n_workers=bench.threads, memory_limit=limit, host="127.0.0.1", **options):
        start = time.perf_counter()
        tiled = step_errors(tenfill.fill(cube, method, **SETTINGS[method]))
        seconds = time.perf_counter() - start
    part = cube[: untiled_chunks * CHUNK].compute()
    untiled = step_errors(tenfill.fill(part, method, progress=False, **SETTINGS[method]))
    if limit:
        bench.row(f"{method}: the cube, in workers' limits", cube.nbytes / limit, "times", least=4)
    bench.row(f"{method}: {cube.size / 1e6:.0f} million cells in tiles", seconds, "s")
    ratio = np.sqrt(tiled[: len(untiled)].mean() / untiled.mean())
    note = f"on the first {part.size / 1e6:.0f} million cells"
    bench.row(f"{method}: RMSE, tiled over untiled", ratio, most=1.1, note=note)
    seams = np.concatenate([tiled[CHUNK::CHUNK], tiled[CHUNK - 1 : -1 : CHUNK]])
    ratio = np.sqrt(seams.mean() / tiled.mean())
    bench.row(f"{method}: RMSE, at the seams over everywhere", ratio, most=1.1)


def measure(bench: Bench) -> None:
    compare(bench, "auto", chunks=3, untiled_chunks=3)
    compare(bench, FULL_METHOD, -(-4 * WORKER_BYTES // (8 * CHUNK * SIDE**2)), untiled_chunks=8)


def run(bench: Bench) -> None:
    with_package(measure, bench)

"""The installed wheel. scripts/check-installed runs this file, which pytest does not collect."""

import re
from importlib import metadata

import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest
import tifffile

GRID = np.where(np.eye(8), np.nan, np.arange(64).reshape(8, 8)).astype("f4")


def test_it_holds_no_library_that_tenfill_never_calls_and_each_with_its_licence():
    files = metadata.files("tenfill")
    libraries = [file.name for file in files if file.parent.name == "tenfill.libs"]
    unwanted = "curl|krb|gss|ldap|icu|jbig|ssl|crypto|tls|xml2"
    assert libraries and not [name for name in libraries if re.search(unwanted, name)]
    licences = " ".join(file.name for file in files if file.parent.name == "bundled")
    for name in libraries:
        assert re.match("lib([a-z]+)", name.lower())[1] in f"{licences} left", name


def write_netcdf(path):
    with netCDF4.Dataset(path, "w") as file:
        axes = [file.createDimension(name, 8).name for name in "yx"]
        file.createVariable("v", "f4", axes, zlib=True)[:] = GRID


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("v", data=GRID, compression="gzip")


TABLE = pd.DataFrame(GRID, columns=list("abcdefgh"))
WRITERS = {
    "parquet": TABLE.to_parquet,
    "dta": lambda path: TABLE.to_stata(path, write_index=False),
    "nc": write_netcdf,
    "h5": write_hdf5,
    "tif": lambda path: tifffile.imwrite(path, GRID, compression="lzma"),
    "npz": lambda path: np.savez_compressed(path, GRID),
    "xlsx": lambda path: TABLE.to_excel(path, index=False),
}


@pytest.mark.parametrize("extension", WRITERS)
def test_the_bundled_libraries_read_and_write(tenfill, tmp_path, extension):
    WRITERS[extension](tmp_path / f"in.{extension}")
    tenfill("fill", f"in.{extension}", "-o", f"out.{extension}", "--method", "mean")
    assert tenfill("fill", f"out.{extension}", "-o", "out.npy", "--method", "mean")["filled"] == 0
    known = ~np.isnan(GRID)
    np.testing.assert_equal(np.load(tmp_path / "out.npy")[known], GRID[known])

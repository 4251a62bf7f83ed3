"""Files that promise too much, memory, and a disk that fills up."""

import gzip
import io
import resource
import signal
import struct
import zipfile
import zlib

import h5py
import netCDF4
import nibabel
import numpy as np
import pytest
import scipy.io
from array_checks import MEAN, limited, sample
from PIL import Image

HUGE = 60000


def patch(path, offset, layout, *numbers):
    data = bytearray(path.read_bytes())
    struct.pack_into(layout, data, offset, *numbers)
    path.write_bytes(data)


def huge_npy(path):
    header = io.BytesIO()
    fields = {"descr": "<f8", "fortran_order": False, "shape": (HUGE, HUGE)}
    np.lib.format.write_array_header_1_0(header, fields)
    path.write_bytes(header.getvalue())


def huge_gzip(path):
    path.write_bytes(gzip.compress(bytes(1 << 22), 0)[:-4] + struct.pack("<I", 4_000_000_000))


def huge_npz(path):
    small = io.BytesIO()
    np.save(small, np.ones(1 << 15))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", small.getvalue())
    for offset in (22, path.read_bytes().rindex(b"PK\1\2") + 24):
        patch(path, offset, "<I", 4_000_000_000)


def huge_mat(path):
    scipy.io.savemat(path, {"x": np.ones((2, 2))})
    patch(path, 160, "<2i", HUGE, HUGE)


def huge_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("x", (HUGE, HUGE), "f8", chunks=True)


def huge_netcdf(path):
    with netCDF4.Dataset(path, "w") as file:
        file.createVariable("x", "f8", [file.createDimension(name, HUGE) for name in "ab"])


def huge_nifti(path):
    nibabel.Nifti1Image(np.ones((2, 2, 2)), None).to_filename(path)
    patch(path, 42, "<3h", 30000, 30000, 30000)


def huge_image(path):
    Image.new("L", (8, 8)).save(path)
    if path.suffix == ".png":
        patch(path, 16, ">2I", HUGE, HUGE)
        patch(path, 29, ">I", zlib.crc32(path.read_bytes()[12:29]))
    elif path.suffix == ".jpg":
        patch(path, path.read_bytes().index(b"\xff\xc0") + 5, ">2H", HUGE, HUGE)
    else:
        patch(path, 18, "<I", HUGE)
        patch(path, 22 if path.suffix == ".bmp" else 30, "<I", HUGE)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.npy", huge_npy, "truncated"),
        ("a.npy.gz", huge_gzip, "unpacks to more"),
        ("a.npz", huge_npz, "unpacks to more"),
        ("a.mat", huge_mat, "memory"),
        ("a.h5", huge_hdf5, "memory"),
        ("a.nc", huge_netcdf, "memory"),
        ("a.nii", huge_nifti, "truncated"),
        ("a.png", huge_image, "truncated"),
        ("a.bmp", huge_image, "truncated"),
        ("a.jpg", huge_image, "memory"),
        ("a.tif", huge_image, "memory"),
    ],
)
def test_a_header_that_promises_too_much_is_refused(tenfill, tmp_path, name, make, cause):
    make(tmp_path / name)
    done = tenfill.run("fill", name, "-o", "out.npy", *MEAN, **limited(resource.RLIMIT_AS, 2 << 30))
    assert done.returncode == 2, done.stderr
    assert name in done.stderr and cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("kind", ["npy", "npz", "mat", "nc", "h5", "nii.gz", "png", "bmp", "tif"])
def test_a_full_disk_leaves_the_earlier_output_whole(tenfill, tmp_path, kind):
    np.save(tmp_path / "in.npy", sample((200, 200), "u1")[0])
    name = f"a.{kind}"
    tenfill("fill", "in.npy", "-o", name, *MEAN)
    earlier = (tmp_path / name).read_bytes()

    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    for source in ("in.npy", name):
        done = tenfill.run(
            "fill", source, "--missing", 50, "-o", name, *MEAN, preexec_fn=little_room
        )
        assert done.returncode == 1, done.stderr
        assert "could not be written" in done.stderr
        assert (tmp_path / name).read_bytes() == earlier
        assert {path.name for path in tmp_path.iterdir()} == {"in.npy", name}


def test_a_kill_while_writing_leaves_the_earlier_output_whole(tenfill, tmp_path):
    np.save(tmp_path / "a.npy", sample((200, 200), "u1")[0])
    earlier = (tmp_path / "a.npy").read_bytes()
    call = ("fill", "a.npy", "--missing", 50, "-o", "a.npy", *MEAN)
    assert tenfill.run(*call, **limited(resource.RLIMIT_FSIZE, 9000)).returncode != 0
    assert (tmp_path / "a.npy").read_bytes() == earlier

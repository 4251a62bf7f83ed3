"""TIFF files in every way of storing them, as GDAL and tifffile write and read them."""

import struct

import numpy as np
import pytest
import rasterio
import tifffile
from array_checks import MEAN, assert_filled, sample, with_gaps
from PIL import Image
from rasterio.enums import Resampling
from rasterio.shutil import copy as translate

PLACE = {"crs": "EPSG:32631", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 56e5)}
COLOURS = {code: (40 * code, 255 - 40 * code, 7, 255) for code in range(6)}


def write_map(path, bands, then=lambda file: None, **options):
    count, height, width = bands.shape
    size = {"count": count, "height": height, "width": width, "dtype": bands.dtype}
    with rasterio.open(path, "w", "GTiff", **size, **PLACE, **options) as file:
        file.write(bands)
        file.update_tags(author="Ångström")
        then(file)


def read_map(path, **options):
    """The bands, masked, and all else that GDAL tells of the file."""
    with rasterio.open(path, **options) as file:
        told = (file.crs, file.transform, str(file.nodata), file.tags(), file.scales, file.offsets)
        return file.read(masked=True), (*told, file.colorinterp, file.overviews(1))


def random_storage(rng):
    dtype = np.dtype(rng.choice(["u1", "u2", "i2", "u4", "i4", "f4", "f8"]))
    options = {
        "compress": rng.choice(["none", "lzw", "deflate", "zstd", "lzma", "packbits", "lerc"]),
        "endianness": rng.choice(["little", "big"]),
        "interleave": rng.choice(["pixel", "band"]),
        "bigtiff": rng.choice(["yes", "no"]),
        "sparse_ok": rng.choice(["yes", "no"]),
        "blockysize": 16,
    }
    if options["compress"] in ("lzw", "deflate", "zstd") and rng.random() < 0.7:
        options["predictor"] = 3 if dtype.kind == "f" else 2
    elif dtype.kind == "u" and options["compress"] != "lerc" and rng.random() < 0.6:
        options["nbits"] = 8 * dtype.itemsize - 1
    if options["compress"] == "lerc":
        options["endianness"] = "little"  # GDAL does not read back the other's floats.
    if rng.random() < 0.5:
        options.update(tiled=True, blockxsize=16)
    return dtype, options


@pytest.mark.parametrize("seed", range(40))
def test_only_the_gaps_change_however_it_is_stored(tenfill, tmp_path, seed):
    rng = np.random.default_rng(seed)
    dtype, options = random_storage(rng)
    data, gaps = sample((rng.choice([1, 2, 5]), 37, 41), dtype, seed)
    gaps[:, 16:32] |= options["sparse_ok"] == "yes"
    data[gaps] = 7
    write_map(tmp_path / "in.tif", data, nodata=7, **options)
    assert tenfill("fill", "in.tif", "-o", "out.tif", "--fill-all", *MEAN)["filled"] == gaps.sum()
    after, told = read_map(tmp_path / "out.tif")
    assert_filled(data, after.data, gaps)
    assert told == read_map(tmp_path / "in.tif")[1]


def test_big_endian_floats_under_their_predictor(tenfill, tmp_path):
    data, gaps = with_gaps((20, 9), "f4")
    tifffile.imwrite(tmp_path / "a.tif", data, byteorder=">", compression="zlib", predictor=3)
    tenfill("fill", "a.tif", "-o", "a.tif", *MEAN)
    assert_filled(data, tifffile.imread(tmp_path / "a.tif"), gaps)


@pytest.mark.parametrize(
    "options",
    [{"compress": "jpeg", "photometric": "ycbcr"}, {"compress": "webp", "tiled": True}],
)
def test_a_lossy_map_keeps_its_pixels_and_its_place(tenfill, tmp_path, options):
    y, x = np.mgrid[:40, :48]
    write_map(tmp_path / "in.tif", np.uint8([30 + x, 30 + y, 30 + x + y // 2]), **options)
    gaps = sample((40, 48))[1]
    np.save(tmp_path / "mask.npy", gaps)
    tenfill("fill", "in.tif", "--mask", "mask.npy", "-o", "out.tif", "--flags", "f.tif", *MEAN)
    (_, told), (after, still) = (read_map(tmp_path / name) for name in ("in.tif", "out.tif"))
    # GDAL's wheel has a JPEG library that rounds in another way.
    before = np.moveaxis(tifffile.imread(tmp_path / "in.tif"), 2, 0)
    assert_filled(before, after.data, np.broadcast_to(gaps, before.shape))
    assert still == told
    assert read_map(tmp_path / "f.tif")[1][:2] == told[:2]


def test_a_sparse_file_without_a_code_has_zeros(tenfill, tmp_path):
    data, _ = sample((1, 32, 32), "f4")
    data[0, :16] = 0
    write_map(tmp_path / "in.tif", data, sparse_ok=True, blockysize=16)
    tenfill("fill", "in.tif", "--missing", "nan", "-o", "out.npy", *MEAN)
    assert np.array_equal(np.load(tmp_path / "out.npy"), data[0])


@pytest.mark.parametrize("options", [{}, {"nbits": 4, "compress": "lzw"}])
def test_a_palette_holds_classes(tenfill, tmp_path, options):
    data = np.repeat(np.uint8([[1, 5, 5, 2]]), 8, 1).repeat(20, 0)[None]
    gaps = sample(data.shape)[1]
    data[gaps] = 0
    paint = lambda file: file.write_colormap(1, COLOURS)  # noqa: E731
    write_map(tmp_path / "in.tif", data, paint, nodata=0, photometric="palette", **options)
    summary = tenfill("fill", "in.tif", "-o", "out.tif", *MEAN)
    after, told = read_map(tmp_path / "out.tif")
    assert summary["filled"] == gaps.sum()
    assert np.array_equal(after[~gaps], data[~gaps]) and set(after[gaps]) <= {1, 2, 5}
    assert told == read_map(tmp_path / "in.tif")[1]
    with rasterio.open(tmp_path / "out.tif") as file:
        assert file.colormap(1)[5] == COLOURS[5]


def test_classes_without_a_palette_get_no_new_class(tenfill, tmp_path):
    data = np.repeat(np.uint8([[10, 80, 50, 10, 20]]), 8, 1).repeat(30, 0)[None]
    data[0, 10:20, 4:30] = 255
    write_map(tmp_path / "a.tif", data, nodata=255)
    tenfill("fill", "a.tif", "-o", "a.tif", "--effort", "quick")
    assert set(read_map(tmp_path / "a.tif")[0].data.flat) == {10, 20, 50, 80}


@pytest.mark.parametrize("layout", ["GTiff", "COG"])
@pytest.mark.parametrize("masked", [False, True])
def test_the_fills_show_at_every_zoom(tenfill, tmp_path, layout, masked):
    data, _ = sample((1, 300, 260), "f4")
    gaps = np.zeros(data.shape, bool)
    gaps[0, 20:90, 100:170] = True
    data[gaps] = -9999

    def finish(file):
        if masked:
            file.write_mask(~gaps[0])
        file.build_overviews([2, 4], Resampling.average)

    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True):
        write_map(tmp_path / "in.tif", data, finish, nodata=None if masked else -9999)
        if layout == "COG":
            translate(tmp_path / "in.tif", tmp_path / "cog.tif", driver="COG", blocksize=128)
            (tmp_path / "cog.tif").replace(tmp_path / "in.tif")
    tenfill("fill", "in.tif", "-o", "out.tif", *MEAN)
    assert_filled(data, read_map(tmp_path / "out.tif")[0].filled(0), gaps)
    for level in (0, 1):
        before, after = (
            read_map(tmp_path / name, overview_level=level)[0] for name in ("in.tif", "out.tif")
        )
        assert before.mask.any() and after.filled(0).min() >= 20
        assert np.array_equal(after[0, 50:], before[0, 50:])
    if layout == "COG":
        assert_laid_out_for_the_cloud(tmp_path / "out.tif")


def assert_laid_out_for_the_cloud(path):
    raw = path.read_bytes()
    assert b"KNOWN_INCOMPATIBLE_EDITION=NO" in raw[:400]
    with tifffile.TiffFile(path) as file:
        blocks = [
            (page.imagewidth, k, page.is_mask, offset, size)
            for page in file.pages
            for k, (offset, size) in enumerate(
                zip(page.dataoffsets, page.databytecounts, strict=True)
            )
        ]
        end = min(block[3] for block in blocks) - 4
        assert all(page.offset < end for page in file.pages)
    for *_, offset, size in sorted(blocks):
        assert offset == end + 4 and struct.unpack_from("<I", raw, end) == (size,)
        end = offset + size + 4
        assert raw[end - 8 : end - 4] == raw[end - 4 : end]
    assert end == len(raw)


def test_the_levels_of_a_pyramid_follow_their_page(tenfill, tmp_path):
    data, _ = sample((32, 32), "u2")
    data[8:16, 8:16] = 0
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(data, subifds=1, compression="zlib")
        file.write(data[::2, ::2], subfiletype=1, compression="zlib")
    tenfill("fill", "a.tif", "--missing", 0, "-o", "a.tif", *MEAN)
    small = tifffile.imread(tmp_path / "a.tif", level=1)
    assert_filled(data[::2, ::2], small, data[::2, ::2] == 0)


@pytest.mark.parametrize("scales", [[0.01], [0.5, 0.5], [0.01, 2]])
def test_scale_and_offset_give_the_values(tenfill, tmp_path, scales):
    data, gaps = with_gaps((len(scales), 9, 8), "i2", -1)

    def pack(file):
        file.scales, file.offsets = scales, [200] * len(scales)

    write_map(tmp_path / "in.tif", data, pack, nodata=-1)
    tenfill("fill", "in.tif", "-o", "out.npy", *MEAN)
    tenfill("fill", "in.tif", "-o", "out.tif", *MEAN)
    values = np.moveaxis(np.atleast_3d(np.load(tmp_path / "out.npy")), 2, 0)
    assert values[~gaps] == pytest.approx((data * np.c_[scales][..., None] + 200)[~gaps])
    assert_filled(data, read_map(tmp_path / "out.tif")[0].data, gaps)


@pytest.mark.parametrize(
    ("code", "text"),
    [(np.finfo("f4").min, "-3.40282e+38"), (np.finfo("f4").max, "3.4028235e+038"), (-1.5, "-1,5")],
)
def test_no_data_as_programs_spell_it(tenfill, tmp_path, code, text):
    data, gaps = with_gaps((9, 8), "f4", code)
    tifffile.imwrite(tmp_path / "a.tif", data, extratags=[(42113, "s", 0, text)])
    tenfill("fill", "a.tif", "-o", "a.npy", *MEAN)
    assert_filled(data, np.load(tmp_path / "a.npy"), gaps)


@pytest.mark.parametrize(
    "options", [{"imagej": True, "metadata": {"axes": "TCYX"}}, {"ome": True}], ids=str
)
def test_a_hyperstack_keeps_its_axes(tenfill, tmp_path, options):
    data, gaps = with_gaps((6, 2, 9, 8), "f4")
    tifffile.imwrite(tmp_path / "in.tif", data, **options)
    tenfill("fill", "in.tif", "-o", "out.npy", *MEAN)
    tenfill("fill", "in.tif", "-o", "out.tif", "--flags", "flags.tif", *MEAN)
    assert_filled(data, np.load(tmp_path / "out.npy"), gaps)
    assert_filled(data, tifffile.imread(tmp_path / "out.tif"), gaps)
    assert np.array_equal(tifffile.imread(tmp_path / "flags.tif") > 0, gaps.reshape(12, 9, 8))


@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_white_marks_the_gaps_in_a_mask_of_one_bit(tenfill, tmp_path, photometric):
    data, gaps = sample((9, 11), "u1")
    Image.fromarray(np.where(gaps, 0, data)).save(tmp_path / "a.png")
    stored = gaps ^ (photometric == "miniswhite")
    tifffile.imwrite(tmp_path / "mask.tif", stored, photometric=photometric)
    tenfill("fill", "a.png", "--mask", "mask.tif", "-o", "a.png", *MEAN)
    assert_filled(data, np.asarray(Image.open(tmp_path / "a.png")), gaps)


def test_frames_must_agree_on_their_no_data(tenfill, tmp_path):
    (tmp_path / "in").mkdir()
    for code in (1, 2):
        write_map(tmp_path / "in" / f"{code}.tif", with_gaps((1, 5, 5), "u1", code)[0], nodata=code)
    assert "no-data value" in tenfill.refuses("inspect", "in")

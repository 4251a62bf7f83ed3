"""Images, stacks, folders of frames and volumes, as Pillow, tifffile and nibabel see them."""

import nibabel
import numpy as np
import pytest
import tifffile
from array_checks import MEAN, assert_filled, sample, with_gaps
from PIL import Image, ImageCms, PngImagePlugin

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def paint_mask(folder, shape):
    """Writes mask.png, and gives the gaps that it makes in an image of this shape."""
    gaps = sample(shape[:2], seed=1)[1]
    Image.fromarray(gaps).convert("RGB").save(folder / "mask.png")
    return np.broadcast_to(gaps.T, shape[::-1]).T


@pytest.mark.parametrize(
    ("name", "shape", "dtype"),
    [
        ("a.png", (9, 7, 3), "u1"),
        ("a.PNG", (9, 7), "u2"),
        ("a.bmp", (9, 7), "u1"),
        ("a.bmp", (9, 7, 3), "u1"),
        ("a.tif", (9, 7, 3), "u1"),
        ("a.tiff", (9, 7), "f4"),
    ],
)
def test_an_image_keeps_its_mode_and_resolution(tenfill, tmp_path, name, shape, dtype):
    data, _ = sample(shape, dtype)
    gaps = paint_mask(tmp_path, shape)
    Image.fromarray(np.where(gaps, 255, data).astype(dtype)).save(tmp_path / name, dpi=(300, 300))
    tenfill("fill", name, "--mask", "mask.png", "-o", name, *MEAN)
    assert_filled(data, pixels(tmp_path / name), gaps)
    assert Image.open(tmp_path / name).info["dpi"] == pytest.approx((300, 300), abs=0.1)


@pytest.mark.parametrize(
    ("output", "bands"), [("a.png", 1), ("a.png", 3), ("a.tif", 3), ("a.bmp", 3)]
)
def test_transparent_pixels_are_filled_and_become_opaque(tenfill, tmp_path, output, bands):
    data, _ = sample((9, 7, bands), "u1")
    gaps = paint_mask(tmp_path, data.shape)
    alpha = np.where(gaps[..., 0], 0, 200).astype("u1")
    Image.fromarray(np.dstack([data * ~gaps, alpha])).save(tmp_path / "in.png")
    tenfill("fill", "in.png", "-o", output, *MEAN)
    after = pixels(tmp_path / output)
    assert_filled(data, after[..., :-1], gaps)
    assert np.array_equal(after[..., -1], np.where(alpha == 0, 255, 200))


@pytest.mark.parametrize("name", ["a.png", "a.bmp", "a.tif"])
@pytest.mark.parametrize(("colours", "shape"), [(12, [19, 17]), (200, [19, 17, 3])])
def test_a_palette_stays_a_palette(tenfill, tmp_path, name, colours, shape):
    image = Image.fromarray(sample((19, 17, 3), "u1")[0]).quantize(colours)
    image.save(tmp_path / name)
    before = Image.open(tmp_path / name).getpalette()
    gaps = paint_mask(tmp_path, (19, 17))
    assert tenfill("fill", name, "--mask", "mask.png", "-o", name, *MEAN)["shape"] == shape
    after = Image.open(tmp_path / name)
    assert after.getpalette() == before
    assert np.array_equal(np.asarray(after)[~gaps], np.asarray(image)[~gaps])
    assert np.mean(np.asarray(after)[gaps] != np.asarray(image)[gaps]) > 0.5
    assert np.asarray(after).max() < colours
    tenfill("fill", name, "-o", "b.bmp", *MEAN)
    assert np.array_equal(Image.open(tmp_path / "b.bmp").convert("RGB"), after.convert("RGB"))


@pytest.mark.parametrize("colours", [12, 200])
def test_a_transparent_entry_of_a_palette_is_a_gap(tenfill, tmp_path, colours):
    image = Image.fromarray(sample((19, 17, 3), "u1")[0]).quantize(colours)
    image.save(tmp_path / "a.png", transparency=3)
    tenfill("fill", "a.png", "-o", "a.png", *MEAN)
    assert np.array_equal(pixels(tmp_path / "a.png") != image, np.asarray(image) == 3)


def test_png_keeps_its_metadata(tenfill, tmp_path):
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("Title", "Ångström", zip=True)
    image = Image.fromarray(with_gaps((9, 7, 3), "u1", 0)[0])
    image.save(tmp_path / "in.png", pnginfo=notes, icc_profile=PROFILE)
    tenfill("fill", "in.png", "--missing", 0, "-o", "out.png", *MEAN)
    assert Image.open(tmp_path / "out.png").info == {"Title": "Ångström", "icc_profile": PROFILE}


def test_a_mask_with_transparency_is_ambiguous(tenfill, tmp_path):
    Image.new("L", (3, 3), 50).save(tmp_path / "in.png")
    Image.fromarray(np.dstack([np.eye(3, dtype="u1") * 255] * 2)).save(tmp_path / "mask.png")
    assert "white on black" in tenfill.refuses(
        "fill", "in.png", "--mask", "mask.png", "-o", "o.png", *MEAN
    )


@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg_is_written_only_where_its_loss_is_accepted(tenfill, tmp_path, progressive):
    exif = Image.Exif()
    exif[274] = 6
    image = Image.fromarray(sample((33, 21, 3), "u1")[0])
    image.save(tmp_path / "in.jpg", exif=exif, icc_profile=PROFILE, progressive=progressive)
    before = pixels(tmp_path / "in.jpg")
    gaps = paint_mask(tmp_path, before.shape)
    call = ("fill", "in.jpg", "--mask", "mask.png", *MEAN)
    assert "--lossy" in tenfill.refuses(*call, "-o", "out.jpg")
    tenfill(*call, "-o", "out.png")
    tenfill(*call, "-o", "out.jpg", "--lossy")
    assert_filled(before, pixels(tmp_path / "out.png"), gaps)
    assert np.abs(pixels(tmp_path / "out.jpg") - before.astype(int))[~gaps].max() <= 4
    for name in ("out.png", "out.jpg"):
        after = Image.open(tmp_path / name)
        assert (after.getexif()[274], after.info["icc_profile"]) == (6, PROFILE)


@pytest.mark.parametrize(
    ("shape", "dtype", "options"),
    [
        ((5, 20, 37), "u2", {"imagej": True}),
        ((5, 20, 37), "i2", {"byteorder": ">", "compression": "zlib", "predictor": True}),
        ((5, 20, 37), "f8", {"bigtiff": True, "tile": (16, 16), "compression": "zlib"}),
        ((2, 20, 37, 3), "u2", {"rowsperstrip": 3, "compression": "zlib"}),
        ((20, 37, 6), "f4", {"photometric": "minisblack", "planarconfig": "contig"}),
    ],
)
def test_a_tiff_stack_keeps_every_tag(tenfill, tmp_path, shape, dtype, options):
    data, gaps = with_gaps(shape, dtype, 0)
    pixel_scale = (33550, "d", 3, (30, 30, 0))
    no_data = (42113, "s", 0, "0")
    tifffile.imwrite(tmp_path / "in.tif", data, extratags=[pixel_scale, no_data], **options)
    assert tenfill("fill", "in.tif", "-o", "out.tif", *MEAN)["shape"] == list(shape)
    assert_filled(data, tifffile.imread(tmp_path / "out.tif"), gaps)

    def tags(name):
        with tifffile.TiffFile(tmp_path / name) as file:
            found = [(tag.name, tag.value) for page in file.pages for tag in page.tags]
        return [tag for tag in found if not tag[0].endswith(("Offsets", "ByteCounts"))]

    assert tags("out.tif") == tags("in.tif")


def test_tiff_bands_in_planes(tenfill, tmp_path):
    data, gaps = with_gaps((3, 20, 37), "u1", 0)
    tifffile.imwrite(tmp_path / "in.tif", data, photometric="rgb", planarconfig="separate")
    assert tenfill("fill", "in.tif", "--missing", 0, "-o", "out.tif", *MEAN)["shape"] == [20, 37, 3]
    assert_filled(data, tifffile.imread(tmp_path / "out.tif"), gaps)


@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits", "jpeg"])
def test_tiff_pages_from_pillow(tenfill, tmp_path, compression):
    pages = [Image.fromarray(frame) for frame in sample((3, 16, 24), "u1")[0]]
    pages[0].save(
        tmp_path / "in.tif", save_all=True, append_images=pages[1:], compression=compression
    )
    gaps = paint_mask(tmp_path, (16, 24))
    tenfill("fill", "in.tif", "--mask", "mask.png", "-o", "out.tif", *MEAN)
    with Image.open(tmp_path / "in.tif") as before, Image.open(tmp_path / "out.tif") as after:
        assert after.n_frames == 3
        before.seek(2)
        after.seek(2)
        assert_filled(np.asarray(before), np.asarray(after), gaps)


def test_a_folder_of_frames(tenfill, tmp_path):
    data, gaps = with_gaps((11, 6, 5, 3), "u1", 0)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "notes.txt").write_text("not a frame")
    for number, frame in enumerate(data):
        Image.fromarray(frame).save(tmp_path / "in" / f"f{number}.png")
    tenfill("fill", "in", "--missing", 0, "-o", "stack.tif", *MEAN)
    assert_filled(data, tifffile.imread(tmp_path / "stack.tif"), gaps)
    for output in ("out", "in/"):
        tenfill("fill", "in/", "--missing", 0, "-o", output, *MEAN)
        assert_filled(
            data, np.array([pixels(tmp_path / output / f"f{n}.png") for n in range(11)]), gaps
        )
    assert len(list((tmp_path / "in").iterdir())) == 12
    tenfill("fill", "stack.tif", "-o", "frames/", *MEAN)
    assert np.array_equal(
        pixels(tmp_path / "frames/frame0011.png"), pixels(tmp_path / "in/f10.png")
    )
    Image.new("L", (2, 2)).save(tmp_path / "in" / "g.png")
    assert "g.png is 2 x 2 x 1" in tenfill.refuses("inspect", "in")


def test_jpeg_frames_come_back_as_png(tenfill, tmp_path):
    (tmp_path / "in").mkdir()
    for number, frame in enumerate(sample((2, 8, 8), "u1")[0]):
        Image.fromarray(frame).save(tmp_path / "in" / f"{number}.jpg")
    gaps = paint_mask(tmp_path / "in", (8, 8))
    tenfill("fill", "in", "--mask", "in/mask.png", "-o", "out", *MEAN)
    assert_filled(pixels(tmp_path / "in/1.jpg"), pixels(tmp_path / "out/1.png"), gaps)


@pytest.mark.parametrize(
    ("name", "kind", "dtype"),
    [("a.nii", nibabel.Nifti1Image, ">f4"), ("a.nii.gz", nibabel.Nifti2Image, "<i2")],
)
def test_a_volume_keeps_its_header(tenfill, tmp_path, name, kind, dtype):
    data, _ = sample((6, 7, 5, 2))
    gaps = sample((6, 7, 5))[1]
    data[gaps] = 500
    header = kind.header_class(endianness=dtype[0])
    header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"scanned twice"))
    kind(data, np.diag([2, 3, 4, 1]), header, dtype=dtype).to_filename(tmp_path / name)
    kind(gaps * 0.7, None, dtype="i2").to_filename(tmp_path / "mask.nii")
    tenfill("fill", name, "--mask", "mask.nii", "-o", "out" + name, *MEAN)
    before, after = nibabel.load(tmp_path / name), nibabel.load(tmp_path / ("out" + name))
    assert_filled(before.get_fdata(), after.get_fdata(), gaps)
    assert after.header == before.header
    assert after.header.extensions == before.header.extensions


def test_missing_is_a_value_in_a_scaled_volume(tenfill, tmp_path):
    data, gaps = with_gaps(code=0)
    data[~gaps] -= 200 * (data[~gaps] > 110)
    nibabel.Nifti1Image(data, None, dtype="u1").to_filename(tmp_path / "in.nii")
    assert tenfill("fill", "in.nii", "--missing", 0, "-o", "out.nii", *MEAN)["filled"] == gaps.sum()


def test_an_array_becomes_a_volume_or_an_image(tenfill, tmp_path):
    data, gaps = with_gaps((6, 7, 3), "u1", 0)
    np.save(tmp_path / "in.npy", data)
    for output in ("out.nii.gz", "out.png"):
        tenfill("fill", "in.npy", "--missing", 0, "-o", output, "--flags", "flags.png", *MEAN)
    assert_filled(data.astype("f8"), nibabel.load(tmp_path / "out.nii.gz").get_fdata(), gaps)
    assert_filled(data, pixels(tmp_path / "out.png"), gaps)
    assert np.array_equal(pixels(tmp_path / "flags.png"), 255 * gaps)

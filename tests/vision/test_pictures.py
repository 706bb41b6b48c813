import io
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from koan.errors import InputError
from vision.pictures import decode_picture

RED, GREEN, BLUE, YELLOW = (200, 30, 30), (30, 180, 60), (40, 60, 200), (230, 210, 40)
QUARTERS = np.array([[RED, GREEN], [BLUE, YELLOW]], np.uint8).repeat(64, 0).repeat(96, 1)


def saved(pixels=QUARTERS, kind="PNG", mode=None, **options):
    file, image = io.BytesIO(), Image.fromarray(pixels)
    (image.convert(mode) if mode else image).save(file, kind, **options)
    return file.getvalue()


def exif(**tags):
    data = Image.Exif()
    data[ExifTags.Base.Orientation] = tags.get("orientation", 1)
    if "focal" in tags:
        data.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = tags["focal"]
    return data


def assert_is_the_quarters(content, tolerance=4):
    rgb = decode_picture(content).rgb
    assert rgb.shape == QUARTERS.shape
    assert rgb[32::64, 48::96].astype(int) == pytest.approx(np.array([[RED, GREEN], [BLUE, YELLOW]]), abs=tolerance)


@pytest.mark.parametrize(
    "content",
    [
        saved(),
        saved(kind="JPEG", quality=95),
        saved(kind="JPEG", quality=95, progressive=True),
        saved(kind="JPEG", mode="CMYK", quality=95),
        saved(kind="WEBP", quality=95),
        saved(kind="AVIF", quality=95),
        saved(kind="TIFF"),
        saved(kind="BMP"),
        saved(mode="RGBA"),
        saved(icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()),
        saved(icc_profile=b"not a profile"),
        cv2.imencode(".png", QUARTERS[..., ::-1].astype(np.uint16) * 257)[1].tobytes(),
    ],
    ids=["png", "jpg", "progressive", "cmyk", "webp", "avif", "tif", "bmp", "alpha", "srgb", "bad icc", "16 bits"],
)
def test_every_ordinary_way_of_saving_gives_the_same_picture(content):
    assert_is_the_quarters(content)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_picture_reduced_as_it_is_decoded_keeps_its_turn_and_its_angle_of_view(kind):
    content = saved(QUARTERS.repeat(8, 0).repeat(8, 1), kind, exif=exif(orientation=6, focal=26))
    whole, reduced = decode_picture(content), decode_picture(content, max_side_px=384)
    assert (whole.size_px, reduced.size_px) == ((1024, 1536), (256, 384))
    assert reduced.focal_px == pytest.approx(whole.focal_px / 4)
    assert reduced.rgb[50, 50].astype(int) == pytest.approx(whole.rgb[200, 200], abs=3)


def test_a_jpeg_is_never_decoded_whole_if_half_its_size_would_do(monkeypatch):
    decoded, resize = [], Image.Image.resize
    monkeypatch.setattr(Image.Image, "resize", lambda it, *a, **k: decoded.append(it.size) or resize(it, *a, **k))
    assert decode_picture(saved(QUARTERS.repeat(8, 0).repeat(8, 1), "JPEG"), max_side_px=600).size_px == (600, 400)
    assert decoded == [(768, 512)]


def test_a_huge_webp_is_refused_only_where_memory_is_to_be_spared(monkeypatch):
    monkeypatch.setattr("vision.pictures.MAX_WEBP_PIXELS", QUARTERS[..., 0].size - 1)
    content = saved(kind="WEBP", lossless=True)
    assert_is_the_quarters(content)
    assert decode_picture(saved(), max_side_px=96).size_px == (96, 64)
    with pytest.raises(InputError, match="as a JPEG"):
        decode_picture(content, max_side_px=96)


@pytest.mark.parametrize("name", ["quarters.heic", "quarters-turned-10-bits.heic"])
def test_heic(name):
    assert_is_the_quarters((Path(__file__).parent / "data" / name).read_bytes(), tolerance=6)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, QUARTERS[:, ::-1]), (3, np.rot90(QUARTERS, 2)), (6, np.rot90(QUARTERS)), (8, np.rot90(QUARTERS, -1))],
)
def test_a_picture_is_turned_as_its_exif_says(kind, orientation, stored):
    assert_is_the_quarters(saved(stored, kind, quality=95, exif=exif(orientation=orientation)))


def test_what_is_transparent_is_white():
    alpha = np.full((128, 192, 1), 255, np.uint8)
    alpha[:64, :96] = 0
    rgb = decode_picture(saved(np.dstack([QUARTERS, alpha]))).rgb
    assert (tuple(rgb[0, 0]), tuple(rgb[-1, -1])) == ((255, 255, 255), YELLOW)


def test_the_focal_length_comes_from_exif():
    assert decode_picture(saved(kind="JPEG", exif=exif(focal=36))).focal_px == pytest.approx(192, abs=1)
    assert decode_picture(saved(kind="JPEG")).focal_px is None


def huge_png():
    file = io.BytesIO()
    Image.new("1", (9000, 6000)).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "not a picture"),
        (b"name,score\n", "not a picture"),
        (saved(kind="JPEG")[:900], "cut short"),
        (saved()[:200], "cut short"),
        (saved(kind="WEBP")[:100], "cut short"),
        ((Path(__file__).parent / "data/quarters.heic").read_bytes()[:-60], "cut short"),
        (saved(mode="L"), "greyscale"),
        (saved(mode="LA"), "greyscale"),
        (saved(QUARTERS[..., [1, 1, 1]], "JPEG"), "greyscale"),
        (saved(QUARTERS[..., 1].astype(np.uint16) * 257), "greyscale"),
        (saved(QUARTERS[::8, ::8]), "only 24 × 16"),
        (huge_png(), "50 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_with_the_reason(content, complaint):
    with pytest.raises(InputError, match=complaint):
        decode_picture(content)

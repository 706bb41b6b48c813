"""Picture files, as phones and cameras save them, into plain RGB."""

import io
import math
import warnings
from dataclasses import dataclass

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from calibration.camera import Bitmap
from koan.errors import InputError

#: A "50 megapixel" phone camera writes up to 8192 × 6144.
MAX_PIXELS = 51_000_000
#: Where memory is to be spared. WebP's decoder holds four whole copies, far more than any other.
MAX_WEBP_PIXELS = 25_000_000
MIN_SIDE_PX = 64
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP")
PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".avif", ".heic", ".heif", ".tif", ".tiff", ".bmp"})
_FILM_DIAGONAL_MM = 43.27
# Compression leaves a grey picture's channels up to this far apart.
_GREY_SPREAD = 3
_STRIP_ROWS = 48


@dataclass(frozen=True, eq=False)
class Picture:
    """A decoded picture. `rgb` is (height, width, 3), the right way up. `focal_px` is what the file says, if any."""

    rgb: Bitmap
    focal_px: float | None = None

    @property
    def size_px(self) -> tuple[int, int]:
        return self.rgb.shape[1], self.rgb.shape[0]


def decode_picture(content: bytes, *, max_side_px: int | None = None) -> Picture:
    """The picture in a file's content, turned as its EXIF says, in sRGB, and on white where it is transparent.

    A picture that is longer than `max_side_px` is reduced to that as it is decoded, which takes far less memory.
    Raises `InputError` for anything that is not a whole colour picture of a usable size.
    """
    pi_heif.register_heif_opener()
    too_large = InputError("The picture has more than 50 megapixels; save or take it at a lower resolution.")
    try:
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if min(image.size) < MIN_SIDE_PX:
                raise InputError(f"The picture is only {image.width} × {image.height} pixels; give the full-size one.")
            if max_side_px:
                _reduce(image, max_side_px)
            focal_px = _focal_px(image)
            ImageOps.exif_transpose(image, in_place=True)
            rgb = _as_array(_as_srgb(image))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError("That file is not a picture that can be read; give a JPEG, PNG, WebP, AVIF or HEIC.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise InputError("The picture is damaged or cut short; copy it again, or take another.") from None
    red, green, blue = cv2.split(cv2.resize(rgb, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_NEAREST))
    if max(cv2.absdiff(red, green).max(), cv2.absdiff(blue, green).max()) <= _GREY_SPREAD:
        raise InputError("The picture is greyscale, so the pieces' colours cannot be read; take it in colour.")
    return Picture(rgb, focal_px)


def _reduce(image: Image.Image, max_side_px: int) -> None:
    if image.format == "WEBP" and image.width * image.height > MAX_WEBP_PIXELS:
        raise InputError("The picture is a WebP of more than 25 megapixels; save it smaller, or as a JPEG.")
    # Left to itself, `thumbnail` decodes a JPEG smaller only if its short side would still be `max_side_px` long.
    width, height = (math.ceil(side * max_side_px / max(image.size)) for side in image.size)
    image.draft(None, (width, height))
    image.thumbnail((max_side_px, max_side_px), Image.Resampling.BOX, reducing_gap=1)


def _as_array(image: Image.Image) -> Bitmap:
    """An RGB image's pixels, taken in strips. `np.asarray` makes two whole copies, in longer than decoding takes."""
    rgb = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, _STRIP_ROWS):
        strip = rgb[top : top + _STRIP_ROWS]
        padded = image.crop((0, top, image.width, top + len(strip))).tobytes("raw", "RGBX")
        cv2.cvtColor(np.frombuffer(padded, np.uint8).reshape(len(strip), -1, 4), cv2.COLOR_RGBA2RGB, strip)
    return rgb


def _focal_px(image: Image.Image) -> float | None:
    on_film_mm = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
    if isinstance(on_film_mm, int) and 10 <= on_film_mm <= 300:
        # No sensor is over twice as wide as it is high, so such a strip has been cut from a picture of about 4:3.
        diagonal = math.hypot(*image.size) if max(image.size) <= 2 * min(image.size) else 1.25 * max(image.size)
        return on_film_mm / _FILM_DIAGONAL_MM * diagonal
    return None


def _as_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        overlay, image = image.convert("RGBA"), Image.new("RGB", image.size, "white")
        image.paste(overlay, mask=overlay)
    if profile and image.mode in ("RGB", "CMYK"):
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "srgb" not in ImageCms.getProfileDescription(source).lower():
                srgb = ImageCms.createProfile("sRGB")
                return ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
        except (ImageCms.PyCMSError, OSError):
            pass  # Viewers show a picture with a broken profile as sRGB, and so do we.
    return image if image.mode == "RGB" else image.convert("RGB")

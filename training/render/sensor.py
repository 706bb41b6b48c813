"""What a real camera does to light: exposure, white balance, blur, noise, smoothing, sharpening and JPEG."""

import cv2
import numpy as np
from numpy.random import Generator

from calibration.camera import Bitmap
from training.render.surfaces import Map


def to_jpeg(rng: Generator, light: Map) -> bytes:
    """A JPEG file of linear RGB light, as one camera out of many might take it."""
    typical = float(np.median(light[::4, ::4].mean(2)))
    gain = (0.36 / max(typical, 0.02)) ** rng.uniform(0.2, 0.8) * np.exp(rng.normal(0, 0.22))
    if typical > 0.3 and rng.random() < 0.25:
        gain = rng.uniform(0.6, 1.0) / typical  # A white cloth that is left white.
    cast = np.exp(rng.normal(0, 0.09) * np.array([1, 0, -1.3]) + rng.normal(0, 0.025, 3))
    light = light * (gain * cast).astype(np.float32) + np.float32(0.02 * rng.random() ** 3)
    light = np.asarray(cv2.GaussianBlur(light, (0, 0), rng.uniform(0.3, 0.9)))
    if rng.random() < 0.3:
        light = 1.25 * light / (1 + 0.5 * light)  # A phone's soft highlights.
    image = np.asarray(cv2.pow(np.clip(light, 1e-5, 1), 1 / rng.uniform(1.9, 2.4)) * 255, np.float32)
    if rng.random() < 0.35:  # A snapshot's strong colours.
        image += (image - image.mean(2, keepdims=True)) * np.float32(rng.uniform(0.05, 0.45))
    image += rng.standard_normal(image.shape, np.float32) * np.float32(rng.uniform(0.3, 2.2) ** 2)
    if rng.random() < 0.25:
        image = np.asarray(cv2.bilateralFilter(image, 5, rng.uniform(8, 30), 2), np.float32)  # Noise reduction.
    if rng.random() < 0.4:
        image += (image - cv2.GaussianBlur(image, (0, 0), rng.uniform(0.8, 2))) * np.float32(rng.uniform(0.1, 0.9))
    bgr = np.clip(image[..., ::-1] + 0.5, 0, 255).astype(np.uint8)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(72, 97))])[1].tobytes()


def coarsened(rng: Generator, rgb: Bitmap) -> Bitmap:
    """A crop as it would be from the far side of the table, or from a picture that was made small."""
    zoom = rng.uniform(0.4, 0.85)
    small = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    small = cv2.addWeighted(small, 1 + (sharpening := rng.uniform(0, 0.8)), cv2.blur(small, (3, 3)), -sharpening, 0)
    jpeg = cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 96))])[1]
    return np.asarray(cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)), rgb.shape[1::-1]), np.uint8)


def vary(rng: Generator, rgb: Bitmap) -> Bitmap:
    """A crop as another camera would have shown it, so that no tile is met twice alike."""
    if rng.random() < 0.08:
        rgb = np.asarray(cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.3)), np.uint8)
    saturation = np.exp(rng.normal(0.03, 0.16))
    mix = np.eye(3) * saturation + (1 - saturation) * np.array([0.3, 0.5, 0.2]) + rng.normal(0, 0.012, (3, 3))
    contrast = np.exp(rng.normal(0, 0.1))
    mix *= np.exp(rng.normal(-0.04, 0.1) + rng.normal(0, 0.025, (3, 1))) * contrast
    return np.asarray(cv2.transform(rgb, np.column_stack([mix, np.full(3, 110 * (1 - contrast))])), np.uint8)

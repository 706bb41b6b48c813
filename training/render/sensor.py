"""What a real camera does to light: exposure, white balance, blur, noise, smoothing, sharpening and JPEG.

Pictures are (n, 3, height, width) tensors, and each of them gets a camera of its own.
"""

import io
from functools import cache

import cv2
import numpy as np
import scipy
import torch
from numpy.random import Generator
from PIL import Image, JpegImagePlugin
from torch import Tensor
from torch.nn import functional

from training.render.surfaces import Map

_QUALITIES = (70, 97)
_WARMTH = (1, 0, -1.3)
_TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])
_BLOCK = 8


class _Draws:
    """Random settings, one for each picture of a batch, in a shape that multiplies it."""

    def __init__(self, pictures: Tensor) -> None:
        self._blank = pictures.new_empty(len(pictures), 1, 1, 1)

    def uniform(self, low: float = 0, high: float = 1) -> Tensor:
        return torch.empty_like(self._blank).uniform_(low, high)

    def normal(self, spread: float, rows: int = 1, columns: int = 1) -> Tensor:
        return torch.randn_like(self._blank.expand(-1, rows, columns, 1)) * spread

    def sometimes(self, share: float, low: float, high: float) -> Tensor:
        return self.uniform(low, high) * (self.uniform() < share)


def _blurred(pictures: Tensor, across_px: Tensor, down_px: Tensor) -> Tensor:
    """A Gaussian blur with each picture's own standard deviations, of up to 2."""
    planes = functional.pad(pictures, (4, 4, 4, 4), "replicate").flatten(0, 1)[None]
    taps = torch.arange(-4, 5, device=pictures.device)
    across, down = ((-((taps / px) ** 2) / 2).softmax(3).repeat_interleave(3, 0) for px in (across_px, down_px))
    for kernel in (across, down.transpose(2, 3)):
        planes = functional.conv2d(planes, kernel, groups=len(kernel))
    return planes.reshape(pictures.shape)


def _mixed(matrices: Tensor, pictures: Tensor) -> Tensor:
    """Each pixel's colour times a (3, 3) matrix, or its picture's own."""
    first, second, third = (matrices[..., k, None, None] * pictures[:, k, None] for k in range(3))
    return first + second + third


def developed(light: Tensor) -> Tensor:
    """Linear RGB light as cameras would show it, from 0 to 255."""
    draw = _Draws(light)
    typical = light[:, :, ::4, ::4].mean(1).flatten(1).median(1).values.clamp(min=0.02)[:, None, None, None]
    gain = (0.36 / typical) ** draw.uniform(0.2, 0.8) * draw.normal(0.22).exp()
    is_left_white = (typical > 0.3) & (draw.uniform() < 0.25)
    gain = torch.where(is_left_white, draw.uniform(0.6, 1) / typical, gain)
    cast = (draw.normal(0.09) * light.new_tensor(_WARMTH)[:, None, None] + draw.normal(0.025, 3)).exp()
    blur_px = draw.uniform(0.3, 0.9) + draw.sometimes(0.08, 0, 0.7)
    light = _blurred(light, blur_px + draw.sometimes(0.08, 0, 0.6), blur_px) * (gain * cast)
    light = light + 0.02 * draw.uniform() ** 3
    softness = draw.sometimes(0.3, 0.3, 0.6)  # A phone's soft highlights.
    image = (light * (1 + softness / 2) / (1 + softness * light)).clamp(1e-5, 1) ** (1 / draw.uniform(1.9, 2.4))
    # A snapshot's strong contrast and colours.
    image = torch.lerp(image, image * image * (3 - 2 * image), draw.sometimes(0.3, 0.1, 0.7))
    image = torch.lerp(image, image.mean(1, keepdim=True), -draw.sometimes(0.35, 0.05, 0.45)) * 255
    image = image + torch.randn_like(image) * draw.uniform(0.3, 2.2) ** 2
    # Noise reduction drops faint detail, and sharpening strengthens the rest.
    radius_px = draw.uniform(0.8, 2)
    detail = image - (smooth := _blurred(image, radius_px, radius_px))
    kept = 1 - 1 / (1 + (detail / (draw.sometimes(0.25, 2, 9) + 1e-3)) ** 2)
    return (smooth + detail * kept * (1 + draw.sometimes(0.4, 0.1, 0.9))).clamp(0, 255)


def to_jpeg(rng: Generator, light: Map) -> bytes:
    """A JPEG file of (height, width, 3) linear RGB light, as one camera out of many might take it."""
    with torch.random.fork_rng([]):
        torch.manual_seed(int(rng.integers(2**31)))
        [image] = developed(torch.from_numpy(light).float().permute(2, 0, 1)[None].contiguous())
    bgr = image.flip(0).round().byte().permute(1, 2, 0).contiguous().numpy()
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(*_QUALITIES))])[1].tobytes()


@cache
def _jpeg_steps() -> Tensor:
    """(qualities, 2, 8, 8): how coarsely JPEG keeps each frequency of brightness and of colour."""
    steps = []
    for quality in range(*_QUALITIES):
        Image.new("RGB", (_BLOCK, _BLOCK)).save(file := io.BytesIO(), "JPEG", quality=quality)
        file.seek(0)
        steps.append(list(JpegImagePlugin.JpegImageFile(file).quantization.values()))
    return torch.tensor(steps).float().reshape(-1, 2, _BLOCK, _BLOCK)


def _quantised(planes: Tensor, steps: Tensor) -> Tensor:
    cosines = scipy.fft.dct(np.eye(_BLOCK), axis=0, norm="ortho")
    waves = planes.new_tensor(np.kron(cosines, cosines))
    blocks = functional.pixel_unshuffle(planes[:, :, None], _BLOCK)
    steps = steps.reshape(len(planes), 1, -1, 1)
    rounded = (waves @ blocks.flatten(3) / steps).round() * steps
    return functional.pixel_shuffle((waves.T @ rounded).reshape(blocks.shape), _BLOCK)[:, :, 0]


def compressed(images: Tensor) -> Tensor:
    """Pictures with the losses of JPEG, though no file is made. Their sides must be multiples of 16."""
    steps = _jpeg_steps()[torch.randint(len(_jpeg_steps()), [len(images)])].to(images.device)
    planes = _mixed(images.new_tensor(_TO_YCBCR), images - 128)
    colour = _quantised(functional.avg_pool2d(planes[:, 1:], 2), steps[:, 1])
    both = [_quantised(planes[:, :1], steps[:, 0]), functional.interpolate(colour, scale_factor=2, mode="bilinear")]
    return (_mixed(images.new_tensor(np.linalg.inv(_TO_YCBCR)), torch.cat(both, 1)) + 128).clamp(0, 255)


def varied(images: Tensor) -> Tensor:
    """Crops as other cameras would have shown them, so that no tile is met twice alike: (n, height, width, 3) bytes."""
    draw = _Draws(images)
    saturation, contrast = (draw.normal(0.16) + 0.03).exp(), draw.normal(0.1).exp()
    mix = torch.lerp(images.new_tensor([0.3, 0.5, 0.2]), torch.eye(3, device=images.device), saturation[..., 0])
    gain = (draw.normal(0.1) + draw.normal(0.025, 3) - 0.04).exp() * contrast
    mix = (mix + draw.normal(0.012, 3, 3)[..., 0]) * gain[..., 0]
    images = _mixed(mix, images).add_(110 * (1 - contrast) + 0.5)
    return images.clamp_(0, 255).byte().permute(0, 2, 3, 1).contiguous()

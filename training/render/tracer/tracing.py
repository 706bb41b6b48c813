"""Compiles the tracer for a device, and runs it on tensors."""

import ctypes
import hashlib
import shutil
import subprocess
import tempfile
from ctypes import c_float, c_int, c_void_p
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from koan.errors import InputError
from training.render.tracer.records import Records, declarations

_SOURCE = Path(__file__).with_name("kernels.cpp")
_COMPILERS = {
    "cpu": "g++ -O3 -fno-math-errno -fno-trapping-math -fopenmp -fPIC",
    "cuda": "nvcc -O3 -x cu -arch=native --use_fast_math --extended-lambda -Xcompiler -fPIC",
}


class _Batch(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("shots", "bodies", "lights")),
        *((name, c_int) for name in ("pictures", "body_room", "light_room")),
    )


class _Texture(ctypes.Structure):
    _fields_ = (("texels", c_void_p), ("side", c_int), ("per_mm", c_float))


@cache
def library(device_type: str) -> ctypes.CDLL:
    """The tracer for "cpu" or "cuda". It is compiled again only when its source has changed."""
    command = _COMPILERS[device_type].split()
    sources = [path.read_text() for path in sorted([_SOURCE, *_SOURCE.parent.glob("*.h")])]
    digest = hashlib.sha256(repr((command, sources, declarations())).encode()).hexdigest()[:16]
    if not (path := _SOURCE.parent / "__pycache__" / f"tracer-{digest}.so").exists():
        if not shutil.which(command[0]):
            raise InputError(f"The renderer is compiled with {command[0]}, which is not on the PATH; install it.")
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            Path(folder, "records.h").write_text(declarations())
            subprocess.run([*command, "-shared", "-I.", "-o", path.name, _SOURCE], cwd=folder, check=True)
            Path(folder, path.name).replace(path)
    return ctypes.CDLL(str(path))


def as_bytes(records: Records) -> Tensor:
    """Records as a tensor, with one more dimension for their bytes."""
    return torch.from_numpy(np.ascontiguousarray(records)[..., None].view(np.uint8))


def trace(
    records: tuple[Tensor, Tensor, Tensor],
    albedos: Tensor,
    albedo_px_per_mm: float,
    lit_mm: float,
    light_px_per_mm: float,
    size_px: tuple[int, int],
) -> Tensor:
    """(n, 4, height, width): linear RGB, and the share of each pixel that shows an obstacle.

    `records` are the bytes of (n,) shots, (n, any) bodies and (n, any) lights. The (m, 3, side, side) `albedos` serve
    n / m pictures each. Shadows fall on a square of table about the origin that is `lit_mm` wide.
    """
    shots, bodies, lights, albedos = (each.contiguous() for each in (*records, albedos.float()))
    count, cells, (width, height) = len(shots), int(lit_mm * light_px_per_mm), size_px
    compiled = library(albedos.device.type)
    batch = _Batch(shots.data_ptr(), bodies.data_ptr(), lights.data_ptr(), count, bodies.shape[1], lights.shape[1])
    light, images = albedos.new_empty(count, 3, cells, cells), albedos.new_empty(count, 4, height, width)
    _check(compiled.illuminate(batch, c_void_p(light.data_ptr()), cells, c_float(light_px_per_mm)))
    light = functional.avg_pool2d(light, 3, 1, 1)
    albedo = _Texture(albedos.data_ptr(), albedos.shape[-1], albedo_px_per_mm)
    shading = _Texture(light.data_ptr(), cells, light_px_per_mm)
    _check(compiled.trace(batch, albedo, count // len(albedos), shading, c_void_p(images.data_ptr()), width, height))
    return images


def _check(status: int) -> None:
    if status:
        raise RuntimeError(f"The graphics card could not run the tracer: CUDA error {status}.")

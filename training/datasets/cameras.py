"""Many ideal cameras at once, as tensors. Pixels are measured from the centre of a picture."""

from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional

from vision.networks.encoding import CROP_HEIGHT_MM, CROP_PX_PER_MM


class Cameras(NamedTuple):
    """(n, 3, 3) rotations from the table's frame, (n, 3) places and (n,) focal lengths."""

    rotation: Tensor
    eye_mm: Tensor
    focal_px: Tensor

    def chosen(self, indices: Tensor) -> Self:
        return type(self)(*(each[indices] for each in self))

    def _local(self, points_mm: Tensor) -> Tensor:
        offsets = points_mm.flatten(1, -2) - self.eye_mm[:, None]
        local = (offsets[:, :, None] * self.rotation[:, None]).sum(3)
        local[..., 2] = local[..., 2].clamp(min=1) / self.focal_px[:, None]
        return local.reshape(points_mm.shape)

    def project(self, points_mm: Tensor) -> Tensor:
        """The pixels (n, m, ..., 2) of table points (n, m, ..., 3)."""
        local = self._local(points_mm)
        return local[..., :2] / local[..., 2:]

    def px_per_mm(self, points_mm: Tensor) -> Tensor:
        """The pictures' scale (n, m) at table points (n, m, 3)."""
        return 1 / self._local(points_mm)[..., 2]

    @property
    def origin_px_per_mm(self) -> Tensor:
        """The pictures' scale (n, 1) at the middle of the table."""
        return self.px_per_mm(torch.zeros_like(self.eye_mm)[:, None])

    def rays(self, pixels: Tensor) -> Tensor:
        """The unit direction (n, 3) in which one pixel (n, 2) of each picture looks."""
        local = torch.cat([pixels, self.focal_px[:, None]], 1)
        return functional.normalize((local[:, :, None] * self.rotation).sum(1))

    def crops(self, pixels: Tensor, zoom: Tensor, roll_rad: Tensor, mirror: Tensor) -> Self:
        """As `vision.pipeline.crop.crop_camera`, for one pixel of each. A `mirror` of -1 swaps left and right."""
        ahead = self.rays(pixels)
        x, y, z = ahead.unbind(1)
        right = functional.normalize(torch.stack([y, -x, 0 * z], 1))
        down = torch.linalg.cross(ahead, right)
        cos, sin = roll_rad.cos()[:, None], roll_rad.sin()[:, None]
        rotation = torch.stack([(cos * right + sin * down) * mirror[:, None], cos * down - sin * right, ahead], 1)
        distance_mm = (CROP_HEIGHT_MM - self.eye_mm[:, 2]) / z.clamp(max=-0.05)
        return type(self)(rotation, self.eye_mm, CROP_PX_PER_MM * zoom * distance_mm)

    def homographies(self, other: Self) -> Tensor:
        """(n, 3, 3), from the pixels of these to those of other cameras in the same places."""
        own, others = (functional.pad(each.focal_px[:, None].expand(-1, 2), (0, 1), value=1) for each in (self, other))
        return others[:, :, None] * (other.rotation @ self.rotation.mT) / own[:, None]

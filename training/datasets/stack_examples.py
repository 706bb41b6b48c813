"""Turns tiles into inputs and targets for the stack checker."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from training.datasets.pool import TilePool
from training.datasets.reader_examples import IGNORED, slot_targets
from training.datasets.tiles import OBSTACLE, TILE_PX, Tiles, axes_in_view, cameras_of
from training.render.sensor import varied
from vision.networks import faces
from vision.networks.axis import Posture
from vision.pipeline.crop import OUTSIDE_RGB

_AXES_PER_TILE = 10
_BORDER_PX = 30
# A fit is best about the middle of the top piece, which is about this far below its tip.
_PIVOT_MM = (0, 0, -20.0)
_MISCOUNTED_SHARE, _STEP_MM = 0.08, 10.0
# The share of examples whose red, green and blue change places. They teach sizes alone, whatever the tints.
_SWAPPED_SHARE = 0.2


def _as_fitted(corners: Tensor) -> tuple[Tensor, Tensor]:
    """For (n, 5, 3) corners, a rotation with a scale and a pivot, as far out as a fit's. Half are mirrored."""
    draws = corners.new_empty(9, len(corners))
    quarter, mirror, estimated, rough_turn, rough_place, miscounted, levels = draws[:7].uniform_()
    turn, scale = draws[7:].normal_()
    # One in eight is seen as if the camera had been estimated from the picture.
    error = torch.where(estimated < 0.125, 1.0, 0.15)
    edge = corners[:, 0] - corners[:, 1]
    turn = turn * (0.012 + 0.04 * rough_turn**3 + 0.45 * rough_turn**30)
    heading = edge[:, 1].atan2(edge[:, 0]) + (4 * quarter).floor() * math.pi / 2 + turn
    up = functional.normalize(edge.new_tensor([0, 0, 1]) + torch.randn_like(edge) * 0.035 * error[:, None])
    left = functional.normalize(torch.linalg.cross(up, torch.stack([heading.cos(), heading.sin(), 0 * heading], 1)))
    rotation = torch.stack([torch.linalg.cross(left, up), left * torch.where(mirror < 0.5, -1, 1)[:, None], up], 2)
    shift = torch.randn_like(edge) * (0.12 + 0.5 * rough_place**3 + 1.2 * rough_place**30)[:, None]
    # A fit of too many pieces, or too few, has its tip up to a whole step out.
    shift[:, 2] += (miscounted < _MISCOUNTED_SHARE) * (2 * levels - 1) * _STEP_MM
    pivot = corners[:, 4] + edge.new_tensor(_PIVOT_MM) + shift
    return rotation * (scale * (0.012 + 0.03 * error)).exp()[:, None, None], pivot


def _strips(tiles: Tiles, rotations: Tensor, pivots: Tensor) -> Tensor:
    """(n * m, 3, rows, columns) pictures of the faces that (n, m, 3, 3) rotations and (n, m, 3) pivots place."""
    cameras = cameras_of(tiles)
    points = pivots.new_tensor(faces.POINTS_MM - _PIVOT_MM).flatten(0, 1)
    origins = (pivots - cameras.eye_mm[:, None]) @ cameras.rotation.mT
    local = cameras.rotation[:, None] @ rotations @ points.T + origins[..., None]
    grid = local[:, :, :2] / local[:, :, 2:] * (cameras.focal_px / (TILE_PX / 2))[:, None, None, None]
    images = tiles["image"][:, :OBSTACLE].float().sub_(OUTSIDE_RGB[0])
    strips = functional.grid_sample(images, grid.mT, align_corners=False).add_(OUTSIDE_RGB[0])
    return strips.transpose(1, 2).reshape(-1, 3, *faces.POINTS_MM.shape[:2])


def _toned(images: Tensor) -> Tensor:
    """Pictures with tints that are deeper or paler, and some with more noise."""
    each = images[:, :, :1, :1]
    powers = (torch.randn_like(each[:, :1]) * 0.13 + torch.randn_like(each) * 0.03).exp()
    images = images.clamp_(min=0).add_(1).div_(256).log_().mul_(powers).exp_().mul_(256).sub_(1)
    return images.addcmul_(torch.randn_like(images[0]), 3 * torch.rand_like(each[:, :1]) ** 4)


def stack_examples(pool: TilePool, count: int) -> Tiles:
    """The strips of upright axes in no order: `image` and `view`, and the `sizes` and `colours` of their slots."""
    tiles = pool.draw(math.ceil(count / _AXES_PER_TILE))
    cameras = cameras_of(tiles)
    is_inside = cameras.project(tiles["middle"]).abs().amax(2) < TILE_PX / 2 - _BORDER_PX
    is_fit = axes_in_view(tiles) & is_inside & (tiles["posture"] == Posture.UPRIGHT)
    axes = torch.multinomial(is_fit + 1e-9, _AXES_PER_TILE).flatten()
    homes = torch.arange(len(axes), device=axes.device) // _AXES_PER_TILE
    pieces = torch.where(is_fit[homes, axes, None], tiles["pieces"][homes, axes], -1)
    rotations, pivots = _as_fitted(tiles["corners"][homes, pieces[:, 0]])
    images = _toned(_strips(tiles, rotations.reshape(-1, _AXES_PER_TILE, 3, 3), pivots.reshape(-1, _AXES_PER_TILE, 3)))
    towards_eye = functional.normalize(((cameras.eye_mm[homes] - pivots)[:, None] @ rotations)[:, 0])
    sizes, colours = slot_targets(tiles["piece_size"][homes], tiles["piece_colour"][homes], pieces)
    order = torch.randperm(len(axes), device=axes.device)
    swapped = order[: int(_SWAPPED_SHARE * len(axes))]
    mixed = torch.rand_like(pivots[swapped]).argsort(1)
    images[swapped], colours[swapped] = images[swapped[:, None], mixed], IGNORED
    views = (towards_eye @ towards_eye.new_tensor(faces.TURNS)).transpose(0, 1)
    kept = torch.randperm(len(axes), device=axes.device)[:count]
    return {"image": varied(images)[kept], "view": views[kept], "sizes": sizes[kept], "colours": colours[kept]}

"""Turns tiles into inputs and targets for the stone checker."""

import math

import torch

from training.datasets.pool import TilePool
from training.datasets.reader_examples import crop_cameras
from training.datasets.tiles import OBSTACLE, Tiles, cameras_of, cut_out, is_shown, some_of
from training.render.sensor import varied
from vision.networks import encoding as enc
from vision.networks.axis import Posture
from vision.networks.encoding import Mark
from vision.pipeline.crop import OUTSIDE_RGB

_CROPS_PER_TILE, _SPARE = 32, 1.15
# How often each stone is shown, each other thing on the table, each see-through axis, and each opaque one.
_STONE_SHARE, _CLUTTER_SHARE, _AXIS_SHARE, _OPAQUE_SHARE = 1.0, 1.2, 0.3, 3.0
_OPAQUE = [index for index, colour in enumerate(enc.COLOURS) if colour.is_opaque]
_SCATTER_MM = 1.2
# A crop shows the stone whose middle is within the first distance of its centre. Past the second, it shows none.
_REACHES_MM = (4.5, 8.0)


def stone_examples(pool: TilePool, count: int) -> Tiles:
    """Crops of stones and of what could pass for one: `image`, and `stone` as an index of `enc.STONE_ANSWERS`."""
    tiles = pool.draw(math.ceil(count * _SPARE / _CROPS_PER_TILE))
    cameras, is_stone = cameras_of(tiles), tiles["stone_mark"] >= 0
    points = torch.cat([tiles["stone"], tiles["clutter"], tiles["middle"]], 1)
    clutter = torch.full_like(tiles["clutter"][..., 0], _CLUTTER_SHARE)
    tops = tiles["piece_colour"].gather(1, tiles["pieces"][..., 0].clamp(min=0))
    axes = torch.where(torch.isin(tops, tops.new_tensor(_OPAQUE)), _OPAQUE_SHARE, _AXIS_SHARE)
    shares = torch.cat([is_stone * _STONE_SHARE, clutter, axes * (tiles["posture"] != Posture.NONE)], 1)
    picks = torch.multinomial(shares * is_shown(tiles, cameras.project(points)) + 1e-9, _CROPS_PER_TILE, True)
    aims = points.take_along_dim(picks[..., None], 1)
    scales = cameras.px_per_mm(aims)[..., None]
    pixels = cameras.project(aims) + torch.randn_like(aims[..., :2]) * _SCATTER_MM * scales
    apart_mm = (pixels[:, :, None] - cameras.project(tiles["stone"])[:, None]).norm(dim=3) / scales
    nearest_mm, nearest = torch.where(is_stone[:, None], apart_mm, math.inf).min(2)
    is_black = tiles["stone_mark"].gather(1, nearest) == Mark.BLACK_STONE
    is_near, is_far = nearest_mm < _REACHES_MM[0], nearest_mm > _REACHES_MM[1]

    cameras = cameras.chosen(torch.arange(picks.numel(), device=picks.device) // _CROPS_PER_TILE)
    to_tile = crop_cameras(cameras, pixels.flatten(0, 1))[0].homographies(cameras)
    images = cut_out(tiles["image"][:, :OBSTACLE].float().sub_(OUTSIDE_RGB[0]), to_tile, enc.STONE_CROP_PX)
    kept = some_of(((is_near | is_far) & tiles["is_whole"][:, None]).flatten(), count)
    return {"image": varied(images[kept].add_(OUTSIDE_RGB[0])), "stone": (is_near * (1 + is_black)).flatten()[kept]}

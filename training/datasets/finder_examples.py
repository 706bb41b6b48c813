"""Turns tiles into inputs and targets for the finder."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from training.datasets.pool import TilePool
from training.datasets.tiles import OBSTACLE, ROOM, TILE_PX, Tiles, cameras_of, cut_out, is_shown, some_of
from training.render.sensor import varied
from vision.networks import encoding as enc
from vision.networks.axis import Posture
from vision.networks.encoding import Mark
from vision.pipeline.crop import OUTSIDE_RGB

WINDOW_PX = 128
_CELLS = WINDOW_PX // enc.FINDER_STRIDE
# A window's scale, as a log, is mostly near that of a calibrated picture, and otherwise anywhere in this range. One
# that does not fit in its tile is dropped: if the tile's edge showed, the finder would judge the scale by that.
_LOG_SCALES = (-0.58, 0.7)
_CALIBRATED_SHARE = 0.45
_CALIBRATED_SPREAD = 0.13
_WINDOWS_PER_TILE = 4
_SPARE = 1.05
_PADDED_SHARE = 0.15


def _rarity(log_scale: Tensor) -> Tensor:
    even = (1 - _CALIBRATED_SHARE) / (_LOG_SCALES[1] - _LOG_SCALES[0])
    bell = (-((log_scale / _CALIBRATED_SPREAD) ** 2) / 2).exp() / (_CALIBRATED_SPREAD * math.sqrt(2 * math.pi))
    return even / (even + _CALIBRATED_SHARE * bell)


def _marks(tiles: Tiles) -> tuple[Tensor, Tensor]:
    """(tiles, m) marks, with -1 for none or a hidden one, and their points."""
    axes = torch.where(tiles["posture"] == Posture.NONE, -1, (tiles["posture"] == Posture.HOOKED) * Mark.HOOKED)
    marks, points = torch.cat([axes, tiles["stone_mark"]], 1), torch.cat([tiles["middle"], tiles["stone"]], 1)
    return torch.where(is_shown(tiles, cameras_of(tiles).project(points)), marks, -1), points


def _targets(marks: Tensor, pixels: Tensor, views: Tensor) -> Tiles:
    """`heat`, `weight` and `values`, for (n, m) marks at pixels of their windows, with (n, m, 3) scales and ups."""
    across = torch.arange(_CELLS, device=pixels.device) - (_CELLS - 1) / 2
    x, y = (-((pixels[..., None] / enc.FINDER_STRIDE - across) ** 2) / (2 * 0.85**2)).exp().unbind(2)
    bumps = (y * (marks >= 0)[..., None])[..., None] * x[:, :, None]
    heat = torch.stack([(bumps * (marks == mark)[..., None, None]).amax(1) for mark in Mark], 1)
    weight, nearest = bumps.max(1)
    values = torch.cat([pixels / enc.FINDER_STRIDE, views], 2).mT.take_along_dim(nearest.flatten(1)[:, None], 2)
    values = values.reshape(len(marks), -1, _CELLS, _CELLS)
    values[:, :2] -= torch.stack(torch.meshgrid(across, across, indexing="xy"))
    weight = weight * (weight > 0.3)
    return {"heat": heat, "weight": weight, "values": torch.where(weight[:, None] > 0, values, 0)}


def finder_examples(pool: TilePool, count: int) -> Tiles:
    """Windows on tiles: `image`, `heat` (marks, cells, cells), and the other channels' `values` where `weight` is set.

    `obstacle` is the share of each cell that is hidden, and counts `on_table`. `rarity` evens out the scales, so that
    the finder's estimate leans to none of them.
    """
    tiles = pool.draw(math.ceil(count * _SPARE / _WINDOWS_PER_TILE))
    homes = torch.arange(len(tiles["share"]) * _WINDOWS_PER_TILE, device=tiles["share"].device) // _WINDOWS_PER_TILE
    cameras = cameras_of(tiles).chosen(homes)
    marks, points = (each[homes] for each in _marks(tiles))
    in_tile = cameras.project(points)

    draw = torch.rand_like(cameras.focal_px)
    anywhere = torch.empty_like(draw).uniform_(*_LOG_SCALES)
    log_scale = torch.where(draw < _CALIBRATED_SHARE, torch.randn_like(draw) * _CALIBRATED_SPREAD, anywhere)
    # How many of a tile's pixels there are to one of its window's.
    step = cameras.origin_px_per_mm / (enc.FINDER_PX_PER_MM * log_scale.exp()[:, None])
    leeway = (TILE_PX - WINDOW_PX * step) / 2 - 1
    aim = in_tile.take_along_dim(torch.multinomial((marks >= 0) + 1e-9, 1)[..., None], 1)[:, 0]
    centre = (aim + torch.empty_like(aim).uniform_(-0.45, 0.45) * WINDOW_PX * step).clamp(-leeway, leeway)
    turn = torch.diag_embed(torch.where(torch.rand_like(aim) < 0.5, -1.0, 1.0))
    turn = torch.where(torch.rand_like(step)[..., None] < 0.5, turn, turn.flip(2))

    # Windows are cut at twice the size and then halved, as the tiles are much finer.
    to_tile = functional.pad(torch.cat([turn * step[..., None] / 2, centre[..., None]], 2), (0, 0, 0, 1))
    to_tile[:, 2, 2] = 1
    windows = functional.avg_pool2d(cut_out(tiles["image"].float(), to_tile, 2 * WINDOW_PX), 2)
    pixels = (in_tile - centre[:, None]) @ turn / step[..., None]
    scales = cameras.px_per_mm(points)[..., None]
    ups = (cameras.project(points + points.new_tensor([0, 0, 1])) - in_tile) @ turn / scales
    views = torch.cat([(scales / step[..., None] / enc.FINDER_PX_PER_MM).log(), ups], 2)

    # A picture is padded on two sides to the size that the network takes.
    padding = (torch.rand_like(aim) * enc.FINDER_MULTIPLE).floor() * (torch.rand_like(step) < _PADDED_SHARE)
    is_inside = torch.arange(WINDOW_PX, device=homes.device) < WINDOW_PX - padding[..., None]
    is_inside = is_inside[:, 0, None] & is_inside[:, 1, :, None]
    is_marked = ((pixels > -WINDOW_PX / 2 - 1.5) & (pixels < WINDOW_PX / 2 + 1.5 - padding[:, None])).all(2)
    examples = _targets(torch.where(is_marked, marks, -1), pixels, views) | {
        "image": torch.where(is_inside[..., None], varied(windows[:, :OBSTACLE]), OUTSIDE_RGB[0]),
        "obstacle": functional.avg_pool2d(windows[:, OBSTACLE] / 255 * is_inside, enc.FINDER_STRIDE).clamp(0, 1),
        "on_table": 1 - functional.avg_pool2d(windows[:, ROOM] / 255, enc.FINDER_STRIDE),
        "rarity": _rarity(log_scale),
    }
    kept = some_of((leeway[:, 0] >= 0) & tiles["is_whole"][homes], count)
    return {name: each[kept] for name, each in examples.items()}

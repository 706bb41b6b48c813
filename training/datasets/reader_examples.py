"""Turns tiles into inputs and targets for the reader."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from koan.solid import EDGES
from training.datasets.cameras import Cameras
from training.datasets.pool import TilePool
from training.datasets.reader_questions import answers_to, random_questions
from training.datasets.tiles import OBSTACLE, Tiles, axes_in_view, cameras_of, cut_out, is_shown, some_of
from training.render.sensor import varied
from vision.networks import encoding as enc
from vision.networks.axis import Posture
from vision.networks.encoding import Mark
from vision.pipeline.crop import OUTSIDE_RGB

#: A class that the loss passes over.
IGNORED = -100
_CROPS_PER_TILE = 16
# Some crops turn out to have no clear answer, so more are cut than are wanted.
_SPARE = 1.2
_NEAREST_PIECES, _COVER_SAMPLES = 16, 3
_COVER_CELLS = enc.CROP_PX // 8


def _cover(truth: Tiles, crops: Cameras) -> Tensor:
    """(n, COVER_CHANNELS, 14, 14): the share of each cell of a crop that each kind of piece lies in."""
    corners = crops.project(truth["corners"])
    nearest = (corners.mean(2).norm(dim=2) + 1e6 * (truth["piece_size"] < 0)).topk(_NEAREST_PIECES, largest=False)[1]
    corners = corners.take_along_dim(nearest[..., None, None], 1)
    side = _COVER_CELLS * _COVER_SAMPLES
    across = (torch.arange(side, device=corners.device) - (side - 1) / 2) * (enc.CROP_PX / side)

    def is_left(start: int, end: int) -> Tensor:
        (x, y), (end_x, end_y) = (corners[:, :, each, :, None, None].unbind(2) for each in (start, end))
        return (end_x - x) * (across[:, None] - y) > (end_y - y) * (across - x)

    # A piece's outline is that of its four faces together.
    slopes = [is_left(corner, 4) for corner in range(4)]
    faces = [(is_left(a, b) == slopes[b]) & (slopes[a] != slopes[b]) for a, b in EDGES[:4].tolist()]
    within = (faces[0] | faces[1] | faces[2] | faces[3]).flatten(2)
    colour, size, posture = (truth[f"piece_{name}"].gather(1, nearest) for name in ("colour", "size", "posture"))
    channels = torch.stack([colour, enc.COVER_SIZES.start + size, enc.COVER_SIZES.stop + posture], 2)
    kinds = (channels[:, None] == torch.arange(enc.COVER_CHANNELS, device=size.device)[:, None, None]).any(3)
    masks = ((kinds & (size >= 0)[:, None]).float() @ within.float()).clamp_(max=1)
    return functional.avg_pool2d(masks.reshape(*masks.shape[:2], side, side), _COVER_SAMPLES)


def _in_view(tiles: Tiles, to_tile: Tensor, homes: Tensor) -> Tensor:
    """(n, 1, 14, 14): whether each cell of a crop's cover maps is in its tile, with nothing over it."""
    across = (torch.arange(_COVER_CELLS, device=homes.device) - (_COVER_CELLS - 1) / 2) * (enc.CROP_PX / _COVER_CELLS)
    cells = torch.stack(
        [*torch.meshgrid(across, across, indexing="xy"), across.new_ones(_COVER_CELLS, _COVER_CELLS)], 2
    )
    places = (to_tile[:, None] * cells.reshape(-1, 1, 3)).sum(3)
    return is_shown(tiles, places[..., :2] / places[..., 2:], homes).reshape(-1, 1, _COVER_CELLS, _COVER_CELLS)


def _marks(truth: Tiles, crops: Cameras) -> Tensor:
    """(n, READER_MARKS, 28, 28): a bump at the middle of each axis that a crop shows."""
    cells = enc.CROP_PX // enc.MARK_STRIDE
    middles = crops.project(truth["middle"]) / enc.MARK_STRIDE
    across = torch.arange(cells, device=middles.device) - (cells - 1) / 2
    x, y = (-((across - middles[..., None]) ** 2) / (2 * 1.3**2)).exp().unbind(2)
    is_hooked = truth["posture"] == Posture.HOOKED
    heats = {Mark.AXIS: truth["is_marked"] & ~is_hooked, Mark.HOOKED: truth["is_marked"] & is_hooked}
    return torch.stack([((y * heats[mark][..., None])[..., None] * x[:, :, None]).amax(1) for mark in heats], 1)


def slot_targets(sizes: Tensor, colours: Tensor, pieces: Tensor) -> tuple[Tensor, Tensor]:
    """The (n, SLOTS) classes of size and of colour, for `pieces` that index each row of those two lists or are -1."""
    is_piece = pieces >= 0
    is_end = functional.pad(is_piece[:, :-1], (1, 0)) & ~is_piece
    sizes, colours = (torch.where(is_piece, each.gather(1, pieces.clamp(min=0)), IGNORED) for each in (sizes, colours))
    return torch.where(is_end, enc.NO_PIECE, sizes), colours


def _description(truth: Tiles, crops: Cameras, axes: Tensor) -> Tiles:
    """What the reader should say of one axis in each crop, or of none where that is -1."""
    rows, is_there = torch.arange(len(axes), device=axes.device), axes >= 0
    pieces = torch.where(is_there[:, None], truth["pieces"][rows, axes], -1)
    sizes, colours = slot_targets(truth["piece_size"], truth["piece_colour"], pieces)
    top_mm, foot_mm = truth["corners"][rows, pieces[:, 0]], truth["corners"][rows, truth["foot"][rows, axes]]
    top, foot = crops.project(top_mm), crops.project(foot_mm)
    points = torch.cat([top[:, 4], crops.project(foot_mm[:, :4].mean(1, keepdim=True))[:, 0]], 1)
    direction = functional.normalize(top_mm[:, 4] - top_mm[:, :4].mean(1))
    edges = torch.as_tensor(EDGES, device=axes.device)
    segments = torch.stack([top[:, edges[:4]], foot[:, edges[:4]], top[:, edges[4:]]], 1) / enc.LINE_STRIDE
    return {
        "posture": truth["posture"][rows, axes] * is_there,
        "carries": (truth["carries"][rows, axes] & is_there).float(),
        "sizes": sizes,
        "colours": colours,
        "points": points / enc.POINT_UNIT_PX * is_there[:, None],
        "direction": (crops.rotation * direction[:, None]).sum(2) * is_there[:, None],
        "segments": torch.where(is_there[:, None, None, None, None], segments, 1e3),
    }


def crop_cameras(cameras: Cameras, pixels: Tensor) -> tuple[Cameras, Tensor]:
    """A crop's camera for one pixel of each, and the tilt that the reader is told."""
    tilt = (-cameras.rays(pixels)[:, 2]).clamp(-1, 1).acos()
    # One crop in eight is cut as if the camera had been estimated from the picture.
    error = torch.where(torch.rand_like(tilt) < 0.125, 1.0, 0.1)
    roll = torch.randn_like(tilt) * ((error * 0.1 / tilt.sin().clamp(min=0.05)).clamp(max=0.6) + 0.03)
    zoom, mirror = (torch.randn_like(tilt) * 0.07 * error).exp(), torch.where(torch.rand_like(tilt) < 0.5, -1.0, 1.0)
    return cameras.crops(pixels, zoom, roll, mirror), (tilt + torch.randn_like(tilt) * 0.12 * error).abs()


def reader_examples(pool: TilePool, count: int) -> Tiles:
    """Crops in no order, most of an axis, and some with nothing to describe."""
    tiles = pool.draw(math.ceil(count * _SPARE / _CROPS_PER_TILE))
    pixels, queries = random_questions(tiles, _CROPS_PER_TILE)
    axes, is_clear = answers_to(tiles, pixels, queries)

    homes = torch.arange(axes.numel(), device=axes.device) // _CROPS_PER_TILE
    cameras = cameras_of(tiles).chosen(homes)
    crops, tilt = crop_cameras(cameras, pixels.flatten(0, 1))
    to_tile = crops.homographies(cameras)
    images = cut_out(tiles["image"][:, :OBSTACLE].float().sub_(OUTSIDE_RGB[0]), to_tile, enc.CROP_PX)
    kept = some_of(is_clear.flatten(), count)
    tiles["is_marked"] = axes_in_view(tiles)
    truth, crops = {name: each[homes[kept]] for name, each in tiles.items() if name != "image"}, crops.chosen(kept)
    return _description(truth, crops, axes.flatten()[kept]) | {
        "image": varied(images[kept].add_(OUTSIDE_RGB[0])),
        "view": torch.stack([tilt.sin(), tilt.cos(), queries.flatten()], 1)[kept],
        "cover": _cover(truth, crops) * _in_view(tiles, to_tile[kept], homes[kept]),
        "marks": _marks(truth, crops),
    }

"""Where the reader is asked to look in a tile, and which axis is the answer."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.datasets.tiles import OBSTACLE, TILE_PX, Tiles, axes_in_view, cameras_of, cut_out, is_shown
from vision.networks import encoding as enc
from vision.networks.axis import Posture
from vision.networks.encoding import Query
from vision.pipeline.crop import OUTSIDE_RGB

# A crop describes the axis whose middle is within the first distance of its centre. Past the second, it has none.
_REACHES_MM = {Query.SUPPORT: (15.0, 22.0), Query.USUAL: (7.0, 9.0), Query.HOOKED: (7.0, 13.5)}
# A leaning piece counts as this much nearer to the centre than what lies under it.
_ON_TOP_MM = 3.0
# For each posture in turn, how often an axis is asked for: more of those that are hard to read, or rare.
_SHARES = (0, 0.65, 0.6, 1.2, 1.2)
_STACK_SHARE = 1.0
# How often its support is asked for.
_SUPPORT_SHARES = (0, 0.01, 0.08, 0.9, 0.05)
# How often it is asked for as the wrong kind. The finder confuses hooked pieces with others.
_MISTAKEN_SHARES = (0, 0.05, 0.05, 0.1, 0.6)
_OFF_CENTRE_SHARE, _CLUTTER_SHARE, _FINDER_SHARE = 0.03, 0.05, 0.13
# An axis with more than a few others this near it in the picture is asked for less often, lest crowds take over.
_NEIGHBOUR_MM, _FEW_NEIGHBOURS = 33.0, 3
_FINDER_MARKS, _FINDER_VIEW_PX, _FAINTEST_MARK = 48, 288, 0.15


class _Questions(NamedTuple):
    """(tiles, m) places at which the reader could be asked, and how often it is."""

    pixel: Tensor
    query: Tensor
    share: Tensor
    scatter_mm: Tensor


@torch.no_grad()
def with_finder_marks(tiles: Tiles, finder: nn.Module) -> Tiles:
    """Adds the strongest marks of a finder. What fools it, such as a shadow, is what the reader will be asked about."""
    step_px = cameras_of(tiles).origin_px_per_mm / enc.FINDER_PX_PER_MM
    shrinking = torch.diag_embed(functional.pad(step_px.expand(-1, 2) / 2, (0, 1), value=1))
    fine = cut_out(tiles["image"][:, :OBSTACLE].float() - OUTSIDE_RGB[0], shrinking, 2 * _FINDER_VIEW_PX)
    heat = finder(functional.avg_pool2d(fine, 2) + OUTSIDE_RGB[0])[:, : len(enc.READER_MARKS)].sigmoid()
    strengths, places = (heat * (heat == functional.max_pool2d(heat, 3, 1, 1))).flatten(1).topk(_FINDER_MARKS)
    cells = heat.shape[-1]
    found = torch.stack([places % cells, places // cells % cells], 2) - (cells - 1) / 2
    return tiles | {
        "found_px": found * enc.FINDER_STRIDE * step_px[..., None],
        "found_mark": places // cells**2,
        "is_found": strengths > _FAINTEST_MARK,
    }


def _distances_mm(tiles: Tiles, pixels: Tensor, queries: Tensor) -> Tensor:
    """(tiles, m, axes): how far each axis that could answer a query is from its pixel. Others are infinitely far."""
    cameras, posture = cameras_of(tiles), tiles["posture"][:, None]
    apart_px = (pixels[:, :, None] - cameras.project(tiles["middle"])[:, None]).norm(dim=3)
    is_kind = (posture != Posture.NONE) & ((posture == Posture.HOOKED) == (queries == Query.HOOKED)[..., None])
    answers = torch.where((queries == Query.SUPPORT)[..., None], tiles["is_support"][:, None], is_kind)
    return torch.where(answers, apart_px / cameras.px_per_mm(tiles["middle"])[:, None], math.inf)


def _questions(tiles: Tiles) -> _Questions:
    """Every axis, rightly and wrongly asked for, and some places that may have nothing to describe."""
    cameras, posture = cameras_of(tiles), tiles["posture"]
    middles = cameras.project(tiles["middle"])
    tips = cameras.project(tiles["corners"][:, :, 4].take_along_dim(tiles["pieces"][..., :1].clamp(min=0), 1))
    own, support, mistaken = (middles.new_tensor(by)[posture] for by in (_SHARES, _SUPPORT_SHARES, _MISTAKEN_SHARES))
    own = torch.where((tiles["pieces"][..., 1] >= 0) | tiles["is_support"], _STACK_SHARE, own)
    is_hooked, is_whole = posture == Posture.HOOKED, tiles["is_whole"][:, None]
    is_false = tiles["is_found"] & (_distances_mm(tiles, tiles["found_px"], tiles["found_mark"]).amin(2) > 4)
    neighbours = (_distances_mm(tiles, middles, torch.zeros_like(posture)) < _NEIGHBOUR_MM).sum(2)
    room = (_FEW_NEIGHBOURS / neighbours.clamp(min=_FEW_NEIGHBOURS)) ** 1.5
    is_at_tip = (posture == Posture.UPRIGHT)[..., None]

    def asked(pixel: Tensor, query: Tensor | int, share: Tensor, scatter_mm: float = 1.0) -> _Questions:
        ones = torch.ones_like(pixel[..., 0])
        return _Questions(pixel, (ones * query).long(), ones * share, ones * scatter_mm)

    kinds = (
        asked(middles, is_hooked, own * room),
        asked(torch.where(is_at_tip, tips, middles), ~is_hooked, mistaken * room),
        asked(middles, Query.SUPPORT, torch.where(tiles["is_support"], 0.3, support) * room),
        asked(middles, Query.USUAL, _OFF_CENTRE_SHARE * own, 7.0),
        asked(cameras.project(tiles["clutter"]), Query.USUAL, _CLUTTER_SHARE * is_whole),
        asked(cameras.project(tiles["stone"]), Query.USUAL, _CLUTTER_SHARE / 2 * (tiles["stone_mark"] >= 0)),
        asked(tiles["found_px"], tiles["found_mark"], _FINDER_SHARE * (is_false & is_whole)),
    )
    return _Questions(*(torch.cat(parts, 1) for parts in zip(*kinds, strict=True)))


def answers_to(tiles: Tiles, pixels: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
    """For (tiles, m) questions, the axis that answers each, or -1 for none; and whether that is clear."""
    distances = _distances_mm(tiles, pixels, queries)
    axis_mm, no_axis_mm = pixels.new_tensor([_REACHES_MM[each] for each in Query])[queries - min(Query)].unbind(2)
    ranks = distances - _ON_TOP_MM * (tiles["posture"] == Posture.LEANING)[:, None]
    rank, axes = torch.where(distances < axis_mm[..., None], ranks, math.inf).min(2)
    is_seen = axes_in_view(tiles).gather(1, axes)
    is_clear = torch.where(rank < math.inf, is_seen, distances.amin(2) > no_axis_mm)
    return torch.where(rank < math.inf, axes, -1), is_clear & (pixels.abs().amax(2) < TILE_PX / 2 - 8)


def random_questions(tiles: Tiles, count: int) -> tuple[Tensor, Tensor]:
    """The (tiles, count, 2) pixels and the queries of some crops, as ill centred as the finder's marks."""
    offered = _questions(tiles)
    picks = torch.multinomial(offered.share * is_shown(tiles, offered.pixel) + 1e-9, count, replacement=True)
    queries, scatter_mm = offered.query.gather(1, picks), offered.scatter_mm.gather(1, picks)
    scatter_px = scatter_mm * (0.5 + 2.2 * torch.rand_like(scatter_mm) ** 1.5) * cameras_of(tiles).origin_px_per_mm
    pixels = offered.pixel.take_along_dim(picks[..., None], 1)
    return pixels + torch.randn_like(pixels) * scatter_px[..., None], queries

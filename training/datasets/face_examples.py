"""Turns tiles into inputs and targets for the axis checkers."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from koan.posing.builders import flat_tilt_rad
from koan.words import Size
from training.datasets.pool import TilePool
from training.datasets.reader_examples import IGNORED, slot_targets
from training.datasets.tiles import OBSTACLE, TILE_PX, Tiles, axes_in_view, cameras_of
from training.render.sensor import varied
from vision.networks import faces
from vision.networks.axis import LEVEL, Posture
from vision.pipeline.crop import OUTSIDE_RGB

_AXES_PER_TILE = 8
_BORDER_PX = 30
_TILTS_RAD = {Posture.UPRIGHT: 0.0, Posture.FLAT: flat_tilt_rad(Size.MEDIUM)}
# A weird piece can pass for a level one if its axis is within about this angle of that one's.
_CONFUSED_RAD = 0.5
# The standard deviations of the worst fits' headings, and of their places.
_WORST_RAD, _WORST_MM = 0.5, {Posture.UPRIGHT: 1.3, Posture.FLAT: 3.0, Posture.LEANING: 3.0}
_MISCOUNTED_SHARE, _STEP_MM = 0.06, 10.0
# The share of examples that are seen as if the camera had been estimated from the picture.
_ESTIMATED_SHARE = 0.15
# The share of examples whose red, green and blue change places. They teach no colours, but all else in any tint.
_SWAPPED_SHARE = 0.2


def _frames(axes: Tensor, across: Tensor) -> Tensor:
    """(n, 3, 3) rotations with these z axes, and with their x axes as near to `across` as can be."""
    axes = functional.normalize(axes)
    left = functional.normalize(torch.linalg.cross(axes, across))
    return torch.stack([torch.linalg.cross(left, axes), left, axes], 2)


def _turned(turns_rad: Tensor) -> Tensor:
    """(n, 3, 3) rotations by (n, 3) vectors."""
    same = torch.eye(3, device=turns_rad.device)
    spins: Tensor = torch.linalg.cross(same[None], functional.normalize(turns_rad)[:, None])
    angles: Tensor = turns_rad.norm(dim=1)[:, None, None]
    return same + angles.sin() * spins + (1 - angles.cos()) * spins @ spins


def _levelled(truth: Tensor, towards_eye: Tensor, tilts_rad: Tensor, posture: Posture) -> Tensor:
    """The rotations of level pieces that look most like those with the `truth`'s. A level piece keeps its own."""
    up = truth.new_tensor([0, 0, 1]).expand(len(truth), 3)
    if posture is Posture.UPRIGHT:
        return _frames(up, truth[..., 0])
    rise = (tilts_rad.cos() - truth[:, 2, 2]) * torch.empty_like(tilts_rad).uniform_(0.3, 1)
    seeming = truth[..., 2] + towards_eye * (rise / towards_eye[:, 2].clamp(min=0.5))[:, None]
    heading = functional.normalize(seeming * (1 - up))
    return _frames(heading * tilts_rad.sin()[:, None] + up * tilts_rad.cos()[:, None], -up)


def _as_fitted(level: Tensor, pivots: Tensor, towards_eye: Tensor, posture: Posture) -> tuple[Tensor, Tensor, Tensor]:
    """Rotations, pivots and scales, as far from these as a fit's are. Half of the rotations also mirror."""
    draws = level.new_empty(8, len(level))
    mirror, estimated, rough_turn, rough_place, miscounted, levels = draws[:6].uniform_()
    turn, scale = draws[6:].normal_()
    error = torch.where(estimated < _ESTIMATED_SHARE, 1.0, 0.08)
    turns = torch.randn_like(pivots) * 0.035 * error[:, None]
    turns[:, 2] = turn * (0.014 + 0.045 * rough_turn**3 + _WORST_RAD * rough_turn**20)
    if posture is Posture.LEANING:
        # A free fit is worst in how far it leans towards the camera, and in its turn about its own axis.
        swing, twist = torch.randn_like(draws[:2]) * (0.02 + 0.14 * rough_turn**2 + 0.3 * rough_turn**12)
        hinge = functional.normalize(torch.linalg.cross(towards_eye, level[..., 2]))
        turns = torch.randn_like(pivots) * (0.015 + 0.07 * rough_turn**3)[:, None]
        turns += hinge * swing[:, None] + level[..., 2] * twist[:, None]
        rough_place = rough_place.sqrt() * 0.5 + rough_turn * 0.5
    rotations = _turned(turns) @ level
    rotations[..., 1] *= torch.where(mirror < 0.5, -1, 1)[:, None]
    spreads_mm = 0.16 + 0.55 * rough_place**3 + _WORST_MM[posture] * rough_place**30
    shift = torch.randn_like(pivots) * spreads_mm[:, None]
    # A fit of the wrong pieces has its tip up to a whole step out.
    shift += level[..., 2] * ((miscounted < _MISCOUNTED_SHARE) * (2 * levels - 1) ** 3 * _STEP_MM)[:, None]
    return rotations, pivots + shift, (scale * (0.008 + 0.03 * error)).exp()


def _turns_to(truth: Tensor, rotations: Tensor) -> Tensor:
    """In the frame of each rotation, the least turn that brings a piece there to look as in the `truth`."""
    local = rotations.mT @ truth
    local = _frames(local[..., 2], local[..., 0])[:, None] @ truth.new_tensor(faces.TURNS)
    traces, best = local.diagonal(0, 2, 3).sum(2).max(1)
    least = local[torch.arange(len(best), device=best.device), best]
    return (
        functional.normalize((least - least.mT)[:, [2, 0, 1], [1, 2, 0]])
        * (((traces - 1) / 2).clamp(-1, 1).acos()[:, None])
    )


def _strips(tiles: Tiles, rotations: Tensor, pivots: Tensor) -> Tensor:
    """(n * m, 3, rows, columns) pictures of the faces that (n, m, 3, 3) rotations and (n, m, 3) pivots place."""
    cameras = cameras_of(tiles)
    points = pivots.new_tensor(faces.POINTS_MM - faces.PIVOT_MM).flatten(0, 1)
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


def _chosen(tiles: Tiles, posture: Posture) -> tuple[Tensor, Tensor, Tensor]:
    """The tile and the number of some axes that have a posture or could pass for it, and whether each is one at all."""
    is_inside = cameras_of(tiles).project(tiles["middle"]).abs().amax(2) < TILE_PX / 2 - _BORDER_PX
    tops = tiles["corners"][torch.arange(len(is_inside), device=is_inside.device)[:, None], tiles["pieces"][..., 0]]
    rises = functional.normalize(tops[:, :, 4] - tops[:, :, :4].mean(2), dim=2)[..., 2]
    off_rad = rises.clamp(-1, 1).acos() - _TILTS_RAD[posture] if posture in LEVEL else 0 * rises
    likeness = (-((off_rad / _CONFUSED_RAD) ** 2)).exp()
    shares = torch.where(tiles["posture"] >= Posture.LEANING, likeness, tiles["posture"] == posture)
    shares = shares * (axes_in_view(tiles) & is_inside)
    axes = torch.multinomial(shares + 1e-9, _AXES_PER_TILE).flatten()
    homes = torch.arange(len(axes), device=axes.device) // _AXES_PER_TILE
    return homes, axes, shares[homes, axes] > 0.05


def face_examples(pool: TilePool, count: int, posture: Posture) -> Tiles:
    """The strips of axes that were fitted in a posture, in no order, as `image` and `view`.

    The targets are the `sizes` and `colours` of their slots, whether each `is_level`, and its `turn` and `shift`.
    `Posture.LEANING` stands for all weird pieces.
    """
    tiles = pool.draw(math.ceil(count / _AXES_PER_TILE))
    homes, axes, is_known = _chosen(tiles, posture)
    pieces = torch.where(is_known[:, None], tiles["pieces"][homes, axes], -1)
    corners = tiles["corners"][homes, tiles["pieces"][homes, axes, 0].clamp(min=0)]
    along, edge = corners[:, 4] - corners[:, :4].mean(1), corners[:, 0] - corners[:, 1]
    truth = _frames(along, edge)
    true_pivots = corners[:, 4] + truth @ truth.new_tensor(faces.PIVOT_MM)
    towards_eye = functional.normalize(tiles["eye_mm"][homes] - true_pivots)
    tilts_rad = math.pi / 2 + (edge.norm(dim=1) / 2).atan2(along.norm(dim=1))
    level = _levelled(truth, towards_eye, tilts_rad, posture) if posture in LEVEL else truth
    rotations, pivots, scales = _as_fitted(level, true_pivots, towards_eye, posture)
    shifts = true_pivots - pivots
    shifts -= towards_eye * (shifts * towards_eye).sum(1, keepdim=True)
    scaled = (rotations * scales[:, None, None]).reshape(-1, _AXES_PER_TILE, 3, 3)
    images = _toned(_strips(tiles, scaled, pivots.reshape(-1, _AXES_PER_TILE, 3)))
    sizes, colours = slot_targets(tiles["piece_size"][homes], tiles["piece_colour"][homes], pieces)
    swapped = torch.randperm(len(axes), device=axes.device)[: int(_SWAPPED_SHARE * len(axes))]
    mixed = torch.rand_like(pivots[swapped]).argsort(1)
    images[swapped], colours[swapped] = images[swapped[:, None], mixed], IGNORED
    directions = torch.cat(
        [towards_eye[:, None] @ rotations, (level if posture in LEVEL else rotations)[:, None, 2]], 1
    )
    examples = {
        "image": varied(images),
        "view": (directions[:, None] @ truth.new_tensor(faces.TURNS)).flatten(2),
        "sizes": sizes,
        "colours": colours,
        "is_known": is_known,
        "is_level": tiles["posture"][homes, axes] == posture,
        "turn": _turns_to(truth, rotations),
        "shift": (shifts[:, None] @ rotations)[:, 0],
    }
    kept = torch.randperm(len(axes), device=axes.device)[:count]
    return {name: each[kept] for name, each in examples.items()}

"""Tiles, the pictures that training cuts its examples from, each with its truth."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from calibration.camera import Camera
from koan.solid import Floats
from koan.words import Stone
from training.datasets.cameras import Cameras
from vision.adaptation.examples import Example
from vision.networks import encoding as enc
from vision.networks.axis import Axis, Posture, axes_of, carriers_of, supports_of
from vision.networks.encoding import Mark
from vision.pipeline.crop import OUTSIDE_RGB

#: Some tiles, as named tensors with a row for each. `image` is (5, TILE_PX, TILE_PX) bytes. The others come from
#: `scene_truth`, `tile_truth` and `with_finder_marks`.
Tiles: TypeAlias = dict[str, Tensor]
Arrays: TypeAlias = dict[str, NDArray[Any]]

TILE_PX = 576
#: After red, green and blue, an image has how much of each pixel shows an obstacle, and the room past the table.
OBSTACLE, ROOM = 3, 4
#: Every tile's lists have these lengths. They are filled up with -1, or with a posture of NONE.
MAX_PIECES, MAX_AXES, MAX_STONES, CLUTTER_SPOTS = 72, 48, 20, 12
_OWN_PX_PER_MM = 2.0


def _filled(rows: Sequence[Any], shape: tuple[int, ...], filler: float = -1) -> NDArray[Any]:
    array = np.full(shape, filler, np.float32 if isinstance(filler, float) else int)
    array[: len(rows)] = np.reshape(rows, (-1, *shape[1:]))
    return array


def scene_truth(axes: Sequence[Axis], stones: Sequence[tuple[Stone, Floats]], clutter_mm: Floats) -> Arrays:
    """Where everything is. An axis's `pieces` run from the outermost; like `foot`, they index the lists of pieces."""
    solids = [solid for axis in axes for solid in axis.solids]
    numbers = {id(solid): number for number, solid in enumerate(solids)}
    slots = [_filled([numbers[id(solid)] for solid in axis.solids[::-1][: enc.SLOTS]], (enc.SLOTS,)) for axis in axes]
    postures = [axis.posture if solid is axis.top else Posture.NONE for axis in axes for solid in axis.solids]
    marks = [Mark.WHITE_STONE if stone is Stone.WHITE else Mark.BLACK_STONE for stone, _ in stones]
    supports, carriers = supports_of(axes), carriers_of(axes)
    return {
        "corners": _filled([solid.vertices for solid in solids], (MAX_PIECES, 5, 3), 0.0),
        "piece_size": _filled([enc.SIZES.index(solid.size) for solid in solids], (MAX_PIECES,)),
        "piece_posture": _filled(postures, (MAX_PIECES,), Posture.NONE),
        "middle": _filled([axis.middle for axis in axes], (MAX_AXES, 3), 0.0),
        "posture": _filled([axis.posture for axis in axes], (MAX_AXES,), Posture.NONE),
        "pieces": _filled(slots, (MAX_AXES, enc.SLOTS)),
        "foot": _filled([numbers[id(axis.foot)] for axis in axes], (MAX_AXES,)),
        "carries": _filled([axis in carriers for axis in axes], (MAX_AXES,), 0) > 0,
        "is_support": _filled([axis in supports for axis in axes], (MAX_AXES,), 0) > 0,
        "stone": _filled([centre for _, centre in stones], (MAX_STONES, 3), 0.0),
        "stone_mark": _filled(marks, (MAX_STONES,)),
        "clutter": clutter_mm.astype(np.float32),
    }


def tile_truth(axes: Sequence[Axis], camera: Camera, is_whole: bool = True) -> Arrays:
    """What differs between tiles of one scene. One that is not whole may show things that it does not list.

    `share` is how often it is drawn, beside others.
    """
    colours = [enc.COLOURS.index(solid.colour) for axis in axes for solid in axis.solids]
    return {
        "piece_colour": _filled(colours, (MAX_PIECES,)),
        "rotation": camera.rotation.astype(np.float32),
        "eye_mm": camera.eye_mm.astype(np.float32),
        "focal_px": np.array(camera.focal_px, np.float32),
        "is_whole": np.array(is_whole),
        "share": np.array(1, np.float32),
    }


def tile_of(example: Example) -> Arrays:
    """A labelled koan as a tile: seen from where its camera was, but moved to the origin and looked at squarely."""
    axes = axes_of(example.koan)
    shift = np.mean([axis.middle for axis in axes], axis=0) * (-1, -1, 0)
    moved = replace(example.camera, translation_mm=example.camera.translation_mm - example.camera.rotation @ shift)
    camera = Camera.looking_at((0, 0, enc.CROP_HEIGHT_MM), moved.eye_mm, _OWN_PX_PER_MM, (TILE_PX, TILE_PX))
    pixels = np.stack(np.meshgrid(np.arange(TILE_PX), np.arange(TILE_PX)), axis=2)
    places = moved.project(camera.eye_mm + camera.rays(pixels)).astype(np.float32)
    rgb = cv2.remap(example.picture.rgb, places[..., 0], places[..., 1], cv2.INTER_CUBIC, borderValue=OUTSIDE_RGB)
    axes = [replace(axis, solids=tuple(solid.moved(shift) for solid in axis.solids)) for axis in axes]
    image = np.pad(rgb.transpose(2, 0, 1), ((0, 2), (0, 0), (0, 0)))
    return scene_truth(axes, [], np.zeros((CLUTTER_SPOTS, 3))) | tile_truth(axes, camera, False) | {"image": image}


def stacked(each: Sequence[Arrays]) -> Tiles:
    return {name: torch.from_numpy(np.stack([arrays[name] for arrays in each])) for name in each[0]}


def joined(parts: Sequence[Tiles]) -> Tiles:
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


def cameras_of(tiles: Tiles) -> Cameras:
    return Cameras(*(tiles[name] for name in Cameras._fields))


def is_shown(tiles: Tiles, pixels: Tensor, homes: Tensor | None = None) -> Tensor:
    """Whether (n, m, 2) pixels are in their tiles, with no obstacle or room over them. `homes` picks the n tiles."""
    columns, rows = (pixels + TILE_PX / 2).clamp(0, TILE_PX - 1).long().unbind(2)
    homes = torch.arange(len(pixels), device=pixels.device) if homes is None else homes
    is_covered = tiles["image"][homes[:, None], OBSTACLE:, rows, columns].amax(2) > 127
    return (pixels.abs().amax(2) < TILE_PX / 2) & ~is_covered


def axes_in_view(tiles: Tiles) -> Tensor:
    """(n, axes): whether each place in the lists of axes has one, and its middle shows."""
    return (tiles["posture"] != Posture.NONE) & is_shown(tiles, cameras_of(tiles).project(tiles["middle"]))


def cut_out(images: Tensor, homographies: Tensor, side_px: int) -> Tensor:
    """(n * m, channels, side, side) squares, m from each of n images, with 0 past their edges.

    The (n * m, 3, 3) `homographies` take a square's pixels to its image's, both measured from the centre.
    """
    across = torch.arange(side_px, device=images.device) - (side_px - 1) / 2
    x, y, one = homographies[:, None, None].unbind(4)
    places = (x * across[:, None] + one) + y * across[:, None, None]
    grid = places[..., :2] / (places[..., 2:].clamp(min=1e-3) * (images.shape[-1] / 2))
    squares = functional.grid_sample(images, grid.reshape(len(images), -1, side_px, 2), align_corners=False)
    return squares.unflatten(2, (-1, side_px)).transpose(1, 2).flatten(0, 1)  # type: ignore[no-any-return,no-untyped-call]


def some_of(is_good: Tensor, count: int) -> Tensor:
    """The indices of `count` good ones at random. None comes twice unless there are too few."""
    order = (is_good + torch.rand_like(is_good, dtype=torch.float32) / 2).argsort(descending=True)
    return order[torch.arange(count, device=order.device) % is_good.sum().clamp(min=1)]

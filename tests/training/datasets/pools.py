"""Pools of one tile, made by hand."""

import numpy as np
import torch

from training.datasets import tiles
from training.datasets.pool import TilePool
from training.datasets.tiles import CLUTTER_SPOTS, TILE_PX

SIZE_PX = (TILE_PX, TILE_PX)


def plain_image(rgb):
    return np.tile(np.array([*rgb, 0, 0], np.uint8)[:, None, None], (1, *SIZE_PX))


def pool_of(image, camera, axes=(), stones=(), found_px=None, is_whole=True):
    """`found_px` is where the finder marked an axis, if anywhere. All of the clutter lies outside the tile."""
    found = {
        "found_px": np.array([found_px or (0, 0)], np.float32) - (TILE_PX - 1) / 2,
        "found_mark": np.zeros(1, int),
        "is_found": np.array([found_px is not None]),
    }
    truth = tiles.scene_truth(axes, stones, np.full((CLUTTER_SPOTS, 3), (400, 0, 0)))
    pool = TilePool(1)
    pool.add(tiles.stacked([truth | tiles.tile_truth(axes, camera, is_whole) | found | {"image": image}]))
    torch.manual_seed(0)
    return pool


def examples_of(make, pool, rounds, count=50):
    batches = [make(pool, count) for _ in range(rounds)]
    return [{name: each[row].numpy() for name, each in batch.items()} for batch in batches for row in range(count)]

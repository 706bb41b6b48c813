"""The tiles that training draws from at any one time."""

import torch

from training.datasets.tiles import Tiles


class TilePool:
    """The latest `size` rendered tiles, and any that are kept for good."""

    def __init__(self, size: int, kept: Tiles | None = None) -> None:
        self._size = size
        self._kept = kept or {}
        self._tiles: Tiles = {}
        self._added = 0

    def add(self, tiles: Tiles) -> None:
        if not self._tiles:
            empty = {name: each.new_zeros(self._size, *each.shape[1:]) for name, each in tiles.items()}
            self._tiles = empty | {name: torch.cat([empty[name], each]) for name, each in self._kept.items()}
        count = len(tiles["share"])
        rows = (self._added + torch.arange(count, device=tiles["share"].device)) % self._size
        for name, each in tiles.items():
            self._tiles[name][rows] = each
        self._added += count

    def draw(self, count: int) -> Tiles:
        rows = torch.multinomial(self._tiles["share"], count, replacement=True)
        return {name: each[rows] for name, each in self._tiles.items()}

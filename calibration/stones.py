"""Marking stones of colours other than white and black."""

from dataclasses import dataclass

Rgb = tuple[int, int, int]


@dataclass(frozen=True)
class StoneColours:
    white: Rgb | None = None
    black: Rgb | None = None

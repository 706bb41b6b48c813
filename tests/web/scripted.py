"""A recogniser that sees what a test tells it to, and a picture to give it."""

import io
from collections import deque

import numpy as np
from PIL import Image

from calibration.camera import Camera
from koan.geometry import derive
from koan.reading import Alternative, Reading
from koan.words import Stone
from tests.game.playing import reading
from vision.table import SUPPLY, UNCLEAR_GROUPING, Earlier, SeenKoan, SeenStone, Table, outline_px

SIZE_PX = (800, 600)
CAMERA = Camera.looking_at((0, 0, 0), (0, -100, 600), 2.0, SIZE_PX)


def picture(kind: str = "JPEG") -> bytes:
    content = io.BytesIO()
    Image.new("RGB", SIZE_PX, (200, 170, 120)).save(content, kind)
    return content.getvalue()


def seen(*forms, stone=None, flaws=(), joins=None, parts=(), supply=False) -> SeenKoan:
    """A koan where `CAMERA` shows it. Each form is a list of pieces, and a plausible alternative: likeliest first."""
    weights = range(len(forms), 0, -1)
    alternatives = (
        Alternative(derive(solids), weight / sum(weights), tuple(range(len(solids))))
        for solids, weight in zip(forms, weights, strict=True)
    )
    flaws = [*flaws, *[UNCLEAR_GROUPING] * (joins is not None or bool(parts)), *[SUPPLY] * supply]
    return SeenKoan(
        Reading.of(alternatives, flaws), stone, outline_px(forms[0], CAMERA), may_join=joins, may_part=frozenset(parts)
    )


class ScriptedReader:
    def __init__(self) -> None:
        self.script: deque[tuple[list[SeenKoan], tuple[SeenStone, ...]]] = deque()
        self.earlier: list[Earlier | None] = []
        self.calls: list[tuple[Camera | None, tuple]] = []

    def will_see(self, *koans: str | Reading | SeenKoan | tuple[str, Stone], stones=()) -> None:
        """The next picture's koans, each a notation, a reading, or a notation with the stone beside it.

        Each of the `stones` is (stone, x, y).
        """
        seen = []
        for index, koan in enumerate(koans):
            if not isinstance(koan, SeenKoan):
                facts, marker = koan if isinstance(koan, tuple) else (koan, None)
                left = 20 + 130 * index
                koan = SeenKoan(
                    reading(facts) if isinstance(facts, str) else facts, marker, (left, 100, left + 100, 200)
                )
            seen.append(koan)
        self.script.append((seen, tuple(SeenStone(stone, np.array([x, y, 4.0])) for stone, x, y in stones)))

    def read(self, picture, camera=None, colours=None, **options) -> Table:
        assert self.script, "The app read a picture that the test did not expect."
        self.calls.append((camera, colours))
        self.earlier.append(options.get("earlier"))
        koans, stones = self.script.popleft()
        return Table(tuple(koans), camera or CAMERA.resized(picture.size_px), camera is not None, stones)

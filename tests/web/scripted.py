"""A recogniser that sees what a test tells it to, and a picture to give it."""

import io
from collections import deque

from PIL import Image

from calibration.camera import Camera
from koan.reading import Reading
from koan.words import Stone
from tests.game.playing import reading
from vision.table import SeenKoan, Table

SIZE_PX = (800, 600)
CAMERA = Camera.looking_at((0, 0, 0), (0, -100, 600), 2.0, SIZE_PX)


def picture(kind: str = "JPEG") -> bytes:
    content = io.BytesIO()
    Image.new("RGB", SIZE_PX, (200, 170, 120)).save(content, kind)
    return content.getvalue()


class ScriptedReader:
    def __init__(self) -> None:
        self.script: deque[list[SeenKoan]] = deque()
        self.calls: list[tuple[Camera | None, tuple]] = []

    def will_see(self, *koans: str | Reading | SeenKoan | tuple[str, Stone]) -> None:
        """The next picture's koans, each a notation, a reading, or a notation with the stone beside it."""
        seen = []
        for index, koan in enumerate(koans):
            if not isinstance(koan, SeenKoan):
                facts, marker = koan if isinstance(koan, tuple) else (koan, None)
                left = 20 + 130 * index
                koan = SeenKoan(
                    reading(facts) if isinstance(facts, str) else facts, marker, (left, 100, left + 100, 200)
                )
            seen.append(koan)
        self.script.append(seen)

    def read(self, picture, camera=None, colours=None, **options) -> Table:
        assert self.script, "The app read a picture that the test did not expect."
        self.calls.append((camera, colours))
        return Table(tuple(self.script.popleft()), camera or CAMERA.resized(picture.size_px), camera is not None)

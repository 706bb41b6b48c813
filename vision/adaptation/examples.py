"""Koans whose truth is known, each cut out of its picture and kept as a labelled picture of its own."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from calibration.camera import Camera
from koan.core import Koan
from koan.errors import InputError
from koan.words import Colour, Stone
from vision.evaluation.labels import label_json, labelled_pictures
from vision.pictures import Picture, decode_picture
from vision.table import outline_px

# With its own pieces, this much of the table around a koan fills the reader's crops. The next koan is further off.
_MARGIN_MM = 26.0


@dataclass(frozen=True)
class Example:
    """A koan whose truth is known, with its picture. Its poses are in `camera`'s frame. `colours` were in play."""

    jpeg: bytes
    camera: Camera
    koan: Koan
    colours: tuple[Colour, ...]
    marker: Stone | None = None

    @classmethod
    def cut(
        cls, picture: Picture, camera: Camera, koan: Koan, colours: Sequence[Colour], marker: Stone | None = None
    ) -> Self:
        solids = koan.solids or ()
        margin = round(_MARGIN_MM * camera.px_per_mm(solids[0].base))
        left, top, right, bottom = np.add(outline_px(solids, camera), (-margin, -margin, margin, margin)).clip(0)
        image = Image.fromarray(picture.rgb[top:bottom, left:right])
        content = io.BytesIO()
        image.save(content, "JPEG", quality=95, subsampling=0)
        matrix = camera.matrix.copy()
        matrix[:2, 2] -= left, top
        in_play = tuple(dict.fromkeys([*colours, *(piece.colour for piece in koan)]))
        return cls(content.getvalue(), replace(camera, size_px=image.size, matrix=matrix), koan, in_play, marker)

    @property
    def picture(self) -> Picture:
        return decode_picture(self.jpeg)

    def files(self, name: str) -> dict[str, bytes]:
        """The files that `vision.evaluation.labels` reads, by name. The label is last: it makes the rest count."""
        truth = label_json([(self.koan, self.marker)], self.colours, self.camera)
        return {
            f"{name}.jpg": self.jpeg,
            f"{name}.camera.json": json.dumps(self.camera.to_json()).encode(),
            f"{name}.truth.json": json.dumps(truth).encode(),
        }


def read_examples(folder: Path) -> dict[str, Example]:
    """Each koan in a labelled folder, by name. Raises `InputError`."""
    examples = {}
    for labelled in labelled_pictures(folder):
        name = labelled.picture.stem
        truths = [truth for truth in labelled.koans if truth.scored]
        if not labelled.calibration or not all(truth.koan.solids for truth in truths):
            raise InputError(
                f"{labelled.picture} needs {name}.camera.json, and poses in its label; add them, or remove the label."
            )
        try:
            content = labelled.picture.read_bytes()
            camera = Camera.parse(labelled.calibration.read_bytes())
            picture = decode_picture(content)
        except (OSError, InputError) as error:
            raise InputError(f"{labelled.picture}: {error}") from None
        if camera.size_px != picture.size_px:
            raise InputError(f"{labelled.calibration} is for a picture of another size; use the one made for it.")
        colours = labelled.colours or tuple(Colour)
        if len(labelled.koans) == len(truths) == 1 and content.startswith(b"\xff\xd8"):
            examples[name] = Example(content, camera, truths[0].koan, colours, truths[0].marker)
            continue
        for number, truth in enumerate(truths, 1):
            examples[f"{name}-{number}"] = Example.cut(picture, camera, truth.koan, colours, truth.marker)
    return examples

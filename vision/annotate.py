"""Draws a reading on the picture that it came from."""

import cv2
import numpy as np
from numpy.typing import NDArray

from koan.core import Piece, Relation
from koan.solid import EDGES
from koan.words import Colour, Orientation
from vision.pictures import Picture
from vision.table import Table

_INK = {
    Colour.RED: (255, 70, 70),
    Colour.YELLOW: (255, 230, 40),
    Colour.GREEN: (60, 230, 90),
    Colour.BLUE: (90, 140, 255),
    Colour.ORANGE: (255, 150, 30),
    Colour.PURPLE: (205, 110, 255),
    Colour.CYAN: (60, 230, 240),
    Colour.CLEAR: (205, 215, 225),
    Colour.BLACK: (140, 140, 140),
    Colour.WHITE: (255, 255, 255),
}
_WORDS = {
    Relation.STACKED_ON: "stacked on",
    Relation.RESTS_ON: "rests on",
    Relation.INSIDE: "inside",
    Relation.POINTS_AT: "points at",
    Relation.TOUCHES: "touches",
}
_FONT, _SUBPIXEL_BITS = cv2.FONT_HERSHEY_SIMPLEX, 4
_SMALLEST_SIDE_PX = 1400


def _caption(number: int, piece: Piece) -> str:
    words = [f"{number} {piece.size} {piece.colour}"]
    if piece.orientation is not Orientation.UPRIGHT:
        words.append(piece.orientation)
    for relation, verb in _WORDS.items():
        # What a piece is stacked on or rests on, it plainly touches.
        said = piece.related(Relation.STACKED_ON) if relation is not Relation.STACKED_ON else frozenset()
        if others := piece.related(relation) - said - (piece.rests_on if relation is Relation.TOUCHES else frozenset()):
            words.append(f"{verb} {' '.join(str(other + 1) for other in sorted(others))}")
    return ", ".join(words)


def _write(canvas: NDArray[np.uint8], text: str, at: tuple[int, int], ink: tuple[int, ...], scale: float) -> int:
    """Writes on a dark strip whose top left is `at`, or as near as fits. Returns the strip's height."""
    thickness = max(1, round(scale * 1.5))
    (width, height), descent = cv2.getTextSize(text, _FONT, scale, thickness)
    x, y = max(0, min(at[0], canvas.shape[1] - width - 4)), max(0, at[1])
    canvas[y : y + height + descent + 3, x : x + width + 4] //= 4
    cv2.putText(canvas, text, (x + 2, y + height + 1), _FONT, scale, ink, thickness, cv2.LINE_AA)
    return int(height + descent + 3)


def annotate(picture: Picture, table: Table) -> NDArray[np.uint8]:
    """RGB: the picture, enlarged if it is too small to write on, with each piece outlined and each koan described."""
    zoom = max(1.0, _SMALLEST_SIDE_PX / max(picture.size_px))
    canvas = np.asarray(cv2.resize(picture.rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), np.uint8)
    camera, scale = table.camera.resized((canvas.shape[1], canvas.shape[0])), max(canvas.shape) / 4500 + 0.05
    for number, seen in enumerate(table.koans, 1):
        koan = seen.reading.koan
        for index, solid in enumerate(koan.solids or ()):
            corners = camera.project(solid.vertices)
            edges = (corners[EDGES] * 2**_SUBPIXEL_BITS).round().astype(np.int32)
            cv2.polylines(
                canvas, list(edges), False, _INK[solid.colour], max(1, round(scale * 2)), cv2.LINE_AA, _SUBPIXEL_BITS
            )
            x, y = corners[index % 4]
            _write(canvas, str(index + 1), (int(x), int(y)), _INK[solid.colour], scale * 0.8)
        stone = f"{seen.marker} stone" if seen.marker else "no stone"
        lines = [(f"Koan {number}: {stone}, {'sure' if seen.sure else 'CHECK'}", _INK[Colour.WHITE])]
        lines += [(_caption(index, piece), _INK[piece.colour]) for index, piece in enumerate(koan, 1)]
        left, top = round(seen.box_px[0] * zoom), round(seen.box_px[3] * zoom + 20 * scale)
        top = min(top, canvas.shape[0] - round(len(lines) * 36 * scale))
        for text, ink in lines:
            top += _write(canvas, text, (left, top), ink, scale)
    return canvas

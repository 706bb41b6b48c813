"""Labelled pictures: NAME.truth.json beside a picture called NAME, and NAME.camera.json if it has a calibration."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from calibration.camera import Camera
from koan.core import Koan, Relation
from koan.errors import InputError
from koan.reading import Reading
from koan.serial import koan_from_json
from koan.solid import Floats
from koan.words import Colour, Orientation, Stone, parse_colours
from vision.pictures import PICTURE_SUFFIXES, Picture, decode_picture
from vision.table import SeenKoan, Table, outline_px, table_to_json

_TRUTH = ".truth.json"


@dataclass(frozen=True)
class TrueKoan:
    """A labelled koan. `ends_px` (pieces, 2, 2) has each tip and base. `open_facts` may go either way."""

    koan: Koan
    ends_px: Floats
    marker: Stone | None
    kind: str
    open_facts: frozenset[tuple[str, int, int | None]]  # (name, piece, other)
    scored: bool


@dataclass(frozen=True)
class Labelled:
    picture: Path
    calibration: Path | None
    colours: tuple[Colour, ...] | None
    is_dark: bool
    koans: tuple[TrueKoan, ...]

    def load(self) -> tuple[Picture, Camera | None]:
        camera = Camera.parse(self.calibration.read_bytes()) if self.calibration else None
        return decode_picture(self.picture.read_bytes()), camera


def labelled_pictures(folder: Path) -> list[Labelled]:
    """Every labelled picture in a folder, by name. Raises `InputError` if there is none, or a label is malformed."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    pictures = {path.stem: path for path in files if path.suffix.lower() in PICTURE_SUFFIXES}
    found = []
    for truth in (path for path in files if path.name.endswith(_TRUTH)):
        name = truth.name.removesuffix(_TRUTH)
        if name not in pictures:
            raise InputError(f"{truth} has no picture beside it; add {name}.jpg or remove the label.")
        calibration = folder / f"{name}.camera.json"
        try:
            data = json.loads(truth.read_bytes())
            colours = parse_colours(",".join(data["colours"])) if "colours" in data else None
            koans = tuple(map(true_koan, data["koans"]))
        except InputError as error:
            raise InputError(f"{truth}: {error}") from None
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            raise InputError(
                f"{truth} is not a label; write it as `zendo read --json` prints, and correct that."
            ) from None
        dark = bool(data.get("dark_surface"))
        found.append(Labelled(pictures[name], calibration if calibration.exists() else None, colours, dark, koans))
    if not found:
        raise InputError(f"There is no labelled picture in {folder}; put NAME{_TRUTH} beside each NAME.jpg.")
    return found


def label_json(koans: Iterable[tuple[Koan, Stone | None]], colours: Sequence[Colour], camera: Camera) -> dict[str, Any]:
    """The label of a picture of some koans, which have poses, and their stones."""
    seen = (SeenKoan(Reading.certain(koan), marker, outline_px(koan.solids or (), camera)) for koan, marker in koans)
    return {"colours": colours, "koans": table_to_json(Table(tuple(seen), camera, True))["koans"]}


def _kind(koan: Koan) -> str:
    if any(piece.orientation is Orientation.WEIRD for piece in koan):
        return "weird"
    if any(piece.inside or (piece.orientation is Orientation.FLAT and piece.stacked_on is not None) for piece in koan):
        return "nest"
    return "stack" if any(piece.stacked_on is not None for piece in koan) else "plain"


def true_koan(data: Any) -> TrueKoan:
    koan = koan_from_json(data)
    pieces = data["pieces"]
    ids = [piece.get("id", index) for index, piece in enumerate(pieces)]
    open_facts: set[tuple[str, int, int | None]] = set()
    for index, piece in enumerate(pieces):
        if piece.get("grounded", True) is None:
            open_facts.add(("grounded", index, None))
        for other in piece.get("points_at_borderline", []):
            open_facts.add((Relation.POINTS_AT, index, ids.index(other)))
        for other in piece.get("touches_borderline", []):
            open_facts |= {(each, index, ids.index(other)) for each in (Relation.TOUCHES, Relation.RESTS_ON)}
    ends_px = np.array([[piece["tip_px"], piece["base_px"]] for piece in pieces], float).reshape(len(koan), 2, 2)
    if not np.isfinite(ends_px).all():
        raise InputError("Give each piece's tip_px and base_px as two numbers.")
    marker = None if data.get("marker") is None else Stone(data["marker"])
    kind = str(data.get("kind") or _kind(koan))
    return TrueKoan(koan, ends_px, marker, kind, frozenset(open_facts), not data.get("unstable"))

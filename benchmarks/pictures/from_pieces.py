"""Cameras worked out from the pieces against true ones: python benchmarks/pictures/from_pieces.py [kept] [rough]"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.setup import Setup
from companion.rules import parse_rule
from koan.words import Size
from vision.evaluation.labels import Labelled, TrueKoan, labelled_pictures
from vision.evaluation.scoring import Scores, score
from vision.pictures import Picture
from vision.reader import Reader, read_as_set_up
from vision.self_calibration import improve, view_change, work_out

BENCHMARKS = Path(__file__).parents[1]
RULES = [
    parse_rule(text).holds
    for text in (
        "it has a small piece",
        "it has a medium piece",
        "it has a large piece",
        "it has a red piece",
        "it has an upright piece",
        "a piece touches another piece",
        "a piece points at another piece",
    )
]
FIGURES = (
    "pieces found with the right colour and size",
    "koans exact",
    "sure koans that are wrong",
    "verdicts that need no question",
    "such verdicts that are wrong",
)


def _load(labelled: Labelled) -> tuple[Picture, Camera]:
    picture, camera = labelled.load()
    assert camera
    return Picture(picture.rgb), camera


def _report(title: str, scores: Scores) -> None:
    print(title)
    for name in FIGURES:
        hits, cases = scores.hits[name], scores.cases[name]
        print(f"  {name:46}{hits / max(cases, 1):7.1%}  {hits} of {cases}")


def kept(reader: Reader) -> None:
    """Each crowded table: the camera is worked out, improved with each koan in turn, saved, and then read with."""
    true, worked_out = Scores(), Scores()
    for labelled in labelled_pictures(BENCHMARKS / "crowded"):
        picture, camera = _load(labelled)
        score(true, labelled, reader.read(picture, camera, labelled.colours), RULES)
        setup = work_out(reader, picture, None)
        assert setup
        for seen in read_as_set_up(reader, picture, setup, labelled.colours).koans:
            setup = improve(reader, picture, setup, [seen.reading.koan])
        setup = Setup.parse(json.dumps(setup.to_json()))
        score(worked_out, labelled, read_as_set_up(reader, picture, setup, labelled.colours), RULES)
        print(f"{labelled.picture.name}: out by at most {view_change(camera, setup.camera):.3f}", flush=True)
    _report("With the true cameras", true)
    _report("With cameras worked out from the pieces", worked_out)


def _alone(picture: Picture, koan: TrueKoan, camera: Camera) -> Picture:
    """The picture with all but one koan painted out."""
    points = koan.ends_px.reshape(-1, 2)
    margin_px = round(22 * camera.px_per_mm(camera.at_height(points.mean(0))))
    mask = np.zeros(picture.rgb.shape[:2], np.float32)
    hull = cv2.convexHull(points.astype(np.int32))
    cv2.polylines(cv2.fillConvexPoly(mask, hull, (1,)), [hull], True, (1,), 2 * margin_px)
    share = cv2.blur(mask, (margin_px // 2,) * 2)[..., None]
    return Picture((picture.rgb * share + np.median(picture.rgb[::8, ::8], (0, 1)) * (1 - share)).astype(np.uint8))


def rough(reader: Reader) -> None:
    """A camera from one koan alone, with a small and a large piece if there is such. If so, it reads the table too."""
    first, later, knows = Scores(), Scores(), 0
    for labelled in (pictures := labelled_pictures(BENCHMARKS / "tables")):
        picture, camera = _load(labelled)
        koans = [each for each in labelled.koans if each.scored]
        koan = max(koans, key=lambda each: {Size.SMALL, Size.LARGE} <= {piece.size for piece in each.koan})
        alone = _alone(picture, koan, camera)
        if not (setup := work_out(reader, alone, None)):
            continue
        score(first, replace(labelled, koans=(koan,)), read_as_set_up(reader, alone, setup, labelled.colours), RULES)
        if setup.knows_sizes:
            knows += 1
            score(later, labelled, read_as_set_up(reader, picture, setup, labelled.colours), RULES)
            print(f"{labelled.picture.name}: out by at most {view_change(camera, setup.camera):.3f}", flush=True)
    print(f"One koan settled the sizes on {knows} of {len(pictures)} tables.")
    _report("The first koan", first)
    _report("Those whole tables, with a camera that rests on the first koan alone", later)


if __name__ == "__main__":
    for measure in (kept, rough):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure(Reader())

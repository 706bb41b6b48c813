"""How well stones of other colours are found: python benchmarks/pictures/stones.py FOLDER [FIRST_SEED] [TABLES]

Renders tables into FOLDER, unless they are there, with opaque or glass stones of two colours among pieces of any
colour and other clutter. The colours are then given by name, and by a tap on a stone. Needs the training extra.
"""

import json
import math
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibration.camera import Camera
from calibration.stones import NAMED, StoneColours, stone_colour_at
from calibration.white import linear
from koan.errors import InputError
from koan.words import Stone
from vision.networks.encoding import Mark
from vision.pictures import decode_picture
from vision.pipeline.find import find
from vision.pipeline.stones import checked, with_stones
from vision.reader import Reader

PAIRS = [
    ("red", "blue"),
    ("yellow", "purple"),
    ("green", "red"),
    ("cyan", "orange"),
    ("blue", "yellow"),
    ("pink", "green"),
]
MARKS = {Mark.WHITE_STONE: "white", Mark.BLACK_STONE: "black"}


def write_table(path, seed):
    from training.render.picture import render
    from training.render.sensor import to_jpeg
    from training.scenes.arrangements import table_scene

    rng = np.random.default_rng([seed, 7])
    scene, glass, names = table_scene(rng, 4, 2), seed % 2 == 1, dict(zip(Stone, PAIRS[seed // 2 % 6], strict=True))
    tints = {stone: linear(NAMED[name]) * np.exp(rng.normal(0, 0.15, 3)) for stone, name in names.items()}
    tints = {stone: (tint / tint.max() * 0.85 if glass else tint.clip(0, 0.9)) for stone, tint in tints.items()}
    # Loose beads of the stones' own size and colours would be stones, so there are none.
    others = [prop for prop in scene.props if not prop.stone and (prop.sides or prop.radii_mm[0] > 20)]
    stones = [replace(prop, colour=tints[prop.stone], glass=glass) for prop in scene.props if prop.stone]
    scene.props = others + stones
    tilt = math.radians(rng.uniform(0.5, 35))
    camera = Camera.looking_at((0, 0, 0), np.array([0, -math.sin(tilt), math.cos(tilt)]) * 650, 2.0, (1440, 760))
    truth = [(prop.stone, camera.project(prop.centre_mm).tolist()) for prop in stones]
    path.with_suffix(".json").write_text(
        json.dumps({**camera.to_json(), "names": names, "glass": glass, "stones": truth})
    )
    path.write_bytes(to_jpeg(rng, render(rng, scene, camera)))


def tapped(rgb, camera, truth, stone):
    """As a person would, it tries another stone if a tap is refused, and falls back on the name."""
    for each, pixel in truth["stones"]:
        try:
            if each == stone:
                return stone_colour_at(rgb, camera, np.add(pixel, 4))
        except InputError:
            continue
    return NAMED[truth["names"][stone]]


def main(folder, first=100, count=12):
    folder, reader, tallies = Path(folder), Reader(), {}
    folder.mkdir(exist_ok=True)
    for seed in range(int(first), int(first) + int(count)):
        if not (path := folder / f"{seed}.jpg").exists():
            write_table(path, seed)
        truth, rgb = json.loads(path.with_suffix(".json").read_text()), decode_picture(path.read_bytes()).rgb
        camera = Camera.from_json(truth)
        spots = checked(reader.stone_checker, find(reader.finder, rgb, camera), rgb, camera)
        for way in ("named", "tapped"):
            tally = tallies.setdefault(("glass" if truth["glass"] else "opaque", way), Counter())
            try:
                colours = StoneColours(
                    *(NAMED[truth["names"][s]] if way == "named" else tapped(rgb, camera, truth, s) for s in Stone)
                )
            except InputError:
                tally["refused"] += len(truth["stones"])
                continue
            found = [spot for spot in with_stones(spots, rgb, camera, colours) if spot.mark in MARKS]
            for stone, pixel in truth["stones"]:
                spot = next((each for each in found if math.dist(each.pixel, pixel) < 12), None)
                if not spot or spot.heat < 0.5:
                    tally["doubted" if spot else "missed"] += 1
                else:
                    tally["right" if MARKS[spot.mark] == stone else "wrong colour"] += 1
            likely = (spot for spot in found if spot.heat >= 0.5)
            tally["invented"] += sum(all(math.dist(s.pixel, p) >= 12 for _, p in truth["stones"]) for s in likely)
    for (material, way), tally in sorted(tallies.items()):
        print(f"{material}, {way}: {dict(sorted(tally.items()))}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Koans and rules that several tests share."""

import gzip
import json
from functools import cache
from pathlib import Path

import numpy as np

from companion.rules.pyramids.probes import probe_worlds
from companion.rules.pyramids.world import KoanWorld
from koan.geometry import derive
from koan.serial import koan_from_json
from koan.words import CLASSIC_COLOURS
from training.scenes.structures import STRUCTURES, random_koan, solids_of

HERE = Path(__file__).parent
#: Rules restated from players' lists, with verdicts on `reference_koans` by a different program; and guesses.
REFERENCE = json.loads(gzip.decompress((HERE / "reference.json.gz").read_bytes()))


def no_hurry():
    """A deadline that never draws nearer, so that no test depends on the machine's speed."""
    return 120.0


@cache
def reference_koans():
    packed = HERE.parent / "data" / "reference-koans.json.gz"
    return [koan_from_json(each) for each in json.loads(gzip.decompress(packed.read_bytes()))["koans"]]


@cache
def scene_koans():
    """Crowded koans from the training scenes' generator, with every kind of structure equally often."""
    rng = np.random.default_rng(4)
    names = (rng.choice(list(STRUCTURES), rng.integers(1, 4)) for _ in range(300))
    return [derive(solids_of(random_koan(rng, CLASSIC_COLOURS, list(each), 6.0))) for each in names]


@cache
def real_worlds():
    return [KoanWorld(koan, CLASSIC_COLOURS) for koan in reference_koans() + scene_koans()]


def verdicts(rule):
    return [rule.truth(world, {}) for world in (*real_worlds(), *probe_worlds(CLASSIC_COLOURS))]


def wordings():
    """Each line of wordings.txt, as the wording and its meaning."""
    lines = (HERE / "wordings.txt").read_text(encoding="utf-8").splitlines()[2:]
    return [tuple(line.rsplit(" => ", 1)) for line in lines if line]

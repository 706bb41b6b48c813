"""One set of misleading tints, made by render_odd_set.py: the guide's four steps, and two games."""

from pathlib import Path

import pytest

from calibration.camera import Camera
from koan.words import CLASSIC_COLOURS
from vision.adaptation import guide
from vision.pictures import decode_picture
from vision.reader import Reader


@pytest.fixture(scope="session")
def odd_set():
    return Path(__file__).parent / "odd-set"


@pytest.fixture(scope="session")
def camera(odd_set):
    return Camera.parse((odd_set / "game-1.camera.json").read_bytes())


@pytest.fixture
def reader():
    return Reader()


@pytest.fixture(scope="session")
def laid_out(odd_set, camera):
    reader, examples = Reader(), {}
    for number, step in enumerate(guide.steps(CLASSIC_COLOURS), 1):
        picture = decode_picture((odd_set / f"step-{number}.jpg").read_bytes())
        found = guide.examples_of(step, reader, picture, camera, CLASSIC_COLOURS)
        examples |= {f"laid-{number}-{index}": example for index, example in enumerate(found)}
    return examples

"""Makes the pictures in odd-set again: `python -m tests.vision.adaptation.render_odd_set`.

Its yellow is all but red and its green all but blue, so any reader that is right about real sets is wrong about this
one, however widely it was trained. The room is an easy one, so that nothing else is in doubt.
"""

import json
from pathlib import Path

import numpy as np

from koan.words import Colour
from training.datasets.tables import truth_of
from training.fixtures.odd_sets import COLOURS, OddSet, laid_out
from vision.adaptation import guide

FOLDER, SEED = Path(__file__).parent / "odd-set", 9
TINTS = {
    Colour.RED: (0.8, 0.04, 0.12),
    Colour.YELLOW: (0.92, 0.22, 0.03),
    Colour.GREEN: (0.07, 0.42, 0.75),
    Colour.BLUE: (0.11, 0.11, 0.7),
}


def main():
    odd, rng = OddSet.of(SEED, odd=False).tinted(TINTS), np.random.default_rng(SEED)
    for number, step in enumerate(guide.steps(COLOURS), 1):
        (FOLDER / f"step-{number}.jpg").write_bytes(odd.jpeg(rng, laid_out(rng, step.things)))
    for name in ("game-1", "game-2"):
        (FOLDER / f"{name}.jpg").write_bytes(odd.jpeg(rng, scene := odd.game(rng)))
        (FOLDER / f"{name}.truth.json").write_text(json.dumps(truth_of(scene, odd.camera)))
        (FOLDER / f"{name}.camera.json").write_text(json.dumps(odd.camera.to_json()))


if __name__ == "__main__":
    main()

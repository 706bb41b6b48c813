import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from training.train.whole_koans import Outcome, best_weights, outcomes
from vision.pipeline.doubt.whole_koan import WEIGHTS, Weights, chance_of_none_behind, corrected


@pytest.mark.parametrize("error", [Weights(0, 0, 0), Weights(0.7, 0.6, 0.25)], ids=["honest", "out"])
def test_the_weights_move_by_as_much_as_the_chances_are_out(error):
    rng, found = np.random.default_rng(0), []
    for chance, axes, hidden in zip(
        rng.uniform(0.8, 0.99, 8000), rng.integers(1, 5, 8000), rng.choice([0, 0.5], 8000), strict=True
    ):
        true = corrected(chance, axes, error) * chance_of_none_behind(hidden, error)
        found.append(Outcome(float(chance), int(axes), float(hidden), rng.random() < true))
    assert (abs(np.subtract(best_weights(found), WEIGHTS) - error) < (0.2, 0.2, 0.04)).all()


def test_a_koan_counts_as_wrong_once_its_label_says_otherwise(tmp_path):
    for path in (Path(__file__).parents[2] / "benchmarks/tables").glob("00.*"):
        shutil.copy(path, tmp_path)
    assert any(each.is_right for each in outcomes(tmp_path))
    label = tmp_path / "00.truth.json"
    label.write_text(re.sub(r'"colour": "\w+"', '"colour": "black"', label.read_text()))
    assert {each.is_right for each in outcomes(tmp_path)} == {False}

"""The shipped networks, on rendered pictures from a camera in the hand. These need the training extra."""

import numpy as np
import pytest

pytest.importorskip("torch")

from training.datasets.tables import write_table
from vision.evaluation.labels import labelled_pictures
from vision.pipeline.viewpoint.estimate import estimate_view
from vision.reader import Reader


@pytest.mark.parametrize("number", range(4, 8))
def test_a_few_pieces_are_not_taken_for_another_size(tmp_path, number):
    write_table(tmp_path, 4, number, "snapshot")
    [labelled], reader = labelled_pictures(tmp_path), Reader()
    picture, camera = labelled.load()
    estimate, _ = estimate_view(reader.finder, reader.network, picture.rgb, None)
    middle = np.divide(camera.size_px, 2)
    scale, true_scale = (each.px_per_mm(each.at_height(middle)) for each in (estimate, camera))
    assert scale == pytest.approx(true_scale, rel=0.12)

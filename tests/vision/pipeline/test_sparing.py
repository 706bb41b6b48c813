"""What the networks are spared: bare or ignored parts of the table."""

from pathlib import Path

import numpy as np
import pytest

from calibration.camera import Camera
from vision.networks.encoding import Mark
from vision.pictures import decode_picture
from vision.pipeline.classify import classify
from vision.pipeline.find import scan, scan_at_zoom
from vision.pipeline.window import window
from vision.reader import Reader

TABLE = Path(__file__).parents[3] / "companion/demo/pine.jpg"


@pytest.fixture(scope="module")
def table():
    reader, rgb = Reader(), decode_picture(TABLE.read_bytes()).rgb
    camera = Camera.parse(TABLE.with_suffix(".camera.json").read_text())
    return reader, rgb, camera, scan(reader.finder, rgb, camera).spots


class Counted:
    def __init__(self, network):
        self.network, self.pixels, self.sizes = network, 0, []

    def run(self, rgb, **others):
        self.pixels += rgb[..., 0].size
        self.sizes.append(len(rgb))
        return self.network.run(rgb, **others)


@pytest.mark.parametrize(("level", "mark"), [(235, (235, 235, 222)), (235, (248, 248, 248)), (20, (18, 20, 20))])
def test_the_faintest_thing_on_a_bare_table_is_scanned_with_a_margin(level, mark):
    small = np.full((400, 700, 3), level, np.uint8)
    assert window(small, 1, None) is None
    small[200:210, 300:310] = mark
    assert window(small, 1, None) == (slice(128, 288), slice(224, 384))
    assert window(small, 0.5, lambda pixels: pixels[:, 0] > 500) is None


def test_ignoring_most_of_the_table_spares_the_finder_and_finds_the_same_in_the_rest(table):
    reader, rgb, camera, spots = table
    centre = camera.at_height(next(spot for spot in spots if spot.mark is Mark.AXIS).pixel)

    def ignored(points_mm):
        return np.abs(points_mm - centre)[..., :2].max(-1) > 50

    def kept(found):
        return np.array([[s.mark, s.heat, *s.pixel] for s in found if not ignored(camera.at_height(s.pixel))])

    whole, part = Counted(reader.finder), Counted(reader.finder)
    expected = kept(scan(whole, rgb, camera).spots)
    assert kept(scan(part, rgb, camera, ignored).spots) == pytest.approx(expected, abs=0.01)
    assert part.pixels < whole.pixels / 3


@pytest.mark.parametrize("zoom", [0.001, 0.016, 0.02, 0.3])
def test_a_thin_strip_can_be_scanned_at_any_zoom(table, zoom):
    strip = np.random.default_rng(0).integers(0, 256, (64, 3001, 3), np.uint8)
    assert all(spot.pixel[1] < 64 for spot in scan_at_zoom(table[0].finder, strip, zoom).spots)


def test_a_crop_and_its_mirror_image_count_alike(table):
    reader, rgb, camera, spots = table
    [both] = classify(reader.network, rgb, camera, [next(spot for spot in spots if spot.mark is Mark.AXIS)])
    tilt = np.arccos(-both.crop.rotation[2, 2])
    view = np.array([[np.sin(tilt), np.cos(tilt), 0]] * 2, np.float32)
    facts, _, _, cover, _ = reader.network.run(np.array([both.rgb, both.rgb[:, ::-1]]), view=view)
    assert both.facts[:5] == pytest.approx(facts.mean(0)[:5], abs=1e-3)
    assert both.cover == pytest.approx(1 / (1 + np.exp(-(cover[0] + cover[1, ..., ::-1]) / 2)), abs=1e-3)


@pytest.mark.parametrize("threads", [1, 2, 3])
@pytest.mark.parametrize("count", [0, 1, 7])
def test_a_prediction_is_the_same_in_any_batch(table, monkeypatch, threads, count):
    reader, rgb, camera, spots = table
    monkeypatch.setattr("vision.pipeline.classify.THREADS", threads)
    together = classify(network := Counted(reader.network), rgb, camera, spots[:count])
    assert [id(each.spot) for each in together] == [id(spot) for spot in spots[:count]]
    assert sum(network.sizes) == 2 * count
    for each in together[-1:]:
        [alone] = classify(reader.network, rgb, camera, [each.spot])
        assert np.array_equal(each.rgb, alone.rgb)
        assert each.facts == pytest.approx(alone.facts, abs=1e-3)

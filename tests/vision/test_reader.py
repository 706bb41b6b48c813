"""The shipped networks, on reference tables that they were not trained on."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from calibration.setup import Setup
from koan.errors import InputError
from koan.solid import rotation_by
from vision.evaluation.labels import labelled_pictures
from vision.evaluation.scoring import Scores, score
from vision.evaluation.timing import alone, without
from vision.networks.axis import axes_of
from vision.networks.encoding import Mark
from vision.pictures import Picture, decode_picture
from vision.pipeline.doubt.hiding import COVERED
from vision.pipeline.viewpoint import estimate
from vision.pipeline.viewpoint.staleness import MISFIT, STALE
from vision.reader import Reader, read_as_set_up
from vision.sources import Frame
from vision.table import Earlier, Followed, overlap
from vision.watching.watcher import Watcher

TABLES, CROWDED = (labelled_pictures(Path(__file__).parents[2] / "benchmarks" / name) for name in ("tables", "crowded"))


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.fixture(scope="module")
def corner():
    """The top left of a table, with its camera: a few koans, which are quick to read."""
    picture, camera = TABLES[3].load()
    return picture.rgb[:720, :1280], replace(camera, size_px=(1280, 720))


def bumped(camera, tilt_deg, distance):
    turned = camera.rotation @ rotation_by(np.radians([tilt_deg, 0, 0]))
    return replace(camera, rotation=turned, translation_mm=camera.translation_mm * distance)


def share(scores, figure):
    return scores.hits[figure] / scores.cases[figure]


@pytest.mark.parametrize(
    ("tables", "least", "most_wrong"),
    [
        (TABLES[:6], {"plain": 0.94, "stack": 0.88, "weird": 0.78, "nest": 0.6, "sure": 0.42, "among": 0.95}, 0),
        (CROWDED[:3], {"plain": 0.75, "stack": 0.86, "weird": 0.55, "nest": 0.5, "sure": 0.26, "among": 0.86}, 1),
    ],
    ids=["tidy", "crowded"],
)
def test_tables_are_read_as_well_as_the_model_card_says(reader, tables, least, most_wrong):
    """Each share is a koan or two under what these tables give."""
    scores = Scores()
    for labelled in tables:
        score(scores, labelled, reader.read(*labelled.load(), labelled.colours))
    others = {"sure": "koans sure and right", "among": "koans whose truth is a plausible reading"}
    for kind, limit in least.items():
        assert share(scores, others.get(kind, f"koans exact: {kind}")) >= limit, kind
    assert scores.hits["sure koans that are wrong"] <= most_wrong
    assert share(scores, "pieces found with the right colour and size") > 0.92
    assert share(scores, "reported pieces that are real") > 0.98
    assert min(share(scores, "koans told apart"), share(scores, "stones right")) > 0.96


def test_heaps_are_read_as_well_as_the_model_card_says_and_make_no_true_calibration_look_stale(reader):
    scores = Scores()
    for labelled in CROWDED[12:]:
        table = reader.read(*labelled.load(), labelled.colours)
        assert not any(STALE in seen.reading.flaws for seen in table.koans)
        score(scores, labelled, table)
    assert share(scores, "koans exact: heap") >= 0.45
    assert scores.hits["sure koans that are wrong"] == 0


def test_with_no_calibration_the_view_is_estimated_and_clear_koans_are_sure(reader):
    picture, camera = TABLES[1].load()
    table, middle = reader.read(picture), np.zeros(3)
    assert table.camera.px_per_mm(middle) == pytest.approx(camera.px_per_mm(middle), rel=0.04)
    assert table.camera.tilt_rad(middle) == pytest.approx(camera.tilt_rad(middle), abs=0.06)
    assert len(table.koans) >= 12
    scores = Scores()
    score(scores, TABLES[1], table)
    assert share(scores, "koans sure and right") > 0.25
    assert not scores.hits["sure koans that are wrong"]


def test_stones_give_the_scale_when_they_outvote_every_piece(reader, corner, monkeypatch):
    agreeing, (rgb, camera) = estimate.finder_spots, corner
    stones = (Mark.WHITE_STONE, Mark.BLACK_STONE)
    monkeypatch.setattr(estimate, "finder_spots", lambda *given: [s for s in agreeing(*given) if s.mark in stones])
    found, _ = estimate.estimate_view(reader.finder, reader.network, rgb, None)
    assert found.px_per_mm(np.zeros(3)) == pytest.approx(camera.px_per_mm(camera.at_height([640, 360])), rel=0.12)


@pytest.mark.parametrize("complaint", ["blurred", "too dark", "too small", "burnt out"])
def test_a_poor_picture_is_never_sure_and_says_why(reader, corner, complaint):
    rgb, camera = corner
    assert not any(complaint in flaw for seen in reader.read(Picture(rgb), camera).koans for flaw in seen.reading.flaws)
    if complaint == "too small":
        rgb, camera = cv2.resize(rgb, (480, 270), interpolation=cv2.INTER_AREA), camera.resized((480, 270))
    elif complaint == "burnt out":
        rgb = cv2.convertScaleAbs(rgb, alpha=2.2)
    else:
        rgb = cv2.GaussianBlur(rgb, (0, 0), 3.5) if complaint == "blurred" else rgb // 5
    koans = reader.read(Picture(rgb), camera).koans
    assert koans
    assert all(not seen.reading.sure and any(complaint in flaw for flaw in seen.reading.flaws) for seen in koans)


def test_a_koan_cut_by_the_frame_says_so(reader, corner):
    rgb, camera = corner
    whole = max(reader.read(Picture(rgb), camera).koans, key=lambda seen: (seen.box_px[2] < 1200, seen.box_px[2]))
    width = whole.box_px[2] - 8
    koans = reader.read(Picture(rgb[:, :width]), replace(camera, size_px=(width, 720))).koans
    cut = min(koans, key=lambda seen: np.abs(np.subtract(seen.box_px, whole.box_px)).sum())
    assert not any("cut by the edge" in flaw for flaw in whole.reading.flaws)
    assert any("cut by the edge" in flaw for flaw in cut.reading.flaws)


@pytest.mark.parametrize("shape", [(720, 1280), (64, 5000)])
def test_an_empty_table_has_no_koans(reader, corner, shape):
    bare = Picture(np.full((*shape, 3), (190, 160, 120), np.uint8))
    assert reader.read(bare).koans == reader.read(bare, corner[1].resized(shape[::-1])).koans == ()


def test_a_calibration_for_another_shape_is_refused(reader, corner):
    with pytest.raises(InputError, match="for pictures of 1280 × 720 pixels but this one is 1280 × 700"):
        reader.read(Picture(corner[0][:700]), corner[1])


def test_a_calibrated_picture_that_was_made_smaller_is_read_as_before(reader, corner):
    rgb, camera = corner
    smaller = Picture(cv2.resize(rgb, (1000, 563), interpolation=cv2.INTER_AREA))
    before, after = (reader.read(picture, camera) for picture in (Picture(rgb), smaller))
    assert (after.calibrated, after.camera.size_px, len(after.koans)) == (True, (1000, 563), len(before.koans))
    for old, new in zip(before.koans, after.koans, strict=True):
        assert np.array(new.box_px) * 1.28 == pytest.approx(old.box_px, abs=8)


def test_a_picture_of_too_many_pieces_is_refused_before_any_is_read(reader, corner):
    stages = []
    with pytest.raises(InputError, match="more than 3 pieces and stacks; take a closer one"):
        reader.read(Picture(corner[0]), corner[1], None, stages.append, most_axes=3)
    assert stages == []


@pytest.mark.parametrize(("tilt_deg", "distance", "is_stale"), [(0, 1, False), (3, 1, True), (0, 1.06, True)])
def test_the_pieces_show_that_a_calibration_has_gone_stale(reader, corner, tilt_deg, distance, is_stale):
    rgb, camera = corner
    koans = reader.read(Picture(rgb), bumped(camera, tilt_deg, distance))
    assert {STALE in seen.reading.flaws for seen in koans.koans} == {is_stale}


@pytest.mark.parametrize(("tilt_deg", "distance", "is_stale"), [(0, 1, False), (3, 1, True), (0, 0.95, True)])
def test_a_fixed_camera_judges_its_calibration_by_earlier_koans_too(reader, corner, tilt_deg, distance, is_stale):
    picture, camera = Picture(corner[0]), corner[1]
    newest = min(reader.read(picture, camera).koans, key=lambda seen: len(seen.reading.koan))
    asked = []

    def read(picture, setup, within, ignored, earlier):
        asked.append(within)
        return read_as_set_up(reader, picture, setup, None, within=within, ignored=ignored, earlier=earlier)

    watcher = Watcher(Setup(bumped(camera, tilt_deg, distance)), read)
    for shown in (without(picture, camera, newest.reading.koan), picture):
        known = list(watcher.tracker.tracks)
        assert any(watcher.see(Frame.of(watcher.time_s + 0.1, shown)) for _ in range(40))
    [new] = (track for track in watcher.tracker.tracks if track not in known)
    assert [within is None for within in asked] == [True, False]
    assert (STALE in new.reading.flaws) == is_stale


def test_koans_that_fitted_earlier_do_not_vouch_for_a_camera_that_has_since_moved(reader, corner):
    picture, camera = Picture(corner[0]), corner[1]
    whole = reader.read(*TABLES[3].load())
    largest = max(reader.read(picture, camera).koans, key=lambda seen: len(axes_of(seen.reading.koan)))
    earlier = Earlier(misfits=whole.misfits)
    later = reader.read(picture, bumped(camera, 0, 1.1), within=[largest.box_px], earlier=earlier)
    assert later.koans and all({STALE, MISFIT} & set(seen.reading.flaws) for seen in later.koans)


def test_a_koan_of_one_or_two_axes_mostly_shows_by_itself_that_a_calibration_is_well_out(reader):
    picture, camera = TABLES[3].load()
    small = [seen for seen in reader.read(picture, camera).koans if len(axes_of(seen.reading.koan)) < 3]
    pictures = [decode_picture(alone(picture, seen)) for seen in small]

    def misfits(tilt_deg, distance):
        moved = bumped(camera, tilt_deg, distance)
        return sum(MISFIT in seen.reading.flaws for each in pictures for seen in reader.read(each, moved).koans)

    assert misfits(0, 1) == 0
    assert min(misfits(7, 1), misfits(0, 1.12)) > len(small) / 2


@pytest.mark.parametrize("colour", [(205, 150, 125), (70, 70, 80)], ids=["hand", "sleeve"])
def test_a_koan_with_a_piece_covered_is_not_sure(reader, corner, colour):
    rgb, camera = corner
    whole = max(reader.read(Picture(rgb), camera).koans, key=lambda seen: len(axes_of(seen.reading.koan)))
    middles = camera.project(np.array([axis.middle for axis in axes_of(whole.reading.koan)]))
    away = (middles[0] - middles.mean(0)) / np.linalg.norm(middles[0] - middles.mean(0))
    ends = (middles[0] + away * [[10], [200]]).astype(int).tolist()
    covered = reader.read(Picture(cv2.line(rgb.copy(), *ends, colour, 100, cv2.LINE_AA)), camera).koans
    rest = [seen for seen in covered if overlap(seen.box_px, whole.box_px)]
    assert rest and all(COVERED in seen.reading.flaws for seen in rest)
    assert COVERED not in whole.reading.flaws


def test_missing_weights_name_the_remedy(tmp_path):
    with pytest.raises(InputError, match="install Zendo Companion again"):
        Reader(tmp_path)


def test_part_of_a_table_is_read_as_it_is_in_the_whole(reader, corner):
    picture, camera = Picture(corner[0]), corner[1]
    whole = reader.read(picture, camera).koans
    assert len(whole) > 2
    for seen in whole:
        earlier = Earlier(followed=tuple(Followed(each.reading.koan) for each in whole if each is not seen))
        [alone] = reader.read(picture, camera, within=[seen.box_px], earlier=earlier).koans
        assert (alone.box_px, alone.marker, len(alone.reading.koan)) == (
            seen.box_px,
            seen.marker,
            len(seen.reading.koan),
        )
    assert reader.read(picture, camera, within=[]).koans == ()


def test_an_ignored_area_is_not_read(reader, corner):
    picture, camera = Picture(corner[0]), corner[1]
    first, *others = reader.read(picture, camera).koans
    places = np.array([solid.centre[:2] for solid in first.reading.koan.solids])

    def ignored(points):
        return np.linalg.norm(points[:, None, :2] - places, axis=2).min(1) < 35

    assert [each.box_px for each in reader.read(picture, camera, ignored=ignored).koans] == [o.box_px for o in others]

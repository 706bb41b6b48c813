from dataclasses import replace

import numpy as np
import pytest

from calibration.setup import Setup
from calibration.sheet.advice import advise
from calibration.sheet.bundle import Known
from calibration.sheet.calibrator import Calibrator
from calibration.sheet.detection import find_sheets
from calibration.sheet.guidance import Task
from calibration.sheet.lengths import measured
from calibration.sheet.solving import solve
from calibration.stones import StoneColours
from koan.errors import InputError
from tests.calibration import studio
from tests.calibration.studio import FOCAL_PX, PLACES, calibrated, error_mm
from training.fixtures.sheets import CAMERAS, Placement, follow, random_studio

PROPPED = Placement((20, 0), 0.6, np.radians(25))


@pytest.mark.parametrize(("name", "tilt"), [("module 3", 25), ("module 2", 1)])
def test_following_the_guidance_gives_a_millimetre_over_the_whole_picture(name, tilt):
    rng = np.random.default_rng(tilt)
    scene, calibrator = random_studio(rng, name, tilt, zoom=0.7), Calibrator(Known(CAMERAS[name][1] * 0.7))
    for _ in range(9):
        if (step := calibrator.step).task is not Task.DONE:
            rgb = scene.picture(rng, follow(rng, scene, step))
            calibrator = calibrator.adding(rgb, find_sheets(rgb))
    setup = calibrator.setup()
    assert calibrator.step.task is Task.DONE
    assert error_mm(setup.camera, scene.camera)[0] < setup.error_mm < 1


def test_one_sheet_is_exact_where_it_lies_and_admits_that_the_corners_are_not():
    calibrator = calibrated(PLACES[:1])
    found, [view] = calibrator.solution.camera, calibrator.views
    sides = np.linalg.norm(np.diff(found.at_height(view.pixels[[0, 7, 71]]), axis=0), axis=1)
    assert sides == pytest.approx([168, 192], abs=0.2)
    assert calibrator.solution.error_mm > max(1, error_mm(found, studio.camera())[0])
    assert calibrator.step.task is Task.MOVE
    assert "corner" in calibrator.step.text


def test_square_on_the_focal_length_needs_a_height_or_a_slanted_view():
    calibrator = calibrated(known=Known())
    assert (calibrator.step.task, calibrator.report()["focal_px"]) == (Task.PROP, None)
    with pytest.raises(InputError, match=r"square-on.*give the height"):
        calibrator.setup()
    propped = calibrator.adding(studio.picture(PROPPED), find_sheets(studio.picture(PROPPED)))
    assert propped.solution.flat == (True,) * 5 + (False,)
    for each in (propped, calibrator.knowing(Known(height_mm=503))):
        assert each.step.task is Task.DONE
        assert each.setup().camera.focal_px == pytest.approx(FOCAL_PX, rel=0.01)
        assert max(error_mm(each.setup().camera, studio.camera())) < 0.6


def test_a_tilted_camera_shows_its_own_focal_length():
    setup = calibrated(known=Known(), tilt_deg=25).setup()
    assert setup.camera.eye_mm[2] == pytest.approx(studio.camera(25).eye_mm[2], rel=0.03)


def test_a_height_that_contradicts_the_camera_is_left_out_and_reported():
    solution = calibrated(known=Known(FOCAL_PX, height_mm=800)).solution
    assert solution.camera.eye_mm[2] == pytest.approx(500, abs=15)
    assert [each.topic for each in advise(solution) if not each.fine] == ["Measures"]


def test_a_print_that_was_shrunk_to_fit_is_corrected_by_its_lines():
    uncorrected = calibrated(PLACES[1:], print_scale=(0.95, 0.96))
    assert error_mm(uncorrected.solution.camera, studio.camera())[0] > 10
    corrected = uncorrected.knowing(measured("171", "19.2 cm", None, FOCAL_PX))
    assert error_mm(corrected.solution.camera, studio.camera())[0] < 0.5


@pytest.mark.parametrize("first", [PROPPED, Placement((0, 0), lift_mm=12)], ids=["propped", "on a book"])
def test_a_sheet_that_was_not_on_the_table_does_not_become_the_table(first):
    solution = calibrated((first, *PLACES[1:])).solution
    assert solution.flat == (False, True, True, True, True)
    assert error_mm(solution.camera, studio.camera())[0] < 0.6


def test_a_corner_with_no_table_is_neither_asked_for_again_nor_counted():
    calibrator, asked = calibrated(PLACES[:1]), []
    while calibrator.step.task is Task.MOVE:
        asked.append(calibrator.step.place)
        calibrator = calibrator.skipping()
    assert len(asked) == len(set(asked)) >= 4
    assert calibrator.solution.error_mm < 1


def test_the_same_place_again_adds_nothing_and_another_size_is_refused():
    calibrator = calibrated(PLACES[:1])
    assert calibrator.adding(studio.picture((5, 5)), find_sheets(studio.picture((5, 5)))) is calibrator
    cut = studio.picture(PLACES[1])[:, :1000].copy()
    with pytest.raises(InputError, match="1000 × 720 pixels, but the first was 1152 × 720"):
        calibrator.adding(cut, find_sheets(cut))


def test_corners_that_fit_no_camera_are_refused():
    [view] = find_sheets(studio.picture((0, 0)))
    for pixels in (np.random.default_rng(0).permutation(view.pixels), view.pixels * 0):
        with pytest.raises(InputError):
            solve([replace(view, pixels=pixels)], Known())


@pytest.mark.parametrize(
    ("options", "topic", "words"),
    [
        ({}, None, None),
        ({"blur_px": 1.7}, "Focus", "soft"),
        ({"light": (0.12, 0.12, 0.12)}, "Light", "dark"),
        ({"light": (1.0, 0.65, 0.35)}, "Light", "coloured"),
        ({"distance_mm": 720}, "Height", "closer"),
        ({"distance_mm": 310}, "Height", "raise"),
        ({"tilt_deg": 48, "distance_mm": 330}, "Tilt", "48°"),
    ],
)
def test_the_advice_names_what_is_wrong_and_nothing_else(options, topic, words):
    faults = [each for each in advise(calibrated(PLACES[:1], **options).solution) if not each.fine]
    assert [each.topic for each in faults] == ([topic] if topic else [])
    assert all(words in each.text for each in faults)


@pytest.mark.parametrize("brightness", [0.8, 1.9], ids=["white patch", "white burnt out"])
def test_the_white_reference_takes_out_the_lamps_colour_and_follows_it_afterwards(brightness):
    setup = calibrated(PLACES[:1], light=tuple(brightness * np.array([1.15, 1, 0.75]))).setup()
    white_light = studio.picture().mean((0, 1))
    for lamp in [(1.15, 1.0, 0.75), (0.5, 0.5, 0.45)]:
        balanced = setup.balanced(studio.picture(light=lamp)).mean((0, 1))
        assert balanced / balanced[1] == pytest.approx(white_light / white_light[1], abs=0.02)


def test_calibrating_again_keeps_the_choices_and_the_tables_frame():
    earlier = Setup(studio.camera(), stones=StoneColours(black=(40, 75, 185)), mains_hz=60).ignoring((0, 0, 20, 100))
    setup = calibrated().setup(None, earlier)
    assert (setup.ignored, setup.stones, setup.mains_hz) == (earlier.ignored, earlier.stones, 60)
    assert setup.camera.at_height([100, 100]) == pytest.approx(earlier.camera.at_height([100, 100]), abs=0.5)
    assert find_sheets(np.dstack([setup.reference()] * 3)) == []

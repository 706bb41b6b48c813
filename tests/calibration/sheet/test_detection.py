import re

import cv2
import numpy as np
import pytest

from calibration.sheet import printing
from calibration.sheet.detection import find_sheets
from calibration.sheet.lengths import measured
from koan.errors import InputError
from tests.calibration import studio
from training.fixtures.sheets import Placement


@pytest.mark.parametrize(("paper", "points"), [("a4", (595.3, 841.9)), ("letter", (612, 792))])
def test_the_pdf_is_one_page_of_its_paper(paper, points):
    [box] = re.findall(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", printing.sheet_pdf(printing.Paper(paper)))
    assert list(map(float, box)) == pytest.approx(points, abs=0.1)


@pytest.mark.parametrize("paper", printing.Paper)
def test_the_print_is_to_scale_and_within_any_printers_margins(paper):
    page, (x, y) = np.asarray(printing.draw_sheet(paper)), printing.origin_mm(paper) * printing.PX_PER_MM
    margin = 8 * printing.PX_PER_MM
    assert (~page).sum() == (~page[margin:-margin, margin:-margin]).sum()
    across = np.flatnonzero(~page[round(y + 122.5 * printing.PX_PER_MM)])
    down = np.flatnonzero(~page[:, round(x - 96.5 * printing.PX_PER_MM)])
    assert (np.ptp(across), np.ptp(down)) == pytest.approx((180 * printing.PX_PER_MM, 200 * printing.PX_PER_MM), abs=4)

    scan = cv2.resize(page.astype(np.uint8) * 230, None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA)
    [view] = find_sheets(np.dstack([scan] * 3))
    assert view.pixels == pytest.approx((printing.CORNERS_MM * (1, -1) + printing.origin_mm(paper)) * 4 - 0.5, abs=0.02)


@pytest.mark.parametrize("turn", [0.3, 2.5])
def test_corners_are_placed_to_a_fraction_of_a_pixel_through_blur_and_noise(turn):
    [view] = find_sheets(studio.picture(Placement((40, 10), turn), tilt_deg=25, blur_px=1.3, noise=5, curl_mm=0))
    on_table = view.sheet_mm @ [1, 1j] * np.exp(1j * turn) + 40 + 10j
    truth = studio.camera(25).project(np.column_stack([on_table.real, on_table.imag, 0 * on_table.real]))
    assert len(truth) > 60
    assert (view.pixels - truth).mean(0) == pytest.approx([0, 0], abs=0.04)
    assert (view.pixels - truth).std() < 0.1


def test_a_corner_under_a_thumb_is_left_out():
    rgb = studio.picture((0, 0)).copy()
    [whole] = find_sheets(rgb)
    cv2.circle(rgb, (whole.pixels[30] + 14).astype(int).tolist(), 22, (210, 160, 130), -1)
    [view] = find_sheets(rgb)
    assert 66 < len(view.pixels) < 72
    assert np.linalg.norm(view.pixels[:, None] - whole.pixels, axis=2).min(1).max() < 0.15


def test_two_copies_are_two_views_and_a_bare_table_is_none():
    assert [len(view.pixels) for view in find_sheets(studio.picture((-150, 0), (150, 0)))] == [72, 72]
    assert find_sheets(studio.picture()) == []


def test_a_mirrored_picture_is_named_as_that():
    with pytest.raises(InputError, match="mirror"):
        find_sheets(studio.picture((0, 0))[:, ::-1].copy())


@pytest.mark.parametrize("typed", ["174.6", "174,6", " 17.46 CM ", "174.6mm", "6 7/8 in", '6-7/8"', "6.875 inches"])
def test_a_length_may_be_typed_in_many_ways(typed):
    known = measured(typed, None, None)
    assert (known.across_mm, known.down_mm) == pytest.approx((174.6, 194), abs=0.05)


@pytest.mark.parametrize(
    ("lengths", "complaint"),
    [
        (("18", None, None), "18 mm cannot be the line across.*give the unit"),
        (("200", "180", None), "swapped"),
        ((None, None, "60"), "60 mm cannot be the lens’s height"),
        ((None, None, "1,200"), "1.2 mm cannot be"),
        ((None, None, "two feet"), "not a length"),
        ((None, "nan", None), "not a length"),
        ((None, "-200", None), "not a length"),
        ((None, "7 1/0 in", None), "not a length"),
    ],
)
def test_a_length_that_cannot_be_right_is_refused(lengths, complaint):
    with pytest.raises(InputError, match=complaint):
        measured(*lengths)

import json
import math

import cv2
import numpy as np
import pytest

from calibration.camera import Camera
from koan.errors import InputError

OVERHEAD = {
    "image_size": [2000, 1000],
    "camera_matrix": [[1500, 0, 999.5], [0, 1500, 499.5], [0, 0, 1]],
    "dist_coeffs": [0, 0, 0, 0, 0],
    "rvec": [math.pi, 0, 0],
    "tvec": [0, 0, 600],
}
BENT = {**OVERHEAD, "dist_coeffs": [-0.12, 0.03, 0.001, -0.002, 0], "rvec": [2.7, 0.1, -0.05], "tvec": [10, -20, 650]}
POINTS = np.array([[0.0, 0, 0], [200, -120, 0], [-250, 90, 40]])


def test_an_overhead_camera_sees_the_table_to_scale():
    camera = Camera.from_json(OVERHEAD)
    assert camera.project(np.array([100.0, 40, 0])) == pytest.approx([999.5 + 250, 499.5 - 100])
    assert camera.eye_mm == pytest.approx([0, 0, 600])
    assert camera.px_per_mm(np.array([0, 0, 100.0])) == pytest.approx(3)
    assert math.degrees(camera.tilt_rad(np.array([600.0, 0, 0]))) == pytest.approx(45)


@pytest.mark.parametrize("data", [OVERHEAD, BENT])
def test_projection_is_opencvs_and_can_be_undone(data):
    camera = Camera.from_json(data)
    given = (np.array(data[key], float) for key in ("rvec", "tvec", "camera_matrix", "dist_coeffs"))
    pixels = camera.project(POINTS)
    assert pixels == pytest.approx(cv2.projectPoints(POINTS, *given)[0][:, 0])
    for pixel, point in zip(pixels, POINTS, strict=True):
        assert camera.at_height(pixel, point[2]) == pytest.approx(point, abs=0.02)


def test_resizing_keeps_pixel_centres_in_step():
    camera = Camera.from_json(BENT)
    assert camera.resized((500, 250)).project(POINTS) == pytest.approx((camera.project(POINTS) + 0.5) / 4 - 0.5)


def test_a_camera_made_to_look_at_a_point_shows_uprights_pointing_up():
    camera = Camera.looking_at((50, 20, 0), (300, -200, 400), 2.0, (101, 101))
    foot, tip = camera.project(np.array([[50.0, 20, 0], [50, 20, 10]]))
    assert foot == pytest.approx([50, 50])
    assert tip[0] == pytest.approx(50)
    assert tip[1] < 40


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_round_trips_however_it_was_saved(encoding):
    text = json.dumps(Camera.from_json(BENT).to_json(), indent=2).replace("\n", "\r\n")
    assert Camera.parse(text.encode(encoding)).project(POINTS) == pytest.approx(Camera.from_json(BENT).project(POINTS))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "not JSON"),
        (b"\xff\xd8\xff\xe0 a picture", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"tvec": [0, 0,\n600,]}', "not JSON at line 2"),
        (b"[1, 2]", "no usable image_size"),
        ({"tvec": None}, "no usable tvec"),
        ({"rvec": [1, "two", 3]}, "no usable rvec"),
        ({"tvec": [0, 0, math.nan]}, "no usable tvec"),
        ({"dist_coeffs": [0, 0]}, "no usable dist_coeffs"),
        ({"image_size": [0, 10]}, "not that of any camera"),
        ({"camera_matrix": [[0, 0, 0]] * 3}, "not that of any camera"),
        ({"tvec": [0, 0, 0.6]}, "in millimetres"),
        ({"rvec": [0, 0, 0]}, "does not look down"),
    ],
)
def test_a_bad_calibration_is_refused_with_the_cause(content, complaint):
    with pytest.raises(InputError, match=f"{complaint}.*use a calibration file"):
        Camera.parse(content if isinstance(content, bytes) else json.dumps(OVERHEAD | content))

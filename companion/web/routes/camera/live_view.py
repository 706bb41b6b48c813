"""The live view: a picture, and what is drawn over it."""

from typing import Any

import cv2
import numpy as np

from calibration.setup import Setup
from calibration.sheet import printing
from calibration.stones import find_stones
from companion.service.cameras.calibration import Session
from companion.web.drawings import data_uri
from koan.solid import Floats
from vision.pictures import Picture

#: The picture's width on the page, and that of the drawing's coordinates.
WIDTH = 960
_LIKELY = 0.48


def picture_uri(picture: Picture, setup: Setup | None) -> str:
    size = WIDTH, max(1, round(WIDTH * picture.size_px[1] / picture.size_px[0]))
    small = np.asarray(cv2.resize(picture.rgb, size, interpolation=cv2.INTER_AREA), np.uint8)
    bgr = cv2.cvtColor(setup.balanced(small) if setup else small, cv2.COLOR_RGB2BGR)
    return data_uri(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes())


def shapes(picture: Picture, session: Session | None, setup: Setup | None) -> dict[str, Any]:
    """The overlay: where the sheet has been and should go, or else the ignored areas and the stones found."""
    zoom = WIDTH / picture.size_px[0]

    def shape(pixels: Floats, label: object = "") -> dict[str, Any]:
        points = (np.reshape(pixels, (-1, 2)) * zoom).clip(-WIDTH, 3 * WIDTH)
        x, y = points.mean(0).round()
        return {"points": " ".join(f"{x:.0f},{y:.0f}" for x, y in points), "x": x, "y": y, "label": label}

    drawn: dict[str, Any] = {"height": round(picture.size_px[1] * zoom), "outlines": [], "stones": []}
    if session:
        calibrator = session.calibrator
        target = session.calibrator.step.outline_px
        drawn["outlines"] += [("taken", shape(view.at(printing.OUTLINE_MM), "✓")) for view in calibrator.views]
        drawn["outlines"] += [("seen", shape(view.at(printing.OUTLINE_MM))) for view in session.in_view]
        drawn["outlines"] += [] if target is None else [("target", shape(target, "Next"))]
    elif setup and setup.camera.size_px == picture.size_px:
        for number, area in enumerate(setup.ignored, 1):
            drawn["outlines"].append(("ignored", shape(setup.camera.project(np.pad(area, ((0, 0), (0, 1)))), number)))
        if setup.stones.chosen:
            found = find_stones(setup.balanced(picture.rgb), setup.camera, setup.stones)
            kept = (each for each in found if not setup.ignores(setup.camera.at_height(each.pixel)))
            drawn["stones"] = [shape(each.pixel, each.stone) for each in kept if each.confidence >= _LIKELY]
    return drawn

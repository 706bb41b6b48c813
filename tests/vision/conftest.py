import cv2
import numpy as np
import pytest

from calibration.camera import Camera
from koan.solid import EDGES
from vision.networks import encoding as enc
from vision.networks.axis import Posture
from vision.networks.encoding import Mark
from vision.pipeline.classify import Prediction
from vision.pipeline.crop import crop_camera
from vision.pipeline.find import Spot


@pytest.fixture
def camera():
    return Camera.looking_at((0, 0, 0), (60, -250, 600), 2.5, (2000, 1200))


@pytest.fixture
def sight(camera):
    """What a faultless reader would give for an axis, except that its first guess at the place is 2 mm out."""

    def prediction(axis, heat=0.9, doubts=()):
        spot = Spot(
            Mark.HOOKED if axis.posture is Posture.HOOKED else Mark.AXIS,
            camera.project(axis.middle) + 3,
            heat,
            2.5,
            np.zeros(2),
        )
        crop, facts = crop_camera(camera, spot.pixel), np.zeros(enc.FACT_CHANNELS)
        sizes, colours = (facts[part].reshape(enc.SLOTS, -1) for part in (enc.SLOT_SIZES, enc.SLOT_COLOURS))
        facts[axis.posture], facts[enc.CARRIES] = 20, -20
        sizes[len(axis.solids) :, enc.NO_PIECE] = 20
        for slot, solid in enumerate(reversed(axis.solids)):
            sizes[slot, enc.SIZES.index(solid.size)] = colours[slot, enc.COLOURS.index(solid.colour)] = 20
        for slot, rival in doubts:
            logits, words = (sizes, enc.SIZES) if rival in enc.SIZES else (colours, enc.COLOURS)
            logits[slot, words.index(rival)] = 19
        ends = crop.project(np.array([axis.top.tip, axis.foot.base])) - (enc.CROP_PX - 1) / 2
        facts[enc.POINTS] = (ends + np.array([2.5, -2.5])).ravel() / enc.POINT_UNIT_PX
        facts[enc.DIRECTION] = crop.rotation @ axis.top.axis

        top, foot = ((crop.project(each.vertices) + 0.5) * 4 - 0.5 for each in (axis.top, axis.foot))
        lines = []
        for edges in (top[EDGES[:4]], foot[EDGES[:4]], top[EDGES[4:]]):
            canvas = np.full((enc.CROP_PX * 4,) * 2, 255, np.uint8)
            cv2.polylines(canvas, list(edges.round().astype(np.int32)), False, 0)
            cells = cv2.distanceTransform(canvas, cv2.DIST_L2, 5) / 4 / enc.LINE_STRIDE
            lines.append(
                cv2.resize(np.exp(-(cells**2) / (2 * enc.LINE_WIDTH**2)), (enc.CROP_PX // enc.LINE_STRIDE,) * 2)
            )
        cover = np.zeros((enc.COVER_CHANNELS, enc.CROP_PX, enc.CROP_PX))
        for solid in axis.solids:
            outline = cv2.convexHull(crop.project(solid.vertices).round().astype(np.int32))
            size = enc.COVER_SIZES.start + enc.SIZES.index(solid.size)
            posture = enc.COVER_SIZES.stop + (axis.posture if solid is axis.top else Posture.NONE)
            for channel in (enc.COLOURS.index(solid.colour), size, posture):
                cv2.fillConvexPoly(cover[channel], outline, 1)
        if any(slot and rival in enc.SIZES for slot, rival in doubts):
            cover[enc.COVER_SIZES.stop + Posture.NONE] = 0.27 * cover.max(0)
        return Prediction(
            spot,
            crop,
            np.zeros((enc.CROP_PX, enc.CROP_PX, 3), np.uint8),
            facts,
            np.array(lines, float),
            np.array([cv2.resize(each, (14, 14), interpolation=cv2.INTER_AREA) for each in cover]),
            carried=20,
            marks=np.full((2, 28, 28), heat),
        )

    return prediction

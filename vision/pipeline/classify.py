"""Runs the reader network on a crop around each axis."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, wraps
from itertools import chain, islice
from typing import Any, TypeVar, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.camera import Bitmap, Camera
from koan.solid import Floats, Solid
from koan.words import Colour
from vision.networks import encoding as enc
from vision.networks.encoding import Mark
from vision.networks.runner import Network, Tensor
from vision.networks.threads import THREADS, in_background
from vision.pipeline.corrections import Correction
from vision.pipeline.crop import crop_camera, view_input, warp
from vision.pipeline.find import Spot

_Function = TypeVar("_Function", bound=Callable[..., object])

#: A first prediction takes a crop and its mirror image.
CROPS_PER_PREDICTION = 2
_CROPS_PER_BATCH = 4  # Larger batches are hardly faster, and take more memory.
_CENTRE_PX = (enc.CROP_PX - 1) / 2
_MARK_CELLS = enc.CROP_PX // enc.MARK_STRIDE
_FAINTEST_LINE = 0.1
_MOST_POINTS = 300
# Lines are two or three cells wide, so the cells of one colour of a chessboard are enough.
_CHESSBOARD = np.indices((len(enc.Line), *[enc.CROP_PX // enc.LINE_STRIDE] * 2)).sum(0).ravel() % 2 == 0


@dataclass(frozen=True)
class Prediction:
    """The reader network's outputs for one crop. `facts` is raw, and `lines` are its edge maps, from 0 to 1.

    `cover` has coarse maps of where it saw each kind of piece. For a hooked piece, `carried` is the reader's
    logit that the axis beneath it carries one. `marks` are its heat maps of every axis in the crop.
    A checker adds its `correction`.
    """

    spot: Spot
    crop: Camera
    rgb: Bitmap
    facts: Floats
    lines: Floats
    cover: Floats
    marks: Floats
    carried: float = 0.0
    correction: Correction | None = None
    #: The shapes that have been fitted to its `lines`. A copy that is given other sizes or colours shares them.
    fits: dict[object, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def ends_px(self) -> Floats:
        """(2, 2): the top's tip and the foot's base, in the crop."""
        return self.facts[enc.POINTS].reshape(2, 2) * enc.POINT_UNIT_PX + _CENTRE_PX

    @cached_property
    def middle_px(self) -> Floats:
        return np.asarray((self.ends_px[0] + self.ends_px[1]) / 2)

    @cached_property
    def own_heat(self) -> float:
        """How strongly the reader marks an axis of the kind asked for, where it puts this one's middle."""
        x, y = (min(max(int((at + 0.5) // enc.MARK_STRIDE), 1), _MARK_CELLS - 2) for at in self.middle_px.tolist())
        return float(self.marks[self.spot.mark, y - 1 : y + 2, x - 1 : x + 2].max())

    @cached_property
    def direction(self) -> Floats:
        """(3,): the axis's unit direction in the table's frame."""
        direction = self.facts[enc.DIRECTION] @ self.crop.rotation
        return np.asarray(direction / max(float(np.linalg.norm(direction)), 1e-9))

    @cached_property
    def covered(self) -> Floats:
        """A coarse map of where the reader saw any piece at all."""
        return np.asarray(np.minimum(self.cover[enc.COVER_SIZES].sum(0), 1))

    @cached_property
    def line_points(self) -> NDArray[np.float32]:
        """(4, n): the line, x, y and weight of each point that the reader drew, by line. The weights sum to 1."""
        strengths = self.lines.ravel()
        chosen = np.flatnonzero((strengths > _FAINTEST_LINE) & _CHESSBOARD)
        chosen = np.sort(chosen[np.argsort(-strengths[chosen])[:_MOST_POINTS]])
        lines, rows, columns = np.unravel_index(chosen, self.lines.shape)
        x, y = (np.array([columns, rows]) + 0.5) * enc.LINE_STRIDE - 0.5
        weights = strengths[chosen] ** 2
        return np.array([lines, x, y, weights / max(float(weights.sum()), 1e-9)], np.float32)

    def strength_at(self, cells: NDArray[np.float32]) -> float:
        """The mean of the line maps at (lines, n, m, 2) places in them."""
        samples = (
            cv2.remap(line, at[..., 0], at[..., 1], cv2.INTER_LINEAR)
            for line, at in zip(self.lines, cells, strict=True)
        )
        return sum(cv2.mean(each)[0] for each in samples) / len(cells)

    @cached_property
    def memo(self) -> dict[object, Any]:
        """What has been worked out from this prediction alone, so that it need not be again."""
        return {}

    def outline(self, solid: Solid) -> Floats:
        """The share of each cell of the cover maps that a piece lies in."""
        if (outline := self.memo.get(key := (solid.size, solid.pose))) is None:
            within = np.zeros((enc.CROP_PX // 2,) * 2, np.uint8)
            corners = (self.crop.project(solid.vertices) * 8 - 4).astype(np.int32)
            cv2.fillConvexPoly(within, cv2.convexHull(corners), 255, shift=4)
            outline = self.memo[key] = cv2.resize(within, self.cover.shape[1:], interpolation=cv2.INTER_AREA) / 255
        return outline

    def cover_of(self, solid: Solid) -> Floats:
        """For each kind of piece, how much of the outline of this one the reader saw that kind in, from 0 to 1."""
        within = self.outline(solid).ravel()
        return np.asarray(self.cover.reshape(len(self.cover), -1) @ within / max(within.sum(), 1e-9))

    def peaks(self, mark: Mark, faintest: float) -> tuple[Floats, Floats]:
        """The heat and the (n, 2) place in the crop of each of the reader's marks of one kind."""
        if (heat := self.marks[mark]).max() <= faintest:
            return np.zeros(0), np.zeros((0, 2))
        rows, columns = np.nonzero((heat > faintest) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8))))
        return heat[rows, columns], (np.array([columns, rows]).T + 0.5) * enc.MARK_STRIDE - 0.5


def remembered(function: _Function) -> _Function:
    """Makes a function of a prediction, and perhaps of some colours, work out each result once. Do not change it."""

    @wraps(function)
    def recall(prediction: Prediction, *colours: Sequence[Colour]) -> object:
        if (key := (function, *map(tuple, colours))) not in prediction.memo:
            prediction.memo[key] = function(prediction, *colours)
        return prediction.memo[key]

    return cast(_Function, recall)


def classify(network: Network, rgb: Bitmap, camera: Camera, spots: Sequence[Spot]) -> list[Prediction]:
    """One prediction for each spot: the mean of the reader's outputs on the crop and on its mirror image."""
    return list(start_classifying(network, rgb, camera, spots))


def start_classifying(
    network: Network, rgb: Bitmap, camera: Camera, spots: Sequence[Spot], is_mirrored: bool = True
) -> Iterator[Prediction]:
    """As `classify`, but it returns while the network still runs, and waits only when a prediction is asked for.

    Unless each crop `is_mirrored` too, that is half the work.
    """
    count = CROPS_PER_PREDICTION if is_mirrored else 1
    crops = [crop_camera(camera, spot.pixel) for spot in spots]
    images: list[Bitmap] = []

    def inputs() -> Iterator[tuple[Bitmap, tuple[float, ...]]]:
        for crop, spot in zip(crops, spots, strict=True):
            images.append(image := warp(rgb, camera, crop))
            view = view_input(crop, spot.query)
            yield from ((image, view), (np.asarray(cv2.flip(image, 1), np.uint8), view))[:count]

    waiting = inputs()
    batches = (zip(*islice(waiting, size), strict=True) for size in _batch_sizes(count * len(spots)))
    runs = (partial(network.run, np.array(batch), view=np.array(views, np.float32)) for batch, views in batches)
    outputs = chain.from_iterable(zip(*each, strict=True) for each in in_background(runs))
    # Each prediction takes the next outputs.
    return map(_prediction, spots, crops, images, *[outputs] * count)


def _batch_sizes(crops: int) -> list[int]:
    """Sizes that keep every thread busy until the last has finished."""
    batches = min(crops, THREADS * math.ceil(crops / (THREADS * _CROPS_PER_BATCH)))
    return [(crops + number) // batches for number in reversed(range(batches))]


def _unmirrored(outputs: Sequence[Tensor]) -> Sequence[Tensor]:
    facts, lines, embedding, cover, marks = outputs
    facts[[enc.POINTS.start, enc.POINTS.start + 2, enc.DIRECTION.start]] *= -1
    return facts, lines[..., ::-1], embedding, cover[..., ::-1], marks[..., ::-1]


def _prediction(
    spot: Spot, crop: Camera, rgb: Bitmap, plain: Sequence[Tensor], *mirrored: Sequence[Tensor]
) -> Prediction:
    facts, lines, _, cover, marks = map(np.array, zip(plain, *map(_unmirrored, mirrored), strict=True))
    mean_cover, mean_marks = _chances(cover.mean(0)), _chances(marks.mean(0))
    return Prediction(spot, crop, rgb, facts.mean(0, float), _chances(lines).mean(0), mean_cover, mean_marks)


def _chances(logits: Tensor) -> Floats:
    """The logistic function, short of 0 and 1. SciPy's takes several times as long."""
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 15))))

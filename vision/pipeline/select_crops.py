"""Decides where the reader network looks: at each axis, at what may be on or under one, and again where in doubt."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from calibration.camera import Bitmap, Camera
from koan.solid import Floats
from koan.words import Colour
from vision.networks import encoding as enc
from vision.networks.axis import Posture
from vision.networks.encoding import Mark
from vision.networks.runner import Network
from vision.pipeline import decode
from vision.pipeline.checkers import checked_shape
from vision.pipeline.classify import CROPS_PER_PREDICTION, Prediction, start_classifying
from vision.pipeline.find import Spot
from vision.pipeline.grouping.gaps import connected_sets

#: Second crops stop once a koan has had this many crops, which keeps it under 4 GFLOP.
CROPS_PER_KOAN = 14
# A checker's work on an axis counts as this many.
_CROPS_PER_CHECK = 0.3
#: A full Pyramid Arcade set has 90 pieces. Past this many marks, the faintest are left out.
MAX_AXES = 150
# A hooked piece's middle is within this distance of the tip that carries it, or of the middle of what it lies across.
_HOOK_REACH_MM = 20.0
# The logits of "carries" at which a hooked piece is looked for: where the finder marked one, and where it did not.
_CARRIES_MARKED, _CARRIES_UNMARKED = -5.0, -2.5
_UNMARKED_HEAT = 0.15
# One of the reader's own marks is looked at if it is this strong, and this far from any other.
_FAINTEST = 0.22
_SAME_MM = 6.0
_CLUSTER_MM = 75.0
# A support is looked for under a piece that is this likely to lean, unless one is plainly seen this near to it.
_MAY_LEAN = 0.1
_PLAINLY_SEEN = 0.95
_SUPPORT_SEEN_MM = 20.0
# Fewer second crops than this are over too soon for other work to be worth beginning.
_TIME_TO_SPARE = 2


def predict_axes(
    network: Network,
    rgb: Bitmap,
    camera: Camera,
    spots: Sequence[Spot],
    colours: Sequence[Colour],
    meanwhile: Callable[[Sequence[Prediction]], None] = lambda final: None,
) -> list[Prediction]:
    """A prediction for everything that may be an axis.

    While the network runs for the last time, `meanwhile` is given those that will not change.
    """

    def look(wanted: Sequence[Spot]) -> Iterator[Prediction]:
        for each in start_classifying(network, rgb, camera, wanted):
            decode.doubt(each, colours)  # It is decoded now, while the network is busy with the next.
            yield each

    predictions = list(look([spot for spot in spots if spot.mark is Mark.AXIS][:MAX_AXES]))
    predictions += look(_overlooked(predictions, spots, Mark.AXIS, camera))
    # The finder often marks a hooked piece as an axis like any other, which the reader then denies.
    denied = [
        replace(each.spot, mark=Mark.HOOKED) for each in predictions if each.spot.heat > 0.3 > decode.presence(each)
    ]
    marked = [spot for spot in spots if spot.mark is Mark.HOOKED]
    marked += _overlooked(predictions, marked, Mark.HOOKED, camera)
    hooks = _hooks(predictions, marked + denied, camera)
    seen = start_classifying(network, rgb, camera, [spot for spot, _ in hooks])
    predictions += [replace(each, carried=carried) for each, (_, carried) in zip(seen, hooks, strict=True)]
    predictions += look(_beneath(predictions, camera))

    chosen = _worth_another_crop(predictions, camera, colours)
    centred = [replace(predictions[i].spot, pixel=_middle_px(predictions[i], camera)) for i in chosen]
    seconds = start_classifying(network, rgb, camera, centred, is_mirrored=False)
    for done, (index, second) in enumerate(zip(chosen, seconds, strict=True), 1):
        # The classes are pooled. The geometry is the second crop's alone, as it is measured in that crop.
        facts = second.facts.copy()
        facts[: enc.POINTS.start] += 0.55 * (predictions[index].facts - facts)[: enc.POINTS.start]
        predictions[index] = replace(second, facts=facts, carried=predictions[index].carried)
        if done == len(chosen) // 2 >= _TIME_TO_SPARE:
            meanwhile([each for number, each in enumerate(predictions) if number not in chosen[done:]])
    return predictions


def _in_picture(prediction: Prediction, crop_pixel: Floats, camera: Camera) -> Floats:
    return camera.project(prediction.crop.eye_mm + prediction.crop.rays(crop_pixel))


def _middle_px(prediction: Prediction, camera: Camera) -> Floats:
    return _in_picture(prediction, prediction.middle_px, camera)


def _scale(prediction: Prediction, camera: Camera) -> float:
    """The picture's pixels to a millimetre, about the crop."""
    crop = prediction.crop
    return camera.px_per_mm(crop.eye_mm + crop.rotation[2] * (crop.focal_px / enc.CROP_PX_PER_MM))


def _overlooked(predictions: Sequence[Prediction], tried: Sequence[Spot], mark: Mark, camera: Camera) -> list[Spot]:
    """The reader's own marks where nothing has been tried. The finder loses some pieces beside or beneath others."""
    taken = [spot.pixel.tolist() for spot in tried if spot.mark is mark]
    peaks: list[tuple[float, list[float], Prediction]] = []
    for each in predictions:
        heats, places = each.peaks(mark, _FAINTEST)
        if each.spot.mark is mark or len(heats):
            middle, *pixels = _in_picture(each, np.vstack([each.middle_px, places]), camera).tolist()
            taken += [middle] * (each.spot.mark is mark and decode.presence(each) > 0.5)
            peaks += zip(heats.tolist(), pixels, repeat(each))
    found = []
    width, height = camera.size_px
    for _, pixel, each in sorted(peaks, key=lambda peak: -peak[0]):
        nearest_px = min(map(math.dist, taken, repeat(pixel)), default=math.inf)
        if 0 < pixel[0] < width and 0 < pixel[1] < height and nearest_px > _SAME_MM * _scale(each, camera):
            taken.append(pixel)
            found.append(replace(each.spot, mark=mark, pixel=np.array(pixel), heat=_UNMARKED_HEAT))
    return found[:MAX_AXES]


def _hooks(predictions: Sequence[Prediction], marked: Sequence[Spot], camera: Camera) -> list[tuple[Spot, float]]:
    """Where to look for hooked pieces, each with the logit that the axis beneath carries one."""
    found: list[tuple[Spot, float]] = []
    for each in sorted(predictions, key=lambda each: -each.facts[enc.CARRIES]):
        carries = float(each.facts[enc.CARRIES])
        if carries < _CARRIES_MARKED or decode.presence(each) < 0.1:
            continue
        tip_px, middle_px = _in_picture(each, np.array([each.ends_px[0], each.middle_px]), camera)
        reach_px = _HOOK_REACH_MM * _scale(each, camera)
        near = [spot for spot in marked if min(math.dist(spot.pixel, at) for at in (tip_px, middle_px)) < reach_px]
        if not near and carries > _CARRIES_UNMARKED:
            near = [replace(each.spot, mark=Mark.HOOKED, pixel=tip_px, heat=_UNMARKED_HEAT)]
        found += [(spot, carries) for spot in near[:2] if all(spot is not other for other, _ in found)]
    return found


def _beneath(predictions: Sequence[Prediction], camera: Camera) -> list[Spot]:
    """Where to look for supports. A piece that leans across another shares its mark, and hides much of it."""

    def chance(each: Prediction, *postures: Posture) -> float:
        return decode.presence(each) * sum(p for p, shape in decode.shapes(each) if shape.posture in postures)

    found: list[Spot] = []
    for each in (each for each in predictions if chance(each, Posture.LEANING) > _MAY_LEAN):
        pixel = _middle_px(each, camera)
        px_per_mm = _scale(each, camera)
        is_seen = any(
            math.dist(pixel, _middle_px(other, camera)) < _SUPPORT_SEEN_MM * px_per_mm
            and chance(other, Posture.UPRIGHT, Posture.FLAT) > _PLAINLY_SEEN
            for other in predictions
            if math.dist(pixel, other.spot.pixel) < _CLUSTER_MM * px_per_mm
        )
        if not is_seen and all(math.dist(pixel, other.pixel) > _SAME_MM * px_per_mm for other in found):
            found.append(replace(each.spot, pixel=pixel, heat=_UNMARKED_HEAT, is_support=True))
    return found


def _worth_another_crop(predictions: Sequence[Prediction], camera: Camera, colours: Sequence[Colour]) -> list[int]:
    """The most doubtful or badly centred predictions of each cluster, as far as its share of crops goes."""
    if not predictions:
        return []
    needs = []
    for each in predictions:
        off_centre = math.dist(each.middle_px, [enc.CROP_PX / 2] * 2) > 2 * enc.CROP_PX_PER_MM
        needs.append(decode.doubt(each, colours) + 0.03 * off_centre * decode.presence(each))
    places = camera.at_height([each.spot.pixel for each in predictions], enc.CROP_HEIGHT_MM)
    chosen = []
    for cluster in connected_sets(np.linalg.norm(places[:, None] - places, axis=2) < _CLUSTER_MM):
        used = sum(CROPS_PER_PREDICTION + _CROPS_PER_CHECK * bool(checked_shape(predictions[i])) for i in cluster)
        spare = max(0, int(CROPS_PER_KOAN - used))
        chosen += [i for i in sorted(cluster, key=needs.__getitem__, reverse=True)[:spare] if needs[i] > 0.02]
    return chosen

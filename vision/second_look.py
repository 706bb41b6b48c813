"""Weighs a koan's alternatives against a second photograph of it, taken by hand from another side.

The two views' layouts are not compared, since a phone's is only estimated. What each axis is made of is: the side
shows what is in a stack or a nest, and what stands behind or beneath a piece.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from calibration.camera import Camera
from koan.errors import InputError
from koan.geometry import derive
from koan.reading import LEAST_SURE, Alternative, Reading
from koan.solid import Pose, Solid
from koan.words import Colour
from vision.matching import cheapest_pairs
from vision.networks import encoding as enc
from vision.networks.axis import Axis, Posture, axes_of
from vision.networks.encoding import Mark
from vision.pictures import Picture
from vision.pipeline import decode
from vision.pipeline.candidates import koans_of, resolve
from vision.pipeline.classify import Prediction, classify
from vision.pipeline.decode import Description
from vision.pipeline.doubt.alternatives import MOST_ALTERNATIVES, with_own_flaws
from vision.pipeline.find import find
from vision.pipeline.fit import coloured, template
from vision.pipeline.select_crops import predict_axes
from vision.pipeline.viewpoint.estimate import estimate_view
from vision.reader import Reader, reduced

DISAGREEMENT = "The second photo shows something else than the first; check every piece."
# A picture with no calibration can be out by a whole size. Each scale is tried, with its chance.
_SCALES = ((1.0, 0.6), (1.33, 0.2), (0.75, 0.2))
# The chance that a view misses an axis, sees one of another koan or none, or is wrong about one while seeming sure.
_MISSED, _STRAY, _MISREAD = 0.1, 0.05, 0.004
# What the first view left unforeseen is at least this, and each new idea gets this share of it.
_LEAST_UNFORESEEN, _IDEA_SHARE, _IDEAS = 0.01, 0.25, 2
# The same network reads both views of the same plastic, so they share mistakes. These are the powers of the odds that
# count: those of a second view that differs from the first, and those of the less sure of two that agree.
_INDEPENDENCE, _LESS_SURE = 0.7, 0.15
# Two views settle questions, but are wrong together too often to make a koan sure.
_MOST_LIKELY = LEAST_SURE - 0.01
_MOST_AXES = 10
# The views disagree if the reading explains the second less well than this, as when that shows one more axis.
_AGREEMENT = 1.5 * _STRAY


@dataclass(frozen=True)
class SecondView:
    """The second photograph, as read at one scale."""

    chance: float
    predictions: Sequence[Prediction]
    colours: Sequence[Colour]

    def pairs(self, things: Sequence[Description]) -> tuple[float, list[tuple[int, int]]]:
        """How likely this view is of such axes, and which (axis, prediction) are the same."""
        there = np.array([decode.presence(each) for each in self.predictions])
        alike = np.exp([[decode.log_chance(s, thing, self.colours) for s in self.predictions] for thing in things])
        unmatched = np.log(1 - there + _STRAY)
        gains = np.maximum(np.log((alike + _MISREAD) * there) - unmatched - math.log(_MISSED), 0)
        pairs = cheapest_pairs(-gains)
        total = sum(gains[pair] for pair in pairs) + unmatched.sum() + len(things) * math.log(_MISSED)
        return self.chance * math.exp(total), pairs

    def ideas(self, prediction: int) -> list[Description]:
        """What this view alone takes an axis for, likeliest first."""
        seen, found = self.predictions[prediction], []
        for chance, shape in decode.shapes(seen)[:_IDEAS]:
            slots = decode.slot_colours(seen, self.colours)[: len(shape.sizes)]
            found += [(chance * p, Description(shape, hues)) for p, hues in decode.likeliest(slots, _IDEAS)]
        return [idea for _, idea in sorted(found, key=lambda each: -each[0])[:_IDEAS]]


def second_look(reader: Reader, first: Reading, picture: Picture, colours: Sequence[Colour]) -> Reading:
    """The reading that both views support. The koan must be the one nearest the middle of `picture`.

    Raises `InputError` if the picture shows no pieces, or the first reading has no poses.
    """
    if not all(each.koan.solids for each in first.alternatives):
        raise InputError("That koan was not read from a picture; correct it in the editor instead.")
    return combined(first, _views(reader, picture, colours))


def combined(first: Reading, views: Sequence[SecondView]) -> Reading:
    """A reading with poses, weighed against the ways in which a second photograph can be read."""

    @cache
    def likelihood(things: tuple[Description, ...]) -> float:
        return sum(view.pairs(things)[0] for view in views)

    unforeseen = max(1 - sum(each.probability for each in first.alternatives), _LEAST_UNFORESEEN)
    known = {_contents(each) for each in first.alternatives}
    ideas = {_contents(each): each for each in _new_alternatives(first, views, unforeseen * _IDEA_SHARE)}
    priors = [*first.alternatives, *(each for contents, each in ideas.items() if contents not in known)]
    firsts = np.array([each.probability for each in priors]) / priors[0].probability
    seconds = np.array([likelihood(_visible(each)) for each in priors]) / likelihood(_visible(priors[0]))
    # Two views that lean the same way may do so for the same wrong reason, so the less sure of them counts for little.
    agreeing = np.minimum(firsts, seconds) * np.maximum(firsts, seconds) ** _LESS_SURE
    weights = np.where(seconds > 1, firsts * seconds**_INDEPENDENCE, agreeing)
    # What is still unforeseen is taken to explain the second view a little, as that view's own best guess would.
    own_best = max(view.pairs(_own_descriptions(view))[0] for view in views)
    unexplained = unforeseen * (_IDEA_SHARE**2 * own_best / likelihood(_visible(priors[0]))) ** _INDEPENDENCE
    # What one view misses altogether the other often does too, so that never becomes less likely.
    total = max(weights.sum() + unexplained, weights.sum() / (1 - unforeseen))
    weighed = (replace(each, probability=float(w / total)) for each, w in zip(priors, weights, strict=True))
    best, *others = Reading.of(weighed).alternatives[:MOST_ALTERNATIVES]
    best = replace(best, probability=min(best.probability, _MOST_LIKELY))
    kept = (best, *(each for each in others if each.probability >= decode.NEGLIGIBLE / 10))
    disagrees = likelihood(_visible(best)) < _AGREEMENT * own_best
    flaws = [*(flaw for flaw in first.flaws if flaw != DISAGREEMENT), *[DISAGREEMENT] * disagrees]
    return with_own_flaws(Reading(kept, tuple(flaws)))


def _descriptions(alternative: Alternative) -> tuple[Description, ...]:
    return tuple(map(Description.of, axes_of(alternative.koan)))


def _visible(alternative: Alternative) -> tuple[Description, ...]:
    """Its axes, less each piece that is within an opaque one, of which no view says anything."""
    koan = alternative.koan
    solids = {piece.solid for piece in koan if not any(koan.pieces[i].colour.is_opaque for i in piece.inside)}
    axes = (replace(axis, solids=tuple(each for each in axis.solids if each in solids)) for axis in axes_of(koan))
    return tuple(Description.of(axis) for axis in axes if axis.solids)


def _contents(alternative: Alternative) -> frozenset[tuple[Description, int]]:
    """How many of each kind of axis there are, in whatever order they are listed."""
    return frozenset(Counter(_descriptions(alternative)).items())


def _own_descriptions(view: SecondView) -> list[Description]:
    likely = [index for index, each in enumerate(view.predictions) if decode.presence(each) >= 0.5]
    return [view.ideas(index)[0] for index in likely or [0]]


def _views(reader: Reader, picture: Picture, colours: Sequence[Colour]) -> list[SecondView]:
    picture = reduced(picture)
    rgb = picture.rgb
    camera, _ = estimate_view(reader.finder, reader.network, rgb, picture.focal_px)
    groups = koans_of(resolve(predict_axes(reader.network, rgb, camera, find(reader.finder, rgb, camera), colours)))
    if not groups:
        raise InputError(
            "No pieces were found in that photo; take it from a hand’s length away, looking down a little."
        )
    middle = np.divide(camera.size_px, 2)
    _, nearest = min(groups, key=lambda group: min(math.dist(each.prediction.spot.pixel, middle) for each in group[1]))
    seen = [each.prediction for each in nearest[:_MOST_AXES]]
    views = [SecondView(_SCALES[0][1], seen, colours)]
    for scale, chance in _SCALES[1:]:
        again = classify(reader.network, rgb, _nearer(camera, scale), [each.spot for each in seen])
        again = [replace(new, carried=old.carried) for old, new in zip(seen, again, strict=True)]
        views.append(SecondView(chance, again, colours))
    return views


def _nearer(camera: Camera, factor: float) -> Camera:
    """The camera that would take the same picture of things smaller by this factor."""
    pivot = camera.at_height(np.divide(camera.size_px, 2), enc.CROP_HEIGHT_MM)
    return replace(camera, translation_mm=-camera.rotation @ (pivot + (camera.eye_mm - pivot) / factor))


def _new_alternatives(first: Reading, views: Sequence[SecondView], chance: float) -> Iterator[Alternative]:
    """The likeliest alternative, with one axis at a time as the second view would have it."""
    best, things = first.alternatives[0], _descriptions(first.alternatives[0])
    axes, keys = axes_of(best.koan), dict(zip(best.koan.solids or (), best.keys, strict=True))
    view = max(views, key=lambda view: view.pairs(things)[0])
    spare = 1 + max(key for each in first.alternatives for key in each.keys)
    for index, prediction in view.pairs(things)[1]:
        if view.predictions[prediction].spot.mark is Mark.HOOKED and axes[index].posture is not Posture.HOOKED:
            continue
        for idea in view.ideas(prediction):
            if solids := _rebuilt(axes[index], idea):
                others = [solid for axis in axes if axis is not axes[index] for solid in axis.solids]
                # As in a first reading, keys count from the outermost piece of an axis.
                own = [*(keys[solid] for solid in reversed(axes[index].solids)), *range(spare, spare + len(solids))]
                own = own[: len(solids)][::-1]
                yield Alternative(derive([*others, *solids]), chance, (*(keys[solid] for solid in others), *own))
        spare += enc.SLOTS


def _rebuilt(axis: Axis, idea: Description) -> list[Solid] | None:
    """Other pieces in an axis's place. Only an upright one can change its sizes without moving."""
    if idea.shape == Description.of(axis).shape:
        return list(coloured(axis, idea.colours).solids)
    if not axis.posture is idea.shape.posture is Posture.UPRIGHT:
        return None
    tower = coloured(template(idea.shape), idea.colours).solids
    foot = axis.foot.base * (1, 1, 0)
    return [replace(solid, pose=Pose.of(solid.base + foot, axis.top.rotation)) for solid in tower]

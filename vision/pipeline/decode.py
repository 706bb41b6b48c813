"""From the reader's logits to the likeliest descriptions of an axis, with probabilities."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

import numpy as np
import scipy

from koan.solid import Floats
from koan.words import CLASSIC_COLOURS, Colour, Size
from vision.networks import encoding as enc
from vision.networks.axis import Axis, Posture
from vision.networks.encoding import Mark
from vision.pipeline.classify import Prediction, remembered

_T = TypeVar("_T")

#: Anything less likely than this is forgotten.
NEGLIGIBLE = 0.003
# `python -m training doubt` measures these: what the colour logits of the outermost piece and of the others are
# divided by; what is taken off those of the classic colours, which are the commonest in training; and the weights
# of `presence_evidence`.
_COLOUR_WEIGHTS = (0.89, 0.93, 1.44)
_PRESENCE_WEIGHTS = (0.52, 0.27, 1.79, 0.6, 0.05, 0.22, 0.56, 1.57, -0.15, -0.5)
# A larger logit than this tells no more, and lies beyond what the weights were measured on.
_MOST_LOGIT = 9.0
_MAX_LYING = 3
_IS_CLASSIC = np.array([colour in CLASSIC_COLOURS for colour in enc.COLOURS])


@dataclass(frozen=True)
class Shape:
    """An axis without its colours or its place. `sizes` runs outermost first, like the reader's slots."""

    posture: Posture
    sizes: tuple[Size, ...]

    @property
    def hides(self) -> bool:
        """Whether a piece is wholly within a larger one."""
        return any(outer.pips > inner.pips for outer, inner in pairwise(self.sizes))


class Description(NamedTuple):
    """An axis without its place. `colours` runs outermost first, as the sizes do."""

    shape: Shape
    colours: tuple[Colour, ...]

    @classmethod
    def of(cls, axis: Axis) -> Self:
        solids = axis.solids[::-1]
        return cls(Shape(axis.posture, tuple(solid.size for solid in solids)), tuple(solid.colour for solid in solids))


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis. SciPy's takes several times as long on arrays this small."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def likeliest(choices: Iterable[Sequence[tuple[float, _T]]], limit: int) -> list[tuple[float, tuple[_T, ...]]]:
    """The likeliest ways to take one from each of several independent (probability, choice) lists, best first."""
    ways: list[tuple[float, tuple[_T, ...]]] = [(1.0, ())]
    for options in choices:
        least = NEGLIGIBLE * max((q for q, _ in options), default=0)
        worthy = [each for each in options if each[0] >= least]
        ways = sorted(((p * q, (*way, option)) for p, way in ways for q, option in worthy), key=lambda way: -way[0])
        ways = [way for way in ways[:limit] if way[0] >= NEGLIGIBLE * ways[0][0]]
    return ways


def presence_evidence(prediction: Prediction) -> Floats:
    """The finder's logit, the reader's two, and 1.

    A hooked piece has its own four, and what its support says. The last is 1 for the support of a leaning piece.
    """
    logits = prediction.facts[enc.POSTURE]
    terms = [
        scipy.special.logit(min(prediction.spot.heat, 0.95)),
        min(np.logaddexp.reduce(logits[1:]) - logits[Posture.NONE], _MOST_LOGIT),
    ]
    terms += [scipy.special.logit(min(max(prediction.own_heat, 0.03), 0.95)), 1.0]
    if prediction.spot.mark is Mark.HOOKED:
        return np.array([*[0] * 4, *terms, min(prediction.carried, _MOST_LOGIT), 0])
    return np.array([*terms, *[0] * 5, prediction.spot.is_support])


@remembered
def presence(prediction: Prediction) -> float:
    """The probability that there is an axis here at all."""
    return float(scipy.special.expit(presence_evidence(prediction) @ _PRESENCE_WEIGHTS))


@remembered
def shapes(prediction: Prediction) -> list[tuple[float, Shape]]:
    """What the axis may be, given that there is one, likeliest first."""
    postures = list(enc.ANSWERS[prediction.spot.query])
    chances = softmax(prediction.facts[enc.POSTURE][postures]).tolist()
    slots = prediction.facts[enc.SLOT_SIZES].reshape(enc.SLOTS, -1).copy()
    slots[0, enc.NO_PIECE] = -math.inf
    sizes = softmax(slots).tolist()
    found = []
    for posture, chance in zip(postures, chances, strict=True):
        most = {Posture.UPRIGHT: enc.SLOTS, Posture.FLAT: _MAX_LYING}.get(posture, 1)
        growing: list[tuple[float, tuple[Size, ...]]] = [(chance, ())]
        for slot in range(most):
            growing = [
                (p * q, (*so_far, size))
                for p, so_far in growing
                for q, size in zip(sizes[slot], enc.SIZES, strict=False)
            ]
            growing = [each for each in growing if each[0] > NEGLIGIBLE]
            ends = 1.0 if slot + 1 == most else sizes[slot + 1][enc.NO_PIECE]
            found += [(float(p * ends), Shape(posture, so_far)) for p, so_far in growing]
    found.sort(key=lambda each: -each[0])
    return [each for each in found if each[0] >= NEGLIGIBLE * found[0][0]]


def chance_of_at_least(prediction: Prediction, count: int) -> float:
    """The reader's probability that an axis has this many pieces or more, of up to `SLOTS`."""
    ends = softmax(prediction.facts[enc.SLOT_SIZES].reshape(enc.SLOTS, -1))[1:count, enc.NO_PIECE]
    return float(np.prod(1 - ends))


def colour_logits(prediction: Prediction, weights: Sequence[float]) -> Floats:
    """(slots, colours): logits by which each colour is as likely as any other beforehand."""
    outermost, others, classic = weights
    logits = prediction.facts[enc.SLOT_COLOURS].reshape(enc.SLOTS, -1) / [[outermost], *[[others]] * (enc.SLOTS - 1)]
    return np.asarray(logits - classic * _IS_CLASSIC)


@remembered
def slot_colours(prediction: Prediction, colours: Sequence[Colour]) -> list[list[tuple[float, Colour]]]:
    """For each slot, the probability of each of the colours in play."""
    chances = softmax(colour_logits(prediction, _COLOUR_WEIGHTS)[:, list(map(enc.COLOURS.index, colours))])
    return [list(zip(row, colours, strict=True)) for row in chances.tolist()]


@remembered
def hues(prediction: Prediction) -> Floats:
    """(slots, colours): the probability of each colour, whether or not it is in play."""
    return softmax(prediction.facts[enc.SLOT_COLOURS].reshape(enc.SLOTS, -1))


def foreign_odds(prediction: Prediction, colours: Sequence[Colour], slot: int) -> tuple[float, Colour]:
    """The colour out of play that a slot looks most like, and the log of the odds of it against all those in play."""
    logits = prediction.facts[enc.SLOT_COLOURS].reshape(enc.SLOTS, -1)[slot]
    in_play = np.array([each in colours for each in enc.COLOURS])
    foreign = np.where(in_play, -np.inf, logits)
    return float(foreign.max() - np.logaddexp.reduce(logits[in_play])), enc.COLOURS[foreign.argmax()]


def description(prediction: Prediction, colours: Sequence[Colour]) -> Description:
    """The reader's likeliest description of an axis."""
    shape = shapes(prediction)[0][1]
    return Description(shape, tuple(max(slot)[1] for slot in slot_colours(prediction, colours)[: len(shape.sizes)]))


def log_chance(prediction: Prediction, description: Description, colours: Sequence[Colour]) -> float:
    """The log of the reader's probability for a description, however unlikely it is, given that there is an axis."""
    shape, hues = description
    sizes = scipy.special.log_softmax(prediction.facts[enc.SLOT_SIZES].reshape(enc.SLOTS, -1), axis=1)
    chosen = [*map(enc.SIZES.index, shape.sizes), enc.NO_PIECE]
    total = scipy.special.log_softmax(prediction.facts[enc.POSTURE][1:])[shape.posture - 1]
    total += sum(slot[index] for slot, index in zip(sizes, chosen, strict=False))
    for slot, hue in zip(slot_colours(prediction, colours), hues, strict=False):
        total += math.log(sum(chance for chance, colour in slot if colour is hue) + 1e-12)
    return float(total)


def doubt(prediction: Prediction, colours: Sequence[Colour]) -> float:
    """How likely the best description of a spot is to be wrong."""
    there, (chance, shape) = presence(prediction), shapes(prediction)[0]
    coloured = math.prod(max(slot)[0] for slot in slot_colours(prediction, colours)[: len(shape.sizes)])
    return 1 - max(1 - there, there * chance * coloured)

"""Measures, on tables whose poses are known, the constants that make a reading's probabilities honest."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit, log_softmax

from companion.cli.pictures import load
from koan.errors import InputError
from koan.geometry import orientation
from koan.solid import Floats
from koan.words import Colour, Orientation
from models import encoding as enc
from models.axis import Axis, Posture, axes_of
from models.encoding import Mark
from vision import beliefs
from vision.candidates import fitted_evidence, weighed_shapes
from vision.finder import find
from vision.fitting import fit
from vision.labels import labelled_pictures
from vision.reader import Reader
from vision.sightings import Sighting
from vision.survey import survey

#: A sighting, the axis that is really there if any, and the colours in play.
Case: TypeAlias = tuple[Sighting, Axis | None, Sequence[Colour]]

_SAME_AXIS_MM = 7.0


def cases(folder: Path) -> Iterator[Case]:
    reader = Reader()
    for labelled in labelled_pictures(folder):
        picture, camera = load(labelled.picture, labelled.calibration)
        if camera is None or not all(truth.koan.solids for truth in labelled.koans):
            raise InputError(f"{labelled.picture} needs a camera and poses; use `python -m training tables`.")
        colours = labelled.colours or tuple(Colour)
        axes = [axis for truth in labelled.koans for axis in axes_of(truth.koan)]
        for sighting in survey(reader.reader, picture.rgb, camera, find(reader.finder, picture.rgb, camera), colours):
            hooked, crop = sighting.spot.mark is Mark.HOOKED, sighting.crop
            off_mm = {
                index: math.dist(crop.project(axis.middle), sighting.middle_px) / enc.CROP_PX_PER_MM
                for index, axis in enumerate(axes)
                if (axis.posture is Posture.HOOKED) == hooked
            }
            nearest = min(off_mm, key=off_mm.__getitem__, default=None)
            yield sighting, axes[nearest] if nearest is not None and off_mm[nearest] < _SAME_AXIS_MM else None, colours


def _temperature(samples: Sequence[tuple[Floats, int]]) -> float:
    def loss(temperature: float) -> float:
        return -sum(float(log_softmax(logits / temperature)[truth]) for logits, truth in samples)

    return float(minimize_scalar(loss, bounds=(0.3, 4), method="bounded").x)


def _spread(errors: Sequence[float]) -> float:
    """The standard deviation of the normal distribution that has the same 90th percentile."""
    return float(np.percentile(errors, 90)) / 1.645


def _presence_weights(found: Sequence[Case], evidence_of: Callable[[Sighting], Floats], hold: float) -> list[float]:
    evidence = np.array([evidence_of(sighting) * (1 if axis else -1) for sighting, axis, _ in found])
    return list(minimize(lambda w: -log_expit(evidence @ w).sum() + hold * w @ w, np.zeros(evidence.shape[1])).x)


def _shape_weights(choices: Sequence[tuple[Floats, int]]) -> list[float]:
    def loss(weights: Floats) -> float:
        return -sum(float(log_softmax(rows @ weights)[truth]) for rows, truth in choices) + 0.003 * float(
            weights @ weights
        )

    return list(minimize(loss, np.zeros(choices[0][0].shape[1])).x)


def constants(found: Sequence[Case]) -> dict[str, list[float]]:
    """The best value for each constant, by where it is in `vision`."""
    choices, hues = [], []
    places: dict[str, list[float]] = {lie: [] for lie in Orientation}
    aims: dict[str, list[float]] = {lie: [] for lie in (Orientation.FLAT, Orientation.WEIRD)}
    for sighting, axis, colours in found:
        if axis is None:
            continue
        outermost_first = axis.solids[::-1]
        in_play = sighting.facts[enc.SLOT_COLOURS].reshape(enc.SLOTS, -1)[:, list(map(enc.COLOURS.index, colours))]
        hues += [(row, colours.index(solid.colour)) for row, solid in zip(in_play, outermost_first, strict=False)]
        shape = beliefs.Shape(axis.posture, tuple(solid.size for solid in outermost_first))
        shapes, _, evidence = weighed_shapes(sighting)
        if shape in shapes:
            choices.append((evidence, shapes.index(shape)))
        if shape == shapes[0]:
            fitted, lie = fit(sighting, shape, float(axis.middle[2])).axis.foot, orientation(axis.foot)
            corners = np.linalg.norm(fitted.vertices[:, None] - axis.foot.vertices, axis=2).min(1)
            places[lie].append(math.sqrt((corners**2).mean() / 2))
            aims.get(lie, []).append(math.degrees(math.acos(min(1.0, float(fitted.axis @ axis.foot.axis)))))
    return {
        "beliefs: colour temperature": [_temperature(hues)],
        "beliefs: presence weights": _presence_weights(found, beliefs.presence_evidence, 0.1),
        "candidates: fitted weights, given those": _presence_weights(
            [case for case in found if beliefs.presence(case[0]) > 0.01],
            lambda sighting: fitted_evidence(sighting, weighed_shapes(sighting)[1]),
            0.003,
        ),
        "candidates: shape weights": _shape_weights(choices),
        "close_calls: place in mm, for upright, flat, weird": [_spread(each) for each in places.values()],
        "close_calls: aim in degrees, for flat, weird": [_spread(each) for each in aims.values()],
    }

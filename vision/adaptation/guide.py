"""What the user is asked to lay out, and which thing on the table is which.

Things may be put down anywhere, in any order. Each is there exactly once, so even a reader that is wrong about some
colours can tell them apart.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.camera import Camera
from koan.errors import InputError
from koan.geometry import derive
from koan.words import Colour, Size
from vision.adaptation.examples import Example
from vision.matching import cheapest_pairs
from vision.networks.axis import Posture, axes_of
from vision.pictures import Picture
from vision.pipeline import decode
from vision.pipeline.candidates import Candidate, resolve
from vision.pipeline.decode import Description, Shape
from vision.pipeline.find import find
from vision.pipeline.fit import coloured, fit
from vision.pipeline.select_crops import predict_axes
from vision.pipeline.select_marks import Ignored, outside
from vision.reader import Reader, camera_for

_S, _M, _L = Size.SMALL, Size.MEDIUM, Size.LARGE
# Outermost first. Taken in turn with the colours in turn, they need at most three pieces of a kind.
_STACKS = ((_S, _M, _L), (_M, _M), (_S, _L), (_L, _L), (_S, _S), (_M, _L))
_NESTS = ((_L, _S), (_M, _S), (_L, _M))
_MOST_SINGLES = 20
_FEWEST_TOWERS = 6
# A thing whose edges fit its label worse than this was laid out wrongly, or is something else.
_LEAST_MATCH = 0.6
_LEAST_APART_MM = 50.0


@dataclass(frozen=True)
class LearningStep:
    instruction: str
    things: tuple[Description, ...]


def steps(colours: Sequence[Colour]) -> list[LearningStep]:
    """Four layouts. The second is the first tipped over, to save time."""
    singles = [(size, colour) for colour in colours for size in Size]
    if len(singles) > _MOST_SINGLES:
        singles = [each for index, each in enumerate(singles) if index % 3 != index // 3 % 3]

    def alone(posture: Posture) -> tuple[Description, ...]:
        return tuple(Description(Shape(posture, (size,)), (colour,)) for size, colour in singles)

    def towers(shapes: Sequence[tuple[Size, ...]]) -> tuple[Description, ...]:
        found = []
        for index in range(max(len(colours), _FEWEST_TOWERS)):
            sizes = shapes[index % len(shapes)]
            stride = 1 + index // len(colours)
            hues = tuple(colours[(index + slot * stride) % len(colours)] for slot in range(len(sizes)))
            found.append(Description(Shape(Posture.UPRIGHT, sizes), hues))
        return tuple(dict.fromkeys(each for each in found if not (each.shape.hides and each.colours[0].is_opaque)))

    layouts = [
        LearningStep("Stand these pieces on the table, each on its own.", alone(Posture.UPRIGHT)),
        LearningStep("Tip the same pieces over, pointing any way.", alone(Posture.FLAT)),
        LearningStep("Clear the table, and build these stacks.", towers(_STACKS)),
        LearningStep("Clear the table, and build these nests.", towers(_NESTS)),
    ]
    return [step for step in layouts if step.things]


def examples_of(
    step: LearningStep,
    reader: Reader,
    picture: Picture,
    camera: Camera,
    colours: Sequence[Colour],
    ignored: Ignored | None = None,
) -> list[Example]:
    """The things of a step, as found in a picture. Raises `InputError` if the table does not seem to show that step."""
    camera = camera_for(picture, camera)
    spots = find(reader.finder, picture.rgb, camera)
    spots = outside(spots, camera, ignored) if ignored else spots
    candidates = resolve(predict_axes(reader.shipped, picture.rgb, camera, spots, colours))
    seen = [each for each in candidates if each.is_likely]
    slack = max(1, len(step.things) // 8)
    if not seen or abs(len(seen) - len(step.things)) > slack:
        raise InputError(
            f"This step has {len(step.things)} things and the picture shows {len(seen)}; "
            "lay out just those, a hand’s width apart and all in view, and try again."
        )
    costs = [[-decode.log_chance(each.prediction, thing, colours) for thing in step.things] for each in seen]
    examples = []
    for row, column in cheapest_pairs(np.array(costs)):
        thing = step.things[column]
        candidate = seen[row]
        fitted = fit(candidate.prediction, thing.shape)
        if fitted.match >= _LEAST_MATCH and _stands_alone(candidate, seen):
            koan = derive(coloured(fitted.axis, thing.colours).solids)
            examples.append(Example.cut(picture, camera, koan, colours))
    if len(examples) < len(step.things) * 0.6:
        raise InputError(
            f"Only {len(examples)} of the {len(step.things)} things look as this step shows them; "
            "check them against the list, move them a hand’s width apart, and try again."
        )
    return examples


def thing_in(example: Example) -> Description:
    return Description.of(axes_of(example.koan)[0])


def _stands_alone(candidate: Candidate, seen: Sequence[Candidate]) -> bool:
    others = (other for other in seen if other is not candidate)
    return all(math.dist(candidate.axis.middle, other.axis.middle) > _LEAST_APART_MM for other in others)

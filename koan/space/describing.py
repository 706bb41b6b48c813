"""A koan's facts about direction and distance in plain English: as a list for the editor, and as questions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from koan.core import Koan, SpaceFact, SpaceWord
from koan.describing import as_sentence, join_with_and
from koan.geometry.space import lines_through
from koan.space import Finding, Poses, Space
from koan.words import Orientation

#: The facts of more pieces than this would fill pages.
MOST_DESCRIBED = 12
_OF_TWO = {
    SpaceWord.SAME_WAY: ("point the same way", "Do {} and {} point the same way?"),
    SpaceWord.OPPOSITE_WAYS: ("point opposite ways", "Do {} and {} point opposite ways?"),
    SpaceWord.RIGHT_ANGLES: ("are at right angles", "Are {} and {} at right angles?"),
    SpaceWord.TIP_TO_TIP: ("are tip to tip", "Are {} and {} tip to tip?"),
}


def space_question(fact: SpaceFact, name: Callable[[int], str]) -> str:
    """A question that yes or no answers, given what to call each piece."""
    names = [name(index) for index in fact.pieces]
    if fact.word is SpaceWord.IN_LINE:
        some = f"at least {fact.least} of " if fact.least < len(names) else ""
        return f"Are {some}{join_with_and(names)} in a line?"
    if fact.word is SpaceWord.BETWEEN:
        return "Is {} between {} and {}?".format(*names)
    if fact.word is not SpaceWord.CLOSER:
        return _OF_TWO[fact.word][1].format(*names)
    near, far = set(fact.pieces[:2]), set(fact.pieces[2:])
    if near & far:
        shared, nearer, further = (name(each.pop()) for each in (near & far, near - far, far - near))
        return f"Is {shared} clearly closer to {nearer} than to {further}?"
    return "Is {} clearly closer to {} than {} is to {}?".format(*names)


def describe_space(koan: Koan) -> list[str]:
    """Sentences for what holds as the koan is drawn, with pieces by their numbers. It has none without poses."""
    if not koan.solids:
        return []
    if len(koan) > MOST_DESCRIBED:
        return [f"Directions and distances are listed for koans of up to {MOST_DESCRIBED} pieces."]
    space = Space(Koan(tuple(replace(piece, pose_unsure=False) for piece in koan)), Poses.ROUGH)
    found = (*_of_two(koan, space), *_betweens(koan, space), *_lines(space))
    sentences = [as_sentence(text + ("" if sure else " (only just)")) for text, (holds, sure) in found if holds]
    return [*sentences, *(_extremes(space, index, len(koan)) for index in range(len(koan)) if len(koan) > 2)]


def _numbers(indices: Iterable[int]) -> str:
    return join_with_and([str(index + 1) for index in sorted(indices)])


def _of_two(koan: Koan, space: Space) -> Iterator[tuple[str, Finding]]:
    uprights = [index for index, piece in enumerate(koan) if piece.orientation is Orientation.UPRIGHT]
    if len(uprights) > 1:
        yield f"{_numbers(uprights)} point the same way: up", Finding(True)
    for word, (said, _) in _OF_TWO.items():
        for pair in combinations(range(len(koan)), 2):
            if not {*pair} <= {*uprights}:
                yield f"{_numbers(pair)} {said}", space.find(SpaceFact(word, pair))


def _betweens(koan: Koan, space: Space) -> Iterator[tuple[str, Finding]]:
    for middle in range(len(koan)):
        for ends in combinations(range(len(koan)), 2):
            yield f"{middle + 1} is between {_numbers(ends)}", space.find(SpaceFact(SpaceWord.BETWEEN, (middle, *ends)))


def _lines(space: Space) -> Iterator[tuple[str, Finding]]:
    """Each line of three or more pieces that is part of no longer one."""
    through = lines_through(space.solids, [0.0] * len(space.solids))
    masks = np.unique((1 << np.arange(len(through))) @ through).tolist()
    for mask in masks:
        if mask.bit_count() > 2 and not any(mask & other == mask != other for other in masks):
            line = tuple(index for index in range(len(through)) if mask >> index & 1)
            yield f"{_numbers(line)} are in a line", space.find(SpaceFact(SpaceWord.IN_LINE, line, len(line)))


def _extremes(space: Space, index: int, count: int) -> str:
    others = [other for other in range(count) if other != index]

    def closer(near: int, far: int) -> bool:
        return space.find(SpaceFact(SpaceWord.CLOSER, (index, near, index, far))).holds

    closest = (other for other in others if not any(closer(rival, other) for rival in others))
    furthest = (other for other in others if not any(closer(other, rival) for rival in others))
    return f"Closest to {index + 1}: {_numbers(closest)}. Furthest: {_numbers(furthest)}."

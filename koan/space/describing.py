"""A koan's facts about direction and distance in plain English: as a list for the editor, and as questions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations, starmap

import numpy as np

from koan.core import Koan, SpaceFact, SpaceWord
from koan.describing import as_sentence, join_with_and
from koan.geometry.space import lines_through
from koan.graphs import Graph
from koan.posing.layout import without_poses
from koan.space import Poses, Space
from koan.space.outcomes import outcomes
from koan.words import Orientation

#: The facts of more pieces than this would fill pages.
MOST_DESCRIBED = 12
#: More deciding facts than this are not listed.
_MOST_DECIDING = 8
_OF_TWO = {
    SpaceWord.SAME_WAY: ("do", "point the same way"),
    SpaceWord.OPPOSITE_WAYS: ("do", "point opposite ways"),
    SpaceWord.RIGHT_ANGLES: ("are", "at right angles"),
    SpaceWord.TIP_TO_TIP: ("are", "tip to tip"),
}


def _parts(fact: SpaceFact, name: Callable[[int], str]) -> tuple[str, str, str]:
    """A fact's subject, its verb ("do", "is" or "are"), and the rest."""
    names = [name(index) for index in fact.pieces]
    if fact.word is SpaceWord.IN_LINE:
        some = f"at least {fact.least} of " if fact.least < len(names) else ""
        return some + join_with_and(names), "are", "in a line"
    if fact.word is SpaceWord.BETWEEN:
        return names[0], "is", f"between {join_with_and(names[1:])}"
    if fact.word is not SpaceWord.CLOSER:
        return join_with_and(names), *_OF_TWO[fact.word]
    near, far = set(fact.pieces[:2]), set(fact.pieces[2:])
    if near & far:
        shared, nearer, further = (name(each.pop()) for each in (near & far, near - far, far - near))
        return shared, "is", f"clearly closer to {nearer} than to {further}"
    return names[0], "is", "clearly closer to {} than {} is to {}".format(*names[1:])


def space_question(fact: SpaceFact, name: Callable[[int], str]) -> str:
    """A question that yes or no answers, given what to call each piece."""
    subject, verb, rest = _parts(fact, name)
    return f"{verb.capitalize()} {subject} {rest}?"


def _number(index: int) -> str:
    return str(index + 1)


def space_statement(fact: SpaceFact, holds: bool = True, name: Callable[[int], str] = _number) -> str:
    if fact.word is SpaceWord.IN_LINE and not holds and fact.least < len(fact.pieces):
        return f"no {fact.least} of {_numbers(fact.pieces)} are in a line"
    subject, verb, rest = _parts(fact, name)
    return f"{subject} {rest}" if holds and verb == "do" else f"{subject} {verb}{'' if holds else ' not'} {rest}"


def spacing_steps(koan: Koan | Graph, test: Callable[[Koan], object]) -> list[str]:
    """A last building step with the directions and distances that decide a test, or none if no such fact does.

    Notation and the other steps leave them out. It shows what the test is about, so it is not for students.
    """
    if not isinstance(koan, Koan):
        return []
    bare = without_poses(koan)
    space = Space(koan)
    known: dict[SpaceFact, bool] = {}
    while fact := outcomes(Koan(bare.pieces, frozenset(known.items())), test, Poses.EXACT).open_fact:
        if len(known) == _MOST_DECIDING:
            return ["Turn and space the pieces as drawn."]
        known[fact] = space.find(fact).holds
    return [f"Turn and space the pieces so that {'; '.join(starmap(space_statement, known.items()))}."] if known else []


def describe_space(koan: Koan) -> list[str]:
    """Sentences for what holds as the koan is drawn, with pieces by their numbers. It has none without poses."""
    if not koan.solids:
        return []
    if len(koan) > MOST_DESCRIBED:
        return [f"Directions and distances are listed for koans of up to {MOST_DESCRIBED} pieces."]
    space = Space(Koan(tuple(replace(piece, pose_unsure=False) for piece in koan)), Poses.ROUGH)
    uprights = [index for index, piece in enumerate(koan) if piece.orientation is Orientation.UPRIGHT]
    sentences = [f"{_numbers(uprights)} point the same way: up."] if len(uprights) > 1 else []
    pairs = list(combinations(range(len(koan)), 2))
    of_two = (SpaceFact(word, pair) for word in _OF_TWO for pair in pairs if not {*pair} <= {*uprights})
    betweens = (SpaceFact(SpaceWord.BETWEEN, (middle, *pair)) for middle in range(len(koan)) for pair in pairs)
    for fact in (*of_two, *betweens, *_lines(space)):
        if (found := space.find(fact)).holds:
            sentences.append(as_sentence(space_statement(fact) + ("" if found.sure else " (only just)")))
    return [*sentences, *(_extremes(space, index, len(koan)) for index in range(len(koan)) if len(koan) > 2)]


def _numbers(indices: Iterable[int]) -> str:
    return join_with_and([str(index + 1) for index in sorted(indices)])


def _lines(space: Space) -> Iterator[SpaceFact]:
    """Each line of three or more pieces that is part of no longer one."""
    through = lines_through(space.solids, [0.0] * len(space.solids))
    masks = np.unique((1 << np.arange(len(through))) @ through).tolist()
    for mask in masks:
        if mask.bit_count() > 2 and not any(mask & other == mask != other for other in masks):
            line = tuple(index for index in range(len(through)) if mask >> index & 1)
            yield SpaceFact(SpaceWord.IN_LINE, line, len(line))


def _extremes(space: Space, index: int, count: int) -> str:
    others = [other for other in range(count) if other != index]

    def closer(near: int, far: int) -> bool:
        return space.find(SpaceFact(SpaceWord.CLOSER, (index, near, index, far))).holds

    closest = (other for other in others if not any(closer(rival, other) for rival in others))
    furthest = (other for other in others if not any(closer(other, rival) for rival in others))
    return f"Closest to {index + 1}: {_numbers(closest)}. Furthest: {_numbers(furthest)}."

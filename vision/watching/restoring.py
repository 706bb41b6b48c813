"""How to put a disturbed koan back as it was."""

import math
from collections.abc import Mapping, Sequence
from itertools import permutations, product

import numpy as np

from koan.core import Relation
from vision.watching.tracking.columns import Column, forms
from vision.watching.tracking.sliding import LOOSE, TIGHT, Slide, paired

_AS_SHOWN = "Set the pieces as the picture shows them."
#: What to do if the tie has been lost, and if it is new.
_TIES = {
    Relation.TOUCHES: ("Make the {} touch the {}.", "Part the {} from the {}."),
    Relation.POINTS_AT: ("Point the {} at the {}.", "Point the {} past the {}."),
}


def restoring_steps(logged: Sequence[Column], now: Sequence[Column]) -> list[str]:
    """Sentences, in the order to follow them. Directions are by other pieces, since players sit all round the table."""
    # A piece that is still where it was is better evidence than a pair that happens to have kept its distance.
    slide = max(_slides(logged, now), key=lambda way: len(_in_place(logged, now, way)) * (2 if way == Slide() else 1))
    kept = _in_place(logged, now, slide)
    spare = [column for column in now if column not in kept.values()]
    steps = []
    for old in (column for column in logged if column not in kept):
        at_mm = slide.point(old.at_mm)
        same = [new for new in spare if _pieces(new) == _pieces(old)]
        if new := min(same, key=lambda each: math.dist(each.at_mm, at_mm), default=None):
            spare.remove(new)
            steps.append(_put_right(old, new, slide, list(kept.values())))
        else:
            near = min(kept.values(), key=lambda each: math.dist(each.at_mm, at_mm), default=None)
            steps.append(f"Put back the {old.name}{f', next to the {near.name}' if near else ''}.")
    return [f"Take away the {column.name}." for column in spare] + steps or _retying(logged, kept) or [_AS_SHOWN]


def _retying(logged: Sequence[Column], kept: Mapping[Column, Column]) -> list[str]:
    """For pieces that are all near enough to their places, but touch or point otherwise."""
    was, now = forms(logged)[0].ties, forms([kept[column] for column in logged])[0].ties
    return [
        _TIES[relation][(a, relation, b) in now].format(logged[a].name, logged[b].name)
        for a, relation, b in sorted(was ^ now)
        if relation in _TIES and (a < b or relation is not Relation.TOUCHES)
    ]


def _pieces(column: Column) -> list[object]:
    return [(colour, size) for colour, size, _ in column.appearances[0]]


def _slides(logged: Sequence[Column], now: Sequence[Column]) -> list[Slide]:
    alike = [(old, new) for old, new in product(logged, now) if old.may_be(new)]
    pairs = [(a, b) for a, b in permutations(alike[:8], 2) if a[0] is not b[0] and a[1] is not b[1]]
    turned = [Slide.between([a[0], b[0]], [a[1], b[1]]) for a, b in pairs]
    return [Slide(), *turned, *(Slide.between([old], [new]) for old, new in alike)]


def _in_place(logged: Sequence[Column], now: Sequence[Column], slide: Slide) -> dict[Column, Column]:
    within = LOOSE if slide == Slide() else LOOSE._replace(mm=TIGHT.mm)
    return {old: new for old, new in paired(logged, now, slide, within).items() if old.may_be(new)}


def _put_right(old: Column, new: Column, slide: Slide, landmarks: Sequence[Column]) -> str:
    if (was := old.appearances[0][-1][2]) is not new.appearances[0][-1][2]:
        verbs = {"upright": "Stand the {} upright again.", "flat": "Lay the {} flat again."}
        return verbs.get(was, "Prop up the {} as the picture shows it.").format(old.name)
    way_mm = slide.point(old.at_mm) - new.at_mm
    if (distance_mm := float(np.linalg.norm(way_mm))) <= LOOSE.mm:
        twist = slide.twist_deg(old, new)
        way = "clockwise" if twist > 0 else "anticlockwise"
        return f"Turn the {old.name} about {5 * round(abs(twist) / 5)}° {way}."
    move = f"Move the {old.name} about {max(5, 5 * round(distance_mm / 5))} mm"
    if not landmarks:
        return f"{move}, to where the picture shows it."

    def alignment(landmark: Column) -> float:
        to_mm = landmark.at_mm - new.at_mm
        return float(to_mm @ way_mm / (np.linalg.norm(to_mm) * distance_mm + 1e-9))

    guide = max(landmarks, key=lambda each: abs(alignment(each)))
    if abs(alignment(guide)) > 0.8:
        return f"{move} {'towards' if alignment(guide) > 0 else 'away from'} the {guide.name}."
    x, y = new.at_mm - guide.at_mm
    return f"{move} {'anticlockwise' if x * way_mm[1] - y * way_mm[0] > 0 else 'clockwise'} around the {guide.name}."

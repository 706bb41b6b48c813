"""What a drawing shows, in table millimetres: the pieces, where they touch, their rays, and what was overruled."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from koan.core import Koan, Relation
from koan.geometry import derive, has_tip_within, ray, share_axis
from koan.geometry.claims import Claim, Lies, Related, as_seen, differences, overruled
from koan.geometry.distances import deepest_mm, depth_mm, nearest_points
from koan.posing.blueprint import blueprint_of
from koan.posing.builders import on_table
from koan.posing.layout import lay_out, with_poses
from koan.solid import Floats, Solid, aimed
from koan.words import Orientation


@dataclass(frozen=True)
class Arrow:
    """`path` is (n, 3), from a pointer's tip to its target. It is `true` if it follows the pointer's axis."""

    pointer: int
    target: int
    path: Floats
    true: bool


@dataclass(frozen=True)
class Contact:
    """`ends` is (2, 3): the nearest point of each piece."""

    first: int
    second: int
    ends: Floats


@dataclass(frozen=True)
class Stage:
    """Contacts and arrows follow the facts, not the poses. `notes` are the facts that the poses would belie."""

    solids: tuple[Solid, ...]
    contacts: tuple[Contact, ...]
    arrows: tuple[Arrow, ...]
    notes: tuple[Claim, ...]


def poses_for(koan: Koan) -> tuple[Solid, ...]:
    """A koan at its own poses, or at new ones if it has none or they show it lying or stacked some other way."""
    if koan.solids is None:
        return _arranged(koan)
    if any(map(_changes_the_shape, overruled(koan))) and not differences(derive(others := _arranged(koan)), koan):
        return others
    return koan.solids


def posed(koan: Koan) -> Koan:
    """The same facts, at the poses that its drawing shows."""
    return with_poses(koan, poses_for(koan))


def stage(koan: Koan) -> Stage:
    solids = poses_for(koan)
    seen = as_seen(solids)
    notes = differences(seen, koan)

    def seated(i: int, j: int) -> bool:
        a, b = solids[i], solids[j]
        return j in seen.pieces[i].touches and (has_tip_within(a, b) or has_tip_within(b, a))

    pairs = {(min(i, j), max(i, j)) for i, piece in enumerate(koan) for j in piece.touches}
    contacts = [
        Contact(i, j, np.array(nearest_points(solids[i], solids[j]))) for i, j in sorted(pairs) if not seated(i, j)
    ]
    arrows = [
        _arrow(i, j, solids, j in seen.pieces[i].points_at)
        for i, piece in enumerate(koan)
        for j in sorted(piece.points_at)
        if not _goes_without_saying(i, j, koan, seen, solids)
    ]
    return Stage(solids, tuple(contacts), tuple(arrows), tuple(notes))


def _changes_the_shape(claim: Claim) -> bool:
    return isinstance(claim, Lies) or (isinstance(claim, Related) and claim.relation is Relation.STACKED_ON)


def _arranged(koan: Koan) -> tuple[Solid, ...]:
    """The layout of a koan's facts, with any weird piece that nothing holds up tilted where it lies."""
    solids = list(lay_out(koan).solids)
    for column in blueprint_of(koan).columns:
        if koan.pieces[index := column.members[0]].orientation is Orientation.WEIRD:
            solid = solids[index]
            rotation = aimed(math.atan2(solid.axis[1], solid.axis[0]), math.radians(55))
            solids[index] = on_table((solid.colour, solid.size), rotation, (solid.base[0], solid.base[1]))
    return tuple(solids)


def _goes_without_saying(i: int, j: int, koan: Koan, seen: Koan, solids: tuple[Solid, ...]) -> bool:
    """Whether a ray goes to a piece that is over the pointer's tip, or repeats the ray of such a piece."""
    if j not in seen.pieces[i].points_at:
        return False
    line = [
        k for k in seen.pieces[i].points_at if share_axis(solids[i], solids[k]) or has_tip_within(solids[i], solids[k])
    ]
    return j in line or any(
        has_tip_within(solids[k], solids[j]) or j in koan.pieces[k].points_at
        for k in line
        if share_axis(solids[i], solids[k])
    )


def _arrow(pointer: int, target: int, solids: tuple[Solid, ...], true: bool) -> Arrow:
    solid, other = solids[pointer], solids[target]
    if not true:
        return Arrow(pointer, target, np.array([solid.tip, other.centre]), true=False)
    corners = ray(solid)
    legs = [deepest_mm(start, end, other, level_base=False) for start, end in pairwise(corners)]
    leg = next(index for index, (depth, _) in enumerate(legs) if depth >= 0)
    start, direction = corners[leg], corners[leg + 1] - corners[leg]
    points = start + np.linspace(0, legs[leg][1], 200)[:, None] * direction / max(np.linalg.norm(direction), 1e-9)
    entry = points[int((depth_mm(points, other) > -1e-6).argmax())]
    # A little way in, and further if the tip is against its target, or the mark for that touch would hide the head.
    beyond_mm = max(2.0, 7 - float(np.linalg.norm(entry - solid.tip)))
    return Arrow(
        pointer, target, np.array([*corners[: leg + 1], entry + solid.axis * (1, 1, 0) * beyond_mm]), true=True
    )

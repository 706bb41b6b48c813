"""What a drawing shows, in table millimetres: the pieces, where they touch, their rays, and what was overruled."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from koan.core import Koan
from koan.geometry import has_tip_within, ray, share_axis
from koan.geometry.claims import Claim, derive_cached, differences
from koan.geometry.distances import deepest_mm, depth_mm, nearest_points
from koan.posing.shown import poses_for
from koan.solid import Floats, Solid


@dataclass(frozen=True)
class Arrow:
    """A ray. `path` is (n, 3), from the tip to the target. Only an overruled ray is not `along_axis`."""

    pointer: int
    target: int
    path: Floats
    along_axis: bool


@dataclass(frozen=True)
class Contact:
    """Where two pieces touch. `ends` is (2, 3): the nearest point of each."""

    first: int
    second: int
    ends: Floats


@dataclass(frozen=True)
class Scene:
    """What is drawn. Contacts and arrows follow the facts; `notes` are the facts that the poses contradict."""

    solids: tuple[Solid, ...]
    contacts: tuple[Contact, ...]
    arrows: tuple[Arrow, ...]
    notes: tuple[Claim, ...]


def scene_of(koan: Koan) -> Scene:
    solids = poses_for(koan)
    seen = derive_cached(solids)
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
        if not _is_implied_ray(i, j, koan, seen, solids)
    ]
    return Scene(solids, tuple(contacts), tuple(arrows), tuple(notes))


def _is_implied_ray(i: int, j: int, koan: Koan, seen: Koan, solids: tuple[Solid, ...]) -> bool:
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


def _arrow(pointer: int, target: int, solids: tuple[Solid, ...], along_axis: bool) -> Arrow:
    solid, other = solids[pointer], solids[target]
    if not along_axis:
        return Arrow(pointer, target, np.array([solid.tip, other.centre]), along_axis=False)
    corners = ray(solid)
    legs = [deepest_mm(start, end, other, level_base=False) for start, end in pairwise(corners)]
    leg = next(index for index, (depth, _) in enumerate(legs) if depth >= 0)
    start, direction = corners[leg], corners[leg + 1] - corners[leg]
    points = start + np.linspace(0, legs[leg][1], 200)[:, None] * direction / max(np.linalg.norm(direction), 1e-9)
    entry = points[int((depth_mm(points, other) > -1e-6).argmax())]
    # A little way in, and further if the tip is against its target, or the mark for that touch would hide the head.
    beyond_mm = max(2.0, 7 - float(np.linalg.norm(entry - solid.tip)))
    end = entry + solid.axis * (1, 1, 0) * beyond_mm
    return Arrow(pointer, target, np.array([*corners[: leg + 1], end]), along_axis=True)

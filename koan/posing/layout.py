"""From facts to poses: a seeded search for an arrangement of which `koan.geometry` says what a blueprint says."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from koan.core import Koan
from koan.geometry import derive, heading_rad
from koan.geometry.claims import differences, pieces_in
from koan.geometry.stability import CLASH_MM, clash_mm
from koan.posing.blueprint import Blueprint, blueprint_of
from koan.posing.clusters import Members, Placed, build_cluster, foot_of, moved_to, slid_clear, weird_count
from koan.posing.placing import APART_MM, Placer
from koan.solid import Solid
from koan.words import Orientation

#: Measurements after which a search gives up: about a second's worth, and less between a person's taps.
EFFORT, QUICK_EFFORT = 12_000, 2_500
# Up to this many unrelated clusters stand in a row, with flat ones pointing past their neighbours at the viewer.
_MOST_IN_A_ROW = 4
_ROW_HEADING = math.radians(-55)


@dataclass(frozen=True)
class Layout:
    """Poses for every piece. Unless they are `exact`, they are a sketch: some touches or rays are wrong."""

    solids: tuple[Solid, ...]
    exact: bool


def without_poses(koan: Koan) -> Koan:
    return Koan(tuple(replace(piece, pose=None) for piece in koan))


def with_poses(koan: Koan, solids: Sequence[Solid]) -> Koan:
    """The same facts at poses that the app chose. A piece that was not there already is `pose_unsure`."""
    pairs = zip(koan, solids, strict=True)
    return Koan(tuple(p if p.pose == at.pose else replace(p, pose=at.pose, pose_unsure=True) for p, at in pairs))


def unsure_pieces(koan: Koan, solids: Sequence[Solid]) -> set[int]:
    """The pieces whose poses are the app's guess, once the koan is shown at these."""
    return {index for index, piece in enumerate(with_poses(koan, solids)) if piece.pose_unsure}


def with_unsure(koan: Koan, pieces: Set[int]) -> Koan:
    """The koan with these pieces `pose_unsure` too."""
    return Koan(tuple(replace(p, pose_unsure=True) if i in pieces else p for i, p in enumerate(koan)))


def lay_out(koan: Koan, effort: int = EFFORT, on_tip: frozenset[int] = frozenset()) -> Layout:
    """Poses for a koan's facts, whatever poses it has. `exact` refers to its blueprint, not to overruled facts.

    Leaning pieces that are in `on_tip` stand on their tips.
    """
    return _layout_of(without_poses(koan), effort, on_tip)


@lru_cache(maxsize=256)
def _layout_of(koan: Koan, effort: int, on_tip: frozenset[int]) -> Layout:
    search = _Search(replace(blueprint_of(koan), on_tip=on_tip), effort)
    tried: list[tuple[int, tuple[Solid, ...]]] = []
    while not tried or (tried[-1][0] and search.placer.effort > 0):
        if solids := search.attempt(first=not tried):
            tried.append((_faults(search.placer, solids, set(range(len(solids)))), solids))
    faults, solids = min(tried, key=lambda each: each[0])
    return Layout(solids, exact=not faults)


def rearrange(blueprint: Blueprint, kept: Placed, starts: Mapping[Members, Placed]) -> tuple[Solid, ...] | None:
    """Poses for a blueprint with the `kept` pieces where they are, or None if none are found.

    Every other cluster has an entry in `starts`: how it stands to begin with, or nothing if it is new.
    """
    placer = Placer(blueprint, QUICK_EFFORT + 10 * len(blueprint.kinds) ** 2)
    indices = range(len(blueprint.kinds))
    loose = set(indices) - kept.keys()
    if all(starts.values()):
        placed = kept | {i: solid for start in starts.values() for i, solid in start.items()}
        if not _faults(placer, solids := tuple(placed[i] for i in indices), loose):
            return solids
    first = True
    while placer.effort > 0:
        placed = dict(kept)
        for members, start in starts.items():
            cluster = start if first and start else _new_cluster(placer, members, usual=first)
            if first and not start:
                cluster = _next_in_row(cluster, placed)
            placed |= placer.place(cluster, placed, from_here=first) or {}
        if len(placed) == len(indices) and not _faults(placer, solids := tuple(placed[i] for i in indices), loose):
            return solids
        first = False
    return None


def _faults(placer: Placer, solids: Sequence[Solid], among: Set[int]) -> int:
    """How many facts about the pieces `among` these are not the blueprint's. A clash counts as three."""
    placer.effort -= 3 * len(solids) ** 2
    wrong = sum(not among.isdisjoint(pieces_in(claim)) for claim in differences(derive(solids), placer.blueprint.koan))
    pairs = ((i, j) for i in among for j in range(len(solids)) if j > i or j not in among)
    return wrong + 3 * sum(clash_mm(solids[i], solids[j]) > CLASH_MM for i, j in pairs)


def _new_cluster(placer: Placer, members: Members, *, usual: bool) -> Placed:
    cluster, tries = build_cluster(placer.blueprint, members, placer.random, usual=usual)
    placer.effort -= 1 + 15 * tries * weird_count(placer.blueprint, members) * len(cluster)
    return cluster


def _next_in_row(cluster: Placed, placed: Placed) -> Placed:
    handle, solid = next(iter(cluster.items()))
    middle = np.mean([other.centre for other in placed.values()] or [np.zeros(3)], axis=0)
    cluster = moved_to(cluster, handle, middle, _ROW_HEADING - heading_rad(solid) if solid.axis[2] < 0 else 0)
    return slid_clear(cluster, list(placed.values()), 0, APART_MM) if placed else cluster


class _Search:
    def __init__(self, blueprint: Blueprint, effort: int) -> None:
        self.clusters = blueprint.clusters
        self.placer = Placer(blueprint, effort)
        cluster_of = {i: members for members in self.clusters for i in members}
        self.links: dict[Members, set[Members]] = {members: set() for members in self.clusters}
        for i, piece in enumerate(blueprint.koan):
            for j in piece.touches | piece.points_at:
                if cluster_of[i] != cluster_of[j]:
                    self.links[cluster_of[i]].add(cluster_of[j])
                    self.links[cluster_of[j]].add(cluster_of[i])
        self.in_a_row = len(self.clusters) <= _MOST_IN_A_ROW and not any(self.links.values())

    def attempt(self, *, first: bool) -> tuple[Solid, ...] | None:
        """Poses for every piece. The first attempt carries on past a cluster that it cannot place; others stop."""
        placed: Placed = {}
        for members in self._order(first):
            cluster = _new_cluster(self.placer, members, usual=first)
            if tidy := first and self.in_a_row:
                cluster = _next_in_row(cluster, placed)
            settled = self.placer.place(cluster, placed, from_here=tidy)
            if settled is None and not first:
                return None
            placed |= settled or self.placer.outside(cluster, placed)
        middle = foot_of(np.mean([solid.centre for solid in placed.values()], axis=0))
        return tuple(placed[i].moved(-middle) for i in range(len(placed)))

    def _order(self, first: bool) -> Iterator[Members]:
        """Clusters, each as tied as possible to those before it. Loose flat ones come last, to point outwards."""
        waiting = list(self.clusters)
        done = set[Members]()
        if not first:
            self.placer.random.shuffle(waiting)

        def priority(members: Members) -> tuple[int, int, bool]:
            links = self.links[members]
            flat = self.placer.pieces[members[0]].orientation is not Orientation.UPRIGHT
            return len(links & done), len(links) if first else bool(links), not (flat or self.in_a_row or links)

        while waiting:
            waiting.remove(members := max(waiting, key=priority))
            done.add(members)
            yield members

"""Which pieces of a koan may be another builder's.

Two students' koans side by side can look just like one koan. So pieces that do not touch are taken for one, unasked,
only if one person's arm was seen to bring them.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence, Set

import numpy as np

from koan.core import Relation
from koan.solid import Floats
from vision.pipeline.grouping.gaps import connected_sets, footprint, gaps_mm, shortest_tree
from vision.table import SUPPLY
from vision.watching.tracking.columns import Column, columns_of, forms
from vision.watching.tracking.sliding import ROUGH, Slide, paired
from vision.watching.tracking.tracks import Track

#: An arm comes from one of this many directions in the picture.
SIDES = 32
# One person's arm keeps within this many neighbouring sides. Two neighbours' arms differ by about four.
_ONE_PERSON = 3


def is_one_person(sides: Set[int]) -> bool:
    """Whether some arm was seen, and all came from about the same side."""
    return any(all((side - first) % SIDES < _ONE_PERSON for side in sides) for first in sides)


def doubt_builders(
    tracks: Sequence[Track], before: Mapping[Track, Track], sides_at: Callable[[Floats], frozenset[int]]
) -> None:
    """Puts in doubt where each new or changed koan ends, unless it is one builder's. `before` has copies of tracks."""
    builders: dict[Column, Hashable] = {}
    for track, was in before.items():
        if track not in tracks or track.revision != was.revision:
            slid = track.moved(was.reading, len(was.slides))
            parts = was.may_part if was.is_unclear else ()
            builders |= {each: (track, *(each.keys <= part for part in parts)) for each in columns_of(slid)}
    for track in tracks:
        is_changed = track not in before or track.revision != before[track].revision
        if not is_changed or track.logged or SUPPLY in track.reading.flaws:
            continue
        known = {new: builders[old] for new, old in paired(track.columns, [*builders], Slide(), ROUGH).items()}
        added = {each: sides_at(each.vertices) for each in track.columns if each not in known}
        sides = frozenset[int]().union(*added.values())
        if all(added.values()) and is_one_person(sides):
            is_its_builder = track.sides and is_one_person(sides | track.sides)
            known |= dict.fromkeys(added, (track,) if is_its_builder else "another")
            track.sides = sides
        else:
            known |= {each: each for each in added}
        if parts := _parts(known):
            track.doubt(parts)


def _parts(builders: Mapping[Column, Hashable]) -> tuple[frozenset[int], ...]:
    """The keys of the pieces beyond each gap between two builders' columns, the widest gap first."""
    if len(set(builders.values())) < 2:
        return ()
    columns = [*builders]
    outlines = [footprint(each.solids) for each in columns]
    # A touch is 1 long, and any gap longer.
    gaps = gaps_mm(outlines, outlines) + 2
    for a, relation, b in forms(columns)[0].ties:
        if relation is Relation.TOUCHES:
            gaps[a, b] = gaps[b, a] = 1
    order, parents = shortest_tree(gaps)
    tree = np.zeros_like(gaps)
    tree[parents, order[1:]] = gaps[parents, order[1:]]
    parts = []
    for a, b in sorted(np.argwhere(tree > 1).tolist(), key=lambda link: -tree[*link]):
        if builders[columns[a]] != builders[columns[b]]:
            cut = tree > 0
            cut[a, b] = False
            parts.append(frozenset(key for index in connected_sets(cut)[1] for key in columns[index].keys))
    return tuple(parts)

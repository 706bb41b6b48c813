"""Random pyramid koans, as blueprints. They are made of small parts that stand apart, so most can be built."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

from companion.rules.pyramids.changes import CHANGERS, contacts, removals
from companion.rules.pyramids.world import KoanWorld
from companion.rules.solver.local_search import RandomChanges
from koan.core import side_by_side
from koan.posing.blueprint import Blueprint, Column
from koan.stash import Stash
from koan.words import Colour, Size

Parts: TypeAlias = tuple[Blueprint, ...]

#: Three pieces give students most to think about without burying the point.
_SMALL_SIZES = (1, 2, 2, 3, 3, 3, 3, 4, 4, 4)
#: Laying out more takes longer than a guess is given.
_MOST_PIECES = 60
#: Each shape of part, with how many pieces it has and how often it comes.
_SHAPES = {
    "upright": (1, 9),
    "flat": (1, 5),
    "column": (2, 3),
    "tall column": (3, 1),
    "tree": (3, 0.5),
    "nest": (3, 0.3),
    "lying pair": (2, 0.5),
    "hooked": (2, 1),
    "leaning": (2, 0.7),
    "touching": (2, 4),
    "touching row": (3, 1),
    "pointing": (2, 4),
}


def _part(shape: str, colours: Sequence[Colour], sizes: Sequence[Size], rng: random.Random) -> Blueprint:
    pieces = tuple(range(_SHAPES[shape][0]))
    kinds = tuple((rng.choice(colours), rng.choice(sizes)) for _ in pieces)
    if shape in ("tree", "nest"):
        sizes = sorted(Size, key=lambda size: size.pips, reverse=shape == "tree")
        kinds = tuple((colour, size) for (colour, _), size in zip(kinds, sizes, strict=True))
    match shape:
        case "flat" | "lying pair":
            return Blueprint(tuple(sorted(kinds, key=lambda kind: kind[1].pips)), (Column(pieces, flat=True),))
        case "hooked":
            return Blueprint(kinds, (Column((0,), hooked=1),))
        case "leaning":
            return Blueprint(kinds, (Column((0,), flat=True),), {1: (0,)})
        case "touching" | "touching row":
            columns = tuple(Column((piece,), rng.random() < 0.3) for piece in pieces)
            return Blueprint(kinds, columns, touches=tuple(pairwise(pieces)))
        case "pointing":
            return Blueprint(kinds, (Column((0,), flat=True), Column((1,), rng.random() < 0.3)), rays=((0, 1),))
    return Blueprint(kinds, (Column(pieces),))


def joined(parts: Sequence[Blueprint]) -> Blueprint:
    """The parts as one koan, in which none touches or points at another."""
    whole = Blueprint((), ())
    for part in parts:
        start = len(whole.kinds)
        whole = Blueprint(
            whole.kinds + part.kinds,
            (*whole.columns, *(column.renumbered({i: i + start for i in column.pieces}) for column in part.columns)),
            {**whole.leans, **{i + start: tuple(j + start for j in on) for i, on in part.leans.items()}},
            (*whole.touches, *((i + start, j + start) for i, j in part.touches)),
            (*whole.rays, *((i + start, j + start) for i, j in part.rays)),
        )
    return whole


def _pieces(parts: Parts) -> int:
    return sum(len(part.kinds) for part in parts)


class RandomKoans(RandomChanges[Parts]):
    """Makes and changes random koans that the set can make, with no regard to any rule."""

    def __init__(self, stash: Stash) -> None:
        self._stash = stash
        self._whole = stash.free()

    def small(self, rng: random.Random) -> Blueprint:
        """A koan of one to four pieces, such as a master would open with. Some have few colours, or few sizes."""
        colours = self._stash.colours
        pieces = rng.choice(_SMALL_SIZES)
        palette = rng.sample(colours, rng.randint(1, len(colours))) if rng.random() < 0.3 else colours
        sizes = rng.sample(list(Size), rng.choice((1, 2, 3, 3, 3, 3)))
        parts: Parts = ()
        for _ in range(2 * pieces):
            if shapes := [shape for shape, (needs, _) in _SHAPES.items() if needs <= pieces - _pieces(parts)]:
                [shape] = rng.choices(shapes, [_SHAPES[shape][1] for shape in shapes])
                parts = self._with(parts, _part(shape, palette, sizes, rng), rng)
        return joined(parts) if parts else self.small(rng)

    def part(self, rng: random.Random) -> Parts:
        part = _part(rng.choice(list(_SHAPES)), self._stash.colours, list(Size), rng)
        return self._with((), part, rng) or self.part(rng)

    def beside(self, state: Parts, other: Parts, rng: random.Random) -> Parts:
        return self._with(state, other[0], rng)

    def _with(self, parts: Parts, part: Blueprint, rng: random.Random) -> Parts:
        """Adds a part if it can. A piece that has run out is replaced by another of its size."""
        free = self._whole - Counter(kind for each in parts for kind in each.kinds)
        kinds = []
        for kind in part.kinds:
            others = [other for other in +free if other[1] is kind[1]] if free[kind] <= 0 else [kind]
            if not others or _pieces(parts) + len(part.kinds) > _MOST_PIECES:
                return parts
            kinds.append(rng.choice(others))
            free[kinds[-1]] -= 1
        return (*parts, part if tuple(kinds) == part.kinds else replace(part, kinds=tuple(kinds)))

    def changed(self, state: Parts, rng: random.Random) -> Parts:
        roll = rng.random()
        place = rng.randrange(len(state))
        colours = self._stash.colours
        part = state[place]
        rest = state[:place] + state[place + 1 :]
        if roll < 0.2:
            return rest or state
        if roll < 0.4:
            return self._with(state, part, rng)
        if roll < 0.6 and not (column := part.columns[0]).flat:
            kinds = (*part.kinds, (rng.choice(colours), rng.choice(list(Size))))
            taller = replace(column, members=(*column.members, len(part.kinds)))
            return self._with(rest, replace(part, kinds=kinds, columns=(taller, *part.columns[1:])), rng) or state
        # One colour at a time, since listing every change would take longer than trying one.
        options = list(rng.choice(CHANGERS)(part, [rng.choice(colours)]))
        return (self._with(rest, rng.choice(options).result, rng) or state) if options else state

    def smaller(self, state: Parts) -> Iterator[Parts]:
        # A count may have to fall by several at once, as from one odd number to the next.
        yield from (state[:kept] for kept in range(1, len(state) - 1))
        for place in range(len(state)) if len(state) > 1 else ():
            yield state[:place] + state[place + 1 :]
        for place, part in enumerate(state):
            ties = len(part.touches) + len(part.rays)
            for _, result in (*removals(part, ()), *(contacts(part, ()) if ties else ())):
                if len(result.kinds) < len(part.kinds) or len(result.touches) + len(result.rays) < ties:
                    yield (*state[:place], result, *state[place + 1 :])

    def world(self, state: Parts) -> KoanWorld:
        # This is several times quicker than the facts of the parts `joined`, since each part remembers its own.
        return KoanWorld(side_by_side(part.koan for part in state), self._stash.colours)

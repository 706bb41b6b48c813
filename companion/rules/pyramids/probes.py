"""A fixed, varied sample of koans without poses. It tells readings apart, and shows how lopsided a rule is."""

import random
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from typing import Any

from companion.rules.logic.evaluate import PROBES
from companion.rules.pyramids.world import KoanWorld
from koan.core import Koan, Piece
from koan.solid import STACK_STEP_MM
from koan.words import Colour, Orientation, Size

#: Most koans in play have two to five pieces.
_SIZES = (1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 10)
_BATCH = 25
_MOVES = ("stand", "lie", "stack", "lie on", "hook", "lean")


@dataclass
class _Draft:
    colour: Colour
    size: Size
    orientation: Orientation = Orientation.UPRIGHT
    grounded: bool = True
    stacked_on: int | None = None
    rests_on: set[int] = field(default_factory=set)
    inside: set[int] = field(default_factory=set)
    points_at: set[int] = field(default_factory=set)
    touches: set[int] = field(default_factory=set)
    #: The pieces on its axis, from the innermost, and the height of its tip.
    axis: list[int] = field(default_factory=list)
    tip_mm: float = 0.0

    def piece(self) -> Piece:
        own = self.colour, self.size, self.orientation, self.grounded, self.stacked_on
        rests_on, inside = frozenset(self.rests_on), frozenset(self.inside)
        return Piece(*own, rests_on, inside, frozenset(self.points_at), frozenset(self.touches))


def _touch(drafts: list[_Draft], a: int, b: int) -> None:
    drafts[a].touches.add(b)
    drafts[b].touches.add(a)


def _cap(drafts: list[_Draft], below: int) -> None:
    """Put the last piece over the tip of another."""
    index = len(drafts) - 1
    new = drafts[-1]
    old = drafts[below]
    new.orientation = old.orientation
    new.tip_mm = max(new.size.height_mm, old.tip_mm + STACK_STEP_MM)
    nested = old.orientation is Orientation.UPRIGHT and new.tip_mm == new.size.height_mm
    if not nested:
        new.stacked_on = below
        _touch(drafts, index, below)
        if old.orientation is Orientation.FLAT:
            old.grounded = False
        else:
            new.grounded = False
            new.rests_on = {below}
    for other in old.axis:
        drafts[other].points_at.add(index)
        if drafts[other].tip_mm - drafts[other].size.height_mm >= new.tip_mm - new.size.height_mm:
            drafts[other].inside.add(index)
    new.axis = [*old.axis, index]
    old.axis = []


def _add(drafts: list[_Draft], move: str, rng: random.Random) -> None:
    index = len(drafts) - 1
    new = drafts[-1]
    lie = Orientation.FLAT if move in ("lie on", "lean") else Orientation.UPRIGHT
    free = [i for i, old in enumerate(drafts[:-1]) if old.axis and old.orientation is lie]
    free = [i for i in free if move != "lie on" or (drafts[i].size is new.size and len(drafts[i].axis) == 1)]
    if move in ("stand", "lie") or not free:
        new.orientation = Orientation.FLAT if move in ("lie", "lie on", "lean") else Orientation.UPRIGHT
        new.axis = [index]
        new.tip_mm = new.size.height_mm
    elif move in ("stack", "lie on"):
        _cap(drafts, rng.choice(free))
    else:
        support = rng.choice(free)
        new.orientation = Orientation.WEIRD
        new.grounded = move == "lean"
        new.rests_on = {support}
        _touch(drafts, index, support)
        for other in drafts[support].axis if move == "hook" else ():
            drafts[other].points_at.add(index)
        drafts[support].axis = []


def random_koan(rng: random.Random, colours: tuple[Colour, ...]) -> Koan:
    """A random koan with odds of its own, so that uniform and crowded ones turn up as well as mixed ones."""
    palette = rng.sample(colours, rng.randint(1, min(len(colours), 5))) if rng.random() < 0.5 else colours
    sizes = rng.sample(list(Size), rng.choice((1, 2, 3, 3, 3)))
    weights = [weight * rng.random() ** 2 for weight in (8, 8, 5, 1, 2, 1)]
    drafts: list[_Draft] = []
    for _ in range(rng.choice(_SIZES)):
        drafts.append(_Draft(rng.choice(palette), rng.choice(sizes)))
        _add(drafts, rng.choices(_MOVES, weights)[0], rng)
    contact, aim = (rng.choice((0, 0.4, 1, 2.5)) / len(drafts) for _ in range(2))
    loose = [i for i, draft in enumerate(drafts) if draft.grounded and not draft.inside]
    for a in loose:
        for b in loose:
            if a < b and rng.random() < contact:
                _touch(drafts, a, b)
            if a != b and drafts[a].orientation is Orientation.FLAT and rng.random() < aim:
                drafts[a].points_at.add(b)
    return Koan(tuple(draft.piece() for draft in drafts))


@cache
def _batch(colours: tuple[Colour, ...], number: int) -> tuple[tuple[KoanWorld, ...], random.Random]:
    """Some of the probes, and the generator as they leave it."""
    rng = copy(_batch(colours, number - 1)[1]) if number else random.Random(0)
    return tuple(KoanWorld(random_koan(rng, colours), colours) for _ in range(_BATCH)), rng


@dataclass(frozen=True)
class _Probes(Sequence[KoanWorld]):
    """Each batch is made when first reached, since a first answer seldom needs them all."""

    colours: tuple[Colour, ...]

    def __len__(self) -> int:
        return PROBES

    def __iter__(self) -> Iterator[KoanWorld]:
        return chain.from_iterable(_batch(self.colours, number)[0] for number in range(PROBES // _BATCH))

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    @cached_property
    def _all(self) -> tuple[KoanWorld, ...]:
        return tuple(self)


@cache
def probe_worlds(colours: tuple[Colour, ...]) -> Sequence[KoanWorld]:
    return _Probes(colours)

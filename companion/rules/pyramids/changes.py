"""The koans that are one change away from another, as blueprints."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations, product
from typing import NamedTuple, TypeAlias

from koan.core import Relation
from koan.posing.blueprint import Blueprint, Column
from koan.posing.builders import PieceKind
from koan.words import Colour, Size


class Change(NamedTuple):
    """A blueprint, and the `text` that says how it came from another, such as "make the small red blue"."""

    text: str
    result: Blueprint


Changer: TypeAlias = Callable[[Blueprint, Sequence[Colour]], Iterator[Change]]


def piece_name(kinds: Sequence[PieceKind], index: int) -> str:
    colour, size = kinds[index]
    return f"{'the' if kinds.count((colour, size)) == 1 else 'one'} {size} {colour}"


def _with_kind(plan: Blueprint, index: int, kind: PieceKind) -> Blueprint:
    return replace(plan, kinds=(*plan.kinds[:index], kind, *plan.kinds[index + 1 :]))


def _with_column(plan: Blueprint, old: Column, *new: Column) -> Blueprint:
    columns = (each for column in plan.columns for each in (new if column == old else (column,)))
    return replace(plan, columns=tuple(columns))


def _untied(plan: Blueprint, index: int) -> Blueprint:
    touches, rays = (tuple(pair for pair in pairs if index not in pair) for pairs in (plan.touches, plan.rays))
    return replace(plan, touches=touches, rays=rays)


def _bears_leaner(plan: Blueprint, index: int) -> bool:
    return any(index in supports for supports in plan.leans.values())


def recolourings(plan: Blueprint, colours: Sequence[Colour]) -> Iterator[Change]:
    for (index, (old, size)), colour in product(enumerate(plan.kinds), colours):
        if colour is not old:
            yield Change(f"make {piece_name(plan.kinds, index)} {colour}", _with_kind(plan, index, (colour, size)))


def resizings(plan: Blueprint, colours: Sequence[Colour]) -> Iterator[Change]:
    for (index, (colour, old)), size in product(enumerate(plan.kinds), Size):
        if size is not old:
            yield Change(
                f"swap {piece_name(plan.kinds, index)} for a {size} one", _with_kind(plan, index, (colour, size))
            )


def removals(plan: Blueprint, colours: Sequence[Colour]) -> Iterator[Change]:
    """Takes away each piece that holds nothing up."""
    ends = [column.pieces[-1] for column in plan.columns]
    for index in (*ends, *plan.leans) if len(plan.kinds) > 1 else ():
        if not _bears_leaner(plan, index):
            yield Change(f"take away {piece_name(plan.kinds, index)}", _without(_untied(plan, index), index))


def _without(plan: Blueprint, gone: int) -> Blueprint:
    new = {index: index - (index > gone) for index in range(len(plan.kinds)) if index != gone}
    return Blueprint(
        plan.kinds[:gone] + plan.kinds[gone + 1 :],
        tuple(column.renumbered(new) for column in plan.columns if column.members != (gone,)),
        {new[i]: tuple(new[j] for j in supports) for i, supports in plan.leans.items() if i != gone},
        tuple((new[i], new[j]) for i, j in plan.touches),
        tuple((new[i], new[j]) for i, j in plan.rays),
        {new[i]: orientation for i, orientation in plan.off_table.items() if i != gone},
    )


def moves(plan: Blueprint, colours: Sequence[Colour]) -> Iterator[Change]:
    """Lays down, stands up, lifts off or puts on another each piece that can be moved."""
    for column in plan.columns:
        index = column.pieces[-1]
        if _bears_leaner(plan, index):
            continue
        name = piece_name(plan.kinds, index)
        rest = _untied(plan, index)
        if column.members != (index,):
            left = Column(tuple(i for i in column.members if i != index), column.flat)
            yield Change(f"stand {name} on its own", _with_column(rest, column, left, Column((index,))))
            continue
        turned = _with_column(rest, column, Column((index,), not column.flat))
        yield Change(f"stand {name} up" if column.flat else f"lay {name} flat", turned)
        for place, result in _places(_with_column(rest, column), index):
            yield Change(f"move {name} so that it is {place}", result)


def _places(plan: Blueprint, index: int) -> Iterator[tuple[str, Blueprint]]:
    """Each way to put a piece that is in no column on another."""
    for column in plan.columns:
        top = column.members[-1]
        if column.flat:
            yield f"leaning on {piece_name(plan.kinds, top)}", replace(plan, leans={**plan.leans, index: (top,)})
        elif column.hooked is None:
            yield f"over {piece_name(plan.kinds, top)}", _with_column(plan, column, Column((*column.members, index)))
            yield f"hooked on {piece_name(plan.kinds, top)}", _with_column(plan, column, replace(column, hooked=index))


def _grounded(plan: Blueprint) -> list[int]:
    return [i for i, piece in enumerate(plan.structure) if piece.grounded and not piece.inside]


def contacts(plan: Blueprint, colours: Sequence[Colour]) -> Iterator[Change]:
    """One touch or ray more, or one fewer."""
    for pair in plan.touches:
        first, second = (piece_name(plan.kinds, index) for index in pair)
        yield Change(f"part {first} from {second}", replace(plan, touches=tuple(p for p in plan.touches if p != pair)))
    for pair in plan.rays:
        first, second = (piece_name(plan.kinds, index) for index in pair)
        yield Change(f"turn {first} away from {second}", replace(plan, rays=tuple(p for p in plan.rays if p != pair)))
    for i, j in combinations(_grounded(plan), 2):
        if j not in plan.koan.pieces[i].touches and not plan.objection(i, Relation.TOUCHES, j):
            text = f"let {piece_name(plan.kinds, i)} touch {piece_name(plan.kinds, j)}"
            yield Change(text, replace(plan, touches=(*plan.touches, (i, j))))
    for i, j in permutations(_grounded(plan), 2):
        flat = any(column.flat and i in column.members for column in plan.columns)
        if flat and j not in plan.koan.pieces[i].points_at and not plan.objection(i, Relation.POINTS_AT, j):
            rays = (*(ray for ray in plan.rays if ray[0] != i), (i, j))
            yield Change(f"point {piece_name(plan.kinds, i)} at {piece_name(plan.kinds, j)}", replace(plan, rays=rays))


def _additions(plan: Blueprint, colours: Sequence[Colour]) -> Iterator[tuple[str, Blueprint, Blueprint, Blueprint]]:
    """For each kind of piece: its name, and the plan with it in no column, upright and flat."""
    for colour, size in product(colours, Size):
        grown = replace(plan, kinds=(*plan.kinds, (colour, size)))
        upright, flat = (
            replace(grown, columns=(*plan.columns, Column((len(plan.kinds),), lies))) for lies in (False, True)
        )
        yield f"{size} {colour}", grown, upright, flat


def loose_additions(plan: Blueprint, colours: Sequence[Colour]) -> Iterator[Change]:
    for name, _, upright, flat in _additions(plan, colours):
        yield Change(f"add an upright {name}", upright)
        yield Change(f"add a flat {name}", flat)


def placed_additions(plan: Blueprint, colours: Sequence[Colour]) -> Iterator[Change]:
    new = len(plan.kinds)
    for name, grown, upright, flat in _additions(plan, colours):
        for place, result in _places(grown, new):
            yield Change(f"add a {name} {place}", result)
        for other in _grounded(plan):
            touching = replace(upright, touches=(*plan.touches, (other, new)))
            yield Change(f"add an upright {name} touching {piece_name(plan.kinds, other)}", touching)
            pointing = replace(flat, rays=(*plan.rays, (new, other)))
            yield Change(f"add a flat {name} pointing at {piece_name(plan.kinds, other)}", pointing)


#: The changes that are easiest to see come first.
CHANGERS: tuple[Changer, ...] = (recolourings, resizings, removals, loose_additions, moves, contacts, placed_additions)

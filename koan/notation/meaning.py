"""From the notation's statements to a blueprint, refusing what no one could build."""

from dataclasses import replace
from itertools import permutations

from koan.core import Relation, connected_groups
from koan.errors import ImpossibleKoanError
from koan.notation.syntax import Link, Statements, Verb
from koan.posing.blueprint import Blueprint, Column, Pair, chains, held_up_by
from koan.words import Orientation

_IN_LINE = (Verb.OVER, Verb.UNDER, Verb.ON, Verb.IN)
_CONTACTS = {Verb.TOUCHES: Relation.TOUCHES, Verb.POINTS_AT: Relation.POINTS_AT}
_OFF_TABLE = (Verb.RESTS_ON, Verb.BRIDGES)
#: Verbs that allow a piece several supports.
_RESTING = (Verb.LEANS_ON, Verb.COCKED_ON, Verb.CAPS, *_OFF_TABLE)
#: Verbs whose subject is the lower piece.
_UPWARDS = (Verb.UNDER, Verb.IN, Verb.CARRIES)


def _impossible(column: int, problem: str, remedy: str) -> ImpossibleKoanError:
    return ImpossibleKoanError(f"{problem} (character {column}); {remedy}.")


def blueprint_from(statements: Statements) -> Blueprint:
    """The blueprint of everything before "but". Raises `ImpossibleKoanError`, with the place and a remedy."""
    links = _spelt_out(statements.links, len(statements.kinds))
    held, supports, cover_of = _supports(links)
    weird = {piece for piece, link in held.items() if link.verb not in _IN_LINE}
    for lower, upper in cover_of.items():
        if lower in weird:
            problem = f"Piece {lower + 1} is not standing, so piece {upper + 1} would slide off its tip"
            raise _impossible(held[upper].column, problem, "put it on an upright piece")

    flat = {lies.piece for lies, _ in statements.lies if lies.orientation is Orientation.FLAT}
    standing = [index for index in range(len(statements.kinds)) if index not in weird]
    columns = []
    for members in chains(standing, {lower: upper for lower, upper in cover_of.items() if upper not in weird}):
        column = Column(members, not flat.isdisjoint(members), cover_of.get(members[-1]))
        if column.flat and column.hooked is not None:
            problem = f"Piece {members[-1] + 1} is flat, so nothing can hang on its tip"
            raise _impossible(held[column.hooked].column, problem, "stand it upright, or write 'leans on'")
        columns.append(column)
    leans = {piece: supports[piece] for piece, link in held.items() if link.verb in _RESTING}
    stated = {lies.piece: lies.orientation for lies, _ in statements.lies}
    off_table = {piece: stated.get(piece, Orientation.WEIRD) for piece in leans if held[piece].verb in _OFF_TABLE}
    for piece in off_table:
        if held_up_by(piece, leans) <= off_table.keys():
            raise _impossible(held[piece].column, f"Nothing holds piece {piece + 1} up", "put a support on the table")
    bare = Blueprint(tuple(statements.kinds), tuple(columns), leans, off_table=off_table)
    _check_lies(statements, bare)
    for link in links:
        _check_link(link, bare)

    def pairs(verb: Verb) -> tuple[tuple[int, int], ...]:
        return tuple(dict.fromkeys((link.piece, link.other) for link in links if link.verb is verb))

    capped = [(support, piece) for piece, support in pairs(Verb.CAPS)]
    bridged = [ray for piece, support in pairs(Verb.BRIDGES) for ray in bridge_rays(bare, piece, (support,))]
    return replace(
        bare,
        touches=pairs(Verb.TOUCHES),
        rays=(*pairs(Verb.POINTS_AT), *capped, *bridged),
        on_tip=frozenset(piece for piece, _ in pairs(Verb.COCKED_ON)),
    )


def bridge_rays(blueprint: Blueprint, piece: int, supports: tuple[int, ...]) -> list[Pair]:
    """The rays that "bridges" implies: a bridge lies over the tips of its upright supports."""
    upright = (i for i in supports if blueprint.structure.pieces[i].orientation is Orientation.UPRIGHT)
    return [(blueprint.in_line[i][-1], piece) for i in upright]


def _spelt_out(links: list[Link], count: int) -> list[Link]:
    """The links, with each group that "leans with" one another written as every piece leaning on every other."""
    together = [link for link in links if link.verb is Verb.LEANS_WITH]
    spelt = [link for link in links if link.verb is not Verb.LEANS_WITH]
    for ring in connected_groups(count, ((link.piece, link.other) for link in together)):
        columns = [link.column for link in together if link.piece in ring]
        spelt += [Link(i, Verb.LEANS_ON, j, columns[-1]) for i, j in permutations(ring, 2)]
    return spelt


def _supports(links: list[Link]) -> tuple[dict[int, Link], dict[int, tuple[int, ...]], dict[int, int]]:
    """For each piece that is put on others, the link that first said so and those others; and each tip's piece."""
    held: dict[int, Link] = {}
    supports: dict[int, tuple[int, ...]] = {}
    fixed: dict[int, tuple[int, ...]] = {}
    cover_of: dict[int, int] = {}
    for link in links:
        if link.verb in _CONTACTS:
            continue
        upper, lower = (link.other, link.piece) if link.verb in _UPWARDS else (link.piece, link.other)
        if upper in held and not (held[upper].verb is link.verb and link.verb in _RESTING):
            raise _impossible(link.column, f"Piece {upper + 1} is put in two places", "keep one of them")
        if lower in supports.get(upper, ()):
            continue
        held.setdefault(upper, link)
        supports[upper] = (*supports.get(upper, ()), lower)
        if link.verb in _RESTING:
            continue
        if upper in held_up_by(lower, fixed):
            problem = f"Pieces {lower + 1} and {upper + 1} would hold each other up"
            raise _impossible(link.column, problem, "put one of them on the table")
        if cover_of.setdefault(lower, upper) != upper:
            problem = f"Piece {lower + 1} already has piece {cover_of[lower] + 1} on its tip"
            raise _impossible(link.column, problem, f"put piece {upper + 1} on that one instead")
        fixed[upper] = (lower,)
    return held, supports, cover_of


def _check_lies(statements: Statements, blueprint: Blueprint) -> None:
    for lies, column in statements.lies:
        built = blueprint.structure.pieces[lies.piece].orientation
        number = lies.piece + 1
        if built is lies.orientation:
            continue
        if lies.orientation is Orientation.WEIRD:
            remedy = f"write 'hooked on' or 'leans on' another piece, or end with 'but {number} weird'"
            raise _impossible(column, f"Nothing holds piece {number} at a slant", remedy)
        problem = f"Piece {number} is {built} where it is put, not {lies.orientation}"
        raise _impossible(column, problem, f"leave out '{lies.orientation}'")


def _check_link(link: Link, blueprint: Blueprint) -> None:
    piece = blueprint.structure.pieces[link.piece]
    number = link.piece + 1
    other = link.other + 1
    if link.verb is Verb.ON and piece.stacked_on != link.other:
        problem = f"Piece {number} would cover piece {other} and stand on the table"
        raise _impossible(link.column, problem, "write 'over' for a nest")
    if link.verb is Verb.IN and link.other not in piece.inside:
        problem = f"Piece {number} does not fit wholly inside piece {other}"
        raise _impossible(link.column, problem, "write 'under' for a stack")
    if link.verb is Verb.CAPS and blueprint.structure.pieces[link.other].orientation is not Orientation.FLAT:
        problem = f"Piece {other} is not lying down"
        raise _impossible(link.column, problem, "write 'flat' before it, or 'on' for a stack")
    if link.verb in _RESTING and (covers := blueprint.structure.pieces[link.other].inside):
        problem = f"Piece {other} is inside piece {max(covers) + 1}, so nothing can lean on it"
        raise _impossible(link.column, problem, "lean it on the outer piece")
    if (relation := _CONTACTS.get(link.verb)) and (objection := blueprint.objection(link.piece, relation, link.other)):
        remedy = f"rearrange them, or overrule that with 'but {number} {relation.replace('_', ' ')} {other}'"
        raise _impossible(link.column, objection.capitalize(), remedy)

"""A koan in one typed line, such as `g3/y2/r1, flat b2; 4 points at 1`. See docs/reference/koans.md."""

from collections.abc import Iterable
from itertools import pairwise

from koan.core import Koan
from koan.geometry.claims import Claim, Grounded, Oriented, differences, with_claims
from koan.notation.meaning import blueprint_from, bridge_rays
from koan.notation.syntax import MAX_CHARACTERS, NotationError, read_statements
from koan.posing.blueprint import Blueprint, Pair, blueprint_of
from koan.posing.builders import PieceKind
from koan.posing.layout import lay_out, with_poses
from koan.words import CLASSIC_COLOURS, Orientation

__all__ = ["MAX_CHARACTERS", "NotationError", "koan_notation", "parse_koan"]


def parse_koan(text: str, *, posed: bool = True) -> Koan:
    """The koan that `text` describes, with its pieces in the order written.

    Its facts depend on the text alone. It has poses too, unless `posed` is false or no arrangement was found of which
    the geometry says all that comes before "but". Raises `NotationError` for text that is not the notation, and
    `ImpossibleKoanError` for a koan that could not be built; both are `InputError`s.
    """
    statements = read_statements(text)
    blueprint = blueprint_from(statements)
    koan = blueprint.koan
    if posed and (layout := lay_out(koan, on_tip=blueprint.on_tip)).exact:
        koan = with_poses(koan, layout.solids)
    return with_claims(koan, statements.claims)


def koan_notation(koan: Koan) -> str:
    """The line from which `parse_koan` gets back all of the koan's facts, in the same order. Poses are not kept."""
    blueprint = blueprint_of(koan)
    resting, implied = _resting(blueprint)
    pieces, links = _pieces(blueprint, resting)
    links += _grouped((f"{i + 1} touches", j, "") for i, j in blueprint.touches)
    links += _grouped((f"{i + 1} points at", j, "") for i, j in blueprint.rays if (i, j) not in implied)
    claims = _grouped(map(_claim, differences(blueprint.koan, koan)))
    return pieces + ("; " if links else "") + ", ".join(links) + (" but " if claims else "") + ", ".join(claims)


def _code(kind: PieceKind) -> str:
    colour, size = kind
    return f"{colour[0] if colour in CLASSIC_COLOURS else colour}{size.pips}"


def _resting(blueprint: Blueprint) -> tuple[dict[int, str], set[Pair]]:
    """What follows each piece that rests on others, and the rays that those words imply."""
    clauses: dict[int, str] = {}
    implied: set[Pair] = set()

    def clause(verb: str, others: Iterable[int]) -> str:
        return f" {verb} " + " ".join(str(other + 1) for other in others)

    for index, supports in blueprint.leans.items():
        clauses[index] = clause("rests on" if index in blueprint.off_table else "leans on", supports)
        rays = set(bridge_rays(blueprint, index, supports))
        if index in blueprint.off_table and len(supports) > 1 and rays.issubset(blueprint.rays):
            clauses[index] = clause("bridges", supports)
            implied |= rays
    for ring in blueprint.rings:
        if all({i, *blueprint.leans[i]} == set(ring) and i not in blueprint.off_table for i in ring):
            clauses |= dict.fromkeys(ring, "") | {ring[-1]: clause("leans with", ring[:-1])}
    return clauses, implied


def _pieces(blueprint: Blueprint, resting: dict[int, str]) -> tuple[str, list[str]]:
    """The pieces, joined where neighbours in the list are on one another, and the joins that are left over."""
    # By (upper, lower): how the join is written when the lower piece comes first, and when the upper one does.
    joins: dict[tuple[int, int], tuple[str, str]] = {}
    lies = {i: f"{each} " for i, each in blueprint.off_table.items() if each is not Orientation.WEIRD}
    for column in blueprint.columns:
        for lower, upper in pairwise(column.members):
            joins[upper, lower] = "/", " on " if blueprint.structure.pieces[upper].stacked_on == lower else " over "
        if column.hooked is not None:
            joins[column.hooked, column.members[-1]] = "^", " hooked on "
        if column.flat:
            lies |= dict.fromkeys(column.members, "flat ")

    text = ""
    for index, kind in enumerate(blueprint.kinds):
        if (index, index - 1) in joins:
            text += joins.pop((index, index - 1))[0]
        elif (index - 1, index) in joins:
            text += joins.pop((index - 1, index))[1]
        else:
            text += (", " if index else "") + lies.get(index, "")
        text += _code(kind) + resting.get(index, "")
    return text, [f"{upper + 1}{words}{lower + 1}" for (upper, lower), (_, words) in sorted(joins.items())]


def _claim(claim: Claim) -> tuple[str, int | None, str]:
    if isinstance(claim, Oriented):
        return f"{claim.piece + 1} {claim.orientation}", None, ""
    start = f"{claim.piece + 1} {'' if claim.holds else 'not '}"
    if isinstance(claim, Grounded):
        return start + "grounded", None, ""
    return start + claim.relation.replace("_", " "), claim.other, " one way" if claim.one_way else ""


def _grouped(statements: Iterable[tuple[str, int | None, str]]) -> list[str]:
    """Statements, as (start, other piece, end), with those that differ only in the other piece run together."""
    others: dict[tuple[str, str], str] = {}
    for start, other, end in statements:
        others[start, end] = others.get((start, end), "") + ("" if other is None else f" {other + 1}")
    return [start + numbers + end for (start, end), numbers in others.items()]

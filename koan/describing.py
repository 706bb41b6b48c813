"""A koan in plain English, for screen readers and captions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from koan.core import Koan
from koan.geometry import GROUNDED_MM, slant_deg
from koan.geometry.claims import claim_in_words, differences
from koan.posing.blueprint import Blueprint, Column, blueprint_of
from koan.words import Orientation

#: A piece that leans on a flat one, and is nearer to upright than this, stands over it.
_CAP_DEG = 24.0


def join_with_and(items: list[str]) -> str:
    """The items in one phrase, such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def as_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def describe(koan: Koan) -> str:
    """Every piece by its number, with how it lies and what it touches and points at, and then any other facts."""
    blueprint = blueprint_of(koan)
    parts = [as_sentence(f"a koan of {len(koan)} piece{'s' if len(koan) > 1 else ''}"), *describe_pieces(koan)]
    if others := differences(blueprint.koan, koan):
        parts.append(as_sentence("however, " + join_with_and([claim_in_words(claim) for claim in others])))
    return " ".join(parts)


def piece_names(koan: Koan) -> list[str]:
    """Names such as "the small red". One has its piece's number too only if another piece would share it."""
    names = [f"the {piece.size} {piece.colour}" for piece in koan]
    return [name if names.count(name) == 1 else f"{name} #{index + 1}" for index, name in enumerate(names)]


def describe_pieces(koan: Koan, names: Sequence[str] | None = None) -> list[str]:
    """For each piece, a sentence such as "Piece 2: small red, flat, touching 1, pointing at 1 and 3.".

    Pieces go by their numbers unless they are given `names`.
    """

    def listed(indices: Iterable[int]) -> str:
        return join_with_and([names[index] if names else str(index + 1) for index in sorted(indices)])

    blueprint = blueprint_of(koan)
    places = {index: f"{resting_words(koan, blueprint, index)} {listed(on)}" for index, on in blueprint.leans.items()}
    for column in blueprint.columns:
        places |= _places(blueprint, column, listed)
    sentences = []
    for index, (piece, built) in enumerate(zip(koan, blueprint.structure, strict=True)):
        words = [places[index] if piece.orientation is built.orientation else piece.orientation]
        if piece.orientation is Orientation.WEIRD and len(line := blueprint.in_line[index]) > 1:
            words += [f"stacked on {listed([piece.stacked_on])}"] if piece.stacked_on is not None else []
            words += [f"leaning on {listed(props)}"] if (props := piece.rests_on.difference(line)) else []
            piece = replace(piece, touches=piece.touches - props)
        for verb, others in (
            ("touching", piece.touches - built.touches),
            ("pointing at", piece.points_at - built.points_at),
        ):
            words += [f"{verb} {listed(others)}"] if others else []
        start = f"{names[index]} is " if names else f"piece {index + 1}: {piece.size} {piece.colour}, "
        sentences.append(as_sentence(start + ", ".join(words)))
    return sentences


def resting_words(koan: Koan, blueprint: Blueprint, index: int) -> str:
    """How a key of the blueprint's `leans` rests, in words that its supports can follow. Its pose tells a cap."""
    supports = blueprint.leans[index]
    solid = koan.pieces[index].solid
    if index in blueprint.off_table:
        return f"{blueprint.off_table[index]}, off the table, {'bridging' if len(supports) > 1 else 'resting on'}"
    if all(index in blueprint.leans.get(support, ()) for support in supports):
        return "leaning together with"
    if solid and solid.tip[2] <= GROUNDED_MM:
        return "on its tip, leaning on"
    on_flat = [koan.pieces[support].orientation for support in supports] == [Orientation.FLAT]
    return "capping" if solid and on_flat and slant_deg(solid)[0] < _CAP_DEG else "leaning on"


def _places(blueprint: Blueprint, column: Column, listed: Callable[[Iterable[int]], str]) -> dict[int, str]:
    places = {} if column.hooked is None else {column.hooked: f"hooked on the tip of {listed(column.members[-1:])}"}
    for lower, index in zip((None, *column.members), column.members, strict=False):
        piece = blueprint.structure.pieces[index]
        words = [str(piece.orientation)]
        if lower is not None:
            words.append(f"{'stacked on' if piece.stacked_on == lower else 'covering'} {listed([lower])}")
        if piece.inside:
            words.append(f"inside {listed(piece.inside)}")
        places[index] = ", ".join(words)
    return places

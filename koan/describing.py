"""A koan in plain English, for screen readers and captions."""

from collections.abc import Iterable

from koan.core import Koan
from koan.geometry.claims import claim_in_words, differences
from koan.posing.blueprint import Blueprint, Column, blueprint_of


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


def describe_pieces(koan: Koan) -> list[str]:
    """For each piece, a sentence such as "Piece 2: small red, flat, touching 1, pointing at 1 and 3."."""
    blueprint = blueprint_of(koan)
    places = {index: f"leaning on {_numbers(supports)}" for index, supports in blueprint.leans.items()}
    for column in blueprint.columns:
        places |= _places(blueprint, column)
    sentences = []
    for index, (piece, built) in enumerate(zip(koan, blueprint.structure, strict=True)):
        words = [f"piece {index + 1}: {piece.size} {piece.colour}"]
        words.append(places[index] if piece.orientation is built.orientation else piece.orientation)
        for verb, others in (
            ("touching", piece.touches - built.touches),
            ("pointing at", piece.points_at - built.points_at),
        ):
            words += [f"{verb} {_numbers(others)}"] if others else []
        sentences.append(as_sentence(", ".join(words)))
    return sentences


def _numbers(indices: Iterable[int]) -> str:
    return join_with_and([str(index + 1) for index in sorted(indices)])


def _places(blueprint: Blueprint, column: Column) -> dict[int, str]:
    places = {} if column.hooked is None else {column.hooked: f"hooked on the tip of {column.members[-1] + 1}"}
    for lower, index in zip((None, *column.members), column.members, strict=False):
        piece = blueprint.structure.pieces[index]
        words = [str(piece.orientation)]
        if lower is not None:
            words.append(f"{'stacked on' if piece.stacked_on == lower else 'covering'} {lower + 1}")
        if piece.inside:
            words.append(f"inside {_numbers(piece.inside)}")
        places[index] = ", ".join(words)
    return places

"""A koan in plain English, for screen readers and captions."""

from koan.blueprint import Blueprint, Column, blueprint_of
from koan.claims import Related, differences, in_words
from koan.core import Koan, Relation


def listed(items: list[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def describe(koan: Koan) -> str:
    """Every piece by its number, with how it lies, and then the touches, rays and overruled facts."""
    blueprint = blueprint_of(koan)
    places = {index: place for column in blueprint.columns for index, place in _places(blueprint, column).items()} | {
        index: f"leaning on {listed([str(j + 1) for j in on])}" for index, on in blueprint.leans.items()
    }
    overrules = differences(blueprint.koan, koan)
    parts = [f"a koan of {len(koan)} piece{'s' if len(koan) > 1 else ''}"]
    parts += [f"piece {i + 1}: {piece.size} {piece.colour}, {places[i]}" for i, piece in enumerate(koan)]
    between = [each for each in differences(blueprint.structure, blueprint.koan) if isinstance(each, Related)]
    for relation in (Relation.TOUCHES, Relation.POINTS_AT):
        parts += [
            in_words(each)
            for each in between
            if each.relation is relation and each.other in koan.pieces[each.piece].related(relation)
        ]
    if overrules:
        parts.append("as ruled, " + listed([in_words(claim) for claim in overrules]))
    return " ".join(map(sentence, parts))


def _places(blueprint: Blueprint, column: Column) -> dict[int, str]:
    places = {} if column.hooked is None else {column.hooked: f"hooked on the tip of {column.members[-1] + 1}"}
    for lower, index in zip((None, *column.members), column.members, strict=False):
        piece = blueprint.structure.pieces[index]
        words = [str(piece.orientation)]
        if lower is not None:
            words.append(f"{'stacked on' if piece.stacked_on == lower else 'covering'} {lower + 1}")
        if piece.inside:
            words.append(f"inside {listed([str(j + 1) for j in sorted(piece.inside)])}")
        places[index] = ", ".join(words)
    return places

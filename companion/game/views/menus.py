"""Sentences with menus in them, from which a guess can be put together with no typing.

They depend on the table's components alone, so they say nothing of the round's rule.
"""

from typing import TypeAlias

from companion.game.words import Settings
from companion.rules.graphs.menus import FORMS
from koan.words import Size

#: Fixed words, or a menu. A choice in brackets leaves the word out.
Part: TypeAlias = str | tuple[str, ...]
#: How two sentences can be made one.
JOINS = {"and": "{}, and {}", "or": "{}, or {}", "or, but not both": "either {}, or {}, but not both"}

_BOUNDS = ("at least", "exactly", "at most")
_LIE = ("upright", "flat", "weird", "grounded", "ungrounded")
_VERBS = ("touches", "points at", "is pointed at by", "rests on", "is larger than")
_ASPECTS = ("colour", "size", "orientation")
_AMOUNTS = ("the number of", "the pip total of the")


def menus_for(settings: Settings) -> dict[str, tuple[Part, ...]]:
    """Each sentence's parts, by its title."""
    if settings.graphs:
        return {form.title: form.parts for form in FORMS}
    if not settings.pyramids:
        return {}
    colours, sizes = tuple(map(str, settings.colours)), tuple(map(str, Size))
    traits = (*colours, *sizes, *_LIE)
    which = ("(any)", *traits)
    kind = (("(any size)", *sizes), ("(any pose)", *_LIE), ("(any colour)", *colours))
    counts = tuple(f"{bound} {number}" for bound in _BOUNDS for number in range(1, 13))
    return {
        "Has a piece, or has none": (
            "there is",
            ("at least one", "no"),
            *kind[:2],
            (*colours, "(any colour)"),
            "piece",
        ),
        "How many pieces": ("there are", _BOUNDS, tuple("21345678"), *kind, "pieces"),
        "All are alike": ("every", which, "piece is", traits),
        "Touching, pointing or resting": (("some", "no", "every"), which, "piece", _VERBS, "some", which, "piece"),
        "Two of a kind meet": (("some", "no"), "piece", _VERBS[:2], "a piece of the same", _ASPECTS, "as itself"),
        "How many colours or sizes": (
            "the number of",
            tuple(f"{aspect}s" for aspect in _ASPECTS),
            "is",
            _BOUNDS,
            tuple("1234"),
        ),
        "Odd, even and totals": (_AMOUNTS, which, "pieces is", ("odd", "even", "prime", "a multiple of 3", *counts)),
        "The largest or smallest": ("all the", ("largest", "smallest"), "pieces are", traits),
        "More of one than another": (
            *(_AMOUNTS, traits, "pieces is"),
            ("more than", "equal to", "at least"),
            *(_AMOUNTS, (*traits[1:], traits[0]), "pieces"),
        ),
    }

"""Sentences with menus in them, from which a guess can be put together with no typing.

They depend on the table's components alone, so they say nothing of the round's rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from companion.game.words import Settings
from companion.rules.graphs.menus import FORMS
from companion.rules.parse import key_words
from koan.variants import AnySet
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
#: Small, so that a sentence with many parts still wins by one more key word.
_UNASKED = 0.2


def menus_for(settings: Settings) -> dict[str, tuple[Part, ...]]:
    """Each sentence's parts, by its title."""
    if settings.graphs:
        return {form.title: form.parts for form in FORMS}
    if not settings.pyramids:
        return {}
    colours, sizes = tuple(map(str, settings.colours)), tuple(map(str, Size))
    traits = (*colours, *sizes, *_LIE)
    which = ("(any)", *traits)
    size, pose, colour = ("(any size)", *sizes), ("(any pose)", *_LIE), ("(any colour)", *colours)
    colour_first = (*colours, "(any colour)")
    aspects = tuple(f"{aspect}s" for aspect in _ASPECTS)
    counts = tuple(f"{bound} {number}" for bound in _BOUNDS for number in range(1, 13))
    return {
        "Has a piece, or has none": ("there is", ("at least one", "no"), size, pose, colour_first, "piece"),
        "How many pieces": ("there are", _BOUNDS, tuple("21345678"), size, pose, colour, "pieces"),
        "All are alike": ("every", which, "piece is", traits),
        "Touching, pointing or resting": (("some", "no", "every"), which, "piece", _VERBS, "some", which, "piece"),
        "Two of a kind meet": (("some", "no"), "piece", _VERBS[:2], "a piece of the same", _ASPECTS, "as itself"),
        "How many colours or sizes": ("the number of", aspects, "is", _BOUNDS, tuple("1234")),
        "Odd, even and totals": (_AMOUNTS, which, "pieces is", ("odd", "even", "prime", "a multiple of 3", *counts)),
        "The largest or smallest": ("all the", ("largest", "smallest"), "pieces are", traits),
        "More of one than another": (
            *(_AMOUNTS, traits, "pieces is"),
            ("more than", "equal to", "at least"),
            *(_AMOUNTS, (*traits[1:], traits[0]), "pieces"),
        ),
    }


@dataclass(frozen=True)
class Filled:
    """A sentence by its title, with the words for each of its parts."""

    title: str
    words: tuple[str, ...]


def filled_in(settings: Settings, text: str) -> Filled | None:
    """The sentence and choices that use the most of what was understood of a text, or None if nothing was."""
    keys = key_words(text, settings.components)
    fittings = [
        (*_fitted(parts, keys, settings.components, step), title)
        for title, parts in menus_for(settings).items()
        for step in (1, -1)
    ]
    score, words, title = max(fittings, key=lambda fitting: fitting[0], default=(0, (), ""))
    return Filled(title, words) if score > 0 else None


def _fitted(parts: Sequence[Part], keys: Sequence[str], stash: AnySet, step: int) -> tuple[float, tuple[str, ...]]:
    """A score and the words, when each part in turn takes the nearest key words that it can, from one end.

    The score counts those taken, less a little for each part that says something that the text did not.
    """
    left = list(keys[::step])
    score = 0.0
    words = []
    for part in parts[::step]:
        menu = (part,) if isinstance(part, str) else part
        fitting = [each for each in menu if (own := _keys(each, stash)) and {*own} <= {*left}]
        if fitting:
            choice = min(fitting, key=lambda each: (-len(_keys(each, stash)), left.index(_keys(each, stash)[0])))
            for key in dict.fromkeys(_keys(choice, stash)):
                left.remove(key)
                score += 1
        else:
            choice = next((each for each in menu if each.startswith("(")), menu[0])
            score -= _UNASKED * bool(_keys(choice, stash))
        words.append(choice)
    return score, tuple(words[::step])


@lru_cache(maxsize=1024)
def _keys(choice: str, stash: AnySet) -> tuple[str, ...]:
    return () if choice.startswith("(") else key_words(choice, stash, guess=False)

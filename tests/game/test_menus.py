"""Whatever is put together from the menus can be judged."""

import random

import pytest

from companion.game.views.menus import JOINS, filled_in, menus_for
from companion.game.words import Settings
from companion.rules import parse_rule
from koan.words import Colour

SETS = {
    "classic": Settings(),
    "arcade": Settings(colours=tuple(Colour), copies=3),
    "graphs": Settings(pyramids=False, graphs=True),
}


def sentences(parts):
    """Each choice of each menu, with the others at random."""
    rng = random.Random(0)
    menus = [(part,) if isinstance(part, str) else part for part in parts]
    for place, menu in enumerate(menus):
        for choice in menu if len(menu) > 1 else ():
            words = [choice if index == place else rng.choice(other) for index, other in enumerate(menus)]
            yield " ".join(word for word in words if not word.startswith("("))


@pytest.mark.parametrize("settings", SETS.values(), ids=SETS)
def test_every_choice_has_one_reading(settings):
    for parts in menus_for(settings).values():
        for text in sentences(parts):
            assert parse_rule(text, settings.components).reading


@pytest.mark.parametrize("settings", SETS.values(), ids=SETS)
@pytest.mark.parametrize("join", JOINS.values())
def test_two_sentences_can_be_joined(settings, join):
    firsts = [next(sentences(parts)) for parts in menus_for(settings).values()]
    for pair in zip(firsts, [*firsts[1:], firsts[0]], strict=True):
        assert parse_rule(join.format(*pair), settings.components).reading


def test_there_are_none_for_things_that_the_app_cannot_judge():
    assert menus_for(Settings(pyramids=False)) == {}


@pytest.mark.parametrize(
    ("kind", "text", "meaning"),
    [
        ("classic", "all the red ones gotta be small, wibble", "every red is small"),
        ("classic", "at least 2 big cones wibble", "at least 2 larges"),
        ("classic", "a red kinda tuches blue ish", "a red touches a blue"),
        ("classic", "odd pips green", "an odd number of green pips"),
        ("classic", "colours, exactly 3", "exactly 3 colours"),
        ("classic", "more red then blue", "more reds than blues"),
        ("graphs", "circles go to squares", "a circle points at a square"),
    ],
)
def test_the_menus_are_filled_in_with_what_was_understood(kind, text, meaning):
    stash = SETS[kind].components
    words = [word for word in filled_in(SETS[kind], text).words if not word.startswith("(")]
    assert parse_rule(" ".join(words), stash) == parse_rule(meaning, stash)


@pytest.mark.parametrize("text", ["", "zorp", "99999 reds", "purple"])
def test_nothing_is_filled_in_if_nothing_in_play_was_understood(text):
    assert filled_in(Settings(), text) is None

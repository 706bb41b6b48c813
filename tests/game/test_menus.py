"""Whatever is put together from the menus can be judged."""

import random

import pytest

from companion.game.views.menus import JOINS, menus_for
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

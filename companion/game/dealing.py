"""How the app, as master, comes by its rule and its opening koans."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from companion.game.referee import rule_of
from companion.game.state import Game
from companion.game.words import Statement
from companion.rules import Level, Rule, SecondsLeft, builtin_deck, deal, generate, review
from companion.rules.reviews import MOST_OPENING_PIECES
from koan.errors import InputError
from koan.variants import AnyKoan

_TRIES_A_LEVEL = 6


class Opening(NamedTuple):
    rule: Statement
    white: AnyKoan
    black: AnyKoan


def opening(game: Game, rng: random.Random, seconds_left: SecondsLeft) -> Opening | None:
    """For the rule that a lesson has set, or else for a new one. None if no koan of each kind can be found."""
    given = game.round.rule
    for rule in filter(None, [rule_of(given, game)]) if given else _candidates(game, rng):
        found = review(rule, seconds_left=seconds_left)
        if found.white and found.black:
            statement = given or Statement(rule.text, rule.reading)
            return Opening(statement, _small(found.white, rng), _small(found.black, rng))
    return None


def _small(koans: Sequence[AnyKoan], rng: random.Random) -> AnyKoan:
    """At random, so that a player who has met the rule before does not know it by its opening koans."""
    return rng.choice([koan for koan in koans if len(koan) <= MOST_OPENING_PIECES] or koans)


def played(game: Game) -> list[Rule]:
    return [rule for each in (*game.earlier, game.round) if (rule := rule_of(each.rule, game))]


def _candidates(game: Game, rng: random.Random) -> Iterator[Rule]:
    """Half from the deck and half newly made, so that knowing the deck is no help.

    A small set may allow no new rule of the level. Then an easier one will do, and at last one that has been played.
    """
    components, levels, old = game.settings.components, list(Level), played(game)
    for level in reversed(levels[: levels.index(Level(game.round.level or Level.EASY)) + 1]):
        for _ in range(_TRIES_A_LEVEL):
            with suppress(InputError):
                from_deck = rng.random() < 0.5
                rule = (
                    deal(builtin_deck(components), level, rng, old) if from_deck else generate(level, rng, components)
                )
                if rule not in old:
                    yield rule
    yield from rng.sample(old, len(old))

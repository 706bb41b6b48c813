"""How the app, as master, comes by its rule and its opening koans."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from companion.game.referee import rule_of
from companion.game.state import Game
from companion.game.words import Statement
from companion.rules import Level, Rule, SecondsLeft, builtin_deck, deal, generate, review
from companion.rules.openings import split_pair
from koan.errors import InputError
from koan.variants import AnyKoan

#: At each level: rules that may fail to split their pair of koans, and deals in a row that may give no new rule.
_RULES_A_LEVEL, _FAILURES_A_LEVEL = 40, 6


class Opening(NamedTuple):
    rule: Statement
    koans: Sequence[AnyKoan]


def opening(game: Game, rng: random.Random, seconds_left: SecondsLeft) -> Opening | None:
    """The lesson's rule or else a new one, with a koan for each stone. None if those are not found in the time.

    A new rule is kept only if it gives different stones to two koans that were drawn with no regard to it. So every
    rule that fits the stones is as likely as it was before, beside the others that do.
    """
    if given := game.round.rule:
        rule = rule_of(given, game)
        return _for_rule(rule, given, rng, seconds_left) if rule else None
    for rule in _new_rules(game, rng, seconds_left):
        if pair := split_pair(rule, rng):
            return Opening(Statement(rule.text, rule.reading), pair)
    old = played(game)
    again = (
        _for_rule(rule, Statement(rule.text, rule.reading), rng, seconds_left) for rule in rng.sample(old, len(old))
    )
    return next(filter(None, again), None) if seconds_left() > 0 else None


def _for_rule(rule: Rule, statement: Statement, rng: random.Random, seconds_left: SecondsLeft) -> Opening | None:
    koans = review(rule, seconds_left=seconds_left, rng=rng).opening
    return Opening(statement, koans) if koans else None


def played(game: Game) -> list[Rule]:
    return [rule for each in game.rounds if (rule := rule_of(each.rule, game))]


def _new_rules(game: Game, rng: random.Random, seconds_left: SecondsLeft) -> Iterator[Rule]:
    """Rules not played yet: half from the deck and half newly made, so that knowing the deck is no help.

    A small set may allow no new rule of the level. Then an easier one will do.
    """
    components = game.settings.components
    levels = list(Level)
    old = played(game)
    for level in reversed(levels[: levels.index(Level(game.round.master.level or Level.EASY)) + 1]):
        failures = 0
        for _ in range(_RULES_A_LEVEL):
            if seconds_left() <= 0:
                return
            rule = None
            with suppress(InputError):
                from_deck = rng.random() < 0.5
                rule = (
                    deal(builtin_deck(components), level, rng, old) if from_deck else generate(level, rng, components)
                )
            if rule and rule not in old:
                failures = 0
                yield rule
            elif (failures := failures + 1) == _FAILURES_A_LEVEL:
                break

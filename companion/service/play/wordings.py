"""Takes in rules and guesses, and reviews and deals rules."""

import random
from collections.abc import Callable
from functools import lru_cache

from companion.game import referee
from companion.game.errors import IllegalMoveError
from companion.game.moves.rule_choice import played
from companion.game.state import Game
from companion.game.words import Statement
from companion.rules import Level, Review, builtin_deck, deal, parse_rule, review, sample_deck
from companion.service.fields import RequestBody, Text, Unparsed
from companion.service.guess_jobs import SOLVER_S
from companion.service.tables import LiveTable
from companion.system.clock import countdown
from koan.errors import InputError
from koan.variants import AnySet


class Wording(RequestBody):
    """A rule or a guess. With `as_words` it is left to the master; `reading` is the read-back that the sender saw."""

    text: Text
    as_words: bool = False
    reading: Unparsed = None

    def statement(self, game: Game) -> Statement:
        if self.as_words or not game.settings.judged:
            return Statement(self.text)
        statement = referee.state(self.text, game)
        if self.reading not in (None, statement.reading):
            raise IllegalMoveError("The wording has changed since it was read back; check the new read-back first.")
        return statement


def review_of(table: LiveTable, statement: Statement | None, count_work: Callable[[], None]) -> Review | None:
    """The review of a rule, or None if the app does not judge it. `count_work` is called unless it was kept."""
    game = table.snapshot.game
    rule = referee.rule_of(statement, game)
    return _reviewed(table.code, rule.reading, game.settings.components, count_work) if rule else None


def playable_rule(table: LiveTable, wording: Wording, count_work: Callable[[], None]) -> Statement:
    """The rule in a request. Raises `InputError` if its review refuses it."""
    statement = wording.statement(table.snapshot.game)
    if (found := review_of(table, statement, count_work)) and found.refusal:
        raise InputError(found.refusal)
    return statement


def deal_rule(game: Game, level: Level, deck_file: bytes | None) -> tuple[str, list[str]]:
    """A rule that the table has not played, from a deck's file or the built-in deck, and that deck's problems."""
    stash = game.settings.components
    rng = random.SystemRandom()
    avoid = list(played(game))
    if deck_file is None:
        deck = builtin_deck(stash)
    else:
        deck = sample_deck(deck_file, stash, level, rng, avoid, seconds_left=countdown(SOLVER_S))
    return deal(deck, level, rng, avoid).text, list(deck.problems)


@lru_cache(maxsize=64)
def _reviewed(code: str, reading: str, stash: AnySet, count_work: Callable[[], None]) -> Review:
    """A rule's review, kept for each table apart: a quick answer would tell which rule another table had typed."""
    count_work()
    return review(parse_rule(reading, stash), seconds_left=countdown(SOLVER_S))

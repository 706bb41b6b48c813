"""The first game: a short round against the app, with a coach who says what to do next.

It is an ordinary round but that its opening is set and its counterexamples are the smallest. The coach goes by the
marked koans alone.
"""

import random
from collections.abc import Sequence
from typing import Literal, TypeAlias, TypedDict

from companion.game import events, referee
from companion.game.events import Event
from companion.game.fold import apply_all
from companion.game.moves import app_master
from companion.game.state import Game
from companion.game.words import Mode, Outcome, Purpose, Settings, new_id
from companion.service.tables import LiveTable, Tables
from koan.core import Koan
from koan.notation import parse_koan
from koan.words import CLASSIC_COLOURS, Stone

Step: TypeAlias = Literal["look", "test", "mondo", "guess", "counterexample", "win"]

# The openers differ in one piece, by both colour and size, and the Mondo's koan does not settle which matters.
_RULE = "It has a {0} piece"
_WHITE, _BLACK = "large {0}, small {1}", "medium {2}, small {1}"
_MONDO = "flat large {0}, medium {2}"
#: None of these is the rule, so one that fits every koan so far earns a counterexample.
_TEMPTING = (
    "it has a large piece",
    "it has a large {0} piece",
    "it has exactly one {0} piece",
    "a {0} piece touches the table",
    "it has a {0} piece that touches no other piece",
)


class CoachView(TypedDict):
    """The `step` that the player is at, with the notation of a `mondo` koan or the `guess` that it offers."""

    step: Step
    mondo: str | None
    guess: str | None


def open_first_game(tables: Tables, device: str, key: str | None) -> LiveTable:
    return tables.open("Practice", Settings(), Mode.FREE, "Student 1", device, key=key, first_step=_first_step)


def is_first_game(game: Game) -> bool:
    """Whether the app is master of one student, with neither a level nor a lesson to have taken its rule from."""
    return game.is_solo and not game.round.master.level


def coach_view(game: Game) -> CoachView | None:
    if not is_first_game(game) or (game.round.over and not game.round.winner):
        return None
    step = _step(game)
    return {
        "step": step,
        "mondo": _MONDO.format(*_colours(game)) if step == "test" else None,
        "guess": _tempting_guess(game) if step == "guess" else None,
    }


def _first_step(player: str) -> Sequence[Event]:
    colours = random.SystemRandom().sample(CLASSIC_COLOURS, 3)
    started = [
        events.TableSet(Settings()),
        events.PlayerJoined(player),
        events.RoundStarted(new_id(), Mode.FREE, by_app=True),
    ]
    game = apply_all(started, Game())
    koans = [parse_koan(each.format(*colours)) for each in (_WHITE, _BLACK)]
    return [*started, *app_master.begin(game, referee.state(_RULE.format(*colours), game), koans)]


def _step(game: Game) -> Step:
    round = game.round
    koans = round.koans.values()
    if round.over:
        return "win"
    if any(guess.outcome not in (Outcome.OPEN, Outcome.WITHDRAWN) for guess in round.guesses.values()):
        return "counterexample"
    if any(koan.mondo for koan in koans) or round.open_guesses:
        return "guess"
    if round.call:
        return "mondo"
    return "test" if any(koan.purpose is Purpose.TURN for koan in koans) else "look"


def _marked(game: Game) -> list[tuple[Koan, Stone]]:
    found = ((each.sighting.public_facts, each.stone) for each in game.round.koans.values())
    return [(facts.koan, stone) for facts, stone in found if facts and isinstance(facts.koan, Koan)]


def _colours(game: Game) -> list[str]:
    """The colours that fill the gaps above, as the opening koans show them."""
    (white, _), (black, _) = _marked(game)[:2]
    return [white.pieces[0].colour, white.pieces[1].colour, black.pieces[0].colour]


def _tempting_guess(game: Game) -> str | None:
    for wording in _TEMPTING:
        text = wording.format(*_colours(game))
        rule = referee.rule_of(referee.state(text, game), game)
        if rule and all(rule.holds(koan) == (stone is Stone.WHITE) for koan, stone in _marked(game)):
            return text
    return None

"""Guesses and their answers. A stone is spent only when the answer is known, so a refund needs no step of its own."""

from companion.game import events, referee
from companion.game.errors import IllegalMoveError, OverrideNeededError, overrides
from companion.game.events import Event
from companion.game.moves import drafts
from companion.game.moves.seating import require_floor
from companion.game.state import Game
from companion.game.state.guesses import Guess
from companion.game.words import Mode, Origin, Outcome, Statement, new_id
from koan.errors import InputError
from koan.variants import AnyKoan


def guess(game: Game, player: str, statement: Statement) -> list[Event]:
    """A student's guess from their own phone."""
    _require_guessable(game, player)
    if game.round.mode is Mode.TURNS and player != game.guesser:
        raise IllegalMoveError("Guess on your own turn, once your koan has been marked.")
    require_floor(game, player)
    if game.round.master.is_app and statement.reading is None:
        raise InputError("The app can judge only a guess that it can read back; reword it, or use the menus.")
    return [events.GuessMade(new_id(), player, statement)]


def record_guess(game: Game, player: str | None, statement: Statement, *, override: bool = False) -> list[Event]:
    """A spoken guess. At an aid-only table it is nobody's."""
    if (player is None) != (game.round.mode is Mode.AID):
        raise IllegalMoveError("Say which student made the guess, unless the table is aid-only.")
    _require_guessable(game, player)
    out_of_turn = game.round.mode is Mode.TURNS and player != game.guesser
    if out_of_turn and not override:
        raise OverrideNeededError("A student guesses only after their own koan is marked; wait, or overrule that.")
    return [events.GuessMade(new_id(), player, statement, out_of_turn)]


def withdraw(game: Game, guess_id: str, player: str | None = None) -> list[Event]:
    """Withdraws an unanswered guess, for free: a student's own, or for the master, as no `player`, anyone's."""
    if player not in (None, _unanswered(game, guess_id).player):
        raise IllegalMoveError("That guess is another student’s; ask them to withdraw it.")
    return [events.GuessAnswered(guess_id, Outcome.WITHDRAWN)]


def point_to(game: Game, guess_id: str, koan: str, *, override: bool = False) -> list[Event]:
    """Answers a guess with a koan still on the table that disproves it, so the student keeps the stone."""
    asked = _next_to_answer(game, guess_id)
    marked = game.round.require_marked(koan)
    if not marked.on_table:
        raise IllegalMoveError(f"Koan {marked.number} was broken down, so it earns no refund; build a counterexample.")
    found = referee.counters(game, asked, marked.sighting, marked.stone)
    objection = f"The guess agrees with koan {marked.number}’s stone; choose another, or overrule it."
    against = overrides(objection if found and found.certain and not found.verdict else None, override)
    return [events.GuessAnswered(guess_id, Outcome.REFUNDED, koan, against)]


def counter(
    game: Game, guess_id: str, plan: AnyKoan | None = None, known_right: bool = False, *, override: bool = False
) -> list[Event]:
    """Answers that a guess is wrong, and spends its stone. The next koan marked, such as `plan`, disproves it.

    It is `known_right` if the engine has found it to be the rule.
    """
    against = _against_table(game, _next_to_answer(game, guess_id), override)
    if game.round.call:
        raise IllegalMoveError("A koan has been called; mark it before you build a counterexample.")
    if known_right and not override:
        raise OverrideNeededError("The app finds this guess to be your rule; let it win, or overrule that.")
    planned = drafts.add(game, [plan], Origin.PLAN) if plan else []
    return [events.GuessAnswered(guess_id, Outcome.OWED, override=against or known_right), *planned]


def enlighten(game: Game, guess_id: str, known_wrong: bool = False, *, override: bool = False) -> list[Event]:
    """Answers that a guess is right. It is `known_wrong` if the engine has found a counterexample."""
    against = _against_table(game, _next_to_answer(game, guess_id), override)
    if known_wrong and not override:
        raise OverrideNeededError("There is a koan that disproves this guess; build it, or overrule that.")
    return [events.GuessAnswered(guess_id, Outcome.RIGHT, override=against or known_wrong)]


def _against_table(game: Game, asked: Guess, override: bool) -> bool:
    if not (koan := referee.table_answer(game, asked).disproof):
        return False
    return overrides(f"Koan {koan.number} on the table disproves this guess; point to it, or overrule that.", override)


def _unanswered(game: Game, guess_id: str) -> Guess:
    found = game.round.guesses.get(guess_id)
    if not found or found.outcome is not Outcome.OPEN:
        raise IllegalMoveError("That guess is no longer waiting; see how the game stands now.")
    return found


def _next_to_answer(game: Game, guess_id: str) -> Guess:
    game.require_play()
    found = _unanswered(game, guess_id)
    if game.round.owed:
        raise IllegalMoveError("An earlier guess still needs its counterexample; mark that first.")
    return found


def _require_guessable(game: Game, player: str | None) -> None:
    game.require_play()
    round = game.round
    if player:
        game.require_unsolved(player)
    if not round.opened:
        raise IllegalMoveError("The master must first mark the opening koans; guess after that.")
    if any(round.mode is Mode.TURNS or each.player == player for each in round.open_guesses):
        raise IllegalMoveError("The last guess is still being answered; wait for that.")
    if round.mode is Mode.TURNS and round.call:
        raise IllegalMoveError("A koan has been called; guess once it is marked.")
    if round.mode is Mode.TURNS and not round.turns.stones.get(player or ""):
        quiz = game.settings.vocabulary.quiz
        raise IllegalMoveError(f"A guess costs a guessing stone; win one in a {quiz}, or have the master add it.")

"""What is one student's own: their vote, their unmarked koans, and what they may do. None of it uses the rule."""

from dataclasses import replace
from typing import Any, TypedDict

from companion.game import public, referee
from companion.game.sighting import Sighting
from companion.game.state import Game, Round, student_permissions
from companion.game.view_types import LookView, PlayerView, StatementView
from companion.game.words import Mode, Outcome
from koan.questions import Question, doubts
from koan.reading import Answer
from koan.words import Stone


class QuestionView(TypedDict):
    text: str
    fact: list[object]
    answers: list[Answer]


class OwnKoanView(LookView):
    """One that is not `ready` has a `question` or `flaws`."""

    koan: dict[str, Any] | None
    ready: bool
    question: QuestionView | None
    flaws: list[str]


class FixableView(OwnKoanView):
    number: int


class SeatView(PlayerView):
    """The `bench` is what the student has built or photographed and not called. They have the `rule` once found.

    Where the app is master, `called` awaits their check, `choices` are the camera's other koans, and `fixable` is their
    last one from a picture.
    """

    vote: Stone | None
    hand: bool
    guess: str | None
    may_call: bool
    may_ask: bool
    may_guess: bool
    guessed_last: bool
    keeper: bool
    giving_up: bool
    unvouched: bool
    rule: StatementView | None
    camera: bool
    bench: list[OwnKoanView]
    called: OwnKoanView | None
    choices: list[LookView]
    fixable: FixableView | None


def seat_view(game: Game, player: str | None, names: public.Names) -> SeatView | None:
    if not player or player not in game.seats:
        return None
    round = game.round
    solved = player in round.solvers
    playing = player != round.master.player and public.phase(round) == "play" and not solved and not game.paused
    speaks = playing and round.floor.allows(player)
    own = next((guess for guess in round.open_guesses if guess.player == player), None)
    if round.mode is Mode.TURNS:
        idle = not round.call and not round.open_guesses
        may_call = idle and player == game.builder
        may_guess = idle and player == game.guesser
    else:
        may_call = round.mode is Mode.FREE and not round.call and not round.owed
        may_guess = not own
    # Where the app is master, the builder checks the reading. Nothing here knows the rule, so no check is a clue.
    called = round.called_koan if playing and student_permissions.has_called_on_app(game, player) else None
    choices = student_permissions.choices(game, player) if playing else []
    fixable = student_permissions.fixable(game, player) if playing else None
    return {
        **public.player_view(round, player, names),
        "vote": round.call.votes.get(player) if round.call and player not in round.call.hidden else None,
        "hand": player in round.floor.hands,
        "guess": own.id if own and own.outcome is Outcome.OPEN else None,
        "may_call": speaks and may_call,
        "may_ask": speaks and round.mode is not Mode.TURNS,
        "may_guess": speaks and may_guess,
        "guessed_last": player in round.turns.guessed_last,
        "keeper": player == game.seat_keeper,
        "giving_up": player in round.attendance.giving_up,
        "unvouched": player in round.unvouched,
        "rule": public.statement(round.rule) if solved and _knows_the_rule(round, player) else None,
        "camera": round.master.is_app and round.unmarked.overview is not None,
        "bench": [_own_koan(game, each) for each in round.uncalled(player)] if playing else [],
        "called": _own_koan(game, called) if called else None,
        "choices": [public.look(each) for each in choices if each is not called],
        "fixable": {"number": fixable.number, **_own_koan(game, fixable.sighting)} if fixable else None,
    }


def question_view(question: Question | None) -> QuestionView | None:
    return {"text": question.text, "fact": list(question.fact), "answers": list(question.answers)} if question else None


def _knows_the_rule(round: Round, player: str) -> bool:
    """Whether a solver's device is the one that found it, or has been vouched for."""
    own = (round.guesses[key] for key in round.guesses_by(player) - round.secrecy.inherited)
    return round.revealed or (not round.secrecy.withheld and any(guess.outcome is Outcome.RIGHT for guess in own))


def _own_koan(game: Game, sighting: Sighting) -> OwnKoanView:
    if not (facts := student_permissions.own_facts(game, sighting)):
        ready = not game.round.master.is_app
        return {**public.look(sighting), "koan": None, "ready": ready, "question": None, "flaws": []}
    doubted = None if sighting.trusted else sighting.reading
    checks = referee.drawing_checks(game, sighting)
    return {
        **public.look(replace(sighting, trusted=True)),
        "koan": facts.likeliest,
        "ready": sighting.trusted and not checks,
        "question": question_view(next(iter(doubts(doubted)), None) if doubted else None),
        "flaws": [*(doubted.flaws if doubted else ()), *([checks] if checks else ())],
    }

"""What students and the table screen see.

Every field is copied here by name, and none is worked out from the rule: this module does not even import the referee.
So nothing that it returns changes when the master takes a picture, answers a question or edits an uncalled koan.
"""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from companion.game import journal
from companion.game.history import History
from companion.game.sighting import Sighting
from companion.game.state import Brought, Game, Guess, MarkedKoan, Round, student_permissions
from companion.game.words import CallKind, Mode, Outcome, Statement
from koan.questions import Question, doubts

Json: TypeAlias = dict[str, Any]
Names: TypeAlias = Mapping[str, str]

_JOURNAL_LINES = 40


def public_view(history: History, names: Names) -> Json:
    game = history.game
    now, words = game.round, game.settings.vocabulary
    told = journal.latest(reversed(history.standing), game, _JOURNAL_LINES)
    return {
        "settings": {
            "vocabulary": words,
            "pyramids": game.settings.pyramids,
            "colours": list(game.settings.colours),
            "copies": game.settings.copies,
            "graphs": game.settings.graphs,
            "hands": game.settings.hands,
            "judged": game.settings.judged,
        },
        "lesson": game.lesson,
        "paused": game.paused,
        "round": {
            **_round(now, names),
            "id": now.id,
            "mode": now.mode,
            "phase": _phase(now),
            "intervention": now.intervention,
            "builder": person(game.builder, names),
            "guesser": person(game.guesser, names),
            "hands_required": now.hands_required,
            "queue": [person(player, names) for player in now.queue],
            "level": now.level,
            "planned": now.planned is not None,
            "solvers": [person(player, names) for player in now.solvers],
            "away": [player for player in game.students if player in now.away],
            "awaited": [player for player in game.students if player in now.awaited],
            "giving_up": [person(player, names) for player in game.students if player in now.giving_up],
        },
        "players": [
            {"id": player, "name": names[player], "master": player == now.master, "stones": now.stones.get(player, 0)}
            for player in game.seats
        ],
        "call": _call(game, names),
        "koans": [_koan(koan, names) for koan in now.koans.values()],
        "asked": [_asked(each, names) for each in now.asked if not now.over],
        "guesses": guesses_view(now, names),
        "notices": [journal.tell(each, game, names) for each in journal.notices(told)],
        "journal": [journal.tell(each, game, names) for each in told],
        "earlier": [_round(each, names) for each in game.earlier],
    }


def guesses_view(now: Round, names: Names, known: Container[str] = ()) -> list[Json]:
    """A secret guess has no words unless it is `known`. A private one is left out until it has weather."""
    return [
        _guess(guess, now, names) if is_readable else _wordless(guess, names)
        for guess in now.guesses.values()
        if (is_readable := guess.id in known or not now.is_secret(guess)) or guess.weather or not now.guesses_private
    ]


def seat_view(game: Game, player: str | None, names: Names) -> Json | None:
    """What is one student's own: their vote, their unmarked koans, and what they may do now."""
    if not player or player not in game.seats:
        return None
    now = game.round
    solved = player in now.solvers
    playing = player != now.master and _phase(now) == "play" and not solved and not game.paused
    speaks = playing and (not now.hands_required or now.floor == player)
    own = next((guess for guess in now.open_guesses if guess.player == player), None)
    idle = not now.call and not now.open_guesses
    if now.mode is Mode.TURNS:
        may_call, may_guess = idle and player == game.builder, idle and player == game.guesser
    else:
        may_call, may_guess = now.mode is Mode.FREE and not now.call and not now.owed, not own
    return {
        "id": player,
        "name": names[player],
        "master": player == now.master,
        "stones": now.stones.get(player, 0),
        "vote": now.call.votes.get(player) if now.call and player not in now.call.hidden else None,
        "hand": player in now.hands,
        "guess": own.id if own and own.outcome is Outcome.OPEN else None,
        "may_call": speaks and may_call,
        "may_ask": speaks and now.mode is not Mode.TURNS,
        "may_guess": speaks and may_guess,
        "guessed_last": player in now.guessed_last,
        "keeper": player == game.keeper,
        "giving_up": player in now.giving_up,
        "unvouched": player in now.unvouched,
        "rule": statement(now.rule) if solved and _knows_the_rule(now, player) else None,
        **_handled(game, player, playing),
    }


def _knows_the_rule(now: Round, player: str) -> bool:
    """Whether a solver's device is the one that found it, or has been vouched for."""
    won = (guess for guess in now.guesses.values() if guess.player == player and guess.outcome is Outcome.RIGHT)
    return now.revealed or (not now.withheld and any(guess.id not in now.inherited for guess in won))


def _handled(game: Game, player: str, playing: bool) -> Json:
    """Where the app is master, the builder checks the reading. Nothing here knows the rule, so no check is a clue."""
    now = game.round
    calling = playing and now.by_app and now.call is not None and now.call.player == player
    called = now.called_koan if calling else None
    fixable = student_permissions.fixable(game, player) if playing else None
    return {
        "camera": now.by_app and now.overview is not None,
        "bench": [_to_check(each, now.by_app) for each in now.bench(player)] if playing else [],
        "called": called and _to_check(called, by_app=True),
        "choices": [_look(each) for each in student_permissions.choices(game, player) if each is not called]
        if calling
        else [],
        "fixable": fixable and {"number": fixable.number, **_to_check(fixable.sighting, by_app=True)},
    }


def _to_check(sighting: Sighting, by_app: bool) -> Json:
    """With a person as master, doubts are theirs alone, and a student sees no more of their own koan than others do."""
    facts, reading = sighting.facts, sighting.reading
    if not facts or not (by_app or sighting.trusted):
        return {**_look(sighting), "koan": None, "ready": not by_app, "question": None, "flaws": []}
    questions = doubts(reading) if reading and not sighting.trusted else []
    return {
        **_look(replace(sighting, trusted=True)),
        "koan": facts.likeliest,
        "ready": sighting.trusted,
        "question": question_view(questions[0] if questions else None),
        "flaws": list(reading.flaws) if reading and not sighting.trusted else [],
    }


def question_view(question: Question | None) -> Json | None:
    return {"text": question.text, "fact": list(question.fact), "answers": list(question.answers)} if question else None


def shown(game: Game, koan: str) -> Sighting | None:
    """The koan, if everyone may see it: it is marked, called, or in the queue for a ruling."""
    if koan in game.round.koans:
        return game.round.koans[koan].sighting
    if queued := game.round.in_queue(koan):
        return queued.sighting
    called = game.round.called_koan
    return called if called and called.id == koan else None


def person(player: str | None, names: Names) -> Json | None:
    return {"id": player, "name": names[player]} if player else None


def statement(said: Statement | None) -> Json | None:
    return {"text": said.text, "reading": said.reading} if said else None


def _phase(now: Round) -> str:
    if not now.number:
        return "waiting"
    if now.over:
        return "over"
    if not now.rule:
        return "rule"
    return "play" if now.opened else "opening"


def _round(now: Round, names: Names) -> Json:
    return {
        "number": now.number,
        "master": person(now.master, names),
        "winner": person(now.winner, names),
        "by_app": now.by_app,
        "withheld": now.withheld,
        "rule": statement(now.rule) if now.revealed else None,
    }


def _look(sighting: Sighting) -> Json:
    facts = sighting.facts if sighting.trusted else None
    return {
        "id": sighting.id,
        "photo": sighting.photo is not None,
        "drawing": facts.digest if facts else None,
        "pieces": facts.summary if facts else None,
    }


def _asked(own: Brought, names: Names) -> Json:
    return {**_look(own.sighting), "number": own.number, "builder": person(own.player, names)}


def _call(game: Game, names: Names) -> Json | None:
    call, koan = game.round.call, game.round.called_koan
    if not call:
        return None
    return {
        "id": call.id,
        "kind": call.kind,
        "player": person(call.player, names),
        "koan": _look(koan) if koan else None,
        "open": call.kind is CallKind.MONDO and not call.closed,
        "voted": [player for player in game.students if player in call.votes],
    }


def _koan(koan: MarkedKoan, names: Names) -> Json:
    quiz = None
    if koan.quiz:
        votes = [
            {"id": player, "name": names[player], "stone": stone, "by_phone": player in koan.quiz.by_phone}
            for player, stone in koan.quiz.votes.items()
        ]
        quiz = {
            "scored": koan.quiz.scored,
            "votes": votes,
            "white": koan.quiz.unnamed_white + sum(vote["stone"] == "white" for vote in votes),
            "black": koan.quiz.unnamed_black + sum(vote["stone"] == "black" for vote in votes),
        }
    return {
        **_look(koan.sighting),
        "number": koan.number,
        "stone": koan.stone,
        "purpose": koan.purpose,
        "builder": person(koan.builder, names),
        "on_table": koan.on_table,
        "corrected": koan.corrected,
        "quiz": quiz,
    }


def _guess(guess: Guess, now: Round, names: Names) -> Json:
    return {
        "id": guess.id,
        "player": person(guess.player, names),
        "text": guess.statement.text,
        "reading": guess.statement.reading,
        "outcome": guess.outcome,
        "koan": now.koans[guess.koan].number if guess.koan else None,
        "weather": guess.weather,
        "reopened": guess.reopened,
    }


def _wordless(guess: Guess, names: Names) -> Json:
    hidden = dict.fromkeys(("text", "reading", "koan", "reopened"))
    told = {"outcome": None if guess.weather else guess.outcome, "weather": guess.weather}
    return {"id": guess.id, "player": person(guess.player, names), **hidden, **told}

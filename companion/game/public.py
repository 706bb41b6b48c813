"""What students and the table screen see.

Every field is copied here by name, and none is worked out from the rule: this module does not even import the referee.
So nothing that it returns changes when the master takes a picture, answers a question or edits an uncalled koan.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

from companion.game import journal
from companion.game.history import History
from companion.game.sighting import Sighting
from companion.game.state import Game, Guess, MarkedKoan, Round
from companion.game.words import CallKind, Mode, Outcome, Statement

Json: TypeAlias = dict[str, Any]
Names: TypeAlias = Mapping[str, str]

#: A notice stays before the players until this many more things have been told.
_NOTICE_LINES = 4
_JOURNAL_LINES = 40


def public_view(history: History, names: Names) -> Json:
    game = history.game
    now, words = game.round, game.settings.vocabulary
    told = [event for event in journal.this_round(history.standing) if journal.is_public(event)]
    return {
        "settings": {
            "vocabulary": words,
            "pyramids": game.settings.pyramids,
            "colours": list(game.settings.colours),
            "copies": game.settings.copies,
        },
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
        },
        "players": [
            {"id": player, "name": names[player], "master": player == now.master, "stones": now.stones.get(player, 0)}
            for player in game.seats
        ],
        "call": _call(game, names),
        "koans": [_koan(koan, names) for koan in now.koans.values()],
        "guesses": [_guess(guess, now, names) for guess in now.guesses.values()],
        "notices": [journal.tell(each, game, names) for each in told[-_NOTICE_LINES:] if journal.is_notice(each)],
        "journal": [journal.tell(each, game, names) for each in told[-_JOURNAL_LINES:]],
        "earlier": [_round(each, names) for each in game.earlier],
    }


def seat_view(game: Game, player: str | None, names: Names) -> Json | None:
    """What is one student's own: their vote, and what they may do now."""
    if not player or player not in game.seats:
        return None
    now = game.round
    playing = player != now.master and _phase(now) == "play"
    speaks = playing and (not now.hands_required or now.floor == player)
    own = next((guess for guess in now.open_guesses if guess.player == player), None)
    idle = not now.call and not now.open_guesses
    if now.mode is Mode.TURNS:
        may_call, may_guess = idle and player == game.builder, idle and player == game.guesser
    else:
        may_call, may_guess = not now.call and not now.owed, not own
    return {
        "id": player,
        "name": names[player],
        "master": player == now.master,
        "stones": now.stones.get(player, 0),
        "vote": now.call.votes.get(player) if now.call else None,
        "hand": player in now.hands,
        "guess": own.id if own and own.outcome is Outcome.OPEN else None,
        "may_call": speaks and may_call,
        "may_guess": speaks and may_guess,
    }


def shown(game: Game, koan: str) -> Sighting | None:
    """The koan, if everyone may see it: it is marked, or it has been called."""
    if koan in game.round.koans:
        return game.round.koans[koan].sighting
    called = game.round.called_koan
    return called if called and called.id == koan else None


def person(player: str | None, names: Names) -> Json | None:
    return {"id": player, "name": names[player]} if player else None


def statement(said: Statement | None) -> Json | None:
    return {"text": said.text, "reading": said.reading} if said else None


def _phase(now: Round) -> str:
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
        "rule": statement(now.rule) if now.over else None,
    }


def _look(sighting: Sighting) -> Json:
    facts = sighting.facts if sighting.trusted else None
    return {
        "id": sighting.id,
        "photo": sighting.photo is not None,
        "drawing": facts.digest if facts else None,
        "pieces": facts.summary if facts else None,
    }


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
    }

"""What students and the table screen see.

Every field is copied here by name, and none is worked out from the rule: this module does not even import the referee.
So nothing that it returns changes when the master takes a picture, answers a question or edits an uncalled koan.
"""

from collections.abc import Container, Mapping
from typing import TypeAlias

from companion.game import journal
from companion.game.credits import names_at, votes_on, wins_in
from companion.game.history import History
from companion.game.sighting import Sighting
from companion.game.state import Game, Round
from companion.game.state.guesses import Guess
from companion.game.state.koans import MarkedKoan, Mondo, Submission
from companion.game.view_types import (
    AskedView,
    CallView,
    GuessView,
    KoanView,
    LookView,
    MondoView,
    PersonView,
    Phase,
    PlayerView,
    PublicView,
    RoundSummaryView,
    StatementView,
    VoteView,
)
from companion.game.words import CallKind, Statement
from koan.words import Stone

Names: TypeAlias = Mapping[str, str]

_JOURNAL_LINES = 40


def public_view(history: History, names: Names) -> PublicView:
    """The game as anyone may see it. `names` are the players', by id."""
    game = history.game
    round = game.round
    told = journal.latest(history.standing, game, _JOURNAL_LINES)
    return {
        "settings": {
            "vocabulary": game.settings.vocabulary,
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
            **_round(round, names),
            "id": round.id,
            "mode": round.mode,
            "phase": phase(round),
            "intervention": round.intervention,
            "builder": person(game.builder, names),
            "guesser": person(game.guesser, names),
            "hands_required": round.floor.hands_required,
            "queue": [person(player, names) for player in round.floor.queue],
            "level": round.master.level,
            "planned": round.planned is not None,
            "solvers": [person(player, names_at(names, wins_in(round.id))) for player in round.solvers],
            "away": [player for player in game.students if player in round.attendance.away],
            "awaited": [player for player in game.students if player in round.attendance.awaited],
            "giving_up": [person(player, names) for player in game.students if player in round.attendance.giving_up],
        },
        "players": [player_view(round, player, names) for player in game.seats],
        "call": _call(game, names),
        "koans": [_koan(koan, names) for koan in round.koans.values()],
        "asked": [_asked(each, names) for each in round.unmarked.queue if not round.over],
        "guesses": guesses_view(round, names),
        "notices": [journal.tell(each, game, names) for each in journal.notices(told, game)],
        "journal": [journal.tell(each, game, names) for each in told],
        "earlier": [_round(each, names) for each in game.earlier],
    }


def guesses_view(round: Round, names: Names, known: Container[str] = ()) -> list[GuessView]:
    """The guesses, for a reader to whom some secret ones are `known`. Other secret ones have no words."""
    return [
        _guess(guess, round, names) if guess.id in known or not round.is_secret(guess) else _wordless(guess, names)
        for guess in round.guesses.values()
        if guess.id in known or round.is_listed(guess.id)
    ]


def player_view(round: Round, player: str, names: Names) -> PlayerView:
    stones = round.turns.stones.get(player, 0)
    return {"id": player, "name": names[player], "master": player == round.master.player, "stones": stones}


def shown(game: Game, koan: str) -> Sighting | None:
    """The koan, if everyone may see it: it is marked, called, or in the queue for a ruling."""
    if koan in game.round.koans:
        return game.round.koans[koan].sighting
    if queued := game.round.unmarked.in_queue(koan):
        return queued.sighting
    called = game.round.shown_koan
    return called if called and called.id == koan else None


def person(player: str | None, names: Names) -> PersonView | None:
    return {"id": player, "name": names[player]} if player else None


def statement(said: Statement | None) -> StatementView | None:
    return {"text": said.text, "reading": said.reading} if said else None


def phase(round: Round) -> Phase:
    if not round.number:
        return "waiting"
    if round.over:
        return "over"
    if not round.rule:
        return "rule"
    return "play" if round.opened else "opening"


def _round(round: Round, names: Names) -> RoundSummaryView:
    return {
        "number": round.number,
        "master": person(round.master.player, names_at(names, round.id)),
        "winner": person(round.winner, names_at(names, wins_in(round.id))),
        "by_app": round.master.is_app,
        "withheld": round.secrecy.withheld,
        "rule": statement(round.rule) if round.revealed else None,
    }


def look(sighting: Sighting) -> LookView:
    facts = sighting.public_facts
    return {
        "id": sighting.id,
        "photo": sighting.photo is not None,
        "photo_version": sighting.photo,
        "drawing": facts.digest if facts else None,
        "pieces": facts.summary if facts else None,
    }


def _asked(own: Submission, names: Names) -> AskedView:
    return {**look(own.sighting), "number": own.number, "builder": person(own.player, names_at(names, own.sighting.id))}


def _call(game: Game, names: Names) -> CallView | None:
    call = game.round.call
    koan = game.round.shown_koan
    if not call:
        return None
    return {
        "id": call.id,
        "kind": call.kind,
        "player": person(call.player, names_at(names, call.id)),
        "koan": look(koan) if koan else None,
        "open": call.kind is CallKind.MONDO and not call.closed,
        "voted": [player for player in game.students if player in call.votes],
    }


def _mondo(mondo: Mondo, names: Names) -> MondoView:
    votes: list[VoteView] = [
        {"id": player, "name": names[player], "stone": stone, "by_phone": player in mondo.by_phone}
        for player, stone in mondo.votes.items()
    ]
    return {
        "scored": mondo.scored,
        "votes": votes,
        "white": mondo.count(Stone.WHITE),
        "black": mondo.count(Stone.BLACK),
    }


def _koan(koan: MarkedKoan, names: Names) -> KoanView:
    return {
        **look(koan.sighting),
        "number": koan.number,
        "stone": koan.stone,
        "purpose": koan.purpose,
        "builder": person(koan.builder, names_at(names, koan.id)),
        "on_table": koan.on_table,
        "corrected": koan.corrected,
        "quiz": _mondo(koan.mondo, names_at(names, votes_on(koan.id))) if koan.mondo else None,
    }


def _guess(guess: Guess, round: Round, names: Names) -> GuessView:
    return {
        **_wordless(guess, names),
        "text": guess.statement.text,
        "reading": guess.statement.reading,
        "outcome": guess.outcome,
        "koan": round.koans[guess.koan].number if guess.koan else None,
        "reopened": guess.reopened,
    }


def _wordless(guess: Guess, names: Names) -> GuessView:
    return {
        "id": guess.id,
        "player": person(guess.player, names_at(names, guess.id)),
        "text": None,
        "reading": None,
        "outcome": None if guess.weather else guess.outcome,
        "koan": None,
        "weather": guess.weather,
        "reopened": None,
    }

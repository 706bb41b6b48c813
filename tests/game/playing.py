"""A game to test with, which speaks in players' actions. Every step goes through the log's JSON on its way in."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from companion.game import referee
from companion.game.codec import event_from_json, event_to_json
from companion.game.events import Event
from companion.game.history import History
from companion.game.moves import drafts, guessing, marking, rounds, seating
from companion.game.public import public_view
from companion.game.sighting import Facts, Overview, Place, Sighting
from companion.game.state import Game, Round
from companion.game.views.master import master_view
from companion.game.words import CallKind, Mode, Origin, Settings, new_id
from koan.notation import parse_koan
from koan.reading import Alternative, Reading
from koan.words import Stone

WHITE, BLACK = Stone.WHITE, Stone.BLACK
NAMES = {"m": "Master", "a": "Student 1", "b": "Student 2", "c": "Student 3", "d": "Student 4"}


def reading(*notations: str, flaws: Sequence[str] = ()) -> Reading:
    """Each notation is a plausible alternative, likeliest first."""
    koans = [parse_koan(each, posed=False) for each in notations]
    weights = range(len(koans), 0, -1)
    alternatives = (
        Alternative(koan, weight / sum(weights), tuple(range(len(koan))))
        for koan, weight in zip(koans, weights, strict=True)
    )
    return Reading.of(alternatives, flaws)


def sighting(seen: Reading, marker: Stone | None = None, calibrated: bool = False) -> Sighting:
    place = Place("picture", (0, 0, 10, 10), calibrated)
    return Sighting(new_id(), Origin.PICTURE, Facts.of(seen), seen.sure, "photo", place, marker)


class Play:
    def __init__(self, rule: str | None = "it has a red piece", mode: Mode = Mode.TURNS, students: str = "abc") -> None:
        self.history = History().then(rounds.open_table(Settings(), mode, None if mode is Mode.AID else "m"), False)
        for student in students if mode is not Mode.AID else "":
            self.do(seating.join, student, undoable=False)
        if rule:
            self.do(rounds.set_rule, referee.state(rule, self.game))

    @property
    def game(self) -> Game:
        return self.history.game

    @property
    def round(self) -> Round:
        return self.game.round

    @property
    def stones(self) -> list[int]:
        return [self.round.turns.stones.get(player, 0) for player in self.game.students]

    def public(self) -> Any:
        return public_view(self.history, NAMES)

    def private(self, koan: str | None = None) -> Any:
        return master_view(self.history, NAMES, koan)

    def take(self, events: Sequence[Event], undoable: bool = True) -> None:
        stored = [event_from_json(json.loads(json.dumps(event_to_json(event)))) for event in events]
        assert stored == list(events)
        self.history = self.history.then(stored, undoable)

    def do(self, move: Callable[..., Sequence[Event]], *args: Any, undoable: bool = True, **options: Any) -> None:
        self.take(move(self.game, *args, **options), undoable)

    def undo(self) -> None:
        assert self.history.last_undoable
        self.take(self.history.undo(self.history.last_undoable.number))

    def build(self, notation: str) -> str:
        self.do(drafts.add, [parse_koan(notation, posed=False)])
        return next(iter(self.round.drafts))

    def see(self, *sightings: Sighting) -> str:
        self.do(drafts.add_picture, Overview("picture", (100, 100)), sightings)
        return sightings[0].id

    def mark(self, notation: str, stone: Stone, **options: bool) -> str:
        self.do(marking.mark, koan := self.build(notation), stone, **options)
        return koan

    def opened(self) -> "Play":
        self.mark("r1", WHITE)
        self.mark("b1", BLACK)
        return self

    def vote(self, **votes: Stone) -> None:
        assert self.round.call
        for player, stone in votes.items():
            self.do(marking.vote, self.round.call.id, player, stone, undoable=False)

    def mondo(self, notation: str, stone: Stone, **votes: Stone) -> str:
        koan = self.build(notation)
        self.do(marking.call, CallKind.MONDO, self.game.builder)
        self.vote(**votes)
        self.do(marking.mark, koan, stone)
        return koan

    def guess(self, player: str, text: str) -> str:
        self.do(guessing.guess, player, referee.state(text, self.game))
        return next(reversed(self.round.guesses))

"""The demo: ordinary tables, set up in advance from the bundled pictures, which go through the real recogniser."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from companion import demo
from companion.game import referee
from companion.game.events import Event
from companion.game.history import History
from companion.game.moves import devices, drafts, marking, rounds
from companion.game.sighting import Sighting
from companion.game.state import Game
from companion.game.table import Change
from companion.game.words import Mode, Settings
from companion.rules import Level
from companion.service.photos import draft_moves
from companion.service.photos.cropped_koans import CroppedKoans
from companion.service.photos.pictures import Pictures
from companion.service.tables import LiveTable, Memo, Tables
from companion.store.records import Store
from koan.errors import InputError
from koan.notation import parse_koan
from koan.words import Stone

#: Each visitor gets demo tables of their own, so an old one makes way unless somebody has played on it.
MOST_DEMO_TABLES = 40


class Demo:
    def __init__(self, store: Store, tables: Tables, pictures: Pictures) -> None:
        self._store = store
        self._tables = tables
        self._pictures = pictures
        self._readings = Memo()

    def read(self, name: str = demo.PICTURES[0]) -> CroppedKoans:
        """A bundled picture's koans. Each picture is read once while the server runs."""
        if name not in demo.PICTURES:
            raise InputError(f"Choose a demo picture: {' or '.join(demo.PICTURES)}.")
        return self._readings.get(name, lambda: self._pictures.read(*demo.picture(name), Settings())).with_new_ids()

    def picture_for(self, table: LiveTable, name: str) -> CroppedKoans:
        """A bundled picture for a table. In a round its koans stand for the students' own, and have no stones."""
        cropped = self.read(name)
        if table.snapshot.game.round.mode is Mode.AID:
            return cropped
        return replace(cropped, sightings=tuple(replace(each, marker=None) for each in cropped.sightings))

    def aid_of(self, device: str) -> LiveTable | None:
        """The device's demo of the master's aid, if it has opened one."""
        own = self._store.tables_of(device)
        tables = (self._tables.find(each.code) for each in self._store.tables() if each.demo and each.code in own)
        aids = (each for each in tables if each and each.snapshot.game.round.mode is Mode.AID)
        return next((each for each in aids if each.snapshot.is_master(device)), None)

    def open_aid(self, device: str, key: str | None) -> LiveTable:
        return self._open("Demo table", Mode.AID, demo.TABLE_RULE, device, key)

    def open_round(self, device: str, key: str | None) -> LiveTable:
        """Opens a round that is ready for its first turn. The device is both the master and the first student."""
        table = self._open("Demo round", Mode.TURNS, demo.ROUND_RULE, device, key)
        if not table.snapshot.game.students:  # Or it is a repeat of the request that opened it.
            table.act("app", None, lambda snapshot: devices.join(snapshot, device, None, "Student 1"))
            table.act("app", None, lambda snapshot: devices.add_player(snapshot, "Student 2"))
            for stone in Stone:
                _open_with(table, stone)
        return table

    def open_solo(self, device: str, key: str | None) -> LiveTable:
        """Opens a round of free play against the app, with an easy rule."""
        self._delete_oldest()
        return self._tables.open(
            "Against the app", Settings(), Mode.FREE, "Student 1", device, demo=True, level=Level.EASY, key=key
        )

    def _open(self, name: str, mode: Mode, rule: str, device: str, key: str | None) -> LiveTable:
        self.read()  # First, so that a recogniser that fails leaves no half-made table.
        self._delete_oldest()
        table = self._tables.open(name, Settings(), mode, "Master", device, demo=True, key=key)
        if not table.snapshot.game.round.rule:
            _prepare(table, lambda game: rounds.set_rule(game, referee.state(rule, game)))
            cropped = self.picture_for(table, demo.PICTURES[0])
            table.act("app", None, lambda snapshot: draft_moves.with_picture(snapshot, cropped))
        return table

    def _delete_oldest(self) -> None:
        for old in [each for each in self._store.tables() if each.demo][MOST_DEMO_TABLES - 1 : MOST_DEMO_TABLES]:
            table = self._tables.find(old.code)
            if table and not _is_played(table.snapshot.history):
                self._tables.delete(old.code)


def _is_played(history: History) -> bool:
    """Whether a demo has gone beyond how it was set up. Nothing can be undone where the app is master."""
    round = history.game.round
    moved_on = round.number > 1 or len(round.koans) > len(Stone) or bool(round.guesses)
    return moved_on or any(step.undoable for step in history.steps)


def _open_with(table: LiveTable, stone: Stone) -> None:
    """Marks a koan of the picture that surely earns the stone, or else one built for the purpose."""

    def fitting(game: Game) -> list[Sighting]:
        return [draft for draft in game.round.drafts.values() if referee.certain_stone(game, draft) is stone]

    if not fitting(table.snapshot.game):
        _prepare(table, lambda game: drafts.add(game, [parse_koan(demo.SPARE_OPENERS[stone])]))
    _prepare(table, lambda game: marking.mark(game, max(fitting(game), key=lambda draft: draft.trusted).id, stone))


def _prepare(table: LiveTable, move: Callable[[Game], Sequence[Event]]) -> None:
    table.act("app", None, lambda snapshot: Change(move(snapshot.game)))

"""A table: its game, and the names and devices of its players, which are kept outside the log."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from companion.game.events import Event
from companion.game.history import History, is_undoable
from companion.game.names import name_key
from companion.game.state import Game
from companion.game.words import Actor


@dataclass(frozen=True)
class Player:
    """A player's name, and what stands for the `device` that holds their seat, if one does."""

    name: str
    device: str | None = None


@dataclass(frozen=True)
class Attachments:
    """What is saved with a step, in the same transaction, but outside the log: each maps an id to its value."""

    players: Mapping[str, Player] = field(default_factory=dict)
    tenures: Mapping[str, str] = field(default_factory=dict)
    photos: Mapping[str, bytes] = field(default_factory=dict)
    erase_photos: bool = False
    drop_photos: Collection[str] = ()


@dataclass(frozen=True)
class Change:
    """What a move asks to have saved: one step, what goes with it, or both."""

    events: Sequence[Event] = ()
    attachments: Attachments = field(default_factory=Attachments)


@dataclass(frozen=True)
class TableState:
    """A table at one moment. `tenures` has the device that held each tenure of the master's role."""

    history: History
    players: Mapping[str, Player]
    tenures: Mapping[str, str]

    def then(self, change: Change, actor: Actor) -> Self:
        """The table after a change."""
        undoable = is_undoable(change.events, actor, self.game)
        history = self.history.then(change.events, undoable) if change.events else self.history
        players = {**self.players, **change.attachments.players}
        return replace(self, history=history, players=players, tenures={**self.tenures, **change.attachments.tenures})

    @property
    def game(self) -> Game:
        return self.history.game

    @cached_property
    def names(self) -> dict[str, str]:
        return {player: each.name for player, each in self.players.items()}

    @cached_property
    def present(self) -> frozenset[str]:
        """The seats that have a device."""
        return frozenset(player for player in self.game.seats if self.players[player].device)

    def is_master(self, device: str) -> bool:
        return self.tenures.get(self.game.round.master.tenure) == device

    def runs_table(self, device: str) -> bool:
        """Whether a device is the master's, or any student's while the app is master."""
        return self.is_master(device) or (self.game.round.master.is_app and self.seat_of(device) is not None)

    def seat_of(self, device: str) -> str | None:
        """The player whose phone this is: a student rather than the master, if it is both's."""
        seats = [player for player in self.game.seats if self.players[player].device == device]
        return min(seats, key=lambda player: player == self.game.round.master.player, default=None)

    def player_named(self, name: str) -> str | None:
        """Whoever has had this name at the table, one who is seated before one who has left."""
        namesakes = [player for player, each in self.names.items() if name_key(each) == name_key(name)]
        return min(namesakes, key=lambda player: player not in self.game.seats, default=None)

    @property
    def waiting_master(self) -> str | None:
        """The seat of a lesson's master whose device has yet to be handed the rule."""
        master = self.game.round.master
        is_waiting = master.player in self.present and not self.game.round.over and master.tenure not in self.tenures
        return master.player if is_waiting else None

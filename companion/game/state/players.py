"""The people of a round: its master, whose turn it is, who may speak, and who is there."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self


def add_count(counts: Mapping[str, int], player: str | None, change: int) -> Mapping[str, int]:
    """The counts with one player's changed. None goes below 0."""
    return counts if player is None else {**counts, player: max(0, counts.get(player, 0) + change)}


@dataclass(frozen=True)
class Master:
    """Who has the rule: a `player`, the app, or at an aid-only table someone who has no seat.

    `tenure` changes whenever the role moves, and the master's credential lasts as long as it does. The app picks its
    own rule if it has a `level`.
    """

    player: str | None = None
    tenure: str = ""
    is_app: bool = False
    level: str | None = None


@dataclass(frozen=True)
class Turns:
    """Whose turn it is, and each student's guessing `stones`.

    `player` is None until someone has had a turn. `built` says that their koan is marked, so they may guess.
    """

    player: str | None = None
    built: bool = False
    stones: Mapping[str, int] = field(default_factory=dict)
    #: Those who have guessed since their last koan was marked.
    guessed_last: frozenset[str | None] = frozenset()

    def given_to(self, player: str | None, built: bool = False) -> Self:
        return replace(self, player=player, built=built)

    def paying(self, player: str | None, stones: int) -> Self:
        return replace(self, stones=add_count(self.stones, player, stones))


@dataclass(frozen=True)
class Floor:
    """Who may speak when there are no turns: anyone, or only the `speaker` if hands are required."""

    hands_required: bool = False
    hands: tuple[str, ...] = ()
    speaker: str | None = None
    times_spoken: Mapping[str, int] = field(default_factory=dict)

    @property
    def queue(self) -> list[str]:
        """Those with a hand up: whoever has spoken least first, then whoever has waited longest."""
        return sorted(self.hands, key=lambda player: self.times_spoken.get(player, 0))

    def allows(self, player: str) -> bool:
        return not self.hands_required or self.speaker == player

    def without_hand(self, player: str) -> Self:
        return replace(self, hands=tuple(each for each in self.hands if each != player))

    def given_to(self, player: str) -> Self:
        return replace(self.without_hand(player), speaker=player, times_spoken=add_count(self.times_spoken, player, 1))

    def after_move_by(self, player: str | None) -> Self:
        """Counts a koan or a guess as speaking, unless being called on has counted already."""
        return self if self.hands_required else replace(self, times_spoken=add_count(self.times_spoken, player, 1))


@dataclass(frozen=True)
class Attendance:
    """Whom the app as master passes over, whom it waits for though they have no device, and who would give up."""

    away: frozenset[str] = frozenset()
    awaited: frozenset[str] = frozenset()
    giving_up: frozenset[str] = frozenset()

"""Who made each act at a lesson's table.

The game knows only seats, whose pupils change. So each event is stored with the `holders` of the seats that it names,
and every record and label reads them from there.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TypeAlias

from companion.game import events
from companion.game.events import Event, Holder
from companion.game.words import Outcome, Purpose

#: The holders of each act's seats. An act is named by the id of its round, call, koan or guess, or as below.
Credits: TypeAlias = Mapping[str, Mapping[str, Holder]]
#: The events that count in a pupil's record.
_ACTS = (
    events.RoundStarted,
    events.RulingAsked,
    events.Called,
    events.Voted,
    events.VotesEntered,
    events.KoanMarked,
    events.GuessMade,
)


def votes_on(call_or_koan: str) -> str:
    return f"{call_or_koan} votes"


def wins_in(round: str) -> str:
    return f"{round} wins"


def owners_in(log: Iterable[Event]) -> dict[str, str]:
    """The seat of each koan that a student brought."""
    return {koan.id: event.player for event in log if isinstance(event, events.KoansBrought) for koan in event.koans}


def with_holders(event: Event, owners: Mapping[str, str], holder_of: Callable[[str, bool], Holder | None]) -> Event:
    """The event with its holders. `owners` has the seat of each koan that a student brought.

    `holder_of` is given a seat, and whether the event counts in a record.
    """
    match event:
        case events.QuizAnswered():  # It names its pupils itself, since one of a team may answer alone.
            seats = []
        case events.RulingAsked(koan):
            seats = [owners.get(koan)]
        case events.VotesEntered(_, votes):
            seats = list(votes)
        case _:
            seats = [getattr(event, name, None) for name in ("player", "builder", "master")]
    found = {seat: holder_of(seat, isinstance(event, _ACTS)) for seat in seats if seat}
    return replace(event, holders={seat: holder for seat, holder in found.items() if holder is not None})


def credits_in(log: Iterable[Event]) -> Credits:
    """Who made each act. A koan is theirs who asked for its stone, whoever has their seat by the time it gets one."""
    found = dict[str, Mapping[str, Holder]]()
    round = call = ""

    def of(act: str) -> Mapping[str, Holder]:
        return found.get(act, {})

    for event in log:
        match event:
            case events.RoundStarted(round=round):
                found[round] = event.holders
                call = ""
            case events.Called(call=call):
                found[call] = event.holders
            case events.CallCancelled():
                call = ""
            case events.RulingAsked(koan=act) | events.GuessMade(guess=act):
                found[act] = event.holders
            case events.Voted(voted):
                found[votes_on(voted)] = {**of(votes_on(voted)), **event.holders}
            case events.KoanMarked(koan) if koan in found or event.purpose is Purpose.COUNTEREXAMPLE:
                found[koan] = {**event.holders, **of(koan)}
            case events.KoanMarked(koan):
                found[koan] = {**event.holders, **of(call)}
                found[votes_on(koan)] = of(votes_on(call))
                call = ""
            case events.VotesEntered(koan):
                found[votes_on(koan)] = {**event.holders, **of(votes_on(koan))}
            case events.GuessAnswered(guess, Outcome.RIGHT):
                found[wins_in(round)] = {**of(wins_in(round)), **of(guess)}
    return found


class LessonNames(dict[str, str]):
    """The names of a lesson's seats as they are now, with what it takes to name them as they were."""

    def __init__(self, names: Mapping[str, str], credits: Credits, name_for: Callable[[Holder], str]) -> None:
        super().__init__(names)
        self.credits = credits
        self.name_for = name_for


def names_at(names: Mapping[str, str], moment: str | Event) -> Mapping[str, str]:
    """The names, with those of an act's or an event's seats as they were then. Only a lesson's can differ."""
    if not isinstance(names, LessonNames):
        return names
    holders = moment.holders if isinstance(moment, Event) else names.credits.get(moment, {})
    return {**names, **{seat: names.name_for(holder) for seat, holder in holders.items()}}

"""What goes from a table's log when a pupil is erased: their photos and words, and words that name them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from companion.game import events
from companion.game.events import Event
from companion.game.history import History, Step
from companion.game.names import name_key
from companion.game.sighting import Sighting
from companion.game.words import Statement
from companion.teaching.lessons.model import Lesson, Pupil

ERASED_WORDS = "(erased)"


def photos_by(history: History, lesson: Lesson, pupil: Pupil) -> set[str]:
    """Those that were taken, as student or as master, with the device of any seat that the pupil has had."""
    seats = {
        seat.id
        for seat in lesson.seats
        if pupil.id in seat.pupils or any(pupil.id in each.pupils for each in seat.credits)
    }
    photos = set[str | None]()
    master = None
    for step in history.steps:
        for event in step.events:
            match event:
                case events.RoundStarted():
                    master = event.master
                case events.KoansBrought(player, koans) if player in seats:
                    photos |= {koan.photo for koan in koans}
                # What the table's own camera reads cannot be undone.
                case events.DraftsChanged(added, _, overview) if master in seats and step.undoable:
                    photos |= {overview.id if overview else None, *(koan.photo for koan in added)}
    return set(filter(None, photos))


def anonymous(history: History, lesson: Lesson, pupil: Pupil) -> Iterator[Step]:
    """The steps that have the pupil's photos, words or name, without the photos and with only the words' read-back."""
    photos = photos_by(history, lesson, pupil)
    name = {word for word in _words(pupil.name) if not word.isdecimal() and (len(word) > 1 or not word.isascii())}

    def unpictured(koans: Sequence[Sighting]) -> tuple[Sighting, ...]:
        return tuple(replace(koan, photo=None) if koan.photo in photos else koan for koan in koans)

    def erased(event: Event) -> Event:
        match event:
            case events.GuessMade(guess, player, said) if pupil.id in (
                lesson.who(player or "", [guess]) or ()
            ) or _has_any(said.text, name):
                return replace(event, statement=Statement(said.reading or ERASED_WORDS, said.reading))
            case events.KoansBrought():
                return replace(event, koans=unpictured(event.koans))
            case events.DraftsChanged(added, _, overview):
                kept = None if overview and overview.id in photos else overview
                return replace(event, added=unpictured(added), overview=kept)
        return event

    for step in history.steps:
        if (made := tuple(map(erased, step.events))) != step.events:
            yield replace(step, events=made)


def _words(text: str) -> list[str]:
    """In small letters and with no accents, as classmates may type a name."""
    return re.findall(r"[^\W_]+", "".join(each for each in name_key(text) if not unicodedata.combining(each)))


def _has_any(text: str, names: set[str]) -> bool:
    """Whether a text has one of the words, or its plural. In scripts that have no spaces it may be within a word."""
    words = _words(text)
    return any(
        name in (word, word.removesuffix("s")) or (not name.isascii() and (name in word or name[1:] == word))
        for name in names
        for word in words
    )

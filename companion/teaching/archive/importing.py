"""Taking an archive in: all of it or none, and never in the place of anything that is here."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import IO

from companion.game import events
from companion.game.table import Attachments, Player
from companion.store.errors import StoreError
from companion.store.lessons import insert_lesson
from companion.store.records import Entry, Store, TableRecord, attach, insert_table
from companion.store.secret import new_code
from companion.store.summaries import insert_summary
from companion.teaching.archive.format import ArchiveError, megabytes
from companion.teaching.archive.reading import Archive, Unpacked
from companion.teaching.lessons.model import Lesson, lesson_to_json
from companion.teaching.lessons.stored import read_lessons
from companion.teaching.search import FORM, summaries_to_json, summarise

#: Stands for the device that had a seat on the other install. No device here has it for its signature.
_ELSEWHERE = "elsewhere"


@dataclass(frozen=True)
class Arrival:
    """A table or a lesson under its code here. `key` is its master's or teacher's, if it has one."""

    code: str
    name: str
    key: str | None


@dataclass(frozen=True)
class Imported:
    """A lesson's tables are not listed among `tables`."""

    tables: tuple[Arrival, ...]
    lessons: tuple[Arrival, ...]
    notes: tuple[str, ...]


def import_archive(store: Store, file: IO[bytes], most_tables: int, device: str | None = None) -> Imported:
    """Adds an archive's tables and lessons, with `device` as their master and teacher. Raises `InputError`.

    What is here already is passed over. What has the code of something here, but differs, gets a new code.
    """
    archive = Archive(file)
    lessons = [archive.lesson(code) for code in archive.manifest.lessons]
    names, here = _checked(archive, lessons, store)
    taught_at = {code: lesson for lesson in lessons for code in lesson.tables}
    old = [each for each in lessons if _lesson_here(store, each) and here >= names.keys() & each.tables]
    new = [each for each in lessons if each not in old]
    lone = [code for code in names if code not in taught_at and code not in here]
    wanted = [*lone, *(code for lesson in new for code in lesson.tables)]
    _require_room(store, archive, len(wanted), most_tables)
    codes = _free_codes(wanted, [record.code for record in store.tables()])
    codes |= _free_codes([lesson.code for lesson in new], store.lessons.codes())

    tables = []
    held = []
    with store.changing_photos(list(codes.values())), store.database.writing() as connection:
        for code in (code for code in names if code in codes):
            table = archive.table(code)
            round = table.history.game.round
            record = TableRecord(codes[code], table.packed.name, table.packed.opened_at)
            mastered = code in lone and not round.master.is_app
            entries = [_in_lesson(entry, codes) for entry in table.entries]
            insert_table(connection, record, entries, _people(table, device if mastered else None))
            for photo in table.packed.photos:
                photos = {photo: archive.photo(code, photo)}
                store.photos.write(record.code, photos.items())
                attach(connection, record.code, Attachments(photos=photos))
            times = {entry.step.number: entry.made_at for entry in table.entries}
            rounds = summarise(table.history, table.packed.players, times, taught_at.get(code))
            insert_summary(connection, record.code, FORM, summaries_to_json(rounds))
            if _with_secrets(table):
                held.append(
                    f"{record.name} ({record.code}): seats with private guesses are held. Its master frees each with "
                    "“Change phone” when its student is ready to join."
                )
            if code in lone:
                key = store.secret.master_key(record.code, round.master.tenure) if mastered else None
                tables.append(Arrival(record.code, record.name, key))
        for lesson in new:
            moved = replace(lesson, code=codes[lesson.code], tables=tuple(codes[code] for code in lesson.tables))
            insert_lesson(connection, moved.code, lesson_to_json(moved), device)

    named = {code: name for code, name in names.items() if code not in taught_at} | {it.code: it.name for it in lessons}
    notes = [
        f"{name} ({code}) differs from the one here, so it was added as {codes[code]}."
        if code in codes
        else f"{name} ({code}) is here already, and was left as it is."
        for code, name in named.items()
        if codes.get(code) != code
    ]
    taught = [Arrival(codes[each.code], each.name, store.secret.teacher_key(codes[each.code])) for each in new]
    return Imported(tuple(tables), tuple(taught), (*archive.manifest.notes, *notes, *held))


def _checked(archive: Archive, lessons: Sequence[Lesson], store: Store) -> tuple[dict[str, str], set[str]]:
    """Reads everything before anything is written. Gives the tables' names by code, and which are here already."""
    lesson_of = {code: lesson.code for lesson in lessons for code in lesson.tables}
    shares_a_table = len(lesson_of) != sum(len(lesson.tables) for lesson in lessons)
    names = {}
    here = set()
    for code in archive.manifest.tables:
        table = archive.table(code)
        if shares_a_table or table.history.game.lesson != lesson_of.get(code):
            raise ArchiveError(f"That archive is damaged: table {code} and its lesson disagree. Nothing was imported.")
        for photo in table.packed.photos:
            archive.photo(code, photo)
        names[code] = table.packed.name
        if _table_here(store, code, table):
            here.add(code)
    return names, here


def _table_here(store: Store, code: str, table: Unpacked) -> bool:
    """Whether each of its steps is in the log here, which may have more: later ones, and votes never exported."""
    try:
        ours = iter([(entry.made_at, _unnumbered(entry)) for entry in store.entries(code)])
    except StoreError:
        return False
    return all((entry.made_at, _unnumbered(entry)) in ours for entry in table.entries)


def _unnumbered(entry: Entry) -> list[events.Event]:
    """A step's events, without what archiving or an upgrade may have changed."""
    made = (replace(each, step=0) if isinstance(each, events.Undone) else each for each in entry.step.events)
    return [replace(each, pupils=(), claims=()) if isinstance(each, events.QuizAnswered) else each for each in made]


def _lesson_here(store: Store, lesson: Lesson) -> bool:
    """Whether it is here, but for its clock, and for what an upgrade has added if it is of the first release."""
    if not (found := read_lessons(store, [lesson.code]).readable):
        return False
    ours = replace(found[0], clock=lesson.clock, has_holders=lesson.has_holders)
    if not lesson.class_id:
        pupils = tuple(replace(each, person="") for each in ours.pupils)
        ours = replace(ours, class_id="", pupils=pupils)
    return ours == lesson


def _require_room(store: Store, archive: Archive, tables: int, most_tables: int) -> None:
    if (total := len(store.tables()) + tables) > most_tables:
        raise ArchiveError(
            f"That would make {total} tables, and this server keeps {most_tables}. Nothing was imported; delete some."
        )
    # Everything passes through the write-ahead log on its way into the database.
    if tables and (needed := 2 * archive.unpacked_bytes) > shutil.disk_usage(store.folder).free:
        raise ArchiveError(f"That archive needs {megabytes(needed)} of free disk. Nothing was imported; free some.")


def _free_codes(wanted: Sequence[str], taken: Sequence[str]) -> dict[str, str]:
    codes: dict[str, str] = {}
    for code in wanted:
        codes[code] = new_code(len(code), {*taken, *wanted, *codes.values()}) if code in taken else code
    return codes


def _in_lesson(entry: Entry, codes: Mapping[str, str]) -> Entry:
    """The step, with any lesson that it joins under its code here."""
    made = (
        replace(each, lesson=codes.get(each.lesson, each.lesson)) if isinstance(each, events.LessonJoined) else each
        for each in entry.step.events
    )
    return replace(entry, step=replace(entry.step, events=tuple(made)))


def _with_secrets(table: Unpacked) -> set[str | None]:
    """The seats that would show their private guesses, and perhaps the rule, to whoever tapped the name first."""
    round = table.history.game.round
    return {guess.player for guess in round.guesses.values()} if round.guesses_private else set()


def _people(table: Unpacked, master: str | None) -> Attachments:
    round = table.history.game.round
    devices = {**dict.fromkeys(_with_secrets(table), _ELSEWHERE), round.master.player: master}
    players = {id_: Player(name, devices.get(id_)) for id_, name in table.packed.players.items()}
    return Attachments(players, {round.master.tenure: master} if master else {})

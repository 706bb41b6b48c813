"""Writing an archive, with as much in it as whoever asks for it may know."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from companion.game import events
from companion.game.codec import event_to_json
from companion.game.history import History
from companion.store.records import Entry, Store, utc_now
from companion.teaching.archive import format as form
from companion.teaching.archive.format import ArchiveError, Manifest, PackedStep, PackedTable, converter
from companion.teaching.archive.secrets import master_knows_all, secret_rounds, shareable
from companion.teaching.lessons.model import Lesson, lesson_to_json
from companion.teaching.lessons.stored import read_lesson, read_lessons


@dataclass(frozen=True)
class Exporter:
    """Who the archive is for: `is_master` is given a table's code and its master's tenure, and `teaches` a lesson's."""

    is_master: Callable[[str, str], bool]
    teaches: Callable[[str], bool]


def write_archive(
    store: Store, file: IO[bytes], exporter: Exporter, tables: Sequence[str] = (), lessons: Sequence[str] = ()
) -> Manifest:
    """Writes tables, and lessons with theirs. With neither named, it writes everything but the demo's tables.

    A lesson that cannot be read is then left out with its tables, and a note says so.
    Raises `ArchiveError`, and not least if the archive would be too large to import.
    """
    everything = not tables and not lessons
    taught, unreadable = read_lessons(store, reversed(store.lessons.codes()) if everything else ())
    taught += [_lesson(store, code) for code in lessons]
    lost = {table for code in unreadable for table in store.lessons.tables_that_joined(code)}
    theirs = {code: lesson for lesson in taught for code in lesson.tables}
    codes = [
        each.code
        for each in reversed(store.tables())
        if each.code in theirs or each.code in tables or (everything and not each.demo and each.code not in lost)
    ]
    with ZipFile(file, "w") as zipped:
        packer = _Packer(store, zipped, exporter)
        packer.notes += unreadable.values()
        for code in codes:
            packer.add_table(code, theirs.get(code))
        for lesson in taught:
            packer.add_lesson(lesson)
        listed = tuple(lesson.code for lesson in taught)
        manifest = Manifest(form.FORMAT, form.VERSION, utc_now(), tuple(codes), listed, tuple(packer.notes))
        packer.add_json(form.MANIFEST, converter.unstructure(manifest), form.MAX_FILE_BYTES)
    if file.tell() > form.MAX_BYTES:
        raise _too_large()
    return manifest


def _packed(entry: Entry) -> PackedStep:
    step = entry.step
    return PackedStep(step.number, entry.made_at, entry.role, step.undoable, [*map(event_to_json, step.events)])


class _Packer:
    def __init__(self, store: Store, zipped: ZipFile, exporter: Exporter) -> None:
        self.notes: list[str] = []
        self._store = store
        self._zipped = zipped
        self._exporter = exporter
        self._unpacked_bytes = self._packed_bytes = 0
        self._secret_plans: set[str | None] = set()

    def add_table(self, code: str, lesson: Lesson | None) -> None:
        record = self._store.table(code)
        entries = self._store.entries(code)
        if not record:
            raise ArchiveError("A table was deleted while it was being exported; try again.")
        history = History.of([entry.step for entry in entries])
        game = history.game
        if game.lesson and not lesson:
            raise ArchiveError(f"{record.name} ({code}) is part of a lesson; export the whole lesson.")
        if lesson:
            known = [each.id for each in game.rounds if self._exporter.teaches(lesson.code)]
        else:
            is_master = not game.round.master.is_app and self._exporter.is_master(code, game.round.master.tenure)
            known = [game.round.id] if is_master and master_knows_all(history) else []
        secret = secret_rounds(game, known)
        kept = shareable(entries, history, known)
        self._secret_plans |= {each.planned for each in secret}
        if not lesson and secret and game.round.rule:
            fate = (
                "The round is ended in the archive" if game.round.master.is_app else "Its master can type it in again"
            )
            self.notes.append(f"{record.name} ({code}): the rule of the round in play was left out. {fate}.")
        if len(kept) > form.MAX_STEPS:
            raise ArchiveError(f"{record.name} ({code}) has over {form.MAX_STEPS:,} steps; use “zendo backup”.")
        unseen = set(_photos_in(entries)) - set(_photos_in(kept))
        wanted = set(_photos_in(kept)) if secret else set(self._store.photo_ids(code)) - unseen
        photos = []
        for photo in sorted(wanted):
            if jpeg := self._store.photo(code, photo):
                self._add(form.photo_path(code, photo), jpeg, form.MAX_FILE_BYTES, ZIP_STORED)
                photos.append(photo)
        names = {player: each.name for player, each in self._store.players(code).items()}
        packed = PackedTable(record.name, record.opened_at, [*map(_packed, kept)], names, tuple(photos))
        self.add_json(form.table_path(code), converter.unstructure(packed), form.MAX_LOG_BYTES)

    def add_lesson(self, lesson: Lesson) -> None:
        """Adds a lesson, whose tables must have been added first."""
        open_rules = tuple(each for each in lesson.rules if lesson.shows(each.id) and each.id not in self._secret_plans)
        if not self._exporter.teaches(lesson.code) and open_rules != lesson.rules:
            self.notes.append(
                f"{lesson.name} ({lesson.code}): rules that are unreleased or in play were left out, and their "
                "rounds are ended in the archive. Only its teacher can export those."
            )
            quizzes = tuple(each for each in lesson.quizzes if each.rule in {rule.id for rule in open_rules})
            lesson = replace(lesson, rules=open_rules, plan=None, quizzes=quizzes)
        self.add_json(form.lesson_path(lesson.code), lesson_to_json(lesson), form.MAX_FILE_BYTES)

    def add_json(self, path: str, data: object, most_bytes: int) -> None:
        self._add(path, json.dumps(data, separators=(",", ":")).encode(), most_bytes, ZIP_DEFLATED)

    def _add(self, path: str, content: bytes, most_bytes: int, method: int) -> None:
        if len(content) > most_bytes:
            raise ArchiveError(f"{path} would be over {form.megabytes(most_bytes)}; use “zendo backup” instead.")
        # It has zip's earliest date, since a Pi with no clock may believe in a year that zip cannot hold.
        self._zipped.writestr(info := ZipInfo(path), content, method)
        self._unpacked_bytes += len(content)
        self._packed_bytes += info.compress_size
        is_too_big = self._packed_bytes > form.MAX_BYTES or self._unpacked_bytes > form.MAX_UNPACKED_BYTES
        if is_too_big or len(self._zipped.filelist) > form.MAX_FILES:
            raise _too_large()


def _lesson(store: Store, code: str) -> Lesson:
    if not (lesson := read_lesson(store, code)):
        raise ArchiveError(f"No lesson has the code {code}; check it.")
    return lesson


def _photos_in(entries: Sequence[Entry]) -> Iterator[str]:
    for event in (event for entry in entries for event in entry.step.events):
        if isinstance(event, events.DraftsChanged):
            yield from (each.photo for each in event.added if each.photo)
            yield from [event.overview.id] if event.overview else []
        elif isinstance(event, events.KoansBrought):
            yield from (each.photo for each in event.koans if each.photo)


def _too_large() -> ArchiveError:
    return ArchiveError(
        f"That archive would be over {form.megabytes(form.MAX_BYTES)} or {form.MAX_FILES:,} files, and too large to "
        "import; export lessons and tables one at a time."
    )

"""Opening an archive that anyone may have made, and checking each thing that is read from it."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from PIL import JpegImagePlugin

from companion.game import events
from companion.game.codec import event_from_json
from companion.game.history import History, Step
from companion.game.public import public_view
from companion.game.views.master import master_view
from companion.store.copies import whole_backup
from companion.store.photo_files import MOST_PIXELS
from companion.store.records import Entry
from companion.store.secret import ALPHABET
from companion.teaching.archive import format as form
from companion.teaching.archive.format import ArchiveError, Manifest, PackedTable, converter, megabytes
from companion.teaching.lessons import model
from companion.teaching.lessons.model import Lesson, lesson_from_json
from companion.teaching.quizzes import MOST_QUESTIONS
from companion.teaching.quizzes.setting import MAX_SET
from companion.teaching.records import records_of
from companion.teaching.rosters.cells import MAX_PUPILS
from koan.notation import parse_koan

_NOT_OURS = "That is not a Zendo Companion archive; choose the zip file that was exported."
_AGAIN = "Nothing was imported; export it again, or use another copy."
_LONGEST_NAME = 1000
#: `[{}, {}, …]` takes 25 times its size in memory, whereas a true log opens a list or an object about every 40 bytes.
_MOST_BRACKETS = form.MAX_LOG_BYTES // 10


@dataclass(frozen=True)
class Unpacked:
    """A table whose log has been played through."""

    packed: PackedTable
    entries: list[Entry]
    history: History


class Archive:
    """An opened archive. Every method raises `ArchiveError`, with the reason."""

    def __init__(self, file: IO[bytes]) -> None:
        if (size := file.seek(0, io.SEEK_END)) > form.MAX_BYTES:
            raise _oversized(f"is {megabytes(size)}, and the most is {megabytes(form.MAX_BYTES)}")
        self._zipped = _opened(file)
        listed = self._zipped.infolist()
        if len(listed) > form.MAX_FILES:
            raise _oversized(f"has more than {form.MAX_FILES:,} files")
        self.unpacked_bytes = sum(each.file_size for each in listed)
        if self.unpacked_bytes > form.MAX_UNPACKED_BYTES:
            raise _oversized(f"unpacks to more than {megabytes(form.MAX_UNPACKED_BYTES)}")
        # Some browsers unzip what they download. Zipping it again puts it in a folder, on Windows with backslashes.
        self._members = names = {each.filename.replace("\\", "/"): each for each in listed}
        roots = [name.removesuffix(form.MANIFEST) for name in names if f"/{name}".endswith(f"/{form.MANIFEST}")]
        if not roots and whole_backup.MANIFEST in names:
            raise ArchiveError("That is a backup of a whole server; put it back with “zendo restore”.")
        if len(roots) != 1:
            raise ArchiveError(_NOT_OURS)
        self._root = roots[0]
        self.manifest = self._manifest()

    def table(self, code: str) -> Unpacked:
        with _checking(path := form.table_path(code)):
            packed = converter.structure(self._json(path, form.MAX_LOG_BYTES), PackedTable)
            if len(packed.steps) > form.MAX_STEPS:
                raise _oversized(f"has a table of more than {form.MAX_STEPS:,} steps")
            steps = [Step(it.number, tuple(map(event_from_json, it.events)), it.undoable) for it in packed.steps]
            entries = [Entry(step, each.made_at, each.role) for step, each in zip(steps, packed.steps, strict=True)]
            _require([each.number for each in packed.steps] == list(range(1, max(1, len(entries)) + 1)))
            _require(all(each.events and datetime.fromisoformat(each.made_at).tzinfo for each in packed.steps))
            _require(datetime.fromisoformat(packed.opened_at))
            _require(all(re.fullmatch(r"[\w-]+", photo) for photo in packed.photos))
            _require_names(packed.name, *packed.players, *packed.players.values(), *{e.role for e in entries})
            history = History.of(steps)
            _require_playable(history, packed.players)
            return Unpacked(packed, entries, history)

    def lesson(self, code: str) -> Lesson:
        with _checking(path := form.lesson_path(code)):
            data = self._json(path, form.MAX_FILE_BYTES)
            json.dumps(data, ensure_ascii=False).encode()
            lesson = lesson_from_json(data)
            _require(lesson.code == code and 0 < len(set(lesson.tables)) == len(lesson.tables) <= model.MAX_TABLES)
            _require(len(lesson.rules) <= model.MAX_RULES and len(lesson.pupils) <= MAX_PUPILS)
            _require(lesson.settings.stash and datetime.fromisoformat(lesson.opened_at))
            _require(len({seat.id for seat in lesson.seats}) == len(lesson.seats) <= 50 * MAX_PUPILS)
            _require(all(lesson.table(seat.table) and lesson.name_of(seat) for seat in lesson.seats))
            if lesson.format is model.Format.CLASS:
                _require(len(lesson.seats) == len(lesson.tables) == 1)
            else:
                seated = [pupil for seat in lesson.seats if not seat.vacated for pupil in seat.pupils]
                _require(sorted(seated) == sorted(pupil.id for pupil in lesson.pupils))
            _require_names(lesson.name, lesson.title, *(pupil.name for pupil in lesson.pupils))
            for planned in lesson.rules:
                _require(len([parse_koan(each, posed=False) for each in planned.openers[:3]]) in (0, 2))
            _require(len({quiz.version for quiz in lesson.quizzes}) == len(lesson.quizzes) <= MAX_SET)
            for quiz in lesson.quizzes:
                _require(lesson.table(quiz.table) and lesson.planned(quiz.rule))
                _require(1 <= quiz.questions <= MOST_QUESTIONS and quiz.version >= model.FIRST_SET_VERSION)
            _require(lesson.clock.step > 0)
            _require(not lesson.clock.since or datetime.fromisoformat(lesson.clock.since).tzinfo)
            return lesson

    def photo(self, code: str, photo: str) -> bytes:
        with _checking(path := form.photo_path(code, photo)):
            jpeg = self._read(path, form.MAX_FILE_BYTES)
            with JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg)) as image:
                _require(image.width * image.height <= MOST_PIXELS and jpeg.endswith(b"\xff\xd9"))
            return jpeg

    def _manifest(self) -> Manifest:
        with _checking(form.MANIFEST):
            data = self._json(form.MANIFEST, form.MAX_FILE_BYTES)
            if not isinstance(data, dict) or data.get("format") != form.FORMAT:
                raise ArchiveError(_NOT_OURS)
            if data["version"] > form.VERSION:
                raise ArchiveError(
                    "That archive is from a later Zendo Companion; upgrade this one, and import it then."
                )
            manifest = converter.structure(data, Manifest)
            for codes, length in ((manifest.tables, 6), (manifest.lessons, model.CODE_LENGTH)):
                _require(len(set(codes)) == len(codes))
                _require(all(re.fullmatch(f"[{ALPHABET}]{{{length}}}", code) for code in codes))
            _require_names(*manifest.notes)
            return manifest

    def _json(self, path: str, most_bytes: int) -> Any:
        content = self._read(path, most_bytes)
        if content.count(b"{") + content.count(b"[") > _MOST_BRACKETS:
            raise _oversized(f"has more in {path} than can be held in memory")
        return json.loads(content, parse_constant=lambda _: _require(False))

    def _read(self, path: str, most_bytes: int) -> bytes:
        if not (info := self._members.get(self._root + path)):
            raise ArchiveError(f"That archive is damaged: {path} is missing. {_AGAIN}")
        if info.file_size > most_bytes:
            raise _oversized(f"has {megabytes(info.file_size)} in {path}, and the most is {megabytes(most_bytes)}")
        # Other methods unpack all that they are given at once, whatever size the file claims to be.
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or info.flag_bits & 1:
            raise ArchiveError(
                "That archive has a password or an unusual compression; use the file as it was exported."
            )
        with self._zipped.open(info) as member:
            return member.read(info.file_size + 1)


class _LimitedFile:
    """A file that refuses one large read. `ZipFile` takes its whole list of contents in one, however long that is."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.is_listed = False
        self.seek, self.tell, self.seekable = file.seek, file.tell, lambda: True

    def read(self, size: int = -1) -> bytes:
        if size > 200 * form.MAX_FILES and not self.is_listed:
            raise _oversized(f"has more than {form.MAX_FILES:,} files")
        return self._file.read(size)


def _opened(file: IO[bytes]) -> ZipFile:
    file.seek(0)
    is_zip = file.read(2) == b"PK"
    limited = _LimitedFile(file)
    try:
        zipped = ZipFile(limited)
    except ArchiveError:
        raise
    except (BadZipFile, NotImplementedError, OSError, ValueError):
        raise ArchiveError(f"That archive is cut short or damaged. {_AGAIN}" if is_zip else _NOT_OURS) from None
    limited.is_listed = True
    return zipped


def _require_playable(history: History, names: dict[str, str]) -> None:
    """That every page can be made from it, now and not when a class is waiting."""
    game = history.game
    _require(game.settings.stash and (game.round.number or game.lesson))
    for step in history.steps:
        for event in step.events:
            _require(not isinstance(event, events.Undone) or 1 < event.step < step.number)
            _require(not isinstance(event, events.PlayerJoined) or event.player in names)
    for each in game.rounds:
        for seen in (*each.drafts.values(), *(koan.sighting for koan in each.koans.values())):
            _require(not seen.facts or (seen.facts.koan and seen.facts.summary))
    public_view(history, names)
    master_view(history, names)
    records_of(history, names)


def _require_names(*names: str) -> None:
    _require(all(name.strip() and len(name.encode()) <= 4 * _LONGEST_NAME and "\0" not in name for name in names))


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


@contextmanager
def _checking(path: str) -> Iterator[None]:
    """Turns any failure into `ArchiveError`. The cause is not quoted, as it might quote a rule."""
    try:
        yield
    except ArchiveError:
        raise
    except BadZipFile as error:
        raise ArchiveError(f"That archive is damaged: {path} fails its checksum. {_AGAIN}") from error
    except Exception as error:
        raise ArchiveError(
            f"That archive is damaged, or from a later release: {path} cannot be read. {_AGAIN}"
        ) from error


def _oversized(how: str) -> ArchiveError:
    return ArchiveError(f"That archive is too large: it {how}. Nothing was imported; export it in parts.")

"""A class list's cells, from text as people paste it, or from a file as spreadsheets and school registers save it."""

import io
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from companion.game.names import tidy_name
from companion.teaching.rosters.likely import Row, heading_row, headings_in, is_name
from koan.errors import InputError
from koan.text import DOCUMENT_SIGNATURES, csv_rows, decode

MAX_BYTES = 1_000_000
MAX_UNPACKED_BYTES = 10_000_000
MAX_PUPILS = 200
MAX_LINES = 10 * MAX_PUPILS
#: A gradebook has a column for each piece of work, and the names come before those.
MOST_COLUMNS = 60
#: A sheet can be formatted, though empty, far below its last name.
_MOST_SHEET_ROWS = 70_000
_CELL_LENGTH = 200
_ZIP = b"PK\x03\x04"
_SAVE_AGAIN = "save it as an Excel workbook (.xlsx) or as CSV, or copy the names and paste them"


@dataclass(frozen=True)
class Cells:
    """The lines that are not blank. A workbook's are from one `sheet` of its `sheets`.

    A file that does not say how its accents are stored has `spellings`: some of its words in each encoding that fits,
    first in the one that was used.
    """

    rows: Sequence[Row]
    spellings: Mapping[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def read_cells(content: bytes | str, sheet: str | None = None, encoding: str | None = None) -> Cells:
    """Raises `InputError` for what is too large, or is not a list at all."""
    if len(content) > MAX_BYTES:
        raise InputError(f"A roster may be at most {MAX_BYTES // 1_000_000} MB; keep only one class’s names in it.")
    if isinstance(content, str):
        return Cells(_of_text(content))
    if not content:
        raise InputError("That file is empty; save the class list again, or paste the names.")
    if content.startswith(_ZIP):
        return _of_workbook(content, sheet)
    if content.startswith(DOCUMENT_SIGNATURES):
        raise InputError(f"That is a document, an old workbook or one with a password; {_SAVE_AGAIN}.")
    text, guesses = decode(content)
    if guesses and encoding and not (text := guesses.get(encoding, "")):
        raise InputError("That file cannot be read in that encoding; choose another spelling.")
    used_first = sorted(guesses, key=lambda name: name != encoding)
    return Cells(_of_text(text), {name: _accented(guesses[name]) for name in used_first})


def _accented(text: str) -> str:
    words = (word for word in re.split(r'[\t\r\n ,;|"]+', text) if not word.isascii())
    return ", ".join(list(dict.fromkeys(words))[:4])[:60]


def _of_workbook(content: bytes, name: str | None) -> Cells:
    # It takes a moment to load, so only a teacher who has a workbook pays for it.
    import openpyxl

    try:
        unpacked = _unpacked(content)
        # It warns of each style and extension that it passes over.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(unpacked, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                shown = [each for each in book.worksheets if each.sheet_state == "visible"]
                titles = tuple(each.title for each in shown)
                if name and name not in titles:
                    raise InputError(f"That workbook has no sheet “{name}”; choose another.")
                rows: list[Row] = []
                for sheet in sorted(shown, key=lambda each: (each.title != name, each is not book.active))[:3]:
                    values = sheet.iter_rows(1, _MOST_SHEET_ROWS, 1, MOST_COLUMNS, values_only=True)
                    rows = _filled((line, _texts(row)) for line, row in enumerate(values, 1) if any(row))
                    if rows or name:
                        break
                return Cells(_tidied(rows), sheets=titles, sheet=sheet.title)
    except InputError:
        raise
    except Exception:
        raise InputError(f"That file is damaged, or is not an Excel workbook; {_SAVE_AGAIN}.") from None


def _unpacked(content: bytes) -> io.BytesIO:
    """A workbook with no compression, so that no member can fill the memory, whatever size it claims to be."""
    plain = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as zipped, ZipFile(plain, "w") as copy:
        if sum(each.file_size for each in zipped.infolist()) > MAX_UNPACKED_BYTES:
            most = MAX_UNPACKED_BYTES // 1_000_000
            raise InputError(f"That workbook unpacks to over {most} MB; copy one class’s names into a new one.")
        for each in zipped.infolist():
            # Other methods unpack all that they are given at once.
            if each.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise InputError(f"That workbook has an unusual compression; {_SAVE_AGAIN}.")
            with zipped.open(each) as member:
                copy.writestr(each.filename, member.read(each.file_size + 1))
    return plain


def _texts(values: Iterable[object]) -> list[str]:
    texts = ["" if value is None else str(value) for value in values]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _of_text(text: str) -> list[Row]:
    """Split by the separator that makes most of the headings, or with no headings by the one that most lines have."""
    text = re.sub(r'\A\ufeff?"?sep=.?"?(?=[\r\n])', "", text.lstrip("\ufeff"))

    def merit(rows: Sequence[Row]) -> tuple[int, int, int]:
        start = heading_row(rows)
        if start is None:
            return 0, 0, sum(len(cells) > 1 for _, cells in rows)
        return len(headings_in(rows[start].cells)), len(rows[start].cells), 0

    problem = "Line {line} of the roster cannot be read; give one name a line."
    rows = max((_filled(csv_rows(text, separator, problem)) for separator in "\t;,|"), key=merit)
    for line, cells in rows:
        if any("\n" in cell for cell in cells) and text.count('"') % 2:
            raise InputError(f"Line {line} of the roster opens a quotation mark that is never closed; remove it.")
    if len(rows) == 1 and heading_row(rows) is None and sum(map(is_name, rows[0].cells)) > 2:
        # The whole class was typed on one line.
        rows = _filled((rows[0].line, [cell]) for cell in rows[0].cells)
    return _tidied(rows)


def _filled(lines: Iterable[tuple[int, list[str]]]) -> list[Row]:
    rows = list[Row]()
    for line, cells in lines:
        if any(re.search(r"\w", cell) for cell in cells):
            rows.append(Row(line, cells))
        if len(rows) > MAX_LINES:
            raise InputError(f"That roster has too many lines, as a lesson takes {MAX_PUPILS}; list one class.")
    return rows


def _tidied(rows: Iterable[Row]) -> list[Row]:
    return [
        Row(line, [tidy_name(cell.strip()[:_CELL_LENGTH]) for cell in cells[:MOST_COLUMNS]]) for line, cells in rows
    ]

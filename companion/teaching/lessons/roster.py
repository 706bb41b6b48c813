"""A class list, as people paste it and as spreadsheets and school registers save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from companion.game.names import name_key, tidy_name
from koan.errors import InputError
from koan.text import DOCUMENT_SIGNATURES, Decoded, decode

MAX_BYTES = 1_000_000
MAX_PUPILS = 200
NAME_LENGTH = 80
#: A line's number, and its cells.
_Row: TypeAlias = tuple[int, list[str]]

_WHO = "(?:student|pupil|learner|child|player|participant)s?"
#: Headings are compared in small letters, with no accents, spaces or stops.
_HEADINGS = {
    "given": rf"(?:{_WHO})?(?:legal|preferred)?(?:(?:first|given|fore)names?|first)"
    "|vorname|prenom|nombres?|voornaam|fornamn|fornavn|imie|имя|名",
    "family": rf"(?:{_WHO})?(?:legal|preferred)?(?:(?:last|family|sur)names?|last)"
    "|nachname|familienname|nomdefamille|apellidos?|cognome|sobrenome|achternaam|efternamn|etternavn|nazwisko"
    "|фамилия|姓",
    "name": rf"(?:{_WHO})?(?:full|display)?names?(?:of{_WHO})?|{_WHO}"
    "|(?:last|sur)(?:name)?(?:first|fore)(?:name)?|nom|nomprenom|nome|naam|eleves?|schuler(?:in)?|alumn[oa]s?"
    "|imieinazwisko|фио|(?:学生|學生)?姓名|氏名|名前|이름|성명|الاسم",
    "table": "table(?:no|number)?|tisch|mesa",
    "team": "team|equipe|equipo",
}
_ALSO_SURNAMES = ("child", "childs", "first", "last", "learner", "player", "schuler", "schüler")
_TITLE = re.compile(r"\b(?:class|classe|klasse|roster|register|list|liste|group|year|grade|period|term)\b|:$", re.I)
_REMARK = re.compile(
    r"#(?!\s*\d)|(?:total|count|printed|generated|exported|page \d)\b|\d+ (?:pupils|students)\b"
    # The rows that a gradebook adds to its pupils'.
    r"|(?:points possible|max(?:imum|\.)? (?:points|marks?|score)|(?:class |overall )?average|student, test)$",
    re.I,
)
_BULLET = re.compile(r"[-*•–]\s+|#?\d{1,3}[.):]?\s+|\d{1,3}[.)]")
#: How people say that a pupil has no table or team. Taken as a team's name, it would put them all on one device.
_NONE = re.compile(r"[-–—/?]+|#?n/a|none|tb[acd]", re.I)
_GUESSED = (
    "This file does not say how its accents are stored. If a name looks wrong, save it as “CSV UTF-8”, or paste the "
    "names."
)


@dataclass(frozen=True)
class Listed:
    """A pupil, and the table and team if the list gives them."""

    name: str
    table: int | None = None
    team: str = ""


@dataclass(frozen=True)
class Roster:
    """A class list as it was read. `notes` say what was left out or assumed, for the teacher to check."""

    pupils: tuple[Listed, ...]
    notes: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The plainest text that reads as these pupils."""
        placed = any(each.table or each.team for each in self.pupils)
        out = io.StringIO()
        rows = [("Name", "Table", "Team"), *((each.name, each.table, each.team) for each in self.pupils)]
        csv.writer(out, lineterminator="\n").writerows(row if placed else row[:1] for row in rows)
        return out.getvalue()


def read_roster(content: bytes | str) -> Roster:
    """Reads a class list. Raises `InputError`, naming the line, where it cannot tell which words are a name."""
    text, is_guessed = _text(content)
    rows = _rows(text)
    notes = [_GUESSED] if is_guessed else []
    start = _heading_row(rows)
    if start is None:
        start = _titles(rows)
        columns = None
    else:
        columns = _columns(rows[start][1])
    notes += [_left_out(row, "a title") for row in rows[:start]]
    notes += [_left_out(row, "a remark") for row in rows[start:] if _is_remark(row)]
    body = [row for row in rows[start:] if not _is_remark(row) and not (columns and row[1] == rows[start][1])]
    if not columns and len(body) == 1 and sum(map(_is_name, body[0][1])) > 2:
        body = [(body[0][0], [cell]) for cell in body[0][1] if cell]
    columns = columns or _guessed_columns(body, notes)
    pupils = []
    for row in body:
        if pupil := _pupil(row, columns):
            pupils.append(pupil)
        else:
            notes.append(_left_out(row, "it has no name"))
    if len(pupils) > MAX_PUPILS:
        raise InputError(f"That roster has {len(pupils):,} names, and a lesson takes {MAX_PUPILS}; list one class.")
    if rows and not pupils:
        raise InputError("No names were found in that roster; give one name a line, or a column headed “Name”.")
    return Roster(tuple(pupils), tuple(notes[:20]))


def _text(content: bytes | str) -> Decoded:
    if len(content) > MAX_BYTES:
        raise InputError(f"A roster may be at most {MAX_BYTES // 1_000_000} MB; keep only one class’s names in it.")
    if isinstance(content, str):
        return Decoded(content, is_guessed=False)
    if not content:
        raise InputError("That file is empty; save the class list again, or paste the names.")
    if content.startswith(DOCUMENT_SIGNATURES):
        raise InputError("That is a workbook or a document; save it as CSV, or copy the names and paste them.")
    return decode(content)


def _rows(text: str) -> list[_Row]:
    """Split by the separator that makes most of the headings, or with no headings by the one that most lines have."""
    text = re.sub(r'\A\ufeff?"?sep=.?"?(?=[\r\n])', "", text.lstrip("\ufeff"))

    def merit(rows: Sequence[_Row]) -> tuple[int, int, int]:
        start = _heading_row(rows)
        if start is None:
            return 0, 0, sum(len(cells) > 1 for _, cells in rows)
        return len(_columns(rows[start][1])), len(rows[start][1]), 0

    rows = max((_split(text, separator) for separator in "\t;,|"), key=merit)
    for number, cells in rows:
        if any("\n" in cell for cell in cells) and text.count('"') % 2:
            raise InputError(f"Line {number} of the roster opens a quotation mark that is never closed; remove it.")
    return [(number, list(map(tidy_name, cells))) for number, cells in rows]


def _split(text: str, separator: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows = list[_Row]()
    number = 1
    try:
        for cells in reader:
            if any(re.search(r"\w", cell) for cell in cells):
                rows.append((number, cells))
            if len(rows) > 10 * MAX_PUPILS:
                raise InputError(f"That roster has too many lines, as a lesson takes {MAX_PUPILS}; list one class.")
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(f"Line {number} of the roster cannot be read; give one name a line.") from None
    return rows


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """Which of a row's cells are headings that we know."""
    found: dict[str, int] = {}
    for index, cell in enumerate(cells[:200]):
        letters = re.sub(r"['’]s\b|\(.*\)|[\W\d_]", "", unicodedata.normalize("NFKD", cell[:80].lower()))
        bare = unicodedata.normalize("NFC", letters)
        if kind := next((kind for kind, pattern in _HEADINGS.items() if re.fullmatch(pattern, bare)), None):
            found.setdefault(kind, index)
    return found


def _heading_row(rows: Sequence[_Row]) -> int | None:
    """The best of the first rows, since a title such as “Students” looks like a heading too."""
    merits = {}
    for index, (_, cells) in enumerate(rows[:15]):
        columns = _columns(cells)
        headings = [cells[at] for at in columns.values()]
        is_name = len(headings) == 1 and headings[0].lower() in _ALSO_SURNAMES and (index or cells[0] != headings[0])
        if columns.keys() - {"table", "team"} and not is_name and not re.search(r"\d", "".join(headings)):
            merits[index] = (len(columns), sum(map(bool, cells)))
    best = max(merits, key=merits.__getitem__, default=None)
    return best + 1 if best is not None and merits.get(best + 1) == merits[best] else best


def _titles(rows: Sequence[_Row]) -> int:
    """How many rows come before the names, in a list that has no headings."""

    def is_title(cells: Sequence[str], later: Sequence[_Row]) -> bool:
        filled = [cell for cell in cells if cell]
        narrow = len(filled) == 1 and all(sum(map(bool, row)) > 1 for _, row in later if not _is_remark((0, row)))
        numbered = [bool(re.search(r"\d", _unbulleted(" ".join(row)))) for row in (cells, *(row for _, row in later))]
        worded = _TITLE.search(" ".join(filled)) and not _TITLE.search(" ".join(later[-1][1]))
        return bool(
            narrow or worded or _heads_numbers(cells, later) or (numbered[0] and 2 * sum(numbered[1:]) < len(later))
        )

    return next(
        (i for i, (_, cells) in enumerate(rows[:-1]) if not is_title(cells, rows[i + 1 :]) or i == 5),
        max(0, len(rows) - 1),
    )


def _heads_numbers(cells: Sequence[str], later: Sequence[_Row]) -> bool:
    """Whether a row has a word above a column of numbers, as headings in any language have above pupils' ids."""
    below = [row for _, row in later if not _is_remark((0, row))]
    words = (at for at, cell in enumerate(cells[:200]) if _is_name(cell))
    return len(below) > 1 and any(all(_cell(row, at).isdecimal() for row in below) for at in words)


def _guessed_columns(body: Sequence[_Row], notes: list[str]) -> dict[str, int]:
    """With no headings, the one or two columns that hold words and not numbers, addresses or “F” and “M”."""
    width = max((len(cells) for _, cells in body), default=1)
    columns = [[_cell(cells, at) for _, cells in body] for at in range(min(width, 200))]
    filled = [at for at, column in enumerate(columns) if any(column)]
    if len(filled) < 2:
        return {"name": filled[0] if filled else 0}
    named = [at for at in filled if 2 * sum(map(_is_name, columns[at])) > sum(map(bool, columns[at]))]
    named = [at for at in named if len(body) < 3 or len(set(columns[at])) > 1]
    initials = {cell for cell in columns[named[0] + 1] if cell} if len(named) == 1 and named[0] + 1 in filled else set()
    if all(len(cell) == 1 and cell.isalpha() for cell in initials) and initials - set("FMWXfmwx"):
        named.append(named[0] + 1)
    if len(named) not in (1, 2):
        number, cells = max(body, key=lambda row: sum(map(bool, row[1])))
        raise InputError(
            f"Line {number} of the roster, “{_quoted(cells)}”, has several columns; add a first line that heads them, "
            "such as “First name, Last name, Form”, or give one name a line."
        )
    if len(named) == 2:
        notes.append("There are no headings, so the two columns of words on each line were taken as one name.")
    return dict(zip(("given", "family"), named, strict=False))


def _pupil(row: _Row, columns: Mapping[str, int]) -> Listed | None:
    number, cells = row
    given, family, whole, table, team = (_cell(cells, columns.get(kind)) for kind in _HEADINGS)
    # Beside “Vorname” or “Prénom”, the column headed “Name” or “Nom” is the surname.
    if not given or not family:
        part = given or family
        parts = [whole] if part in whole.replace(",", " ").split() and " " in whole else [given, whole, family]
    else:
        parts = [given, family]
    name = _unbulleted(" ".join(filter(None, parts))).strip(" ,;")
    if not any(map(str.isalpha, name)):
        return None
    if len(name) > NAME_LENGTH:
        raise InputError(f"The name on line {number} of the roster is over {NAME_LENGTH} characters; shorten it.")
    cleaned = (unicodedata.normalize("NFKC", cell).rstrip(".") for cell in (table, team))
    table, team = ("" if _NONE.fullmatch(cell) else cell for cell in cleaned)
    at = _table_number(table)
    if table and not at:
        raise InputError(f"Line {number} of the roster has “{table[:40]}” as its table; give the table’s number.")
    return Listed(name, at, unicodedata.normalize("NFC", name_key(team))[:40])


def _table_number(cell: str) -> int | None:
    """A whole number under 100, perhaps after a word, in any of a spreadsheet's formats: 02, 2.00, 2,0 or 2.00E+00."""
    found = re.fullmatch(r"(?:[^\W\d]+ ?)?([0-9]+(?:[.,][0-9]+)?(?:[Ee][-+]?[0-9]+)?)", cell)
    value = float(found[1].replace(",", ".")) if found else 0.0
    return int(value) if 1 <= value < 100 and value.is_integer() else None


def _cell(cells: Sequence[str], index: int | None) -> str:
    return cells[index] if index is not None and index < len(cells) else ""


def _is_name(cell: str) -> bool:
    text = _unbulleted(cell)
    return any(map(str.isalpha, text)) and not re.search(r"[\d@]|^[A-Za-z]$", text)


def _is_remark(row: _Row) -> bool:
    return bool(_REMARK.match(next(filter(None, row[1]), "")))


def _unbulleted(text: str) -> str:
    bullet = _BULLET.match(text)
    return text[bullet.end() if bullet else 0 :].strip()


def _left_out(row: _Row, why: str) -> str:
    return f"Line {row[0]}, “{_quoted(row[1])}”, was left out ({why})."


def _quoted(cells: Sequence[str]) -> str:
    return ", ".join(filter(None, cells))[:60]

"""Which columns and rows of a class list are likely to be its pupils'. They are only ticked: the teacher decides."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""


class Column(StrEnum):
    """What a ticked column holds."""

    GIVEN = "given"
    FAMILY = "family"
    NAME = "name"
    TABLE = "table"
    TEAM = "team"


@dataclass(frozen=True)
class Ticks:
    """What each ticked column holds, by its index, and why each row that is not ticked is left out, by its index."""

    columns: dict[int, Column]
    left_out: dict[int, str]
    is_headed: bool = True


_WHO = "(?:student|pupil|learner|child|player|participant)s?"
#: Headings are compared in small letters, with no accents, spaces or stops.
_HEADINGS = {
    Column.GIVEN: rf"(?:{_WHO})?(?:legal|preferred)?(?:(?:first|given|fore)names?|first)"
    "|vorname|prenom|nombres?|voornaam|fornamn|fornavn|imie|ονομα|имя|名",
    Column.FAMILY: rf"(?:{_WHO})?(?:legal|preferred)?(?:(?:last|family|sur)names?|last)"
    "|nachname|familienname|nomdefamille|apellidos?|cognome|sobrenome|achternaam|efternamn|etternavn|nazwisko"
    "|επωνυμο|επιθετο|фамилия|姓",
    Column.NAME: rf"(?:{_WHO})?(?:full|display)?names?(?:of{_WHO})?|{_WHO}"
    "|(?:last|sur)(?:name)?(?:first|fore)(?:name)?|nom|nomprenom|nome|naam|eleves?|schuler(?:in)?|alumn[oa]s?"
    "|imieinazwisko|ονοματεπωνυμο|фио|(?:学生|學生)?姓名|氏名|名前|이름|성명|الاسم",
    Column.TABLE: "table(?:no|number)?|tisch|mesa",
    Column.TEAM: "team|equipe|equipo",
}
_ALSO_SURNAMES = ("child", "childs", "first", "last", "learner", "player", "schuler", "schüler")
_TITLE = re.compile(r"\b(?:class|classe|klasse|roster|register|list|liste|group|year|grade|period|term)\b|:$", re.I)
#: Each is the whole of a row's first cell, or has a figure or a colon in it, so that no name is taken for one.
_REMARK = re.compile(
    r"#(?!\s*\d).*|(?:total|printed|generated|exported)(?: \w+)?(?:[: ]+\d.*|:.*)?|count:.*|page \d.*"
    r"|(?:printed|generated|exported) (?:by|on|at|from) .*|\d+ (?:pupils|students)\b.*"
    # The rows that a gradebook adds to its pupils'.
    r"|points possible|max(?:imum|\.)? (?:points|marks?|score)|(?:class |overall )?average|student, test",
    re.I,
)
_BULLET = re.compile(r"[-*•–]\s+|#?\d{1,3}[.):]?\s+|\d{1,3}[.)]")
HEADINGS = "the headings"


def likely_ticks(rows: Sequence[Row]) -> Ticks:
    """The ticks to offer. No column is ticked if it is not clear which hold the names."""
    heading = heading_row(rows)
    start = _titles(rows) if heading is None else heading
    left_out = dict.fromkeys(range(start), "a title")
    for index, row in enumerate(rows[start:], start):
        if heading is not None and row.cells == rows[heading].cells:
            left_out[index] = HEADINGS
        elif _is_remark(row.cells) or _is_count(row.cells, index - len(left_out)):
            left_out[index] = "a remark"
    if heading is not None:
        return Ticks({at: kind for kind, at in headings_in(rows[heading].cells).items()}, left_out)
    body = [row for index, row in enumerate(rows) if index not in left_out]
    return Ticks(_columns_of_names(body), left_out, is_headed=False)


def headings_in(cells: Sequence[str]) -> dict[Column, int]:
    """Which of a row's cells are headings that we know."""
    found: dict[Column, int] = {}
    for index, cell in enumerate(cells[:200]):
        letters = re.sub(r"['’]s\b|\(.*\)|[\W\d_]", "", unicodedata.normalize("NFKD", cell[:80].lower()))
        bare = unicodedata.normalize("NFC", letters)
        if kind := next((kind for kind, pattern in _HEADINGS.items() if re.fullmatch(pattern, bare)), None):
            found.setdefault(kind, index)
    return found


def heading_row(rows: Sequence[Row]) -> int | None:
    """The best of the first rows, since a title such as “Students” looks like a heading too."""
    merits = {}
    for index, (_, cells) in enumerate(rows[:15]):
        columns = headings_in(cells)
        headings = [cells[at] for at in columns.values()]
        is_surname = len(headings) == 1 and headings[0].lower() in _ALSO_SURNAMES and (index or cells[0] != headings[0])
        if columns.keys() - {Column.TABLE, Column.TEAM} and not is_surname and not re.search(r"\d", "".join(headings)):
            merits[index] = (len(columns), sum(map(bool, cells)))
    best = max(merits, key=merits.__getitem__, default=None)
    return best + 1 if best is not None and merits.get(best + 1) == merits[best] else best


def _titles(rows: Sequence[Row]) -> int:
    """How many rows come before the names, in a list that has no headings."""

    def is_title(cells: Sequence[str], later: Sequence[Row]) -> bool:
        filled = [cell for cell in cells if cell]
        narrow = len(filled) == 1 and all(sum(map(bool, row)) > 1 for _, row in later if not _is_remark(row))
        numbered = [bool(re.search(r"\d", unbulleted(" ".join(row)))) for row in (cells, *(row for _, row in later))]
        worded = _TITLE.search(" ".join(filled)) and not _TITLE.search(" ".join(later[-1][1]))
        return bool(
            narrow or worded or _heads_numbers(cells, later) or (numbered[0] and 2 * sum(numbered[1:]) < len(later))
        )

    return next(
        (i for i, (_, cells) in enumerate(rows[:-1]) if not is_title(cells, rows[i + 1 :]) or i == 5),
        max(0, len(rows) - 1),
    )


def _heads_numbers(cells: Sequence[str], later: Sequence[Row]) -> bool:
    """Whether a row has a word above a column of numbers, as headings in any language have above pupils' ids."""
    below = [row for row in later if not _is_remark(row.cells)]
    words = (at for at, cell in enumerate(cells[:200]) if is_name(cell))
    return len(below) > 1 and any(all(row.cell(at).isdecimal() for row in below) for at in words)


def _columns_of_names(body: Sequence[Row]) -> dict[int, Column]:
    """With no headings, the one or two columns that hold words and not numbers, addresses or “F” and “M”."""
    columns = [[row.cell(at) for row in body] for at in range(max((len(row.cells) for row in body), default=1))]
    filled = [at for at, column in enumerate(columns) if any(column)]
    if len(filled) < 2:
        return {filled[0] if filled else 0: Column.NAME}
    named = [at for at in filled if 2 * sum(map(is_name, columns[at])) > sum(map(bool, columns[at]))]
    named = [at for at in named if len(body) < 3 or len(set(columns[at])) > 1]
    initials = {cell for cell in columns[named[0] + 1] if cell} if len(named) == 1 and named[0] + 1 in filled else set()
    if all(len(cell) == 1 and cell.isalpha() for cell in initials) and initials - set("FMWXfmwx"):
        named.append(named[0] + 1)
    kinds = {1: [Column.NAME], 2: [Column.GIVEN, Column.FAMILY]}.get(len(named), [])
    return dict(zip(named, kinds, strict=False))


def is_name(cell: str) -> bool:
    text = unbulleted(cell)
    return any(map(str.isalpha, text)) and not re.search(r"[\d@]|^[A-Za-z]$", text)


def unbulleted(text: str) -> str:
    bullet = _BULLET.match(text)
    return text[bullet.end() if bullet else 0 :].strip()


def _is_remark(cells: Sequence[str]) -> bool:
    return bool(_REMARK.fullmatch(next(filter(None, cells), "")))


def _is_count(cells: Sequence[str], pupils_above: int) -> bool:
    """Count is also a first name, so the row must give the very number of those above it."""
    return " ".join(filter(None, cells)).lower() == f"count {pupils_above}"

"""Text files with one rule or koan a line, as people and their programs save them."""

import re
from collections.abc import Iterator
from itertools import islice

from koan.errors import InputError
from koan.text import csv_rows, decode

MAX_BYTES = 1_000_000
MAX_RULES = 2000
# A cell in quotes, which may hold line breaks, or else a line that is not blank.
_ENTRY = re.compile(r'"(?P<quoted>(?:[^"]++|"")*+)"[,;\t ]*$|\S.*', re.MULTILINE)
# A number counts as a bullet only with its stop and a space, so "2 reds" and "3-5 pieces" are left alone.
_BULLET = re.compile(r"(?:[-*•–·◦‣\uf0b7]|\(?\d{1,4}[.)])\s+")
# "# of reds is odd" and "#red > #blue" are rules.
_ASIDE = re.compile(r"#(?!\s*of\b|\s*\w[\w ]{0,30}[<>=≥≤≠!]{1,2}\s*[#\d])|```|sep=.?$")
_HEADING = re.compile(r"(?:(?:secret|zendo) )?rules?(?: text)?", re.IGNORECASE)
_ROWS_BEFORE_HEADINGS = 15


def entries(text: str) -> Iterator[tuple[int, str]]:
    """What each line says, with its number, less blank lines, "#" comments, bullets and a spreadsheet's quotes."""
    text = _evened(text)
    number = 1
    counted = 0
    for found in _ENTRY.finditer(text):
        number = number + text.count("\n", counted, found.start())
        counted = found.start()
        if entry := _bare(found[0] if found["quoted"] is None else found["quoted"].replace('""', '"')):
            yield number, entry


def rule_lines(content: bytes | str) -> Iterator[tuple[int, str]]:
    """The `entries` of a file of rules, or the cells under a spreadsheet's heading "Rule". Raises `InputError`."""
    if len(content) > MAX_BYTES:
        raise InputError(f"A file of rules may be at most {MAX_BYTES // 1_000_000} MB; split it.")
    text = _evened(decode(content).text if isinstance(content, bytes) else content)
    listed = (entry for entry in entries(text) if not _HEADING.fullmatch(entry[1].removesuffix(":")))
    rules = list(islice(_column(text) or listed, MAX_RULES + 1))
    if len(rules) > MAX_RULES:
        raise InputError(f"A file may have at most {MAX_RULES:,} rules; split it.")
    return iter(rules)


def _evened(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").replace("\x1a", "")


def _bare(entry: str) -> str:
    entry = entry.replace("\n", " ").strip().strip(",;\t ")
    bullet = _BULLET.match(entry)
    return "" if _ASIDE.match(entry) else entry[bullet.end() if bullet else 0 :]


def _column(text: str) -> Iterator[tuple[int, str]] | None:
    """The cells under the heading "Rule", or None unless one of the first rows has it among several cells."""
    for separator in "\t;,|":
        rows = csv_rows(text, separator, "Line {line} is too long, or its quotation mark is never closed; mend it.")
        for _, cells in islice(rows, _ROWS_BEFORE_HEADINGS):
            headed = [place for place, cell in enumerate(cells) if _HEADING.fullmatch(cell.strip())]
            if headed and len(cells) > 1:
                below = ((number, _bare(row[headed[0]])) for number, row in rows if len(row) > headed[0])
                return (entry for entry in below if entry[1].strip("-:"))
    return None

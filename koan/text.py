"""Turns the bytes of a user's file into text. It is here because every other package may import `koan`."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from koan.errors import InputError

#: How the files of Office, LibreOffice and TextEdit start, and PDFs.
DOCUMENT_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf")
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
#: The encodings in which Windows, the Mac and DOS save plain text, in one country or another.
#: Each has its odds, as a short file says little: at even odds "Ibáñez" would come out as Greek.
_OLD = {
    "cp1252": 4,
    "cp1250": 2,
    **{f"cp{page}": 1 for page in (1251, 1253, 1254, 1255, 1256, 1257, 1258, 850, 874, 932, 949, 950)},
    **dict.fromkeys(("gb18030", "iso8859-7", "mac-greek", "mac-roman"), 1),
}


class Decoded(NamedTuple):
    """A file's text. One that is not Unicode has `guesses`: its text in each encoding that fits, likeliest first."""

    text: str
    guesses: dict[str, str]


def decode(content: bytes) -> Decoded:
    """The text of a file in any usual encoding. Raises `InputError` if it is not plain text."""
    # It takes a moment to load, so only a command that reads a file pays for it.
    import chardet

    if content.startswith(DOCUMENT_SIGNATURES):
        raise InputError("That file is a document or a workbook, not plain text; save it as a .txt or .csv file.")
    if b"\0" not in content:
        content = content.removesuffix(b"\x1a")  # Windows' copy command ends a file with Ctrl-Z.
    found = chardet.detect_all(
        content,
        ignore_threshold=True,
        max_bytes=len(content) + 1,
        include_encodings=(*_UNICODE, *_OLD),
        no_match_encoding=None,
        compat_names=False,
    )
    if not found[0]["encoding"]:
        raise InputError("That file is not plain text; save it as a .txt or .csv file in UTF-8.")
    texts = dict[str, str]()
    for each in sorted(found, key=lambda each: -each["confidence"] * _OLD.get(each["encoding"] or "", 1)):
        with suppress(UnicodeDecodeError):
            texts.setdefault(content.decode(name := each["encoding"] or "ascii"), name)
    if not texts:
        raise InputError("That file is cut short or damaged; save it again, as text in UTF-8.")
    return Decoded(next(iter(texts)), {name: text for text, name in texts.items() if name not in _UNICODE})


def csv_rows(text: str, separator: str, problem: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and its cells. Raises `InputError` with the `problem`, given the `line` that has it."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(problem.format(line=line)) from None

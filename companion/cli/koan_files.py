"""Koans named on the command line: a picture, JSON, or notation."""

import json
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from companion.rules.decks.rule_files import entries
from koan.errors import InputError
from koan.files import file_errors
from koan.graphs import Graph, graph_from_json, parse_graph
from koan.notation import parse_koan
from koan.reading import Reading, reading_from_json
from koan.text import DOCUMENT_SIGNATURES, decode
from koan.variants import AnyKoan, is_graph_json
from koan.words import parse_colours

#: Some hundred tables' worth of what `zendo read` prints.
MAX_BYTES = 10_000_000
MAX_KOANS = 5000
# Each list or object costs up to 200 bytes once it is read. A full file of posed pieces has a third as many.
_MOST_BRACKETS = MAX_BYTES // 10
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".avif", ".heic", ".heif", ".tif", ".tiff", ".bmp", ".gif")


def file_start(name: str | Path) -> bytes:
    """A file's content, or that of standard input for "-", cut just past the most that a text file may have."""
    with file_errors(f"read {name}", "check the file's name"):
        if str(name) == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with Path(name).open("rb") as file:
            return file.read(MAX_BYTES + 1)


def _is_file(source: str) -> bool:
    """Whether it names a file, or looks as if it was meant to. No notation ends in a suffix."""
    try:
        return source == "-" or re.search(r"\.[a-z]{3,4}\Z", source, re.IGNORECASE) is not None or Path(source).exists()
    except (OSError, ValueError):
        return False


def likeliest(seen: Reading | Graph) -> AnyKoan:
    return seen if isinstance(seen, Graph) else seen.koan


def load_any(
    source: str, calibration: Path | None = None, colours: str | None = None, graphs: bool = False, posed: bool = True
) -> list[Reading | Graph]:
    """The koans in a picture, a JSON file, a file of notation with one a line, or the text of `source` itself.

    If notation is of neither kind, `graphs` says which kind the error is about. `posed` is as for `parse_koan`.
    """
    text = _text_of(source) if _is_file(source) else source
    if text is None:
        # The recogniser takes a second to load, so only pictures pay for it.
        from companion.cli.pictures import make_reader, read_file

        palette = None if colours is None else parse_colours(colours)
        _, table = read_file(make_reader(None), Path(source), calibration, palette)
        return [seen.reading for seen in table.koans if not seen.is_supply]
    if calibration:
        raise InputError("A calibration is only for a picture; leave out --calibration.")
    is_json = re.match(r"\s*[{\[]", text) or (source.lower().endswith(".json") and text.strip())
    return _from_json(text) if is_json else _from_notation(text, graphs, posed)


def _text_of(name: str) -> str | None:
    """A file's text, or None if it is not text, and so had better be a picture."""
    if name.lower().endswith(_PICTURE_SUFFIXES):
        return None
    content = file_start(name)
    if not (name == "-" or name.lower().endswith((".json", ".txt", ".csv")) or content.startswith(DOCUMENT_SIGNATURES)):
        try:
            decode(content[:MAX_BYTES])
        except InputError:
            return None
    if len(content) > MAX_BYTES:
        raise InputError(f"A file of koans may be at most {MAX_BYTES // 1_000_000} MB; split it.")
    return decode(content).text.lstrip("\ufeff")


def _from_json(text: str) -> list[Reading | Graph]:
    if text.count("[") + text.count("{") > _MOST_BRACKETS:
        raise InputError(f"The koans' JSON has over {_MOST_BRACKETS:,} lists and objects; split the file.")
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"The koans are not valid JSON; fix line {error.lineno}, column {error.colno}.") from None
    except (RecursionError, ValueError):
        raise InputError("The koans' JSON is nested too deeply or has too long a number; simplify it.") from None
    if isinstance(data, dict):
        data = data.get("koans", data.get("graphs", [data.get("koan", data)]))
    if not isinstance(data, list):
        raise InputError('Write the koans as {"koans": [{"pieces": [...]}, ...]}.')
    _check_count(data)
    return [_numbered(f"Koan {number}", _koan_in_json, each) for number, each in enumerate(data, 1)]


def _check_count(koans: Sequence[object]) -> None:
    if len(koans) > MAX_KOANS:
        raise InputError(f"A file may have at most {MAX_KOANS:,} koans; split it.")


def _koan_in_json(data: object) -> Reading | Graph:
    return graph_from_json(data) if is_graph_json(data) else reading_from_json(data)


def _from_notation(text: str, graphs: bool, posed: bool) -> list[Reading | Graph]:
    lines = list(islice(entries(text), MAX_KOANS + 1))
    _check_count(lines)
    if not lines:
        raise InputError("There are no koans there; give a picture, a JSON file or notation such as “r3/b1, flat g2”.")

    def read(as_graphs: bool) -> list[Reading | Graph]:
        parse = parse_graph if as_graphs else lambda line: Reading.certain(parse_koan(line, posed=posed))
        return [_numbered(f"Line {number}" if len(lines) > 1 else "The koan", parse, line) for number, line in lines]

    try:
        return read(graphs)
    except InputError:
        with suppress(InputError):
            return read(not graphs)
        raise


def _numbered(place: str, read: Callable[[Any], Reading | Graph], data: object) -> Reading | Graph:
    try:
        return read(data)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None

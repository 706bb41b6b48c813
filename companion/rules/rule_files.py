"""Text files of rules, one a line, as people and their programs save them."""

import codecs
import csv
import re
from collections.abc import Iterator

from koan.errors import InputError

MAX_BYTES, MAX_RULES = 1_000_000, 2000
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# A number counts as a bullet only with its stop and a space, so "2 reds" and "3-5 pieces" are left alone.
_BULLET = re.compile(r"(?:[-*•–]|\d{1,4}[.)])\s+")


def decode_text(content: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, or else Windows' Western encoding. Raises `InputError` if it is not text."""
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), None)
    if encoding is None and len(content) >= 2 and content[:2].count(0) == 1:
        encoding = "utf-16-le" if content[0] else "utf-16-be"
    for name in (encoding,) if encoding else ("utf-8-sig", "cp1252"):
        try:
            text = content.decode(name)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text
    raise InputError("That file is not plain text; save it as a .txt file in UTF-8.")


def rule_lines(content: bytes | str) -> Iterator[tuple[int, str]]:
    """Each rule, with its line's number. Blank lines, "#" comments, bullets and a spreadsheet's quoting are dropped."""
    if len(content) > MAX_BYTES:
        raise InputError(f"A file of rules may be at most {MAX_BYTES // 1_000_000} MB; split it.")
    text = decode_text(content) if isinstance(content, bytes) else content
    lines = [(number, _rule_in(line)) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1)]
    if sum(bool(rule) for _, rule in lines) > MAX_RULES:
        raise InputError(f"A file may have at most {MAX_RULES:,} rules; split it.")
    return ((number, rule) for number, rule in lines if rule)


def _rule_in(line: str) -> str:
    line = line.strip("\ufeff\x1a").strip().strip(",;\t ")
    if re.fullmatch(r'"(?:[^"]|"")*"', line):
        [[line]] = csv.reader([line]) if len(line) < csv.field_size_limit() else [[line]]
    # "# of reds is odd" is a rule.
    if line.startswith("#") and not re.match(r"#\s*of\b", line):
        return ""
    bullet = _BULLET.match(line)
    return line[bullet.end() if bullet else 0 :].strip()

"""What the rule commands take: what is in play, a file of rules, and koans as JSON, notation or a picture."""

import json
import re
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from companion.rules import AmbiguousRuleError, RuleError, SecondsLeft, parse_rule
from companion.rules.rule_files import decode_text
from koan.errors import InputError
from koan.graphs import GRAPHS, Graph, graph_from_json, parse_graph
from koan.notation import parse_koan
from koan.reading import Reading, reading_from_json
from koan.stash import STASHES, Stash
from koan.variants import AnyKoan, AnySet, is_graph_json
from koan.words import parse_colours

_Command = TypeVar("_Command", bound=Callable[..., Any])
_MAX_TEXT_BYTES, _MAX_SECONDS = 50_000_000, 600
_RULES_SAMPLED = 20
_GRAPH_WORDS = re.compile(
    r"\b(?:(?P<plainly>node|arrow|graph|vertex|vertice)|circle|square|triangle|shape|edge|loop|cycl|acycl|path|source"
    r"|sink|strongly|component|dag)",
    re.IGNORECASE,
)
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".tif", ".tiff", ".bmp", ".gif")


def stash_options(command: _Command) -> _Command:
    """Adds `box`, `colours` and `copies`, for `set_from`."""
    for option in (
        click.option("--copies", type=int, help="How many of each piece there are, if not the set's own number."),
        click.option("--colours", help="The colours in play, such as red,yellow,green, if not the set's own."),
        click.option(
            "--set",
            "box",
            type=click.Choice([*STASHES, "graphs"]),
            help="What is in play: a classic set, unless the rule or the koans show that it is graphs.",
        ),
    ):
        command = option(command)
    return command


def _checked_seconds(context: click.Context, parameter: click.Parameter, seconds: float) -> float:
    if not 0 <= seconds <= _MAX_SECONDS:
        raise click.BadParameter(f"give a number from 0 to {_MAX_SECONDS}.")
    return seconds


seconds_option = click.option(
    "--seconds", type=float, default=5.0, show_default=True, callback=_checked_seconds, help="When the solver gives up."
)


def countdown(seconds: float) -> SecondsLeft:
    end = time.monotonic() + seconds
    return lambda: end - time.monotonic()


def _understood(text: str, stash: AnySet) -> bool:
    try:
        parse_rule(text, stash)
    except RuleError as error:
        return isinstance(error, AmbiguousRuleError)
    return True


def _about_graphs(texts: Sequence[str]) -> bool:
    """Whether the first rule that can be about only one kind of koan is about graphs."""
    for text in texts if any(map(_GRAPH_WORDS.search, texts)) else ():
        pyramids, graphs = _understood(text, STASHES["classic"]), _understood(text, GRAPHS)
        if pyramids != graphs:
            return graphs
        if not pyramids and (found := _GRAPH_WORDS.search(text)) and found["plainly"]:
            return True
    return False


def set_from(box: str | None, colours: str | None, copies: int | None, rules: Sequence[str] = ()) -> AnySet:
    """What is in play. If nothing says, the first few `rules` decide."""
    pyramids = colours is not None or copies is not None
    if box == "graphs" and pyramids:
        raise InputError("Graphs have no colours, and never run out; leave out --colours and --copies.")
    if box == "graphs" or (box is None and not pyramids and _about_graphs(rules[:_RULES_SAMPLED])):
        return GRAPHS
    return stash_from(box or "classic", colours, copies)


def stash_from(box: str, colours: str | None, copies: int | None) -> Stash:
    stash = STASHES[box]
    return Stash(
        stash.colours if colours is None else parse_colours(colours), stash.copies if copies is None else copies
    )


def file_start(name: str | Path) -> bytes:
    """A file's content, or that of standard input for "-", cut just past the most that a text file may have."""
    try:
        if str(name) == "-":
            return sys.stdin.buffer.read(_MAX_TEXT_BYTES + 1)
        with Path(name).open("rb") as file:
            return file.read(_MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name} ({error.strerror}); check the file's name.") from None


def _is_file(source: str) -> bool:
    """Whether it names a file, or looks as if it was meant to. No notation ends in a suffix."""
    try:
        return source == "-" or re.search(r"\.[a-z]{3,4}\Z", source, re.IGNORECASE) is not None or Path(source).exists()
    except (OSError, ValueError):
        return False


def load_koans(source: str, calibration: Path | None = None, colours: str | None = None) -> list[Reading]:
    """As `load_any`, for pyramids alone."""
    found = load_any(source, calibration, colours)
    if any(isinstance(each, Graph) for each in found):
        raise InputError("Those are graphs; give koans of pyramids.")
    return [each for each in found if isinstance(each, Reading)]


def likeliest(seen: Reading | Graph) -> AnyKoan:
    return seen if isinstance(seen, Graph) else seen.koan


def mark(koan: AnyKoan, verdict: bool) -> str:
    return (("false", "true") if isinstance(koan, Graph) else ("black", "white"))[verdict]


def set_for(koans: Sequence[Reading | Graph], stash: AnySet, stated: bool) -> AnySet:
    """What is in play, once the koans have had their say. Raises `InputError` if they are not of the kind `stated`."""
    graphs = {isinstance(each, Graph) for each in koans}
    if len(graphs) > 1 or (stated and graphs == {isinstance(stash, Stash)}):
        raise InputError("Graphs and pyramids cannot be mixed; give koans of one kind, and a --set to match.")
    if graphs == {isinstance(stash, Stash)}:
        return GRAPHS if True in graphs else STASHES["classic"]
    return stash


def load_any(
    source: str, calibration: Path | None = None, colours: str | None = None, graphs: bool = False
) -> list[Reading | Graph]:
    """The koans in a picture, a JSON file, a file of notation with one a line, or the text of `source` itself.

    If notation is of neither kind, `graphs` says which kind the error is about.
    """
    text = _text_of(source) if _is_file(source) else source
    if text is None:
        # The recogniser takes a second to load, so only pictures pay for it.
        from companion.cli.pictures import read_table

        return [seen.reading for seen in read_table(Path(source), calibration, colours).koans]
    if calibration:
        raise InputError("A calibration is only for a picture; leave out --calibration.")
    return _from_json(text) if text.lstrip()[:1] in ("{", "[") else _from_notation(text, graphs)


def _text_of(name: str) -> str | None:
    """None for a file that is not text, and so had better be a picture."""
    if name.lower().endswith(_PICTURE_SUFFIXES):
        return None
    content = file_start(name)
    try:
        text = decode_text(content[:_MAX_TEXT_BYTES])
    except InputError:
        if name == "-" or name.lower().endswith((".json", ".txt")):
            raise
        return None
    if len(content) > _MAX_TEXT_BYTES:
        raise InputError(f"A file of koans may be at most {_MAX_TEXT_BYTES // 1_000_000} MB; split it.")
    return text.lstrip("\ufeff")


def _from_json(text: str) -> list[Reading | Graph]:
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
    return [_numbered(f"Koan {number}", _koan_in_json, each) for number, each in enumerate(data, 1)]


def _koan_in_json(data: object) -> Reading | Graph:
    return graph_from_json(data) if is_graph_json(data) else reading_from_json(data)


def _from_notation(text: str, graphs: bool) -> list[Reading | Graph]:
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip() and line.strip()[0] != "#"]
    if not lines:
        raise InputError("There are no koans there; give a picture, a JSON file or notation such as “r3/b1, flat g2”.")

    def read(as_graphs: bool) -> list[Reading | Graph]:
        parse = parse_graph if as_graphs else lambda line: Reading.certain(parse_koan(line))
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


def error_to_json(error: RuleError) -> dict[str, Any]:
    """`error`, with `readings`, `position`, `suggestion` and `completions` where there are any."""
    details = {
        "readings": list(error.readings) or None,
        "position": error.position,
        "suggestion": error.suggestion,
        "completions": list(error.completions) or None,
    }
    return {"error": str(error)} | {key: value for key, value in details.items() if value is not None}


def error_for_people(text: str, error: RuleError) -> str:
    """The error's sentence, and then its readings, or the rule with the place marked."""
    lines = [str(error), *(f"  - {reading}" for reading in error.readings)]
    if error.position is not None and text.strip() and text.isprintable():
        lines += [f"  {text}", f"  {' ' * error.position}^"]
    return "\n".join(lines)


def print_json(data: object) -> None:
    click.echo(json.dumps(data))

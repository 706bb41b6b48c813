"""`zendo judge`: which koans follow a rule."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from companion.cli.inputs import (
    error_for_people,
    error_to_json,
    file_start,
    likeliest,
    load_any,
    mark,
    print_json,
    set_for,
    set_from,
    stash_options,
)
from companion.rules import Rule, RuleError, parse_rule
from companion.rules.rule_files import rule_lines
from koan.errors import InputError
from koan.graphs import GRAPHS, Graph
from koan.questions import weigh
from koan.reading import Reading
from koan.variants import AnySet, any_notation


@click.command()
@click.argument("arguments", nargs=-1, metavar="[RULE] KOANS")
@click.option(
    "--rules", "rules_file", type=Path, metavar="FILE", help="A text file of rules, one a line, in place of RULE."
)
@click.option("--calibration", type=Path, metavar="FILE", help="The camera's calibration, if KOANS is a picture.")
@stash_options
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list with an entry for each rule.")
def judge(
    arguments: tuple[str, ...],
    rules_file: Path | None,
    calibration: Path | None,
    box: str | None,
    colours: str | None,
    copies: int | None,
    as_json: bool,
) -> None:
    """Say which koans follow a rule, and why.

    KOANS is a picture, a JSON file as `zendo read --json` prints, or notation such as "r3/b1, flat g2" (itself, or
    in a file with one koan a line). Graphs are JSON, or notation such as "c1>s2>t3, s2>s2". The exit status
    is 1 if any rule was not understood.
    """
    if len(arguments) != (1 if rules_file else 2):
        raise click.UsageError("Give a rule in quotes and then the koans, or --rules FILE and the koans.")
    texts = [text for _, text in rule_lines(file_start(rules_file))] if rules_file else [arguments[0]]
    if not texts:
        raise InputError(f"{rules_file} has no rules; write one rule a line.")
    stash = set_from(box, colours, copies, texts)
    try:
        readings = load_any(arguments[-1], calibration, colours, graphs=stash == GRAPHS)
    except InputError:
        if not rules_file and not as_json:
            _require_understood(texts[0], stash)
        raise
    stash = set_for(readings, stash, stated=(box, colours, copies) != (None, None, None))
    if not rules_file and not as_json:
        _require_understood(texts[0], stash)
    rules = [(text, _parsed(text, stash)) for text in texts]
    if as_json:
        print_json([_entry(text, rule, readings) for text, rule in rules])
    else:
        click.echo("\n\n".join(_report(text, rule, readings) for text, rule in rules))
    if any(isinstance(rule, RuleError) for _, rule in rules):
        raise SystemExit(1)


def _parsed(text: str, stash: AnySet) -> Rule | RuleError:
    try:
        return parse_rule(text, stash)
    except RuleError as error:
        return error


def _require_understood(text: str, stash: AnySet) -> None:
    if isinstance(error := _parsed(text, stash), RuleError):
        raise click.ClickException(error_for_people(text, error))


def _ruling(rule: Rule, seen: Reading | Graph) -> tuple[bool, str | None]:
    """The verdict, and what to check if it is not certain."""
    if isinstance(seen, Graph):
        return rule.holds(seen), None
    ruling = weigh(seen, rule.holds)
    return ruling.verdict, None if ruling.certain else ruling.question.text if ruling.question else " ".join(seen.flaws)


def _entry(text: str, rule: Rule | RuleError, readings: Sequence[Reading | Graph]) -> dict[str, Any]:
    if isinstance(rule, RuleError):
        return {"rule": text, **error_to_json(rule)}
    rulings = [_ruling(rule, reading) for reading in readings]
    reasons = [rule.explain(likeliest(reading)) for reading in readings]
    return {
        "rule": text,
        "reading": rule.reading,
        "verdicts": [verdict for verdict, _ in rulings],
        "certain": [check is None for _, check in rulings],
        "questions": [check for _, check in rulings],
        "reasons": [{"text": reason.text, "pieces": sorted(reason.pieces)} for reason in reasons],
    }


def _report(text: str, rule: Rule | RuleError, readings: Sequence[Reading | Graph]) -> str:
    if isinstance(rule, RuleError):
        return f"Not understood: {text}\n{error_for_people(text, rule)}"
    lines = [f"Rule: {rule.reading}"]
    for number, reading in enumerate(readings, 1):
        (verdict, check), koan = _ruling(rule, reading), likeliest(reading)
        stone = mark(koan, verdict) + ("" if check is None else ", but not certain")
        lines += [
            f"{rule.variant.koan.capitalize()} {number}: {stone}  [{any_notation(koan)}]",
            f"  {rule.explain(koan).text}",
        ]
        if check:
            lines.append(f"  Check: {check}")
    return "\n".join(lines if readings else [*lines, "No koans were found."])

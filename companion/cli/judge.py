"""`zendo judge`: which koans follow a rule."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from companion.cli.inputs import (
    error_for_people,
    error_to_json,
    file_start,
    load_koans,
    print_json,
    stash_from,
    stash_options,
)
from companion.rules import Rule, RuleError, parse_rule
from companion.rules.rule_files import rule_lines
from koan.errors import InputError
from koan.notation import koan_notation
from koan.questions import Ruling, weigh
from koan.reading import Reading
from koan.stash import Stash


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
    box: str,
    colours: str | None,
    copies: int | None,
    as_json: bool,
) -> None:
    """Say which koans follow a rule, and why.

    KOANS is a picture, a JSON file as `zendo read --json` prints, or notation such as "r3/b1, flat g2" (itself, or
    in a file with one koan a line). The exit status is 1 if any rule was not understood.
    """
    if len(arguments) != (1 if rules_file else 2):
        raise click.UsageError("Give a rule in quotes and then the koans, or --rules FILE and the koans.")
    texts = [text for _, text in rule_lines(file_start(rules_file))] if rules_file else [arguments[0]]
    if not texts:
        raise InputError(f"{rules_file} has no rules; write one rule a line.")
    stash = stash_from(box, colours, copies)
    rules = [(text, _parsed(text, stash)) for text in texts]
    if not rules_file and not as_json and isinstance(error := rules[0][1], RuleError):
        raise click.ClickException(error_for_people(texts[0], error))
    readings = load_koans(arguments[-1], calibration, colours)
    if as_json:
        print_json([_entry(text, rule, readings) for text, rule in rules])
    else:
        click.echo("\n\n".join(_report(text, rule, readings) for text, rule in rules))
    if any(isinstance(rule, RuleError) for _, rule in rules):
        raise SystemExit(1)


def _parsed(text: str, stash: Stash) -> Rule | RuleError:
    try:
        return parse_rule(text, stash)
    except RuleError as error:
        return error


def _to_check(reading: Reading, ruling: Ruling) -> str | None:
    return None if ruling.certain else ruling.question.text if ruling.question else " ".join(reading.flaws)


def _entry(text: str, rule: Rule | RuleError, readings: Sequence[Reading]) -> dict[str, Any]:
    if isinstance(rule, RuleError):
        return {"rule": text, **error_to_json(rule)}
    rulings = [weigh(reading, rule.holds) for reading in readings]
    reasons = [rule.explain(reading.koan) for reading in readings]
    return {
        "rule": text,
        "reading": rule.reading,
        "verdicts": [ruling.verdict for ruling in rulings],
        "certain": [ruling.certain for ruling in rulings],
        "questions": list(map(_to_check, readings, rulings)),
        "reasons": [{"text": reason.text, "pieces": sorted(reason.pieces)} for reason in reasons],
    }


def _report(text: str, rule: Rule | RuleError, readings: Sequence[Reading]) -> str:
    if isinstance(rule, RuleError):
        return f"Not understood: {text}\n{error_for_people(text, rule)}"
    lines = [f"Rule: {rule.reading}"]
    for number, reading in enumerate(readings, 1):
        ruling = weigh(reading, rule.holds)
        stone = ("white" if ruling.verdict else "black") + ("" if ruling.certain else ", but not certain")
        lines += [f"Koan {number}: {stone}  [{koan_notation(reading.koan)}]", f"  {rule.explain(reading.koan).text}"]
        if check := _to_check(reading, ruling):
            lines.append(f"  Check: {check}")
    return "\n".join(lines if readings else [*lines, "No koans were found."])

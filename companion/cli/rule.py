"""`zendo rule`: check a rule before playing it, deal one, or see what the words mean."""

import random
from pathlib import Path

import click

from companion.cli.inputs import (
    countdown,
    error_for_people,
    error_to_json,
    file_start,
    print_json,
    seconds_option,
    stash_from,
    stash_options,
)
from companion.rules import DEFINITIONS, Level, Rule, RuleError, builtin_deck, generate, parse_rule, read_deck, review
from companion.rules import deal as deal_from
from koan.notation import koan_notation
from koan.serial import koan_to_json

_JSON = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


@click.group()
def rule() -> None:
    """Check a rule, deal one, or list the meanings of words."""


@rule.command()
@click.argument("text", metavar="RULE")
@stash_options
@seconds_option
@_JSON
def check(text: str, box: str, colours: str | None, copies: int | None, seconds: float, as_json: bool) -> None:
    """Read a rule back, with its difficulty, any warnings, examples and two opening koans."""
    try:
        parsed = parse_rule(text, stash_from(box, colours, copies))
    except RuleError as error:
        if not as_json:
            raise click.ClickException(error_for_people(text, error)) from None
        print_json({"rule": text, **error_to_json(error)})
        raise SystemExit(1) from None
    _show(parsed, seconds, as_json)


@rule.command()
@click.option("--level", type=click.Choice([level.value for level in Level]), default="easy", show_default=True)
@click.option("--deck", type=Path, metavar="FILE", help="Deal from this text file, which has one rule a line.")
@click.option("--generate", "fresh", is_flag=True, help="Make up a new rule instead of dealing from a deck.")
@click.option("--seed", type=int, help="The same seed deals the same rule.")
@stash_options
@seconds_option
@_JSON
def deal(
    level: str,
    deck: Path | None,
    fresh: bool,
    seed: int | None,
    box: str,
    colours: str | None,
    copies: int | None,
    seconds: float,
    as_json: bool,
) -> None:
    """Deal a rule of some level, with two opening koans."""
    if deck and fresh:
        raise click.UsageError("Give either --deck or --generate, not both.")
    stash, rng = stash_from(box, colours, copies), random.Random(seed)
    if fresh:
        dealt = generate(Level(level), rng, stash)
    else:
        cards = read_deck(file_start(deck), stash) if deck else builtin_deck(stash)
        for problem in cards.problems:
            click.echo(problem, err=True)
        dealt = deal_from(cards, Level(level), rng)
    _show(dealt, seconds, as_json)


@rule.command()
def words() -> None:
    """List what each word means in a rule."""
    for word, meaning in DEFINITIONS.items():
        click.echo(f"{word:<20}{meaning}")


def _show(parsed: Rule, seconds: float, as_json: bool) -> None:
    found = review(parsed, seconds_left=countdown(seconds))
    head = {"rule": parsed.text, "reading": parsed.reading}
    if found.refusal:
        if not as_json:
            raise click.ClickException(found.refusal)
        print_json(head | {"error": found.refusal})
        raise SystemExit(1)
    if as_json:
        koans = {"white": found.white, "black": found.black, "openers": found.openers or ()}
        listed = {name: [koan_to_json(koan) for koan in each] for name, each in koans.items()}
        print_json({**head, "level": found.level, "warnings": found.warnings, **listed})
        return
    rows = [("Rule", parsed.text), ("Read as", parsed.reading), ("Level", found.level.value)]
    rows += [("Warning", warning) for warning in found.warnings]
    for stone, examples in (("White", found.white), ("Black", found.black)):
        rows += [(stone, koan_notation(k) + ("   (to open)" if k in (found.openers or ()) else "")) for k in examples]
    for label, text in rows:
        click.echo(f"{label + ':':<9}{text}")

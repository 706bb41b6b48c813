"""`zendo rule`: check a rule before playing it, deal one, or see what the words mean."""

import random
from pathlib import Path

import click

from companion.cli.koan_files import file_start
from companion.cli.options import seconds_option, set_from, stash_options
from companion.cli.output import mark, parsed_or_exit, print_json
from companion.rules import Level, Rule, builtin_deck, definitions_for, generate, review, sample_deck
from companion.rules import deal as deal_from
from companion.rules.decks.rule_files import rule_lines
from companion.system.clock import countdown
from koan.space.describing import spacing_steps
from koan.variants import any_notation, any_to_json

# Time to read a short deck whole, however little the solver is given.
_LEAST_DECK_S = 5.0
_JSON = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


@click.group()
def rule() -> None:
    """Check a rule, deal one, or list the meanings of words."""


@rule.command()
@click.argument("text", metavar="RULE")
@stash_options
@seconds_option
@_JSON
def check(text: str, box: str | None, colours: str | None, copies: int | None, seconds: float, as_json: bool) -> None:
    """Read a rule back, with its difficulty, any warnings, examples and opening koans."""
    _show(parsed_or_exit("rule", text, set_from(box, colours, copies, [text]), as_json), seconds, as_json)


@rule.command()
@click.option(
    "--level",
    type=click.Choice([level.value for level in Level]),
    default="easy",
    show_default=True,
    help="How hard it is to guess.",
)
@click.option(
    "--deck", type=Path, metavar="FILE", help="Deal from this text file, with one rule a line or a column headed Rule."
)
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
    box: str | None,
    colours: str | None,
    copies: int | None,
    seconds: float,
    as_json: bool,
) -> None:
    """Deal a rule of some level, with opening koans."""
    if deck and fresh:
        raise click.UsageError("Give either --deck or --generate, not both.")
    content = file_start(deck) if deck else b""
    stash = set_from(box, colours, copies, [text for _, text in rule_lines(content)])
    rng = random.Random(seed)
    if fresh:
        dealt = generate(Level(level), rng, stash)
    else:
        reading = countdown(max(seconds, _LEAST_DECK_S))
        cards = sample_deck(content, stash, Level(level), rng, seconds_left=reading) if deck else builtin_deck(stash)
        for problem in cards.problems:
            click.echo(problem, err=True)
        dealt = deal_from(cards, Level(level), rng)
    _show(dealt, seconds, as_json, rng)


@rule.command()
@stash_options
def words(box: str | None, colours: str | None, copies: int | None) -> None:
    """List what each word means in a rule."""
    for word, meaning in definitions_for(set_from(box, colours, copies)).items():
        click.echo(f"{word:<19} {meaning}")


def _show(parsed: Rule, seconds: float, as_json: bool, rng: random.Random | None = None) -> None:
    found = review(parsed, seconds_left=countdown(seconds), rng=rng)
    head = {"rule": parsed.text, "reading": parsed.reading}
    if found.refusal:
        if not as_json:
            raise click.ClickException(found.refusal)
        print_json(head | {"error": found.refusal})
        raise SystemExit(1)
    if as_json:
        koans = {"white": found.white, "black": found.black, "openers": found.openers or ()}
        listed = {name: [any_to_json(koan) for koan in each] for name, each in koans.items()}
        opening = [{"koan": any_to_json(koan), "verdict": parsed.holds(koan)} for koan in found.opening]
        print_json({**head, "level": found.level, "warnings": found.warnings, **listed, "opening": opening})
        return
    rows = [("Rule", parsed.text), ("Read as", parsed.reading), ("Level", found.level.value)]
    rows += [("Warning", warning) for warning in found.warnings]
    for koan in dict.fromkeys((*found.opening, *found.white, *found.black)):
        notes = [*spacing_steps(koan, parsed.holds), *(["(to open)"] if koan in found.opening else [])]
        rows.append((mark(koan, parsed.holds(koan)).capitalize(), "   ".join([any_notation(koan), *notes])))
    for label, text in rows:
        click.echo(f"{label + ':':<9}{text}")

"""What the rule commands share: their options for what is in play, and for the solver's time."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from companion.rules import AmbiguousRuleError, RuleError, parse_rule
from koan.errors import InputError
from koan.graphs import GRAPHS, Graph
from koan.reading import Reading
from koan.stash import STASHES, Stash
from koan.variants import AnySet
from koan.words import parse_colours

_Command = TypeVar("_Command", bound=Callable[..., Any])
_MAX_SECONDS = 600
_RULES_SAMPLED = 20
_GRAPH_WORDS = re.compile(
    r"\b(?:(?P<plainly>node|arrow|graph|vertex|vertice)|circle|square|triangle|shape|edge|loop|cycl|acycl|path|source"
    r"|sink|strongly|component|dag)",
    re.IGNORECASE,
)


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


def _understood(text: str, stash: AnySet) -> bool:
    try:
        parse_rule(text, stash, guess=False)
    except RuleError as error:
        return isinstance(error, AmbiguousRuleError)
    return True


def _about_graphs(texts: Sequence[str]) -> bool:
    """Whether the first rule that can be about only one kind of koan is about graphs.

    People call pyramids triangles too. If no rule settles it, such a word is taken for a graph's.
    """
    may_be = False
    for text in texts if any(map(_GRAPH_WORDS.search, texts)) else ():
        pyramids, graphs = _understood(text, STASHES["classic"]), _understood(text, GRAPHS)
        if pyramids != graphs:
            return graphs
        found = _GRAPH_WORDS.search(text)
        if not pyramids and found and found["plainly"]:
            return True
        may_be |= graphs and found is not None
    return may_be


def set_from(box: str | None, colours: str | None, copies: int | None, rules: Sequence[str] = ()) -> AnySet:
    """What is in play. If nothing says, the first few `rules` decide."""
    pyramids = colours is not None or copies is not None
    if box == "graphs" and pyramids:
        raise InputError("Graphs have no colours, and never run out; leave out --colours and --copies.")
    if box == "graphs" or (box is None and not pyramids and _about_graphs(rules[:_RULES_SAMPLED])):
        return GRAPHS
    stash = STASHES[box or "classic"]
    return Stash(
        stash.colours if colours is None else parse_colours(colours), stash.copies if copies is None else copies
    )


def set_for(koans: Sequence[Reading | Graph], stash: AnySet, stated: bool) -> AnySet:
    """What is in play, once the koans have had their say. Raises `InputError` if they are not of the kind `stated`."""
    graphs = {isinstance(each, Graph) for each in koans}
    if len(graphs) > 1 or (stated and graphs == {isinstance(stash, Stash)}):
        raise InputError("Graphs and pyramids cannot be mixed; give koans of one kind, and a --set to match.")
    if graphs == {isinstance(stash, Stash)}:
        return GRAPHS if True in graphs else STASHES["classic"]
    return stash

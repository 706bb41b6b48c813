"""Colour-swapped variants of a rule: as hard as each other, and of no use to a table that overhears."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from companion.game import referee
from companion.game.state import Game
from companion.game.words import Statement
from companion.rules import RuleError
from companion.teaching.lessons.model import Lesson, PlannedRule
from koan.core import Koan
from koan.notation import parse_koan
from koan.words import Colour


@dataclass(frozen=True)
class TableRule:
    """A planned rule as one table plays it."""

    rule: Statement
    openers: tuple[Koan, ...]


def swap_for(colours: Sequence[Colour], table: int) -> dict[Colour, Colour]:
    """Table 1 has the colours as planned. No colour stands for the same one at two tables with consecutive numbers.

    The colours move one place on at each table. Once they have gone round, all but the first go the other way, so that
    a rule about two colours has up to twice as many variants as there are colours.
    """
    size = len(colours)
    lap, shift = divmod(table - 1, size)
    direction = -1 if lap % 2 and size % 2 == 0 else 1
    return {colour: colours[(shift + direction * place) % size] for place, colour in enumerate(colours)}


def rule_for_table(lesson: Lesson, planned: PlannedRule, table: int) -> TableRule:
    swap = swap_for(lesson.settings.colours, table if lesson.swapped and lesson.settings.pyramids else 1)
    openers = tuple(recoloured(parse_koan(each), swap) for each in planned.openers)
    return TableRule(_swapped(planned.rule, swap, Game(lesson.settings)), openers)


def recoloured(koan: Koan, swap: Mapping[Colour, Colour]) -> Koan:
    return replace(koan, pieces=tuple(replace(piece, colour=swap.get(piece.colour, piece.colour)) for piece in koan))


def _swapped(rule: Statement, swap: Mapping[Colour, Colour], game: Game) -> Statement:
    """The rule with its colours swapped. The read-back names each by its own name; the teacher's words may not."""
    if not rule.reading or (reading := _reworded(rule.reading, swap)) == rule.reading:
        return rule
    meant = referee.state(reading, game)
    with suppress(RuleError):
        worded = referee.state(_reworded(rule.text, swap), game)
        if worded.reading == meant.reading:
            return worded
    return meant


def _reworded(text: str, swap: Mapping[Colour, Colour]) -> str:
    def swapped(match: re.Match[str]) -> str:
        article, word = match[1], match[2]
        colour = swap[Colour(word.lower())]
        before = f"{article[0]}{'n' if colour[0] in 'aeiou' else ''} " if article else ""
        return before + (colour.capitalize() if word[0].isupper() else colour)

    return re.sub(rf"\b(?:(an?) )?({'|'.join(swap)})(?=s?\b)", swapped, text, flags=re.IGNORECASE | re.ASCII)

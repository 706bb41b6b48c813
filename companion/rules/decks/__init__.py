"""Decks of rules: our own, or a user's from a text file."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from companion.rules.budget import SecondsLeft
from companion.rules.decks.rule_files import rule_lines
from companion.rules.errors import RuleError
from companion.rules.levels import Level, difficulty, share_white
from companion.rules.logic import Const
from companion.rules.parse import parse_rule
from companion.rules.rule import Rule
from companion.rules.vocabularies import vocabulary_of
from companion.rules.wording.as_typed import absent_trait
from koan.errors import InputError
from koan.stash import CLASSIC
from koan.variants import AnySet

#: About half a second's parsing, and more lines than a deck written by hand has.
SAMPLE = 100


@dataclass(frozen=True)
class Deck:
    """Rules to deal from. `problems` has a sentence for each line of the file that was left out."""

    rules: tuple[Rule, ...]
    problems: tuple[str, ...] = ()

    def at(self, level: Level) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if difficulty(rule) is level)


def read_deck(content: bytes | str, stash: AnySet = CLASSIC) -> Deck:
    """The rules in a text file, one a line, each once. Raises `InputError` if none can be used with the set."""
    return _deck_of({number: _rule_or_problem(text, stash) for number, text in rule_lines(content)})


def sample_deck(
    content: bytes | str,
    stash: AnySet,
    level: Level,
    rng: random.Random,
    avoid: Iterable[Rule] = (),
    *,
    seconds_left: SecondsLeft,
) -> Deck:
    """Enough of a file to `deal` from: all of one with up to `SAMPLE` lines, and else lines taken at random.

    More are read until one has that level and is not to be avoided. Raises `InputError` as `read_deck` does, and if
    none with the level has turned up by the deadline.
    """
    lines = list(rule_lines(content))
    played = set(avoid)
    entries: dict[int, Rule | str] = {}
    fitting: set[Rule] = set()
    for number, text in rng.sample(lines, len(lines)):
        entry = entries[number] = _rule_or_problem(text, stash)
        if isinstance(entry, Rule) and difficulty(entry) is level:
            fitting.add(entry)
        if len(entries) >= SAMPLE and not fitting <= played:
            break
        if len(entries) < len(lines) and seconds_left() <= 0:
            if fitting:
                break
            raise InputError(
                f"No {level} rule is among the {len(entries):,} of that deck’s {len(lines):,} lines that there was "
                "time to read; choose another level, or split the deck."
            )
    return _deck_of(entries)


def _rule_or_problem(text: str, stash: AnySet) -> Rule | str:
    """A line's rule, or what is wrong with it."""
    try:
        rule = parse_rule(text, stash)
    except RuleError as error:
        return str(error) + (f" Write one of: {' / '.join(error.readings)}" if error.readings else "")
    if isinstance(rule.formula, Const):
        return f"That is {'always' if rule.formula.value else 'never'} true; reword it."
    if colour := absent_trait(rule.formula, rule.vocabulary.language):
        return f"The set in play has no {colour} pieces; change the colour or the set."
    return rule


def _deck_of(entries: Mapping[int, Rule | str]) -> Deck:
    lines = sorted(entries.items())
    rules = tuple(dict.fromkeys(entry for _, entry in lines if isinstance(entry, Rule)))
    problems = tuple(f"Line {number}: {entry}" for number, entry in lines if isinstance(entry, str))
    if not rules:
        raise InputError(
            " ".join(["That deck has no usable rule; write one a line, or in a column headed “Rule”.", *problems[:1]])
        )
    return Deck(rules, problems)


@cache
def builtin_deck(stash: AnySet = CLASSIC) -> Deck:
    """Our own rules. Any classic colour that the set lacks is replaced by one that it has."""
    text = vocabulary_of(stash).deck_text()
    return Deck(tuple(rule for rule in read_deck(text, stash).rules if 0 < share_white(rule) < 1))


def deal(deck: Deck, level: Level, rng: random.Random, avoid: Iterable[Rule] = ()) -> Rule:
    """A rule of that level, and one that is not to be avoided if any is left. Raises `InputError` if it has none."""
    rules = deck.at(level)
    played = set(avoid)
    if not rules:
        levels = ", ".join(each for each in Level if deck.at(each))
        raise InputError(f"This deck has no {level} rule; choose from {levels}.")
    return rng.choice([rule for rule in rules if rule not in played] or rules)

"""Parsing a rule, completing a half-typed one, and picking out its key words, in the language of the set in play."""

import re

from companion.rules.budget import shared_budget
from companion.rules.rule import Rule
from companion.rules.vocabularies import vocabulary_of
from companion.rules.wording import understanding
from companion.rules.wording.as_typed import Sense
from companion.rules.wording.offers import in_plain_english
from koan.stash import CLASSIC
from koan.variants import AnySet


def parse_rule(text: str, stash: AnySet = CLASSIC, *, guess: bool = True) -> Rule:
    """The rule that `text` states. `stash` says what "every colour" covers, and what there is to build with.

    With `koan.graphs.GRAPHS` for the stash, it is a rule about graphs.

    Raises `RuleError`: an `AmbiguousRuleError` with the readings to choose from, a `ForbiddenRuleError` for a rule
    that is not about the koan alone, or one with the place at which the text was no longer understood and any
    readings that it may have had. Chat and everyday words are taken as they are, but nothing mended or guessed is.
    Guessing at readings is most of the work, so a caller with no use for them can turn `guess` off.
    """
    with shared_budget():
        formula, definitions = understanding.understand(text, vocabulary_of(stash).language, guess)
    return Rule(text.strip(), formula, stash, definitions)


def plain_reading(rule: Rule) -> str | None:
    """A sentence to show in place of a read-back that names its pieces by letters, if there is one."""
    if not re.search(r"\bX\b", rule.reading):
        return None
    with shared_budget():
        return in_plain_english(Sense(rule.formula), rule.vocabulary.language)


def completions(text: str, stash: AnySet = CLASSIC) -> tuple[str, ...]:
    """Ways to go on with a half-typed rule, likeliest first: each is the whole text with one more word.

    A last word with no space after it is finished off. Text that cannot be continued gets none; it never raises.
    """
    return understanding.completions(text, vocabulary_of(stash).language)


def key_words(text: str, stash: AnySet = CLASSIC, *, guess: bool = True) -> tuple[str, ...]:
    """The words that carry a text's meaning, each in one form, however little else of it makes sense.

    With `guess`, spelling is mended first. It never raises.
    """
    return understanding.understood_words(text, vocabulary_of(stash).language, guess)

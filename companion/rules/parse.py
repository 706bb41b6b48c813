"""Parsing a rule, and completing a half-typed one, in the language of the set in play."""

from companion.rules.budget import shared_budget
from companion.rules.rule import Rule
from companion.rules.vocabularies import vocabulary_of
from companion.rules.wording import understanding
from koan.stash import CLASSIC
from koan.variants import AnySet


def parse_rule(text: str, stash: AnySet = CLASSIC) -> Rule:
    """The rule that `text` states. `stash` says what "every colour" covers, and what there is to build with.

    With `koan.graphs.GRAPHS` for the stash, it is a rule about graphs.

    Raises `RuleError`: an `AmbiguousRuleError` with the readings to choose from, a `ForbiddenRuleError` for a rule
    that is not about the koan alone, or one with the place at which the text was no longer understood and any
    readings that it may have had. Chat and everyday words are taken as they are, but nothing mended or guessed is.
    """
    with shared_budget():
        formula, definitions = understanding.understand(text, vocabulary_of(stash).language)
    return Rule(text.strip(), formula, stash, definitions)


def completions(text: str, stash: AnySet = CLASSIC) -> tuple[str, ...]:
    """Ways to go on with a half-typed rule, likeliest first: each is the whole text with one more word.

    A last word with no space after it is finished off. Text that cannot be continued gets none; it never raises.
    """
    return understanding.completions(text, vocabulary_of(stash).language)

"""Rules in plain English: parsing, judging, reviewing, dealing, and settling guesses.

It is one engine for pyramids and graphs: pass `koan.graphs.GRAPHS` wherever a set of pieces goes.

Nothing here touches a clock, database, camera or web framework. Whatever may need the solver takes `seconds_left`,
a function that says how long remains, such as `lambda: end - time.monotonic()`.
"""

from companion.rules.budget import SecondsLeft
from companion.rules.decks import Deck, builtin_deck, deal, read_deck, sample_deck
from companion.rules.decks.generator import generate
from companion.rules.english.reasons import Reason
from companion.rules.errors import AmbiguousRuleError, ForbiddenRuleError, RuleError, TooCostlyError
from companion.rules.guesses import Counterexample, Outcome, Settlement, Style, settle
from companion.rules.levels import Level, difficulty
from companion.rules.parse import completions, parse_rule
from companion.rules.reviews import Review, review
from companion.rules.rule import Rule
from companion.rules.vocabularies import definitions_for

__all__ = [
    "AmbiguousRuleError",
    "Counterexample",
    "Deck",
    "ForbiddenRuleError",
    "Level",
    "Outcome",
    "Reason",
    "Review",
    "Rule",
    "RuleError",
    "SecondsLeft",
    "Settlement",
    "Style",
    "TooCostlyError",
    "builtin_deck",
    "completions",
    "deal",
    "definitions_for",
    "difficulty",
    "generate",
    "parse_rule",
    "read_deck",
    "review",
    "sample_deck",
    "settle",
]

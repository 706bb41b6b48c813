"""Rules in plain English: parsing, judging and explaining. Nothing here touches a clock, database or camera."""

from companion.rules.errors import AmbiguousRuleError, ForbiddenRuleError, RuleError
from companion.rules.parse import completions, parse_rule
from companion.rules.pyramids import DEFINITIONS
from companion.rules.reasons import Reason
from companion.rules.rule import Rule

__all__ = [
    "DEFINITIONS",
    "AmbiguousRuleError",
    "ForbiddenRuleError",
    "Reason",
    "Rule",
    "RuleError",
    "completions",
    "parse_rule",
]

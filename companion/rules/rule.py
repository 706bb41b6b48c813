"""A rule that has been understood."""

from dataclasses import dataclass, field
from functools import cached_property

from companion.rules.evaluate import Truth, compile_truth
from companion.rules.logic import Formula, signature
from companion.rules.readback import read_back
from companion.rules.reasons import Reason, explain
from companion.rules.world import KoanWorld
from koan.core import Koan
from koan.stash import Stash


@dataclass(frozen=True, eq=False)
class Rule:
    """Get one from `parse_rule`. Two rules are equal when they have the same formula, however they were worded.

    `text` is as typed, `stash` is the set in play, and `definitions` is how many words of its own the rule defined.
    """

    text: str
    formula: Formula = field(repr=False)
    stash: Stash = field(repr=False)
    definitions: int = 0

    @cached_property
    def reading(self) -> str:
        """The rule in unambiguous English, which parses to an equal rule."""
        return read_back(self.formula)

    @cached_property
    def truth(self) -> Truth:
        """The compiled rule, for callers that judge many rules on the same `KoanWorld`s."""
        return compile_truth(self.formula)

    def holds(self, koan: Koan) -> bool:
        """Whether a koan has the Buddha-nature, going by its stated facts."""
        return self.truth(KoanWorld(koan, self.stash.colours), {})

    def explain(self, koan: Koan) -> Reason:
        """The verdict, with why and the pieces that decide it."""
        return explain(self.formula, KoanWorld(koan, self.stash.colours))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and signature(self.formula) == signature(other.formula)

    def __hash__(self) -> int:
        return hash(signature(self.formula))

"""A rule that has been understood."""

from dataclasses import dataclass, field
from functools import cached_property

from companion.rules.budget import shared_budget
from companion.rules.english.readback import read_back
from companion.rules.english.reasons import Reason, explain
from companion.rules.logic import Formula, is_measured, signature
from companion.rules.logic.evaluate import Truth, compile_truth
from companion.rules.logic.three_valued import compile_sure
from companion.rules.vocabularies import Vocabulary, vocabulary_of
from koan.variants import AnyKoan, AnySet


@dataclass(frozen=True, eq=False)
class Rule:
    """A rule that has been understood.

    Get one from `parse_rule`. Two rules are equal when they have the same formula, however they were worded.

    `text` is as typed, `stash` is what is in play, and `definitions` is how many words of its own the rule defined.
    """

    text: str
    formula: Formula = field(repr=False)
    stash: AnySet = field(repr=False)
    definitions: int = 0

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.stash)

    @cached_property
    def reading(self) -> str:
        """The rule in unambiguous English, which parses to an equal rule."""
        return read_back(self.formula, self.vocabulary.language.phrasebook)

    @cached_property
    def truth(self) -> Truth:
        """The compiled rule, for callers that judge many rules on the same `World`s."""
        return compile_truth(self.formula)

    @cached_property
    def _sure_truth(self) -> Truth:
        return compile_sure(self.formula) if is_measured(self.formula) else self.truth

    def holds(self, koan: AnyKoan) -> bool:
        """Whether a koan has the Buddha-nature, going by its stated facts and its poses. Raises `TooCostlyError`.

        `koan.questions.weigh` tells whether a direction or distance that decides it can be relied on.
        """
        world = self.vocabulary.world(koan)
        return (self._sure_truth if world.is_doubted else self.truth)(world, {})

    def explain(self, koan: AnyKoan) -> Reason:
        """The verdict, with why and the pieces that decide it. Raises `TooCostlyError`."""
        with shared_budget():
            return explain(self.formula, self.vocabulary.world(koan), self.vocabulary.language.phrasebook)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Rule)
            and type(self.stash) is type(other.stash)
            and signature(self.formula) == signature(other.formula)
        )

    def __hash__(self) -> int:
        return hash(signature(self.formula))

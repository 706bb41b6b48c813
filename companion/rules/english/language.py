"""What a vocabulary adds to the English that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

from companion.rules.english.chart import Grammar, Token
from companion.rules.english.meaning import presence
from companion.rules.english.phrases import NounPhrase
from companion.rules.english.scope import Misfit, Scope
from companion.rules.english.tokens import Lexicon
from companion.rules.errors import RuleError
from companion.rules.logic import TRUE, Formula, Sort, Var


class Language(ABC):
    grammar: Grammar
    lexicon: Lexicon
    #: The words that are most often wanted, which are offered first.
    common: str
    #: Two rules to show to someone who is stuck.
    examples: tuple[str, str]
    #: What "alike" may mean. The last has every aspect.
    likenesses: Sequence[Sequence[Sort]]
    #: Whether a piece can point at itself.
    self_relating = False
    #: Whether, of readings that come to the same, the shortest is kept in place of the first.
    terse = False
    #: The sorts that a koan cannot be said to consist of.
    overlapping: Collection[Sort] = ()
    #: The only groups, besides the koan, that can have more than pieces and values; None for any.
    closed: Collection[Sort] | None = None
    #: The sorts that cannot be said to consist of anything.
    indivisible: Collection[Sort] = ()

    @abstractmethod
    def off_limits(self, tokens: Sequence[Token], start: int = 0) -> RuleError | None:
        """The refusal for a rule that did not parse, if its words show that none like it could.

        Those before `start` made sense.
        """

    def senses(self, tokens: list[Token]) -> tuple[str, list[list[Token]]]:
        """The ways to take a word that players use for different things, with the question that tells them apart."""
        return "", [tokens]

    def inside(self, scope: Scope, a: Var, b: Var) -> Formula:
        """That one piece is in another."""
        raise Misfit

    def holding(self, scope: Scope, things: NounPhrase, piece: Var) -> Formula:
        """That one piece has some things."""
        return things.apply(scope, presence())

    def circling(self, var: Var) -> Formula:
        """What "to itself" says of the thing that goes there."""
        return TRUE

    def finished(self, formula: Formula) -> Formula:
        """A whole rule's meaning, in its final form. Raises `Misfit` if the vocabulary cannot have it."""
        return formula

    def reworded(self, message: str) -> str:
        """One of the shared grammar's questions or complaints, in this vocabulary's words. It may come to nothing."""
        return message

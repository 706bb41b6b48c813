"""The words in which a vocabulary is read back."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from companion.rules.logic import SAME, Formula, Is, Link, Sort, Var
from companion.rules.logic.base_vocabulary import PIECE

#: What a does to b, and what b does to a if there are words for it. Either "is …" or a verb's plain form.
Verbs: TypeAlias = Mapping[Link | None, tuple[str, str | None]]


class Phrasebook:
    """A link in `leading` is the one to build a verb phrase on, where there is a choice.

    `held` has an adjective for each link that is put as having something: "has an outgoing arrow".
    """

    piece = "piece"

    def __init__(self, verbs: Verbs, leading: Sequence[Link], held: Mapping[Link, str]) -> None:
        self.verbs: Verbs = {SAME: ("is one and the same as",) * 2, **verbs}
        self.leading = leading
        self.held = held

    def noun(self, sort: Sort, plural: bool) -> str:
        return (self.piece if sort is PIECE else sort.name) + "s" * plural

    def adjective(self, part: Is) -> str:
        return part.trait.name if part.positive else f"non-{part.trait}"

    def head(self, sort: Sort, traits: Sequence[Is], plural: bool) -> list[str]:
        """A noun with its adjectives."""
        return [*map(self.adjective, traits), self.noun(sort, plural)]

    def extreme(self, formula: Formula, var: Var) -> str | None:
        """Words such as "largest pieces", if the formula says that nothing beats this one."""
        return None

    def own_verb_phrase(self, formula: Formula, var: Var, name: Callable[[Var], str]) -> str | None:
        """Words such as "is between Y and Z", for what only this vocabulary says of a thing."""
        return None

    def own_clause(
        self, formula: Formula, name: Callable[[Var], str], nouns: Callable[[Var, Formula], str]
    ) -> str | None:
        """Words such as "at least 3 pieces are in a line", for a clause that only this vocabulary has."""
        return None

    def note(self, formula: Formula) -> str:
        """What to add to a whole rule, lest it be mistaken."""
        return ""

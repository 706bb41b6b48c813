"""The words in which a vocabulary is read back."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from companion.rules.logic import SAME, Formula, Is, Link, Sort
from companion.rules.pyramids.words import (
    ABOVE,
    ALIKE,
    ASPECTS,
    BOTTOM_OF,
    CONNECTED,
    GROUNDED,
    HIGHER,
    INSIDE,
    LARGER,
    PARTLY_INSIDE,
    PIECE,
    POINTS_AT,
    RESTS_ON,
    SPATIAL,
    STACKED_ON,
    STRUCTURES,
    TOP_OF,
    TOUCHES,
)

#: What a does to b, and what b does to a if there are words for it. Either "is …" or a verb's plain form.
Verbs: TypeAlias = Mapping[Link | None, tuple[str, str | None]]


class Phrasebook:
    """A link in `leading` is the one to build a verb phrase on, where there is a choice.

    `held` has an adjective for each link that is put as having something: "has an outgoing arrow".
    """

    piece = "piece"

    def __init__(self, verbs: Verbs, leading: Sequence[Link], held: Mapping[Link, str]) -> None:
        self.verbs: Verbs = {SAME: ("is one and the same as",) * 2, **verbs}
        self.leading, self.held = leading, held

    def noun(self, sort: Sort, plural: bool) -> str:
        return (self.piece if sort is PIECE else sort.name) + "s" * plural

    def adjective(self, part: Is) -> str:
        return part.trait.name if part.positive else f"non-{part.trait}"

    def head(self, sort: Sort, traits: Sequence[Is], plural: bool) -> list[str]:
        """A noun with its adjectives."""
        return [*map(self.adjective, traits), self.noun(sort, plural)]

    def note(self, formula: Formula) -> str:
        """What to add to a whole rule, lest it be mistaken."""
        return ""


class _Pyramids(Phrasebook):
    def adjective(self, part: Is) -> str:
        return "ungrounded" if part.trait is GROUNDED and not part.positive else super().adjective(part)

    def head(self, sort: Sort, traits: Sequence[Is], plural: bool) -> list[str]:
        order = (None, *(aspect.name for aspect in ASPECTS))
        return super().head(sort, sorted(traits, key=lambda part: order.index(part.trait.family)), plural)


_VERBS: Verbs = {
    TOUCHES: ("touch", "touch"),
    CONNECTED: ("is connected to", "is connected to"),
    POINTS_AT: ("point at", "is pointed at by"),
    STACKED_ON: ("is stacked on", "is stacked under"),
    RESTS_ON: ("rest on", "support"),
    INSIDE: ("is inside", "cover"),
    PARTLY_INSIDE: ("is at least partly inside", "is over the tip of"),
    ABOVE: ("is above", "is below"),
    LARGER: ("is larger than", "is smaller than"),
    HIGHER: ("is higher than", "is lower than"),
    TOP_OF: ("is at the top of", None),
    BOTTOM_OF: ("is at the bottom of", None),
    **{link: (f"is the same {aspect} as",) * 2 for aspect, link in ALIKE.items()},
    **{sort.member: ("belong to", None) for sort in (*ASPECTS, *STRUCTURES)},
}
PYRAMIDS = _Pyramids(_VERBS, SPATIAL, {})

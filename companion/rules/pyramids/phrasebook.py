"""The words in which rules about pyramids are read back."""

from collections.abc import Sequence

from companion.rules.english.phrasebook import Verbs
from companion.rules.logic import Compare, Every, Formula, Is, Rel, Sort, Tally, Term, Var, walk
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.pyramids import words
from companion.rules.pyramids.space_phrases import SPACE_VERBS, SpacePhrasebook
from companion.rules.pyramids.words import ALIKE, ASPECTS, GROUNDED, HIGHER, LARGER, SPATIAL, STACK, STRUCTURES


def _stack_counted(term: Term) -> Var | None:
    match term:
        case Tally("count", piece, Rel(STACK.member, member, stack, True)) if member == piece:
            return stack
    return None


class _Pyramids(SpacePhrasebook):
    def adjective(self, part: Is) -> str:
        if part.trait.definition and not part.positive:
            return f"not {part.trait}"
        return "ungrounded" if part.trait is GROUNDED and not part.positive else super().adjective(part)

    def head(self, sort: Sort, traits: Sequence[Is], plural: bool) -> list[str]:
        order = (None, *(aspect.name for aspect in ASPECTS))
        return super().head(sort, sorted(traits, key=lambda part: order.index(part.trait.family)), plural)

    def note(self, formula: Formula) -> str:
        """Some players call a nest a stack, and the game does not."""
        stacks = any(isinstance(node, Every | Tally) and node.var.sort is STACK for node in walk(formula))
        return " (a nest is not a stack)" if stacks else ""

    def extreme(self, formula: Formula, var: Var) -> str | None:
        match formula:
            case Compare("=", Tally("count", other, Rel(link, a, b, True)), 0) if {a, b} == {var, other}:
                names = {LARGER: ("largest", "smallest"), HIGHER: ("highest", "lowest")}.get(link)
                return f"{names[a == var]} pieces" if names and var.sort is other.sort is PIECE else None
            case Compare("=", Tally("count", other, Compare(">", more, fewer)), 0) if var.sort is other.sort is STACK:
                pair = _stack_counted(more), _stack_counted(fewer)
                return "tallest stacks" if pair == (other, var) else "shortest stacks" if pair == (var, other) else None
        return None


_VERBS: Verbs = {
    words.TOUCHES: ("touch", "touch"),
    words.CONNECTED: ("is connected to", "is connected to"),
    words.POINTS_AT: ("point at", "is pointed at by"),
    words.STACKED_ON: ("is stacked on", "is stacked under"),
    words.RESTS_ON: ("rest on", "support"),
    words.INSIDE: ("is inside", "cover"),
    words.PARTLY_INSIDE: ("is at least partly inside", "is over the tip of"),
    words.ABOVE: ("is above", "is below"),
    words.LARGER: ("is larger than", "is smaller than"),
    words.HIGHER: ("is higher than", "is lower than"),
    words.TOP_OF: ("is at the top of", None),
    words.BOTTOM_OF: ("is at the bottom of", None),
    **{link: (f"is the same {aspect} as",) * 2 for aspect, link in ALIKE.items()},
    **{sort.member: ("belong to", None) for sort in (*ASPECTS, *STRUCTURES)},
}
PYRAMID_PHRASES = _Pyramids({**_VERBS, **SPACE_VERBS}, (*SPATIAL, *filter(None, SPACE_VERBS)), {})

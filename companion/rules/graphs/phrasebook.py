"""The words in which rules about graphs are read back."""

from collections.abc import Sequence

from companion.rules.english.phrasebook import Phrasebook, Verbs
from companion.rules.graphs import words
from companion.rules.graphs.words import ARROW, CYCLE, LEADS, LOOP, NODE, POINTS, SHAPE
from companion.rules.logic import Compare, Every, Formula, Is, Node, Rel, Sort, Tally, children, conjuncts, free_vars
from companion.rules.logic.normal import is_distinctness

ADJECTIVES = {words.TRIANGLE: "triangular", words.CIRCLE: "circular", words.SQUARE: "square"}
_VERBS: Verbs = {
    POINTS: ("point at", "is pointed at by"),
    LEADS: ("lead by one or more arrows to", "is reached by one or more arrows from"),
    words.REACHES: ("lead by zero or more arrows to", "is reached by zero or more arrows from"),
    words.ADJACENT: ("is adjacent to",) * 2,
    words.CONNECTED: ("is connected (ignoring direction) to",) * 2,
    SHAPE.alike: ("is the same shape as",) * 2,
    **dict.fromkeys((words.TAIL, words.FIRST), ("is the start of", "start at")),
    **dict.fromkeys((words.HEAD, words.LAST), ("is the end of", "end at")),
    words.END: ("is an end of", "is attached to"),
    words.ALONG: ("is a step of", "run along"),
    **{s.member: ("belong to", None) for s in (SHAPE, *words.ROUTES, words.COMPONENT, words.STRONG_COMPONENT)},
}


def _loops_matter(node: Node, known: tuple[Formula, ...] = ()) -> bool:
    """Whether a self-loop could stand for an arrow between two nodes, or for a cycle, given what is `known`."""
    if isinstance(node, Rel):
        ends = {node.a, node.b}
        traits = [each for each in known if isinstance(each, Is) and each.var in ends]
        shapes = {each.trait for each in traits if each.positive}
        unlike = len(shapes) > 1 or any(each.trait in shapes and not each.positive for each in traits)
        apart = any(is_distinctness(each) and free_vars(each) == ends for each in known)
        return node.link is POINTS and len(ends) == 2 and not unlike and not apart
    if isinstance(node, Tally | Every):
        parts = conjuncts(node.body if isinstance(node, Tally) else node.among)
        known += parts
        if node.var.sort is CYCLE and not any(map(_is_long, parts)):
            return True
    return any(_loops_matter(child, known) for child in children(node))


def _is_long(formula: Formula) -> bool:
    match formula:
        case Compare(">=" | "=", Tally(), int(number)):
            return number > 1
    return False


class _Graphs(Phrasebook):
    piece = "node"

    def adjective(self, part: Is) -> str:
        return "non-" * (not part.positive) + ADJECTIVES.get(part.trait, part.trait.name)

    def head(self, sort: Sort, traits: Sequence[Is], plural: bool) -> list[str]:
        """A shape, or "self-loop", stands for the noun."""
        noun = next((part for part in traits if part.positive and (sort is NODE or part.trait is LOOP)), None)
        if noun is None:
            return super().head(sort, traits, plural)
        name = "self-loop" if sort is ARROW else noun.trait.name
        return [*(self.adjective(part) for part in traits if part is not noun), name + "s" * plural]

    def note(self, formula: Formula) -> str:
        return " (self-loops count)" if _loops_matter(formula) else ""


_HELD = {words.TAIL: "outgoing", words.HEAD: "incoming", words.END: "attached"}
GRAPH_PHRASES = _Graphs(_VERBS, (POINTS, LEADS, words.REACHES, words.ADJACENT, words.CONNECTED, *_HELD), _HELD)

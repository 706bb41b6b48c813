"""The vocabulary of graphs. Derived words are defined in the logic, so judging and proving share them."""

from companion.rules.logic import SAME, Link, Rel, Sort, Term, Trait, Var
from companion.rules.logic.base_vocabulary import BEFORE, PIECE, A, B, family, groups
from companion.rules.logic.normal import conj, disj, exists, negate, rel, tally
from koan.graphs import Shape

NODE = PIECE
SHAPE = family("shape type", Shape)
TRIANGLE, CIRCLE, SQUARE = SHAPE.values

POINTS = Link("points", loops=True)
#: By one or more arrows, and by zero or more.
LEADS = Link("leads", loops=True, closure=POINTS)
REACHES = Link("reaches", reflexive=True, definition=disj(Rel(SAME, A, B), Rel(LEADS, A, B)))
ADJACENT = Link(
    "adjacent", symmetric=True, definition=conj(Rel(SAME, A, B, False), disj(Rel(POINTS, A, B), Rel(POINTS, B, A)))
)
CONNECTED = Link("connected", symmetric=True, closure=ADJACENT)

#: Each link to an arrow, a cycle or a path is from a node.
END = Link("end")
TAIL, HEAD = Link("tail", within=END), Link("head", within=END)
ARROW = Sort("arrow", Trait("arrow"), END, gathers=False)
LOOP = Trait("looping")
REPEATED = Trait("repeated")
TWO_WAY = Trait("two-way")

ON_CYCLE, ON_PATH = Link("on_cycle"), Link("on_path")
FIRST, LAST = Link("first", within=ON_PATH), Link("last", within=ON_PATH)
CYCLE, PATH = Sort("cycle", Trait("cycle"), ON_CYCLE), Sort("path", Trait("path"), ON_PATH)
ROUTES = (CYCLE, PATH)
#: From an arrow to a cycle or path that it is a step of.
ALONG = Link("along")


def _parts(name: str, joined: Link) -> Sort:
    return groups(name, negate(exists(B, conj(Rel(BEFORE, B, A), Rel(joined, A, B)))), Rel(joined, A, B))


COMPONENT = _parts("connected component", CONNECTED)
STRONG_COMPONENT = _parts(
    "strongly connected component",
    Link("mutual", symmetric=True, definition=conj(Rel(SAME, A, B, False), Rel(LEADS, A, B), Rel(LEADS, B, A))),
)


def arrows_at(link: Link, node: Var, arrow: Var) -> Term:
    """How many arrows have a node as their `TAIL`, `HEAD` or `END`. `arrow` is a variable to count them with."""
    return tally("count", arrow, rel(link, node, arrow))


#: What the words mean, to show to players.
DEFINITIONS = {
    "node": "A triangle, a circle or a square. Where it is drawn does not matter.",
    "arrow, edge": "It runs one way, from a node to a node, and has no shape. Repeated arrows are counted one by one.",
    "self-loop": "An arrow from a node to itself. It is both incoming and outgoing.",
    "loop": "A self-loop or a cycle. If both make sense, you are asked which.",
    "points at": "It has an arrow to the other, or to itself by a self-loop. Repeating an arrow adds no new target.",
    "repeated arrow": "Another arrow has the same start and the same end.",
    "two-way arrow": "It joins two nodes, and another arrow goes back.",
    "in-, out-degree": "How many arrows end, or start, at a node. Its degree is their sum: a self-loop adds 2.",
    "attached arrow": "One that starts or ends at the node. A self-loop is one attached arrow.",
    "adjacent, neighbour": "A different node, with an arrow between the two in either direction.",
    "source, sink": "A node with no incoming arrow; a node with no outgoing arrow. An isolated node has neither.",
    "path": "Two or more nodes, each pointing at the next, with none used twice. Its length is its number of steps.",
    "reaches": "Following the arrows leads from it to the other. You are asked whether a node reaches itself.",
    "cycle": "A way along the arrows back to the start, with no node used twice. A self-loop is a cycle of length 1.",
    "counting cycles": "Paths and cycles are told apart by their nodes, in order: a repeated arrow makes no new one.",
    "connected": "The graph is in one piece, whichever way its arrows run. Each such piece is a component.",
    "strongly connected": "Every node can reach every other by following the arrows.",
    "every, all": "Also true when there are none.",
    "or": "One, the other, or both.",
    "even": "0 is even.",
}

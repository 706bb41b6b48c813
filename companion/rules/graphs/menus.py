"""Simple rules about graphs, put together from menus: for building a guess, making up a rule, and the debrief."""

import random
from dataclasses import dataclass
from itertools import product

from koan.graphs import Shape


@dataclass(frozen=True)
class Form:
    """A sentence of fixed text and menus. Any choice, joined with spaces, is a rule with one reading."""

    title: str
    parts: tuple[str | tuple[str, ...], ...]

    @property
    def wordings(self) -> list[str]:
        menus = ((part,) if isinstance(part, str) else part for part in self.parts)
        return [" ".join(words) for words in product(*menus)]


_NODE = ("node", *(shape.value for shape in Shape))
_KIND = (*_NODE, "arrow", "self-loop", "cycle", "source", "sink", "isolated node")
#: What can be counted.
COUNTABLE = (*(f"{thing}s" for thing in _KIND), "shape types", "connected components")
_SUBJECT = (("some", "every", "no"), _NODE)
_NUMBER = ("odd", "even", *(f"{bound} {n}" for bound in ("exactly", "at least", "at most") for n in (1, 2, 3, 4)))
_OBJECT = (*(f"a {node}" for node in _NODE), "itself", "another node", "a different shape")
_ARROWS = ("an", "exactly one", "at most one", "more than one")
_ROLES = ("a source", "a sink", "isolated", "on a cycle", *(f"a {shape}" for shape in Shape))
_COMPARED = (*(f"{node}s" for node in _NODE), "arrows")

FORMS = (
    Form("What there is", ("there is", ("at least one", "no", "exactly one"), _KIND)),
    Form("How many", ("the number of", COUNTABLE, "is", _NUMBER)),
    Form("What a node is", (*_SUBJECT, "is", _ROLES)),
    Form("Pointing", (*_SUBJECT, ("points at", "is pointed at by"), _OBJECT)),
    Form("Arrows in and out", (*_SUBJECT, "has", _ARROWS, ("incoming arrow", "outgoing arrow"))),
    Form("Paths", (*_SUBJECT, "leads by one or more arrows to", (*_OBJECT[1:4], "every other node"))),
    Form("The whole graph", ("the graph is", ("connected", "disconnected", "strongly connected", "acyclic"))),
    Form("Kinds of arrow", ("there is", ("a", "no"), ("repeated arrow", "two-way arrow"))),
    Form("Comparing", ("the number of", _COMPARED, "is", ("more than", "equal to"), "the number of", _COMPARED)),
)


@dataclass(frozen=True)
class GraphRuleParts:
    """Random parts of rules about graphs, for the generator."""

    rng: random.Random

    def amount(self) -> str:
        return f"the number of {self.rng.choice(COUNTABLE)}"

    def simple(self) -> str:
        return self.rng.choice(self.rng.choice(FORMS).wordings)

    subtle = simple

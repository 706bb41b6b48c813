"""Telling a meaning that the grammar can reach from one that a person is likely to intend."""

from collections.abc import Sequence

from companion.rules.english.interpretations import constant_verdict
from companion.rules.english.phrases import Language
from companion.rules.logic import SAME, TRUE, Compare, Const, Every, Formula, Is, Join, Rel, conjuncts, walk
from companion.rules.logic.normal import negate


def is_absurd(formula: Formula) -> bool:
    """Whether a meaning is constant, has clashing traits, or says that every piece is the same piece."""
    said_of_all = (node.body for node in walk(formula) if isinstance(node, Every) and node.among == TRUE)
    all_one = any(isinstance(body, Rel) and body.link is SAME and body.positive for body in said_of_all)
    return all_one or isinstance(formula, Const) or has_clash(formula)


def has_clash(formula: Formula) -> bool:
    """Whether a meaning speaks anywhere of a small large piece, has two values for one count, or makes reds blue."""
    return any(
        _clash((*conjuncts(node.among), *conjuncts(node.body)) if isinstance(node, Every) else conjuncts(node))
        for node in walk(formula)
        if isinstance(node, Every | Join)
    )


def _clash(parts: Sequence[Formula]) -> bool:
    traits = {part for part in parts if isinstance(part, Is) and part.positive}
    families = {(each.var, each.trait.family or each.trait) for each in traits}
    counts = [part for part in parts if isinstance(part, Compare) and part.op == "=" and isinstance(part.right, int)]
    if len({each.left for each in counts}) < len(counts):
        return True
    return len(families) < len(traits) or any(negate(each) in parts for each in traits)


def has_idle_part(formula: Formula, language: Language) -> bool:
    """Whether the probe koans all get one verdict from a meaning, or from any of the clauses that it joins."""
    parts = formula.parts if isinstance(formula, Join) else ()
    return any(has_idle_part(part, language) for part in parts) or constant_verdict(formula, language) is not None

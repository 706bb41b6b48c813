"""How hard a rule is to guess. New masters underrate it, so every doubt is settled towards harder."""

from collections.abc import Collection
from enum import StrEnum

from companion.rules.budget import shared_budget
from companion.rules.logic import (
    Compare,
    Every,
    Factors,
    Formula,
    Is,
    Join,
    MultiRel,
    Node,
    NumberIs,
    Rel,
    Sort,
    Tally,
    children,
    conjuncts,
    depth,
    signature,
    walk,
)
from companion.rules.logic.normal import is_distinctness
from companion.rules.rule import Rule

#: A rule is lopsided if fewer than this share of the probe koans get one of its verdicts.
LOPSIDED = 0.08


class Level(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    VERY_HARD = "very hard"


def share_white(rule: Rule) -> float:
    """The share of the probe koans that follow a rule. Raises `TooCostlyError`."""
    worlds = rule.vocabulary.language.probes
    with shared_budget():
        return sum(rule.truth(world, {}) for world in worlds) / len(worlds)


def is_lopsided(rule: Rule) -> bool:
    return not LOPSIDED <= share_white(rule) <= 1 - LOPSIDED


def _clauses(formula: Formula) -> int:
    return sum(map(_clauses, formula.parts)) if isinstance(formula, Join) else 1


def clause_count(rule: Rule) -> int:
    """Counts a rule's clauses, each definition being one."""
    return _clauses(rule.formula) + rule.definitions


def uses_number_theory(rule: Rule) -> bool:
    """Whether a rule speaks of primes, prime factors, squares, or multiples of anything but 2."""
    return any(
        isinstance(node, Factors) or (isinstance(node, NumberIs) and (node.kind, node.divisor) != ("multiple", 2))
        for node in walk(rule.formula)
    )


def _compares_quantities(formula: Formula) -> bool:
    sums = (node for node in walk(formula) if isinstance(node, Compare | NumberIs))
    return any(_tallies(node) > 1 and not _is_about_a_line(node) for node in sums)


def _is_about_a_line(node: Compare | NumberIs) -> bool:
    return isinstance(node, Compare) and isinstance(node.left, Tally) and node.left.measure == "line"


def _tallies(node: Node) -> int:
    return 1 if isinstance(node, Tally) else sum(map(_tallies, children(node)))


def _ideas(formula: Formula, hard_sorts: Collection[Sort]) -> int:
    """The separate things that a student must notice: each trait and relation, and each way of counting."""
    ideas: set[str] = set()
    for node in walk(formula):
        if isinstance(node, Tally | Every) and node.var.sort in hard_sorts:
            ideas.add(node.var.sort.name)
        match node:
            case Is(trait):
                ideas.add(trait.name)
            case Rel(link) | MultiRel(link) if not is_distinctness(node):
                ideas.add(link.name)
            case NumberIs():
                ideas.add("parity")
            case Tally(measure) if measure != "count":
                ideas.add(str(measure))
            case Compare(_, Tally(), int(number)) if number > 1 or (number == 1 and node.op != ">="):
                ideas.add(f"number {signature(node.left)}")
            case Every(_, among) if conjuncts(among):
                ideas.add("true when there are none")
    return len(ideas)


def difficulty(rule: Rule) -> Level:
    """Rates a rule.

    Two clauses are at least medium, three or any number theory hard, and comparing two quantities very hard.
    """
    formula = rule.formula
    clauses = clause_count(rule)
    ideas = _ideas(formula, rule.vocabulary.hard_sorts)
    nesting = depth(formula)
    if _compares_quantities(formula) or clauses > 3 or ideas > 5 or nesting > 3:
        return Level.VERY_HARD
    if clauses == 3 or uses_number_theory(rule) or ideas > 3 or nesting > 2:
        return Level.HARD
    likenesses = [family.alike for family in rule.vocabulary.language.values]
    likens = any(isinstance(node, Rel) and node.link in likenesses for node in walk(formula))
    return Level.MEDIUM if clauses == 2 or ideas == 3 or likens or (ideas == 2 and _is_subtle(formula)) else Level.EASY


def _is_subtle(formula: Formula) -> bool:
    """Whether it uses relations, parity or pips, which take longer to think of than a colour or a size."""
    return any(
        isinstance(node, Rel | MultiRel | NumberIs) or (isinstance(node, Tally) and node.measure != "count")
        for node in walk(formula)
    )

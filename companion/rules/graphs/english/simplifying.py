"""The last pass over a rule about graphs: refusing what has no meaning, and saying the rest more plainly."""

from collections import defaultdict

from companion.rules.english.phrases import Scope
from companion.rules.english.references import Group
from companion.rules.errors import MeaningError
from companion.rules.graphs import words
from companion.rules.graphs.words import ARROW, CYCLE, LEADS, LOOP, NODE, PATH, POINTS, ROUTES, SHAPE
from companion.rules.logic import (
    SAME,
    TRUE,
    Compare,
    Const,
    Every,
    Formula,
    Is,
    Link,
    Node,
    Rel,
    Sort,
    Tally,
    Trait,
    Var,
    children,
    conjuncts,
    free_vars,
    walk,
)
from companion.rules.logic.normal import compare, conj, disj, every, exists, negate, rebuild, rel, witness

_GROUPS = (SHAPE, ARROW, *ROUTES, words.COMPONENT, words.STRONG_COMPONENT)
_BETWEEN_NODES = (POINTS, LEADS, words.REACHES, words.ADJACENT, words.CONNECTED, SHAPE.alike)
#: Each link, with the sorts that it can join.
_FITTING: set[tuple[Link | None, Sort, Sort]] = {
    *((link, NODE, NODE) for link in _BETWEEN_NODES),
    *((SAME, sort, sort) for sort in (NODE, *_GROUPS)),
    *((sort.member, NODE, sort) for sort in _GROUPS),
    *((link, NODE, ARROW) for link in (words.TAIL, words.HEAD)),
    *((link, NODE, PATH) for link in (words.FIRST, words.LAST)),
    *((words.ALONG, ARROW, sort) for sort in ROUTES),
}
_PAIRED = (words.REPEATED, words.TWO_WAY)


def _check(node: Node, routes: tuple[Sort, ...] = (), only_whether: bool = False) -> None:
    match node:
        case Is(trait, var) if var.sort not in ((NODE, SHAPE) if trait in SHAPE.values else (ARROW,)):
            raise MeaningError
        case Is(trait) if trait not in (*SHAPE.values, LOOP, *_PAIRED):
            raise MeaningError
        case Rel(link, a, b) if (link, a.sort, b.sort) not in _FITTING:
            raise MeaningError
        case Tally(measure, var) if measure != "count" and (measure is not SHAPE or var.sort is not NODE):
            raise MeaningError
        case Compare("=", Tally(_, var, body), 0) if var.sort is words.COMPONENT and body == TRUE:
            raise MeaningError(
                "Every graph has at least one component; say whether it is connected, or how many it has."
            )
        case Tally(_, var, body) if not only_whether and any(Is(trait, var) in conjuncts(body) for trait in _PAIRED):
            raise MeaningError(
                "Repeated and two-way arrows come in sets, so a count of them is unclear; say whether there are any,"
                " or count the nodes that have one."
            )
    if isinstance(node, Tally | Every) and node.var.sort in ROUTES:
        routes = (*routes, node.var.sort)
        # A graph can have thousands of paths, and pairs of them would take too long to look at.
        if len(routes) > 1 and routes != (CYCLE, CYCLE):
            raise MeaningError(
                "A rule may not describe a path by way of another path or cycle; say “can reach” instead."
            )
    whether = isinstance(node, Compare) and (node.op, node.right) in ((">=", 1), ("=", 0))
    for child in children(node):
        _check(child, routes, whether)


def _ends_among(parts: tuple[Formula, ...], node: Var, link: Var) -> list[Formula]:
    return [part for part in parts if part in (Rel(words.TAIL, node, link), Rel(words.HEAD, node, link))]


def _unwrapped(formula: Formula, link: Var, nodes: list[Var]) -> list[Formula]:
    """A description of an arrow or path as a flat list, with the `nodes` that it says exist taken out."""
    parts = []
    for part in conjuncts(formula):
        if (found := witness(part)) and found.var.sort is NODE and link in free_vars(part):
            nodes.append(found.var)
            parts += _unwrapped(found.body, link, nodes)
        elif (found := witness(negate(part))) and (ends := _ends_among(conjuncts(found.body), found.var, link)):
            # It has just one such end, so if no such end fits, then its own does not.
            nodes.append(found.var)
            rest = conj(*(each for each in conjuncts(found.body) if each != ends[0]))
            parts += [ends[0], *_unwrapped(negate(rest), link, nodes)]
        else:
            parts.append(part)
    return parts


def _by_its_ends(formula: Formula) -> Formula:
    """Rewrites "there is an arrow from a circle to a square" as "a circle points at a square"; likewise a path."""
    some = formula if witness(formula) else negate(formula)
    if not (found := witness(some)) or found.var.sort not in (ARROW, PATH):
        return formula
    nodes: list[Var] = []
    parts = _unwrapped(found.body, found.var, nodes)
    about = [part for part in parts if found.var in free_vars(part)]
    ends = {part.link: part.a for part in about if isinstance(part, Rel) and part.positive}
    if len(about) != 2:
        return formula
    if ends.keys() == {words.TAIL, words.HEAD}:
        tie = rel(POINTS, ends[words.TAIL], ends[words.HEAD])
    elif ends.keys() == {words.FIRST, words.LAST}:
        a, b = ends[words.FIRST], ends[words.LAST]
        tie = conj(rel(LEADS, a, b), rel(SAME, a, b, positive=False))
    elif Is(LOOP, found.var) in about and len(ends) == 1 and ends.keys() <= {words.END, words.TAIL, words.HEAD}:
        [node] = ends.values()
        tie = rel(POINTS, node, node)
    else:
        return formula
    plain = conj(*(part for part in parts if part not in about), tie)
    for node in reversed(nodes):
        plain = exists(node, plain)
    return plain if some is formula else negate(plain)


def _plainer(formula: Formula) -> Formula:
    formula = _by_its_ends(formula)
    match formula:
        # "No node has no arrow" is "every node has one".
        case Compare("=", Tally("count", var, body), 0) if var.sort is NODE and conjuncts(body):
            *rest, last = sorted(conjuncts(body), key=lambda part: not isinstance(part, Is))
            if witness(negate(last)) and all(isinstance(part, Is) for part in rest):
                return every(var, conj(*rest), negate(last))
    return formula


def simplified(formula: Formula) -> Formula:
    """Says a formula more plainly. Raises `MeaningError` if only pyramids could mean it."""
    _check(formula)
    shapes: defaultdict[Var, set[Trait | None]] = defaultdict(set)
    for node in walk(formula):
        if isinstance(node, Tally | Every):
            parts = conjuncts(node.body if isinstance(node, Tally) else node.among)
            shapes[node.var].add(next((shape for shape in SHAPE.values if Is(shape, node.var) in parts), None))

    def atom(each: Formula) -> Formula:
        """That a circle is not a square goes without saying."""
        if isinstance(each, Rel) and each.link is SAME:
            a, b = shapes[each.a], shapes[each.b]
            if a and b and None not in a | b and not a & b:
                return Const(not each.positive)
        return each

    return rebuild(formula, {}, atom=atom, comparison=_plainer)


def without_loops(scope: Scope, formula: Formula) -> Formula:
    """What a rule says of a graph once its self-loops are rubbed out."""

    def among(var: Var) -> Formula:
        if var.sort is CYCLE:
            return compare(">=", scope.size(Group.of(var)), 2)
        return Is(LOOP, var, positive=False) if var.sort is ARROW else TRUE

    def atom(each: Formula) -> Formula:
        if not isinstance(each, Rel) or not each.link.loops:
            return each
        a, b = each.a, each.b
        holds = conj(rel(each.link, a, b), rel(SAME, a, b, positive=False))
        if each.link is LEADS:
            round_trip = scope.some(lambda c: conj(rel(SAME, a, c, False), rel(LEADS, a, c), rel(LEADS, c, a)))
            holds = disj(holds, conj(rel(SAME, a, b), round_trip))
        return holds if each.positive else negate(holds)

    return rebuild(formula, {}, atom=atom, among=among)

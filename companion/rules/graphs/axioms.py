"""What holds of every graph. A proof may assume these and nothing else, so each is tested on sample graphs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import combinations, count, pairwise

from companion.rules.graphs import words
from companion.rules.graphs.words import ARROW, CYCLE, NODE, PATH
from companion.rules.logic import SAME, TRUE, Formula, Is, Link, Rel, Sort, Var, primitives, walk
from companion.rules.logic.normal import canonical, compare, conj, disj, every, exists, join, negate, tally

#: Paths and cycles of up to this many nodes are described node by node.
SHORT = 4
_numbers = count()


def _all(sorts: Sequence[Sort], claim: Callable[..., Formula]) -> Formula:
    """That the claim holds of any items, one of each sort."""
    items = [Var(next(_numbers), sort) for sort in sorts]
    return reduce(lambda body, item: every(item, TRUE, body), reversed(items), claim(*items))


def _some(sorts: Sequence[Sort], claim: Callable[..., Formula]) -> Formula:
    items = [Var(next(_numbers), sort) for sort in sorts]
    return reduce(lambda body, item: exists(item, body), reversed(items), claim(*items))


def _has(link: Link, item: Var, many: int, *, or_more: bool = False) -> Formula:
    """That so many nodes have this link to an item."""
    node = Var(next(_numbers), NODE)
    return compare(">=" if or_more else "=", tally("count", node, Rel(link, node, item)), many)


def _if(condition: Formula, result: Formula) -> Formula:
    return join("if", (condition, result))


def _iff(first: Formula, second: Formula) -> Formula:
    return join("iff", (first, second))


def _differ(*items: Var) -> Formula:
    return conj(*(Rel(SAME, a, b, False) for a, b in combinations(items, 2)))


def _runs(arrow: Var, start: Var, end: Var) -> Formula:
    return conj(Rel(words.TAIL, start, arrow), Rel(words.HEAD, end, arrow))


def _of_each_arrow(claim: Callable[[Var, Var, Var], Formula]) -> Formula:
    """That a claim holds of every arrow, with its start and its end."""
    return _all([ARROW, NODE, NODE], lambda e, a, b: _if(_runs(e, a, b), claim(e, a, b)))


def _chain(*nodes: Var) -> Formula:
    return conj(_differ(*nodes), *(Rel(words.POINTS, a, b) for a, b in pairwise(nodes)))


def _just(link: Link, route: Var, *nodes: Var) -> Formula:
    """That these are all of a route's nodes."""
    others = _all([NODE], lambda other: _if(Rel(link, other, route), disj(*(Rel(SAME, other, n) for n in nodes))))
    return conj(*(Rel(link, node, route) for node in nodes), others)


def _arrows() -> Iterator[Formula]:
    yield _all([ARROW], lambda e: conj(_has(words.TAIL, e, 1), _has(words.HEAD, e, 1)))
    yield _all(
        [ARROW, NODE], lambda e, n: _if(Rel(words.END, n, e), disj(Rel(words.TAIL, n, e), Rel(words.HEAD, n, e)))
    )
    yield _all([NODE, NODE], lambda a, b: _iff(Rel(words.POINTS, a, b), _some([ARROW], lambda e: _runs(e, a, b))))
    yield _of_each_arrow(lambda e, a, b: _iff(Is(words.LOOP, e), Rel(SAME, a, b)))
    yield _of_each_arrow(lambda e, a, b: _iff(Is(words.TWO_WAY, e), conj(_differ(a, b), Rel(words.POINTS, b, a))))
    yield _of_each_arrow(
        lambda e, a, b: _iff(
            Is(words.REPEATED, e), _some([ARROW], lambda other: conj(_differ(e, other), _runs(other, a, b)))
        )
    )


def _on(cycle: Var, *nodes: Var) -> Formula:
    return conj(*(Rel(words.ON_CYCLE, node, cycle) for node in nodes))


def _short_cycles(many: int) -> Iterator[Formula]:
    def ring(*nodes: Var) -> Formula:
        return conj(_chain(*nodes), Rel(words.POINTS, nodes[-1], nodes[0]))

    def is_ring(cycle: Var) -> Formula:
        return _some([NODE] * many, lambda *nodes: conj(_on(cycle, *nodes), ring(*nodes)))

    yield _all([NODE] * many, lambda *ns: _if(ring(*ns), _some([CYCLE], lambda c: _just(words.ON_CYCLE, c, *ns))))
    yield _all([CYCLE], lambda c: _if(_has(words.ON_CYCLE, c, many), is_ring(c)))


def _cycles() -> Iterator[Formula]:
    def goes_on(cycle: Var, node: Var) -> Formula:
        onward = _some([NODE], lambda other: conj(_on(cycle, other), _chain(node, other)))
        back = _some([NODE], lambda other: conj(_on(cycle, other), _chain(other, node)))
        return disj(conj(Rel(words.POINTS, node, node), _just(words.ON_CYCLE, cycle, node)), conj(onward, back))

    yield _all([CYCLE], lambda c: _has(words.ON_CYCLE, c, 1, or_more=True))
    yield _all([CYCLE, NODE, NODE], lambda c, a, b: _if(_on(c, a, b), Rel(words.LEADS, a, b)))
    yield _all([CYCLE, NODE], lambda c, n: _if(_on(c, n), goes_on(c, n)))
    yield _all([NODE], lambda n: _if(Rel(words.LEADS, n, n), _some([CYCLE], lambda c: _on(c, n))))
    yield _all(
        [NODE, NODE],
        lambda a, b: _if(conj(Rel(words.POINTS, a, b), Rel(words.LEADS, b, a)), _some([CYCLE], lambda c: _on(c, a, b))),
    )
    yield _of_each_arrow(lambda e, a, b: _iff(Rel(words.LEADS, b, a), _some([CYCLE], lambda c: Rel(words.ALONG, e, c))))
    yield _of_each_arrow(lambda e, a, b: _all([CYCLE], lambda c: _if(Rel(words.ALONG, e, c), _on(c, a, b))))


def _joins(path: Var, first: Var, last: Var) -> Formula:
    return conj(Rel(words.FIRST, first, path), Rel(words.LAST, last, path))


def _short_paths(many: int) -> Iterator[Formula]:
    def is_just(path: Var, *nodes: Var) -> Formula:
        return conj(_joins(path, nodes[0], nodes[-1]), _just(words.ON_PATH, path, *nodes))

    def begins(path: Var, *nodes: Var) -> Formula:
        ends = _if(_just(words.ON_PATH, path, *nodes), Rel(words.LAST, nodes[-1], path))
        return conj(
            Rel(words.FIRST, nodes[0], path), *(Rel(words.ON_PATH, n, path) for n in nodes), _chain(*nodes), ends
        )

    def is_chain(path: Var) -> Formula:
        return _some([NODE] * many, lambda *nodes: begins(path, *nodes))

    yield _all([NODE] * many, lambda *ns: _if(_chain(*ns), _some([PATH], lambda p: is_just(p, *ns))))
    yield _all([PATH], lambda p: _if(_has(words.ON_PATH, p, many, or_more=True), is_chain(p)))


def _paths() -> Iterator[Formula]:
    def passes(path: Var, a: Var, b: Var) -> Formula:
        forwards = disj(
            conj(Rel(words.FIRST, a, path), Rel(words.ON_PATH, b, path)),
            conj(Rel(words.ON_PATH, a, path), Rel(words.LAST, b, path)),
        )
        return conj(_differ(a, b), forwards)

    yield _all([PATH], lambda p: conj(_has(words.FIRST, p, 1), _has(words.LAST, p, 1)))
    yield _all([PATH, NODE, NODE], lambda p, a, b: _if(passes(p, a, b), Rel(words.LEADS, a, b)))
    yield _all(
        [NODE, NODE],
        lambda a, b: _iff(conj(_differ(a, b), Rel(words.LEADS, a, b)), _some([PATH], lambda p: _joins(p, a, b))),
    )


@cache
def end_axioms() -> tuple[Formula, ...]:
    """That following arrows, forwards or backwards, comes to a stop or goes round, since a graph is finite."""

    def goes_round(node: Var) -> Formula:
        return Rel(words.LEADS, node, node)

    forwards = _some([NODE], lambda a: disj(goes_round(a), negate(_some([NODE], lambda b: Rel(words.POINTS, a, b)))))
    backwards = _some([NODE], lambda a: disj(goes_round(a), negate(_some([NODE], lambda b: Rel(words.POINTS, b, a)))))
    return canonical(forwards), canonical(backwards)


def _components(sort: Sort) -> Formula:
    member = sort.member
    assert member is not None
    return _all([NODE], lambda node: _some([sort], lambda group: Rel(member, node, group)))


@cache
def general_axioms() -> tuple[Formula, ...]:
    found = (*_arrows(), *_cycles(), *_paths(), _components(words.COMPONENT), _components(words.STRONG_COMPONENT))
    return tuple(map(canonical, found))


@cache
def length_axioms(nodes: int) -> tuple[Formula, ...]:
    """The axioms about paths and cycles of so many nodes."""
    return tuple(map(canonical, (*_short_cycles(nodes), *(_short_paths(nodes) if nodes > 1 else ()))))


def axiom_sets(formula: Formula) -> list[list[Formula]]:
    """Sets of axioms to try, which speak of no sort of item but nodes and those that the formula has."""
    used = primitives(formula) | {NODE}

    def within(found: Iterable[Formula]) -> list[Formula]:
        return [each for each in found if all(word in used for word in primitives(each) if isinstance(word, Sort))]

    lengths = sorted({node for node in walk(formula) if isinstance(node, int) and 0 < node <= SHORT})
    general = within(general_axioms())
    short = [within(length_axioms(nodes)) for nodes in lengths]
    ends = [[*general, *end_axioms()]] if used & {words.LEADS, CYCLE, PATH} else []
    return [general, *short, *(general + each for each in short), *ends]

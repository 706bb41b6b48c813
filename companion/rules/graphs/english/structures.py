"""Paths, cycles and components, and what a whole graph can be: "connected", "acyclic", "a tree"."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.having import having
from companion.rules.english.grammar.lists import PhraseList
from companion.rules.english.grammar.relations import in_one, one_of
from companion.rules.english.meaning import about, describe, every_two
from companion.rules.english.phrases import Clause, Form, Noun, Pair, Predicate, Ratio, Scope, Test
from companion.rules.english.references import KOAN, Group
from companion.rules.errors import MeaningError
from companion.rules.graphs import words
from companion.rules.graphs.english.nodes import ISOLATED
from companion.rules.graphs.english.relations import ADJOINS, CONNECTED_TO, LINKED, POINTS_AT, require_whole_graph
from companion.rules.graphs.english.simplifying import without_loops
from companion.rules.logic import TRUE, Comparison, Formula, Is, Link, Sort, Term, Trait, Var
from companion.rules.logic.normal import calculate, compare, conj, exists, negate, rel, tally

grammar = Grammar()

Property: TypeAlias = Callable[[Scope], Formula]

for _pattern, _sort in {
    "cycle{}": words.CYCLE,
    "(path{0}|chain{0})": words.PATH,
    "[[weakly] connected] component{}": words.COMPONENT,
    "(connected|separate) (part{0}|piece{0}|group{0}|subgraph{0})": words.COMPONENT,
    "(island{0}|cluster{0}|piece{0})": words.COMPONENT,
    "(strong|strongly connected) component{}": words.STRONG_COMPONENT,
}.items():
    grammar.words("Head", {_pattern.format(""): Noun(_sort), _pattern.format("s"): Noun(_sort, plural=True)})
# "A disconnected part" is not just any part, so only a count of them is understood.
grammar.add(
    "Counted",
    "Counts disconnected (parts|pieces|groups|components)",
    lambda test: (test, Noun(words.COMPONENT, plural=True)),
)


def _number(scope: Scope, sort: Sort) -> Term:
    return tally("count", scope.fresh(sort), TRUE)


def _counted(sort: Sort, op: Comparison, count: int) -> Property:
    return lambda scope: compare(op, _number(scope, sort), count)


def _without(kind: Trait) -> Property:
    def holds(scope: Scope) -> Formula:
        arrow = scope.fresh(words.ARROW)
        return negate(exists(arrow, Is(kind, arrow)))

    return holds


def _all(*parts: Property) -> Property:
    return lambda scope: conj(*(part(scope) for part in parts))


def _degrees(link: Link, op: Comparison) -> Property:
    return lambda s: s.each(KOAN.has, lambda node: compare(op, words.arrows_at(link, node, s.fresh(words.ARROW)), 1))


def _spare_arrows(op: Comparison) -> Property:
    """Compares the arrows with those needed to hold the parts together. More make an undirected cycle."""
    return lambda s: compare(
        op, calculate("+", _number(s, words.ARROW), _number(s, words.COMPONENT)), _number(s, words.NODE)
    )


def _every_two(pair: Pair) -> Property:
    return lambda scope: every_two(scope, KOAN, pair)


def _transitive(scope: Scope) -> Formula:
    return scope.each(
        KOAN.has, lambda a: scope.each(lambda b: rel(words.LEADS, a, b), lambda b: POINTS_AT(scope, a, b))
    )


def _of_graph(holds: Property) -> Predicate:
    def whole(scope: Scope, group: Group) -> Formula:
        require_whole_graph(scope)
        if group.has(scope.fresh()) != TRUE:
            raise MeaningError("That can be said only of the whole graph; say how its nodes relate, two at a time.")
        return holds(scope)

    return Predicate(whole=whole, collective=True, generic=True)


_IN_ONE_PIECE = _counted(words.COMPONENT, "=", 1)
_ACYCLIC = _counted(words.CYCLE, "=", 0)
_ROOTED = _all(_ACYCLIC, _degrees(words.HEAD, "<="))
_DIRECTED = "Must the arrows run away from a root, or may they run either way?"
_RING = _all(_IN_ONE_PIECE, _degrees(words.HEAD, "="), _degrees(words.TAIL, "="))
_COMPLETE = one_of("An arrow each way between every two nodes, or either way?", *map(_every_two, (POINTS_AT, ADJOINS)))


def _connected(scope: Scope, group: Group) -> Formula:
    require_whole_graph(scope)
    if group.var:
        raise MeaningError
    if group is not KOAN and scope.either("Connected to one another, or each to something?"):
        return scope.each(group.has, lambda node: negate(about(scope, ISOLATED, node)))
    if group.has(scope.fresh()) == TRUE:
        return _IN_ONE_PIECE(scope)
    return every_two(scope, group, LINKED)


grammar.words(
    "Complement",
    {
        "connected": Predicate(pair=LINKED, whole=_connected, collective=True, generic=True),
        "weakly connected|connected [,] AnyWay|[all] in one (piece|part)|[all] connected together": _of_graph(
            _IN_ONE_PIECE
        ),
        "disconnected|unconnected": _of_graph(_counted(words.COMPONENT, ">=", 2)),
        "strongly connected": _of_graph(_counted(words.STRONG_COMPONENT, "=", 1)),
        "fully connected": _of_graph(
            one_of("Connected how?", _IN_ONE_PIECE, _counted(words.STRONG_COMPONENT, "=", 1), _COMPLETE)
        ),
        "complete|a complete graph": _of_graph(_COMPLETE),
        "acyclic|cycle free|a dag|(an|a directed) acyclic graph": _of_graph(_ACYCLIC),
        "loop free|loopless": _of_graph(_without(words.LOOP)),
        "simple|a simple graph": _of_graph(_all(_without(words.LOOP), _without(words.REPEATED))),
        "cyclic": _of_graph(_counted(words.CYCLE, ">=", 1)),
        "transitive": _of_graph(_transitive),
        "a forest": _of_graph(one_of(_DIRECTED, _ROOTED, _spare_arrows("="))),
        "a tree": _of_graph(_all(_IN_ONE_PIECE, one_of(_DIRECTED, _ROOTED, _spare_arrows("=")))),
        "a (rooted|directed) tree": _of_graph(_all(_IN_ONE_PIECE, _ROOTED)),
    },
)
grammar.words(
    "Figure",
    {
        "(a|one) [single|big] (cycle|ring)|(a single|one big|a big) loop": _RING,
        "(a|one) [single|straight] (path|chain|line)": _all(_IN_ONE_PIECE, _ROOTED, _degrees(words.TAIL, "<=")),
    },
)


@grammar.rule("Clause", "[(the|this) [whole|entire] graph|it] (is|'s|Must be) [just|only] Figure")
def _is_figure(_: object, figure: Property) -> Clause:
    return Clause(figure)


@grammar.rule("Verbal", "Form (a|one|a single) Noun")
def _form(form: Form, noun: Noun) -> Predicate | None:
    """Interprets "the circles form a cycle": one that has them all, and no other node."""

    def whole(scope: Scope, group: Group) -> Formula:
        def same_nodes(holder: Group) -> Formula:
            return conj(scope.each(group.has, holder.has), scope.each(holder.has, group.has))

        found = in_one(scope, noun, same_nodes)
        bare = noun.sort is words.CYCLE and not noun.tests and group.has(scope.fresh()) == TRUE
        return _RING(scope) if bare and scope.either("May there be other arrows as well?") else found

    fits = noun.sort.is_structure and not noun.plural
    return Predicate(whole=whole, form=form, collective=True, open=True) if fits else None


@grammar.rule("Clause", "Number Plural Form a cycle")
def _so_many_form(count: int, noun: Noun, _: Form) -> Clause | None:
    def whole(scope: Scope, ring: Group) -> Formula:
        return conj(compare("=", scope.size(ring), count), scope.each(ring.has, lambda n: describe(scope, noun, n)))

    fits = noun.sort is words.NODE and not noun.mutual
    return Clause(lambda scope: in_one(scope, Noun(words.CYCLE), lambda ring: whole(scope, ring))) if fits else None


@grammar.rule("Clause", "[the] arrows (Form a cycle|Go (round|around) in a (circle|cycle))")
def _going_round(_: Form) -> Clause:
    return Clause(one_of("Some of the arrows, or all, through every node?", _counted(words.CYCLE, ">=", 1), _RING))


def _through_all(scope: Scope, var: Var) -> Formula:
    if var.sort not in (words.CYCLE, words.PATH):
        raise MeaningError
    return scope.each(KOAN.has, Group.of(var).has)


def _overlap(scope: Scope, a: Group, b: Group) -> Formula:
    if not (a.var and b.var and a.var.sort.is_structure):
        raise MeaningError
    return scope.some(lambda node: conj(a.has(node), b.has(node)))


_OVERLAPPING = Predicate(pair=lambda s, a, b: _overlap(s, Group.of(a), Group.of(b)), versus=_overlap, compares=True)
grammar.words("Attributive", {"hamiltonian": Predicate(each=_through_all)})
grammar.add("Verbal", "Share a node|Have a node in common", lambda form: replace(_OVERLAPPING, form=form))
grammar.add("Modifier", "with Objects in it", having)
grammar.add("Verbal", "Have Objects in it", lambda form, phrase: replace(having(phrase), form=form))


@grammar.rule("Rule", "ComplementsTight")
def _described(run: PhraseList) -> Clause | None:
    """Interprets "connected and acyclic"."""
    whole = run.phrase.whole if run.op and not any(part.each for part in run.parts) else None
    return Clause(lambda scope: whole(scope, KOAN)) if whole else None


@grammar.rule("Complement", "[split] (in|into) Counts [separate] (pieces|parts|components)")
def _in_parts(test: Test) -> Predicate:
    return _of_graph(lambda scope: test.check(scope, Ratio(_number(scope, words.COMPONENT))))


grammar.words(
    "Complement",
    {"in (different|separate) components": Predicate(pair=lambda s, a, b: negate(CONNECTED_TO(s, a, b)), generic=True)},
)
grammar.add(
    "Rule", "graphs Modifier", lambda said: Clause(lambda scope: said.whole(scope, KOAN)) if said.whole else None
)
grammar.add("Following", "[by] following [the] arrows|along the arrows")
grammar.add("Rule", "Following [,] Statements", lambda _, body: body)
grammar.add("Clause", "Clause Following", lambda clause, _: clause)
grammar.add("Round", "(an undirected cycle|undirected cycles)|(a cycle|cycles) [,] AnyWay")
grammar.add("NotRound", "no (undirected (cycle|cycles)|(cycle|cycles) [,] [even] AnyWay)")
grammar.add("Clause", "[There|[the graph|it] (has|contains)] Round", lambda *_: Clause(_spare_arrows(">")))
grammar.add("Clause", "[There|[the graph|it] (has|contains)] NotRound", lambda *_: Clause(_spare_arrows("=")))

grammar.add("Loopless", "Ignoring loops|loops (do not count|aside|excluded|ignored|are ignored)")
grammar.add("Loopless", "(other than|apart from|except [for]|besides) (loops|a loop)")
grammar.add("LoopsToo", "loops (count|included|are allowed|allowed)|(counting|including) loops")


def _loopless(body: Clause) -> Clause:
    return Clause(lambda scope: without_loops(scope, body.truth(scope)))


grammar.add("Rule", "Loopless [,|:] Statements", lambda _, body: _loopless(body))
grammar.add("Rule", "Statements ([,|;|.] Loopless|{ Loopless })", lambda body, _: _loopless(body))
grammar.add("Framed", "Clause ([,] Loopless|{ Loopless })", lambda body, _: replace(_loopless(body), framed=True))
grammar.add("Rule", "Statements ((,|;|.) LoopsToo|{ LoopsToo })", lambda body, _: body)

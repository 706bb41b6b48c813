"""Relations of nodes, arrows and paths: "points at", "can reach", "is connected to", "starts at", "is on a cycle"."""

from dataclasses import replace
from functools import partial

from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import only
from companion.rules.english.grammar.relations import (
    add_ways,
    back,
    no_object,
    one_of,
    same_object,
    with_object,
    within,
)
from companion.rules.english.meaning import opposite
from companion.rules.english.phrases import Form, Noun, NounPhrase, Pair, Predicate, RelationPhrase, Scope
from companion.rules.english.references import Group
from companion.rules.errors import MeaningError
from companion.rules.graphs import words
from companion.rules.graphs.words import ARROW, END, NODE, PATH, ROUTES, SHAPE
from companion.rules.logic import TRUE, Formula, Link, Sort, Var
from companion.rules.logic.normal import conj, rel

grammar = Grammar()


def _between_nodes(link: Link) -> Pair:
    def holds(scope: Scope, a: Var, b: Var) -> Formula:
        # Only as an object is "shape" ever a type: "points at two different shapes".
        if {a.sort, b.sort} == {NODE, SHAPE} and (kind := a if a.sort is SHAPE else b) in scope.bound[-1:]:
            return scope.some(
                lambda node: conj(Group.of(kind).has(node), holds(scope, *((node, b) if kind is a else (a, node))))
            )
        if a.sort is not NODE or b.sort is not NODE:
            raise MeaningError
        if link not in (words.POINTS, words.ADJACENT):
            require_whole_graph(scope)
        return rel(link, a, b)

    return holds


def require_whole_graph(scope: Scope) -> None:
    """Raises `MeaningError` if some nodes are being ignored."""
    if scope.within(scope.fresh()) != TRUE:
        raise MeaningError("It is unclear what becomes of paths when some nodes are ignored; say it another way.")


POINTS_AT, ADJOINS, LEADS_TO, REACHES_TO, CONNECTED_TO = map(
    _between_nodes, (words.POINTS, words.ADJACENT, words.LEADS, words.REACHES, words.CONNECTED)
)
REACH = one_of("Does a node reach itself, with no arrow needed?", LEADS_TO, REACHES_TO)
_DIRECT = "By one arrow, or by way of other nodes too?"
LINKED = one_of(_DIRECT, ADJOINS, CONNECTED_TO)


def _end(of_arrow: Link, of_path: Link, of_node: Pair | None = None) -> Pair:
    """What a preposition says of an arrow or a path, and perhaps of a node."""

    def holds(scope: Scope, a: Var, b: Var) -> Formula:
        if a.sort in (ARROW, PATH) and b.sort is NODE:
            return rel(of_arrow if a.sort is ARROW else of_path, b, a)
        if of_node is None:
            raise MeaningError
        return of_node(scope, a, b)

    return holds


STARTS_AT, ENDS_AT = _end(words.TAIL, words.FIRST), _end(words.HEAD, words.LAST)
_TOWARDS = _end(words.HEAD, words.LAST, POINTS_AT)


def _touches(scope: Scope, a: Var, b: Var) -> Formula:
    if {a.sort, b.sort} == {NODE, ARROW}:
        return rel(END, *((a, b) if a.sort is NODE else (b, a)))
    return ADJOINS(scope, a, b)


def _connected(scope: Scope, a: Var, b: Var) -> Formula:
    if ARROW in (a.sort, b.sort):
        return _touches(scope, a, b)
    return scope.choose("Connected how?", ADJOINS, CONNECTED_TO, POINTS_AT)(scope, a, b)


def _is_on(scope: Scope, a: Var, b: Var) -> Formula:
    if a.sort is ARROW and b.sort in ROUTES:
        return rel(words.ALONG, a, b)
    if a.sort is ARROW and b.sort is NODE:
        return rel(END, b, a)
    if b.sort is ARROW:
        raise MeaningError("Say “points at itself” for a self-loop, or “is on a cycle”.")
    return within(scope, a, b)


def _visits(scope: Scope, a: Var, b: Var) -> Formula:
    if not a.sort.is_structure:
        raise MeaningError
    return _is_on(scope, b, a)


def _along(scope: Scope, a: Var, b: Var) -> Formula:
    return (_is_on if a.sort is ARROW else _visits)(scope, a, b)


grammar.verbs("Point Go Lead Start Finish Leave Enter Reach Join Touch Pass Visit Lie Send Receive Share")
grammar.add("Having", "Have|with", lambda form: form or "other")
grammar.add("AnArrow", "[an|at least one] [direct] arrow|[direct] arrows")
grammar.add("APath", "[a|at least one] path|paths|a (chain|sequence|series) of arrows|a way [to (get|go)]")
grammar.add("To", "[pointing|going|leading|running|that (points|goes|leads|point|go|lead)] [back] (to|at|into|towards)")
grammar.add("From", "[coming|going|leading|that (comes|goes|leads|come|go)] (from|out of)")
grammar.words("Indirectly", {"eventually|ultimately|directly or indirectly|[,] directly or not [,]": "other"})
grammar.words("AnyWay", {"{ Undirected }|Undirected": "other"})
grammar.add("Undirected", "(ignoring|regardless of) [the] [arrow] (direction|directions)")


ONE_EACH: frozenset[Sort] = frozenset({ARROW, PATH})
add_ways(
    grammar,
    {
        "(Point|Go) (at|to|towards|into)": _TOWARDS,
        "Lead (to|into)": _end(words.HEAD, words.LAST, one_of(_DIRECT, POINTS_AT, LEADS_TO)),
        "Lead directly to": _TOWARDS,
        "(pointed (at|to)|targeted) by": back(_TOWARDS),
        "Having [an] outgoing (arrow|arrows) To|(Having|Send) AnArrow [out|going out] To": POINTS_AT,
        "Having [an] incoming (arrow|arrows) From|(Having|Receive) AnArrow [in|coming in] From": back(POINTS_AT),
        "Finish (at|in|on|with)|Enter|Come into|to|into|towards": ENDS_AT,
        "Start (at|from|in|on|with)|Leave [from]|(Come|Go|Point|Lead) ([out|away] from|out of)|from|out of": STARTS_AT,
        "Start or Finish (at|on|in|with)": _touches,
        "the (start|tail|origin|source) of": back(STARTS_AT),
        "the (end|head|destination|target) of": back(ENDS_AT),
    },
    partial(RelationPhrase, loops=True, single=ONE_EACH),
)
add_ways(
    grammar,
    {
        "Touch|(adjacent|attached|incident) (to|with)|an end of|directly (connected|joined|linked) (to|with)": _touches,
        "(connected|joined|linked) (directly|by an arrow) (to|with)|Share an arrow with": ADJOINS,
        "(connected|joined|linked) (to|with)|Join (to|with)": _connected,
        "(connected|joined|linked) (AnyWay|Indirectly) to": CONNECTED_TO,
    },
    partial(RelationPhrase, single=frozenset({ARROW})),
)
add_ways(grammar, {"Visit|Pass through|through|via": _visits, "(a step of|along)|Go along": _along})
add_ways(
    grammar,
    {
        "Reach|Having APath To|Lead Indirectly to|Point Indirectly (at|to)": REACH,
        "(reachable|reached|accessible) (from|by)|Having APath From|downstream (of|from)": back(REACH),
        "upstream (of|from)": REACH,
        "Lead by one or more arrows to": LEADS_TO,
        "reached by one or more arrows from": back(LEADS_TO),
        "Lead by Zero or more arrows to": REACHES_TO,
        "reached by Zero or more arrows from": back(REACHES_TO),
    },
    partial(RelationPhrase, role="goal"),
)
grammar.add("Way", "Indirectly Lead to", lambda _, form: RelationPhrase(REACH, form, "goal"))
grammar.add("Way", "Indirectly Reach", lambda _, form: RelationPhrase(REACH, form, "goal"))


grammar.add("Finite", "(is|are) able to Infinitive", lambda said: replace(said, form="other") if said.able else None)


@grammar.rule("Relating", "Point (only|solely) (at|to) Noun")
def _points_only(form: Form, noun: Noun) -> Predicate:
    return replace(with_object(RelationPhrase(_TOWARDS, form), NounPhrase(only, noun, "other")), generic=True)


@grammar.rule("Relating", "(Belong to|Lie (on|in)|in|on|part of|contained in|involved in|within) NounPhrase")
def _member(form: Form | None, phrase: NounPhrase) -> Predicate | None:
    if phrase.kind in ("koan", "it"):
        return None
    single = frozenset({ARROW} if phrase.noun.sort is NODE else ())
    return with_object(RelationPhrase(_is_on, form or "other", single=single), phrase)


grammar.words("Complement", {"pointed (at|to)|targeted": no_object(back(POINTS_AT))})
grammar.add("Verbal", "Point (anywhere|somewhere)", lambda form: replace(no_object(POINTS_AT), form=form, open=False))
grammar.words(
    "Complement",
    {
        "adjacent|neighbours|directly (connected|joined|linked)": Predicate(pair=ADJOINS),
        "(connected|joined|linked) (directly|by an arrow)": Predicate(pair=ADJOINS),
        "joined|linked": Predicate(pair=LINKED),
        "(connected|joined|linked) (both ways|in both directions)": Predicate(
            pair=lambda scope, a, b: conj(POINTS_AT(scope, a, b), POINTS_AT(scope, b, a))
        ),
    },
)
grammar.add(
    "Verbal", "Touch|Share an arrow|Have an arrow between them", lambda form: Predicate(pair=ADJOINS, form=form)
)
grammar.add(
    "Otherwise", "at Objects", lambda phrase: with_object(RelationPhrase(_TOWARDS, loops=True, single=ONE_EACH), phrase)
)
grammar.add(
    "Relating",
    "(connected|joined|linked) (to|with) Objects (directly|by an arrow)",
    lambda phrase: with_object(RelationPhrase(ADJOINS), phrase),
)
grammar.add(
    "Relating",
    "Have Objects (at|on) (one|an|at least one|either) end",
    lambda form, phrase: with_object(RelationPhrase(_touches, form, single=ONE_EACH), phrase),
)
grammar.add(
    "Complement",
    "unreachable from Objects",
    lambda phrase: opposite(with_object(RelationPhrase(back(REACH), role="goal"), phrase)),
)
VISITING = RelationPhrase(_visits)


@grammar.rule("Relating", "Ways (one|a single|one single|a common) Noun")
def _one_for_all(way: RelationPhrase, noun: Noun) -> Predicate | None:
    """Interprets "every node points at one node" as all pointing at the same one."""
    shared = same_object(way, noun)
    return replace(shared, pair=None, compares=False) if shared and (way.loops or way.role == "goal") else None


@grammar.rule("Complement", "only [ever] Ways Noun")
def _only(way: RelationPhrase, noun: Noun) -> Predicate | None:
    """Interprets "is only pointed at by circles"."""
    said = with_object(way, NounPhrase(only, noun, "other"))
    return replace(said, generic=True) if way.form == "other" else None

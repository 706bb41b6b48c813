"""Arrows as things to count: "two incoming arrows", "a loop", "an arrow from a circle to a square"."""

from dataclasses import replace

from companion.rules.chart import Grammar
from companion.rules.english import determiners
from companion.rules.english.meaning import about, about_pair, agree_in, attach, describe, different, joined
from companion.rules.english.nouns import modify
from companion.rules.english.numbers import resolved
from companion.rules.english.phrases import Each, Form, Noun, NounPhrase, Pair, Predicate, Ratio, Test, Way
from companion.rules.english.relations import holder_of, with_object
from companion.rules.english.scope import Misfit, Scope
from companion.rules.english.traits import non
from companion.rules.graphs.english.ways import (
    ENDS_AT,
    ONE_EACH,
    POINTS_AT,
    STARTS_AT,
    VISITING,
)
from companion.rules.graphs.words import ARROW, END, HEAD, LOOP, NODE, REPEATED, SHAPE, TAIL, TWO_WAY
from companion.rules.logic import SAME, TRUE, Formula, Is, Link, Rel, Term, Trait, Var, conjuncts, walk
from companion.rules.normal import compare, conj, disj, exists, negate, rebuild, rel, tally, witness

grammar = Grammar()

#: Stands for "has" until the rest of the phrase shows which end of the arrow the node is.
_HAS = Link("has")


def holding(scope: Scope, things: NounPhrase, node: Var) -> Formula:
    """ "Has an arrow to a square" is about the arrows out, and "has an arrow from a square" about those in."""

    def has(inner: Scope, var: Var) -> Formula:
        return Rel(_HAS, node, var) if var.sort is ARROW else TRUE

    formula = things.apply(scope, Predicate(each=has, role="presence"))
    atoms = [atom for atom in walk(formula) if isinstance(atom, Rel | Is)]
    held = {atom.b for atom in atoms if isinstance(atom, Rel) and atom.link is _HAS and atom.a == node}
    meanings: dict[Formula, Formula] = {}
    for arrow in sorted(held, key=lambda var: var.id):
        ends = [atom for atom in atoms if isinstance(atom, Rel) and atom.b == arrow and atom.link in (TAIL, HEAD, END)]
        links, link = {end.link for end in ends}, END
        if Is(LOOP, arrow) in atoms or any(end.a == node for end in ends):
            pass
        elif links in ({TAIL}, {HEAD}):
            link = HEAD if TAIL in links else TAIL
        elif links == {TAIL, HEAD} and len({end.a for end in ends}) == 1:
            meanings |= {end: conj(end, Rel(HEAD if end.link is TAIL else TAIL, node, arrow)) for end in ends}
        elif links:
            raise Misfit("Say whether those arrows come from the node or go to it.")
        elif things.kind != "no" and not scope.denied and not any(a.var == arrow for a in atoms if isinstance(a, Is)):
            link = scope.choose("Arrows in or out, or only those out?", END, TAIL)
        meanings[Rel(_HAS, node, arrow)] = Rel(link, node, arrow)

    def meaning(atom: Formula) -> Formula:
        return meanings.get(atom) or (negate(meanings[negate(atom)]) if negate(atom) in meanings else atom)

    return rebuild(formula, {}, atom=meaning)


def _of_arrows(each: Each) -> Predicate:
    def checked(scope: Scope, var: Var) -> Formula:
        if var.sort is not ARROW:
            raise Misfit
        return each(scope, var)

    return Predicate(each=checked, generic=True)


def _is(trait: Trait) -> Predicate:
    return _of_arrows(lambda scope, var: Is(trait, var))


def _at_holder(link: Link) -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        if scope.holder is None and not any(known.sort is NODE for known in scope.known):
            raise Misfit("Say whose arrows those are, as in “some node has exactly 2 incoming arrows”.")
        return rel(link, holder_of(scope, var), var)

    return _of_arrows(each)


def _looping(scope: Scope, var: Var) -> Formula:
    return Is(LOOP, var) if var.sort is ARROW else POINTS_AT(scope, var, var)


def _doubled(scope: Scope, var: Var) -> Formula:
    return Is(scope.choose("Two arrows the same way, or one each way?", REPEATED, TWO_WAY), var)


def _returned(scope: Scope, var: Var) -> Formula:
    itself = scope.either("Is a self-loop its own way back?")
    return disj(Is(TWO_WAY, var), Is(LOOP, var)) if itself else Is(TWO_WAY, var)


_ARROW, _ARROWS = Noun(ARROW), Noun(ARROW, plural=True)
_INCOMING, _OUTGOING, _ATTACHED = map(_at_holder, (HEAD, TAIL, END))
_RETURNED = _of_arrows(_returned)

grammar.words("Head", {"arrow|link|line|connection": _ARROW, "arrows|links|lines|connections": _ARROWS})
grammar.words("Head", {"loop": attach(_ARROW, _is(LOOP)), "loops": attach(_ARROWS, _is(LOOP))})
grammar.add("Head", "non loop [arrow]", lambda: attach(_ARROW, non(_is(LOOP))))
grammar.add("Head", "non (loops|loop arrows)", lambda: attach(_ARROWS, non(_is(LOOP))))
grammar.words("Flow", {"incoming|inbound|inward|ingoing": _INCOMING, "outgoing|outbound|outward": _OUTGOING})
grammar.words("InOrOut", {"in": _INCOMING, "out": _OUTGOING})
grammar.add("Adjective", "Flow")
grammar.add("Head", "Flow", lambda flow: attach(replace(_ARROW, headless=True), flow))
grammar.add("Head", "Flow|[going|coming] InOrOut", lambda flow: attach(replace(_ARROWS, headless=True), flow))
grammar.words("Head", {"input": attach(_ARROW, _INCOMING), "inputs": attach(_ARROWS, _INCOMING)})
grammar.words("Head", {"output|exit": attach(_ARROW, _OUTGOING), "outputs|exits": attach(_ARROWS, _OUTGOING)})
grammar.add("Core", "InOrOut Core", lambda flow, noun: attach(noun, flow) if noun in (_ARROW, _ARROWS) else None)
grammar.words("Attributive", {"attached|incident": _ATTACHED})
grammar.words(
    "ArrowKind",
    {
        "looping|looped": Predicate(each=_looping, generic=True),
        "repeated|duplicate|duplicated|parallel|multi": _is(REPEATED),
        "double|doubled": _of_arrows(_doubled),
        "bidirectional|mutual": _is(TWO_WAY),
    },
)
grammar.add("Adjective", "ArrowKind")
grammar.add("Adjective", "non ArrowKind", non)
grammar.words("Complement", {"reciprocated|returned|reciprocal|matched by an arrow (back|the other way)": _RETURNED})
grammar.add(
    "Verbal",
    "Go both ways|Have (a|an) (reverse|opposite|return) [arrow]",
    lambda form: replace(_RETURNED, form=form),
)
grammar.add("Verbal", "loop (back|[back] (to|on|onto) themselves)", lambda: Predicate(each=_looping, form="base"))
grammar.add("Verbal", "loops (back|[back] (to|on|onto) itself)", lambda: Predicate(each=_looping, form="s"))

grammar.words(
    "Flowing",
    {
        "[going|coming|pointing|leading] (in|inwards|inward)|entering|arriving": _INCOMING,
        "[going|coming|pointing|leading] (out|outwards|outward|away)|leaving|exiting": _OUTGOING,
        "attached|[going|coming] (in or out|out or in)|in either direction": _ATTACHED,
    },
)
grammar.add("Head", "multiple arrows", lambda: attach(_ARROWS, _is(REPEATED)))
grammar.add(
    "NounPhrase", "none Flowing", lambda flow: NounPhrase(determiners.none, attach(_ARROWS, flow) or _ARROWS, "no")
)
grammar.add("Noun", "Noun Flowing", lambda noun, flow: modify(noun, flow) if noun.sort is ARROW else None)


def _from_to(form: Form | None, start: NounPhrase, end: NounPhrase) -> Predicate:
    """The end is read in the start's scope, so that it can be "itself" or "another node"."""

    def each(scope: Scope, var: Var) -> Formula:
        def ends(inner: Scope, _: Var, first: Var) -> Formula:
            arriving = with_object(Way(ENDS_AT, loops=True, single=ONE_EACH), end)
            return conj(STARTS_AT(inner, var, first), about(inner, arriving, var))

        both = conjuncts(about(scope, with_object(Way(ends, single=ONE_EACH), start), var))
        return conj(*both[::-1]) if len(both) == 2 and witness(both[1]) else conj(*both)

    return Predicate(each=each, form=form or "other", open=end.kind not in ("pronoun", "it"))


grammar.add("Relating", "[Go|Point|Lead] from Objects To Objects", lambda form, a, _, b: _from_to(form, a, b))
grammar.add("Relating", "[Go|Point|Lead] to Objects from Objects", lambda form, b, a: _from_to(form, a, b))
grammar.add("Relating", "Start and Finish (at|on|in|with) Objects", lambda form, _, ends: _at_both_ends(form, ends))
grammar.add("Relating", "Have Objects (at|on) (both ends|each end)", lambda form, ends: _at_both_ends(form, ends))
grammar.add("Relating", "Join Objects to Objects", lambda form, a, b: _either_way(form, a, b, asked=True))


@grammar.rule("Relating", "[Go|Lead] from Objects To Objects [passing|going|that (passes|goes)] (through|via) Objects")
def _by_way_of(form: Form | None, start: NounPhrase, _: object, end: NounPhrase, between: NounPhrase) -> Predicate:
    return joined("and", [_from_to(form, start, end), with_object(VISITING, between)])


def _at_both_ends(form: Form, ends: NounPhrase) -> Predicate | None:
    return _from_to(form, ends, ends) if ends.kind in ("a", "bare") and ends.noun.tests and not ends.parts else None


def _either_way(form: Form | None, first: NounPhrase, second: NounPhrase, asked: bool = False) -> Predicate:
    there, back_again = _from_to(form, first, second), _from_to(form, second, first)

    def each(scope: Scope, var: Var) -> Formula:
        if asked and not scope.either("In that direction, or either?"):
            return about(scope, there, var)
        if second.noun.other or second.kind in ("pronoun", "it"):
            if first.noun.tests and not second.noun.proform and second.noun.traits != first.noun.traits:
                raise Misfit
            return about(scope, there, var)
        return disj(about(scope, there, var), about(scope, back_again, var))

    return replace(there, each=each)


def _ends(form: Form | None, pair: Pair) -> Predicate:
    """That an arrow's or a path's two ends are related."""

    def each(scope: Scope, var: Var) -> Formula:
        a, b = scope.fresh(), scope.fresh()
        return exists(a, conj(STARTS_AT(scope, var, a), exists(b, conj(ENDS_AT(scope, var, b), pair(scope, a, b)))))

    return Predicate(each=each, form=form or "other", open=True)


def _same_shape(scope: Scope, a: Var, b: Var) -> Formula:
    return agree_in(scope, SHAPE, a, b)


def _unlike(scope: Scope, a: Var, b: Var) -> Formula:
    return negate(agree_in(scope, SHAPE, a, b))


def _same_node(scope: Scope, a: Var, b: Var) -> Formula:
    return rel(SAME, a, b)


def _other_node(scope: Scope, a: Var, b: Var) -> Formula:
    return different(a, b)


grammar.words(
    "EndsAre",
    {
        "[Two] (different|distinct) types|a different type": _unlike,
        "[Two of] the same (type|types)|[Two] (matching|same) types": _same_shape,
        "[Two] (different|distinct) nodes": _other_node,
        "the same node": _same_node,
    },
)
grammar.add("Spanning", "Join|[Go] between", lambda form: form or "other")
grammar.add("Relating", "Spanning EndsAre", _ends)
grammar.add("Relating", "Start and Finish (at|on|in|with) EndsAre", lambda form, _, pair: _ends(form, pair))
grammar.add("Relating", "Have EndsAre (at|on) (both|its|its Two|the Two) ends", lambda form, pair, _: _ends(form, pair))


@grammar.rule("Relating", "(Spanning|[Go] amid) NounPhrase and NounPhrase")
def _between_two(form: Form | None, first: NounPhrase, second: NounPhrase) -> Predicate:
    return _either_way(form, first, second)


@grammar.rule("Relating", "Spanning [Two|a pair of] Plural")
def _between_some(form: Form, two: bool | None, noun: Noun) -> Predicate | None:
    """ "Between two circles" takes two, while a self-loop is "between circles"."""
    single = replace(noun, mutual=None, plural=False)

    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        related = about_pair(scope, noun.mutual, a, b) if noun.mutual else TRUE
        fits = (describe(scope, single, var) for var in (a, b))
        return conj(*fits, different(a, b) if two else TRUE, related)

    said = two or noun.tests or noun.mutual
    return _ends(form, pair) if noun.sort is NODE and said and not noun.parts else None


@grammar.rule(
    "Relating", "[Go|Point] from the same node to the same node|(Have|with) the same start and [the same] end"
)
def _twins(form: Form | None) -> Predicate:
    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        def share(end: Pair) -> Formula:
            return scope.some(lambda node: conj(end(scope, a, node), end(scope, b, node)))

        return conj(share(STARTS_AT), share(ENDS_AT))

    return Predicate(pair=pair, form=form or "other", compares=True)


def _arrows_between(scope: Scope, a: Var, b: Var, both_ways: bool) -> Term:
    arrow = scope.fresh(ARROW)
    ways = [(a, b), (b, a)][: 1 + both_ways]
    return tally("count", arrow, disj(*(conj(rel(TAIL, x, arrow), rel(HEAD, y, arrow)) for x, y in ways)))


def so_many(test: Test, both_ways: bool = True) -> Pair:
    return lambda scope, a, b: resolved(scope, test).check(scope, Ratio(_arrows_between(scope, a, b, both_ways)))


grammar.add("SoMany", "Counts (arrow|arrows)", lambda test: None if test.share else test)
grammar.add("Complement", "(connected|joined|linked) by SoMany", lambda test: Predicate(pair=so_many(test)))
grammar.add("Verbal", "Have SoMany between them", lambda form, test: Predicate(pair=so_many(test), form=form))


@grammar.rule("Relating", "Having SoMany To (the same node|a single node|one node)")
def _to_one_node(form: Form, test: Test, _: object) -> Predicate:
    return Predicate(each=lambda scope, a: scope.some(lambda b: so_many(test, False)(scope, a, b)), form=form)


@grammar.rule("Only", "only (Go|Point|Lead) from Objects To Objects")
def _only_from_to(form: Form, start: NounPhrase, _: object, end: NounPhrase) -> Predicate:
    return replace(_from_to(form, start, end), generic=True)


grammar.add("Only", "only Spanning EndsAre", lambda form, pair: replace(_ends(form, pair), generic=True))


@grammar.rule("Noun", "Noun (with|that has|that have|having) the Most Noun")
def _with_most(nodes: Noun, direction: int, things: Noun) -> Noun | None:
    """ "The node with the most incoming arrows"."""

    def number(scope: Scope, node: Var) -> Term:
        some = holding(replace(scope, holder=node, host=node), NounPhrase(determiners.indefinite, things, "a"), node)
        if (counted := witness(some)) is None:
            raise Misfit
        return counted

    def beats(scope: Scope, a: Var, b: Var) -> Formula:
        return compare(">" if direction > 0 else "<", number(scope, a), number(scope, b))

    fits = (
        nodes.sort is NODE
        and not (nodes.open or nodes.beats)
        and things.plural
        and (things.sort is ARROW or things.kin)
    )
    return replace(nodes, beats=beats, modified=True, open=things.open) if fits else None


grammar.add("FromTo", "from Objects To Objects", lambda start, _, end: _from_to(None, start, end))
grammar.add("Verbal", "(Go|Point|Lead) [either] FromTo or FromTo", lambda f, *ways: replace(joined("or", ways), form=f))

"""Relations between pieces, with or without an object: "touches a red", "is pointed at", "point at each other"."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from companion.rules.chart import Grammar
from companion.rules.english.determiners import any_, only
from companion.rules.english.lists import add_lists
from companion.rules.english.meaning import (
    TOUCHING,
    describe,
    different,
    either,
    has_trait,
    is_in,
    joined,
    partner,
    relate,
)
from companion.rules.english.phrases import Form, Noun, NounPhrase, Pair, Predicate, Way
from companion.rules.english.scope import KOAN, Group, Misfit, Scope
from companion.rules.english.traits import GROUNDED, verb
from companion.rules.logic import TRUE, Connective, Formula, Is, Link, Var, signature
from companion.rules.normal import conj, disj, exists, join, negate, rel
from companion.rules.pyramids import (
    ABOVE,
    BOTTOM_OF,
    CONNECTED,
    FLAT,
    HIGHER,
    INSIDE,
    LARGER,
    PARTLY_INSIDE,
    PIECE,
    POINTS_AT,
    RESTS_ON,
    STACK,
    STACKED_ON,
    STRUCTURES,
    TOP_OF,
    TOUCHES,
    UPRIGHT,
    WEIRD,
)

grammar = Grammar()


def _by(link: Link) -> Pair:
    return lambda scope, a, b: relate(scope, link, a, b)


def _back(holds: Pair) -> Pair:
    return lambda scope, a, b: holds(scope, b, a)


def _one_of(question: str, *options: Pair) -> Pair:
    return lambda scope, a, b: scope.choose(question, *options)(scope, a, b)


def _end(link: Link) -> Pair:
    def holds(scope: Scope, piece: Var, stack: Var) -> Formula:
        if piece.sort is not PIECE or stack.sort is not STACK:
            raise Misfit("Only a stack has a top piece and a bottom piece.")
        return rel(link, piece, stack)

    return holds


TOP, BOTTOM = _end(TOP_OF), _end(BOTTOM_OF)


def _on(scope: Scope, a: Var, b: Var) -> Formula:
    return TOP(scope, a, b) if b.sort is STACK else relate(scope, RESTS_ON, a, b)


def _slanting(hooked: bool | None) -> Pair:
    """A weird piece resting on another: with that one's tip in it, without, or either way."""

    def holds(scope: Scope, a: Var, b: Var) -> Formula:
        if a.sort is not PIECE:
            raise Misfit
        hook = relate(scope, PARTLY_INSIDE, b, a)
        manner = TRUE if hooked is None else hook if hooked else negate(hook)
        return conj(Is(WEIRD, a), relate(scope, RESTS_ON, a, b), manner)

    return holds


def _within(scope: Scope, a: Var, b: Var) -> Formula:
    if b.sort is PIECE:
        return relate(scope, INSIDE, a, b)
    return is_in(scope, Group.of(b), a)


_TOUCH = _by(TOUCHES)
_LEANS = _one_of("Does a piece hooked on a tip count as leaning?", _slanting(None), _slanting(False))
_JUST_ABOVE = _one_of(
    "Only resting on it, or covering it too?",
    _on,
    lambda scope, a, b: disj(_on(scope, a, b), relate(scope, INSIDE, b, a)),
)
_TALLER = _one_of("Larger in size, or reaching higher?", _by(LARGER), _by(HIGHER))

verb("Cover", "cover|hide|enclose", "covers|hides|encloses", "covering|hiding|enclosing")
verb("Support", "support|hold up", "supports|holds up", "supporting|holding up")
verb("Lean", "lean", "leans", "leaning")
verb("Hang", "hang", "hangs", "hanging")
verb("Belong", "belong", "belongs", "belonging")
verb("Form", "form|make [up]", "forms|makes [up]", "forming|making [up]")
grammar.add("On", "[directly] (on [top of]|onto|upon|atop)", lambda: "other")


def _ways(table: dict[str, Pair], both_ways: bool = True) -> None:
    """Each pattern's first Symbol, if it has one, gives the form."""
    for pattern, holds in table.items():
        grammar.add("Way", pattern, lambda form=None, *_, holds=holds: Way(holds, form or "other", both_ways=both_ways))


_ways(
    {
        "(Touch|in contact with|touched by)": _TOUCH,
        "Point (at|to|towards|toward)|aimed (at|towards)": _by(POINTS_AT),
        "(pointed (at|to)|aimed at|targeted) by": _back(_by(POINTS_AT)),
        "connected (to|with)": _by(CONNECTED),
        "(one and the same|the same piece) as": lambda scope, a, b: negate(different(a, b)),
        "distinct from": lambda scope, a, b: different(a, b),
    }
)
_ways(
    {
        "stacked On": _by(STACKED_ON),
        "stacked (under|beneath|underneath|below)": _back(_by(STACKED_ON)),
        "(Sit On|On|(supported|held up) by|(placed|balanced|perched) On)": _on,
        "Stand On": _one_of("Must it be upright?", lambda s, a, b: conj(has_trait(s, UPRIGHT, a), _on(s, a, b)), _on),
        "Lie On": _one_of("Must it be flat?", _on, lambda s, a, b: conj(has_trait(s, FLAT, a), _on(s, a, b))),
        "Support": _back(_by(RESTS_ON)),
        "Lean (on|against)|propped [up] (on|against)": _LEANS,
        "(Hang (on|from|off)|hooked (on|onto|over))": _slanting(True),
        "[somewhere|anywhere] above": _by(ABOVE),
        "[somewhere|anywhere] (below|under|beneath|underneath)": _back(_by(ABOVE)),
        "(directly|immediately) above": _JUST_ABOVE,
        "(directly|immediately) (below|under|beneath|underneath)": _back(_JUST_ABOVE),
        "[Wholly] (inside [of]|within)|[Wholly] (nested|hidden|contained) (in|inside [of]|within|under)": _within,
        "[Wholly] (covered|hidden|enclosed) by": _by(INSIDE),
        "Cover|nested over": _back(_by(INSIDE)),
        "[at least] (partly|partially) (inside [of]|within|in|covered by)": _by(PARTLY_INSIDE),
        "Have [at least] (its|their) (tip|tips) (inside|in|within)": _by(PARTLY_INSIDE),
        "over the tip of": _back(_by(PARTLY_INSIDE)),
        "(at|on) the top of|the top [piece] of": TOP,
        "(at|on) the (bottom|base) of|the (bottom|base) [piece] of": BOTTOM,
    },
    both_ways=False,
)
grammar.words("Wholly", {"completely|wholly|fully|entirely|totally": "other"})
grammar.add("Way", "Wholly Cover", lambda _, form: Way(_back(_by(INSIDE)), form))
grammar.add("Way", "(partly|partially) Cover", lambda form: Way(_back(_by(PARTLY_INSIDE)), form))

_COMPARATIVES: dict[str, Pair] = {
    "[strictly] larger [in size]": _by(LARGER),
    "[strictly] smaller [in size]": _back(_by(LARGER)),
    "higher [up]": _by(HIGHER),
    "lower [down]": _back(_by(HIGHER)),
    "taller": _TALLER,
    "shorter": _back(_TALLER),
}
for _pattern, _holds in _COMPARATIVES.items():
    grammar.words("Comparative", {_pattern: _holds})
grammar.add("Comparative", "no Comparative", lambda holds: lambda scope, a, b: negate(holds(scope, a, b)))
grammar.add("Way", "Comparative than", lambda holds: Way(holds, role="rival"))
grammar.words(
    "Way",
    {
        "at least as large as": Way(lambda s, a, b: negate(relate(s, LARGER, b, a)), role="rival", compares=True),
        "at least as small as": Way(lambda s, a, b: negate(relate(s, LARGER, a, b)), role="rival", compares=True),
    },
)


@grammar.rule("Attributive", "Comparative")
@grammar.rule("Complement", "Comparative|of [a] Comparative size")
def _than_it(holds: Pair) -> Predicate:
    return Predicate(each=lambda scope, var: holds(scope, var, partner(scope, var)))


def _way_list(op: Connective, ways: Sequence[Way], comma: bool) -> Way | None:
    if comma or len({way.form in ("s", "base") for way in ways}) > 1:
        return None
    return Way(lambda scope, a, b: join(op, [way.holds(scope, a, b) for way in ways]), ways[0].form)


add_lists(grammar, "Ways", "Way", _way_list)


@grammar.rule("Ways", "Way [,] ((but|and) [does|do|is|are] not|without) Way [,]")
def _one_way_only(first: Way, second: Way) -> Way:
    return Way(lambda scope, a, b: conj(first.holds(scope, a, b), negate(second.holds(scope, a, b))), first.form)


def _apart_from(scope: Scope, way: Way, things: NounPhrase, var: Var) -> NounPhrase:
    """Whether "points at every red" needs a red to point at itself, or "the same size as a red" counts itself."""
    noun = things.noun
    if things.parts or noun.other or noun.sort is not var.sort or things.kind in ("pronoun", "it", "koan", "other"):
        return things
    all_of = things.kind == "all" or (things.kind in ("the", "bare") and noun.plural)
    all_of |= way.role == "rival" and things.determiner is any_
    if (not all_of and not way.compares) or (things.kind == "the" and not noun.plural):
        return things
    if (noun.tests or noun.beats) and scope.either("May that be the same piece?"):
        return things
    if noun.beats:
        raise Misfit
    return replace(things, noun=replace(noun, tests=(*noun.tests, lambda _, other: different(var, other))))


def with_object(way: Way, things: NounPhrase) -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        related = Predicate(each=lambda inner, other: way.holds(inner, var, other), role=way.role)
        return _apart_from(scope, way, things, var).apply(replace(scope, host=var), related)

    ends_in_noun = things.kind not in ("pronoun", "it")
    return Predicate(each=each, form=way.form, open=ends_in_noun, generic=way.role == "rival", object=things)


def _reciprocal(way: Way) -> Predicate:
    def both(scope: Scope, a: Var, b: Var) -> Formula:
        there, back = way.holds(scope, a, b), way.holds(scope, b, a)
        return there if signature(there) == signature(back) else conj(there, back)

    pair = both if way.both_ways else either(way.holds)
    return Predicate(pair=pair, form=way.form, trait=TOUCHING if way.holds is _TOUCH else None)


grammar.add("Relating", "Ways Objects", lambda way, things: None if things.kind == "koan" else with_object(way, things))
grammar.add("Relating", "Ways Reciprocal", lambda way, _: None if way.compares else _reciprocal(way))
grammar.add("Verbal", "Relating", lambda predicate: None if predicate.form == "other" else predicate)
grammar.add("Complement", "Relating", lambda predicate: predicate if predicate.form == "other" else None)


@grammar.rule("Relating", "Ways the same Noun")
def _same_object(way: Way, noun: Noun) -> Predicate | None:
    """ "Point at the same piece"."""

    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        target = scope.fresh(PIECE, noun)
        return exists(target, conj(describe(scope, noun, target), *(way.holds(scope, v, target) for v in (a, b))))

    fits = noun.sort is PIECE and not noun.plural and not way.compares
    return Predicate(pair=pair, form=way.form, compares=True, open=True) if fits else None


@grammar.rule("Relating", "Point (only|solely) (at|to) Noun")
def _points_only(form: Form, noun: Noun) -> Predicate:
    return with_object(Way(_by(POINTS_AT), form), NounPhrase(only, noun, "other"))


def _alone(holds: Pair, pair: Pair | None = None) -> Predicate:
    """A relation with its object left out, which is "some piece"."""
    return Predicate(each=lambda scope, var: scope.some(lambda other: holds(scope, var, other)), pair=pair, open=True)


def _table_and(form: Form, predicate: Predicate) -> Predicate:
    return replace(joined("and", [GROUNDED, predicate]), form=form)


_TOUCHING = replace(_alone(_by(TOUCHES), _by(TOUCHES)), trait=TOUCHING)
_POINTING, _POINTED_AT = _alone(_by(POINTS_AT)), _alone(_back(_by(POINTS_AT)))
_STACKED = _alone(
    _one_of("Stacked on another piece, or anywhere in a stack?", _by(STACKED_ON), either(_by(STACKED_ON))),
    either(_by(STACKED_ON)),
)
_NESTED = _alone(
    _one_of("Inside another piece, or either part of a nest?", _by(INSIDE), either(_by(INSIDE))), either(_by(INSIDE))
)
_ISOLATED = Predicate(each=lambda scope, var: negate(scope.some(lambda other: relate(scope, TOUCHES, var, other))))

grammar.add("Verbal", "Touch", lambda form: replace(_TOUCHING, form=form))
grammar.add("Verbal", "Touch (only Table|Table and nothing else)", lambda form, _: _table_and(form, _ISOLATED))
grammar.add(
    "Verbal", "Touch [both] Table and Objects", lambda f, _, things: _table_and(f, with_object(Way(_TOUCH), things))
)
grammar.add("Verbal", "Point", lambda form: replace(_POINTING, form=form))
grammar.add("Verbal", "Lean", lambda form: replace(_alone(_LEANS), form=form))
grammar.words("Attributive", {"touching": _TOUCHING, "pointing": _POINTING, "leaning": _alone(_LEANS)})
grammar.words("Complement", {"in contact": _TOUCHING, "touched": _alone(_by(TOUCHES)), "stacked together": _STACKED})
grammar.words("Complement", {"pointed (at|to)|aimed at|targeted": _POINTED_AT})
grammar.words("Complement", {"stacked (on|upon)": _alone(_back(_by(STACKED_ON)))})
grammar.words(
    "Adjective",
    {
        "stacked": _STACKED,
        "nested": _NESTED,
        "unstacked": Predicate(each=lambda s, v: negate(s.some(lambda p: either(_by(STACKED_ON))(s, v, p)))),
        "isolated|untouched": _ISOLATED,
        "hidden|[Wholly] covered": _alone(_by(INSIDE)),
        "hooked": _alone(_slanting(True)),
    },
)
grammar.words("Complement", {"(on its own|by itself)": _ISOLATED})


def _all_connected(scope: Scope, group: Group) -> Formula:
    return scope.each(
        group.has, lambda a: scope.each(lambda b: conj(group.has(b), different(a, b)), lambda b: rel(CONNECTED, a, b))
    )


_CONNECTED = Predicate(pair=_by(CONNECTED), whole=_all_connected, collective=True, generic=True)
grammar.words("Complement", {"connected [together|to Reciprocal]": _CONNECTED})
grammar.add("Linked", "(one|a single|a) (connected|contiguous|touching) (group|cluster|clump|mass|whole)")
grammar.words("Complement", {"[in] Linked": _CONNECTED})
grammar.add("Verbal", "Form Linked", lambda form, _: replace(_CONNECTED, form=form))

grammar.add("End", "top|topmost|uppermost", lambda: TOP)
grammar.add("End", "bottom|base|bottommost|lowest", lambda: BOTTOM)


def _owner(scope: Scope, var: Var) -> Var:
    return scope.holder if scope.holder and scope.holder != var else partner(scope, var)


def _placed(on_piece: Pair, on_stack: Pair) -> Predicate:
    """ "With a red on top": on what has it."""

    def each(scope: Scope, var: Var) -> Formula:
        owner = _owner(scope, var)
        return (on_piece if owner.sort is PIECE else on_stack)(scope, var, owner)

    return Predicate(each=each)


grammar.words(
    "Complement",
    {
        "on top|(at|on) (the|its) top": _placed(_on, TOP),
        "(at|on) (the|its) (bottom|base)": _placed(BOTTOM, BOTTOM),
        "underneath|beneath": _placed(_back(_by(ABOVE)), BOTTOM),
        "[nested|hidden] inside": _placed(_within, _within),
        "stacked on top": _placed(_by(STACKED_ON), TOP),
    },
)
grammar.add("Complement", "topped (by|with) Objects", lambda things: with_object(Way(_back(_on)), things))


@grammar.rule("Complement", "[anywhere|somewhere] in it")
def _in_it() -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        groups = [known for known in scope.known if known.sort in STRUCTURES and known != var]
        owner = scope.holder or (groups[-1] if groups else None)
        return _within(scope, var, owner) if owner and owner != var else is_in(scope, KOAN, var)

    return Predicate(each=each)


def _in_one(scope: Scope, noun: Noun, body: Callable[[Group], Formula]) -> Formula:
    var = scope.fresh(noun.sort, noun)
    return exists(var, conj(describe(scope, noun, var), body(Group.of(var))))


def _sharing(noun: Noun) -> Pair:
    return lambda scope, a, b: _in_one(scope, noun, lambda group: conj(group.has(a), group.has(b)))


@grammar.rule("Relating", "(Belong to|in|part of) NounPhrase")
def _member(form: Form | None, things: NounPhrase) -> Predicate | None:
    """Said of several pieces, "in a stack" may or may not mean the same stack."""
    noun = things.noun
    if things.kind in ("koan", "all") or things.kind == "it" or (things.kind == "number" and things.op is None):
        return None
    member = with_object(Way(_within, form or "other"), things)
    shared = things.kind == "a" and noun.sort in STRUCTURES and not noun.plural
    return replace(member, pair=_sharing(noun)) if shared else member


@grammar.rule("Relating", "(in|part of|Belong to) (one|a single|one single|the same) Noun")
@grammar.rule("Relating", "Form (one|a|a single|one single) Noun")
def _together(form: Form | None, noun: Noun) -> Predicate | None:
    def whole(scope: Scope, group: Group) -> Formula:
        return _in_one(scope, noun, lambda holder: scope.each(group.has, holder.has))

    if noun.sort not in STRUCTURES or noun.plural:
        return None
    return Predicate(pair=_sharing(noun), whole=whole, form=form or "other", compares=True, collective=True, open=True)


grammar.add(
    "Way", "in the same Core as", lambda noun: Way(_sharing(noun), compares=True) if noun.sort in STRUCTURES else None
)

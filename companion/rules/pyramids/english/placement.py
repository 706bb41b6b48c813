"""How pyramids are placed: "touches", "on top of", "is pointed at", "in a stack"."""

from dataclasses import replace
from functools import partial

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import only
from companion.rules.english.grammar.relations import (
    back,
    holder_of,
    no_object,
    one_of,
    sharing,
    together,
    with_object,
    within,
)
from companion.rules.english.meaning import ONLY_PIECES, TOUCHING, different, either, every_two, joined, partner
from companion.rules.english.phrases import (
    Clause,
    Determiner,
    Form,
    Kind,
    Noun,
    NounPhrase,
    Pair,
    Predicate,
    RelationPhrase,
    Scope,
)
from companion.rules.english.references import Group
from companion.rules.errors import MeaningError
from companion.rules.logic import TRUE, Formula, Is, Link, Sort, Var, primitives
from companion.rules.logic.normal import compare, conj, disj, negate, rel
from companion.rules.pyramids import words
from companion.rules.pyramids.english.appearance import GROUNDED, UNGROUNDED, has_trait

grammar = Grammar()


def relate(scope: Scope, link: Link, a: Var, b: Var) -> Formula:
    """That a link holds.

    A stack or colour touches what any of its pieces touches; a stack's own pieces do not count.
    """
    if (a.sort is words.PIECE and b.sort is words.PIECE) or (link is words.LARGER and a.sort is b.sort is words.SIZE):
        return rel(link, a, b)
    if link is words.LARGER:
        raise MeaningError(ONLY_PIECES)
    group, other = (a, b) if a.sort is not words.PIECE else (b, a)
    has = Group.of(group).has
    outside = negate(has(other)) if group.sort.is_structure and other.sort is words.PIECE else different(a, b)
    member = scope.some(lambda p: conj(has(p), relate(scope, link, *((p, b) if group is a else (a, p)))))
    return conj(outside, member)


def _by(link: Link) -> Pair:
    return lambda scope, a, b: relate(scope, link, a, b)


def _end(link: Link) -> Pair:
    def holds(scope: Scope, piece: Var, stack: Var) -> Formula:
        if piece.sort is not words.PIECE or stack.sort is not words.STACK:
            raise MeaningError("Only a stack has a top piece and a bottom piece.")
        return rel(link, piece, stack)

    return holds


TOP, BOTTOM = _end(words.TOP_OF), _end(words.BOTTOM_OF)


def _on(scope: Scope, a: Var, b: Var) -> Formula:
    # Pips that are "on" a piece are its own.
    if scope.run.nouns.get(a, Noun()).measure == "weight":
        raise MeaningError
    return TOP(scope, a, b) if b.sort is words.STACK else relate(scope, words.RESTS_ON, a, b)


def _slanting(hooked: bool) -> Pair:
    """A weird piece resting on another: with that one's tip in it if it must be `hooked`, and else in any way."""

    def holds(scope: Scope, a: Var, b: Var) -> Formula:
        if a.sort is not words.PIECE:
            raise MeaningError
        manner = relate(scope, words.PARTLY_INSIDE, b, a) if hooked else TRUE
        return conj(Is(words.WEIRD, a), relate(scope, words.RESTS_ON, a, b), manner)

    return holds


_TOUCH = _by(words.TOUCHES)
_LEANS = _slanting(hooked=False)
_JUST_ABOVE = one_of(
    "Only resting on it, or covering it too?",
    _on,
    lambda scope, a, b: disj(_on(scope, a, b), relate(scope, words.INSIDE, b, a)),
)
_TALLER = one_of("Larger in size, or reaching higher?", _by(words.LARGER), _by(words.HIGHER))

grammar.verb("Cover", "cover|hide|enclose", "covers|hides|encloses", "covering|hiding|enclosing")
grammar.verb("Support", "support|hold up", "supports|holds up", "supporting|holding up")
grammar.verb("Lean", "lean", "leans", "leaning")
grammar.verb("Hang", "hang", "hangs", "hanging")
grammar.add("On", "[directly] on [top of]", lambda: "other")


def _add_relations(table: dict[str, Pair], both_ways: bool = True) -> None:
    """Adds a production for each pattern. Its first Symbol, if it has one, gives the form."""
    for pattern, holds in table.items():
        grammar.add(
            "Way",
            pattern,
            lambda form=None, *_, holds=holds: RelationPhrase(
                holds, form or "other", both_ways=both_ways, trait=TOUCHING if holds is _TOUCH else None
            ),
        )


_add_relations(
    {
        "(Touch|in contact with|touched by)": _TOUCH,
        "Point (at|to|towards|toward)|aimed (at|towards)": _by(words.POINTS_AT),
        "(pointed (at|to)|aimed at|targeted) by": back(_by(words.POINTS_AT)),
        "connected (to|with)": _by(words.CONNECTED),
    }
)
_add_relations(
    {
        "stacked On": _by(words.STACKED_ON),
        "stacked (under|below)": back(_by(words.STACKED_ON)),
        "(Sit On|On|(supported|held up) by)": _on,
        "Stand On": one_of(
            "Must it be upright?", lambda s, a, b: conj(has_trait(s, words.UPRIGHT, a), _on(s, a, b)), _on
        ),
        "Lie On": one_of("Must it be flat?", _on, lambda s, a, b: conj(has_trait(s, words.FLAT, a), _on(s, a, b))),
        "Support": back(_by(words.RESTS_ON)),
        "Lean (on|against)|propped [up] (on|against)": _LEANS,
        "(Hang (on|from|off)|hooked (on|over))": _slanting(hooked=True),
        "[somewhere|anywhere] above": _by(words.ABOVE),
        "[somewhere|anywhere] (below|under)": back(_by(words.ABOVE)),
        "(directly|immediately) above": _JUST_ABOVE,
        "(directly|immediately) (below|under)": back(_JUST_ABOVE),
        "[Wholly] (inside [of]|within)|[Wholly] (nested|hidden|contained) (in|inside [of]|within|under)": within,
        "[Wholly] (covered|hidden|enclosed) by": _by(words.INSIDE),
        "Cover|nested over": back(_by(words.INSIDE)),
        "[at least] (partly|partially) (inside [of]|within|in|covered by)": _by(words.PARTLY_INSIDE),
        "Have [at least] (its|their) (tip|tips) (inside|in|within)": _by(words.PARTLY_INSIDE),
        "over the tip of": back(_by(words.PARTLY_INSIDE)),
        "(at|on) the top of|the top [piece] of": TOP,
        "(at|on) the (bottom|base) of|the (bottom|base) [piece] of": BOTTOM,
    },
    both_ways=False,
)
grammar.words("Wholly", {"completely|wholly|fully|entirely|totally": "other"})
grammar.add("Way", "Wholly Cover", lambda _, form: RelationPhrase(back(_by(words.INSIDE)), form))
grammar.add("Way", "(partly|partially) Cover", lambda form: RelationPhrase(back(_by(words.PARTLY_INSIDE)), form))

_COMPARATIVES: dict[str, Pair] = {
    "[strictly] larger [in size]": _by(words.LARGER),
    "[strictly] smaller [in size]": back(_by(words.LARGER)),
    "higher [up]": _by(words.HIGHER),
    "lower [down]": back(_by(words.HIGHER)),
    "taller": _TALLER,
    "shorter": back(_TALLER),
}
for _pattern, _holds in _COMPARATIVES.items():
    grammar.words("Comparative", {_pattern: _holds})
grammar.add("Comparative", "no Comparative", lambda holds: lambda scope, a, b: negate(holds(scope, a, b)))
grammar.add("Way", "Comparative than", lambda holds: RelationPhrase(holds, role="rival"))
grammar.words(
    "Way",
    {
        "at least as large as": RelationPhrase(
            lambda s, a, b: negate(relate(s, words.LARGER, b, a)), role="rival", compares=True
        ),
        "at least as small as": RelationPhrase(
            lambda s, a, b: negate(relate(s, words.LARGER, a, b)), role="rival", compares=True
        ),
    },
)


def _taller(scope: Scope, a: Var, b: Var) -> Formula:
    return (
        _TALLER(scope, a, b)
        if a.sort is words.PIECE
        else compare(">", scope.size(Group.of(a)), scope.size(Group.of(b)))
    )


grammar.words("Superlative", {"largest": _by(words.LARGER), "smallest": back(_by(words.LARGER))})
grammar.words("Superlative", {"highest|topmost|uppermost": _by(words.HIGHER), "lowest": back(_by(words.HIGHER))})
grammar.words("Tallest", {"tallest": _taller, "shortest": back(_taller)})
grammar.words("Biggest", {"largest|highest": _taller, "smallest": back(_taller)})
grammar.add("Core", "Tallest Core", lambda beats, noun: _by_height(beats, noun, words.PIECE, words.STACK))
grammar.add("Core", "Biggest Core", lambda beats, noun: _by_height(beats, noun, words.STACK))


def _by_height(beats: Pair, noun: Noun, *sorts: Sort) -> Noun | None:
    """A stack's height is its number of pieces."""
    return replace(noun, beats=beats) if noun.sort in sorts and noun.measure == "count" and not noun.beats else None


@grammar.rule("Attributive", "Comparative")
@grammar.rule("Complement", "Comparative|of [a] Comparative size")
def _than_it(holds: Pair) -> Predicate:
    return Predicate(each=lambda scope, var: holds(scope, var, partner(scope, var)))


@grammar.rule("Relating", "Point (only|solely) (at|to) Noun")
def _points_only(form: Form, noun: Noun) -> Predicate:
    return with_object(RelationPhrase(_by(words.POINTS_AT), form), NounPhrase(only, noun, "other"))


def _table_and(form: Form, predicate: Predicate) -> Predicate:
    return replace(joined("and", [GROUNDED, predicate]), form=form)


_TOUCHING = replace(no_object(_by(words.TOUCHES), _by(words.TOUCHES)), trait=TOUCHING)
_POINTING, _POINTED_AT = no_object(_by(words.POINTS_AT)), no_object(back(_by(words.POINTS_AT)))
_STACKED = no_object(
    one_of("Stacked on another piece, or anywhere in a stack?", _by(words.STACKED_ON), either(_by(words.STACKED_ON))),
    either(_by(words.STACKED_ON)),
)
_NESTED = no_object(
    one_of("Inside another piece, or either part of a nest?", _by(words.INSIDE), either(_by(words.INSIDE))),
    either(_by(words.INSIDE)),
)
_ISOLATED = Predicate(
    each=lambda scope, var: negate(scope.some(lambda other: relate(scope, words.TOUCHES, var, other)))
)

grammar.add("Verbal", "Touch", lambda form: replace(_TOUCHING, form=form))
grammar.add("Verbal", "Touch (only Table|Table and nothing else)", lambda form, _: _table_and(form, _ISOLATED))
grammar.add(
    "Verbal",
    "Touch [both] Table and Objects",
    lambda f, _, phrase: _table_and(f, with_object(RelationPhrase(_TOUCH), phrase)),
)
grammar.add("Verbal", "Point", lambda form: replace(_POINTING, form=form))
grammar.add("Verbal", "Lean", lambda form: replace(no_object(_LEANS), form=form))
grammar.words("Attributive", {"touching": _TOUCHING, "pointing": _POINTING, "leaning": no_object(_LEANS)})
grammar.words(
    "Complement", {"in contact": _TOUCHING, "touched": no_object(_by(words.TOUCHES)), "stacked together": _STACKED}
)
grammar.words("Complement", {"pointed (at|to)|aimed at|targeted": _POINTED_AT})
grammar.words("Complement", {"stacked on": no_object(back(_by(words.STACKED_ON)))})
grammar.words(
    "Adjective",
    {
        "stacked": _STACKED,
        "nested": _NESTED,
        "unstacked": Predicate(each=lambda s, v: negate(s.some(lambda p: either(_by(words.STACKED_ON))(s, v, p)))),
        "isolated|untouched": _ISOLATED,
        "hidden|[Wholly] covered": no_object(_by(words.INSIDE)),
        "hooked": no_object(_slanting(hooked=True)),
    },
)
grammar.words("Complement", {"[all] (on its own|by itself)": _ISOLATED})


_CONNECTED = Predicate(
    pair=_by(words.CONNECTED), whole=partial(every_two, holds=_by(words.CONNECTED)), collective=True, generic=True
)
grammar.words("Complement", {"connected [together|to Reciprocal]": _CONNECTED})
grammar.add("Linked", "(one|a single|a) (connected|contiguous|touching) (group|cluster|clump|mass|whole)")
grammar.words("Complement", {"[in] Linked": _CONNECTED})
grammar.add("Verbal", "Form Linked", lambda form, _: replace(_CONNECTED, form=form))

grammar.add("End", "top|topmost|uppermost", lambda: TOP)
grammar.add("End", "bottom|base|bottommost|lowest", lambda: BOTTOM)


def _placed(on_piece: Pair, on_stack: Pair) -> Predicate:
    """Interprets "with a red on top" as on whatever has it."""

    def each(scope: Scope, var: Var) -> Formula:
        owner = holder_of(scope, var)
        return (on_piece if owner.sort is words.PIECE else on_stack)(scope, var, owner)

    return Predicate(each=each)


grammar.words(
    "Complement",
    {
        "on top|(at|on) (the|its) top": _placed(_on, TOP),
        "(at|on) (the|its) (bottom|base)": _placed(BOTTOM, BOTTOM),
        "underneath|beneath": _placed(back(_by(words.ABOVE)), BOTTOM),
        "[nested|hidden] inside": _placed(within, within),
        "stacked on top": _placed(_by(words.STACKED_ON), TOP),
    },
)
grammar.add("Complement", "topped (by|with) Objects", lambda phrase: with_object(RelationPhrase(back(_on)), phrase))


@grammar.rule("Relating", "(Belong to|in|part of) NounPhrase")
def _member(form: Form | None, phrase: NounPhrase) -> Predicate | None:
    """Interprets "in a stack", which said of several pieces may or may not mean the same stack."""
    noun = phrase.noun
    if phrase.kind in ("koan", "all") or phrase.kind == "it" or (phrase.kind == "number" and phrase.op is None):
        return None
    member = with_object(RelationPhrase(within, form or "other"), phrase)
    shared = phrase.kind == "a" and noun.sort.is_structure and not noun.plural
    return replace(member, pair=sharing(noun)) if shared else member


grammar.add("Relating", "Form (one|a|a single|one single) Noun", together)


grammar.words("Otherwise", {"off [it]": UNGROUNDED, "on it": GROUNDED})
grammar.words(
    "Activity",
    {
        "touching|contact": words.TOUCHES,
        "pointing": words.POINTS_AT,
        "stacking": words.STACKED_ON,
        "nesting": words.INSIDE,
    },
)


@grammar.rule("Clause", "[There] no Activity [allowed|is allowed|at all]")
def _no_activity(_: object, link: Link) -> Clause:
    return Clause(lambda scope: negate(scope.some(lambda a: scope.some(lambda b: rel(link, a, b)))))


#: The note on a read-back.
grammar.add("Rule", "Statements { a nest is not a stack }")


def _first_of_two(determiner: Determiner, kind: Kind, noun: Noun) -> NounPhrase:
    """Drops the first comparative of "a larger piece is on a smaller one", as the second says it all."""

    def checked(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        formula = determiner(scope, noun, predicate)
        if scope.known or words.LARGER not in primitives(formula):
            raise MeaningError("Say what the piece is larger or smaller than.")
        return formula

    return NounPhrase(checked, noun, kind)


grammar.add("NounPhrase", "(a|some) (larger|smaller) Noun", lambda noun: _first_of_two(determiners.a, "a", noun))
grammar.add("NounPhrase", "no (larger|smaller) Noun", lambda noun: _first_of_two(determiners.none, "no", noun))

"""How pyramids are placed: "touches", "on top of", "is pointed at", "in a stack"."""

from dataclasses import replace
from functools import partial

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.nouns import outnumbers
from companion.rules.english.grammar.relations import (
    add_ways,
    back,
    holder_of,
    no_object,
    one_of,
    sharing,
    together,
    with_object,
    within,
)
from companion.rules.english.meaning import ONLY_PIECES, TOUCHING, different, either, every_two, partner
from companion.rules.english.phrases import Form, Noun, NounPhrase, Pair, Predicate, RelationPhrase, Scope
from companion.rules.english.references import Group
from companion.rules.errors import MeaningError
from companion.rules.logic import TRUE, Formula, Is, Link, Sort, Var, primitives
from companion.rules.logic.normal import conj, disj, negate, rel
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


def by(link: Link) -> Pair:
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


_TOUCH = by(words.TOUCHES)
_LEANS = _slanting(hooked=False)
_JUST_ABOVE = one_of(
    "Only resting on it, or covering it too?",
    _on,
    lambda scope, a, b: disj(_on(scope, a, b), relate(scope, words.INSIDE, b, a)),
)
_TALLER = one_of("Larger in size, or reaching higher?", by(words.LARGER), by(words.HIGHER))

grammar.verbs("Cover Support Lean Hang")
grammar.add("On", "[directly] on [top of]", lambda: "other")

add_ways(grammar, {"Touch": _TOUCH}, partial(RelationPhrase, trait=TOUCHING))
add_ways(grammar, {"Point at": by(words.POINTS_AT)})
add_ways(grammar, {"pointed at by": back(by(words.POINTS_AT)), "connected to": by(words.CONNECTED)})
add_ways(
    grammar,
    {
        "stacked On": by(words.STACKED_ON),
        "stacked under": back(by(words.STACKED_ON)),
        "Sit On|On": _on,
        "Stand On": one_of(
            "Must it be upright?", lambda s, a, b: conj(has_trait(s, words.UPRIGHT, a), _on(s, a, b)), _on
        ),
        "Lie On": one_of("Must it be flat?", _on, lambda s, a, b: conj(has_trait(s, words.FLAT, a), _on(s, a, b))),
        "Support": back(by(words.RESTS_ON)),
        "Lean on|propped on": _LEANS,
        "Hang on|hooked on": _slanting(hooked=True),
        "above": by(words.ABOVE),
        "below": back(by(words.ABOVE)),
        "directly above": _JUST_ABOVE,
        "directly below": back(_JUST_ABOVE),
        "inside": within,
        "covered by": by(words.INSIDE),
        "Cover|nested over": back(by(words.INSIDE)),
        "at least partly inside|Have its tip inside": by(words.PARTLY_INSIDE),
        "over the tip of|partly Cover": back(by(words.PARTLY_INSIDE)),
        "at the top of": TOP,
        "at the bottom of": BOTTOM,
    },
    partial(RelationPhrase, both_ways=False),
)

for _more, _less, _holds in (("larger", "smaller", by(words.LARGER)), ("higher", "lower", by(words.HIGHER))):
    grammar.words("Comparative", {_more: _holds, _less: back(_holds)})
grammar.words("Comparative", {"taller": _TALLER, "shorter": back(_TALLER)})
grammar.add("Comparative", "no Comparative", lambda holds: lambda scope, a, b: negate(holds(scope, a, b)))
grammar.add("Way", "Comparative than", lambda holds: RelationPhrase(holds, role="rival"))
_NO_LARGER = RelationPhrase(lambda scope, a, b: negate(relate(scope, words.LARGER, a, b)), role="rival", compares=True)
grammar.words("Way", {"at least as large as": replace(_NO_LARGER, holds=back(_NO_LARGER.holds))})
grammar.words("Way", {"at least as small as": _NO_LARGER})


def _taller(scope: Scope, a: Var, b: Var) -> Formula:
    return (_TALLER if a.sort is words.PIECE else outnumbers(">"))(scope, a, b)


grammar.words("Superlative", {"largest": by(words.LARGER), "smallest": back(by(words.LARGER))})
grammar.words("Superlative", {"highest": by(words.HIGHER), "lowest": back(by(words.HIGHER))})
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


_TOUCHING = replace(no_object(by(words.TOUCHES), by(words.TOUCHES)), trait=TOUCHING)
_POINTING, _POINTED_AT = no_object(by(words.POINTS_AT)), no_object(back(by(words.POINTS_AT)))
_STACKED = no_object(
    one_of("Stacked on another piece, or anywhere in a stack?", by(words.STACKED_ON), either(by(words.STACKED_ON))),
    either(by(words.STACKED_ON)),
)
_NESTED = no_object(
    one_of("Inside another piece, or either part of a nest?", by(words.INSIDE), either(by(words.INSIDE))),
    either(by(words.INSIDE)),
)

grammar.add("Verbal", "Touch", lambda form: replace(_TOUCHING, form=form))
grammar.add("Verbal", "Point", lambda form: replace(_POINTING, form=form))
grammar.add("Verbal", "Lean", lambda form: replace(no_object(_LEANS), form=form))
grammar.words("Attributive", {"touching": _TOUCHING, "pointing": _POINTING, "leaning": no_object(_LEANS)})
grammar.words("Complement", {"touched": no_object(by(words.TOUCHES)), "pointed at": _POINTED_AT})
grammar.words("Complement", {"stacked on": no_object(back(by(words.STACKED_ON)))})
grammar.words(
    "Adjective",
    {
        "stacked": _STACKED,
        "nested": _NESTED,
        "unstacked": Predicate(each=lambda s, v: negate(s.some(lambda p: either(by(words.STACKED_ON))(s, v, p)))),
        "isolated": Predicate(each=lambda s, v: negate(s.some(lambda p: _TOUCH(s, v, p)))),
        "covered": no_object(by(words.INSIDE)),
        "hooked": no_object(_slanting(hooked=True)),
    },
)


_CONNECTED = Predicate(
    pair=by(words.CONNECTED), whole=partial(every_two, holds=by(words.CONNECTED)), collective=True, generic=True
)
grammar.words("Complement", {"connected": _CONNECTED})

grammar.words("End", {"top": TOP, "bottom": BOTTOM})


def _placed(on_piece: Pair, on_stack: Pair) -> Predicate:
    """Interprets "with a red on top" as on whatever has it."""

    def each(scope: Scope, var: Var) -> Formula:
        owner = holder_of(scope, var)
        return (on_piece if owner.sort is words.PIECE else on_stack)(scope, var, owner)

    return Predicate(each=each)


grammar.words(
    "Complement",
    {
        "on top": _placed(_on, TOP),
        "at the bottom": _placed(BOTTOM, BOTTOM),
        "underneath": _placed(back(by(words.ABOVE)), BOTTOM),
        "inside": _placed(within, within),
        "stacked on top": _placed(by(words.STACKED_ON), TOP),
    },
)
grammar.add("Complement", "topped by Objects", lambda phrase: with_object(RelationPhrase(back(_on)), phrase))


@grammar.rule("Relating", "(Belong to|in|part of) NounPhrase")
def _member(form: Form | None, phrase: NounPhrase) -> Predicate | None:
    """Interprets "in a stack", which said of several pieces may or may not mean the same stack."""
    noun = phrase.noun
    if phrase.kind in ("koan", "all", "it") or (phrase.kind == "number" and phrase.op is None):
        return None
    member = with_object(RelationPhrase(within, form or "other"), phrase)
    shared = phrase.kind == "a" and noun.sort.is_structure and not noun.plural
    return replace(member, pair=sharing(noun)) if shared else member


grammar.add("Verbal", "Form a connected group", lambda form: replace(_CONNECTED, form=form))
grammar.add("Relating", "Form (one|a|a single|one single) Noun", together)


grammar.words("Otherwise", {"off": UNGROUNDED, "on it": GROUNDED})


#: The note on a read-back.
grammar.add("Rule", "Statements { a nest is not a stack }")


def _first_of_two(phrase: NounPhrase) -> NounPhrase:
    """Drops the first comparative of "a larger piece is on a smaller one", as the second says it all."""

    def checked(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        formula = phrase.determiner(scope, noun, predicate)
        if scope.known or words.LARGER not in primitives(formula):
            raise MeaningError("Say what the piece is larger or smaller than.")
        return formula

    return replace(phrase, determiner=checked)


grammar.add("NounPhrase", "(a|some) (larger|smaller) Noun", lambda n: _first_of_two(NounPhrase(determiners.a, n, "a")))
grammar.add("NounPhrase", "no (larger|smaller) Noun", lambda n: _first_of_two(NounPhrase(determiners.none, n, "no")))

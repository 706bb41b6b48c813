"""Words for direction and distance: "the same way", "tip to tip", "closest", "between", "in a line"."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.relations import add_ways, back, one_of, with_object
from companion.rules.english.meaning import WHICH, describe, different
from companion.rules.english.number_tests import bounded, limited
from companion.rules.english.phrases import (
    Clause,
    Determiner,
    Form,
    Noun,
    NounPhrase,
    Pair,
    Predicate,
    Ratio,
    RelationPhrase,
    Scope,
    Test,
)
from companion.rules.english.references import Group
from companion.rules.errors import MeaningError
from companion.rules.logic import TRUE, Formula, Is, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import compare, conj, exists, multi_rel, negate, rel, tally
from companion.rules.pyramids import space_words as words
from companion.rules.pyramids.english.placement import by
from companion.rules.pyramids.space_phrases import listed_pieces
from companion.rules.pyramids.words import STACK

grammar = Grammar()
_ONLY_PIECES = "Say which pieces are meant, as in “a red is closer to a blue than to a green”."


def _pieces(*variables: Var) -> None:
    if any(var.sort is not PIECE for var in variables):
        raise MeaningError(_ONLY_PIECES)


def _applied(
    scope: Scope,
    host: Var | None,
    phrases: Sequence[NounPhrase],
    holds: Callable[..., Formula],
    chosen: tuple[Var, ...] = (),
) -> Formula:
    """What `holds` of a thing from each phrase in turn. "Every piece" leaves out the host and those chosen before."""
    if not phrases:
        return holds(*chosen)
    phrase, *later = phrases
    if phrase.kind == "all":
        taken = [*([host] if host else []), *chosen]
        tests = (*phrase.noun.tests, lambda _, var: conj(*(different(var, other) for other in taken)))
        phrase = replace(phrase, noun=replace(phrase.noun, tests=tests))
    rest = Predicate(each=lambda inner, var: _applied(inner, host, later, holds, (*chosen, var)), role="object")
    return phrase.apply(replace(scope, host=host), rest)


def _add_place(pattern: str, make: Callable[..., Predicate | None]) -> None:
    """Adds words that can follow "is" or a noun, and also "lies", "stands" or "sits"."""

    def after_verb(form: Form, *values: object) -> Predicate | None:
        said = make(*values)
        return said and replace(said, form=form)

    grammar.add("Complement", pattern, make)
    grammar.add("Verbal", f"(Lie|Sit|Stand) ({pattern})", after_verb)


# Directions and tips.

_SAME, _OPPOSITE, _SQUARE, _TIPS = map(by, (words.SAME_WAY, words.OPPOSITE_WAYS, words.RIGHT_ANGLES, words.TIP_TO_TIP))


grammar.add("Heading", "Point|pointed", lambda form: form or "other")
grammar.add("Square", "at right angles")
grammar.add("Square", "at Number [degrees]", lambda degrees: degrees == 90 or None)


def _mutual(holds: Pair, alike: bool) -> Callable[..., Predicate]:
    """Pieces that are `alike` are so two by two, as with a colour. Otherwise one partner each may be enough."""
    return lambda verb=None, *_: Predicate(pair=holds, form=verb or "other", compares=alike, generic=alike)


# Each pattern's first Symbol that is a verb gives the form.
grammar.add("Aligned", "Heading the same way", _mutual(_SAME, alike=True))
grammar.add("Aligned", "Heading opposite ways", _mutual(_OPPOSITE, alike=True))
grammar.add("Aligned", "Heading different ways", _mutual(by(words.DIFFERENT_WAYS), alike=True))
grammar.add("Aligned", "[Lie] parallel", _mutual(by(words.PARALLEL), alike=True))
grammar.add("Relating", "Aligned")
grammar.add("Relating", "[Lie|Point] Square", _mutual(_SQUARE, alike=False))
grammar.add("Relating", "[Lie] tip to tip", _mutual(_TIPS, alike=False))
_WAYS = {
    "Heading the same way as": _SAME,
    "Heading the opposite way to": _OPPOSITE,
    "Heading in a different way to": by(words.DIFFERENT_WAYS),
    "[Lie] parallel (to|with)": by(words.PARALLEL),
    "[Lie|Point] Square (to|with)": _SQUARE,
    "[Lie] tip to tip with": _TIPS,
    "among the pieces closest to": by(words.CLOSEST),
    "among the pieces furthest from": by(words.FURTHEST),
    "Have as a closest piece": back(by(words.CLOSEST)),
    "Have as a furthest piece": back(by(words.FURTHEST)),
    "in a closest pair with": by(words.CLOSEST_PAIR),
    "in a furthest pair with": by(words.FURTHEST_PAIR),
}
add_ways(grammar, _WAYS)


@grammar.rule("Clause", "NounPhrase [is|are] Aligned")
def _so_many_aligned(subject: NounPhrase, said: Predicate) -> Clause | None:
    """Interprets "exactly two pieces point the same way", as two that each have a partner."""
    counts = subject.kind == "number" and subject.op not in (None, ">=", ">")
    return Clause(lambda scope: subject.apply(scope, replace(said, compares=False))) if counts else None


# Distances. `near` is True for closer and closest, and False for further and furthest.

grammar.words("Nearest", {"closest": True, "furthest [away]": False})
grammar.words("Nearer", {"closer": True, "further [away]": False})


def _nearer(near: bool, one: tuple[Var, Var], other: tuple[Var, Var]) -> Formula:
    _pieces(*one, *other)
    return words.closer(one, other) if near else words.closer(other, one)


def _extreme(near: bool) -> Pair:
    def holds(scope: Scope, piece: Var, anchor: Var) -> Formula:
        _pieces(piece, anchor)
        if scope.within(piece) == TRUE:
            return rel(words.CLOSEST if near else words.FURTHEST, piece, anchor)
        return _unrivalled(scope, near, Noun(), piece, anchor)

    return holds


def _unrivalled(scope: Scope, near: bool, noun: Noun, piece: Var, anchor: Var) -> Formula:
    """That no other piece that fits a noun is nearer to the anchor, or further."""
    rival = scope.fresh(PIECE, noun)
    beats = _nearer(near, (anchor, rival), (anchor, piece))
    return conj(different(piece, anchor), negate(exists(rival, conj(describe(scope, noun, rival), beats))))


@grammar.rule("Copular", "Be [the] Nearest (to|from) Objects")
def _is_nearest(form: Form, near: bool, others: NounPhrase) -> Predicate:
    question = f"Which is the {'closest' if near else 'furthest'} piece, and which is it measured from?"
    return with_object(RelationPhrase(one_of(question, _extreme(near), back(_extreme(near))), form), others)


def _nearest_to(scope: Scope, determiner: Determiner, near: bool, noun: Noun, anchor: Var, said: Predicate) -> Formula:
    def test(inner: Scope, piece: Var) -> Formula:
        return _unrivalled(inner, near, noun, piece, anchor) if noun.tests else _extreme(near)(inner, piece, anchor)

    return determiner(scope, replace(noun, tests=(*noun.tests, test), modified=True), said)


@grammar.rule("NounPhrase", "Picking Nearest Neighbour (to|from|of) NounPhrase")
def _nearest_of(determiner: Determiner, near: bool, noun: Noun, anchors: NounPhrase) -> NounPhrase | None:
    """Interprets "the piece closest to each red", choosing the red first."""

    def each_anchor(scope: Scope, _: Noun, said: Predicate) -> Formula:
        def found(inner: Scope, anchor: Var) -> Formula:
            return _nearest_to(replace(inner, host=scope.host), determiner, near, noun, anchor, said)

        # "The piece closest to a red is blue" may be about every red, and "every piece closest to a red" is.
        general = (
            anchors.determiner is determiners.a and said.role == "subject" and determiner is not determiners.indefinite
        )
        if general and (
            determiner is determiners.generic or scope.either("Measured from some such piece, or from each?")
        ):
            return determiners.universal(replace(scope, host=None), anchors.noun, Predicate(each=found))
        return anchors.apply(replace(scope, host=None), Predicate(each=found, law=said.law))

    fits = noun.sort is PIECE and noun.measure == "count" and not noun.beats and anchors.kind != "koan"
    return NounPhrase(each_anchor, replace(noun, open=True), "other") if fits else None


grammar.words("Picking", {"the": determiners.the, "a": determiners.indefinite, "every": determiners.generic})
grammar.add("Neighbour", "Core|Proform")


@grammar.rule("NounPhrase", "its Nearest Neighbour")
def _its_nearest(near: bool, noun: Noun) -> NounPhrase | None:
    def determiner(scope: Scope, noun: Noun, said: Predicate) -> Formula:
        if not (known := [var for var in scope.known if var.sort is PIECE]):
            raise MeaningError("Say which piece “its” means.")
        return _nearest_to(scope, determiners.the, near, noun, scope.choose(WHICH, *known), said)

    return NounPhrase(determiner, noun, "other") if noun.sort is PIECE and noun.measure == "count" else None


@grammar.rule("Verbal", "Have Counts Nearest Neighbour")
def _has_nearest(form: Form, test: Test, near: bool, noun: Noun) -> Predicate | None:
    def each(scope: Scope, var: Var) -> Formula:
        return _nearest_to(scope, determiners.counting(test), near, noun, var, determiners.ANYTHING)

    return Predicate(each=each, form=form) if noun.sort is PIECE and noun.measure == "count" else None


@grammar.rule("NounPhrase", "the Nearest pair of pieces")
def _extreme_pair(near: bool) -> NounPhrase:
    link = words.CLOSEST_PAIR if near else words.FURTHEST_PAIR

    def determiner(scope: Scope, noun: Noun, said: Predicate) -> Formula:
        if said.role != "subject" or scope.within(scope.fresh()) != TRUE:
            raise MeaningError
        every = scope.either("Several pairs may tie: some such pair, or every one?")
        return determiners.several(scope, noun, said, universal=every)

    return NounPhrase(determiner, Noun(plural=True, mutual=Predicate(pair=lambda _, a, b: rel(link, a, b))), "other")


def _comparing(near: bool, phrases: Sequence[NounPhrase], pairs: Callable[..., tuple[Var, ...]]) -> Predicate | None:
    """`pairs` makes the two pairs whose gaps are compared, of the subject and a piece from each phrase."""

    def each(scope: Scope, var: Var) -> Formula:
        def holds(*others: Var) -> Formula:
            a, b, c, d = pairs(var, *others)
            return _nearer(near, (a, b), (c, d))

        # After "than", "any" means every.
        first, *rivals = phrases
        every = replace(rivals[0], determiner=determiners.universal, kind="all")
        if rivals[0].determiner is determiners.any_ and not (scope.denied and scope.either("Any one, or all?")):
            rivals[0] = every
        return _applied(scope, var, (first, *rivals), holds)

    plain = all(phrase.kind not in ("koan", "no") and not phrase.parts for phrase in phrases)
    return Predicate(each=each, open=True) if plain else None


_add_place(
    "Nearer (to|from) NounPhrase than [it is] (to|from) NounPhrase",
    lambda near, *phrases: _comparing(near, phrases, lambda own, first, second: (own, first, own, second)),
)
_add_place(
    "Nearer (to|from) NounPhrase than NounPhrase (is|are)",
    lambda near, *phrases: _comparing(near, phrases, lambda own, first, second: (own, first, second, first)),
)
_add_place(
    "Nearer (to|from) NounPhrase than NounPhrase (is|are) (to|from) NounPhrase",
    lambda near, *phrases: None if phrases[1].kind == "it" else _comparing(near, phrases, lambda *pieces: pieces),
)


# Between, and in a line.


def _is_between(scope: Scope, *things: Var) -> Formula:
    """A stack is between two things, or at an end, if one of its pieces is."""
    for place, thing in enumerate(things):
        if thing.sort is not PIECE:
            if not thing.sort.is_structure:
                raise MeaningError
            piece = scope.fresh()
            inner = _is_between(scope, *things[:place], piece, *things[place + 1 :])
            return exists(piece, conj(Group.of(thing).has(piece), inner))
    return multi_rel(words.BETWEEN, *things)


def _between(first: NounPhrase, second: NounPhrase) -> Predicate | None:
    def each(scope: Scope, var: Var) -> Formula:
        return _applied(scope, var, (first, second), lambda a, b: _is_between(scope, var, a, b))

    plain = all(
        phrase.kind in ("a", "the", "pronoun", "it") or (phrase.kind == "bare" and phrase.noun.headless)
        for phrase in (first, second)
    )
    return Predicate(each=each, open=True) if plain else None


def _between_two(_: object, noun: Noun) -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        ends = Predicate(pair=lambda inner, a, b: _is_between(inner, var, a, b), role="object")
        return determiners.several(replace(scope, host=None), replace(noun, other=False), ends)

    return Predicate(each=each, open=True)


_add_place("[directly|somewhere] [in] between NounPhrase and NounPhrase", _between)
_add_place("[directly|somewhere] [in] between ([any] Two|a pair of) Plural", _between_two)

grammar.add("InLine", "in a line")
grammar.add("Lining", "[Lie|Sit|Stand] InLine", lambda verb, *_: verb or "other")
grammar.add("AreInLine", "(is|are) [all] InLine|Lining")


def _all_in_line(scope: Scope, group: Group) -> Formula:
    piece = scope.fresh()
    if listed := listed_pieces(piece, group.has(piece)):
        return _each_in_line(scope, *listed)
    count = tally("count", piece, conj(scope.within(piece), group.has(piece)))
    lined = scope.fresh()
    return compare("=", tally("line", lined, conj(scope.within(lined), group.has(lined))), count)


def _each_in_line(scope: Scope, *pieces: Var) -> Formula:
    """That these are different pieces, and in a line."""
    _pieces(*pieces)
    if len(pieces) < 3:
        raise MeaningError("Any two pieces are in a line; name three or more.")
    piece = scope.fresh()
    return compare(">=", tally("line", piece, Group.of(*pieces).has(piece)), len(pieces))


grammar.add("Relating", "Lining", lambda form: Predicate(whole=_all_in_line, form=form, collective=True, generic=True))
_add_place(
    "InLine with NounPhrase and NounPhrase",
    lambda _, *phrases: Predicate(
        each=lambda scope, var: _applied(scope, var, phrases, lambda *ends: _each_in_line(scope, var, *ends)), open=True
    ),
)


@grammar.rule("NounPhrase", "Counts Noun InLine")
def _counted_line(test: Test, noun: Noun, _: object = None) -> NounPhrase | None:
    """Interprets "three reds in a line" as at least three, since a longer line has three in it too."""

    def determiner(scope: Scope, noun: Noun, said: Predicate) -> Formula:
        aspect, alike = (noun.mutual and noun.mutual.likeness) or (None, False)
        if said.role != "presence" or noun.parts or (noun.mutual and not (alike and test.op != "=")):
            raise MeaningError("Say it as in “at least three red pieces are in a line”.")
        piece, body = determiners.matching(scope, replace(noun, mutual=None), said)
        check = bounded(">=", test) if test.bare else test
        if aspect is None:
            return check.check(scope, Ratio(tally("line", piece, body)))
        value = scope.fresh(aspect)
        passes = check.check(scope, Ratio(tally("line", piece, conj(body, Group.of(value).has(piece)))))
        return exists(value, passes) if check.op in (">=", ">") else negate(exists(value, negate(passes)))

    plain = noun.sort is PIECE and noun.measure == "count" and not test.share
    whole = test.limit and isinstance(test.limit.top, int) and test.limit.bottom == 1
    return NounPhrase(determiner, noun, "number", op=test.op) if plain and whole else None


@grammar.rule("NounPhrase", "no Number Noun InLine")
def _no_line(count: int, noun: Noun, _: object) -> NounPhrase | None:
    return _counted_line(limited("<", count), noun)


def _listed_in_line(subject: NounPhrase, negated: bool) -> Clause | None:
    """Interprets "a red, a blue and a green are in a line"."""

    def truth(scope: Scope) -> Formula:
        def holds(*pieces: Var) -> Formula:
            return negate(_each_in_line(scope, *pieces)) if negated else _each_in_line(scope, *pieces)

        return _applied(scope, None, subject.parts, holds)

    single = ("pronoun",) if negated else ("a", "pronoun")
    fits = subject.connective == "and" and all(part.kind in single and not part.noun.plural for part in subject.parts)
    return Clause(truth) if fits else None


grammar.add("Clause", "Holdings AreInLine", lambda subject, _: _listed_in_line(subject, negated=False))
grammar.add("Clause", "Holdings are not InLine", lambda subject, _: _listed_in_line(subject, negated=True))


# How a stack's sizes run.

grammar.verbs("Get")
grammar.words("Sizing", {"[strictly] smaller": "smaller", "[strictly] larger": "larger"})
grammar.words("Steps", {"at each step": True, "at some step": False})
grammar.words("Rising", {"going up": True, "going down": False})


@grammar.rule("Relating", "[Get] Sizing [Steps] Rising")
def _sizes_run(form: Form | None, size: str, every: bool | None, rising: bool) -> Predicate:
    """After "no" or "never", "gets larger" may be about any one step."""
    size = size if rising else "larger" if size == "smaller" else "smaller"

    def each(scope: Scope, var: Var) -> Formula:
        if var.sort is not STACK:
            raise MeaningError("Say which stack gets smaller or larger, as in “every stack gets smaller going up”.")
        unsaid = every is None and scope.denied and scope.either("At every step, or at any one step?")
        return Is(words.GOING_UP[size, every is not False and not unsaid], var)

    return Predicate(each=each, form=form or "other", generic=True)

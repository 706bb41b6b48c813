"""What a koan, stack, colour or piece has: "contains a red", "is worth 5 pips", "appears twice", "consists of"."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import only
from companion.rules.english.meaning import belongs, describe, different, in_form, is_in, opposite, presence
from companion.rules.english.number_tests import resolved
from companion.rules.english.phrases import Each, Form, Noun, NounPhrase, Predicate, Ratio, Scope, Test
from companion.rules.english.references import KOAN, Group, follow, introduced
from companion.rules.errors import MeaningError
from companion.rules.logic import Formula, Measure, Rel, Var, free_vars
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import compare, conj, disj, negate, rebuild

grammar = Grammar()


def leaves(phrase: NounPhrase) -> Iterator[NounPhrase]:
    if phrase.parts:
        for part in phrase.parts:
            yield from leaves(part)
    else:
        yield phrase


def having(phrase: NounPhrase, *, exact: bool = False, contains: bool = False) -> Predicate:
    """Interprets "has". A piece has only pips, or pieces that are somehow placed by it: "has a small on top"."""
    nouns = [leaf.noun for leaf in leaves(phrase)]
    weighs = all(noun.measure == "weight" for noun in nouns)
    plain = any(noun.sort is not PIECE and noun.sort.gathers for noun in nouns)
    attached = any(not noun.sort.gathers for noun in nouns)

    def held(scope: Scope, group: Group) -> Formula:
        inner = replace(scope, holder=group.var, host=None, bound_op=scope.bound_op or ("=" if exact else None))
        return phrase.apply(inner, presence(group))

    def each(scope: Scope, var: Var) -> Formula:
        if weighs:
            return held(scope, Group.of(var))
        if plain or (var.sort is not PIECE and not var.sort.gathers):
            raise MeaningError
        formula = scope.language.holding(replace(scope, host=var, holder=var), phrase, var)
        if var in free_vars(formula):
            return formula
        if not contains:
            raise MeaningError("Say where those pieces are, as in “has a small on top of it”.")
        within = Predicate(each=lambda inner, other: inner.language.inside(inner, other, var), role="object")
        return phrase.apply(replace(scope, host=var), within)

    def whole(scope: Scope, group: Group) -> Formula:
        if group is not KOAN and group.var is None and attached:
            return _between_them(scope, group, each)
        return held(scope, group)

    counted = attached and any(
        leaf.kind == "number" and (leaf.noun.plural or leaf.op != ">=") for leaf in leaves(phrase)
    )
    spreads: Literal["always", "maybe"] | None = None if weighs else "maybe" if counted else "always"
    said = Predicate(each=None if plain else each, whole=whole, open=True, generic=True, spreads=spreads)
    return replace(said, limits=phrase.is_limit)


def _between_them(scope: Scope, group: Group, each: Each) -> Formula:
    """That some nodes have so many arrows in all."""
    one = scope.fresh()

    def any_of_them(atom: Formula) -> Formula:
        if one not in free_vars(atom):
            return atom
        if not isinstance(atom, Rel) or atom.a != one or atom.b.sort.gathers:
            raise MeaningError
        found = scope.some(lambda piece: conj(group.has(piece), Rel(atom.link, piece, atom.b)))
        return found if atom.positive else negate(found)

    return rebuild(each(scope, one), {}, atom=any_of_them)


def consists_of(scope: Scope, group: Group, phrase: NounPhrase, *, exact: bool = True) -> Formula:
    """That a group has these things and no other pieces."""
    parts = list(leaves(phrase))
    language = scope.language
    if any(part.noun.sort in language.overlapping for part in parts) or (
        group.var and group.var.sort in language.indivisible
    ):
        raise MeaningError
    inner = replace(scope, holder=group.var, host=None)
    if phrase.connective not in (None, "and") and any(part.kind != "bare" for part in parts):
        if phrase.connective != "or":
            raise MeaningError
        return disj(*(consists_of(scope, group, part, exact=exact) for part in phrase.parts))
    if all(part.kind == "a" and not part.noun.plural and not part.noun.sort.values for part in parts):
        formula = phrase.apply(inner, presence(group))
        found = [var for var in introduced(formula) if var in scope.run.nouns]
        if len(found) < len(parts):
            raise MeaningError("Say what it consists of more plainly, as in “exactly 2 pieces, and both are red”.")
        apart = conj(*(different(a, b) for index, a in enumerate(found) for b in found[:index]))
        covered = scope.each(group.has, lambda piece: disj(*(Group.of(var).has(piece) for var in found)))
        return follow(formula, conj(apart, covered))
    if any(part.kind not in ("a", "bare", "number", "all", "other") for part in parts):
        raise MeaningError

    def fits(piece: Var, noun: Noun) -> Formula:
        if noun.sort is PIECE:
            return describe(scope, replace(noun, mutual=None), piece)
        return belongs(scope, noun, piece)

    covered = scope.each(group.has, lambda piece: disj(*(fits(piece, part.noun) for part in parts)))
    if all(part.kind == "bare" and not part.noun.mutual for part in parts):
        return covered
    inner = replace(inner, sole=True, bound_op=scope.bound_op or ("=" if exact else None))
    return conj(phrase.apply(inner, presence(group)), covered)


grammar.verbs("Contain Use Come Lack Consist Total Carry Appear")


def _is_quantity(phrase: NounPhrase) -> bool:
    return all(leaf.noun.measure == "weight" or leaf.share for leaf in leaves(phrase))


grammar.add("Verbal", "(Have|Use) Holdings", lambda form, phrase: in_form(form, having(phrase)))
grammar.add("Verbal", "Contain Holdings", lambda form, phrase: in_form(form, having(phrase, contains=True)))


@grammar.rule("Verbal", "Lack Holdings")
def _lacking(form: Form, phrase: NounPhrase) -> Predicate | None:
    """Interprets "lacks a colour" as some absent colour, but "lacks a red" as no red at all."""
    if phrase.noun.sort.values and not phrase.parts:
        absent = replace(phrase, noun=replace(phrase.noun, in_play=True))
        return Predicate(whole=lambda scope, group: absent.apply(scope, opposite(presence(group))), form=form)
    return None if phrase.connective == "and" or phrase.noun.parts else in_form(form, opposite(having(phrase)))


@grammar.rule("Verbal", "Come in Objects")
def _comes_in(form: Form, phrase: NounPhrase) -> Predicate | None:
    return in_form(form, having(phrase, exact=True)) if all(leaf.noun.sort.values for leaf in leaves(phrase)) else None


@grammar.rule("Verbal", "Total Objects")
def _totals(form: Form, phrase: NounPhrase) -> Predicate | None:
    total = replace(having(phrase, exact=not phrase.share), form=form, collective=True)
    return total if _is_quantity(phrase) else None


@grammar.rule("Verbal", "Carry Objects")
def _carries(form: Form, phrase: NounPhrase) -> Predicate | None:
    return in_form(form, having(phrase)) if _is_quantity(phrase) else None


@grammar.rule("Complement", "worth Objects")
def _worth(phrase: NounPhrase) -> Predicate | None:
    return having(phrase, exact=not phrase.share) if _is_quantity(phrase) else None


def sized(test: Test, measure: Measure = "count", *, exact: bool = False) -> Predicate:
    """That a group has so many pieces or pips."""

    def whole(scope: Scope, group: Group) -> Formula:
        return (test if exact else resolved(scope, test)).check(scope, Ratio(scope.size(group, measure)))

    each = (lambda scope, var: whole(scope, Group.of(var))) if measure == "weight" else None
    return Predicate(each=each, whole=whole, generic=True, limits=test.op not in (">=", ">"))


grammar.add("Complement", "worth Counts", lambda test: None if test.share else sized(test, "weight", exact=True))
grammar.add("Complement", "Counts tall", sized)
grammar.add("Complement", "of height Counts", lambda test: sized(test, exact=True))
grammar.add("Complement", "NumberKind in number", sized)


@grammar.rule("Attributive", "Counts (piece|high)")
def _so_high(test: Test) -> Predicate | None:
    return sized(test, exact=True) if test.bare and test.limit != Ratio(1) else None


@grammar.rule("Verbal", "Consist of Holdings")
def _consists(form: Form, phrase: NounPhrase) -> Predicate | None:
    return Predicate(whole=lambda scope, group: consists_of(scope, group, phrase), form=form, open=True, limits=True)


@grammar.rule("Verbal", "(Have|Contain|Use) only Holdings")
def _has_only(form: Form, phrase: NounPhrase) -> Predicate | None:
    return _consists(form, phrase) if all(leaf.kind == "a" for leaf in leaves(phrase)) else None


@grammar.rule("Nominal", "only Objects")
def _is_just(phrase: NounPhrase) -> Predicate | None:
    return _is_a(phrase) if all(leaf.kind == "a" for leaf in leaves(phrase)) else None


@grammar.rule("Nominal", "Objects")
def _is_a(phrase: NounPhrase) -> Predicate | None:
    """Interprets what follows "is": "a small red", "the largest", "half of the pieces", "exactly two colours"."""
    parts = list(leaves(phrase))
    if all(part.share for part in parts):
        return having(phrase)
    if all(part.noun.sort.values and part.kind == "number" for part in parts):
        return None if phrase.noun.plural is False and phrase.op is None else having(phrase, exact=True)
    nouns = [part.noun for part in parts]
    if any(part.elided or part.noun.sort.values or part.noun.measure != "count" for part in parts):
        return None
    if any(part.kind == "bare" and not part.noun.plural for part in parts):
        return None

    def each(scope: Scope, var: Var) -> Formula:
        fits = disj(*(describe(scope, noun, var) for noun in nouns))
        if any(noun.sort.gathers != var.sort.gathers for noun in nouns):
            raise MeaningError
        return fits

    def whole(scope: Scope, group: Group) -> Formula:
        return consists_of(scope, group, phrase)

    single = phrase.connective in (None, "or") and all(noun.sort is PIECE or not noun.sort.gathers for noun in nouns)
    if phrase.kind == "the":
        return Predicate(each=each, open=True) if single and phrase.noun.beats else None
    if phrase.determiner is only:
        return Predicate(whole=having(phrase).whole, open=True)
    if any(part.kind not in ("a", "bare", "number") for part in parts):
        return None
    if single and all(part.kind != "number" for part in parts):
        return Predicate(each=each, whole=whole, collective=False, generic=True, open=True)
    return Predicate(whole=whole, open=True)


@grammar.rule("Complement", "among the Noun")
def _among(noun: Noun) -> Predicate | None:
    fits = noun.beats and (noun.sort is PIECE or noun.sort.is_structure)
    return Predicate(each=lambda scope, var: describe(scope, noun, var), open=True, generic=True) if fits else None


@grammar.rule("Nominal", "the only Noun")
def _the_only(noun: Noun) -> Predicate | None:
    if noun.sort is not PIECE:
        return None

    def whole(scope: Scope, group: Group) -> Formula:
        return scope.each(lambda piece: describe(scope, noun, piece), group.has)

    if noun.plural:
        return Predicate(whole=whole, open=True)
    return Predicate(each=lambda scope, var: conj(describe(scope, noun, var), whole(scope, Group.of(var))), open=True)


grammar.words("Often", {"once": 1, "twice": 2, "thrice": 3})
grammar.add("Times", "Counts (times|time)")

_PRESENT = Predicate(
    each=lambda scope, var: is_in(scope, KOAN, var),
    whole=lambda scope, group: compare(">=", scope.size(group), 1),
    role="presence",
    collective=False,
)
_ABSENT = Predicate(whole=lambda scope, group: compare("=", scope.size(group), 0), generic=True, collective=False)


@grammar.rule("Verbal", "Appear [Times]")
def _often(form: Form, test: Test | None) -> Predicate:
    return in_form(form, _PRESENT if test is None else replace(sized(test), collective=False))


grammar.words("Complement", {"missing": _ABSENT})
grammar.words("Attributive", {"missing": _ABSENT})

"""Comparing numbers of pieces or pips: "more reds than blues", "yellow beats blue by 2 pips", "as many as"."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import how_many
from companion.rules.english.grammar.amounts import PIECES_OR_PIPS, margin
from companion.rules.english.grammar.nouns import PIPS
from companion.rules.english.grammar.pronouns import owner
from companion.rules.english.meaning import IN_KOAN, about_all, describe, presence
from companion.rules.english.number_tests import compare_ratios, resolved
from companion.rules.english.phrases import (
    Clause,
    Form,
    Noun,
    NounPhrase,
    Predicate,
    Ratio,
    RelationPhrase,
    Scope,
    Test,
)
from companion.rules.english.references import KOAN, Group, Topic
from companion.rules.errors import MeaningError
from companion.rules.logic import Comparison, Formula, Is, Sort, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import calculate, conj

grammar = Grammar()

#: How a first quantity stands to a second.
Comparer: TypeAlias = Callable[[Scope, Ratio, Ratio], Formula]


def comparing(op: Comparison, times: Ratio | None = None) -> Comparer:
    def relation(scope: Scope, a: Ratio, b: Ratio) -> Formula:
        if times:
            b = Ratio(calculate("*", times.top, b.top), calculate("*", times.bottom, b.bottom), b.defined)
        return compare_ratios(op, a, b)

    return relation


def by_margin(test: Test | None, direction: int) -> Comparer:
    if test is None:
        return comparing(">" if direction > 0 else "<")
    return lambda scope, a, b: margin(scope, resolved(scope, test), *(a, b)[::direction])


grammar.words("MoreOrFewer", {"more": 1, "fewer": -1})
grammar.add("More", "[strictly] [Counts] MoreOrFewer", by_margin)
grammar.words(
    "More", {"no more": comparing("<="), "no fewer": comparing(">="), "a different number of": comparing("!=")}
)
grammar.add("Multiple", "Multiplier|Number times", lambda times: times if isinstance(times, Ratio) else Ratio(times))
grammar.add("AsMany", "[Bound] [Multiple] as (many|much)", lambda op, times: comparing(op or "=", times))
grammar.add("Equally", "the same number of")
grammar.words("AsMany", {"Equally": comparing("="), "not as many": comparing("<")})


def _second(scope: Scope, first: Noun, second: Noun) -> Noun:
    """What the second noun leaves unsaid: "more red pips than blue", "more large reds than small ones"."""
    if first.measure == "weight" and second.headless and second.measure == "count":
        weighed = not second.plural or not scope.either(PIECES_OR_PIPS)
        return replace(second, measure="weight" if weighed else "count")
    own = {trait.family for trait in second.traits}
    unsaid = [trait for trait in first.traits if trait.family not in own]
    elliptical = first.headless if second.proform else second.headless and not second.plural and first.plural
    if unsaid and len(unsaid) < len(first.traits) and elliptical and not scope.either("Of the same kind?"):
        return replace(second, tests=(*second.tests, lambda _, var: conj(*(Is(trait, var) for trait in unsaid))))
    return second


@grammar.rule("NounPhrase", "More Noun (than|from) [of] Noun")
@grammar.rule("NounPhrase", "AsMany Noun as [of] Noun")
def _compared(relation: Comparer, first: Noun, second: Noun) -> NounPhrase:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        # In "reds have more pips than blues", the blues are rivals of the reds, not something that they have.
        unlike = not noun.tests or (noun.sort.gathers != second.sort.gathers and not second.kin)
        if predicate.role == "presence" and second.tests and unlike and predicate is not IN_KOAN:
            raise MeaningError

        def against(rival: Noun) -> Formula:
            sides = (replace(noun, parts=()), replace(_second(scope, noun, rival), parts=()))
            return relation(scope, *(Ratio(how_many(scope, side, predicate)) for side in sides))

        apart = second.options and scope.either("Counted together, or each?")
        return conj(*map(against, second.options if apart else [second]))

    return NounPhrase(determiner, first, "other")


grammar.words("Possessor", {"there (are|is)|the koan has": lambda scope: KOAN, "it has": owner})


@grammar.rule("NounPhrase", "More Noun than Possessor Noun|AsMany Noun as Possessor Noun")
def _as_it_has(relation: Comparer, first: Noun, whose: Callable[[Scope], Group], second: Noun) -> NounPhrase:
    """Interprets "as many pieces as it has pips", "more reds than there are blues"."""

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        other = how_many(replace(scope, host=None), _second(scope, noun, second), presence(whose(scope)))
        return relation(scope, Ratio(how_many(scope, noun, predicate)), Ratio(other))

    return NounPhrase(determiner, first, "other")


grammar.add("Otherwise", "Complement")


@grammar.rule("Relating", "Way More Noun than it [is|'s] Way|Way AsMany Noun as it [is|'s] Way")
def _more_ways(first: RelationPhrase, relation: Comparer, noun: Noun, second: RelationPhrase) -> Predicate:
    """Interprets "points at more pieces than it touches"."""

    def each(scope: Scope, var: Var) -> Formula:
        def reached(way: RelationPhrase) -> Ratio:
            related = Predicate(each=lambda inner, other: way.holds(inner, var, other), role="object")
            return Ratio(how_many(replace(scope, host=var), noun, related))

        return relation(scope, reached(first), reached(second))

    return Predicate(each=each, form=first.form)


@grammar.rule("NounPhrase", "Equally Noun")
def _equal_numbers(_: object, noun: Noun) -> NounPhrase | None:
    """Interprets "equal numbers of reds and blues"."""

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        first, *rest = (Ratio(how_many(scope, part, predicate)) for part in noun.parts)
        return conj(*(compare_ratios("=", first, other) for other in rest))

    return NounPhrase(determiner, noun, "other") if noun.parts else None


@grammar.rule("NounPhrase", "different numbers of Noun")
def _unequal_numbers(noun: Noun) -> NounPhrase | None:
    return _compared(comparing("!="), *noun.parts) if len(noun.parts) == 2 else None


@grammar.rule("NounPhrase", "Equally [Noun (of|in)] (each|every) Aspect")
def _equal_for_each(_: object, noun: Noun | None, aspect: Sort) -> NounPhrase:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        if predicate is not IN_KOAN:
            raise MeaningError
        return determiners.generic(scope, Noun(aspect, plural=True), _mutual(comparing("="), noun))

    return NounPhrase(determiner, noun or Noun(plural=True), "other")


def _tally(scope: Scope, noun: Noun | None, group: Group) -> Ratio:
    noun = noun or scope.choose(PIECES_OR_PIPS, Noun(), PIPS)
    return Ratio(how_many(scope, noun, presence(group)))


def rivalry(relation: Comparer, noun: Noun | None, rivals: NounPhrase, form: Form = "other") -> Predicate:
    """That a group has more of something than its rivals have."""

    def whole(scope: Scope, group: Group) -> Formula:
        if group is KOAN:
            raise MeaningError

        def versus(inner: Scope, rival: Group) -> Formula:
            return relation(inner, _tally(inner, noun, group), _tally(inner, noun, rival))

        single = (lambda inner, var: versus(inner, Group.of(var))) if noun is PIPS and group.members else None
        own = () if group.var or group.members else (Topic(group, len(scope.bound)),)
        inner = replace(scope, host=group.var or next(iter(group.members), None), topics=own)
        return rivals.apply(inner, Predicate(each=single, whole=versus, role="rival"))

    weighs = noun is not None and noun.measure == "weight"
    each = (lambda scope, var: whole(scope, Group.of(var))) if weighs else None
    return Predicate(each=each, whole=whole, form=form, generic=True, open=True, object=rivals, contest=True)


def _mutual(relation: Comparer, noun: Noun | None, form: Form = "other") -> Predicate:
    def versus(scope: Scope, a: Group, b: Group) -> Formula:
        return relation(scope, _tally(scope, noun, a), _tally(scope, noun, b))

    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        if a.sort is PIECE and (noun is None or noun.measure == "count"):
            raise MeaningError
        return versus(scope, Group.of(a), Group.of(b))

    return Predicate(pair=pair, versus=versus, form=form, compares=True, generic=True)


grammar.verbs("Outnumber Beat Outweigh Tie")
grammar.words("Unit", {"pip|pips": PIPS, "piece|pieces": Noun()})
grammar.add("Margin", "by Counts [Unit]", lambda test, unit: (test, unit))
grammar.add("Margin", "(in|on|by) Unit", lambda unit: (None, unit))


def _contest(default: Noun | None, direction: int) -> Callable[..., Predicate]:
    def action(form: Form | None, rivals: NounPhrase, by: tuple[Test | None, Noun | None] | None) -> Predicate:
        test, unit = by or (None, None)
        return rivalry(by_margin(test, direction), unit or default, rivals, form or "other")

    return action


grammar.add("Rivals", "Objects")
grammar.add("Verbal", "Outnumber Rivals [Margin]", _contest(Noun(), 1))
grammar.add("Verbal", "Beat Rivals [Margin]", _contest(None, 1))
grammar.add("Verbal", "Outweigh Rivals [Margin]", _contest(PIPS, 1))
grammar.add("Complement", "outnumbered by Rivals [Margin]", partial(_contest(Noun(), -1), "other"))


grammar.add("Tied", "Tie|tied", lambda form: form or "other")
grammar.add("Basis", "(in|on|for) Unit")
grammar.add(
    "Relating", "Tied with Rivals [Basis]", lambda form, rivals, unit: rivalry(comparing("="), unit, rivals, form)
)
grammar.add("Relating", "Tied [Basis]", lambda form, unit: _mutual(comparing("="), unit, form))


@grammar.rule("Rivals", "Objects combined")
def _combined(phrase: NounPhrase) -> NounPhrase | None:
    """Takes rivals together. "All the other colours combined" are the other pieces."""
    if phrase.noun.sort.values and phrase.noun.other:
        return NounPhrase(determiners.generic, Noun(plural=True, other=True), "the")
    together = phrase.determiner
    return replace(phrase, determiner=lambda s, noun, said: together(s, noun, replace(said, collective=True)))


@grammar.rule("Verbal", "(Have|Contain|Carry|Total|Come in) (More Noun than|AsMany Noun as) Rivals [do|does|has|have]")
def _has_more(form: Form, relation: Comparer, noun: Noun, rivals: NounPhrase) -> Predicate | None:
    """Interprets "has more than blues". After a kind of piece, the blues are a rival, not something that it has."""
    rival = rivals.kind != "bare" or not noun.tests
    return rivalry(relation, PIPS if noun == PIPS else noun, rivals, form) if rival else None


@grammar.rule("NounPhrase", "More Noun than [of] NounPhrase")
def _more_than_any(relation: Comparer, noun: Noun, rivals: NounPhrase) -> NounPhrase | None:
    """Interprets "more reds than any other colour"."""

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        if predicate is not IN_KOAN:
            raise MeaningError
        group = Group(lambda piece: describe(scope, replace(noun, measure="count"), piece))
        return about_all(scope, rivalry(relation, Noun(measure=noun.measure), rivals), group)

    fits = rivals.noun.sort.values and rivals.noun.other and noun.tests and noun.sort is PIECE
    return NounPhrase(determiner, noun, "other") if fits else None


grammar.add("Verbal", "Have the same Quantity", lambda form, noun: _mutual(comparing("="), noun, form))
grammar.add("Verbal", "Have [a] different Quantity", lambda form, noun: _mutual(comparing("!="), noun, form))


def _leading(noun: Noun, aspect: Sort | None, direction: int, ties: bool | None = None) -> Predicate:
    """Interprets "has the most pips": more than any other colour, or at least as many."""

    def whole(scope: Scope, group: Group) -> Formula:
        sort = aspect or (group.var.sort if group.var else _family(scope, group))
        strict = not (scope.either("Does a tie count?") if ties is None else ties)
        op: Comparison = (">" if strict else ">=") if direction > 0 else "<" if strict else "<="
        rivals = NounPhrase(determiners.universal, Noun(sort, other=True), "all")
        return about_all(scope, rivalry(comparing(op), noun, rivals), group)

    return Predicate(whole=whole, generic=True)


def _family(scope: Scope, group: Group) -> Sort:
    description = group.has(scope.fresh())
    for aspect in scope.language.likenesses[-1]:
        if isinstance(description, Is) and description.trait in aspect.values:
            return aspect
    raise MeaningError("Say what it is compared with, as in “more pips than every other colour”.")


grammar.words("Most", {"most": 1, "least": -1})
grammar.words("TieNote", {"outright": False, "ties count": True})
grammar.add("Ties", "[,] TieNote|{ TieNote }")
grammar.words("Leader", {"strictly the": False})


@grammar.rule("Verbal", "Have (the|Leader) Most Noun [Ties]")
def _has_most(form: Form, alone: bool | None, direction: int, noun: Noun, ties: bool | None) -> Predicate:
    return replace(_leading(noun, None, direction, ties if alone is None else alone), form=form)


@grammar.rule("Nominal", "(the|Leader) Most (common|frequent|numerous) [Aspect] [Ties]")
def _most_common(alone: bool | None, direction: int, aspect: Sort | None, ties: bool | None) -> Predicate:
    return _leading(Noun(), aspect, direction, ties if alone is None else alone)


_MAJORITY = Predicate(
    whole=lambda scope, group: compare_ratios(">", Ratio(scope.size(group)), Ratio(scope.size(KOAN), 2)), generic=True
)
grammar.words("Nominal", {"the majority": _MAJORITY})


grammar.add("Verbal", "Have the majority", lambda form: replace(_MAJORITY, form=form))


@grammar.rule("Clause", "More Noun Finite than (Finite|Otherwise)")
@grammar.rule("Clause", "AsMany Noun Finite as (Finite|Otherwise)")
def _more_are(relation: Comparer, noun: Noun, first: Predicate, second: Predicate) -> Clause:
    """Interprets "more pieces are flat than upright"."""
    return Clause(lambda scope: relation(scope, *(Ratio(how_many(scope, noun, said)) for said in (first, second))))

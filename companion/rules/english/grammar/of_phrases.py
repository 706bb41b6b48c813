"""Noun phrases in which what follows "of" is chosen first: "one of each size", "the top piece of every stack"."""

from dataclasses import replace

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import antecedent
from companion.rules.english.grammar.noun_phrases import counted
from companion.rules.english.grammar.nouns import at_end, of_both_ends
from companion.rules.english.meaning import attach
from companion.rules.english.phrases import Noun, NounPhrase, Pair, Predicate, Test
from companion.rules.english.scope import Group, Misfit, Scope
from companion.rules.logic import Formula, Sort, Var
from companion.rules.pyramids.words import PIECE, STACK

grammar = Grammar()


@grammar.rule("NounPhrase", "NounPhrase EachValue")
def _of_each(things: NounPhrase, values: Noun) -> NounPhrase | None:
    """ "At least one piece of each size". One of each, unless it says otherwise, means of each in play."""
    if things.kind not in ("a", "number") or things.noun.open or things.noun.sort is not PIECE:
        return None
    values = replace(values, in_play=values.in_play or not (things.noun.plural or values.tests))

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        def for_value(inner: Scope, value: Var) -> Formula:
            narrowed = replace(noun, tests=(*noun.tests, lambda _, piece: Group.of(value).has(piece)))
            return things.determiner(replace(inner, host=scope.host), narrowed, predicate)

        return determiners.universal(scope, values, Predicate(each=for_value))

    return NounPhrase(determiner, things.noun, "other")


@grammar.rule("NounPhrase", "(Counts|(a|an) NumberKind number) EachValue")
def _so_many_of_each(test: Test, values: Noun) -> NounPhrase | None:
    things = counted(test, Noun(plural=True))
    return things and _of_each(things, values)


@grammar.rule("EachValue", "((of|in|for|from) (each|every)|per) Noun")
def _each_value(values: Noun) -> Noun | None:
    return values if values.sort.values and not values.plural else None


grammar.add("PieceWord", "piece|one")


@grammar.rule("NounPhrase", "the End [PieceWord] (of|in|on) NounPhrase")
def _end_of(end: Pair, piece: bool | None, stacks: NounPhrase) -> NounPhrase | None:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        # "On the top of a stack" is a place in the stack.
        if not piece and predicate.role == "object":
            raise Misfit
        ends = Predicate(each=lambda inner, stack: at_end(inner, end, stack, noun, predicate), law=predicate.law)
        return stacks.apply(scope, ends)

    return NounPhrase(determiner, Noun(), "other") if stacks.noun.sort is STACK or stacks.kind == "it" else None


@grammar.rule("NounPhrase", "(the|its) End PieceWord")
def _its_end(end: Pair, _: bool) -> NounPhrase:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        stack = antecedent(replace(scope, host=None), Noun(STACK))
        if stack is None:
            raise Misfit("Say which stack, as in “the top piece of some stack”.")
        return at_end(scope, end, stack, noun, predicate)

    return NounPhrase(determiner, Noun(), "other")


@grammar.rule("NounPhrase", "NounPhrase (in|of|within) NounPhrase")
def _in_each(things: NounPhrase, groups: NounPhrase) -> NounPhrase | None:
    """In "the largest piece in every stack", the stack comes first."""
    wide = groups.kind in ("all", "no") or (things.noun.beats is not None and groups.kind == "a")
    if not wide or groups.noun.sort is PIECE or things.noun.open or things.kind not in ("the", "all"):
        return None

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        def for_group(inner: Scope, group: Var) -> Formula:
            member = Predicate(each=lambda _, piece: Group.of(group).has(piece))
            return things.determiner(inner, attach(noun, member) or noun, predicate)

        return groups.apply(scope, Predicate(each=for_group))

    return NounPhrase(determiner, things.noun, "other") if things.noun.sort is PIECE else None


@grammar.rule("NounPhrase", "Counts [Noun] (of|in) any [one|single|one single] Aspect")
def _of_any(test: Test, noun: Noun | None, aspect: Sort) -> NounPhrase | None:
    """ "No more than two of any one colour"."""
    things = counted(test, noun or Noun(plural=True))
    return things and _of_each(things, Noun(aspect, in_play=True)) if test.op in ("<", "<=") else None


@grammar.rule("NounPhrase", "Plural (of|in) NounPhrase")
def _of_so_many_values(noun: Noun, values: NounPhrase) -> NounPhrase | None:
    """ "Pieces of at least two colours", "reds in all three sizes"."""

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        def has(inner: Scope, value: Var) -> Formula:
            of_value = replace(noun, plural=False, tests=(*noun.tests, lambda _, piece: Group.of(value).has(piece)))
            return determiners.indefinite(replace(inner, host=scope.host), of_value, predicate)

        if predicate.role == "subject":
            raise Misfit
        return values.apply(scope, Predicate(each=has, role="object"))

    fits = noun.sort is PIECE and not noun.open and values.noun.sort.values and values.kind in ("number", "all")
    return NounPhrase(determiner, noun, "other") if fits and values.noun != Noun(values.noun.sort) else None


@grammar.rule("NounPhrase", "the End and [the] End [piece|pieces] (of|in) NounPhrase")
def _both_ends(first: Pair, second: Pair, stacks: NounPhrase) -> NounPhrase | None:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        return stacks.apply(scope, of_both_ends(first, second, predicate))

    return NounPhrase(determiner, Noun(plural=True), "other") if stacks.noun.sort is STACK else None

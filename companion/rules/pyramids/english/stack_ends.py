"""The top and bottom pieces of stacks: "the top piece of every stack", "a stack whose top is red"."""

from dataclasses import replace

from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import antecedent
from companion.rules.english.meaning import about, about_pair, describe
from companion.rules.english.phrases import Noun, NounPhrase, Pair, Predicate, Scope
from companion.rules.errors import MeaningError
from companion.rules.logic import Formula, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import conj, exists
from companion.rules.pyramids.words import STACK

grammar = Grammar()


@grammar.rule("Modifier", "whose End and End [pieces] Finite")
def of_both_ends(first: Pair, second: Pair, predicate: Predicate) -> Predicate:
    """Something said of a stack's top and bottom pieces together."""

    def each(scope: Scope, stack: Var) -> Formula:
        def with_first(inner: Scope, a: Var) -> Formula:
            return at_end(inner, second, stack, Noun(), Predicate(each=lambda s, b: about_pair(s, predicate, a, b)))

        return at_end(scope, first, stack, Noun(), Predicate(each=with_first))

    return Predicate(each=each, open=predicate.open)


@grammar.rule("Modifier", "whose End [piece|one] Finite")
def _whose_end(end: Pair, predicate: Predicate) -> Predicate:
    def each(scope: Scope, stack: Var) -> Formula:
        return at_end(scope, end, stack, Noun(), predicate)

    return Predicate(each=each, open=predicate.open)


def at_end(scope: Scope, end: Pair, stack: Var, noun: Noun, predicate: Predicate) -> Formula:
    """That the top or bottom piece of a stack fits a noun and a predicate."""
    piece = scope.fresh(PIECE, noun)
    inner = scope.inside(piece)
    return exists(piece, conj(end(scope, piece, stack), describe(scope, noun, piece), about(inner, predicate, piece)))


grammar.add("PieceWord", "piece|one")


@grammar.rule("NounPhrase", "the End [PieceWord] (of|in|on) NounPhrase")
def _end_of(end: Pair, piece: bool | None, stacks: NounPhrase) -> NounPhrase | None:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        # "On the top of a stack" is a place in the stack.
        if not piece and predicate.role == "object":
            raise MeaningError
        ends = Predicate(each=lambda inner, stack: at_end(inner, end, stack, noun, predicate), law=predicate.law)
        return stacks.apply(scope, ends)

    return NounPhrase(determiner, Noun(), "other") if stacks.noun.sort is STACK or stacks.kind == "it" else None


@grammar.rule("NounPhrase", "(the|its) End PieceWord")
def _its_end(end: Pair, _: bool) -> NounPhrase:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        stack = antecedent(replace(scope, host=None), Noun(STACK))
        if stack is None:
            raise MeaningError("Say which stack, as in “the top piece of some stack”.")
        return at_end(scope, end, stack, noun, predicate)

    return NounPhrase(determiner, Noun(), "other")


@grammar.rule("NounPhrase", "the End and [the] End [piece|pieces] (of|in) NounPhrase")
def _both_ends(first: Pair, second: Pair, stacks: NounPhrase) -> NounPhrase | None:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        return stacks.apply(scope, of_both_ends(first, second, predicate))

    return NounPhrase(determiner, Noun(plural=True), "other") if stacks.noun.sort is STACK else None

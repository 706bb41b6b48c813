"""What is said with any traits: "non-red", "the same size", "differ in colour"."""

from collections.abc import Sequence
from dataclasses import replace

from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.lists import add_lists
from companion.rules.english.meaning import (
    about,
    about_all,
    about_pair,
    agree_in,
    describe,
    different,
    in_form,
    joined,
    opposite,
    partner,
)
from companion.rules.english.phrases import Noun, Predicate, RelationPhrase, Scope
from companion.rules.english.references import Group
from companion.rules.errors import MeaningError
from companion.rules.logic import Connective, Formula, Sort, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import conj, negate

grammar = Grammar()


def non(predicate: Predicate) -> Predicate:
    """The opposite as a property in its own right: "all are non-red" is not "not all are red"."""

    def each(scope: Scope, var: Var) -> Formula:
        if var.sort is PIECE or not var.sort.gathers or predicate.trait in var.sort.values:
            return negate(about(scope, predicate, var))
        return scope.each(Group.of(var).has, lambda piece: negate(about(scope, predicate, piece)))

    return Predicate(each=each, generic=True)


grammar.add("Trait", "non Trait", non)


@grammar.rule("Adjective", "#defined")
def _defined(noun: Noun) -> Predicate | None:
    def each(scope: Scope, var: Var) -> Formula:
        if var.sort is not noun.sort:
            raise MeaningError(f"That word was defined for a {noun.sort}, not a {var.sort}.")
        return describe(scope, noun, var)

    return None if noun.plural else Predicate(each=each, generic=True)


grammar.add("Complement", "Adjective [in Aspect]", lambda adjective, _: adjective)


def alike(aspect: Sort, same: bool = True) -> Predicate:
    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        agree = agree_in(scope, aspect, a, b)
        return agree if same else negate(agree)

    return Predicate(pair=pair, likeness=(aspect, same), compares=True, generic=True)


def _aspect_list(op: Connective, parts: Sequence[Predicate], comma: bool) -> Predicate | None:
    return None if comma else joined(op, parts)


grammar.add("SameAspect", "[in] Aspect", alike)
grammar.add("OtherAspect", "[in] Aspect", lambda aspect: alike(aspect, same=False))
add_lists(grammar, "SameAspects", "SameAspect", _aspect_list, opposite)
add_lists(grammar, "OtherAspects", "OtherAspect", _aspect_list, opposite)


grammar.add("Likeness", "the same SameAspects")
grammar.add("Likeness", "[a] different OtherAspects")
add_lists(grammar, "Likenesses", "Likeness", _aspect_list)

grammar.words("Have", {"have": "base", "has": "s", "having": "ing"})


#: Comparing can stand alone or take an object: "the same size", "the same size as a red".
grammar.add("Comparing", "Likeness|(of|with) Likenesses")
grammar.add("Comparing", "Have Likenesses", in_form)


def _unsaid(same: bool) -> Predicate:
    """Interprets "alike" or "different", with no word for how."""

    def pair(scope: Scope, a: Var, b: Var) -> Formula:
        aspects: Sequence[Sort] = [scope.aspect] if scope.aspect else []
        aspects = aspects or scope.choose("In colour and size, or orientation too?", *scope.language.likenesses)
        agree = conj(*(agree_in(scope, aspect, a, b) for aspect in aspects))
        return agree if same else negate(agree)

    return Predicate(pair=pair, compares=True, alike=same, generic=True)


grammar.words("Comparing", {"the same": _unsaid(True), "different": _unsaid(False)})
grammar.add("Compared", "Comparing")
grammar.add("Compared", "Comparing (as|to|from|with) Reciprocal", lambda said, _: replace(said, collective=True))
grammar.add("Complement", "Compared", lambda said: said if said.form == "other" else None)
grammar.add("Verbal", "Compared", lambda said: None if said.form == "other" else said)
grammar.add("Reciprocal", "each other")
grammar.add("Complement", "Attributive", lambda predicate: predicate if predicate.likeness else None)


@grammar.rule("Way", "Comparing (as|from|than|to|with)")
def _compared_to(predicate: Predicate) -> RelationPhrase:
    assert predicate.pair is not None
    return RelationPhrase(predicate.pair, predicate.form, compares=True)


@grammar.rule("Complement", "[of] its [own] SameAspects")
def _its_own(predicate: Predicate) -> Predicate:
    return Predicate(each=lambda scope, var: about_pair(scope, predicate, var, partner(scope, var)))


def uniform(aspect: Sort) -> Predicate:
    """Interprets "all one colour"."""
    return replace(alike(aspect), whole=lambda scope, group: about_all(scope, alike(aspect), group))


grammar.add("OneValue", "one Aspect", uniform)
grammar.add("Complement", "[of] OneValue")


@grammar.rule("Unique", "unique SameAspects")
def _unique(likeness: Predicate) -> Predicate:
    def each(scope: Scope, var: Var) -> Formula:
        return negate(scope.some(lambda other: conj(different(var, other), about_pair(scope, likeness, var, other))))

    return Predicate(each=each)


grammar.add("Complement", "[of|with] Unique")
grammar.add("Verbal", "Have Unique", in_form)

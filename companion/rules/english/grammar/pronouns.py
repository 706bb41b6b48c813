"""Words that refer back: "it", "they", "that large", a name, and "the koan"."""

from collections.abc import Callable
from dataclasses import replace

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import antecedent
from companion.rules.english.meaning import WHICH, about, about_all
from companion.rules.english.phrases import Noun, NounPhrase, Predicate, Scope
from companion.rules.english.references import KOAN, Group
from companion.rules.english.tokens import ORDINALS
from companion.rules.errors import MeaningError
from companion.rules.logic import TRUE, Formula, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import conj, disj

grammar = Grammar()


def topic(scope: Scope) -> Group:
    """What "they" means: the pieces last spoken of, or else all."""
    if not scope.topics:
        return KOAN
    if not all(each.of_pieces for each in scope.topics):
        raise MeaningError("Name the things again in place of “they”, “each” or “both”.")
    singles = [each.var for each in scope.topics if each.var in scope.known]
    # "If a piece points at another, they…" is about both.
    pieces = [var for var in dict.fromkeys(scope.earlier) if var.sort is PIECE]
    if len(singles) == len(scope.topics) and len(pieces) > 1:
        return Group.of(*pieces)
    groups = [each.group for each in scope.topics]
    together = Group(lambda piece: disj(*(group.has(piece) for group in groups)))
    return groups[0] if len(groups) == 1 else scope.choose("Which pieces are “they”?", together, *groups)


THEM = Noun(tests=(lambda scope, var: topic(scope).has(var),), plural=True)


def _left_unsaid(scope: Scope, var: Var) -> Formula:
    """Supplies a missing noun: in "two reds are flat and one is small", the one may be any red, or a flat one."""
    kinds = [each.kind for each in scope.topics if each.kind]
    return (kinds[-1] if kinds and not scope.either("One of which pieces?") else topic(scope)).has(var)


UNSAID = Noun(tests=(_left_unsaid,), plural=True)


@grammar.rule("NounPhrase", "that Core")
def _that(noun: Noun) -> NounPhrase | None:
    def find(scope: Scope) -> Var:
        if var := antecedent(scope, noun):
            return var
        raise MeaningError("Nothing earlier in the rule fits “that”; say which piece is meant.")

    return None if noun.plural else _referring(find, noun)


grammar.words("Ordinal", {word: place for place, word in enumerate(ORDINALS)})


@grammar.rule("NounPhrase", "the Ordinal Core")
def _nth(place: int, noun: Noun) -> NounPhrase | None:
    """Interprets "the first piece", among two or more like it that the clause is about."""

    def find(scope: Scope) -> Var:
        known = [var for var in scope.known if var in scope.bound and var.sort is noun.sort]
        alike = [var for var in known if {*noun.traits} <= {*scope.run.nouns[var].traits}]
        if len(alike) <= max(place, 1):
            raise MeaningError("The pieces of a koan come in no order; say which is meant.")
        return alike[place]

    return None if noun.plural or len(noun.tests) > len(noun.traits) else _referring(find, noun)


def _referring(find: Callable[[Scope], Var], noun: Noun) -> NounPhrase:
    return NounPhrase(
        lambda scope, _, said: about(scope, said, find(scope)), noun, "pronoun", lambda scope: Group.of(find(scope))
    )


def _whole_koan(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    if predicate.role != "subject" or (not predicate.whole and not predicate.trait and not predicate.generic):
        raise MeaningError
    return about_all(scope, replace(predicate, collective=True), KOAN)


def _it(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    known = [var for var in scope.known if var != scope.host]
    if predicate.role != "subject":
        known = [var for var in known if var.sort is PIECE] or known
    options: list[Var | None] = [*known, *([None] if predicate.whole and predicate.role == "subject" else [])]
    if not options:
        raise MeaningError(
            "Say which piece “it” is."
            + ("" if scope.language.self_relating else " (No piece touches or points at itself.)")
        )
    var = scope.choose(WHICH, *options)
    return about(scope, predicate, var) if var else _whole_koan(scope, noun, predicate)


def _itself(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    if scope.language.self_relating and scope.host and scope.host == scope.mirror and scope.host.sort is PIECE:
        return about(scope, predicate, scope.host)
    returns_to_itself = scope.language.returns_to_itself(scope.host) if scope.host else TRUE
    return conj(_it(replace(scope, earlier=()), noun, predicate), returns_to_itself)


def _themselves(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    if not scope.language.self_relating or predicate.role == "subject":
        raise MeaningError
    return _itself(scope, noun, predicate)


def owner(scope: Scope) -> Group:
    """Whose "its pips" are."""
    return Group.of(scope.choose(WHICH, *scope.known)) if scope.known else KOAN


def _they(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    if scope.they:
        return about(scope, predicate, scope.they)
    # In "two pieces have something pointing at them", each has its own.
    if predicate.role != "subject" and not scope.topics and scope.holder:
        return about(scope, predicate, scope.holder)
    if predicate.role == "presence" or (predicate.role != "subject" and not scope.topics):
        raise MeaningError("Say which pieces “them” means.")
    group = topic(scope)
    if predicate.role == "object" and scope.either("All of them, or at least one?"):
        return determiners.indefinite(scope, replace(THEM, plural=False), predicate)
    return about_all(scope, replace(predicate, each=None) if predicate.pair else predicate, group)


def _named(scope: Scope, name: str) -> Var:
    for var in sorted(scope.known, key=lambda var: -var.id):
        if scope.run.nouns[var].name == name:
            return var
    raise MeaningError(f"Introduce {name.upper()} before using it, as in “a piece {name.upper()}”.")


grammar.add("NounPhrase", "#name", lambda name: _referring(lambda scope: _named(scope, name), Noun()))
grammar.words(
    "NounPhrase",
    {
        "the koan": NounPhrase(_whole_koan, Noun(), "koan", lambda scope: KOAN),
        "itself": NounPhrase(_itself, Noun(), "pronoun"),
        "themselves": NounPhrase(_themselves, Noun(), "pronoun"),
        "they|them": NounPhrase(_they, THEM, "pronoun", topic),
    },
)


grammar.words("It", {"it": NounPhrase(_it, Noun(), "it", owner)})
grammar.add("NounPhrase", "It")

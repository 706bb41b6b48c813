"""Lists of noun phrases, as subjects, objects and things that a koan has."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import counting, indefinite, none, universal
from companion.rules.english.grammar.lists import PhraseList, add_lists
from companion.rules.english.grammar.noun_phrases import counted, renamed
from companion.rules.english.grammar.nouns import modify
from companion.rules.english.meaning import about_all, about_several, combine, different, joined
from companion.rules.english.number_tests import so_many_of
from companion.rules.english.phrases import Noun, NounPhrase, Predicate, Ratio, Scope, Test
from companion.rules.english.references import Group
from companion.rules.errors import MeaningError
from companion.rules.logic import TRUE, Comparison, Connective, Formula, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import conj, disj, negate

grammar = Grammar()


def _is_one(phrase: NounPhrase) -> bool:
    """Whether it is "a red" or "at least one red"."""
    return phrase.kind == "a" or (phrase.kind == "number" and phrase.op == ">=" and not phrase.noun.plural)


def _are_lone_words(parts: Sequence[NounPhrase]) -> bool:
    """Whether a list is like "red and blue", which may be about one of each, and not like "reds and blues"."""
    return all(part.kind == "bare" and not part.noun.plural for part in parts)


def _between(scope: Scope, parts: Sequence[NounPhrase], predicate: Predicate) -> Formula:
    """Interprets "a red and a blue touch", "reds and blues never touch"."""
    # "One red and one blue touch" counts nothing.
    if all(_is_one(part) or (part.kind == "number" and part.op is None and not part.noun.plural) for part in parts):
        parts = [NounPhrase(indefinite, part.noun, "a") if part.kind == "number" else part for part in parts]
    kinds = {"a" if _is_one(part) else part.kind for part in parts}
    several = len(parts) > 2 and not (predicate.compares and kinds == {"a"})
    if several or not kinds <= {"a", "bare", "all", "the", "pronoun", "it"}:
        raise MeaningError("Say how the pieces relate two at a time, as in “a red touches a blue”.")
    demands = _are_lone_words(parts) and not predicate.limits
    if kinds == {"bare"} and (demands or not predicate.generic) and predicate.role == "subject":
        predicate = replace(predicate, generic=not scope.either("All of them, or at least one?"), law=False)
    # "A red and a blue must not touch" may be about every two.
    banned = predicate.law and all(part.kind == "a" for part in parts) and scope.either("Some two, or every two?")
    if banned:
        parts = [replace(part, determiner=universal) for part in parts]
    role = predicate.role if predicate.role == "presence" else "subject"
    lone = Predicate(role=role if predicate.generic or kinds != {"bare"} else "object", generic=predicate.generic)

    def choosing(inner: Scope, chosen: tuple[Var, ...]) -> Formula:
        if len(chosen) == len(parts):
            apart = conj(*(different(a, b) for a, b in combinations(chosen, 2))) if _is_one(parts[-1]) else TRUE
            related = about_several(inner, predicate, chosen)
            return disj(negate(apart), related) if banned else conj(apart, related)
        part = parts[len(chosen)]
        law = predicate.law and not chosen and kinds != {"a"}
        said = replace(lone, each=lambda deeper, var: choosing(deeper, (*chosen, var)), law=law)
        return part.apply(replace(inner, host=chosen[-1] if chosen and part.noun.other else None), said)

    return choosing(scope, ())


def _listed(op: Connective, parts: Sequence[NounPhrase], comma: bool = False) -> NounPhrase | None:
    """A phrase without a determiner belongs to the one before it: "no reds or blues" is one phrase."""
    kinds = [part.kind for part in parts]
    if kinds[0] not in ("bare", "the") and kinds[-1] == "bare" and not comma and not parts[-2].noun.open:
        counts = parts[0].noun.sort is not parts[-1].noun.sort or parts[0].noun.measure != "count"
        if not counts and parts[-2].noun.tests and len({part.noun.sort for part in parts}) == 1:
            return None
    if not comma and kinds[-1] == "bare" and set(kinds[1:]) == {"bare"} and kinds[0] not in ("a", "bare", "the"):
        # "No reds or stacks" denies both, and "two reds or stacks" cannot be counted.
        first = parts[0].noun
        continues = first.open and first.sort is not PIECE and parts[-1].noun.sort is PIECE
        if kinds[0] == "no" and op == "or" and not continues:
            return _listed("and", [parts[0], *(NounPhrase(none, part.noun, "no") for part in parts[1:])])
        if kinds[0] == "no" or op == "or":
            return None
    if any(part.noun.mutual and not part.noun.plural and not part.noun.other for part in parts[1:]):
        return None
    # "Of the same size but a different colour" is a list of likenesses.
    if parts[-2].noun.mutual and parts[-1].noun.sort.values and parts[-1].noun.other:
        return None
    groups = [part.group for part in parts if part.group]

    def union(scope: Scope) -> Group:
        found = [group(scope) for group in groups]
        return Group(lambda piece: disj(*(each.has(piece) for each in found)))

    def step(part: NounPhrase, predicate: Predicate, shared: Comparison | None) -> Callable[[Scope], Formula]:
        return lambda scope: part.apply(replace(scope, bound_op=scope.bound_op or shared), predicate)

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        if op == "and" and predicate.role != "presence":
            if predicate.versus and len(groups) == len(parts):
                found = [group(scope) for group in groups]
                return conj(*(predicate.versus(scope, a, b) for a, b in pairwise(found)))
            if predicate.pair and (_are_lone_words(parts) or not (predicate.whole and predicate.collective)):
                return _between(scope, parts, predicate)
            if predicate.whole and predicate.collective is not False and not predicate.floating:
                if len(groups) < len(parts):
                    if predicate.pair:
                        return _between(scope, parts, predicate)
                    if predicate.collective:
                        raise MeaningError
                elif predicate.collective or not scope.either("Together, or each?"):
                    return about_all(scope, predicate, union(scope))
        if predicate.collective is False and predicate.whole and predicate.role == "subject" and not predicate.trait:
            each = predicate.each and scope.either("Each kind, or each piece?")
            predicate = predicate if each else replace(predicate, each=None)
        # "Exactly one red and two blues": a bare number shares the bound of the count before it.
        shared = [next((p.op for p in reversed(parts[:i]) if p.op), None) for i in range(len(parts))]
        connective: Connective = op
        if op == "or" and predicate.role == "subject" and predicate.generic and set(kinds) <= {"bare", "the"}:
            connective = scope.choose("Either kind, or both?", op, "and")
        return combine(connective, scope, [step(p, predicate, bound) for p, bound in zip(parts, shared, strict=True)])

    kind = kinds[0] if len(set(kinds)) == 1 else "other"
    group = union if len(groups) == len(parts) and op in ("and", "or") else None
    noun = Noun(plural=op == "and", open=parts[-1].noun.open, modified=parts[-1].noun.modified)
    return NounPhrase(determiner, noun, kind, group, parts=tuple(parts), connective=op, comma=comma)


def _none_of(phrase: NounPhrase) -> NounPhrase:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        weak = replace(predicate, generic=False, law=False)
        return negate(phrase.apply(scope, replace(weak, role="object") if weak.role == "subject" else weak))

    return NounPhrase(determiner, Noun(), "other")


add_lists(grammar, "Holdings", "NounPhrase", _listed, _none_of)
grammar.add("Holdings", "NounPhrase plus NounPhrase", lambda *parts: _listed("and", parts) if _summed(parts) else None)


@grammar.rule("Holdings", "[either] NounPhrase (Conjunction|Break) Counts")
def _counted_again(first: NounPhrase, op: Connective, test: Test) -> NounPhrase | None:
    """Interprets "no reds or at least two"."""
    second = counted(test, replace(first.noun, plural=True))
    fits = first.kind in ("a", "no", "number") and not test.bare and not test.share and not first.noun.open
    return _listed(op, [first, second], comma=True) if fits else None


@grammar.rule("Holdings", "HoldingsCommas")
def _run_on(parts: Sequence[NounPhrase]) -> NounPhrase | None:
    """Interprets "no reds, no blues"."""
    plain = not any(part.parts or part.noun.open or part.kind == "all" for part in parts)
    listed = _listed("and", parts) if plain else None
    return listed and replace(listed, comma=True)


@grammar.rule("Holdings", "HoldingsTight [,] (but|and) not NounPhrase")
def _but_not(first: PhraseList, second: NounPhrase) -> NounPhrase | None:
    return _listed("and", [first.phrase, _none_of(second)]) if second.kind in ("a", "bare") else None


@grammar.rule("NounPhrase", "Counts (of|out of) [the colours|the sizes] Holdings")
def _so_many_kinds(test: Test, kinds: NounPhrase) -> NounPhrase | None:
    """Interprets "exactly two of red, green and blue"."""

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        # "One or more of red and green" may ask for that many of each.
        doubtful = kinds.connective == "and" and (len(kinds.parts) == 2 or test.limit == Ratio(1)) and not test.share
        if doubtful and not scope.either("That many of each, or that many of the kinds?"):
            return conj(*(counting(test)(scope, part.noun, predicate) for part in kinds.parts))
        return so_many_of(scope, test, [part.apply(scope, predicate) for part in kinds.parts])

    single = all(part.kind in ("a", "bare") and not part.noun.plural for part in kinds.parts)
    listed = kinds.parts and not kinds.comma and single
    return NounPhrase(determiner, Noun(open=True), "other") if listed else None


def _summed(parts: Sequence[NounPhrase]) -> bool:
    return all(part.kind in ("a", "number") for part in parts)


@grammar.rule("Holdings", "Holdings Modifier")
def _shared_modifier(phrase: NounPhrase, modifier: Predicate) -> NounPhrase | None:
    """Applies a modifier to a whole list: in "a red and a blue on the table", the red may be on it too."""
    parts = phrase.parts
    op = phrase.connective
    if not parts or op is None or (phrase.comma and not modifier.pair):
        return None
    if any(p.noun.modified or p.parts or p.noun.open for p in parts):
        return None
    if (modifier.form == "s" and op == "and" and not modifier.pair) or (modifier.trait and modifier.trait.family):
        return None
    if modifier.pair and op == "and" and not any(part.noun.plural for part in parts):
        return NounPhrase(lambda scope, _, said: _jointly(scope, phrase, modifier, said), Noun(open=True), "a")
    if any(part.kind not in ("a", "bare", "number", "all", "no", "the") for part in parts):
        return None
    found = [renamed(part, modify(part.noun, replace(modifier, form="other"))) for part in parts]
    return _listed(op, [part for part in found if part]) if all(found) else None


def _jointly(scope: Scope, phrase: NounPhrase, modifier: Predicate, predicate: Predicate) -> Formula:
    both = joined("and", [modifier, predicate])
    return _between(replace(scope, host=None), phrase.parts, replace(both, generic=False))


grammar.add("Objects", "Holdings", lambda phrase: None if phrase.comma else phrase)


@grammar.rule("Objects", "Counts")
def _elided_object(test: Test) -> NounPhrase | None:
    """Interprets "points at exactly one"."""
    return None if test.bare or test.share else counted(test, Noun(plural=True, proform=True), elided=True)


@grammar.rule("Subject", "Holdings")
def _subject(phrase: NounPhrase) -> NounPhrase | None:
    """Takes a list as a subject if its phrases are alike, so "3 pieces and every piece is red" is two clauses."""
    kinds = {part.kind for part in phrase.parts}
    alike = len(kinds) <= 1 or kinds <= {"bare", "the", "all"} or kinds <= {"a", "pronoun", "it"}
    return phrase if alike and not phrase.comma else None


grammar.add("Subject", "Elided")

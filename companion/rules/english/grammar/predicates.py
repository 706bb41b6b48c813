"""Whole predicates: "is" and its complements, negation, "must", a floating "all" or "each", and lists of them."""

from collections.abc import Sequence
from dataclasses import replace

from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import only
from companion.rules.english.grammar.having import having
from companion.rules.english.grammar.lists import PhraseList, add_lists
from companion.rules.english.grammar.relations import with_object
from companion.rules.english.meaning import TOUCHING, about_all, in_form, joined, mixture, opposite
from companion.rules.english.phrases import Form, Noun, NounPhrase, Predicate, RelationPhrase
from companion.rules.logic import Connective

grammar = Grammar()


def _predicate_list(op: Connective, parts: Sequence[Predicate], comma: bool) -> Predicate | None:
    forms = {part.form for part in parts}
    return None if {"s", "base"} <= forms or _shares_object(parts) else joined(op, parts, in_own_ways=True)


def _shares_object(parts: Sequence[Predicate]) -> bool:
    """Whether a list is of relations with one object, as "touches and points at a red" is."""
    return parts[-2].trait is TOUCHING and parts[-2].open and parts[-1].open


def _complement_list(op: Connective, parts: Sequence[Predicate], comma: bool) -> Predicate | None:
    """Joins complements. "Not red or blue" is left to the negation of a whole list, and so is "all"."""
    if parts[0].floating and not any(part.floating for part in parts[1:]):
        return None
    if op == "or" and parts[0].negated and not any(part.negated for part in parts[1:]):
        return None
    families = {part.trait and part.trait.family for part in parts}
    if op == "and" and len(families) == 1 and None not in families:
        return mixture(parts)
    return None if _shares_object(parts) else joined(op, parts, in_own_ways=True)


def _none_of(parts: Sequence[Predicate]) -> Predicate | None:
    """Interprets "not red, blue or green"."""
    return opposite(joined("or", parts)) if all(part.trait for part in parts) else None


def floated(predicate: Predicate, word: str) -> Predicate:
    """A predicate after "all", "both" or "each", or before "together"."""
    if word == "each":
        return replace(predicate, collective=False, generic=True, floating=True)
    if word == "together":
        return replace(predicate, collective=True, generic=True)
    inner = replace(predicate, collective=False if predicate.each and not predicate.joint else predicate.collective)
    return replace(
        inner,
        each=None if word == "all" else inner.each,
        pair=inner.pair if inner.compares else None,
        whole=lambda scope, group: about_all(scope, inner, group if inner.whole else replace(group, var=None)),
        generic=True,
        floating=True,
        trait=None,
        negated=False,
        role="subject",
    )


grammar.words("Floating", {"all": "all", "each": "each", "both": "both"})
grammar.add("Filler", "also")
grammar.add("Together", "together")

grammar.add("Complement", "Verbal", lambda verbal: replace(verbal, form="other") if verbal.form == "ing" else None)
grammar.add("Complement", "(being|Filler) Complement", lambda _, inner: inner)
grammar.add("Signed", "Complement")
grammar.add("Signed", "not Complement", opposite)
grammar.add("Signed", "not ComplementsTight", lambda run: opposite(run.phrase) if run.op == "or" else None)
grammar.add("Signed", "not ComplementsCommas [,] or Complement", lambda some, last: _none_of([*some, last]))
grammar.add("Signed", "not both Complement and Complement", lambda *parts: opposite(joined("and", parts)))
grammar.add("Signed", "Floating Complement", lambda word, inner: floated(inner, word))
grammar.add("Signed", "not all Complement", lambda inner: replace(opposite(floated(inner, "all")), negated=False))
add_lists(grammar, "Complements", "Signed", _complement_list, opposite)

grammar.words("Be", {"is|'s": "s", "are": "base", "be": "other"})


grammar.add("Copular", "Be Nominal|Be Complements", in_form)
grammar.add("Copular", "Be not Nominal", lambda form, nominal: in_form(form, opposite(nominal)))
grammar.add("Copular", "Be Floating Nominal", lambda form, word, nominal: in_form(form, floated(nominal, word)))
grammar.add("Copular", "Be always (Complements|Nominal)", lambda form, inner: _law(in_form(form, inner)))
grammar.add("Copular", "Be never (Complements|Nominal)", lambda form, inner: _never(in_form(form, inner)))


@grammar.rule("Copular", "Be Floating ComplementsTight")
def _all_of_a_list(form: Form, word: str, run: PhraseList) -> Predicate | None:
    plain = run.op and not any(part.floating for part in run.parts)
    return in_form(form, floated(run.phrase, word)) if plain else None


def _law(predicate: Predicate) -> Predicate:
    return replace(predicate, generic=True, law=True)


def _may(predicate: Predicate) -> Predicate:
    permission = replace(_law(predicate), permits=not predicate.limits)
    return replace(predicate if predicate.able else permission, form="other")


def _never(predicate: Predicate) -> Predicate:
    """Negates a predicate. Unlike "not", "never" leaves no doubt that it is about each piece or pair."""
    compares = predicate.compares or predicate.pair is not None
    return replace(_law(opposite(predicate)), negated=False, compares=compares, bans=True)


def _together(predicate: Predicate, _: object) -> Predicate | None:
    """Interprets "together", except after a comparison, where "combined" is about the rivals."""
    return floated(predicate, "together") if predicate.whole and not predicate.contest else None


@grammar.rule("Verbal", "Verbal without Verbal")
def _without(first: Predicate, second: Predicate) -> Predicate | None:
    return joined("and", [first, opposite(second)]) if second.form == "ing" else None


grammar.add("Verbal", "Verbal while Complement", lambda first, second: joined("and", [first, second]))
for _symbol in ("Verbal", "Copular"):
    grammar.add(_symbol, f"{_symbol} Anywhere", lambda said, _: None if said.open else said)
    grammar.add(_symbol, f"{_symbol} Together", _together)
    grammar.add(_symbol, f"{_symbol} each", lambda said: floated(said, "each") if said.whole else None)


#: What can follow "must" or "does not".
grammar.add("Infinitive", "Verbal", lambda verbal: verbal if verbal.form == "base" else None)
grammar.add("Infinitive", "Copular", lambda copular: copular if copular.form == "other" else None)
grammar.add("Infinitive", "Floating Infinitive", lambda word, inner: floated(inner, word))
grammar.add("Infinitive", "(Filler|always|ever) Infinitive", lambda _, inner: inner)
grammar.add("Infinitive", "Only")
grammar.add("Infinitives", "Infinitive")
grammar.add("Infinitives", "Infinitives or Infinitive", lambda *parts: joined("or", parts))
grammar.add("Obliged", "Infinitives")
grammar.add("Obliged", "Obliged and Infinitive", lambda *parts: joined("and", parts))

grammar.words("Do", {"does": "s", "do": "base"})
grammar.add("Must", "must")
grammar.add("MustNot", "must not")

grammar.add("Finite", "Verbal", lambda verbal: verbal if verbal.form in ("s", "base") else None)
grammar.add("Finite", "Copular", lambda copular: None if copular.form == "other" else copular)
grammar.add("Finite", "Only")
grammar.add("Finite", "Do not Infinitives", lambda form, inner: replace(opposite(inner), form=form))
grammar.add("Finite", "Do Infinitive", lambda form, inner: replace(inner, form=form))
grammar.add("Finite", "Must Obliged", lambda _, inner: replace(_law(inner), form="other"))
grammar.add("Finite", "(may|can) Infinitives", _may)
grammar.add("Finite", "MustNot Infinitives", lambda _, inner: replace(_never(inner), form="other"))
grammar.add("Finite", "always Finite", _law)
grammar.add("Finite", "never Finite", _never)
grammar.add("Finite", "(Filler|ever) Finite", lambda _, inner: inner)
grammar.add("Finite", "Floating Finite", lambda word, inner: replace(floated(inner, word), trait=inner.trait))
grammar.add("Finite", "Together Finite", lambda _, inner: floated(inner, "together") if inner.whole else None)
grammar.add("Finite", "{ Finites }", lambda inner: replace(inner, open=False, negated=False))
add_lists(grammar, "Finites", "Finite", _predicate_list, opposite)


@grammar.rule("Only", "only [ever] Ways Noun")
def _only(way: RelationPhrase, noun: Noun) -> Predicate | None:
    """Interprets "only touches reds"."""
    finite = way.form in ("s", "base")
    return replace(with_object(way, NounPhrase(only, noun, "other")), generic=True) if finite else None


@grammar.rule("Only", "only be Ways Noun")
def _only_be(way: RelationPhrase, noun: Noun) -> Predicate | None:
    """Interprets "can only be touched by reds"."""
    return _only(replace(way, form="base"), noun) if way.form == "other" else None


grammar.add("Only", "only [ever] be Adjective", lambda adjective: replace(adjective, limits=True))


@grammar.rule("Only", "only (Have|Contain|Use) NounPhrase")
def _only_has(form: Form, phrase: NounPhrase) -> Predicate | None:
    return replace(having(phrase, exact=True), form=form, limits=True) if phrase.kind == "number" else None

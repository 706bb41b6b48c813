"""Nouns and their modifiers: "small red pieces", "stack of reds", "piece that touches a blue", "red pips"."""

from collections.abc import Sequence
from dataclasses import replace

from companion.rules.english.chart import Grammar
from companion.rules.english.grammar.having import consists_of, having, sized
from companion.rules.english.grammar.lists import add_lists
from companion.rules.english.grammar.traits import non
from companion.rules.english.meaning import about_all, attach, describe, is_in, joined, mixture, opposite, overlaps
from companion.rules.english.phrases import Noun, NounPhrase, Pair, Predicate, RelationPhrase, Scope
from companion.rules.english.references import Group
from companion.rules.logic import Comparison, Connective, Formula, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import compare, disj, negate

grammar = Grammar()

PIPS = Noun(plural=True, measure="weight")

grammar.words("Head", {"piece": Noun(), "pieces": Noun(plural=True), "pips": PIPS, "partner": Noun(other=True)})
grammar.words("Proform", {"one": Noun(proform=True), "ones": Noun(plural=True, proform=True)})
grammar.add("Head", "#defined")


def _as_noun(adjective: Predicate, plural: bool) -> Noun | None:
    return attach(Noun(plural=plural, headless=True), adjective)


grammar.add("PluralTrait", "non PluralTrait", non)
grammar.add("Head", "Trait", lambda adjective: _as_noun(adjective, plural=False))
grammar.add("Head", "PluralTrait", lambda adjective: _as_noun(adjective, plural=True))


def outnumbers(op: Comparison) -> Pair:
    return lambda scope, a, b: compare(op, scope.size(Group.of(a)), scope.size(Group.of(b)))


grammar.words("Commonest", {"most common": outnumbers(">"), "least common": outnumbers("<")})


def _superlative(beats: Pair, noun: Noun | None = None) -> Noun | None:
    noun = noun or Noun(proform=True)
    return None if noun.beats or noun.sort.is_structure or noun.measure != "count" else replace(noun, beats=beats)


@grammar.rule("Core", "AdjectiveList Core")
def _with_adjectives(listed: tuple[Connective, Sequence[Predicate]], noun: Noun) -> Noun | None:
    """Attaches listed adjectives. "Red and blue pieces" are two kinds of piece; "red or blue pieces" are one."""
    op, adjectives = listed
    families = {adjective.trait and adjective.trait.family for adjective in adjectives}
    if op == "and" and (len(families) > 1 or None in families):
        return attach(noun, joined("and", adjectives)) if not noun.plural else None
    if op == "and" and noun.sort.is_structure and not noun.plural:
        return attach(noun, mixture(adjectives))
    union = attach(noun, joined("or", adjectives))
    if union is None or op == "or":
        return union
    parts = [attach(noun, adjective) for adjective in adjectives]
    return replace(union, parts=tuple(part for part in parts if part)) if noun.plural or noun.sort is PIECE else None


grammar.add("Adjectives", "Adjective", lambda one: (one,))
grammar.add("Adjectives", "Adjectives , Adjective", lambda some, one: (*some, one))
grammar.add("AdjectiveList", "Adjectives [,] Conjunction Adjective", lambda some, op, last: (op, (*some, last)))

grammar.add("Core", "Head")
grammar.add("Core", "(Adjective|Attributive) (Core|Proform)", lambda adjective, noun: attach(noun, adjective))
grammar.add("Core", "Adjective , Core", lambda first, noun: _after_comma(first, noun))
grammar.add("Core", "Superlative [Core|Proform]", _superlative)
grammar.add("Core", "Commonest Core", lambda beats, noun: _superlative(beats, noun) if noun.sort.values else None)
grammar.add("Core", "other (Core|Proform)", lambda noun: replace(noun, other=True))
grammar.add("Core", "total Core", lambda noun: noun if noun.measure == "weight" else None)
grammar.add("Core", "possible Core", lambda noun: replace(noun, in_play=True) if noun.sort.values else None)


@grammar.rule("Core", "different Core")
def _different(noun: Noun) -> Noun | None:
    """Interprets "different". It refuses "every red touches a different blue", as the logic cannot pair them off."""
    return None if noun.tests and not noun.plural else replace(noun, other=not noun.plural, various=True)


def _after_comma(first: Predicate, noun: Noun) -> Noun | None:
    """Interprets "a small, red piece", but not the list "small, red"."""
    families = [trait.family for trait in noun.traits]
    fits = first.trait and families and first.trait.family not in families and not noun.headless
    return attach(noun, first) if fits else None


def union_of(nouns: Sequence[Noun]) -> Noun:
    def fits(scope: Scope, var: Var) -> Formula:
        outer = replace(scope, bound=scope.bound[:-1])
        return disj(*(describe(outer, noun, var) for noun in nouns))

    last = nouns[-1]
    return Noun(last.sort, (fits,), plural=last.plural, measure=last.measure, headless=last.headless, joined=True)


def _noun_list(op: Connective, nouns: Sequence[Noun], comma: bool) -> Noun | None:
    first, last = nouns[0], nouns[-1]
    alike = all((noun.sort, noun.measure) == (last.sort, last.measure) and noun.tests for noun in nouns)
    # "Red or blue pieces" is a list of adjectives.
    if comma or op not in ("and", "or") or not alike or (first.headless and not first.plural and not last.headless):
        return None
    if any(noun.mutual or noun.other or noun.joined or noun.plural != last.plural for noun in nouns):
        return None
    return replace(
        union_of(nouns), parts=tuple(nouns) if op == "and" else (), options=tuple(nouns) if op == "or" else ()
    )


add_lists(grammar, "Cores", "Core", _noun_list)


@grammar.rule("Noun", "Adjective Cores")
def _shared_adjective(adjective: Predicate, nouns: Noun) -> Noun | None:
    """Applies an adjective to a whole list: in "small reds and blues", the blues may be small too."""
    family = adjective.trait and adjective.trait.family
    own = [trait.family for noun in (*nouns.parts, *nouns.options) for trait in noun.traits]
    return attach(nouns, adjective) if nouns.joined and not (family and family in own) else None


def modify(noun: Noun, modifier: Predicate) -> Noun | None:
    """A noun with a modifier after it. One that could belong to a later noun does."""
    if noun.open or (modifier.trait and modifier.trait.family and noun.headless and not noun.plural):
        return None
    if modifier.form in ("s", "base") and noun.measure == "count" and (modifier.form == "base") != noun.plural:
        return None
    # "The pips on the reds" are the reds' own.
    named = modifier.object and modifier.object.kind in ("the", "all")
    if noun.measure == "weight" and modifier.form == "other" and named:
        return None
    found = attach(noun, modifier)
    return found and replace(found, modified=True, open=modifier.open)


grammar.add("Noun", "Cores")
grammar.add("Noun", "Core #name", lambda noun, name: replace(noun, name=name))
grammar.add("Noun", "Noun Modifier", modify)
grammar.add("Noun", "Noun Anywhere", lambda noun, _: None if noun.open else noun)
grammar.add("Noun", "Noun { if any }")
grammar.add("Noun", "Noun in play", lambda n: replace(n, in_play=True) if n.sort.values else None)
grammar.add("Anywhere", "in the koan")
grammar.add("Noun", "Noun combined", lambda n: replace(n, options=()) if n.joined or n.measure == "weight" else None)

grammar.add("Modifier", "(that|which) Finites")
grammar.add("Modifier", "Complements", lambda modifier: replace(modifier, form="other"))
grammar.add("Modifier", "{ Modifier }", lambda modifier: replace(modifier, open=False))
grammar.add("Modifier", "with Objects", lambda phrase: having(phrase))
grammar.add("Modifier", "without Objects", lambda phrase: opposite(having(phrase)))


@grammar.rule("Modifier", "other than Objects")
def _other_than(phrase: NounPhrase) -> Predicate | None:
    group = phrase.group
    return group and Predicate(each=lambda scope, var: negate(overlaps(scope, group(scope), var)), open=True)


@grammar.rule("Gapped", "NounPhrase [is|are|'s] [Not] Way")
def _gapped(subject: NounPhrase, negated: bool | None, way: RelationPhrase) -> Predicate | None:
    """The "a red points at" of "a piece that a red points at"."""

    def each(scope: Scope, var: Var) -> Formula:
        def related(inner: Scope, other: Var) -> Formula:
            return negate(way.holds(inner, other, var)) if negated else way.holds(inner, other, var)

        return subject.apply(replace(scope, host=var), Predicate(each=related, role="object"))

    return None if negated and subject.kind == "all" else Predicate(each=each)


grammar.add("Not", "[does|do] not")
grammar.add("Modifier", "(that|which) Gapped")
grammar.add("Modifier", "It [is|'s] [Not] Way", _gapped)


@grammar.rule("Noun", "Noun (of|made [up] of|consisting of) Objects")
def _structure_of(noun: Noun, phrase: NounPhrase) -> Noun | None:
    """Interprets "a stack of at least two reds", which has nothing else in it, or may have."""
    if not noun.sort.is_structure or phrase.kind in ("the", "pronoun", "it", "koan"):
        return None
    if phrase.noun.sort.values:
        return modify(noun, having(phrase, exact=True)) if phrase.op else None

    def whole(scope: Scope, group: Group) -> Formula:
        only = phrase.kind == "bare" or not scope.either("Those pieces alone, or with any others?")
        return consists_of(scope, group, phrase, exact=False) if only else about_all(scope, having(phrase), group)

    return modify(noun, Predicate(whole=whole, open=True))


@grammar.rule("Noun", "Noun (of|among|in|on|from|for) Objects")
def _of_group(noun: Noun, phrase: NounPhrase) -> Noun | None:
    """Interprets "the pips of the reds", "the colours among the flat pieces"."""
    group = phrase.group
    whole_koan = phrase.kind == "koan" or (phrase.noun == Noun(plural=True) and phrase.kind == "bare")
    if group is None or whole_koan or not (noun.sort.values or noun.measure == "weight"):
        return None
    return modify(noun, Predicate(each=lambda scope, var: is_in(scope, group(scope), var), open=True))


grammar.add("Noun", "Noun of (piece|pieces)", lambda noun: noun if noun.sort.values and not noun.modified else None)
grammar.add("Noun", "Noun worth of Objects", lambda n, phrase: _of_group(n, phrase) if n.measure == "weight" else None)
grammar.add("Noun", "Noun of Counts", lambda noun, test: modify(noun, sized(test)) if noun.sort.is_structure else None)

"""Noun phrases: a determiner or a count, and a noun."""

from dataclasses import replace

from companion.rules.english import determiners
from companion.rules.english.chart import Grammar
from companion.rules.english.determiners import ANYTHING, antecedent, counting, how_many
from companion.rules.english.grammar.nouns import modify
from companion.rules.english.grammar.numbers import with_proviso
from companion.rules.english.grammar.pronouns import THEM, UNSAID, topic
from companion.rules.english.meaning import about_all, attach, group_named, opposite, presence
from companion.rules.english.number_tests import limited
from companion.rules.english.phrases import Determiner, Kind, Noun, NounPhrase, Predicate, Ratio, Scope, Test
from companion.rules.english.references import Group
from companion.rules.errors import MeaningError
from companion.rules.logic import TRUE, Comparison, Formula, Sort, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import compare, conj, negate

grammar = Grammar()

_THOSE = Noun(plural=True, proform=True)


def make_phrase(determiner: Determiner, noun: Noun, kind: Kind) -> NounPhrase:
    """A phrase that names all the pieces of a kind can also be taken as a group."""
    names_group = noun.sort is PIECE and noun.measure == "count"
    names_group &= kind == "all" or (kind in ("the", "bare") and (noun.plural or noun.headless or bool(noun.beats)))

    def group(scope: Scope) -> Group:
        known = antecedent(scope, noun) if kind == "the" and not noun.plural else None
        if known is None and not names_group:
            raise MeaningError("Say which one is meant, with “some” or “every”.")
        return Group.of(known) if known else group_named(scope, noun)

    return NounPhrase(determiner, noun, kind, group if names_group or kind == "the" else None)


def _simple(pattern: str, determiner: Determiner, kind: Kind, plural: bool | None = None) -> None:
    def action(noun: Noun) -> NounPhrase | None:
        fits = plural is None or noun.plural == plural or (plural and noun.headless)
        return make_phrase(determiner, noun, kind) if fits else None

    grammar.add("NounPhrase", pattern, action)


grammar.add("Partitive", "of the Noun")
grammar.words("Partitive", {"of them": THEM})
grammar.add("Singly", "Partitive", lambda noun: replace(noun, plural=False))
_simple("(a|an) Noun", determiners.a, "a", plural=False)
_simple("some (Noun|Singly)", determiners.some, "a")
_simple("any (Noun|Singly)", determiners.any_, "a")
_simple("no Noun|none Partitive", determiners.none, "no")
_simple("every Noun", determiners.each_and_every, "all", plural=False)
_simple("each Singly", determiners.universal, "all")
_simple("all Noun", determiners.universal, "all", plural=True)
_simple("all (the Noun|Partitive)", determiners.each_and_every, "all", plural=True)
_simple("the Noun", determiners.the, "the")
_simple("only Noun", determiners.only, "other")


@grammar.rule("NounPhrase", "Noun")
def _bare(noun: Noun) -> NounPhrase | None:
    if noun.measure != "count" or noun.beats or noun.name or (noun.sort.values and not noun.plural):
        return None
    # "Reds and blues" is a list of phrases.
    if noun.joined and not noun.modified:
        return None
    return make_phrase(determiners.bare if noun.plural else determiners.mass, noun, "bare")


#: Phrases whose noun is built in, and which modifiers can still follow.
grammar.words(
    "Compact",
    {
        "something": NounPhrase(determiners.some, Noun(vague=True), "a"),
        "anything": NounPhrase(determiners.any_, Noun(vague=True), "a"),
        "nothing": NounPhrase(determiners.none, Noun(vague=True), "no"),
        "everything": make_phrase(determiners.universal, Noun(plural=True), "all"),
        "another": NounPhrase(determiners.indefinite, Noun(other=True, proform=True), "a"),
        "the rest": make_phrase(determiners.the_rest, Noun(plural=True, other=True, proform=True), "the"),
    },
)


def renamed(phrase: NounPhrase, noun: Noun | None) -> NounPhrase | None:
    """The same phrase with another noun."""
    if noun is None:
        return None
    return replace(phrase, noun=noun, group=phrase.group and make_phrase(phrase.determiner, noun, phrase.kind).group)


@grammar.rule("Compact", "Compact Modifier")
def _modified(phrase: NounPhrase, modifier: Predicate) -> NounPhrase | None:
    return renamed(phrase, modify(phrase.noun, replace(modifier, form="other")))


grammar.add("Compact", "Compact else", lambda phrase: renamed(phrase, replace(phrase.noun, other=True)))
grammar.add("Compact", "Compact Anywhere", lambda phrase, _: None if phrase.noun.open else phrase)
grammar.add("Compact", "those Modifier", lambda m: _modified(make_phrase(determiners.the, _THOSE, "the"), m))
grammar.add(
    "Compact", "whatever (Finites|Gapped)", lambda m: _modified(make_phrase(determiners.generic, Noun(), "all"), m)
)
grammar.add("NounPhrase", "Compact")
grammar.add(
    "NounPhrase", "another Noun", lambda noun: make_phrase(determiners.indefinite, replace(noun, other=True), "a")
)


@grammar.rule("Compact", "one Modifier")
def _one_that(modifier: Predicate) -> NounPhrase | None:
    """Interprets "one that touches a red". "One red" is a count."""
    counts = modifier.form == "other" and modifier.trait and modifier.trait.family
    return None if counts else _modified(NounPhrase(_one, Noun(proform=True), "a"), modifier)


def _one(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    """Interprets "one" as "a piece" in "points at one smaller than itself", and elsewhere as a count."""
    related = predicate.role == "object"
    return (determiners.indefinite if related else counting(limited(None, 1)))(scope, noun, predicate)


def counted(test: Test, noun: Noun, elided: bool = False) -> NounPhrase:
    if test.limit == Ratio(1) and test.op in (None, "=", ">="):
        noun = replace(noun, plural=False)
    return NounPhrase(counting(test), noun, "number", op=test.op, elided=elided, share=test.share)


@grammar.rule("Counted", "Counts Noun")
def _count_of(test: Test, noun: Noun) -> tuple[Test, Noun] | None:
    # "At least one red" is singular and "two reds" is not, but "two red" is common enough.
    many = not (test.limit and test.limit.top == 1)
    return None if test.share else (test, replace(noun, plural=noun.plural or (many and noun.headless)))


grammar.add("Counted", "Counts Partitive", lambda test, noun: (test, noun))
grammar.add("Counted", "Counts [all] (the|its) Noun", lambda test, noun: (test, noun) if test.share else None)
grammar.add("Counted", "Counts of [all] Noun", lambda test, noun: (test, noun) if test.share else None)
grammar.add("Counted", "[a|an] NumberKind Quantity", lambda test, noun: (test, noun))
grammar.add("Counted", "(a|an) Quantity [of|that is|which is|is] Tests", lambda noun, test: (_exact(test), noun))
grammar.add("Counted", "a total of Counts Noun", lambda test, noun: (_exact(test), noun))
grammar.add(
    "Counted", "Counted Proviso", lambda pair, proviso: (with_proviso(pair[0], proviso), pair[1]) if pair[0] else None
)
grammar.add("Counted", "Counted Afterthought", lambda pair, op: _rebounded(pair[0], pair[1], op))
grammar.add("NounPhrase", "Counted", lambda pair: pair[0] and counted(*pair))
grammar.add("NounPhrase", "not Counted", lambda pair: _negated(counted(*pair)) if _is_bound(pair[0]) else None)


def _is_bound(test: Test | None) -> bool:
    return test is not None and test.op in ("<", "<=", ">", ">=")


def _exact(test: Test) -> Test:
    return replace(test, op="=") if test.bare else test


def _rebounded(test: Test | None, noun: Noun, op: Comparison) -> tuple[Test, Noun] | None:
    fits = test and test.limit and (test.bare or test.op == op) and not noun.open
    return (limited(op, test.limit), noun) if fits and test and test.limit else None


def _negated(phrase: NounPhrase) -> NounPhrase:
    return NounPhrase(lambda scope, noun, said: negate(phrase.determiner(scope, noun, said)), phrase.noun, "other")


@grammar.rule("NounPhrase", "no Number Noun")
def _no_three(count: int, noun: Noun) -> NounPhrase | None:
    return _negated(counted(limited(">=", count), noun)) if count > 2 else None


@grammar.rule("NounPhrase", "a mix of Plural")
def _mixed(noun: Noun) -> NounPhrase | None:
    return counted(limited(">=", 2), noun) if noun.sort.values else None


@grammar.rule("NounPhrase", "the only Noun")
def _the_only(noun: Noun) -> NounPhrase | None:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        unique = TRUE if noun.plural else compare("=", how_many(scope, noun, presence()), 1)
        return conj(unique, determiners.generic(scope, noun, predicate))

    return NounPhrase(determiner, noun, "other") if noun.sort is PIECE and noun.measure == "count" else None


grammar.add("NounPhrase", "anything but Counted", lambda pair: pair[0] and _negated(counted(_exact(pair[0]), pair[1])))


@grammar.rule("NounPhrase", "some [,] but not all [,] (Noun|Partitive)")
def _some_not_all(noun: Noun) -> NounPhrase:
    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        if predicate.each is None or (predicate.role == "presence" and noun.sort is PIECE):
            raise MeaningError
        each = replace(predicate, pair=None)
        return conj(*(determiners.indefinite(scope, noun, said) for said in (each, opposite(each))))

    return NounPhrase(determiner, noun, "other")


@grammar.rule("NounPhrase", "not NounPhrase")
def _not_every(phrase: NounPhrase) -> NounPhrase | None:
    return _negated(phrase) if phrase.kind == "all" else None


@grammar.rule("Elided", "Counts")
def _elided(test: Test) -> NounPhrase:
    return counted(test, UNSAID, elided=True)


grammar.words(
    "Elided",
    {
        "none": NounPhrase(determiners.none, UNSAID, "no", elided=True),
        "all": NounPhrase(lambda s, noun, said: about_all(s, floated_all(said), topic(s)), THEM, "all", elided=True),
        "some": NounPhrase(determiners.some, replace(UNSAID, plural=False), "a", elided=True),
    },
)


def floated_all(predicate: Predicate) -> Predicate:
    return replace(predicate, collective=False) if predicate.each else predicate


def _no_two(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    return negate(determiners.several(replace(scope, denied=True), noun, predicate))


def _any_two(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
    return determiners.several(scope, noun, predicate, universal=predicate.role == "subject" and not scope.supposing)


#: "A pair of reds" is as open as "two reds".
_PAIR = counting(limited(None, 2))
grammar.add("Two", "#number", lambda number: number == 2 or None)
grammar.add("Plural", "Noun|Partitive", lambda noun: noun if noun.plural and noun.measure == "count" else None)
grammar.add("NounPhrase", "no Two Plural", lambda _, noun: NounPhrase(_no_two, noun, "no"))
grammar.add("Elided", "no Two", lambda _: NounPhrase(_no_two, UNSAID, "no", elided=True))
grammar.add("NounPhrase", "any Two Plural", lambda _, noun: NounPhrase(_any_two, noun, "other"))
grammar.add("NounPhrase", "a pair of Plural", lambda noun: NounPhrase(_PAIR, noun, "number"))
grammar.add("NounPhrase", "some Two Plural", lambda _, noun: NounPhrase(determiners.several, noun, "number"))


@grammar.rule("NounPhrase", "exactly one pair of Plural")
def _one_pair(noun: Noun) -> NounPhrase:
    """There is exactly one pair when exactly two pieces have a partner."""

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        mutual = attach(noun, replace(predicate, each=None)) if predicate.pair else noun
        if mutual is None or mutual.mutual is None or not (predicate.pair or predicate.role == "presence"):
            raise MeaningError("Say what makes two pieces a pair, as in “exactly one pair of touching pieces”.")
        return compare("=", how_many(scope, replace(mutual, mutual=replace(mutual.mutual, each=None)), ANYTHING), 2)

    return NounPhrase(determiner, noun, "number")


@grammar.rule("NounPhrase", "(all [of] [the] Number|the Number|both [of] [the]) Plural")
def _all_three(number: int | None, noun: Noun) -> NounPhrase | None:
    """Interprets "all three sizes" as all there can be, and "all three pieces" as saying that there are three."""
    count = number or 2

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        if noun.sort.values and noun.modified and predicate.role == "presence":
            raise MeaningError
        if noun.sort.values and count == scope.values_in_play(noun.sort):
            return determiners.generic(scope, replace(noun, in_play=True), predicate)
        if noun.sort.values and predicate.role == "presence":
            raise MeaningError(f"There are {scope.values_in_play(noun.sort)} {noun.sort}s in play, not {count}.")
        so_many = compare("=", how_many(scope, noun, presence()), count)
        return conj(so_many, determiners.generic(scope, noun, floated_all(predicate)))

    # "Both red and blue pieces" is a list.
    return None if noun.parts and not number else NounPhrase(determiner, noun, "all")


@grammar.rule("NounPhrase", "all but Counts (Noun|Partitive)")
@grammar.rule("NounPhrase", "all but Counts")
def _all_but(test: Test, noun: Noun = THEM) -> NounPhrase:
    exceptions = counting(_exact(test))
    return NounPhrase(lambda scope, noun, said: exceptions(scope, noun, opposite(said)), noun, "other")


@grammar.rule("NounPhrase", "those Plural")
def _those(noun: Noun) -> NounPhrase:
    return make_phrase(determiners.the, replace(noun, tests=(*noun.tests, *THEM.tests)), "the")


# In the phrases from here on, what follows "of" is chosen first.
@grammar.rule("NounPhrase", "NounPhrase EachValue")
def _of_each(phrase: NounPhrase, values: Noun) -> NounPhrase | None:
    """Interprets "at least one piece of each size". Unless it says otherwise, that is of each in play."""
    if phrase.kind not in ("a", "number") or phrase.noun.open or phrase.noun.sort is not PIECE:
        return None
    values = replace(values, in_play=values.in_play or not (phrase.noun.plural or values.tests))

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        def for_value(inner: Scope, value: Var) -> Formula:
            narrowed = replace(noun, tests=(*noun.tests, lambda _, piece: Group.of(value).has(piece)))
            return phrase.determiner(replace(inner, host=scope.host), narrowed, predicate)

        return determiners.universal(scope, values, Predicate(each=for_value))

    return NounPhrase(determiner, phrase.noun, "other")


@grammar.rule("EachValue", "of each Noun")
def _each_value(values: Noun) -> Noun | None:
    return values if values.sort.values and not values.plural else None


@grammar.rule("NounPhrase", "NounPhrase (in|of|within) NounPhrase")
def _in_each(phrase: NounPhrase, groups: NounPhrase) -> NounPhrase | None:
    """Interprets "the largest piece in every stack", choosing the stack first."""
    wide = groups.kind in ("all", "no") or (phrase.noun.beats is not None and groups.kind == "a")
    if not wide or groups.noun.sort is PIECE or phrase.noun.open or phrase.kind not in ("the", "all"):
        return None

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        def for_group(inner: Scope, group: Var) -> Formula:
            member = Predicate(each=lambda _, piece: Group.of(group).has(piece))
            return phrase.determiner(inner, attach(noun, member) or noun, predicate)

        return groups.apply(scope, Predicate(each=for_group))

    return NounPhrase(determiner, phrase.noun, "other") if phrase.noun.sort is PIECE else None


@grammar.rule("NounPhrase", "Counts [Noun] of any Aspect")
def _of_any(test: Test, noun: Noun | None, aspect: Sort) -> NounPhrase | None:
    """Interprets "no more than two of any one colour"."""
    phrase = counted(test, noun or Noun(plural=True))
    return _of_each(phrase, Noun(aspect, in_play=True)) if test.op in ("<", "<=") else None


@grammar.rule("NounPhrase", "Plural (of|in) NounPhrase")
def _of_so_many_values(noun: Noun, values: NounPhrase) -> NounPhrase | None:
    """Interprets "pieces of at least two colours", "reds in all three sizes"."""

    def determiner(scope: Scope, noun: Noun, predicate: Predicate) -> Formula:
        def has(inner: Scope, value: Var) -> Formula:
            of_value = replace(noun, plural=False, tests=(*noun.tests, lambda _, piece: Group.of(value).has(piece)))
            return determiners.indefinite(replace(inner, host=scope.host), of_value, predicate)

        if predicate.role == "subject":
            raise MeaningError
        return values.apply(scope, Predicate(each=has, role="object"))

    fits = noun.sort is PIECE and not noun.open and values.noun.sort.values and values.kind in ("number", "all")
    return NounPhrase(determiner, noun, "other") if fits and values.noun != Noun(values.noun.sort) else None

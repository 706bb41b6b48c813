"""The kinds of phrase that the grammar builds. Each carries its meaning, as a function of a `Scope`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from companion.rules.english.scope import Group, Scope
from companion.rules.logic import TRUE, Comparison, Connective, Formula, Measure, Sort, Term, Trait, Var
from companion.rules.logic.base_vocabulary import PIECE

Each: TypeAlias = Callable[[Scope, Var], Formula]
Pair: TypeAlias = Callable[[Scope, Var, Var], Formula]
Whole: TypeAlias = Callable[[Scope, Group], Formula]
#: "s" and "base" are finite verbs ("touches", "touch"); "ing" and "other" can follow "is" or a noun.
Form: TypeAlias = Literal["s", "base", "ing", "other"]
#: Where a noun phrase stands. It decides what a bare plural or "any" means. What can be reached is a "goal".
Role: TypeAlias = Literal["subject", "object", "rival", "presence", "goal"]
Kind: TypeAlias = Literal["a", "bare", "number", "all", "no", "the", "pronoun", "it", "koan", "other"]


@dataclass(frozen=True)
class Predicate:
    """Something said of one thing (`each`), of two (`pair`), of a group (`whole`) or of two groups (`versus`)."""

    each: Each | None = None
    pair: Pair | None = None
    whole: Whole | None = None
    versus: Callable[[Scope, Group, Group], Formula] | None = None
    form: Form = "other"
    role: Role = "subject"
    #: For "the same colour" or "different sizes": the aspect, and whether the pieces agree in it.
    likeness: tuple[Sort, bool] | None = None
    #: Whether `pair` compares the pieces' traits, as opposed to their places.
    compares: bool = False
    trait: Trait | None = None
    negated: bool = False
    #: Whether a bare plural subject means all of them, as in "smalls must be red".
    generic: bool = False
    #: Whether it says "must", "always" or "never", so that even "a red" may mean every red.
    law: bool = False
    #: Whether, said of some pieces that are no stack or the like, it is about each of them: "have a small on top".
    spreads: Literal["always", "maybe"] | None = None
    #: Whether "can" before it is about what is possible, and so makes no law: "can reach".
    able: bool = False
    #: True for "together", False for "each", None if it does not say.
    collective: bool | None = None
    #: Whether it ends in a noun phrase, to which any modifier that follows belongs.
    open: bool = False
    #: Its object, and whether it sets its subject against that as a rival.
    object: "NounPhrase | None" = None
    contest: bool = False
    #: Whether it starts with "all", "both" or "each".
    floating: bool = False
    #: Whether `whole` says what its pairs or pieces cannot: all may "point at the same piece", or be "red and blue".
    joint: bool = False
    #: Whether it only allows ("may be flat"), and whether it sets a limit ("has at most two"), which makes that a rule.
    permits: bool = False
    limits: bool = False


@dataclass(frozen=True)
class Way:
    """A relation waiting for its object: "touches", "on top of", "larger than"."""

    holds: Pair
    form: Form = "other"
    role: Role = "object"
    #: Whether it compares traits, so that a piece would bear it to itself.
    compares: bool = False
    #: Whether "each other" needs it to hold both ways, as with pointing, or only one, as with stacking.
    both_ways: bool = True
    #: What marks the predicate that "each other" makes of it.
    trait: Trait | None = None
    #: Whether a piece may or may not bear it to itself, and the sorts of thing that bear it to just one piece.
    loops: bool = False
    single: frozenset[Sort] = frozenset()


@dataclass(frozen=True)
class Noun:
    """A noun with its modifiers, and no determiner."""

    sort: Sort = PIECE
    tests: tuple[Each, ...] = ()
    #: Its plain adjectives, by which "that large" finds its antecedent.
    traits: tuple[Trait, ...] = ()
    plural: bool = False
    measure: Measure = "count"
    #: An adjective used as the noun ("two reds"), or the word "one" or nothing in its place ("a small one", "another").
    headless: bool = False
    proform: bool = False
    #: For "something" and the like, which say nothing until they are modified.
    vague: bool = False
    #: A modifier that relates the pieces to each other: "of the same size".
    mutual: Predicate | None = None
    #: For "neighbour": how the thing is tied to the one that has it.
    kin: Each | None = None
    #: For "largest": when one thing beats another.
    beats: Pair | None = None
    other: bool = False
    #: For "a different piece" or "different pieces", which may mean that each of several subjects has its own.
    various: bool = False
    in_play: bool = False
    name: str | None = None
    #: Set for "reds and blues", whose `tests` give the union.
    parts: "tuple[Noun, ...]" = ()
    #: The same for "reds or blues".
    options: "tuple[Noun, ...]" = ()
    joined: bool = False
    modified: bool = False
    open: bool = False


Determiner: TypeAlias = Callable[[Scope, Noun, Predicate], Formula]


@dataclass(frozen=True)
class NounPhrase:
    determiner: Determiner
    noun: Noun
    kind: Kind
    #: Its pieces as a group, if it names one: "the reds", "they".
    group: Callable[[Scope], Group] | None = None
    #: The bound of a count, which bare numbers after it in a list share.
    op: Comparison | None = None
    parts: "tuple[NounPhrase, ...]" = ()
    connective: Connective | None = None
    comma: bool = False
    #: Whether its noun is left out, as in "exactly two are red".
    elided: bool = False
    #: Whether it is a fraction of a whole: "half of the pips".
    share: bool = False

    @property
    def is_limit(self) -> bool:
        """Whether it rules something out, as "at most two reds" and "only reds" do, and "a red" does not."""
        if self.parts:
            return all(part.is_limit for part in self.parts)
        return self.kind in ("no", "other") or (self.kind == "number" and self.op not in (">=", ">"))

    def apply(self, scope: Scope, predicate: Predicate) -> Formula:
        return self.determiner(scope, self.noun, predicate)


class Ratio(NamedTuple):
    """A quantity as a fraction, so that halves and averages stay in whole numbers. It exists if `defined` holds."""

    top: Term
    bottom: Term = 1
    defined: Formula = TRUE


@dataclass(frozen=True)
class Amount:
    value: Callable[[Scope], Ratio]
    #: What it counts, if it is a count or a sum of counts, and whether it is only nouns, as in "reds plus blues".
    nouns: tuple[Noun, ...] = ()
    bare: bool = False
    pips: bool = False
    constant: bool = False


@dataclass(frozen=True)
class Test:
    """A condition on a quantity: "at least 3", "odd", "more than the number of reds"."""

    check: Callable[[Scope, Ratio], Formula]
    #: For a plain bound: its comparison (None for a bare number, which `check` takes as exact) and its limit.
    op: Comparison | None = None
    limit: Ratio | None = None
    #: Whether it is about a fraction of a whole.
    share: bool = False

    @property
    def bare(self) -> bool:
        return self.op is None and self.limit is not None


@dataclass(frozen=True)
class Clause:
    truth: Callable[[Scope], Formula]
    echo: Predicate | Test | None = None
    #: The kind of its subject, and of its last noun phrase if it only says what there is.
    starts: Kind | None = None
    ends_listing: bool = False
    #: Whether that noun phrase ends in a modifier that what follows could continue.
    open: bool = False
    #: Whether it is only a noun phrase, and whether it starts with "if", "ignoring" or the like.
    fragment: NounPhrase | None = None
    #: The noun phrase that is its first clause, if any is.
    lead: NounPhrase | None = None
    framed: bool = False
    subjectless: bool = False
    bracketed: bool = False
    compound: bool = False

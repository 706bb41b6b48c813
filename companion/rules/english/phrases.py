"""The kinds of phrase that the grammar builds. Each carries its meaning, as a function of a `Scope`.

A scope remembers earlier phrases and knows its `Language`, so the three are defined together. Where English is
ambiguous, a phrase calls `Scope.choose`, and the sentence is interpreted once for each sequence of choices.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self, TypeAlias, TypeVar

from companion.rules.english.chart import Grammar, Token
from companion.rules.english.phrasebook import Phrasebook
from companion.rules.english.references import KOAN, Description, Group, Topic, introduced
from companion.rules.english.tokens import Lexicon
from companion.rules.errors import MeaningError, RuleError
from companion.rules.logic import TRUE, Comparison, Connective, Formula, Link, Measure, Sort, Term, Trait, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.evaluate import World
from companion.rules.logic.normal import calculate, conj, every, exists, tally

_Option = TypeVar("_Option")


@dataclass(frozen=True)
class Choice:
    """A `firm` choice is always put to the player, even if its readings agree on every probe koan."""

    question: str
    taken: int
    options: int
    firm: bool


@dataclass
class Interpretation:
    """A sentence being interpreted one way. `path` gives its first choices; any others take the first option."""

    language: "Language"
    path: Sequence[int] = ()
    choices: dict[str, Choice] = field(default_factory=dict)
    nouns: dict[Var, "Noun"] = field(default_factory=dict)
    topics: list[Topic] = field(default_factory=list)
    variables: int = 0
    #: How often a bare number has taken its bound from elsewhere, and "another" has been read.
    bounds_borrowed: int = 0
    anothers: int = 0


@dataclass(frozen=True)
class Scope:
    """What a phrase can see while it is given a meaning: variables, earlier mentions, and the choices made."""

    run: Interpretation
    #: The enclosing quantifiers' variables, outermost first, and those that earlier clauses introduced.
    bound: tuple[Var, ...] = ()
    earlier: tuple[Var, ...] = ()
    topics: tuple[Topic, ...] = ()
    #: The subject of the relation whose object is being read, and of "has" or "with".
    host: Var | None = None
    holder: Var | None = None
    #: What "itself" is while this is the host, if a thing can bear a relation to itself.
    mirror: Var | None = None
    #: What "they" is, where a plural speaks of its pieces one by one.
    they: Var | None = None
    #: Whether the relation being read may hold between a piece and itself.
    looping: bool = False
    #: What "and nothing else is" repeats.
    echo: "Predicate | Test | None" = None
    #: The pieces that are not being ignored, and those that count several times.
    within: Description = KOAN.has
    extras: tuple[tuple[Group, int, bool], ...] = ()
    #: The bound that bare numbers take, and what "alike" is about.
    bound_op: Comparison | None = None
    aspect: Sort | None = None
    #: Whether a colour word alone means pips, as in "more red pips than blue".
    in_pips: bool = False
    #: In "consists of", "a" means exactly one. After "if" or "not", "any" means some.
    sole: bool = False
    supposing: bool = False
    #: Whether a negation, or "no", has the phrase in its reach; `negative` is for a negated verb only.
    denied: bool = False
    negative: bool = False

    @property
    def language(self) -> "Language":
        return self.run.language

    def choose(self, question: str, *options: _Option, firm: bool = False) -> _Option:
        """One of the options. A question that comes up twice in a sentence gets the same answer."""
        if len(options) == 1:
            return options[0]
        run = self.run
        key = f"{question}{len(options)}"
        if key not in run.choices:
            index = len(run.choices)
            run.choices[key] = Choice(question, run.path[index] if index < len(run.path) else 0, len(options), firm)
        return options[run.choices[key].taken]

    def either(self, question: str) -> bool:
        """Asks a question with two answers: False for the first interpretation, and True for the second."""
        return self.choose(question, False, True)

    def fresh(self, sort: Sort = PIECE, noun: "Noun | None" = None) -> Var:
        """A new variable. Pronouns can refer only to those that have a noun."""
        self.run.variables += 1
        var = Var(self.run.variables, sort)
        if noun:
            self.run.nouns[var] = noun
        return var

    def inside(self, var: Var) -> Self:
        """The scope of a quantifier over `var`."""
        return replace(self, bound=(*self.bound, var), host=None, looping=False)

    def after(self, formula: Formula) -> Self:
        """The scope of what follows a formula, and can refer to the things that it says exist."""
        return replace(self, earlier=(*self.earlier, *(var for var in introduced(formula) if var in self.run.nouns)))

    def mention(self, group: Group, var: Var | None = None, kind: Group | None = None) -> None:
        self.run.topics.append(Topic(group, len(self.bound), var, kind))

    def mention_non_pieces(self) -> None:
        """Notes "two stacks" or "three arrows", after which "they" and "each" must not mean all the pieces."""
        self.run.topics.append(Topic(KOAN, len(self.bound), of_pieces=False))

    @property
    def known(self) -> list[Var]:
        """What a singular pronoun could refer to."""
        return [var for var in dict.fromkeys((*self.bound, *self.earlier)) if var in self.run.nouns]

    def values_in_play(self, sort: Sort) -> int:
        return len(self.language.values[sort])

    def some(self, body: Description) -> Formula:
        """That some piece satisfies `body`."""
        piece = self.fresh()
        return exists(piece, conj(self.within(piece), body(piece)))

    def each(self, among: Description, body: Description) -> Formula:
        piece = self.fresh()
        return every(piece, conj(self.within(piece), among(piece)), body(piece))

    def size(self, group: Group, measure: Measure = "count") -> Term:
        piece = self.fresh()
        return self.total(measure, piece, conj(self.within(piece), group.has(piece)))

    def total(self, measure: Measure, var: Var, body: Formula) -> Term:
        """A tally in which some pieces may count several times."""
        term = tally(measure, var, body)
        for group, times, pips_only in self.extras if var.sort is PIECE else ():
            if measure == "weight" or (measure == "count" and not pips_only):
                again = calculate("*", times - 1, tally(measure, var, conj(body, group.has(var))))
                term = calculate("+", term, again)
        return term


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
    #: For "the same" or "different" with no aspect: whether the pieces agree.
    alike: bool | None = None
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
    #: Whether it says "must not" or "never".
    bans: bool = False


@dataclass(frozen=True)
class RelationPhrase:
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
    #: For a plural subject that is spoken of piece by piece: its noun, and what is said of each.
    of_each: tuple[Noun, Predicate] | None = None
    #: Whether it says of one piece what is said of two: the "one blue are touching" of "one red and one blue are…".
    needs_partner: bool = False
    framed: bool = False
    subjectless: bool = False
    bracketed: bool = False
    compound: bool = False


class Language(ABC):
    """What a vocabulary adds to the English that all of them share, for the set in play."""

    #: The productions that have meanings of their own, and the same with every paraphrase of them.
    core: Grammar
    grammar: Grammar
    phrasebook: Phrasebook
    lexicon: Lexicon
    #: The words that are most often wanted, which are offered first.
    common: str
    #: Two rules to show to someone who is stuck.
    examples: tuple[str, str]
    #: What "alike" may mean. The last has every aspect.
    likenesses: Sequence[Sequence[Sort]]
    #: The values that each family of traits has in play, and the words for those that it lacks.
    values: Mapping[Sort, Sequence[Trait]]
    absent_words: Collection[str]
    #: Words that a rule may give a meaning of its own, although they already have one.
    redefinable: Collection[str]
    #: What holds between any two pieces of a koan that is all in one part.
    connected: Link
    #: Whether a piece can point at itself.
    self_relating = False
    #: Whether, of readings that come to the same, the shortest is kept in place of the first.
    terse = False
    #: The sorts that a koan cannot be said to consist of.
    overlapping: Collection[Sort] = ()
    #: The only groups, besides the koan, that can have more than pieces and values; None for any.
    closed: Collection[Sort] | None = None
    #: The sorts that cannot be said to consist of anything.
    indivisible: Collection[Sort] = ()

    @property
    @abstractmethod
    def probes(self) -> Sequence[World]:
        """A fixed, varied sample of koans."""

    @abstractmethod
    def off_limits(self, tokens: Sequence[Token], start: int = 0) -> RuleError | None:
        """The refusal for a rule that did not parse, if its words show that none like it could.

        Those before `start` made sense.
        """

    def senses(self, tokens: list[Token]) -> tuple[str, list[list[Token]]]:
        """The ways to take a word that players use for different things, with the question that tells them apart."""
        return "", [tokens]

    def inside(self, scope: Scope, a: Var, b: Var) -> Formula:
        """That one piece is in another."""
        raise MeaningError

    @abstractmethod
    def holding(self, scope: Scope, phrase: NounPhrase, piece: Var, /) -> Formula:
        """That one piece has some things."""

    def returns_to_itself(self, var: Var) -> Formula:
        """What "to itself" says of the thing that goes there."""
        return TRUE

    def simplified(self, formula: Formula) -> Formula:
        """A whole rule's meaning, in its final form. Raises `MeaningError` if the vocabulary cannot have it."""
        return formula

    def reworded(self, message: str) -> str:
        """One of the shared grammar's questions or complaints, in this vocabulary's words. It may come to nothing."""
        return message

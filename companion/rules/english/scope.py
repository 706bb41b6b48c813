"""What a phrase can see while it is given a meaning: variables, things already mentioned, and the choices made.

Where English is ambiguous, a phrase calls `choose`. The caller reads the sentence once for each run of choices.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self, TypeAlias, TypeVar

from companion.rules.logic import (
    SAME,
    TRUE,
    Compare,
    Comparison,
    Formula,
    Measure,
    Sort,
    Tally,
    Term,
    Var,
    conjuncts,
    free_vars,
)
from companion.rules.logic.normal import calculate, conj, disj, every, exists, join, rel, tally
from companion.rules.pyramids.words import COLOUR, PIECE
from koan.stash import Stash
from koan.variants import AnySet

if TYPE_CHECKING:
    from companion.rules.english.language import Language
    from companion.rules.english.phrases import Noun, Predicate, Test

_Option = TypeVar("_Option")
Description: TypeAlias = Callable[[Var], Formula]


class Misfit(Exception):
    """The words parse, but this way of taking them makes no sense. A message, if any, is for the player."""


@dataclass(frozen=True)
class Group:
    """Some pieces taken together. It may be a variable's (a stack, a colour), or a list of piece variables."""

    has: Description
    var: Var | None = None
    members: tuple[Var, ...] = ()

    @classmethod
    def of(cls, *variables: Var) -> Self:
        first = variables[0]
        if link := first.sort.member:
            return cls(lambda piece: rel(link, piece, first), var=first)
        return cls(lambda piece: disj(*(rel(SAME, piece, each) for each in variables)), members=variables)


KOAN = Group(lambda piece: TRUE)


@dataclass(frozen=True)
class Topic:
    """Pieces that a phrase was about, which "they" and "the rest" can refer to. `var` is set for a single piece."""

    group: Group
    depth: int
    var: Var | None = None
    #: The wider group that the noun alone names: the reds, in "two reds are flat".
    kind: Group | None = None
    #: False if the phrase was about stacks, arrows or the like.
    of_pieces: bool = True


@dataclass(frozen=True)
class Choice:
    """A `firm` choice is always put to the player, even if its readings agree on every probe koan."""

    question: str
    taken: int
    options: int
    firm: bool


@dataclass
class Run:
    """One reading of a sentence, in progress. `path` gives its first choices; any others take the first option."""

    language: "Language"
    stash: AnySet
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
    run: Run
    #: The enclosing quantifiers' variables, outermost first, and those that earlier clauses introduced.
    bound: tuple[Var, ...] = ()
    earlier: tuple[Var, ...] = ()
    topics: tuple[Topic, ...] = ()
    #: The subject of the relation whose object is being read, and of "has" or "with".
    host: Var | None = None
    holder: Var | None = None
    #: What "itself" is while this is the host, if a thing can bear a relation to itself.
    mirror: Var | None = None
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
        run, key = self.run, f"{question}{len(options)}"
        if key not in run.choices:
            index = len(run.choices)
            run.choices[key] = Choice(question, run.path[index] if index < len(run.path) else 0, len(options), firm)
        return options[run.choices[key].taken]

    def either(self, question: str) -> bool:
        """False for the first of two readings, and True for the second."""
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

    def mention_unspeakable(self) -> None:
        """After "two stacks" or "three arrows", "they" and "each" must not be taken for all the pieces."""
        self.run.topics.append(Topic(KOAN, len(self.bound), of_pieces=False))

    @property
    def known(self) -> list[Var]:
        """What a singular pronoun could refer to."""
        return [var for var in dict.fromkeys((*self.bound, *self.earlier)) if var in self.run.nouns]

    def values_in_play(self, sort: Sort) -> int:
        stash = self.run.stash
        return len(stash.colours) if sort is COLOUR and isinstance(stash, Stash) else len(sort.values)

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


def _introduction(formula: Formula) -> Tally | None:
    match formula:
        case Compare(">=" | "=", Tally("count") as counted, 1):
            return counted
    return None


def introduced(formula: Formula) -> Iterator[Var]:
    """The variables of the single things that a formula says exist."""
    for part in conjuncts(formula):
        if counted := _introduction(part):
            yield counted.var
            yield from introduced(counted.body)


def follow(first: Formula, second: Formula, *, supposing: bool = False, lead: Var | None = None) -> Formula:
    """`first` and `second`, or if `first` then `second`, where `second` may refer to things that `first` introduced.

    Those quantifiers widen to take in `second`, and under "if" they become universal: "if a piece is large, it is
    red". `lead` is a variable to quantify over both, in the same way.
    """
    variables, parts, kept = [lead] if lead else [], list(conjuncts(first)), []
    while part := next((p for p in parts if (free_vars(second) - {*variables}) & {*introduced(p)}), None):
        counted, place = _introduction(part), parts.index(part)
        assert counted and isinstance(part, Compare)
        parts[place : place + 1] = conjuncts(counted.body)
        variables.append(counted.var)
        kept += [part] if part.op == "=" else []
    parts, result = kept + parts, second
    for var in reversed(variables):
        inner = [part for part in parts if var == lead or var in free_vars(part)]
        parts = [part for part in parts if part not in inner]
        result = every(var, conj(*inner), result) if supposing else exists(var, conj(*inner, result))
    return join("if" if supposing else "and", (conj(*parts), result))


def in_turn(scope: Scope, steps: Sequence[Callable[[Scope], Formula]], *, supposing: bool = False) -> Formula:
    """The conjunction of steps, each of which may refer to those before it. With `supposing`, the last is a result."""
    formula: Formula = TRUE
    for index, step in enumerate(steps):
        last, seen = index == len(steps) - 1, len(scope.run.topics)
        told = step(replace(scope, supposing=True) if supposing and not last else scope)
        formula = follow(formula, told, supposing=supposing and last)
        topics = tuple(topic for topic in scope.run.topics[seen:] if topic.depth == len(scope.bound))
        scope = replace(scope, topics=_carried(scope.topics, topics, index)).after(formula)
    return formula


def _carried(old: tuple[Topic, ...], new: tuple[Topic, ...], step: int) -> tuple[Topic, ...]:
    """A list's topics add up ("a red, a blue and nothing else"), and hide any from before the list."""
    return (*old, *new) if step or not new else new

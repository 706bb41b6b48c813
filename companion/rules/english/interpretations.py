"""From a sentence's parses to its distinct meanings."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from companion.rules.english.chart import TooManyParsesError
from companion.rules.english.phrases import Choice, Clause, Interpretation, Language, Scope
from companion.rules.errors import MeaningError, TooCostlyError
from companion.rules.logic import (
    Const,
    Every,
    Formula,
    Is,
    Join,
    conjuncts,
    depth,
    free_vars,
    is_measured,
    signature,
    walk,
)
from companion.rules.logic.evaluate import PROBES, World, compile_truth
from companion.rules.logic.normal import canonical, negate, witness

#: How many quantifiers may stand within one another.
MAX_DEPTH = 6
#: Nodes in a formula. Definitions that use each other could otherwise grow one without limit.
MAX_NODES = 1500
_MAX_RUNS = 400
_FEW_PIECES = 5
#: Enough probe koans for choosing offers, where taking two meanings for one loses an offer and misreads nothing.
PROBES_FOR_OFFERS = 120


class TooDeepError(Exception):
    """A meaning is past `MAX_DEPTH` or `MAX_NODES`."""


@dataclass(frozen=True)
class Meaning:
    formula: Formula
    choices: tuple[Choice, ...]

    @property
    def firm(self) -> tuple[tuple[str, int], ...]:
        return tuple((choice.question, choice.taken) for choice in self.choices if choice.firm)


def in_sense(clause: Clause, which: str, index: int, senses: int) -> Clause:
    """A parse that holds only if the answer to the question `which` is the one at `index`."""

    def truth(scope: Scope) -> Formula:
        if scope.choose(which, *range(senses)) != index:
            raise MeaningError
        return clause.truth(scope)

    return Clause(truth)


def _runs(clause: Clause, language: Language) -> Iterator[Meaning | MeaningError]:
    """The outcome of each run of choices, in order."""
    path: list[int] = []
    while True:
        run = Interpretation(language, path)
        try:
            formula = clause.truth(Scope(run))
            if free_vars(formula):
                raise MeaningError
            yield Meaning(language.simplified(formula), tuple(run.choices.values()))
        except MeaningError as error:
            yield error
        made = list(run.choices.values())
        while made and made[-1].taken == made[-1].options - 1:
            made.pop()
        if not made:
            return
        path = [choice.taken for choice in made[:-1]] + [made[-1].taken + 1]


def meanings(parses: Sequence[Clause], language: Language, enough: int = PROBES) -> list[Meaning]:
    """At least one meaning, and no two that are plainly the same. Raises `MeaningError` if no parse makes sense."""
    found: dict[str, Meaning] = {}
    errors: list[MeaningError] = []
    outcomes = (outcome for clause in parses for outcome in _runs(clause, language))
    for count, outcome in enumerate(outcomes):
        if count > _MAX_RUNS:
            raise TooManyParsesError
        if isinstance(outcome, MeaningError):
            errors.append(outcome)
        elif depth(outcome.formula) > MAX_DEPTH or _size(outcome.formula) > MAX_NODES:
            raise TooDeepError
        else:
            formula = canonical(outcome.formula)
            found.setdefault(signature(formula), Meaning(formula, outcome.choices))
    if not found:
        raise next((error for error in errors if error.args), MeaningError())
    distinct: list[Meaning] = []
    for meaning in [each for each in found.values() if not is_trivial(each.formula)] or found.values():
        twin = next((index for index, other in enumerate(distinct) if _agree(meaning, other, language, enough)), None)
        if twin is None:
            distinct.append(meaning)
        elif language.terse and _size(meaning.formula) < _size(distinct[twin].formula):
            distinct[twin] = meaning
    return distinct


def _size(formula: Formula) -> int:
    return sum(1 for _ in walk(formula))


def is_trivial(formula: Formula) -> bool:
    """Whether a reading is plainly always or never true, as when it needs a flat piece that is not flat."""
    for counted in filter(None, (p if isinstance(p, Every) else witness(p) for p in conjuncts(formula))):
        traits = [part for part in conjuncts(counted.body) if isinstance(part, Is)]
        families = [part.trait.family for part in traits if part.positive and part.trait.family]
        if len(set(families)) < len(families) or any(negate(part) in traits for part in traits):
            return True
    return isinstance(formula, Const)


def _agree(first: Meaning, second: Meaning, language: Language, enough: int) -> bool:
    return first.firm == second.firm and agree_on_probes(first.formula, second.formula, language, enough)


def agree_on_probes(first: Formula, second: Formula, language: Language, enough: int = PROBES) -> bool:
    """Whether two formulas agree on `enough` probe koans, which must give both verdicts.

    Those that are too costly to compare are kept apart, so the player is asked.
    """
    one = compile_truth(first)
    other = compile_truth(second)
    verdicts = set()
    try:
        for world in islice(_probes_for(Join("iff", (first, second)), language, enough), enough):
            verdicts.add(verdict := one(world, {}))
            if verdict != other(world, {}):
                return False
    except TooCostlyError:
        return False
    return len(verdicts) == 2


def _probes_for(formula: Formula, language: Language, enough: int) -> Iterable[World]:
    """The probe koans. For offers, a slow formula that counts to no more than two gets only the small ones."""
    slow = depth(formula) > 2 or is_measured(formula)
    if enough < PROBES and slow and all(node <= 2 for node in walk(formula) if isinstance(node, int)):
        return (world for world in language.probes if world.size <= _FEW_PIECES)
    return language.probes


def question(found: Sequence[Meaning]) -> str:
    """What to ask the player: the one choice on which the readings differ, if there is just one."""
    answers: dict[str, set[int]] = {}
    for choice in (choice for meaning in found for choice in meaning.choices):
        answers.setdefault(choice.question, set()).add(choice.taken)
    open_questions = [text for text, taken in answers.items() if len(taken) > 1]
    return open_questions[0] if len(open_questions) == 1 else "That can be read in more than one way: which is meant?"


def constant_verdict(formula: Formula, language: Language, enough: int = PROBES) -> bool | None:
    """The verdict that `enough` probe koans get, if they all get the same."""
    truth = compile_truth(formula)
    with suppress(TooCostlyError):
        verdicts = (truth(world, {}) for world in islice(language.probes, enough))
        first = next(verdicts)
        return first if all(verdict == first for verdict in verdicts) else None
    return None

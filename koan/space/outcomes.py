"""Whether the result of a test, such as a rule's verdict, hangs on a fact of space that is in doubt."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from koan.core import Koan, SpaceFact
from koan.graphs import Graph
from koan.space import Poses

_Result = TypeVar("_Result")
_Answers = dict[SpaceFact, bool]
#: Runs of the test after which the result is taken to be in doubt.
_MOST_RUNS = 48


@dataclass(frozen=True)
class DoubtedKoan(Koan):
    """A koan on which a rule gives no verdict that rests on a doubtful fact, but raises `OpenFactError`."""

    poses: Poses = Poses.EXACT


class OpenFactError(Exception):
    """A verdict cannot be given until `fact` is known."""

    def __init__(self, fact: SpaceFact) -> None:
        super().__init__(fact)
        self.fact = fact


class Outcomes(NamedTuple, Generic[_Result]):
    """The one `result` that a test can have, or else the fact to ask about first."""

    result: _Result | None
    open_fact: SpaceFact | None = None


def outcomes(koan: Koan, test: Callable[[Koan], _Result], poses: Poses) -> Outcomes[_Result]:
    """Tries a test with each answer to each doubtful fact that it asks for, until two results differ."""

    def supposing(answers: _Answers) -> _Result:
        return test(DoubtedKoan(koan.pieces, koan.answers.union(answers.items()), poses))

    waiting: list[_Answers] = [{}]
    results: list[_Result] = []
    first = None
    for _ in range(_MOST_RUNS):
        supposed = waiting.pop()
        try:
            results.append(supposing(supposed))
        except OpenFactError as error:
            first = first or error.fact
            waiting += [supposed | {error.fact: answer} for answer in (False, True)]
            continue
        if results[-1] != results[0]:
            return Outcomes(None, _deciding(supposing, supposed, results[-1]) or first)
        if not waiting:
            return Outcomes(results[0])
    return Outcomes(None, first)


def hangs_on_space(koan: Koan | Graph, test: Callable[[Koan], object]) -> bool:
    """Whether a test's result could be changed by a direction or distance that is unknown, or a close call."""
    return isinstance(koan, Koan) and outcomes(koan, test, Poses.ROUGH).open_fact is not None


def _deciding(supposing: Callable[[_Answers], object], supposed: _Answers, result: object) -> SpaceFact | None:
    """The first of the facts supposed whose other answer, with the rest as they are, does not give the same result."""
    for fact, answer in supposed.items():
        with suppress(OpenFactError):
            if supposing(supposed | {fact: not answer}) != result:
                return fact
    return None

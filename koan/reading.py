"""What a picture says about one koan: its likeliest form, and the others that it might have."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self, TypeAlias

from koan.core import Koan, Piece, Relation, SpaceFact
from koan.errors import InputError
from koan.geometry.space import angle_deg
from koan.serial import koan_from_json, koan_to_json

#: The least likely alternatives are implausible for as long as they have less than this chance between them.
#: On rendered validation tables, a smaller share makes fewer verdicts wrong, and more koans call for a lift.
IMPLAUSIBLE = 0.05
#: The least chance of a sure reading. About 2% of such koans are wrong on the hardest of those tables.
LEAST_SURE = 0.97
# Alternatives with the same facts put a piece in different places if it is this much further off, or turned.
_ELSEWHERE_MM, _ELSEWHERE_DEG = 5.0, 15.0

Answer: TypeAlias = str | bool


class Fact(NamedTuple):
    """One thing that could be asked about a koan. `piece` and `other` are keys (see `Alternative`).

    `name` is "present", "colour", "size", "orientation", "grounded", or a `Relation` with `other`. For a fact of
    space, it is the `SpaceFact.code` of that fact by keys, and `piece` is the first of them.
    """

    name: str
    piece: int
    other: int | None = None


@dataclass(frozen=True)
class Alternative:
    """One thing that the koan might be. A piece has the same key in every alternative that has it."""

    koan: Koan
    probability: float
    keys: tuple[int, ...]

    @cached_property
    def facts(self) -> dict[Fact, Answer]:
        """All that holds here. Whatever is left out is false, or is about a piece that this alternative lacks."""
        facts: dict[Fact, Answer] = {}
        for key, piece in zip(self.keys, self.koan, strict=True):
            facts[Fact("present", key)] = True
            for name in ("colour", "size", "orientation", "grounded"):
                facts[Fact(name, key)] = getattr(piece, name)
            for relation in Relation:
                for other in (self.keys[index] for index in piece.related(relation)):
                    if relation is not Relation.TOUCHES or key < other:
                        facts[Fact(relation.value, key, other)] = True
        return facts

    def answer(self, fact: Fact) -> Answer | None:
        """The fact's value here, or None if it is about a piece that this alternative lacks."""
        if fact.name != "present" and not {fact.piece, fact.other} <= {*self.keys, None}:
            return None
        return self.facts.get(fact, False)

    def only(self, indices: Sequence[int]) -> "Alternative":
        """The alternative of some of these pieces, which keep their keys."""
        return Alternative(self.koan.only(indices), self.probability, tuple(self.keys[index] for index in indices))

    def with_answer(self, fact: SpaceFact, holds: bool) -> Self:
        """This alternative with the master's word on a fact of space, given by keys, if it has those pieces."""
        if not {*fact.pieces} <= {*self.keys}:
            return self
        own = fact._replace(pieces=tuple(map(self.keys.index, fact.pieces))).normalised()
        answers = dict(self.koan.answers) | {own: holds}
        return replace(self, koan=Koan(self.koan.pieces, frozenset(answers.items())))


def _is_elsewhere(piece: Piece, other: Piece) -> bool:
    if piece.pose == other.pose or not (a := piece.solid) or not (b := other.solid):
        return False
    return math.dist(a.centre, b.centre) > _ELSEWHERE_MM or angle_deg(a, b, from_above=False) > _ELSEWHERE_DEG


def _merged(alike: Sequence[Alternative]) -> Alternative:
    """The first of alternatives that have the same facts. It is unsure of a pose that the others plausibly dispute."""
    first, *rest = alike
    if not rest:
        return first
    pieces = dict(zip(first.keys, first.koan, strict=True))
    disputed: dict[int, float] = defaultdict(float)
    for each in rest:
        for key, piece in zip(each.keys, each.koan, strict=True):
            disputed[key] += each.probability * (piece.pose_unsure or _is_elsewhere(pieces[key], piece))
    total = sum(each.probability for each in alike)
    unsure = {key: replace(pieces[key], pose_unsure=True) for key in pieces if disputed[key] >= IMPLAUSIBLE * total}
    return Alternative(Koan(tuple((pieces | unsure).values()), first.koan.answers), total, first.keys)


@dataclass(frozen=True)
class Reading:
    """A koan's alternatives, likeliest first. Their probabilities sum to 1 or less; the rest is the unforeseen.

    `flaws` are sentences that say why the picture cannot be trusted here, such as that the frame cuts the koan.
    """

    alternatives: tuple[Alternative, ...]
    flaws: tuple[str, ...] = ()

    @classmethod
    def certain(cls, koan: Koan) -> Self:
        """The reading of a koan that a person has stated or confirmed."""
        return cls((Alternative(koan, 1.0, tuple(range(len(koan)))),))

    @classmethod
    def of(cls, alternatives: Iterable[Alternative], flaws: Iterable[str] = ()) -> Self:
        """A reading from alternatives in any order. Those with the same facts are merged."""
        alike: dict[frozenset[tuple[Fact, Answer]], list[Alternative]] = defaultdict(list)
        for each in sorted(alternatives, key=lambda each: -each.probability):
            alike[frozenset(each.facts.items())].append(each)
        return cls(tuple(sorted(map(_merged, alike.values()), key=lambda each: -each.probability)), tuple(flaws))

    @property
    def koan(self) -> Koan:
        """The likeliest alternative."""
        return self.alternatives[0].koan

    @property
    def plausible(self) -> tuple[Alternative, ...]:
        tails = accumulate(each.probability for each in reversed(self.alternatives[1:]))
        return self.alternatives[: 1 + sum(tail >= IMPLAUSIBLE for tail in tails)]

    @property
    def sure(self) -> bool:
        """Whether the whole koan can be taken as read. A verdict may be certain without that."""
        return not self.flaws and self.alternatives[0].probability >= LEAST_SURE

    @property
    def is_stated(self) -> bool:
        """Whether a person stated it. A picture always leaves some chance to the unforeseen."""
        return len(self.alternatives) == 1 and self.alternatives[0].probability >= 1

    def given(self, fact: Fact, answer: Answer) -> Self:
        """This reading once the master has answered a question. Raises `InputError` if no alternative agrees."""
        space = SpaceFact.from_code(fact.name)
        if space and isinstance(answer, bool) and any({*space.pieces} <= {*each.keys} for each in self.alternatives):
            return replace(self, alternatives=tuple(each.with_answer(space, answer) for each in self.alternatives))
        kept = [each for each in self.alternatives if each.answer(fact) == answer]
        if not kept:
            raise InputError("No reading of the picture fits that answer; correct the koan by hand.")
        scale = sum(each.probability for each in self.alternatives) / sum(each.probability for each in kept)
        return replace(self, alternatives=tuple(kept)).scaled(scale)

    def scaled(self, factor: float) -> Self:
        """This reading with every probability multiplied."""
        alternatives = (replace(each, probability=each.probability * factor) for each in self.alternatives)
        return replace(self, alternatives=tuple(alternatives))


def reading_to_json(reading: Reading) -> dict[str, Any]:
    """The likeliest koan's JSON, with `sure`, `probability`, `keys`, `flaws` and the other `alternatives`."""
    first, *rest = (
        {**koan_to_json(each.koan), "probability": float(f"{each.probability:.5g}"), "keys": list(each.keys)}
        for each in reading.alternatives
    )
    return {"sure": reading.sure, **first, "flaws": list(reading.flaws), "alternatives": rest}


def reading_from_json(data: object) -> Reading:
    """The inverse of `reading_to_json`. A plain koan's JSON gives a certain reading. Raises `InputError`."""
    first = _alternative(data)
    assert isinstance(data, Mapping)
    rest = data.get("alternatives", [])
    flaws = data.get("flaws", [])
    if not isinstance(rest, list) or not isinstance(flaws, list) or not all(isinstance(flaw, str) for flaw in flaws):
        raise InputError("Make a koan's alternatives a list of koans and its flaws a list of sentences, or omit them.")
    return Reading((first, *sorted(map(_alternative, rest), key=lambda each: -each.probability)), tuple(flaws))


def _alternative(data: object) -> Alternative:
    koan = koan_from_json(data)
    assert isinstance(data, Mapping)
    probability = data.get("probability", 1.0)
    keys = data.get("keys", list(range(len(koan))))
    if type(probability) not in (int, float) or not 0 < probability <= 1.001:
        raise InputError("Make a koan's probability a number above 0 and at most 1, or omit it.")
    numbers = isinstance(keys, list) and all(type(key) is int for key in keys)
    if not numbers or not len(set(keys)) == len(keys) == len(koan):
        raise InputError("Make a koan's keys a different whole number for each piece, or omit them.")
    return Alternative(koan, probability, tuple(keys))

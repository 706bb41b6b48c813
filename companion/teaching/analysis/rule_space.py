"""The simple rules that a student might have in mind: single clauses and joined pairs, each meaning counted once."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from companion.rules.logic import Connective, Formula
from companion.rules.logic.evaluate import World
from companion.rules.logic.normal import join
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.clauses import Bools, Clauses, Lexicon
from companion.teaching.analysis.vocabularies import analysis_vocabulary
from koan.variants import AnySet

Indices: TypeAlias = NDArray[np.intp]
Weights: TypeAlias = NDArray[np.float64]
_Words: TypeAlias = NDArray[np.uint64]

#: Ever longer pairs are added, all of one length at a time, until there are this many different rules.
LEAST_RULES = 100_000
#: A rule one step longer weighs this many times less. There are about twice as many of them.
FALLOFF = 3.0
#: A rule that gives one stone to less than this share of the probes is left out: no master would choose it.
RAREST = 0.02
#: A lone clause is stored as itself "and" itself.
_JOINS: tuple[tuple[Connective, int, np.ufunc], ...] = (
    ("and", 2, np.bitwise_and),
    ("or", 3, np.bitwise_or),
    ("xor", 5, np.bitwise_xor),
)
#: Looked up by 4 × join + 2 × first + second.
_TRUTH = np.array([operator(a, b) for _, _, operator in _JOINS for a in (0, 1) for b in (0, 1)], np.bool_)
_ONES = np.array([byte.bit_count() for byte in range(256)], np.uint8)
# Probes and pairs are worked on in batches, which keeps the peak of memory low.
_PROBES_AT_ONCE, _PAIRS_AT_ONCE = 64, 20_000
_building = threading.Lock()


class RuleSpace:
    """The simple rules, simplest first. `weights` sum to 1. `enumerated` is how many there were before merging."""

    def __init__(self, lexicon: Lexicon, probes: Sequence[World]) -> None:
        self._clauses = Clauses(lexicon)
        self.probes = probes
        batches = (probes[start : start + _PROBES_AT_ONCE] for start in range(0, len(probes), _PROBES_AT_ONCE))
        self._on_probes = np.hstack([np.packbits(self._clauses.verdicts(batch), axis=1) for batch in batches])
        self._words = _as_words(self._on_probes)
        self.enumerated = 0
        lengths, self._first, self._second, self._join = self._merged()
        self.lengths = lengths.astype(np.int16)
        weights = FALLOFF ** -lengths.astype(np.float64)
        self.weights: Weights = weights / weights.sum()

    def __len__(self) -> int:
        return len(self.weights)

    def verdicts(self, worlds: Sequence[World], rules: Indices | None = None) -> Bools:
        """The verdicts of the rules named, or of all, with shape (rules, worlds)."""
        return self._joined(self._clauses.verdicts(worlds).view(np.uint8), rules)

    def verdicts_on_probes(self, rules: Indices) -> Bools:
        return self._joined(np.unpackbits(self._on_probes, axis=1, count=len(self.probes)), rules)

    def formula(self, rule: int) -> Formula:
        parts = (self._clauses.formula(clause) for clause in (self._first[rule], self._second[rule]))
        return join(_JOINS[self._join[rule]][0], parts)

    def find(self, verdicts: Sequence[bool]) -> int | None:
        """The rule that gives these verdicts on the probes, if there is one."""
        [found] = np.nonzero(self._digests == _digest(_as_words(np.packbits([verdicts], axis=1))))
        return int(found[0]) if len(found) else None

    def _joined(self, clauses: NDArray[np.uint8], rules: Indices | None) -> Bools:
        which = slice(None) if rules is None else rules
        key = 4 * self._join[which, None].astype(np.uint8) + 2 * clauses[self._first[which]]
        verdicts: Bools = _TRUTH[key + clauses[self._second[which]]]
        return verdicts

    def _merged(self) -> NDArray[np.int32]:
        """Rows of length, first clause, second clause and join: the shortest wording of each different rule."""
        each = np.arange(len(self._clauses))
        rules, digests = _distinct(*self._playable(self._clauses.lengths, each, each, 0))
        by_length = {int(length): rules[1, rules[0] == length].astype(np.intp) for length in np.unique(rules[0])}
        longest = 2 * max(by_length) + max(extra for _, extra, _ in _JOINS)
        for length in count():
            if rules.shape[1] >= LEAST_RULES or length > longest:
                break
            found = [(rules, digests), *(self._playable(length, *batch) for batch in _pairs(by_length, length))]
            rules, digests = _distinct(np.hstack([r for r, _ in found]), np.hstack([d for _, d in found]))
        self._digests = digests
        return rules

    def _playable(
        self, length: int | NDArray[np.int16], first: Indices, second: Indices, joined: int
    ) -> tuple[NDArray[np.int32], _Words]:
        self.enumerated += len(first)
        words = _JOINS[joined][2](self._words[first], self._words[second])
        white = _ONES[words.view(np.uint8)].sum(axis=1, dtype=np.int32) / len(self.probes)
        kept = np.minimum(white, 1 - white) >= RAREST
        return np.array(np.broadcast_arrays(length, first, second, joined), np.int32)[:, kept], _digest(words[kept])


def space_for(stash: AnySet) -> RuleSpace:
    """The simple rules of a set. They are made when first asked for, which takes a moment, and then kept."""
    with _building:
        return _space(analysis_vocabulary(stash).standard_set(stash))


@lru_cache(maxsize=4)
def _space(stash: AnySet) -> RuleSpace:
    return RuleSpace(analysis_vocabulary(stash).lexicon(stash), vocabulary_of(stash).language.probes)


def _pairs(by_length: dict[int, Indices], length: int) -> Iterator[tuple[Indices, Indices, int]]:
    """Every way to join two clauses into a rule of this length."""
    for joined, (_, extra, _) in enumerate(_JOINS):
        for shorter, firsts in by_length.items():
            longer = length - extra - shorter
            if longer >= shorter and longer in by_length:
                first, second = np.meshgrid(firsts, by_length[longer], indexing="ij")
                first, second = first[first < second], second[first < second]
                for start in range(0, len(first), _PAIRS_AT_ONCE):
                    yield first[start : start + _PAIRS_AT_ONCE], second[start : start + _PAIRS_AT_ONCE], joined


def _distinct(rules: NDArray[np.int32], digests: _Words) -> tuple[NDArray[np.int32], _Words]:
    order = np.argsort(rules[0], kind="stable")
    kept = order[np.sort(np.unique(digests[order], return_index=True)[1])]
    return rules[:, kept], digests[kept]


def _as_words(packed: NDArray[np.uint8]) -> _Words:
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(np.uint64)


def _digest(words: _Words) -> _Words:
    """A 64-bit hash of each row. Among a million rows, the chance that any two collide is 1 in 37 million."""
    digest = np.zeros(len(words), np.uint64)
    for column in words.T:
        digest = digest ^ column
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            digest = (digest ^ digest >> np.uint64(31)) * np.uint64(factor)
    return digest

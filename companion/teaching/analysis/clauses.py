"""The one-clause rules of a vocabulary, and their verdicts on many koans at once.

Clauses share their parts. A few hundred properties of one thing go through the rule engine's own evaluator; the
amounts of things that have them, and every test of an amount, are then worked out as arrays.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations, product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from companion.rules.logic import TRUE, Comparison, Formula, Is, NumberKind, Term, Var
from companion.rules.logic.arithmetic import COMPARISONS, number_is
from companion.rules.logic.evaluate import World, compile_selection, compile_truth, compile_value
from companion.rules.logic.normal import canonical, compare, conj, every, is_number, negate, tally

Bools: TypeAlias = NDArray[np.bool_]
#: The length of a plain adjective, by which other lengths are set.
ADJECTIVE = 3


@dataclass(frozen=True)
class Lexicon:
    """What a vocabulary can say, each part with its length: how much it adds to a rule.

    `adjectives` and `predicates` are about one `thing`, the variable numbered 0: a clause may have two of the first,
    or one of each. `totals` are amounts of a whole koan
    other than counts of things, and `statements` are closed formulas. With `weighed`, things have pips.
    """

    thing: Var
    adjectives: Mapping[Formula, int]
    predicates: Mapping[Formula, int]
    totals: Mapping[Term, int]
    statements: Mapping[Formula, int]
    weighed: bool = False


class _Bound(NamedTuple):
    op: Comparison
    number: int = 0

    def passes(self, value: int) -> bool:
        return COMPARISONS[self.op](value, self.number)


class _Kind(NamedTuple):
    kind: NumberKind
    divisor: int = 1
    positive: bool = True

    def passes(self, value: int) -> bool:
        return number_is(self.kind, value, self.divisor) == self.positive


_Test: TypeAlias = _Bound | _Kind
_SOME, _NONE = _Bound(">=", 1), _Bound("=", 0)
_PRESENCE: dict[_Test, int] = {_SOME: 1, _NONE: 1}
_FEW: dict[_Test, int] = {_Bound("=", 1): 3, _Bound(">=", 2): 3, _Bound("=", 2): 4, _Bound("<=", 1): 4}
_PARITY: dict[_Test, int] = {_Kind("multiple", 2): 4, _Kind("multiple", 2, positive=False): 4}
_NUMBER_THEORY: dict[_Test, int] = {_Kind("prime"): 6, _Kind("multiple", 3): 6}
_CONTRASTS: dict[_Test, int] = {_Bound(">"): 3, _Bound("="): 3, _Bound(">="): 4}
_EVERY = 2
_PIPS = 2


def _bounds(most: int, length: int) -> dict[_Test, int]:
    ops: tuple[Comparison, ...] = ("=", ">=", "<=")
    return {_Bound(op, number): length for number in range(1, most + 1) for op in ops}


class _Count(NamedTuple):
    """Of the things with the property `among`, those that have the other (or that lack it), or their pips."""

    among: int
    having: int = 0
    lacking: bool = False
    pips: bool = False


class _Whole(NamedTuple):
    """An amount that the evaluator gives as it is. A statement's is 1 if it is true."""

    term: Term | None = None
    statement: Formula | None = None


_Amount: TypeAlias = _Count | _Whole
_ZERO = _Whole(0)


class _Clause(NamedTuple):
    """The test is of the amount, less the `other`."""

    length: int
    amount: _Amount
    test: _Test
    other: _Amount = _ZERO


def _enumerate(lexicon: Lexicon) -> Iterator[_Clause]:
    """Every clause. Properties are numbered: 0 is being a thing at all, then the adjectives, then the predicates."""
    lengths = [0, *lexicon.adjectives.values(), *lexicon.predicates.values()]
    families = [None, *((isinstance(each, Is) and each.trait.family) or each for each in lexicon.adjectives)]
    adjectives, predicates = range(1, len(families)), range(len(families), len(lengths))

    def tested(amount: _Amount, length: int, tests: Mapping[_Test, int]) -> Iterator[_Clause]:
        return (_Clause(length + more, amount, test) for test, more in tests.items())

    def universal(among: int, having: int) -> Iterator[_Clause]:
        return tested(_Count(among, having, lacking=True), lengths[among] + lengths[having], {_NONE: _EVERY})

    for statement, length in lexicon.statements.items():
        yield from tested(_Whole(statement=statement), length, _PRESENCE)
    yield from tested(_Count(0), 1, _bounds(7, 6) | _bounds(4, 4) | _PARITY | _NUMBER_THEORY)
    for a in adjectives:
        yield from tested(_Count(a), lengths[a], _bounds(4, 5) | _FEW | _PRESENCE | _PARITY | _NUMBER_THEORY)
        yield from universal(0, a)
    for term, length in lexicon.totals.items():
        yield from tested(_Whole(term), length, _bounds(6, 4) | _FEW | _PRESENCE | _PARITY | _NUMBER_THEORY)
    for a in (0, *adjectives) if lexicon.weighed else ():
        tests = _bounds(6 if a else 14, 5) | _PARITY | _NUMBER_THEORY
        yield from tested(_Count(a, pips=True), lengths[a] + _PIPS, tests)
    for a, b in permutations(adjectives, 2):
        if families[a] != families[b]:
            yield from universal(a, b)
            if a < b:
                yield from tested(_Count(a, b), lengths[a] + lengths[b], _PRESENCE | _FEW | _PARITY)
    for a, p in product((0, *adjectives), predicates):
        yield from tested(_Count(a, p), lengths[a] + lengths[p], _PRESENCE if a else _PRESENCE | _FEW | _PARITY)
        yield from universal(a, p)
    for a, b in permutations(adjectives, 2):
        for pips in (False, True) if lexicon.weighed else (False,):
            for test, more in _CONTRASTS.items():
                length = lengths[a] + lengths[b] + more + _PIPS * pips
                yield _Clause(length, _Count(a, pips=pips), test, _Count(b, pips=pips))
    wholes: dict[_Amount, int] = {_Count(0): 1, **{_Whole(term): n for term, n in lexicon.totals.items() if n <= 3}}
    for pair in combinations(wholes, 2):
        for (first, second), (test, more) in product(permutations(pair), _CONTRASTS.items()):
            yield _Clause(wholes[first] + wholes[second] + more + 2, first, test, second)


@cache
def _outcomes(tests: tuple[_Test, ...], reach: int) -> Bools:
    """Each test's verdict on each value from `-reach` to `reach`."""
    return np.array([[test.passes(value) for value in range(-reach, reach + 1)] for test in tests])


class Clauses:
    """Every clause of a lexicon, shortest first."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._clauses = sorted(_enumerate(lexicon), key=lambda clause: clause.length)
        self.lengths = np.array([clause.length for clause in self._clauses], np.int16)
        self._properties: list[Formula] = [TRUE, *lexicon.adjectives, *lexicon.predicates]
        self._selections = [compile_selection(lexicon.thing, each) for each in self._properties]

        amounts = dict.fromkeys(amount for clause in self._clauses for amount in (clause.amount, clause.other))
        counts = [amount for amount in amounts if isinstance(amount, _Count)]
        wholes = [amount for amount in amounts if isinstance(amount, _Whole)]
        self._counts = np.array(counts, np.intp).T
        self._wholes = [compile_truth(w.statement) if w.statement else compile_value(w.term or 0) for w in wholes]
        self._tests = tuple(dict.fromkeys(clause.test for clause in self._clauses))
        row = {amount: index for index, amount in enumerate((*counts, *wholes))}
        test = {each: index for index, each in enumerate(self._tests)}
        self._layout = np.array([(row[c.amount], row[c.other], test[c.test]) for c in self._clauses], np.intp).T

    def __len__(self) -> int:
        return len(self._clauses)

    def verdicts(self, worlds: Sequence[World]) -> Bools:
        """Each clause's verdicts, with shape (clauses, worlds)."""
        values = np.vstack([self._tallies(worlds), [[whole(world, {}) for world in worlds] for whole in self._wholes]])
        amount, other, test = self._layout
        reach = 1 << int(values.max()).bit_length()
        verdicts: Bools = _outcomes(self._tests, reach)[test[:, None], values[amount] - values[other] + reach]
        return verdicts

    def _tallies(self, worlds: Sequence[World]) -> NDArray[np.int32]:
        """Each count's values, with shape (counts, worlds)."""
        masks = [[select(world, {}) for world in worlds] for select in self._selections]
        things = max(mask.bit_length() for mask in masks[0])
        width = things // 8 + 1
        packed = np.frombuffer(b"".join(mask.to_bytes(width, "little") for row in masks for mask in row), np.uint8)
        has = np.unpackbits(packed.reshape(len(masks), len(worlds), width), axis=2, count=things, bitorder="little")
        among, having, lacking, pips = self._counts
        chosen = has[among] & (has[having] ^ lacking.astype(np.uint8)[:, None, None])
        if self._lexicon.weighed:
            weights = [[world.weight(1 << i) if i < world.size else 0 for i in range(things)] for world in worlds]
            chosen[pips == 1] *= np.array(weights, np.uint8)
        tallies: NDArray[np.int32] = chosen.sum(axis=2, dtype=np.int32)
        return tallies

    def formula(self, index: int) -> Formula:
        _, amount, test, other = self._clauses[index]
        if isinstance(amount, _Whole) and amount.statement:
            return amount.statement if test == _SOME else canonical(negate(amount.statement))
        if isinstance(amount, _Count) and amount.lacking:
            return every(self._lexicon.thing, self._properties[amount.among], self._properties[amount.having])
        if isinstance(test, _Kind):
            return is_number(test.kind, self._term(amount), test.divisor, test.positive)
        return compare(test.op, self._term(amount), test.number if other is _ZERO else self._term(other))

    def _term(self, amount: _Amount) -> Term:
        if isinstance(amount, _Whole):
            return amount.term or 0
        described = conj(self._properties[amount.among], self._properties[amount.having])
        return tally("weight" if amount.pips else "count", self._lexicon.thing, described)

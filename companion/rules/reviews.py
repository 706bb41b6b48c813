"""What a master should know of a rule before playing it: whether it can be played, how hard it is, and examples."""

import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from companion.rules.budget import SecondsLeft, deadline, shared_budget
from companion.rules.errors import TooCostlyError
from companion.rules.koan_search import Impossible, SearchProblem
from companion.rules.levels import LOPSIDED, Level, clause_count, difficulty, share_white, uses_number_theory
from companion.rules.logic.normal import negate
from companion.rules.openings import can_build_together, koans_to_try, opening_from
from companion.rules.rule import Rule
from koan.variants import AnyKoan

MOST_OPENING_PIECES = 4
_EXAMPLES = 3


@dataclass(frozen=True)
class Review:
    """A rule with a `refusal` cannot be played. Pyramid koans have poses, and can be built from the set.

    The `opening` is for students to see, and tells no more than its stones do. Mostly it is a white koan and a black
    one, and else several with one stone and then one with the other. The `white` and `black` examples were chosen by
    the rule, so they are only for the master.
    """

    refusal: str | None
    warnings: tuple[str, ...]
    level: Level
    _examples: Mapping[bool, tuple[AnyKoan, ...]] = field(default_factory=dict)
    _rule: Rule | None = None
    _rng: random.Random = field(default_factory=random.SystemRandom)

    @cached_property
    def opening(self) -> tuple[AnyKoan, ...]:
        """It is drawn when first asked for, and is empty if no koan was found for one of the stones.

        A last koan that had to be searched for may need pieces of the others, which are then broken down. Keeping to
        the free pieces would make those koans that do need them a clue.
        """
        if not (rule := self._rule) or not all(self._examples.values()):
            return ()
        with suppress(TooCostlyError), shared_budget():
            shown = opening_from(koans_to_try(rule.stash, self._rng), rule)
            stones = set(map(rule.holds, shown))
            return shown + tuple(self._examples[verdict][0] for verdict in (True, False) if verdict not in stones)
        return self._examples[True][0], self._examples[False][0]

    @property
    def openers(self) -> tuple[AnyKoan, AnyKoan] | None:
        """The `opening` if it is a pair, white first. Two koans out of a longer one would tell of those left out."""
        if not self._rule or len(self.opening) != 2:
            return None
        first, second = self.opening
        return (first, second) if self._rule.holds(first) else (second, first)

    @property
    def white(self) -> tuple[AnyKoan, ...]:
        return self._led_by_opener(True)

    @property
    def black(self) -> tuple[AnyKoan, ...]:
        return self._led_by_opener(False)

    def _led_by_opener(self, verdict: bool) -> tuple[AnyKoan, ...]:
        opener = [koan for koan in self.opening if self._rule and self._rule.holds(koan) == verdict][:1]
        return tuple(dict.fromkeys((*opener, *self._examples.get(verdict, ()))))[:_EXAMPLES]


def review(rule: Rule, *, seconds_left: SecondsLeft, rng: random.Random | None = None) -> Review:
    """Check a rule against the set that it was parsed for. Whatever is unknown at the deadline becomes a warning."""
    examples: dict[bool, tuple[AnyKoan, ...]] = {}
    level = difficulty(rule)
    rng = rng or random.SystemRandom()
    noun, piece = rule.vocabulary.noun, rule.vocabulary.language.phrasebook.piece
    try:
        share = share_white(rule)
    except TooCostlyError:
        return Review(f"That rule takes too much work to judge even on small {noun}s; simplify it.", (), level)
    warnings = list(_cautions(rule, share))
    for verdict in (share <= 0.5, share > 0.5):
        found = _examples(rule, verdict, seconds_left, rng)
        if isinstance(found, Impossible):
            reach = rule.vocabulary.extent
            refusal = (
                f"{'No' if verdict else 'Every'} {noun} {reach} follows that rule; choose one that can go either way."
            )
            return Review(refusal, (), level)
        examples[verdict] = found
        if not found:
            stone = "white" if verdict else "black"
            warnings.insert(0, f"No {stone} {noun} was found; make sure that you can build one before you play.")
    if all(examples.values()) and not _has_small_pair(rule, examples):
        warnings.append(
            f"No opening pair of up to {MOST_OPENING_PIECES} {piece}s each was found; expect large {noun}s."
        )
    return Review(None, tuple(warnings), level, examples, rule, rng)


def _has_small_pair(rule: Rule, examples: Mapping[bool, tuple[AnyKoan, ...]]) -> bool:
    small = ([koan for koan in each if len(koan) <= MOST_OPENING_PIECES] for each in examples.values())
    return any(can_build_together(pair, rule.stash) for pair in product(*small))


def _cautions(rule: Rule, share: float) -> Iterator[str]:
    if not LOPSIDED <= share <= 1 - LOPSIDED:
        common = "white" if share > 0.5 else "black"
        yield f"It is lopsided: nearly every {rule.vocabulary.noun} will be {common}, which tells the students little."
    if (clauses := clause_count(rule)) >= 3:
        counting = ", counting its definitions" if rule.definitions else ""
        yield f"It has {clauses} clauses{counting}; rules with three or more are seldom guessed."
    if uses_number_theory(rule):
        yield "It needs number theory, which few students think to try."


def _examples(
    rule: Rule, verdict: bool, seconds_left: SecondsLeft, rng: random.Random
) -> tuple[AnyKoan, ...] | Impossible:
    """A few koans with this verdict, unlike one another: small ones drawn at random, and else from a search."""
    formula = rule.formula if verdict else negate(rule.formula)
    problem = SearchProblem(formula, rule.holds, lambda koan: rule.holds(koan) == verdict, seconds_left)
    search = rule.vocabulary.search(problem, (), pieces_run_out=False)
    found: list[AnyKoan] = []
    with deadline(seconds_left), suppress(TooCostlyError):
        while len(found) < _EXAMPLES and (koan := search.random_small(rng)):
            found.append(koan)
        if not found:
            smallest = search.smallest()
            if isinstance(smallest, Impossible):
                return smallest
            found = [search.varied(smallest, rng)] if smallest else []
        # The first may end an opening.
        found[:1] = map(search.set_out, found[:1])
    return tuple(koan for place, koan in enumerate(found) if all(search.distance(koan, old) for old in found[:place]))

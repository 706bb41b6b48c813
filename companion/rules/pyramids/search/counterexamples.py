"""Choosing among the pyramid koans that fit: near one on the table or far from all, and from the free pieces."""

import random
from collections import Counter
from collections.abc import Sequence

from companion.rules.koan_search import DRAWS, VARIATIONS, Impossible, KoanSearch, SearchProblem
from companion.rules.pyramids.building import is_clear
from companion.rules.pyramids.changes import CHANGERS, Change, contacts, moves, recolourings, resizings
from companion.rules.pyramids.random_koans import RandomKoans
from companion.rules.pyramids.search.breaking_down import to_break_down
from companion.rules.pyramids.search.candidates import changes_in_place, table_changes
from companion.rules.pyramids.search.smallest_koan import PyramidProblem, smallest_koan
from companion.rules.pyramids.setting_out import set_out
from koan.core import Koan
from koan.posing.blueprint import Blueprint, blueprint_of
from koan.posing.builders import PieceKind
from koan.stash import Stash
from koan.variants import AnyKoan

# Changes looked at, at a fifth of a millisecond each, before the smallest counterexample will do.
_MOST_CHANGES = 3000
_MOST_LAYOUTS = 5
# For a rule about space: random koans that may fail to be arranged.
_MOST_FAILURES = 6
# An unhelpful koan is this many random changes from the smallest, and has at most this many more pieces.
_FAR_CHANGES = 6
_EXTRA_SIZE = 3


def _lacking(kinds: Sequence[PieceKind], free: Counter[PieceKind]) -> int:
    return (Counter(kinds) - free).total()


class PyramidSearch(KoanSearch[Koan]):
    def __init__(self, problem: SearchProblem, stash: Stash, table: Sequence[AnyKoan], pieces_run_out: bool) -> None:
        self._table = [koan for koan in table if isinstance(koan, Koan)]
        self._problem = PyramidProblem(
            **vars(problem), stash=stash, free=stash.free(self._table if pieces_run_out else ())
        )

    @staticmethod
    def features(koan: Koan) -> Counter[object]:
        return Counter((piece.colour, piece.size, piece.orientation) for piece in koan)

    def smallest(self) -> Koan | Impossible | None:
        return smallest_koan(self._problem)

    def set_out(self, koan: Koan) -> Koan:
        return set_out(koan, self._problem.verdicts) if self._problem.has_time_for(len(koan)) else koan

    def break_down(self, koan: Koan, spare: int | None) -> tuple[int, ...]:
        return to_break_down(koan, self._problem.free, self._table, spare)

    def one_change_away(self, rng: random.Random | None) -> tuple[Koan, int, str] | None:
        problem = self._problem
        if problem.is_about_space:
            return self._changed_in_place(rng or random.Random(0))
        layouts = 0
        short_of_pieces: list[tuple[int, Change]] = []
        for looked_at, (index, change) in enumerate(table_changes(self._table, problem.stash, rng)):
            if (
                looked_at > _MOST_CHANGES
                or layouts == _MOST_LAYOUTS
                or not problem.has_time_for(len(change.result.kinds))
            ):
                break
            if not problem.fits(change.result.koan):
                continue
            if _lacking(change.result.kinds, problem.free):
                short_of_pieces.append((index, change))
            elif koan := problem.built(change.result):
                return koan, index, change.text
            else:
                layouts += 1
        short_of_pieces.sort(key=lambda found: _lacking(found[1].result.kinds, problem.free))
        for index, change in short_of_pieces[:_MOST_LAYOUTS]:
            if koan := problem.built(change.result):
                return koan, index, change.text
        return None

    def _changed_in_place(self, rng: random.Random) -> tuple[Koan, int, str] | None:
        """Laying a koan out afresh would change its directions and distances too, so only placed koans will do."""
        problem = self._problem
        short_of_pieces = None
        for index, text, koan in changes_in_place(self._table, problem.stash, rng):
            if not problem.has_time_for(len(koan)):
                break
            if problem.fits(koan) and is_clear(koan, problem.verdicts):
                if not _lacking([(piece.colour, piece.size) for piece in koan], problem.free):
                    return koan, index, text
                short_of_pieces = short_of_pieces or (koan, index, text)
        return short_of_pieces

    def random_small(self, rng: random.Random) -> Koan | None:
        problem = self._problem
        koans = RandomKoans(problem.stash)
        failures = 0
        for _ in range(DRAWS):
            plan = koans.small(rng)
            if not problem.has_time_for(len(plan.kinds)) or failures == _MOST_FAILURES:
                break
            if not _lacking(plan.kinds, problem.free) and problem.may_fit(plan):
                if koan := problem.built(plan, rng):
                    return koan
                failures += problem.is_about_space
        return None

    def varied(self, start: Koan, rng: random.Random) -> Koan:
        problem = self._problem
        for changers in ((recolourings, recolourings, resizings, moves, contacts), (recolourings,)):
            plan = blueprint_of(start)
            for _ in range(VARIATIONS * len(start)):
                changes = (
                    list(rng.choice(changers)(plan, problem.stash.colours))
                    if problem.has_time_for(2 * len(start))
                    else []
                )
                result = rng.choice(changes).result if changes else plan
                affordable = _lacking(result.kinds, problem.free) <= _lacking(plan.kinds, problem.free)
                if affordable and problem.stash.can_build(result.koan) and problem.may_fit(result):
                    plan = result
            if koan := problem.built(plan, rng):
                return koan
        return start

    def unlike_table(self, start: Koan, rng: random.Random) -> Koan:
        problem = self._problem
        origin = blueprint_of(start)

        def changed() -> Blueprint:
            plan = origin
            for _ in range(_FAR_CHANGES):
                changes = [change.result for changer in CHANGERS for change in changer(plan, problem.stash.colours)]
                for result in rng.sample(changes, min(len(changes), 20)):
                    affordable = _lacking(result.kinds, problem.free) <= _lacking(plan.kinds, problem.free)
                    if affordable and len(result.kinds) <= len(start) + _EXTRA_SIZE and problem.may_fit(result):
                        plan = result
                        break
            return plan

        plans = [changed() for _ in range(_MOST_LAYOUTS) if problem.has_time_for(2 * len(start))]
        plans.sort(key=lambda plan: -min(self.distance(plan.koan, koan) for koan in (*self._table, start)))
        return next((koan for plan in plans if (koan := problem.built(plan, rng))), start)

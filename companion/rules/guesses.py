"""Settling a guess: disproved by the table, disproved by a new koan, proved the same, or left to the master."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, takewhile

from companion.rules.balancing import suspects
from companion.rules.budget import SecondsLeft, deadline, shared_budget
from companion.rules.counterexample_pool import balanced_counterexample, pooled
from companion.rules.errors import TooCostlyError
from companion.rules.koan_search import BUILD_S, DrawnKoan, Impossible, KoanSearch, SearchProblem
from companion.rules.logic import is_measured
from companion.rules.logic.normal import join
from companion.rules.rule import Rule
from koan.graphs import Graph
from koan.questions import Ruling, weigh
from koan.reading import Reading
from koan.variants import AnyKoan

TOO_COSTLY = "Undecided: the guess or the rule takes too much work to judge; the master rules."


class Style(StrEnum):
    HELPFUL = "helpful"
    SMALLEST = "smallest"
    UNHELPFUL = "unhelpful"


@dataclass(frozen=True)
class Counterexample:
    """A graph, or a koan with poses, on which the rule and the guess disagree.

    `break_down` are the koans whose pieces it needs, and `based_on` the one that it is a single `change` from, as
    indices into the table.
    """

    koan: AnyKoan
    follows_rule: bool
    break_down: tuple[int, ...] = ()
    based_on: int | None = None
    change: str | None = None


class Outcome(StrEnum):
    ON_TABLE = "on table"
    DIFFERENT = "different"
    SAME = "same"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Settlement:
    """What came of a guess.

    `text` is one sentence for the master. Koans are named by their index in the table that was given.

    `on_table` disproves the guess in every plausible reading. The `doubtful` koans do in only some, or by a
    direction or distance that is in doubt, or were badly seen: ask the master about them before acting on the outcome.
    "Same" is proved for the `whole_set`, whose largest koan has `up_to` pieces, or graph that many nodes.
    """

    outcome: Outcome
    text: str
    on_table: int | None = None
    doubtful: tuple[int, ...] = ()
    counterexample: Counterexample | None = None
    up_to: int | None = None
    whole_set: bool = False


def settle(
    rule: Rule,
    guess: Rule,
    table: Sequence[Reading | Graph] = (),
    *,
    style: Style = Style.HELPFUL,
    seconds_left: SecondsLeft,
    check_table: bool = True,
    pieces_run_out: bool = True,
    rng: random.Random | None = None,
    may_be_far: bool = False,
) -> Settlement:
    """Whether a guess is the rule, for the rule's set of pieces.

    It is "undecided" once `seconds_left()` reaches 0, or if either takes too much work to judge.

    `table` holds the koans that are still standing, oldest first; their pieces are not free if `pieces_run_out`. With
    `check_table` false the caller has already seen that none of them disproves the guess.

    Give an `rng` if students will see the counterexample, which then tells little beyond its stone. Without one the
    same question always gets the same koan. With one, a helpful counterexample that `may_be_far` is now and then any
    small koan, since otherwise a far one would tell that there is no near one.
    """

    def differ(koan: AnyKoan) -> bool:
        return rule.holds(koan) != guess.holds(koan)

    noun = rule.vocabulary.noun
    koans = [seen.koan if isinstance(seen, Reading) else seen for seen in table]
    formula = join("xor", (rule.formula, guess.formula))
    problem = SearchProblem(formula, lambda koan: (rule.holds(koan), guess.holds(koan)), differ, seconds_left)
    search = rule.vocabulary.search(problem, koans, pieces_run_out)
    doubtful = []
    try:
        with shared_budget():
            for index, seen in enumerate(table if check_table and rule != guess else ()):
                split = weigh(seen, differ) if isinstance(seen, Reading) else Ruling(differ(seen), certain=True)
                if split.verdict and split.certain:
                    text = f"A {noun} on the table {_how(rule.holds(koans[index]))}."
                    return Settlement(Outcome.ON_TABLE, text, on_table=index)
                if split.verdict or split.question:
                    doubtful.append(index)
        with deadline(seconds_left):
            found = Impossible(rule.vocabulary.most_pieces) if rule == guess else search.smallest()
            if isinstance(found, Impossible):
                text = f"It is the same rule: they agree on every {noun} {rule.vocabulary.extent}."
                return Settlement(Outcome.SAME, text, doubtful=tuple(doubtful), up_to=found.up_to, whole_set=True)
        example = _Choosing(search, rule, guess, koans, seconds_left).styled(found, style, rng, may_be_far)
    except TooCostlyError:
        return Settlement(Outcome.UNDECIDED, TOO_COSTLY, doubtful=tuple(doubtful))
    if example is None:
        text = "Undecided: there is no proof, and no counterexample that can be built was found; the master rules."
        return Settlement(Outcome.UNDECIDED, text, doubtful=tuple(doubtful))
    text = f"The guess is wrong: this {noun} {_how(example.follows_rule)}."
    return Settlement(Outcome.DIFFERENT, text, doubtful=tuple(doubtful), counterexample=example)


def _how(follows_rule: bool) -> str:
    return "follows the rule but not the guess" if follows_rule else "follows the guess but not the rule"


@dataclass(frozen=True)
class _Choosing:
    """Chooses among the counterexamples. What is too costly to judge is passed over, since one may be in hand."""

    search: KoanSearch[AnyKoan]
    rule: Rule
    guess: Rule
    table: Sequence[AnyKoan]
    seconds_left: SecondsLeft

    def styled(
        self, smallest: AnyKoan | None, style: Style, rng: random.Random | None, may_be_far: bool
    ) -> Counterexample | None:
        """A counterexample in the style. If there is none, the smallest stands in for it, and the other way round."""
        found = None
        if rng and style is Style.HELPFUL and self.table:
            far = pooled(self.guess, (), rng) if may_be_far else ()
            found = self._balanced(chain(pooled(self.guess, self.table, rng), far), rng)
        with deadline(self.seconds_left), suppress(TooCostlyError):
            if not found and (style is Style.HELPFUL or not smallest) and (near := self.search.one_change_away(rng)):
                found = DrawnKoan.ready(*near)
                # Whether the other pieces stay in place may go by the guess, which students know, but not by the rule.
                if rng and not is_measured(self.guess.formula):
                    found = self._laid_out_afresh(*near)
        if not found and rng:
            found = self._balanced(self._far(smallest, style, rng), rng)
        if not found and smallest:
            found = DrawnKoan.ready(self._searched(smallest, style, rng))
        if not found:
            return None
        koan, _, based_on, change = found
        return Counterexample(koan, self.rule.holds(koan), self.search.break_down(koan, based_on), based_on, change)

    def _laid_out_afresh(self, koan: AnyKoan, based_on: int, change: str) -> DrawnKoan:
        koan = self.search.set_out(koan)
        # For a rule about space the change may be a move or a turn, which a new layout undoes.
        return DrawnKoan.ready(koan) if is_measured(self.rule.formula) else DrawnKoan.ready(koan, based_on, change)

    def _balanced(self, candidates: Iterable[DrawnKoan], rng: random.Random) -> DrawnKoan | None:
        """One of the candidates, and one that needs no koan broken down if there is such a one."""
        if (before := self.seconds_left()) <= BUILD_S:
            return None
        # Reading the deck is done once, and is outside the budgets: on a slow machine it would leave no time to choose.
        suspects(self.rule.stash)
        reading_s = before - self.seconds_left()

        def seconds_left() -> float:
            return self.seconds_left() + reading_s

        with suppress(TooCostlyError), shared_budget(seconds_left=seconds_left):
            every = list(takewhile(lambda _: seconds_left() > 2 * BUILD_S, candidates))
            free = [each for each in every if not self.search.break_down(each.koan, None)]
            for pool in filter(None, (free, every if len(free) < len(every) else ())):
                if found := balanced_counterexample(self.rule, self.guess, self.table, pool, rng, seconds_left):
                    return found
        return None

    def _far(self, smallest: AnyKoan | None, style: Style, rng: random.Random) -> Iterator[DrawnKoan]:
        """Small random koans: as small as the smallest, or the third that are least like the table's, or any."""
        small = list(pooled(self.guess, (), rng))
        if style is Style.SMALLEST and smallest:
            size = len(smallest), self.search.features(smallest).total()
            small = [each for each in small if (len(each.koan), self.search.features(each.koan).total()) == size]
        elif style is Style.UNHELPFUL:
            small.sort(key=lambda each: -min((self.search.distance(each.koan, old) for old in self.table), default=0))
            del small[len(small) // 3 :]
        yield from small

    def _searched(self, koan: AnyKoan, style: Style, rng: random.Random | None) -> AnyKoan:
        with deadline(self.seconds_left), suppress(TooCostlyError):
            if rng:
                small = None if style is Style.SMALLEST else self.search.random_small(rng)
                koan = small or self.search.varied(koan, rng)
            if style is Style.UNHELPFUL:
                koan = self.search.unlike_table(koan, rng or random.Random(0))
            if rng:
                koan = self.search.set_out(koan)
        return koan

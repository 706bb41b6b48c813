"""Settling a guess: disproved by the table, disproved by a new koan, proved the same, or left to the master."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from companion.rules.budget import SecondsLeft, deadline, shared_budget
from companion.rules.counterexamples import Counterexample, Style
from companion.rules.errors import TooCostlyError
from companion.rules.graphs.search import GraphHunt
from companion.rules.koan_search import Hunt, PyramidHunt, Wanted
from companion.rules.logic.normal import join
from companion.rules.pyramids.search import Impossible
from companion.rules.rule import Rule
from koan.graphs import Graph
from koan.reading import Reading
from koan.stash import Stash
from koan.variants import AnyKoan

TOO_COSTLY = "Undecided: the guess or the rule takes too much work to judge; the master rules."


class Outcome(StrEnum):
    ON_TABLE = "on table"
    DIFFERENT = "different"
    SAME = "same"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Settlement:
    """`text` is one sentence for the master. Koans are named by their index in the table that was given.

    `on_table` disproves the guess in every plausible reading. The `doubtful` koans do in only some, or were badly
    seen: ask the master about them before acting on the outcome. "Same" is proved for the `whole_set`, whose largest
    koan has `up_to` pieces, or graph that many nodes.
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
) -> Settlement:
    """Whether a guess is the rule, for the rule's set of pieces.

    It is "undecided" once `seconds_left()` reaches 0, or if either takes too much work to judge.

    `table` holds the koans that are still standing, oldest first; their pieces are not free if `pieces_run_out`. With
    `check_table` false the caller has already seen that none of them disproves the guess.

    Give an `rng` if students will see the counterexample. Without one the same question always gets the same koan, so
    whoever asked it of each likely rule could tell which is in play.
    """

    def differ(koan: AnyKoan) -> bool:
        return rule.holds(koan) != guess.holds(koan)

    koans, noun = [each if isinstance(each, Graph) else each.koan for each in table], rule.variant.koan
    wanted = Wanted(join("xor", (rule.formula, guess.formula)), (rule, guess), differ, seconds_left)
    hunt, doubtful = hunt_for(wanted, koans, pieces_run_out), []
    try:
        with shared_budget():
            for index, seen in enumerate(table if check_table and rule != guess else ()):
                splits = [differ(seen)] if isinstance(seen, Graph) else [differ(each.koan) for each in seen.plausible]
                if all(splits) and (isinstance(seen, Graph) or not seen.flaws):
                    text = f"A {noun} on the table {_how(rule.holds(koans[index]))}."
                    return Settlement(Outcome.ON_TABLE, text, on_table=index)
                if any(splits):
                    doubtful.append(index)
        with deadline(seconds_left):
            found = Impossible(hunt.most_pieces) if rule == guess else hunt.smallest()
            if isinstance(found, Impossible):
                text = f"It is the same rule: they agree on every {noun} {extent(rule, found)}."
                return Settlement(Outcome.SAME, text, doubtful=tuple(doubtful), up_to=found.up_to, whole_set=True)
            example = _styled(hunt, rule, found, style, rng)
    except TooCostlyError:
        return Settlement(Outcome.UNDECIDED, TOO_COSTLY, doubtful=tuple(doubtful))
    if example is None:
        text = "Undecided: there is no proof, and no counterexample that can be built was found; the master rules."
        return Settlement(Outcome.UNDECIDED, text, doubtful=tuple(doubtful))
    text = f"The guess is wrong: this {noun} {_how(example.follows_rule)}."
    return Settlement(Outcome.DIFFERENT, text, doubtful=tuple(doubtful), counterexample=example)


def hunt_for(wanted: Wanted, table: Sequence[AnyKoan] = (), pieces_run_out: bool = True) -> Hunt:
    stash = wanted.rules[0].stash
    return PyramidHunt(wanted, stash, table, pieces_run_out) if isinstance(stash, Stash) else GraphHunt(wanted, table)


def extent(rule: Rule, proof: Impossible) -> str:
    """The koans that a proof covers, which are all that there can be."""
    return "that this set can make" if isinstance(rule.stash, Stash) else f"of up to {proof.up_to} nodes"


def _how(follows_rule: bool) -> str:
    return "follows the rule but not the guess" if follows_rule else "follows the guess but not the rule"


def _styled(
    hunt: Hunt, rule: Rule, smallest: AnyKoan | None, style: Style, rng: random.Random | None
) -> Counterexample | None:
    """When the style cannot be had, the smallest counterexample stands in for it, and the other way round."""
    koan, based_on, change = smallest, None, None
    # What is too costly to judge is passed over, since a counterexample may be in hand already.
    with suppress(TooCostlyError):
        if (style is Style.HELPFUL or smallest is None) and (near := hunt.one_change_away(rng)):
            koan, based_on, change = near
    with suppress(TooCostlyError):
        if koan and based_on is None and rng:
            koan = (None if style is Style.SMALLEST else hunt.drawn(rng)) or hunt.varied(koan, rng)
        if koan and based_on is None and style is Style.UNHELPFUL:
            koan = hunt.far_away(koan, rng or random.Random(0))
    return Counterexample(koan, rule.holds(koan), hunt.break_down(koan, based_on), based_on, change) if koan else None

"""Settling a guess: disproved by the table, disproved by a new koan, proved the same, or left to the master."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from companion.rules.counterexamples import Counterexample, Style
from companion.rules.graphs.hunt import GraphHunt
from companion.rules.hunts import Hunt, PyramidHunt, Wanted
from companion.rules.normal import join
from companion.rules.proof.solver import SecondsLeft
from companion.rules.rule import Rule
from companion.rules.search import Impossible
from koan.graphs import Graph
from koan.reading import Reading
from koan.stash import Stash
from koan.variants import AnyKoan


class Outcome(StrEnum):
    ON_TABLE = "on table"
    DIFFERENT = "different"
    SAME = "same"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Settlement:
    """`text` is one sentence for the master. Koans are named by their index in the table that was given.

    `on_table` disproves the guess in every plausible reading. The `doubtful` koans do in only some, or were badly
    seen: ask the master about them before acting on the outcome. "Same" is proved for every koan of `up_to` pieces,
    or graph of that many nodes.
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
) -> Settlement:
    """Whether a guess is the rule, for the rule's set of pieces. It is "undecided" once `seconds_left()` reaches 0.

    `table` holds the koans that are still standing, oldest first; their pieces are not free. With `check_table` false
    the caller has already seen that none of them disproves the guess.
    """

    def differ(koan: AnyKoan) -> bool:
        return rule.holds(koan) != guess.holds(koan)

    koans, noun = [each if isinstance(each, Graph) else each.koan for each in table], rule.variant.koan
    doubtful = []
    for index, seen in enumerate(table if check_table else ()):
        splits = [differ(seen)] if isinstance(seen, Graph) else [differ(each.koan) for each in seen.plausible]
        if all(splits) and (isinstance(seen, Graph) or not seen.flaws):
            return Settlement(Outcome.ON_TABLE, f"A {noun} on the table {_how(rule, koans[index])}.", on_table=index)
        if any(splits):
            doubtful.append(index)

    hunt = hunt_for(Wanted(join("xor", (rule.formula, guess.formula)), (rule, guess), differ, seconds_left), koans)
    found = Impossible(hunt.most_pieces, whole_set=True) if rule == guess else hunt.smallest()
    if isinstance(found, Impossible):
        text = f"It is the same rule: they agree on every {noun} {extent(rule, found)}."
        return Settlement(Outcome.SAME, text, doubtful=tuple(doubtful), up_to=found.up_to, whole_set=found.whole_set)
    example = _styled(hunt, rule, found, style)
    if example is None:
        text = "Undecided: there is no proof, and no counterexample that can be built was found; the master rules."
        return Settlement(Outcome.UNDECIDED, text, doubtful=tuple(doubtful))
    text = f"The guess is wrong: this {noun} {_how(rule, example.koan)}."
    return Settlement(Outcome.DIFFERENT, text, doubtful=tuple(doubtful), counterexample=example)


def hunt_for(wanted: Wanted, table: Sequence[AnyKoan] = ()) -> Hunt:
    stash = wanted.rules[0].stash
    return PyramidHunt(wanted, stash, table) if isinstance(stash, Stash) else GraphHunt(wanted, table)


def extent(rule: Rule, proof: Impossible) -> str:
    """The koans that a proof covers, such as "of up to 8 pieces"."""
    if proof.whole_set and isinstance(rule.stash, Stash):
        return "that this set can make"
    return f"of up to {proof.up_to} {rule.variant.phrases.piece}s"


def _how(rule: Rule, koan: AnyKoan) -> str:
    return "follows the rule but not the guess" if rule.holds(koan) else "follows the guess but not the rule"


def _styled(hunt: Hunt, rule: Rule, smallest: AnyKoan | None, style: Style) -> Counterexample | None:
    """When the style cannot be had, the smallest counterexample stands in for it, and the other way round."""
    near = hunt.one_change_away() if style is Style.HELPFUL or smallest is None else None
    koan, based_on, change = near or (smallest, None, None)
    if koan is None:
        return None
    if style is Style.UNHELPFUL and near is None:
        koan = hunt.far_away(koan)
    return Counterexample(koan, rule.holds(koan), hunt.break_down(koan, based_on), based_on, change)

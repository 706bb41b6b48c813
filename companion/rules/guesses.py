"""Settling a guess: disproved by the table, disproved by a new koan, proved the same, or left to the master."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from companion.rules.counterexamples import Counterexample, Style, far_away, one_change_away, to_break_down
from companion.rules.normal import join
from companion.rules.proof.bounds import bound_for
from companion.rules.proof.solver import SecondsLeft
from companion.rules.rule import Rule
from companion.rules.search import Impossible, Quest, search
from koan.core import Koan
from koan.reading import Reading


class Outcome(StrEnum):
    ON_TABLE = "on table"
    DIFFERENT = "different"
    SAME = "same"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Settlement:
    """`text` is one sentence for the master. Koans are named by their index in the table that was given.

    `on_table` disproves the guess in every plausible reading. The `doubtful` koans do in only some, or were badly
    seen: ask the master about them before acting on the outcome. "Same" is proved for every koan of `up_to` pieces.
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
    table: Sequence[Reading] = (),
    *,
    style: Style = Style.HELPFUL,
    seconds_left: SecondsLeft,
    check_table: bool = True,
) -> Settlement:
    """Whether a guess is the rule, for the rule's set of pieces. It is "undecided" once `seconds_left()` reaches 0.

    `table` holds the koans that are still standing, oldest first; their pieces are not free. With `check_table` false
    the caller has already seen that none of them disproves the guess.
    """

    def differ(koan: Koan) -> bool:
        return rule.holds(koan) != guess.holds(koan)

    doubtful = []
    for index, reading in enumerate(table if check_table else ()):
        splits = [differ(each.koan) for each in reading.plausible]
        if all(splits) and not reading.flaws:
            return Settlement(Outcome.ON_TABLE, f"A koan on the table {_how(rule, reading.koan)}.", on_table=index)
        if any(splits):
            doubtful.append(index)

    koans, stash = [reading.koan for reading in table], rule.stash
    quest = Quest(
        join("xor", (rule.formula, guess.formula)),
        lambda koan: (rule.holds(koan), guess.holds(koan)),
        differ,
        stash,
        stash.free(koans),
        bound_for(rule.formula, guess.formula),
        seconds_left,
    )
    found = Impossible(len(stash), whole_set=True) if rule == guess else search(quest)
    if isinstance(found, Impossible):
        reach = "that this set can make" if found.whole_set else f"of up to {found.up_to} pieces"
        text = f"It is the same rule: they agree on every koan {reach}."
        return Settlement(Outcome.SAME, text, doubtful=tuple(doubtful), up_to=found.up_to, whole_set=found.whole_set)
    example = _styled(quest, rule, found, koans, style)
    if example is None:
        text = "Undecided: there is no proof, and no counterexample that can be built was found; the master rules."
        return Settlement(Outcome.UNDECIDED, text, doubtful=tuple(doubtful))
    text = f"The guess is wrong: this koan {_how(rule, example.koan)}."
    return Settlement(Outcome.DIFFERENT, text, doubtful=tuple(doubtful), counterexample=example)


def _how(rule: Rule, koan: Koan) -> str:
    return "follows the rule but not the guess" if rule.holds(koan) else "follows the guess but not the rule"


def _styled(
    quest: Quest, rule: Rule, smallest: Koan | None, table: Sequence[Koan], style: Style
) -> Counterexample | None:
    """When the style cannot be had, the smallest counterexample stands in for it, and the other way round."""
    near = one_change_away(quest, table) if style is Style.HELPFUL or smallest is None else None
    koan, based_on, change = near or (smallest, None, None)
    if koan is None:
        return None
    if style is Style.UNHELPFUL and near is None:
        koan = far_away(quest, koan, table)
    return Counterexample(koan, rule.holds(koan), to_break_down(koan, quest.free, table, based_on), based_on, change)

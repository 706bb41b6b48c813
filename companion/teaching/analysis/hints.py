"""Hints for the master of a round in play. Every one of them is a secret."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from companion.game.words import Mode, Outcome, stone_for
from companion.rules.budget import shared_budget
from companion.rules.logic import Formula, Is, Rel, walk
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.debrief import NOTHING
from companion.teaching.analysis.evidence import FittingRules, number_in_space, updates
from companion.teaching.analysis.progress import KOANS, Progress
from companion.teaching.analysis.rivals import rules_of
from companion.teaching.analysis.rule_space import Weights, space_for
from companion.teaching.analysis.suggested_koans import KoanIdea, KoanIdeas
from companion.teaching.records import RoundRecord
from koan.core import Koan
from koan.posing.layout import without_poses
from koan.space.outcomes import hangs_on_space
from koan.words import Stone

_SHOWN = 3
#: The simplest rules that fit stand in for them all when a koan is chosen, and fewer still are matched with guesses.
_WEIGHED, _MATCHED = 2000, 200
#: Students go on thinking in the words of their latest guesses, so a rule with one of those words counts for more.
_RECENT_GUESSES = 3
_FAMILIAR = 3.0
#: With this share of the weight on the rule itself, the table holds all that the students need.
ENOUGH = 0.5
#: Koans that would rule out this share of the weight are worth trying before the intervention.
_WORTH_TRYING = 0.3
#: Koans are suggested until they rule out this share of the weight, or there are this many.
_AIM, _MOST_KOANS = 0.7, 3


@dataclass(frozen=True)
class Belief:
    """A rule that students may hold, with its `share` of the weight. It is `right` if it is the master's own."""

    reading: str
    share: float
    right: bool


@dataclass(frozen=True)
class Suggestion:
    """A koan to add. It `rules_out` that much more of the weight: at least, if its `stone` is not known."""

    idea: KoanIdea
    stone: Stone | None
    rules_out: float


@dataclass(frozen=True)
class Hints:
    """The hints. `left` simple rules fit, if any koan's pieces are known, and `advice` is on the intervention."""

    left: int | None
    beliefs: tuple[Belief, ...]
    suggestions: tuple[Suggestion, ...]
    intervene: bool
    advice: str

    @property
    def suggestion(self) -> Suggestion | None:
        return next(iter(self.suggestions), None)


@shared_budget()
def hints(record: RoundRecord, progress: Progress, offered: bool = False) -> Hints:
    """The hints for the master's `record`. `offered` says that the intervention is on offer already."""
    if not any(koan.readings for koan in record.koans):
        return Hints(None, (), (), *_intervention(record, progress, offered, False, 0))
    space = space_for(record.stash)
    fitting = updates(record, space)[-1].after
    own = number_in_space(record.known_rule, space)
    likely = fitting.simplest(_WEIGHED)
    weights = likely.weights * _familiarity(record, likely)
    shares = weights / (weights.sum() + fitting.weight - likely.weight) if len(likely) else weights
    first = np.argsort(-shares, kind="stable")[:_SHOWN]
    believed = rules_of(FittingRules(space, likely.rules[first]), record.stash)
    beliefs = tuple(
        Belief(rule.reading, float(shares[index]), bool(likely.rules[index] == own))
        for index, rule in zip(first, believed, strict=True)
    )
    suggestions = tuple(_suggestions(record, likely, shares)) if len(likely) else ()
    enough = bool(shares[likely.rules == own].sum() >= ENOUGH)
    ruled_out = sum(each.rules_out for each in suggestions)
    return Hints(len(fitting), beliefs, suggestions, *_intervention(record, progress, offered, enough, ruled_out))


def _words(formula: Formula) -> set[object]:
    return {node.trait if isinstance(node, Is) else node.link for node in walk(formula) if isinstance(node, Is | Rel)}


def _familiarity(record: RoundRecord, likely: FittingRules) -> Weights:
    wrong = [guess for guess in record.guesses if guess.outcome is not Outcome.RIGHT][-_RECENT_GUESSES:]
    used = {word for guess in wrong if (rule := record.rule_of(guess.statement)) for word in _words(rule.formula)}
    factors = np.ones(len(likely))
    for index, number in enumerate(likely.rules[:_MATCHED] if used else ()):
        if _words(likely.space.formula(number)) & used:
            factors[index] = _FAMILIAR
    return factors


def _suggestions(record: RoundRecord, likely: FittingRules, shares: Weights) -> Iterator[Suggestion]:
    """Koans that each split what is left of the weight evenly, by preference one change from a koan of the round.

    The rule has no say in them but by the stones of those before, so they tell no more than their stones do.
    """
    candidates = KoanIdeas(record.koans, record.stash, random.Random(0))
    verdicts = candidates.verdicts(likely)
    rule = record.known_rule
    left = shares
    for _ in range(_MOST_KOANS):
        white = np.einsum("r,ri->i", left, verdicts)
        merit = np.minimum(white, left.sum() - white).round(6)
        idea = candidates.best(merit, lambda koan: isinstance(koan, Koan) and without_poses(koan))
        if not idea:
            return
        said = likely.space.verdicts([vocabulary_of(record.stash).world(idea.koan)], likely.rules)[:, 0]
        against = {Stone.WHITE: left * ~said, Stone.BLACK: left * said}
        stone = stone_for(rule.holds(idea.koan)) if rule and not hangs_on_space(idea.koan, rule.holds) else None
        least = min(float(each.sum()) for each in against.values())
        if least < NOTHING * left.sum():
            return
        yield Suggestion(idea, stone, float(against[stone].sum()) if stone else least)
        if not stone or shares.sum() - (left := left - against[stone]).sum() >= _AIM:
            return


def _intervention(
    record: RoundRecord, progress: Progress, offered: bool, enough: bool, ruled_out: float
) -> tuple[bool, str]:
    """Whether to offer it now, and why. `enough` says that the stones point to the rule."""
    why = " ".join(progress.reasons[:2])
    if offered:
        return False, "The choice is on offer."
    if not progress.stuck:
        outlook = "The evidence points to your rule, so give them time." if enough else why or "The round is moving."
        return False, f"Not yet. {outlook}"
    if not enough and ruled_out >= _WORTH_TRYING and progress.koans < KOANS[1]:
        return False, f"Add the {record.settings.terms.koan}s first. {why}"
    offer = "Ask whether they want to go on." if record.mode is Mode.AID else "Offer it now."
    return True, f"{offer} {why}" + " The evidence points to your rule, yet nobody has seen it." * enough

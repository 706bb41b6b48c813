"""Hints for the master of a round in play. Every one of them is a secret."""

import random
from dataclasses import dataclass

import numpy as np

from companion.game.words import Mode, Outcome, stone_for
from companion.rules import Rule
from companion.rules.budget import shared_budget
from companion.rules.logic import Formula, Is, Rel, walk
from companion.rules.vocabularies import vocabulary_of
from companion.teaching.analysis.debrief import NOTHING
from companion.teaching.analysis.evidence import FittingRules, number_in_space, updates
from companion.teaching.analysis.progress import KOANS, Progress
from companion.teaching.analysis.rivals import rules_of
from companion.teaching.analysis.rule_space import Weights, space_for
from companion.teaching.analysis.suggested_koans import Candidate, Candidates
from companion.teaching.records import RoundRecord
from koan.words import Stone

_SHOWN = 3
#: The simplest rules that fit stand in for them all when a koan is chosen, and fewer still are matched with guesses.
_WEIGHED, _MATCHED = 2000, 200
#: Students go on thinking in the words of their latest guesses, so a rule with one of those words counts for more.
_RECENT_GUESSES = 3
_FAMILIAR = 3.0
#: With this share of the weight on the rule itself, the table holds all that the students need.
ENOUGH = 0.5
#: A koan that would rule out this share of the weight is worth trying before the intervention.
_WORTH_TRYING = 0.3


@dataclass(frozen=True)
class Belief:
    """A rule that students may hold, with its `share` of the weight. It is `right` if it is the master's own."""

    reading: str
    share: float
    right: bool


@dataclass(frozen=True)
class Suggestion:
    """A koan to add. It `rules_out` that share of the weight: at least, if the engine does not know its `stone`."""

    idea: Candidate
    stone: Stone | None
    rules_out: float


@dataclass(frozen=True)
class Hints:
    """The hints. `left` simple rules fit, if any koan's pieces are known, and `advice` is on the intervention."""

    left: int | None
    beliefs: tuple[Belief, ...]
    suggestion: Suggestion | None
    intervene: bool
    advice: str


@shared_budget()
def hints(record: RoundRecord, progress: Progress, offered: bool = False) -> Hints:
    """The hints for the master's `record`. `offered` says that the intervention is on offer already."""
    if not any(koan.readings for koan in record.koans):
        return Hints(None, (), None, *_intervention(record, progress, offered, False, None))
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
    suggestion = _suggestion(record, likely, shares, believed) if len(likely) else None
    enough = shares[likely.rules == own].sum() >= ENOUGH
    return Hints(len(fitting), beliefs, suggestion, *_intervention(record, progress, offered, bool(enough), suggestion))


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


def _suggestion(record: RoundRecord, likely: FittingRules, shares: Weights, believed: list[Rule]) -> Suggestion | None:
    """A koan that rules out much of the weight with either stone, by preference one change from a koan of the round.

    The rule has no say in which, so it tells no more than its stone does.
    """
    candidates = Candidates(record.koans, record.stash, random.Random(0))
    rule = record.known_rule
    white = np.einsum("r,ri->i", shares, candidates.verdicts(likely))
    black = shares.sum() - white
    deciding = [*believed, *filter(None, [rule])]
    idea = candidates.best(np.minimum(white, black).round(6), lambda koan: [each.holds(koan) for each in deciding])
    if not idea:
        return None
    said = likely.space.verdicts([vocabulary_of(record.stash).world(idea.koan)], likely.rules)[:, 0]
    against = {Stone.WHITE: float(shares[~said].sum()), Stone.BLACK: float(shares[said].sum())}
    stone = stone_for(rule.holds(idea.koan)) if rule else None
    rules_out = against[stone] if stone else min(against.values())
    return Suggestion(idea, stone, rules_out) if rules_out >= NOTHING else None


def _intervention(
    record: RoundRecord, progress: Progress, offered: bool, enough: bool, suggestion: Suggestion | None
) -> tuple[bool, str]:
    """Whether to offer it now, and why. `enough` says that the stones point to the rule."""
    why = " ".join(progress.reasons[:2])
    if offered:
        return False, "The choice is on offer."
    if not progress.stuck:
        outlook = "The evidence points to your rule, so give them time." if enough else why or "The round is moving."
        return False, f"Not yet. {outlook}"
    if not enough and suggestion and suggestion.rules_out >= _WORTH_TRYING and progress.koans < KOANS[1]:
        return False, f"Add the {record.settings.terms.koan} first. {why}"
    offer = "Ask whether they want to go on." if record.mode is Mode.AID else "Offer it now."
    return True, f"{offer} {why}" + " The evidence points to your rule, yet nobody has seen it." * enough

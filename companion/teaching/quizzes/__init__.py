"""Quizzes of “white or black?”: a round's koans as evidence, and questions on koans that are not among them."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from companion.game.errors import IllegalMoveError
from companion.game.words import stone_for
from companion.rules import Rule
from companion.rules.budget import shared_budget
from companion.teaching.analysis.evidence import updates
from companion.teaching.analysis.rule_space import space_for
from companion.teaching.analysis.suggested_koans import KoanIdeas
from companion.teaching.analysis.variation import single_change
from companion.teaching.records import LoggedKoan, RoundRecord
from koan.variants import AnyKoan
from koan.words import Stone

QUESTIONS, MOST_QUESTIONS = 8, 16
#: A question is fair if the simple rules that fit the evidence put this share of their weight on its answer.
FAIR = 0.75
#: More marked koans than this would not fit a sheet.
MOST_EVIDENCE = 24
_WEIGHED = 2000
#: Koans that may fail to be laid out for each question, before the quiz makes do with fewer.
_TRIES = 4


@dataclass(frozen=True)
class Question:
    """A question on a `new` koan, with the `reason` for its stone, or on one `held_back` from the log.

    It is not `fair` if the evidence leaves its answer open, so that only one who knows the rule can be sure.
    """

    stone: Stone
    new: AnyKoan | None = None
    held_back: LoggedKoan | None = None
    reason: str | None = None
    fair: bool = True


@dataclass(frozen=True)
class Quiz:
    evidence: tuple[LoggedKoan, ...]
    questions: tuple[Question, ...]


@shared_budget()
def quiz(record: RoundRecord, questions: int = QUESTIONS, version: int = 1) -> Quiz:
    """A quiz on a round, always the same for the same arguments. It may have fewer questions than were asked for.

    Raises `IllegalMoveError` if the round is not revealed, or has too few koans.
    """
    record.require_revealed("quiz")
    rng = random.Random(f"{record.id} {version}")
    rule = record.known_rule
    shown = [koan for koan in record.koans if koan.photo or koan.facts]
    found = _of_new_koans(record, rule, shown, questions, rng) if rule else _held_back(shown, questions, rng)
    if not found.questions or not found.evidence:
        raise IllegalMoveError("This round has too few koans with a photo or a drawing for a quiz; choose another.")
    return found


def _of_new_koans(record: RoundRecord, rule: Rule, shown: list[LoggedKoan], count: int, rng: random.Random) -> Quiz:
    space = space_for(record.stash)
    steps = updates(record, space)
    lessons = {step.koan.id: step.ruled_out or 0.0 for step in steps if step.gap != "at odds"}
    evidence = _fitted([koan for koan in shown if koan.id in lessons], lambda koan: lessons[koan.id])
    if not evidence:
        return Quiz((), ())
    candidates = KoanIdeas(evidence, record.stash, rng)
    likely = updates(replace(record, koans=evidence), space)[-1].after.simplest(_WEIGHED)
    white = candidates.following(rule)
    support = np.einsum("r,ri->i", likely.weights, candidates.verdicts(likely) == white)
    # What a photo shows cannot be weighed, so then no question is called unfair.
    fair = support >= (FAIR * likely.weight if all(koan.readings for koan in evidence) else 0)
    # Three kinds of question are equally likely: a marked koan with one change that turns its stone, one with a change
    # that does not, and a koan unlike them. The first is where a hazy idea of the rule shows.
    marked = {koan.number: koan.stone is Stone.WHITE for koan in evidence}
    kinds = [(idea.based_on and marked[idea.based_on], white[index]) for index, idea in enumerate(candidates.all)]
    sizes = Counter(kinds)
    luck = [rng.random() * sizes[kind] for kind in kinds]
    order = sorted(range(len(luck)), key=lambda index: (not fair[index], luck[index]))
    pools = {True: (i for i in order if white[i]), False: (i for i in order if not white[i])}

    seen = [reading for koan in record.koans for reading in koan.readings]
    asked: list[Question] = []
    tries = _TRIES * count
    for verdict in _answers(count, rng):
        for index in pools[verdict]:
            koan = candidates.all[index].koan
            if any(single_change(old, koan) == () for old in seen):
                continue
            if (tries := tries - 1) < 0:
                break
            if idea := candidates.built(index, rule.holds):
                seen.append(idea.koan)
                reason = rule.explain(idea.koan).text
                asked.append(Question(stone_for(verdict), idea.koan, reason=reason, fair=bool(fair[index])))
                break
    return Quiz(evidence, tuple(asked))


def _openers(koans: list[LoggedKoan]) -> set[str]:
    """The first koan with each stone."""
    return set({koan.stone: koan.id for koan in reversed(koans)}.values())


def _fitted(koans: list[LoggedKoan], worth: Callable[[LoggedKoan], float]) -> tuple[LoggedKoan, ...]:
    """As many as fit a sheet, in their order: the opening pair, and those of most worth."""
    firsts = _openers(koans)
    kept = {koan.id for koan in sorted(koans, key=lambda koan: (koan.id not in firsts, -worth(koan)))[:MOST_EVIDENCE]}
    return tuple(koan for koan in koans if koan.id in kept)


def _answers(count: int, rng: random.Random) -> list[bool]:
    """About as many of each, but not so exactly that the last can be worked out by counting."""
    return rng.sample([True, False] * (count // 2 + 1), count)


def _held_back(shown: list[LoggedKoan], count: int, rng: random.Random) -> Quiz:
    """A quiz on up to half of the log, but not its opening pair, for when only the master could judge a new koan."""
    firsts = _openers(shown)
    usable = [koan for koan in shown if koan.id not in firsts and (koan.confirmed or not koan.stone_in_photo)]
    asked = rng.sample(usable, min(count, len(usable), len(shown) // 2))
    evidence = _fitted([koan for koan in shown if koan not in asked], lambda koan: rng.random())
    return Quiz(evidence, tuple(Question(koan.stone, held_back=koan) for koan in asked))

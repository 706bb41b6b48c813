"""What each player did, counted once for the report, the spreadsheets and a class's pages alike."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from companion.game.words import Outcome
from companion.teaching.analysis.debrief import Finding
from companion.teaching.quizzes.answers import AnswerSheet
from companion.teaching.records import Person, RoundRecord


@dataclass(frozen=True)
class Tally:
    """Counts of acts. Of the `experiments`, some `changed_one` thing; of the `trials` of a guess, some were `risky`."""

    koans: int = 0
    votes: int = 0
    right: int = 0
    guesses: int = 0
    wins: int = 0
    mastered: int = 0
    quiz_answers: int = 0
    quiz_right: int = 0
    practice_answers: int = 0
    practice_right: int = 0
    experiments: int = 0
    changed_one: int = 0
    trials: int = 0
    risky: int = 0


class Act(NamedTuple):
    """What an act adds to the fields of a `Tally`. Nobody is known to have made a vote by show of hands."""

    by: Person | None
    counts: Mapping[str, int]


def acts_of(rounds: Iterable[RoundRecord], papers: Iterable[AnswerSheet] = ()) -> Iterator[Act]:
    for played in rounds:
        for koan in played.koans:
            if koan.builder:
                yield Act(koan.builder, {"koans": 1})
            yield from (Act(vote.voter, {"votes": 1, "right": vote.stone is koan.stone}) for vote in koan.votes)
            if unnamed := koan.voters - len(koan.votes):
                right = koan.right - sum(vote.stone is koan.stone for vote in koan.votes)
                yield Act(None, {"votes": unnamed, "right": right})
        made = (guess for guess in played.guesses if guess.player and guess.outcome is not Outcome.WITHDRAWN)
        yield from (Act(guess.player, {"guesses": 1}) for guess in made)
        yield from (Act(winner, {"wins": 1}) for winner in played.winners)
        if played.master:
            yield Act(played.master, {"mastered": 1})
    for paper in papers:
        kind = "quiz" if paper.is_set else "practice"
        if paper.player:
            yield Act(paper.player, {f"{kind}_answers": len(paper.answers), f"{kind}_right": paper.right})


def methods_of(findings: Iterable[Finding]) -> Iterator[Act]:
    """How the students' koans were made, from what a debrief finds of them."""
    for each in findings:
        if each.variation:
            yield Act(each.koan.builder, {"experiments": 1, "changed_one": bool(each.variation.change)})
        if each.trial:
            yield Act(each.koan.builder, {"trials": 1, "risky": each.trial.could_refute})


def total(acts: Iterable[Act]) -> Tally:
    counts = Counter[str]()
    for act in acts:
        counts.update({name: int(count) for name, count in act.counts.items()})
    return Tally(**counts)


def by_individual(acts: Iterable[Act]) -> dict[str, list[Act]]:
    """Each player's or pupil's acts, by their id. A team's act is each of its pupils'."""
    found = dict[str, list[Act]]()
    for act in acts:
        for each in act.by.individuals if act.by else ():
            found.setdefault(each.id, []).append(act)
    return found

"""Whether a table is getting anywhere. It goes by stones, votes and counts alone, so it is safe to project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from companion.game.state import MarkedKoan, Round
from companion.game.words import Outcome, Purpose, Terms

#: Each sign of trouble counts 1 at the first of its two thresholds, and 2 at the second. A table is stuck at 2.
IDLE_MINUTES = (3, 6)
KOANS = (20, 30)
SAME_STONE = (6, 10)
MISSED_DISPROOFS = (2, 4)
#: Votes on this many of the latest Mondos are looked at. By the last of them a coin should not do as well.
RECENT_MONDOS = 4
_STUCK = 2


@dataclass(frozen=True)
class Progress:
    """`koans` leaves out the opening ones. `accuracy` is the share of right votes in the latest Mondos."""

    state: Literal["waiting", "moving", "slowing", "stuck", "done"]
    reasons: tuple[str, ...]
    koans: int
    guesses: int
    accuracy: float | None

    @property
    def stuck(self) -> bool:
        return self.state == "stuck"


def progress(now: Round, idle_s: float = 0.0) -> Progress:
    """`idle_s` is how long it is since anything happened at the table."""
    koans = [koan for koan in now.koans.values() if koan.purpose is not Purpose.OPENING]
    mondos = [score for koan in koans if (score := _score(koan))[1]][-RECENT_MONDOS:]
    accuracy = sum(right for right, _ in mondos) / sum(voters for _, voters in mondos) if mondos else None
    guesses = sum(guess.outcome is not Outcome.WITHDRAWN for guess in now.guesses.values())
    if now.over or not (now.rule and now.opened):
        return Progress("done" if now.over else "waiting", (), len(koans), guesses, accuracy)
    signs = [(weight, text) for weight, text in _signs(now, koans, idle_s) if weight]
    if accuracy is not None and len(mondos) == RECENT_MONDOS and len(koans) >= 2 * RECENT_MONDOS and accuracy <= 0.5:
        signs.append((1, "The latest votes are no better than chance."))
    trouble = sum(weight for weight, _ in signs)
    reasons = tuple(text for _, text in sorted(signs, key=lambda sign: -sign[0]))
    state: Literal["stuck", "slowing", "moving"] = "stuck" if trouble >= _STUCK else "slowing" if trouble else "moving"
    return Progress(state, reasons, len(koans), guesses, accuracy)


def _score(koan: MarkedKoan) -> tuple[int, int]:
    """How many voted rightly, and how many voted."""
    if not koan.quiz:
        return 0, 0
    white, black = koan.quiz.unnamed_white, koan.quiz.unnamed_black
    return len(koan.winners) + (white if koan.stone == "white" else black), len(koan.quiz.votes) + white + black


def _signs(now: Round, koans: Sequence[MarkedKoan], idle_s: float) -> Iterator[tuple[int, str]]:
    def weight(amount: int, thresholds: tuple[int, int]) -> int:
        return sum(amount >= threshold for threshold in thresholds)

    terms = Terms(any(koan.sighting.facts and koan.sighting.facts.graph for koan in koans[-1:]))
    minutes = int(idle_s // 60)
    yield weight(minutes, IDLE_MINUTES), f"Nothing has happened for {minutes} minutes."
    if not now.winner:
        yield weight(len(koans), KOANS), f"{len(koans)} {terms.koan}s have not been enough."
    if koans:
        run = next((n for n, koan in enumerate(reversed(koans)) if koan.stone is not koans[-1].stone), len(koans))
        yield weight(run, SAME_STONE), f"The last {run} {terms.koan}s were all {terms.stone(koans[-1].stone)}."
    if not now.guesses_private:
        answered = [guess for guess in now.guesses.values() if guess.outcome in (Outcome.REFUNDED, Outcome.COUNTERED)]
        missed = sum(guess.outcome is Outcome.REFUNDED for guess in answered[-MISSED_DISPROOFS[1] :])
        yield (
            weight(missed, MISSED_DISPROOFS),
            f"{missed} recent guesses were disproved by {terms.koan}s already there.",
        )

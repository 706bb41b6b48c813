"""Whether a table is getting anywhere. It goes by stones, votes and counts alone, so it is safe to project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from companion.game.state import Round
from companion.game.state.koans import MarkedKoan
from companion.game.words import PYRAMID_TERMS, Outcome, Purpose
from koan.words import Stone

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
    """How a table is doing. `koans` leaves out the opening ones."""

    state: Literal["waiting", "moving", "slowing", "stuck", "done"]
    reasons: tuple[str, ...]
    koans: int
    guesses: int

    @property
    def stuck(self) -> bool:
        return self.state == "stuck"


def progress(round: Round, idle_s: float = 0.0) -> Progress:
    """How a round is going. `idle_s` is how long it is since anything happened at the table."""
    koans = [koan for koan in round.koans.values() if koan.purpose is not Purpose.OPENING]
    scores = [(koan.mondo.count(koan.stone), sum(map(koan.mondo.count, Stone))) for koan in koans if koan.mondo]
    mondos = [(right, voters) for right, voters in scores if voters][-RECENT_MONDOS:]
    is_chance = 2 * sum(right for right, _ in mondos) <= sum(voters for _, voters in mondos)
    guesses = sum(guess.outcome is not Outcome.WITHDRAWN for guess in round.guesses.values())
    if round.over or not (round.rule and round.opened):
        return Progress("done" if round.over else "waiting", (), len(koans), guesses)
    signs = [(weight, text) for weight, text in _signs(round, koans, idle_s) if weight]
    if is_chance and len(mondos) == RECENT_MONDOS and len(koans) >= 2 * RECENT_MONDOS:
        signs.append((1, "The latest votes are no better than chance."))
    trouble = sum(weight for weight, _ in signs)
    reasons = tuple(text for _, text in sorted(signs, key=lambda sign: -sign[0]))
    state: Literal["stuck", "slowing", "moving"] = "stuck" if trouble >= _STUCK else "slowing" if trouble else "moving"
    return Progress(state, reasons, len(koans), guesses)


def _signs(round: Round, koans: Sequence[MarkedKoan], idle_s: float) -> Iterator[tuple[int, str]]:
    def weight(amount: int, thresholds: tuple[int, int]) -> int:
        return sum(amount >= threshold for threshold in thresholds)

    terms = next((koan.sighting.facts.terms for koan in koans[-1:] if koan.sighting.facts), PYRAMID_TERMS)
    minutes = int(idle_s // 60)
    yield weight(minutes, IDLE_MINUTES), f"Nothing has happened for {minutes} minutes."
    if not round.winner:
        yield weight(len(koans), KOANS), f"{len(koans)} {terms.koan}s have not been enough."
    if koans:
        run = next((n for n, koan in enumerate(reversed(koans)) if koan.stone is not koans[-1].stone), len(koans))
        yield weight(run, SAME_STONE), f"The last {run} {terms.koan}s were all {terms.stone(koans[-1].stone)}."
    if not round.guesses_private:
        answered = [guess for guess in round.guesses.values() if guess.outcome in (Outcome.REFUNDED, Outcome.COUNTERED)]
        missed = sum(guess.outcome is Outcome.REFUNDED for guess in answered[-MISSED_DISPROOFS[1] :])
        yield (
            weight(missed, MISSED_DISPROOFS),
            f"{missed} recent guesses were disproved by {terms.koan}s already there.",
        )

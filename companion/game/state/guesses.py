"""The guesses of a round, and what keeps some of them secret."""

from dataclasses import dataclass

from companion.game.words import Outcome, Statement, Weather


@dataclass(frozen=True)
class Guess:
    """A guess and where it stands.

    A guessing stone may have been `spent` on it. It is `reopened` if a correction has taken an answer back.
    """

    id: str
    player: str | None
    statement: Statement
    outcome: Outcome = Outcome.OPEN
    koan: str | None = None
    override: bool = False
    spent: bool = False
    reopened: bool = False

    @property
    def weather(self) -> Weather | None:
        return self.outcome.weather


@dataclass(frozen=True)
class Secrecy:
    """What stays secret for longer, or from more people, than the round's mode alone would have it."""

    #: A lesson's rule, even once the round is over, until the teacher releases it.
    withheld: bool = False
    #: Guesses settled before the host handed over the master's role. While guesses are private nobody may read them:
    #: a right one is the rule, and the new master could take its student's seat.
    sealed: frozenset[str] = frozenset()
    #: Guesses made before their seat was taken by name. Anyone could have taken it, so it is shown no secret one.
    inherited: frozenset[str] = frozenset()

"""Why a rule was not accepted."""

from koan.errors import InputError


class RuleError(InputError):
    """A rule that cannot be used as typed.

    `readings` are up to three rules that the wording may mean, likeliest first; each parses. `position` is the index of
    the first character that was not understood, `suggestion` a corrected rule that parses, and `completions` the words
    that could stand at `position`.
    """

    def __init__(
        self,
        message: str,
        *,
        readings: tuple[str, ...] = (),
        position: int | None = None,
        suggestion: str | None = None,
        completions: tuple[str, ...] = (),
    ) -> None:
        super().__init__(message)
        self.readings = readings
        self.position = position
        self.suggestion = suggestion
        self.completions = completions


class AmbiguousRuleError(RuleError):
    """The wording has several meanings: offer its `readings`."""


class ForbiddenRuleError(RuleError):
    """The rule is about something other than the koan, which the game forbids."""


class TooCostlyError(RuleError):
    """Judging would take more work than `budget` allows. There is no verdict, either way."""

    def __init__(self) -> None:
        super().__init__("That rule takes too much work to judge; simplify it, or try a smaller koan.")


class MeaningError(Exception):
    """The words parse, but this way of taking them makes no sense. It never leaves the parser.

    A message, if any, is for the player.
    """

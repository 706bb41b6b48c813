"""Why a move is refused."""

from koan.errors import InputError


class IllegalMoveError(InputError):
    """The move is well formed, but the game does not allow it now. Often the page that sent it was out of date."""


class OverrideNeededError(IllegalMoveError):
    """The move goes against the rule or the order of play. The master's word is final: repeat it with `override`."""


def overrides(objection: str | None, override: bool) -> bool:
    """Whether the step is an override. Raises `OverrideNeededError` if it would be one, and is not meant as one."""
    if objection and not override:
        raise OverrideNeededError(objection)
    return bool(objection)

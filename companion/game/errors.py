"""Why a move is refused."""

from koan.errors import InputError


class IllegalMoveError(InputError):
    """The move is well formed, but the game does not allow it now. Often the page that sent it was out of date."""


class OverrideNeededError(IllegalMoveError):
    """The move goes against the rule or the order of play. The master's word is final: repeat it with `override`."""

"""The errors that people see."""


class InputError(ValueError):
    """Something a person gave us cannot be used. The message is one sentence that says what to do."""


class ImpossibleKoanError(InputError):
    """The koan was understood, but no one could build it."""

"""What a check finds."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    OK = "ok"
    #: Worth knowing, but a game can be played.
    NOTE = "note"
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    """Unless all is well, `text` ends with what to do."""

    state: State
    text: str

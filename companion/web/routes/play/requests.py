"""The requests that several routes and moves share."""

from typing import Annotated

from werkzeug.datastructures import FileStorage

from calibration.camera import MAX_BYTES
from companion.game.words import Mode, Settings
from companion.rules import Level
from companion.service.fields import OptionalText, RequestBody, Text, Unparsed, Whole
from companion.web.http.bodies import OptionalFile, Upload
from companion.web.http.koan_limits import koan_given, limited_effort, posed_now
from koan.errors import InputError
from koan.graphs import graph_from_json, parse_graph
from koan.notation import parse_koan
from koan.reading import Answer, Fact
from koan.variants import AnyKoan

Voters = Annotated[int, Whole(999)]


class Hands(RequestBody):
    """How many unnamed voters said white, and how many black."""

    white: Voters | None = None
    black: Voters | None = None

    @property
    def hands(self) -> tuple[int, int]:
        return self.white or 0, self.black or 0


class QuestionAnswer(RequestBody):
    """A question's `fact`, with one of its `answers`."""

    koan: Text
    fact: Unparsed
    answer: Unparsed

    def parsed(self) -> tuple[Fact, Answer]:
        match self.fact, self.answer:
            case [str(name), int(piece), int() | None as other], str() | bool() as answer:
                return Fact(name, piece, other), answer
        raise InputError("Give the fact and one of the answers exactly as the question has them.")


class NewRound(RequestBody):
    mode: Mode = Mode.TURNS
    by_app: bool = False
    level: Level = Level.EASY

    @property
    def apps_level(self) -> Level | None:
        """The level of the app's rule, if it is to be master."""
        return self.level if self.by_app else None


class NextRound(NewRound):
    round: Text


class StatedKoan(RequestBody):
    """A koan as JSON `facts` or a line of `notation`. With `koan`, these are that one's true facts."""

    facts: Unparsed = None
    notation: OptionalText = None
    koan: OptionalText = None

    def parsed(self, settings: Settings) -> AnyKoan:
        """The koan, of the kind that the table plays with."""
        if settings.graphs:
            return parse_graph(self.notation) if self.notation else graph_from_json(self.facts)
        with limited_effort():
            return posed_now(parse_koan(self.notation, posed=False) if self.notation else koan_given(self.facts))


class TablePicture(RequestBody):
    picture: Annotated[FileStorage, Upload("Choose a picture of the table")]
    calibration: OptionalFile = None

    def contents(self) -> tuple[bytes, bytes | None]:
        return self.picture.read(), (self.calibration.read(MAX_BYTES + 1) or b" " if self.calibration else None)

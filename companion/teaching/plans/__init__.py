"""The lesson plans that come with the app. Each is a TOML file here."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cattrs

from companion.game.words import Mode
from companion.teaching.lessons.model import Format

#: In the order in which they are taught.
KEYS = ("first-game", "one-thing-at-a-time", "confirmation-bias")


@dataclass(frozen=True)
class PlanRule:
    """A plan's rule. `openers` are a white koan and a black one, in notation."""

    text: str
    note: str
    openers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Stage:
    """What the teacher does, and then words that they might use."""

    minutes: int
    title: str
    do: tuple[str, ...]
    say: str = ""


@dataclass(frozen=True)
class Point:
    """A question or a difficulty, and its answer."""

    about: str
    answer: str


@dataclass(frozen=True)
class Plan:
    key: str
    title: str
    summary: str
    format: Format
    mode: Mode
    swapped: bool
    aims: tuple[str, ...]
    needs: tuple[str, ...]
    background: str
    rules: tuple[PlanRule, ...]
    stages: tuple[Stage, ...]
    questions: tuple[Point, ...]
    snags: tuple[Point, ...]
    exit_ticket: Point
    further: tuple[Point, ...]

    @property
    def minutes(self) -> int:
        return sum(stage.minutes for stage in self.stages)


@cache
def plans() -> dict[str, Plan]:
    texts = {key: files(__package__).joinpath(f"{key}.toml").read_text(encoding="utf-8") for key in KEYS}
    return {key: cattrs.structure({"key": key, **tomllib.loads(text)}, Plan) for key, text in texts.items()}

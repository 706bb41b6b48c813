"""Finding rounds by their words. It sees only records, so no search can turn up, or test for, a secret."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Self

from cattrs.preconf.json import make_converter

from companion.game.events import RoundStarted
from companion.game.history import History
from companion.teaching.lessons.model import Lesson
from companion.teaching.records import Person, RoundRecord, records_of

#: Summaries are stored. Raise the number with any change to what they or the records hold, and all are made again.
FORM = f"4 {version('zendo-companion')}"
_MOST_TERMS = 12
_converter = make_converter(detailed_validation=False)
_converter.register_structure_hook_func(lambda kind: kind == dict[str, str], lambda data, _: dict(data))


@dataclass(frozen=True)
class RoundSummary:
    """What a list of rounds shows of one, and the text that a search looks through.

    `began` is a stored time. `details` has a line to show for each text that is not in the `heading`, and `people`
    has one for each player's or pupil's id, which is empty if they are in the heading.
    """

    number: int
    began: str | None
    koans: int
    koan_term: str
    guesses: int
    by_app: bool
    master: str | None
    winners: tuple[str, ...]
    rule: str | None
    over: bool
    revealed: bool
    heading: str
    details: dict[str, str]
    people: dict[str, str]

    @classmethod
    def of(cls, record: RoundRecord, began: str | None = None) -> Self:
        lines: dict[str, str] = {}
        people = {each.id: "" for person in (record.master, *record.winners) if person for each in person.individuals}
        for line, text, person in _details(record):
            lines.setdefault(text, line)
            for each in person.individuals if person else ():
                people.setdefault(each.id, line)
        return cls(
            record.number,
            began,
            len(record.koans),
            record.settings.terms.koan,
            len(record.guesses),
            record.by_app,
            record.master.name if record.master else None,
            tuple(person.name for person in record.winners),
            record.rule.text if record.rule else None,
            record.over,
            record.revealed,
            "\n".join(map(_plain, _heading(record))),
            {_plain(text): line for text, line in lines.items()},
            people,
        )

    def also_under(self, names: Mapping[str, str]) -> Self:
        """The same, to be found by these other names of its players too, which are by id."""
        known = [(_plain(names[player]), line) for player, line in self.people.items() if player in names]
        heading = "\n".join([self.heading, *(name for name, line in known if not line)])
        return replace(self, heading=heading, details={name: line for name, line in known if line} | self.details)


@dataclass(frozen=True)
class Query:
    """A search. Each term must begin a word of the round; words in quotes are one. Case and accents are ignored."""

    terms: tuple[str, ...]

    @classmethod
    def of(cls, typed: str) -> "Query":
        parts = re.findall(r'["“”„]([^"“”„]*)["“”„]|([^\s"“”„]+)', typed)
        terms = (_plain(quoted or word) for quoted, word in parts)
        return cls(tuple(dict.fromkeys(term for term in terms if term.strip()))[:_MOST_TERMS])

    def match(self, summary: RoundSummary, *labels: str) -> list[str] | None:
        """The lines that hold terms which the heading and `labels` do not, or None if the round lacks a term."""
        heading = "\n".join([*map(_plain, labels), summary.heading])
        found = []
        for term in (term for term in self.terms if term not in heading):
            if not (line := next((line for text, line in summary.details.items() if term in text), None)):
                return None
            found.append(line)
        return list(dict.fromkeys(found))


def summarise(
    history: History, names: Mapping[str, str], times: Mapping[int, str], lesson: Lesson | None = None
) -> list[RoundSummary]:
    """A table's rounds, oldest first. `times` says when each step was made, by its number."""
    began = {
        event.round: times.get(step.number)
        for step in history.steps
        for event in step.events
        if isinstance(event, RoundStarted)
    }
    return [RoundSummary.of(record, began.get(record.id)) for record in records_of(history, names, lesson)]


def summaries_to_json(summaries: Sequence[RoundSummary]) -> str:
    return _converter.dumps(summaries, list[RoundSummary], separators=(",", ":"))


def summaries_from_json(text: bytes) -> list[RoundSummary] | None:
    """The inverse of `summaries_to_json`, or None if the text is damaged."""
    try:
        return _converter.loads(text, list[RoundSummary])
    except (ValueError, KeyError, TypeError):
        return None


def _plain(text: str) -> str:
    """Text as it is searched, with a space before each word, so that "red" is not found in "coloured"."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return "".join(f" {word}" for word in re.findall(r"[^\W_]+|[^\w\s\x00-\x7f‘’]", letters))


def _heading(record: RoundRecord) -> Iterator[str]:
    yield f"round {record.number}"
    yield from (person.name for person in (record.master, *record.winners) if person)
    if record.rule:
        yield record.rule.text
    if record.settings.graphs:
        yield "graphs"


def _details(record: RoundRecord) -> Iterator[tuple[str, str, Person | None]]:
    """A round's details, each as a line to show, the text to search, and whom it is about."""
    terms = record.settings.terms
    if record.rule and record.rule.reading:
        yield f"Read as: {record.rule.reading}", record.rule.reading, None
    for guess in record.guesses:
        who = guess.player.name if guess.player else ""
        words = guess.statement.text if guess.statement else ""
        yield f"{who or 'Someone'} guessed" + (f" “{words}”" if words else ""), f"{who} {words}", guess.player
    for koan in record.koans:
        if koan.builder:
            yield f"{koan.builder.name} built {terms.koan} {koan.number}", koan.builder.name, koan.builder
        if koan.facts:
            yield f"{terms.numbered(koan.number)}: {koan.facts.summary}", koan.facts.summary, None
        for vote in koan.votes:
            yield f"{vote.voter.name} voted on {terms.koan} {koan.number}", vote.voter.name, vote.voter

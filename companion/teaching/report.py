"""What a report says of one or more tables, and the same as spreadsheets. It is made from rounds' records alone."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from companion.game.words import Outcome
from companion.teaching.quizzes.answers import AnswerSheet
from companion.teaching.records import Person, RoundRecord

_Row: TypeAlias = Sequence[str | int | None]
#: Where a spreadsheet could take a cell to begin, whichever separator it expects, and what makes that cell a formula.
_FORMULA = re.compile(r"""(^|[,;\t\r\n])(?=[\s"]*[-=+@\uff1d\uff0b\uff0d\uff20])""")


@dataclass(frozen=True)
class ReportedTable:
    """One table. `positions` are where each round's rule comes in its lesson, by the round's id."""

    code: str
    name: str
    opened_at: str
    rounds: Sequence[RoundRecord]
    players: Sequence[Person]
    positions: Mapping[str, int] = field(default_factory=dict)
    papers: Sequence[AnswerSheet] = ()


@dataclass(frozen=True)
class Score:
    id: str
    name: str
    koans: int
    votes: int
    right: int
    guesses: int
    wins: int


class Sheet(StrEnum):
    ROUNDS = "rounds"
    KOANS = "koans"
    VOTES = "votes"
    GUESSES = "guesses"
    PLAYERS = "players"
    QUIZZES = "quizzes"


def scores(table: ReportedTable) -> list[Score]:
    """The scores of those who are at the table, and of any who played and have left."""
    koans = [koan for each in table.rounds for koan in each.koans]
    built = Counter(koan.builder for koan in koans)
    voted = Counter(vote.voter for koan in koans for vote in koan.votes)
    right = Counter(vote.voter for koan in koans for vote in koan.votes if vote.stone is koan.stone)
    guessed = Counter(g.player for each in table.rounds for g in each.guesses if g.outcome is not Outcome.WITHDRAWN)
    won = Counter(winner for each in table.rounds for winner in each.winners)
    people = dict.fromkeys(filter(None, (*table.players, *built, *voted, *guessed)))
    return [
        Score(each.id, each.name, built[each], voted[each], right[each], guessed[each], won[each]) for each in people
    ]


def mondo_score(rounds: Iterable[RoundRecord]) -> tuple[int, int]:
    """How many votes were right, and how many were cast."""
    koans = [koan for each in rounds for koan in each.koans]
    return sum(koan.right for koan in koans), sum(koan.voters for koan in koans)


def quiz_score(tables: Iterable[ReportedTable], player: str) -> tuple[int, int]:
    """How many of a player's answers were right, and how many they gave, on the quizzes of any of the tables."""
    own = [paper for table in tables for paper in table.papers if paper.player and paper.player.id == player]
    return sum(paper.right for paper in own), sum(len(paper.answers) for paper in own)


def rule_in_words(played: RoundRecord) -> str:
    return played.rule.text if played.rule else "(not released)" if played.over else "(still in play)"


def spreadsheet(sheet: Sheet, tables: Sequence[ReportedTable], separator: str = ",") -> bytes:
    """CSV with the mark by which Excel knows UTF-8. No cell of it can be taken for a formula."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator)
    writer.writerow(("Table", *_HEADINGS[sheet]))
    for table in tables:
        for row in _rows(sheet, table):
            cells = (table.name, *row)
            writer.writerow(_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in cells)
    return out.getvalue().encode("utf-8-sig", errors="replace")


_HEADINGS = {
    Sheet.ROUNDS: ("Round", "Rule", "Master", "Finished", "Found by", "Koans", "Guesses", "Votes", "Right votes"),
    Sheet.KOANS: ("Round", "Koan", "Stone", "Purpose", "Builder", "Pieces", "Notation", "White votes", "Black votes"),
    Sheet.VOTES: ("Round", "Koan", "Player", "Vote", "Stone", "Right"),
    Sheet.GUESSES: ("Round", "After koans", "Player", "Guess", "Read as", "Outcome", "Disproved by koan"),
    Sheet.PLAYERS: ("Player", "Koans built", "Votes", "Right votes", "Guesses", "Rules found"),
    Sheet.QUIZZES: ("Round", "Questions", "Version", "Player", "Question", "Koan", "Answer", "Stone", "Right"),
}


def _rows(sheet: Sheet, table: ReportedTable) -> Iterator[_Row]:
    if sheet is Sheet.PLAYERS:
        yield from ((it.name, it.koans, it.votes, it.right, it.guesses, it.wins) for it in scores(table))
    for paper in table.papers if sheet is Sheet.QUIZZES else ():
        taken = paper.number, paper.questions, paper.version, _name(paper.player)
        for place, each in enumerate(paper.answers, 1):
            yield *taken, place, each.koan, each.given, each.stone, int(each.given is each.stone)
    for played in table.rounds:
        yield from ((played.number, *row) for row in _rows_of_round(sheet, played))


def _rows_of_round(sheet: Sheet, played: RoundRecord) -> Iterator[_Row]:
    if sheet is Sheet.ROUNDS:
        right, votes = mondo_score([played])
        master = "The app" if played.by_app else _name(played.master)
        winners = ", ".join(map(_name, played.winners))
        counts = len(played.koans), len(played.guesses), votes, right
        yield rule_in_words(played), master, "yes" if played.over else "no", winners, *counts
    for koan in played.koans if sheet is Sheet.KOANS else ():
        pieces = (koan.facts.summary, koan.facts.notation) if koan.facts else ("", "")
        tally = (koan.white, koan.black) if koan.voters else (None, None)
        yield koan.number, koan.stone, koan.purpose, _name(koan.builder), *pieces, *tally
    for koan in played.koans if sheet is Sheet.VOTES else ():
        yield from ((koan.number, v.voter.name, v.stone, koan.stone, int(v.stone is koan.stone)) for v in koan.votes)
    for guess in played.guesses if sheet is Sheet.GUESSES else ():
        said = (guess.statement.text, guess.statement.reading) if guess.statement else ("(hidden)", None)
        yield guess.after, _name(guess.player), *said, guess.outcome or guess.weather, guess.koan


def _name(person: Person | None) -> str:
    return person.name if person else ""

"""What a report says of one or more tables, and the same as spreadsheets. It is made from rounds' records alone."""

import csv
import io
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from companion.game.words import PYRAMID_TERMS, Terms
from companion.teaching.quizzes.answers import AnswerSheet
from companion.teaching.records import Person, RoundRecord
from companion.teaching.tallies import Act, Tally, acts_of, by_individual, total
from koan.words import Stone

_Row: TypeAlias = Sequence[str | int | None]
#: Where a spreadsheet could take a cell to begin, whichever separator it expects, and what makes that cell a formula.
_FORMULA = re.compile(r"""(^|[,;\t\r\n])(?=[\s"]*[-=+@\uff1d\uff0b\uff0d\uff20])""")


@dataclass(frozen=True)
class ReportedTable:
    """One table. `positions` are where each round's rule comes in its lesson, by the round's id.

    `players` are those who sit there now: in a lesson, each pupil by themself.
    """

    code: str
    name: str
    opened_at: str
    rounds: Sequence[RoundRecord]
    players: Sequence[Person]
    positions: Mapping[str, int] = field(default_factory=dict)
    papers: Sequence[AnswerSheet] = ()
    #: The one player, if the whole class plays as one by show of hands.
    whole_class: Person | None = None
    #: The pupils under whose names something was done that the teacher has not confirmed was theirs.
    unconfirmed: Container[str] = ()


@dataclass(frozen=True)
class Score:
    """A player's row. `table` is where they sit, or else where they played."""

    table: str
    name: str
    tally: Tally
    unconfirmed: bool


class Sheet(StrEnum):
    ROUNDS = "rounds"
    KOANS = "koans"
    VOTES = "votes"
    GUESSES = "guesses"
    PLAYERS = "players"
    QUIZZES = "quizzes"


def scores(tables: Sequence[ReportedTable]) -> list[Score]:
    """One score for each player or pupil, wherever they played, and one for each table's votes that have no name."""
    rows = {each.id: (table.name, each.name) for table in tables for each in table.players}
    acts = list[Act]()
    for table in tables:
        unnamed = table.whole_class or Person(table.code, "Votes with no name")
        for act in acts_of(table.rounds, table.papers):
            acts.append(act._replace(by=(who := act.by or unnamed)))
            for each in who.individuals:
                rows.setdefault(each.id, (table.name, each.name))
    own = by_individual(acts)
    return [
        Score(table, name, total(own.get(player, ())), any(player in each.unconfirmed for each in tables))
        for player, (table, name) in rows.items()
    ]


def mondo_score(rounds: Iterable[RoundRecord]) -> tuple[int, int]:
    """How many votes were right, and how many were cast."""
    koans = [koan for each in rounds for koan in each.koans]
    return sum(koan.right for koan in koans), sum(koan.voters for koan in koans)


def rule_in_words(played: RoundRecord) -> str:
    return played.rule.text if played.rule else "(not released)" if played.over else "(still in play)"


def spreadsheet(
    sheet: Sheet, tables: Sequence[ReportedTable], separator: str = ",", terms: Terms = PYRAMID_TERMS
) -> bytes:
    """CSV with the mark by which Excel knows UTF-8. No cell of it can be taken for a formula."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator)
    writer.writerow(("Table", *_headings(terms)[sheet]))
    for row in _rows(sheet, tables, terms):
        writer.writerow(_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in row)
    return out.getvalue().encode("utf-8-sig", errors="replace")


def _headings(terms: Terms) -> dict[Sheet, Sequence[str]]:
    koan = terms.koan.capitalize()
    stone, pieces = ("Ruling", "Parts") if terms.graphs else ("Stone", "Pieces")
    votes = [f"{terms.stone(each).capitalize()} votes" for each in (Stone.WHITE, Stone.BLACK)]
    voting = ("Votes", "Right votes")
    after, disproof = f"After {terms.koan}s", f"Disproved by {terms.koan}"
    quizzes = ("Quiz answers", "Right quiz answers", "Practice answers", "Right practice answers")
    return {
        Sheet.ROUNDS: ("Round", "Rule", "Master", "Finished", "Found by", f"{koan}s", "Guesses", *voting),
        Sheet.KOANS: ("Round", koan, stone, "Purpose", "Builder", pieces, "Notation", *votes),
        Sheet.VOTES: ("Round", koan, "Player", "Vote", stone, "Right"),
        Sheet.GUESSES: ("Round", after, "Player", "Guess", "Read as", "Outcome", disproof),
        Sheet.PLAYERS: ("Player", f"{koan}s built", *voting, "Guesses", "Rules found", *quizzes, "Note"),
        Sheet.QUIZZES: ("Round", "Questions", "Version", "Player", "Question", koan, "Answer", stone, "Right", "Kind"),
    }


def _rows(sheet: Sheet, tables: Sequence[ReportedTable], terms: Terms) -> Iterator[_Row]:
    for score in scores(tables) if sheet is Sheet.PLAYERS else ():
        it = score.tally
        quizzes = it.quiz_answers, it.quiz_right, it.practice_answers, it.practice_right
        note = "not confirmed" if score.unconfirmed else ""
        yield score.table, score.name, it.koans, it.votes, it.right, it.guesses, it.wins, *quizzes, note
    for table in tables:
        for paper in table.papers if sheet is Sheet.QUIZZES else ():
            taken = table.name, paper.number, paper.questions, paper.version, _name(paper.player)
            kind = "set" if paper.is_set else "practice"
            for place, each in enumerate(paper.answers, 1):
                stones = terms.stone(each.given), terms.stone(each.stone)
                yield *taken, place, each.koan, *stones, int(each.given is each.stone), kind
        for played in table.rounds:
            yield from ((table.name, played.number, *row) for row in _rows_of_round(sheet, played, table.whole_class))


def _rows_of_round(sheet: Sheet, played: RoundRecord, whole_class: Person | None) -> Iterator[_Row]:
    word = played.settings.terms.stone
    if sheet is Sheet.ROUNDS:
        right, votes = mondo_score([played])
        master = "The app" if played.by_app else _name(played.master)
        winners = ", ".join(map(_name, played.winners))
        counts = len(played.koans), len(played.guesses), votes, right
        yield rule_in_words(played), master, "yes" if played.over else "no", winners, *counts
    for koan in played.koans if sheet is Sheet.KOANS else ():
        pieces = (koan.facts.summary, koan.facts.notation) if koan.facts else ("", "")
        tally = (koan.white, koan.black) if koan.voters else (None, None)
        yield koan.number, word(koan.stone), koan.purpose, _name(koan.builder), *pieces, *tally
    for koan in played.koans if sheet is Sheet.VOTES else ():
        cast = [(vote.voter.name, vote.stone) for vote in koan.votes]
        for stone, count in ((Stone.WHITE, koan.white), (Stone.BLACK, koan.black)):
            cast += [(_name(whole_class), stone)] * (count - sum(vote.stone is stone for vote in koan.votes))
        yield from ((koan.number, name, word(it), word(koan.stone), int(it is koan.stone)) for name, it in cast)
    for guess in played.guesses if sheet is Sheet.GUESSES else ():
        said = (guess.statement.text, guess.statement.reading) if guess.statement else ("(hidden)", None)
        yield guess.after, _name(guess.player), *said, guess.outcome or guess.weather, guess.koan


def _name(person: Person | None) -> str:
    return person.name if person else ""

"""Finding rounds by their words. It sees only records, so no search can turn up, or test for, a secret."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from companion.teaching.records import RoundRecord

_MOST_TERMS = 12


@dataclass(frozen=True)
class Query:
    """Every term must begin a word of the round. Words in quotes are one term. Case and accents are ignored."""

    terms: tuple[str, ...]

    @classmethod
    def of(cls, typed: str) -> "Query":
        parts = re.findall(r'["“”„]([^"“”„]*)["“”„]|([^\s"“”„]+)', typed)
        terms = (_plain(quoted or word) for quoted, word in parts)
        return cls(tuple(dict.fromkeys(term for term in terms if term.strip()))[:_MOST_TERMS])

    def match(self, record: RoundRecord, *labels: str) -> list[str] | None:
        """None if the round lacks a term. Otherwise the lines that hold terms which its heading and `labels` do not."""
        heading = [_plain(text) for text in (*labels, *_heading(record))]
        wanted = [term for term in self.terms if not any(term in text for text in heading)]
        lines = [(line, _plain(text)) for line, text in _details(record)] if wanted else []
        found = [next((line for line, text in lines if term in text), "") for term in wanted]
        return list(dict.fromkeys(found)) if all(found) else None


def _plain(text: str) -> str:
    """With a space before each word, so that "red" is not found in "coloured"."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return "".join(f" {word}" for word in re.findall(r"[^\W_]+|[^\w\s\x00-\x7f‘’]", letters))


def _heading(record: RoundRecord) -> Iterator[str]:
    yield f"round {record.number}"
    yield from (person.name for person in (record.master, *record.winners) if person)
    if record.rule:
        yield record.rule.text
    if record.settings.graphs:
        yield "graphs"


def _details(record: RoundRecord) -> Iterator[tuple[str, str]]:
    """Each as a line to show, and the text to search."""
    terms = record.settings.terms
    if record.rule and record.rule.reading:
        yield f"Read as: {record.rule.reading}", record.rule.reading
    for guess in record.guesses:
        who, words = guess.player.name if guess.player else "", guess.statement.text if guess.statement else ""
        yield f"{who or 'Someone'} guessed" + (f" “{words}”" if words else ""), f"{who} {words}"
    for koan in record.koans:
        if koan.builder:
            yield f"{koan.builder.name} built {terms.koan} {koan.number}", koan.builder.name
        if koan.facts:
            yield f"{terms.numbered(koan.number)}: {koan.facts.summary}", koan.facts.summary
        yield from ((f"{vote.voter.name} voted on {terms.koan} {koan.number}", vote.voter.name) for vote in koan.votes)

"""Trying rewordings on the grammar, within a limit of work, and keeping those that it takes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from companion.rules.english.interpretations import PROBES_FOR_OFFERS
from companion.rules.english.parsing import Parse, try_parse
from companion.rules.english.phrases import Language
from companion.rules.errors import RuleError
from companion.rules.wording.everyday import text_of
from companion.rules.wording.patterns import Words

#: The parser's steps for all the rewordings of one text. They are counted and not timed, so every machine agrees.
MAX_STEPS = 9_000
_MOST_FOR_ONE = 4_000
#: What a parse costs before its first step, and for each meaning that it must tell from the rest.
_OVERHEAD, _A_MEANING = 150, 100


@dataclass(frozen=True, order=True)
class Rewording:
    """Words in place of those typed. The greater the `cost`, the less likely it is that they were meant."""

    cost: float
    words: Words


def cheapest(rewordings: Iterable[Rewording], most: int) -> list[Rewording]:
    """The likeliest few, without repeats."""
    costs = {each.words: each.cost for each in sorted(rewordings, reverse=True)}
    return sorted(Rewording(cost, words) for words, cost in costs.items())[:most]


class Attempts:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.steps = 0
        self.taken: dict[Words, tuple[float, Parse]] = {}
        #: Those that came of edits, and so may not be good English.
        self.edited: set[Words] = set()
        #: What the rewordings start from: the text with its spelling mended and its loose words guessed at.
        self.starts: list[Words] = []
        self._parses: dict[Words, Parse | None] = {}

    def has_spent(self, share: float) -> bool:
        return self.steps >= share * MAX_STEPS

    @property
    def least_cost(self) -> float:
        return min((cost for cost, _ in self.taken.values()), default=math.inf)

    def parse(self, words: Words) -> Parse | None:
        """None if the words are past a limit, or the work is."""
        if words not in self._parses and not self.has_spent(1):
            try:
                found = try_parse(text_of(words), self.language, _MOST_FOR_ONE, PROBES_FOR_OFFERS)
            except RuleError:
                found = None
            self._parses[words] = found
            if words:
                self.steps += _OVERHEAD + found.steps + _A_MEANING * len(found.meanings) if found else _MOST_FOR_ONE
        return self._parses.get(words)

    def offer(self, rewording: Rewording) -> Parse | None:
        """Parses a rewording, and keeps it if it has a meaning."""
        found = self.parse(rewording.words)
        earlier = self.taken.get(rewording.words)
        if found and found.meanings and (earlier is None or rewording.cost < earlier[0]):
            self.taken[rewording.words] = rewording.cost, found
        return found

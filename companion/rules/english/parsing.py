"""Text to its meanings by the grammar alone, or to the place where it stopped making sense."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from companion.rules.english.chart import MAX_STEPS, Chart, Token, TooManyParsesError
from companion.rules.english.grammar.definitions import take_definitions
from companion.rules.english.interpretations import MAX_DEPTH, Meaning, TooDeepError, in_sense, meanings
from companion.rules.english.phrases import Language
from companion.rules.english.tokens import tokenise
from companion.rules.errors import MeaningError, RuleError
from companion.rules.logic.evaluate import PROBES

MAX_CHARACTERS = 1000
MAX_BRACKETS = 12
_MOST_COMPLETIONS = 12
#: Where a phrase can start, these come before the rest.
_OPENING = "there a every no exactly at the some all more another an"
#: Giving one parse its meanings takes about as long as this many of the chart's steps.
_STEPS_A_PARSE = 150


@dataclass
class Parse:
    """What the grammar made of a text, in how many `steps`, and how many words the text defines.

    With no `meanings`, either the words parse but are `senseless`, perhaps with `advice`, or the parser stopped: at
    the token numbered `furthest`, which is at `position` in the text, where it `expected` other words.
    """

    text: str = ""
    meanings: list[Meaning] = field(default_factory=list)
    definitions: int = 0
    steps: int = 0
    senseless: bool = False
    advice: str = ""
    furthest: int = 0
    position: int = 0
    expected: frozenset[str] = frozenset()

    def likeliest_next(self, language: Language) -> tuple[str, ...]:
        return _offered(self.expected, language)[:_MOST_COMPLETIONS]


def try_parse(text: str, language: Language, most_steps: int = MAX_STEPS, probes: int = PROBES) -> Parse:
    """Every meaning of a text, or why it has none. Raises `RuleError` only if it is empty or past a limit."""
    found = Parse(text)
    tokens = _checked_tokens(text, language)
    try:
        which, senses = language.senses(tokens)
        defined = [take_definitions(language, sense) for sense in senses]
        charts = [Chart(language.grammar, each.tokens, most_steps) for each in defined]
        tokens, found.definitions = defined[0]
        parses = [
            in_sense(clause, which, index, len(charts))
            for index, chart in enumerate(charts)
            for clause in chart.parses("Rule")
        ]
        found.steps = sum(chart.steps for chart in charts) + _STEPS_A_PARSE * len(parses)
        if _STEPS_A_PARSE * len(parses) > most_steps:
            raise TooManyParsesError
        found.furthest = charts[0].furthest
        found.position = tokens[found.furthest].start if found.furthest < len(tokens) else len(text)
        if parses:
            found.meanings = meanings(parses, language, probes)
        else:
            found.expected = charts[0].expected
    except MeaningError as error:
        found.senseless = True
        found.advice = language.reworded(str(error))
    except TooManyParsesError:
        raise RuleError("That can be grouped in too many ways; split it up with semicolons or brackets.") from None
    except (TooDeepError, RecursionError):
        nested = f"nest at most {MAX_DEPTH} descriptions within one another"
        raise RuleError(f"A rule may {nested}, and have only so many parts; simplify it.") from None
    return found


def _checked_tokens(text: str, language: Language) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise RuleError(f"A rule may have at most {MAX_CHARACTERS:,} characters; shorten this one of {len(text):,}.")
    tokens = tokenise(text, language.lexicon)
    if not tokens:
        raise RuleError(f"Type a rule, such as “{language.examples[0]}”.", position=0)
    if max(accumulate((token.key == "{") - (token.key == "}") for token in tokens)) > MAX_BRACKETS:
        raise RuleError(f"A rule may nest at most {MAX_BRACKETS} pairs of brackets; simplify it.")
    return tokens


def _offered(words: Iterable[str], language: Language) -> tuple[str, ...]:
    """The words worth offering, likeliest first."""
    plain = {"two" if word == "#number" else word for word in words if word.isalpha() or word == "#number"}
    order = dict.fromkeys([*(_OPENING.split() if "every" in plain else ()), *language.common.split()])
    ranks = {word: rank for rank, word in enumerate(order)}
    return tuple(
        sorted(plain - {*language.absent_words}, key=lambda word: (ranks.get(word, len(ranks)), len(word), word))
    )


def next_words(text: str, language: Language, prepared: Callable[[str], str]) -> tuple[str, ...]:
    """The text with each word that could come next, likeliest first. The grammar sees its whole words `prepared`."""
    started = re.search(r"[^\W\d_]*\Z", text[-MAX_CHARACTERS:])
    assert started is not None
    begun = started[0]
    before = text[: len(text) - len(begun)]
    try:
        _checked_tokens(before + " and", language)
        tokens = tokenise(prepared(before) + " and", language.lexicon)[:-1]
        tokens = take_definitions(language, tokens, finished=False).tokens
        chart = Chart(language.grammar, tokens)
        chart.parses("Rule")
    except (RuleError, TooManyParsesError, RecursionError):
        return ()
    if chart.furthest < len(tokens):
        return ()
    words = _offered(chart.expected, language)
    if begun:
        synonyms = language.lexicon.synonyms.items()
        words += tuple(sorted(word for word, meaning in synonyms if meaning[0] in words and word.isalpha()))
    gap = " " if before and not before[-1].isspace() and not begun else ""
    fitting = [word for word in words if word.startswith(begun.lower()) and word != begun.lower()]
    if begun and not fitting and (begun.lower() in words or begun.lower() in language.lexicon.synonyms):
        return next_words(f"{text} ", language, prepared)
    return tuple(f"{before}{gap}{word}" for word in fitting[:_MOST_COMPLETIONS])

"""Text to a formula, or to an error that says where it went wrong and what could be typed instead."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import accumulate, islice, product

from companion.rules.english.chart import Chart, Token, TooManyParsesError
from companion.rules.english.grammar.definitions import take_definitions
from companion.rules.english.interpretations import MAX_DEPTH, TooDeepError, in_sense, meanings, question
from companion.rules.english.phrases import Language
from companion.rules.english.readback import read_back
from companion.rules.english.tokens import tokenise
from companion.rules.errors import AmbiguousRuleError, MeaningError, RuleError
from companion.rules.logic import Formula

MAX_CHARACTERS = 1000
MAX_BRACKETS = 12
_MOST_COMPLETIONS = 12
_MOST_READINGS = 8
_MOST_REPAIRS = 24
#: Where a phrase can start, these come before the rest.
_OPENING = "there a every no exactly at the some all more another an"


def parse(text: str, language: Language, helpful: bool = True) -> tuple[Formula, int]:
    """A rule's formula, and how many words it defines. Raises `RuleError`, with a suggestion if `helpful`."""
    tokens = _checked_tokens(text, language)
    try:
        which, senses = language.senses(tokens)
        defined = [take_definitions(language, sense) for sense in senses]
        charts = [Chart(language.grammar, each.tokens) for each in defined]
        tokens, definitions = defined[0]
        parses = [
            in_sense(clause, which, index, len(charts))
            for index, chart in enumerate(charts)
            for clause in chart.parses("Rule")
        ]
        if not parses:
            raise _failure(text, tokens, charts[0], language) if helpful else RuleError("Reword the rule.")
        readings = meanings(parses, language)
    except MeaningError as error:
        plainer = f"Those words do not fit together; try a plainer form, such as “{language.examples[1]}”."
        advice = language.reworded(str(error)) or plainer
        raise language.off_limits(tokens) or RuleError(advice) from None
    except TooManyParsesError:
        raise RuleError("That can be grouped in too many ways; split it up with semicolons or brackets.") from None
    except (TooDeepError, RecursionError):
        nested = f"nest at most {MAX_DEPTH} descriptions within one another"
        raise RuleError(f"A rule may {nested}, and have only so many parts; simplify it.") from None
    if len(readings) > 1:
        offered = tuple(read_back(reading.formula, language.phrasebook) for reading in readings[:_MOST_READINGS])
        raise AmbiguousRuleError(language.reworded(question(readings)) or question(()), readings=offered)
    return readings[0].formula, definitions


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


def _failure(text: str, tokens: Sequence[Token], chart: Chart, language: Language) -> RuleError:
    if refusal := language.off_limits(tokens, max(chart.furthest - 2, 0)):
        return refusal
    unknown = [token for token in tokens if token.key not in language.grammar.known_words]
    stuck = tokens[chart.furthest] if chart.furthest < len(tokens) else None
    culprit = unknown[0] if unknown else stuck
    expected = _offered(chart.expected, language)[:_MOST_COMPLETIONS] if culprit == stuck else ()
    suggestion = _repair(text, unknown, stuck, chart.expected, language)
    word = text[culprit.start : culprit.end][:40] if culprit else ""
    if unknown:
        problem = f"The language has no word “{word}”"
    else:
        problem = f"The rule stops making sense at “{word}”" if culprit else "The rule is unfinished"
    choices = ", ".join(f"“{each}”" for each in expected[:4])
    remedy = f"did you mean “{suggestion}”?" if suggestion else f"try {choices} there." if choices else "reword it."
    position = culprit.start if culprit else len(text.rstrip())
    return RuleError(f"{problem}; {remedy}", position=position, suggestion=suggestion, completions=expected)


def _repair(
    text: str, unknown: Sequence[Token], stuck: Token | None, expected: Iterable[str], language: Language
) -> str | None:
    """The text with its misspelt words corrected, or one word changed, added or dropped, if that makes it parse."""
    piece = language.phrasebook.piece
    if unknown:
        known = [word for word in (*language.grammar.known_words, *language.lexicon.synonyms) if word.isalpha()]
        options = [get_close_matches(token.key, sorted(known), 3, 0.6) for token in unknown[:4]]
        edits = [list(zip(unknown, words, strict=False)) for words in islice(product(*options), _MOST_REPAIRS)]
    elif stuck:
        likely = _offered(expected, language)
        gap = stuck._replace(end=stuck.start)
        edits = [[(gap, f"{word} ")] for word in ("at", "is", "are", "of", "a", "than", "the") if word in likely]
        edits += [[(stuck, word)] for word in get_close_matches(stuck.key, likely, 2, 0.6)]
        edits += [[(stuck, "")]] if len(stuck.key) <= 2 or stuck.key in ("the", "are") else []
    else:
        end = Token("", None, len(text.rstrip(" .")), len(text))
        single = re.search(r"\b(1|one|a|no|every|some)\W*\Z", text, re.IGNORECASE)
        edits = [[(end, ending)] for ending in (f" a {piece}", f" {piece}" if single else f" {piece}s")]
    for edit in edits:
        repaired = text
        for token, word in reversed(edit):
            repaired = repaired[: token.start] + word + repaired[token.end :]
        try:
            parse(repaired, language, helpful=False)
        except AmbiguousRuleError:
            pass
        except RuleError:
            continue
        return " ".join(repaired.split())
    return None


def next_words(text: str, language: Language) -> tuple[str, ...]:
    """The text with each word that could come next, likeliest first."""
    started = re.search(r"[^\W\d_]*\Z", text[-MAX_CHARACTERS:])
    assert started is not None
    begun = started[0]
    before = text[: len(text) - len(begun)]
    try:
        tokens = _checked_tokens(before + " and", language)[:-1]
        chart = Chart(language.grammar, take_definitions(language, tokens).tokens)
        chart.parses("Rule")
    except (RuleError, TooManyParsesError, RecursionError):
        return ()
    if not chart.reached_end:
        return ()
    words = _offered(chart.expected, language)
    if begun:
        words += tuple(
            sorted(
                word for word, meaning in language.lexicon.synonyms.items() if meaning[0] in words and word.isalpha()
            )
        )
    gap = " " if before and not before[-1].isspace() and not begun else ""
    fitting = [word for word in words if word.startswith(begun.lower()) and word != begun.lower()]
    if begun and not fitting and (begun.lower() in words or begun.lower() in language.lexicon.synonyms):
        return next_words(f"{text} ", language)
    return tuple(f"{before}{gap}{word}" for word in fitting[:_MOST_COMPLETIONS])

"""What a text means with nothing mended or guessed: by the grammar alone, and once it has been tidied."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from companion.rules.english.interpretations import Meaning, agree_on_probes, is_trivial
from companion.rules.english.parsing import Parse, try_parse
from companion.rules.english.phrases import Language
from companion.rules.english.readback import read_back
from companion.rules.errors import RuleError
from companion.rules.logic import Const, Formula, Is, signature, walk
from companion.rules.logic.evaluate import PROBES
from companion.rules.wording.everyday import everyday_of, text_of, words_of
from companion.rules.wording.oddities import has_clash, has_idle_part, is_absurd
from companion.rules.wording.patterns import Words, symbols_of

#: Of one parse's meanings. Comparing them all would take too long.
_MOST_MEANINGS = 6


@dataclass(frozen=True)
class Sense:
    """A meaning, with words that have that one alone, if any are known."""

    formula: Formula
    words: Words = ()


@dataclass(frozen=True)
class AsTyped:
    """A text's `senses`, likeliest first. `typed` is its own parse, and `tidied` that of its `tidy` words.

    It is `unlikely` if each sense is more probably an accident of the grammar than what was meant.
    """

    senses: Sequence[Sense]
    typed: Parse
    tidy: Words
    tidied: Parse
    unlikely: bool = False


def as_typed(text: str, language: Language) -> AsTyped:
    """Raises `RuleError` for a text that is empty or past a limit."""
    typed = try_parse(text, language)
    # Read-backs are what is stored and offered, so no tidying or second sense may touch them.
    for meaning in typed.meanings[:_MOST_MEANINGS]:
        if _is_read_back(text, meaning.formula, language, any_order=len(typed.meanings) == 1):
            return AsTyped([Sense(meaning.formula)], typed, (), typed)
    words = words_of(text, language)
    tidy = everyday_of(language).tidied(words)
    tidied = typed if tidy == words else _parsed(tidy, language)
    if not typed.meanings and not tidied.meanings:
        tidied = next((each for each in _others("last_resorts", tidy, language) if each.meanings), tidied)
    # Nobody means a flat upright piece, so tidying that leads to one has gone wrong.
    if not typed.meanings and all(_contradicts_itself(meaning.formula) for meaning in tidied.meanings):
        return AsTyped([], typed, tidy, tidied)
    doubts = [
        each
        for each in _others("doubts", tidy, language)
        if not any(is_trivial(one.formula) or has_clash(one.formula) for one in each.meanings)
    ]
    parses = [*doubts, *_to_go_by(typed, tidied, language)]
    senses = _distinct(parses, language)
    unlikely = bool(senses) and all(_is_unlikely(sense.formula, words, tidy, language) for sense in senses)
    return AsTyped(senses, typed, tidy, tidied, unlikely)


def _is_unlikely(formula: Formula, words: Words, tidy: Words, language: Language) -> bool:
    """Whether loose words have an absurd meaning, or words that are easily misread have a clause that tells nothing.

    Explicit words may say anything, and so may those that the meaning's own read-back has.
    """
    everyday = everyday_of(language)
    risky = everyday.finds("easily_misread", tidy)
    if is_absurd(formula):
        odd = risky or not symbols_of(tidy) <= everyday.lists.words("explicit")
    else:
        odd = risky and has_idle_part(formula, language) and not absent_trait(formula, language)
    if not odd:
        return False
    own = re.findall(r"\w+", read_back(formula, language.phrasebook).lower())
    return not {*filter(str.isalpha, words)} <= {*own, "a", "an"}


def _contradicts_itself(formula: Formula) -> bool:
    return is_trivial(formula) and not isinstance(formula, Const)


def _is_read_back(text: str, formula: Formula, language: Language, any_order: bool) -> bool:
    """Whether a text has the words and signs of the read-back, with its note or without."""
    note = language.phrasebook.note(formula)
    own, typed = (each.replace(note, "").strip() for each in (read_back(formula, language.phrasebook), text))
    return own == typed or (
        any_order and sorted(re.findall(r"\w+", own.lower())) == sorted(re.findall(r"\w+", typed.lower()))
    )


def absent_trait(formula: Formula, language: Language) -> str | None:
    """A colour that the formula names and the set in play lacks."""
    names = (node.trait.name for node in walk(formula) if isinstance(node, Is))
    return next((name for name in names if name in language.absent_words), None)


def same_meaning(first: Formula, second: Formula, language: Language, enough: int = PROBES) -> bool:
    return signature(first) == signature(second) or agree_on_probes(first, second, language, enough)


def likeliest_first(meanings: Sequence[Meaning]) -> list[Formula]:
    """Someone who means one bare number exactly means the next so too, so mixed answers come last."""

    def mixed(meaning: Meaning) -> bool:
        return len({choice.taken for choice in meaning.choices if choice.question.startswith("Exactly")}) > 1

    return [meaning.formula for meaning in sorted(meanings, key=mixed)]


def _parsed(words: Words, language: Language) -> Parse:
    with suppress(RuleError):
        return try_parse(text_of(words), language)
    return Parse()


def _others(table: str, words: Words, language: Language) -> list[Parse]:
    """The parses of what the first rewrite that fits, in one table, makes of the words."""
    symbols = symbols_of(words)
    for rewrite in everyday_of(language).table(table):
        if rewrite.pattern.could_match(symbols) and (results := rewrite.results(words)):
            return [_parsed(result, language) for result in results]
    return []


def _to_go_by(typed: Parse, tidied: Parse, language: Language) -> list[Parse]:
    """The text as typed or as tidied. If each has a sensible meaning that the other lacks, both count."""
    if not typed.meanings or not tidied.meanings or typed is tidied:
        return [tidied if tidied.meanings else typed]
    before, after = ([meaning.formula for meaning in each.meanings[:_MOST_MEANINGS]] for each in (typed, tidied))
    if any(same_meaning(one, other, language) for one in before for other in after if not is_absurd(other)):
        return [typed if len(before) <= len(after) else tidied]
    absurd = all(is_trivial(formula) or absent_trait(formula, language) for formula in before)
    return [tidied] if absurd else [tidied, typed]


def _distinct(parses: Sequence[Parse], language: Language) -> list[Sense]:
    """The meanings of several parses, without repeats. Those of one parse are known to differ."""
    found: list[Sense] = []
    for each in parses:
        found += [
            Sense(formula, words_of(each.text, language) if len(each.meanings) == 1 else ())
            for formula in likeliest_first(each.meanings)[:_MOST_MEANINGS]
            if not any(same_meaning(formula, sense.formula, language) for sense in found)
        ]
    return found

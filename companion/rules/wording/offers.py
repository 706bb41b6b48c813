"""Choosing the few meanings to offer, and putting them in plain English."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import islice

from companion.rules.english.interpretations import is_trivial
from companion.rules.english.phrases import Language
from companion.rules.english.readback import read_back
from companion.rules.english.tokens import NAMES
from companion.rules.errors import RuleError
from companion.rules.logic import Formula, signature
from companion.rules.wording.as_typed import Sense, absent_trait, as_typed, likeliest_first, same_meaning
from companion.rules.wording.attempts import Attempts
from companion.rules.wording.everyday import everyday_of, text_of, words_of
from companion.rules.wording.oddities import has_idle_part, is_absurd
from companion.rules.wording.patterns import Words, rewritten

MOST_OFFERS = 3
#: No rewording is offered that costs more than this, or than this much above the best.
_MOST_COST, _MOST_BEHIND = 4.0, 2.0
#: What is added to the cost: for each further meaning of one rewording, for a meaning that is awkward to say, and
#: for one with a clause that gives every probe koan the same verdict.
_NEXT_MEANING, _AWKWARD, _ONE_SIDED = 0.2, 0.4, 1.0
_MOST_COMPARED = 10
#: Further meanings, to take the places of any that cannot be put plainly.
_SPARE = 2


def best_senses(attempts: Attempts) -> list[Sense]:
    """The likeliest meanings of the rewordings that the grammar took. One that several lead to gains by each."""
    language = attempts.language
    found = []
    for words, (cost, parsed) in attempts.taken.items():
        own = words if len(parsed.meanings) == 1 and words not in attempts.edited else ()
        for rank, formula in enumerate(likeliest_first(parsed.meanings)[:MOST_OFFERS]):
            if not (is_trivial(formula) or is_absurd(formula) or absent_trait(formula, language)):
                awkward = not own and "such that" in read_back(formula, language.phrasebook)
                found.append((cost + _NEXT_MEANING * rank + _AWKWARD * awkward, words, Sense(formula, own)))
    found.sort(key=lambda each: each[:2])
    support: defaultdict[Sense, float] = defaultdict(float)
    for cost, _, sense in found[:_MOST_COMPARED]:
        if cost <= min(_MOST_COST, found[0][0] + _MOST_BEHIND):
            twin = next((each for each in support if same_meaning(each.formula, sense.formula, language)), None)
            one_sided = twin is None and has_idle_part(sense.formula, language)
            support[twin or sense] += math.exp(-3 * (cost + _ONE_SIDED * one_sided))
    return sorted(support, key=lambda sense: -support[sense])[: MOST_OFFERS + _SPARE]


def correction(words: Words, sense: Sense, attempts: Attempts) -> str:
    """Of the rewordings that mean just this, the one most like the words. It is empty if there is none."""
    wanted = [signature(sense.formula)]
    fitting = (
        each
        for each, (_, parsed) in attempts.taken.items()
        if [signature(meaning.formula) for meaning in parsed.meanings] == wanted
    )
    return text_of(max(fitting, key=lambda each: SequenceMatcher(None, words, each).ratio(), default=()))


def readings(senses: Sequence[Sense], needed: int, language: Language) -> tuple[str, ...]:
    """The likeliest senses as sentences. Past the first `needed`, one that has no plain sentence is left out."""
    sentences = (_in_plain_english(sense, language) for sense in senses)
    plain = (text for rank, text in enumerate(sentences) if rank < needed or "such that" not in text)
    return tuple(islice(plain, MOST_OFFERS))


def _in_plain_english(sense: Sense, language: Language) -> str:
    """The plainest sentence that is taken with just this meaning. At worst it is the read-back."""
    reading = read_back(sense.formula, language.phrasebook)
    for text in dict.fromkeys(_sentences(reading, sense, language)):
        if text == reading or _means(text, sense.formula, language):
            return text
    return reading


def _sentences(reading: str, sense: Sense, language: Language) -> Iterator[str]:
    """Ways to put a meaning, plainest first. None is known to keep it."""
    note = language.phrasebook.note(sense.formula)
    shorter = reading.replace(" (if any)", "")
    words = words_of(shorter.removesuffix(f"{note}."), language)
    simpler = rewritten(words, everyday_of(language).table("plain"))
    if _is_plain(simpler):
        yield shorter if simpler == words else _sentence(simpler, note)
    if sense.words and _is_plain(sense.words):
        yield _sentence(sense.words, note)
    yield shorter


def _is_plain(words: Words) -> bool:
    return {*NAMES, "{"}.isdisjoint(words)


def _sentence(words: Words, note: str) -> str:
    text = text_of(words).replace("non ", "non-").replace("self loop", "self-loop").replace(" iff ", " if and only if ")
    return f"{text[0].upper()}{text[1:]}{note}."


def _means(text: str, formula: Formula, language: Language) -> bool:
    with suppress(RuleError):
        taken = as_typed(text, language)
        return (
            len(taken.senses) == 1 and not taken.unlikely and same_meaning(taken.senses[0].formula, formula, language)
        )
    return False

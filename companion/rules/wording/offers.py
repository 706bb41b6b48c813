"""Choosing the few meanings to offer, and putting them in plain English."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from companion.rules.english.interpretations import Meaning, agree_on_probes, is_trivial
from companion.rules.english.parsing import parse
from companion.rules.english.phrases import Language
from companion.rules.english.readback import read_back
from companion.rules.english.tokens import NAMES
from companion.rules.errors import RuleError
from companion.rules.logic import Formula, Is, signature, walk
from companion.rules.wording.attempts import Attempts
from companion.rules.wording.everyday import everyday_of, text_of, words_of
from companion.rules.wording.patterns import Words, rewritten

MOST_OFFERS = 3
#: No rewording is offered that costs more than this, or than this much above the best.
_MOST_COST, _MOST_BEHIND = 4.0, 2.0
#: What each further meaning of one rewording adds to its cost.
_NEXT_MEANING = 0.2
_MOST_COMPARED = 10


@dataclass
class Offer:
    """A meaning, with the cheapest rewording that has it. `support` is summed over all that do."""

    formula: Formula
    words: Words = ()
    support: float = 0


def absent_trait(formula: Formula, language: Language) -> str | None:
    """A colour that the formula names and the set in play lacks."""
    names = (node.trait.name for node in walk(formula) if isinstance(node, Is))
    return next((name for name in names if name in language.absent_words), None)


def likeliest_first(meanings: Sequence[Meaning]) -> list[Formula]:
    """Someone who means one bare number exactly means the next so too, so mixed answers come last."""

    def mixed(meaning: Meaning) -> bool:
        return len({choice.taken for choice in meaning.choices if choice.question.startswith("Exactly")}) > 1

    return [meaning.formula for meaning in sorted(meanings, key=mixed)]


def same_meaning(first: Formula, second: Formula, language: Language) -> bool:
    return signature(first) == signature(second) or agree_on_probes(first, second, language)


def best_offers(attempts: Attempts) -> list[Offer]:
    """The likeliest meanings of the rewordings that the grammar took. One that several lead to gains by each."""
    language = attempts.language
    found = [
        (cost + _NEXT_MEANING * rank, words, formula)
        for words, (cost, parsed) in attempts.taken.items()
        for rank, formula in enumerate(likeliest_first(parsed.meanings)[:MOST_OFFERS])
        if not is_trivial(formula) and not absent_trait(formula, language)
    ]
    found.sort(key=lambda each: each[:2])
    offers: list[Offer] = []
    for cost, words, formula in found[:_MOST_COMPARED]:
        if cost > min(_MOST_COST, found[0][0] + _MOST_BEHIND):
            break
        twin = next((each for each in offers if same_meaning(each.formula, formula, language)), None)
        if twin is None:
            offers.append(twin := Offer(formula, words))
        twin.support += math.exp(-3 * cost)
    return sorted(offers, key=lambda offer: -offer.support)[:MOST_OFFERS]


def _plainer_forms(reading: str, offer: Offer, language: Language) -> Iterable[Words]:
    """Simpler ways to put a read-back, the simplest first. None is known to keep the meaning."""
    everyday = everyday_of(language)
    plain = rewritten(words_of(reading, language), everyday.table("plain"))
    names = {*NAMES}
    return [each for each in (plain, offer.words) if each and names.isdisjoint(each)]


def in_plain_english(offer: Offer, language: Language) -> str:
    """The read-back, without its names and brackets where the grammar confirms that the meaning stays."""
    note = language.phrasebook.note(offer.formula)
    reading = read_back(offer.formula, language.phrasebook)
    bare = reading.removesuffix(f"{note}.")
    if "(" not in bare and not any(word in NAMES.upper() for word in bare.split()):
        return reading
    for words in _plainer_forms(bare, offer, language):
        text = text_of(words).replace("non ", "non-").replace(" iff ", " if and only if ")
        with suppress(RuleError):
            meanings = parse(text, language).meanings
            if len(meanings) == 1 and same_meaning(meanings[0].formula, offer.formula, language):
                return f"{text[0].upper()}{text[1:]}{note}."
    return reading.replace(" (if any)", "")

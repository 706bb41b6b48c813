"""Choosing the few meanings to offer, and putting them in plain English."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, partial
from itertools import islice

from companion.rules.english.interpretations import PROBES_FOR_OFFERS, constant_verdict, is_trivial
from companion.rules.english.phrases import Language
from companion.rules.english.plain import awkwardness, plain_sentences
from companion.rules.english.readback import read_back
from companion.rules.english.tokens import NAMES
from companion.rules.errors import RuleError
from companion.rules.logic import Compare, Formula, conjuncts, signature, walk
from companion.rules.logic.evaluate import PROBES
from companion.rules.wording.as_typed import Sense, absent_trait, as_typed, likeliest_first, same_meaning
from companion.rules.wording.attempts import Attempts
from companion.rules.wording.content import Content
from companion.rules.wording.everyday import everyday_of, text_of, words_of
from companion.rules.wording.oddities import is_absurd
from companion.rules.wording.patterns import Words, rewritten

MOST_OFFERS = 3
#: No rewording is offered that costs more than this, or than this much above the best.
_MOST_COST, _MOST_BEHIND = 4.0, 1.1
#: What is added to the cost for each further meaning of one rewording, and for a meaning that is awkward to say.
_NEXT_MEANING, _AWKWARD = 0.2, 0.4
_MOST_COMPARED = 7
#: Further meanings, to take the places of any that cannot be put plainly.
_SPARE = 2
#: How many drafts of one meaning are tried on the grammar.
_MOST_DRAFTS = 3
#: How words that the grammar has evened out are written.
_SPELT = (
    (r"\b(non|self) ", r"\1-"),
    (r" s\b", "s"),
    (r"\ba (?=[aeiou])", "an "),
    (" iff ", " if and only if "),
    ("2-way", "two-way"),
    ("by 0 or", "by zero or"),
)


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
    for cost, sense in islice(_true_to(attempts.starts, found, language), _MOST_COMPARED):
        twin = next(
            (each for each in support if same_meaning(each.formula, sense.formula, language, PROBES_FOR_OFFERS)), None
        )
        if twin or not _is_idle(sense.formula, language):
            support[twin or sense] += math.exp(-3 * cost)
    return sorted(support, key=lambda sense: -support[sense])[: MOST_OFFERS + _SPARE]


def _true_to(
    starts: Sequence[Words], found: Sequence[tuple[float, Words, Sense]], language: Language
) -> Iterator[tuple[float, Sense]]:
    """The likely senses whose words keep the content of one of the `starts`."""
    stated = [Content.stated(words, language) for words in starts] if found else []
    content_of = cache(partial(Content.of, language=language))
    most = _MOST_COST
    details = None
    for cost, words, sense in found:
        if cost > most:
            return
        content = content_of(words)
        if any(content.essential >= each.essential for each in stated) and content.details >= (details or set()):
            details = content.details & stated[0].details if details is None else details
            most = min(most, cost + _MOST_BEHIND)
            yield cost, sense


def _is_idle(formula: Formula, language: Language) -> bool:
    """Whether a rule, or a clause that it needs, tells nothing. On small probe koans, a large count only seems to."""
    counts = (node.right for node in walk(formula) if isinstance(node, Compare) and isinstance(node.right, int))
    return max(counts, default=0) <= 2 and any(
        constant_verdict(part, language) is not None for part in {formula, *conjuncts(formula)}
    )


def correction(words: Words, sense: Sense, attempts: Attempts) -> str:
    """Of the rewordings that mean just this, the one most like the words. It is empty if there is none."""
    wanted = [signature(sense.formula)]
    fitting = (
        each
        for each, (_, parsed) in attempts.taken.items()
        if [signature(meaning.formula) for meaning in parsed.meanings] == wanted
    )
    return text_of(max(fitting, key=lambda each: SequenceMatcher(None, words, each).ratio(), default=()))


def readings(senses: Sequence[Sense], language: Language) -> tuple[str, ...]:
    """The likeliest few senses as plain sentences. One that nobody could say in a sentence is left out."""
    return tuple(islice(filter(None, (in_plain_english(sense, language) for sense in senses)), MOST_OFFERS))


def in_plain_english(sense: Sense, language: Language) -> str | None:
    """The plainest sentence that is taken with just this meaning, if one is found."""
    reading = read_back(sense.formula, language.phrasebook)
    note = language.phrasebook.note(sense.formula)
    tried: set[str] = set()
    for words in _wordings(sense, language):
        text = _sentence(words, note)
        if text not in tried and (text == reading or _means(text, sense.formula, language)):
            return text
        tried.add(text)
    return None


def _wordings(sense: Sense, language: Language) -> Iterator[Words]:
    """Ways to put a meaning, plainest first. None is known to keep it."""
    idioms = everyday_of(language).table("plain")
    for careful in (False, True):
        drafts = [words_of(each, language) for each in plain_sentences(sense.formula, language.phrasebook, careful)]
        simpler = dict.fromkeys(rewritten(words, idioms) for words in drafts)
        yield from sorted(simpler, key=lambda words: awkwardness(text_of(words)))[:_MOST_DRAFTS]
        yield from drafts[:2]
    if sense.words and {*NAMES, "{", "such"}.isdisjoint(sense.words):
        yield sense.words


def _sentence(words: Words, note: str) -> str:
    text = text_of(words)
    for pattern, written in _SPELT:
        text = re.sub(pattern, written, text)
    return f"{text[0].upper()}{text[1:]}{note}."


def _means(text: str, formula: Formula, language: Language) -> bool:
    with suppress(RuleError):
        taken = as_typed(text, language)
        rare = constant_verdict(formula, language, PROBES_FOR_OFFERS) is not None
        enough = PROBES if rare else PROBES_FOR_OFFERS
        sure = len(taken.senses) == 1 and not taken.unlikely
        return sure and same_meaning(taken.senses[0].formula, formula, language, enough)
    return False

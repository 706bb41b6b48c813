"""What an unknown word may have been meant as: a slip, a short form, two words in one, or a name for a piece."""

import re
from collections.abc import Iterator
from functools import lru_cache

from companion.rules.english.chart import Token
from companion.rules.english.phrases import Language
from companion.rules.wording.everyday import Everyday, everyday_of, words_of
from companion.rules.wording.patterns import Words, symbol

_MOST_OPTIONS = 3
_LONGEST_WORD = 24
#: A slip that costs less is one letter away from a common word; one that costs no more than `_NEAR`, from any word.
_CLOSE, _NEAR = 0.33, 0.56
#: The cost of taking a word for a short or loose form of a trait.
_SHORT = 0.32
#: Spellings that sound alike, as a child might write them, and what each comes to.
_SOUNDS = (
    ("ph", "f"),
    ("wh", "w"),
    ("t?ch", "x"),
    ("igh", "i"),
    ("ck|c(?![eiy])|q", "k"),
    ("[cz]", "s"),
    ("dg", "g"),
    ("(?<=.)[aeiouyw]+", ""),
    (r"(.)\1", r"\1"),
)


def distance(first: str, second: str) -> float:
    """The letters to add, drop, change or swap. A swap or a doubled letter is the commonest slip, and counts less."""
    rows = [[float(column) for column in range(len(second) + 1)]]
    for i, a in enumerate(first):
        above = rows[-1]
        row = [i + 1.0]
        for j, b in enumerate(second):
            dropped = above[j + 1] + (0.6 if i and first[i - 1] == a else 1)
            added = row[j] + (0.6 if j and second[j - 1] == b else 0.9)
            best = min(dropped, added, above[j] + (a != b))
            swapped = i and j and a == second[j - 1] and b == first[i - 1]
            row.append(min(best, rows[-2][j - 1] + 0.7) if swapped else best)
        rows.append(row)
    return rows[-1][-1]


@lru_cache(maxsize=4096)
def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = re.sub(spelling, sound, word)
    return word


def _slips(word: str, language: Language, everyday: Everyday) -> Iterator[tuple[float, str]]:
    known = (everyday.known | language.lexicon.synonyms.keys()) - {*language.absent_words}
    common = {*language.common.split(), *everyday.lists.words("often_typed")}
    letters = set(word)
    for other in known:
        if abs(len(other) - len(word)) > 2 or len(letters.symmetric_difference(other)) > 4 or not other.isalpha():
            continue
        if other[0] != word[0] and (len(letters.symmetric_difference(other)) > 2 or other not in common):
            continue
        apart = distance(word, other) + 0.4 * (other[0] != word[0])
        if 1 < apart <= 3 and other in common and _sound(word) == _sound(other):
            apart = 1 + apart / 10
        if apart <= (1.4 if len(word) < 6 else 2):
            yield 0.3 * apart + (0 if other in common else 0.1 if apart < 0.8 else 0.25), other
    # A trait may be cut short, as in "ylw", or have another ending, as in "tilty".
    traits = everyday.lists.words("trait") - {*language.absent_words}
    yield from ((_SHORT, trait) for trait in traits if len(word) > 1 and re.match(".*".join(word), trait))
    if (stem := re.sub(r"(?<=...)(ish|y)$", "", word)) != word:
        for other in known & {stem, f"{stem}e", f"{stem}ed", re.sub(r"(.)\1$", r"\1", stem)}:
            if not traits.isdisjoint(everyday.tidied(words_of(other, language))):
                yield _SHORT, other
    for cut in range(1, len(word)):
        halves = word[:cut], word[cut:]
        if all(half in known and (len(half) > 2 or half in common) for half in halves):
            yield (0.3 if common.issuperset(halves) else 0.5), " ".join(halves)


def options(words: Words, index: int, language: Language) -> list[tuple[float, Words]]:
    """What could stand for the unknown word at `index`, likeliest first, each with its cost."""
    everyday = everyday_of(language)
    word = words[index]
    slips = sorted(_slips(word, language, everyday)) if len(word) <= _LONGEST_WORD else []
    found = [(cost, words_of(other, language)) for cost, other in slips[:_MOST_OPTIONS]]
    if own := [each for each in words if each.isupper() and distance(word, each.lower()) <= 1]:
        return [(_CLOSE, (own[0],))]
    # To pass over what is nearly a colour or a number loses as much as to pass over that word.
    close = (word for cost, meant in found if cost < _CLOSE for word in (*meant, *everyday.tidied(meant)))
    loss = max(map(everyday.weight, close), default=0) / 2
    # What stands between two pieces may relate them, so it is neither left out nor much changed.
    if len(word) > 3 and any(each["word"] == (word,) for _, _, each in everyday.pattern("related").matches(words)):
        near = [(cost, meant) for cost, meant in found if cost <= _NEAR and not everyday.finds("gloss", meant)]
        return near or [(0, (word,))]
    before = symbol(words[index - 1]) if index else "the"
    after = words[index + 1] if index + 1 < len(words) else "."
    if before in everyday.lists.words("before_noun"):
        unlikely = after in everyday.lists.words("noun") or word.endswith(("ing", "ly", "ed"))
        found.append(((0.9 if unlikely else 0.4) + loss, (language.phrasebook.piece + "s" * word.endswith("s"),)))
    found.append((everyday.weight(word) + 0.15 + loss, ()))
    return sorted(found)[:_MOST_OPTIONS]


def is_unknown(word: str, language: Language) -> bool:
    """Whether a word is neither the grammar's nor the data's, nor one that shows a rule to be off limits."""
    foreign = word.isalpha() and word.islower() and word not in everyday_of(language).known
    return foreign and not language.off_limits([Token(word, word, 0, 0)])

"""Putting what a rule's own words mean in their place, so that no guess takes a definition for a condition."""

from itertools import pairwise

from companion.rules.wording.everyday import Everyday
from companion.rules.wording.patterns import Words, symbol


def spelt_out(words: Words, everyday: Everyday, most: int) -> Words:
    """Tidied words without their definitions. There are none if one cannot stand in, or they come to over `most`."""
    while len(words) <= most and (found := next(everyday.pattern("defining").matches(words), None)):
        start, end, captures = found
        [word] = captures["word"]
        if not word.isupper():
            break
        words = _replaced((*words[:start], *words[end:]), word, captures["meaning"], everyday)
    return () if has_own_words(words) or len(words) > most else everyday.tidied(words)


def _replaced(words: Words, word: str, meaning: Words, everyday: Everyday) -> Words:
    counted = symbol(meaning[0]) in everyday.lists.words("count")
    found: list[str] = []
    for old, after in pairwise((*words, ".")):
        if old.removesuffix("S") != word.removesuffix("S"):
            found.append(old)
        elif not counted:
            found += _in_place(meaning, old, after, everyday)
        # "Two pieces of one size" can stand for "a pair" or "twins", but cannot be counted again.
        elif found and found[-1] in ("a", "an", "are", "has", "have"):
            found[len(found) - (found[-1] in ("a", "an")) :] = meaning
        else:
            return ()
    return tuple(found)


def has_own_words(words: Words) -> bool:
    """Whether tidied words have any that the rule defines."""
    return any(map(str.isupper, words))


def _in_place(meaning: Words, word: str, after: str, everyday: Everyday) -> Words:
    """A meaning as it stands for a word that is singular, plural, or an adjective before a noun."""
    nouns = everyday.lists.words("noun") | everyday.lists.words("trait_plural")
    head = next((index for index, each in enumerate(meaning) if each in nouns), None)
    if after in nouns or after in ("one", "ones"):
        ends_in_piece = head == len(meaning) - 1 and meaning[-1] not in everyday.lists.words("structure")
        return meaning[:-1] if ends_in_piece else meaning
    if word.endswith("S") and not meaning[place := -1 if head is None else head].endswith("s"):
        return (*meaning[:place], f"{meaning[place]}s", *meaning[place:][1:])
    return meaning

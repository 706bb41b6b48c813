"""Putting what a rule's own words mean in their place, so that no guess takes a definition for a condition."""

from companion.rules.wording.everyday import Everyday
from companion.rules.wording.patterns import Words, symbol


def spelt_out(words: Words, everyday: Everyday) -> Words:
    """Tidied words without their definitions. There are none if a definition is no phrase that could stand in."""
    while found := next(everyday.pattern("defining").matches(words), None):
        start, end, captures = found
        [word] = captures["word"]
        rest = (*words[:start], *words[end:])
        if not word.isupper():
            break
        meaning = captures["meaning"]
        counted = symbol(meaning[0]) in everyday.lists.words("count")
        words = ()
        for old, after in zip(rest, (*rest[1:], "."), strict=True):
            if old.removesuffix("S") != word.removesuffix("S"):
                words += (old,)
            elif not counted:
                words += _in_place(meaning, old, after, everyday)
            # "Two pieces of one size" can stand for "a pair" or "twins", but cannot be counted again.
            elif words[-1:] in (("a",), ("an",), ("are",), ("has",), ("have",)):
                words = (*(words[:-1] if words[-1] in ("a", "an") else words), *meaning)
            else:
                return ()
    return () if has_own_words(words) else everyday.tidied(words)


def has_own_words(words: Words) -> bool:
    """Whether tidied words have any that the rule defines."""
    return any(map(str.isupper, words))


def _in_place(meaning: Words, word: str, after: str, everyday: Everyday) -> Words:
    """A meaning as it stands for a word that is singular, plural, or an adjective before a noun."""
    nouns = everyday.lists.words("noun") | everyday.lists.words("trait_plural")
    head = next((index for index, each in enumerate(meaning) if each in nouns), None)
    if after in nouns or after in ("one", "ones"):
        return (
            meaning[:-1]
            if head == len(meaning) - 1 and meaning[head] not in everyday.lists.words("structure")
            else meaning
        )
    if word.endswith("S") and not meaning[place := -1 if head is None else head].endswith("s"):
        return (*meaning[:place], f"{meaning[place]}s", *meaning[place:][1:])
    return meaning

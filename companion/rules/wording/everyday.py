"""A vocabulary's everyday words, loaded from its data, and the tidying that they allow."""

import re
import tomllib
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from companion.rules.english.phrases import Language
from companion.rules.english.tokens import plain_tokens
from companion.rules.wording.patterns import Lists, Pattern, Rewrite, Words, rewritten, symbol

#: What it costs to leave out a word that no list gives a weight: one that is known, and one that is not.
_LIGHT, _UNKNOWN = 0.2, 0.4
_TIDYING = ("forms", "synonyms", "chat", "idioms")


class Everyday:
    """The shared data with a vocabulary's own. Each table is compiled when first needed."""

    def __init__(self, package: str, known: frozenset[str]) -> None:
        own = tomllib.loads(_source(package))
        shared = _source(__package__)
        for word, name in own.get("names", {}).items():
            shared = re.sub(rf"{word}(?<![<\w]{word})(?![>\w])", name, shared)
        self._files: list[dict[str, Any]] = [tomllib.loads(shared), own]
        self._grammar_words = known
        self._sources: dict[str, str] = {}
        for name, source in (item for file in self._files for item in file["lists"].items()):
            self._sources[name] = f"{self._sources[name]}|{source}" if name in self._sources else source
        self.lists = Lists(self._sources)
        self.table_names = {name for file in self._files for name in file} - {"names", "lists", "weights"}
        self._tables: dict[str, list[Rewrite]] = {}
        self.pattern = cache(self._pattern)

    def _pattern(self, name: str) -> Pattern:
        """A list as a pattern of its own."""
        return Pattern(self._sources[name], self.lists)

    def finds(self, name: str, words: Words) -> bool:
        """Whether a list matches anywhere in the words."""
        return any(self.pattern(name).matches(words))

    def table(self, *names: str) -> list[Rewrite]:
        """The rewrites of some tables, in order. In each, the vocabulary's own come before the shared ones."""
        for name in names:
            if name not in self._tables:
                self._tables[name] = [
                    Rewrite(Pattern(source, self.lists), (result,) if isinstance(result, str) else tuple(result))
                    for file in reversed(self._files)
                    for source, result in file.get(name, {}).items()
                ]
        return [rewrite for name in names for rewrite in self._tables[name]]

    @cached_property
    def _tidying(self) -> list[Rewrite]:
        return self.table(*_TIDYING)

    def tidied(self, words: Words) -> Words:
        """The words after every rewrite that is sure to keep their meaning. A word that they define is left alone."""
        words = rewritten(words, self.table("definitions"))
        kept: set[str] = set()
        for _, end, found in self.pattern("definition").matches(words):
            [word] = found["word"]
            forms = {word.removesuffix("s") + ending for ending in ("", "s", "es")} | {word}
            used = sum(map(forms.__contains__, words)) > 1
            if word in self._grammar_words:
                kept |= forms if used and words[end - 1] == "means" else set()
            elif used or ("described" in found and word not in self.known):
                kept |= forms
        # Patterns are in lower case.
        return rewritten(tuple(word.upper() if word in kept else word for word in words), self._tidying)

    @cached_property
    def known(self) -> frozenset[str]:
        """The words that the grammar or the data has, which are therefore not misspelt."""
        tables = (*_TIDYING, "definitions", "last_resorts", "guesses", "gist")
        sources = " ".join(source for file in self._files for name in tables for source in file.get(name, ()))
        return self._grammar_words | self.lists.words_in(f"<ordinary> <waiver> <gloss> {sources}")

    @cached_property
    def _weights(self) -> dict[str, float]:
        weights = sorted(
            (item for file in self._files for item in file.get("weights", {}).items()), key=lambda item: item[1]
        )
        return {word: weight for name, weight in weights for word in self.lists.words(name)}

    def weight(self, word: str) -> float:
        """How much meaning is lost with a word."""
        return self._weights.get(symbol(word), _LIGHT if word in self.known else _UNKNOWN)


def _source(package: str) -> str:
    return files(package).joinpath("everyday.toml").read_text(encoding="utf-8")


_loaded = cache(Everyday)


def everyday_of(language: Language) -> Everyday:
    return _loaded(type(language).__module__, language.grammar.known_words)


def words_of(text: str, language: Language) -> Words:
    """A text's words, evened out as the grammar's are. Raises `RuleError` for a number that no rule could need."""
    words = []
    for token in plain_tokens(text, language.lexicon):
        # A "3-cycle" is not three cycles.
        hyphened = token.key == "#number" and re.match(r"[^\w\s,.][^\W\d]", text[token.end : token.end + 2])
        words.append(f"{token.value}{'-' if hyphened else ''}" if token.key[0] == "#" else token.key)
    return tuple(words)


def text_of(words: Words) -> str:
    """Words as text, which gives the same words again."""
    text = " ".join(words).lower().replace("{", "(").replace("}", ")")
    return re.sub(r"(?<=[\w)]) (?='s\b|[,.;:)])|(?<=\() |(?<=\d-) ", "", text)

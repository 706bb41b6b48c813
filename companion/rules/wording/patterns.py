"""Patterns over words, and rewriting by them. `everyday.toml` describes the notation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from typing import TypeAlias

Words: TypeAlias = tuple[str, ...]
#: What each list that a pattern names has matched.
Captures: TypeAlias = Mapping[str, Words]
_States: TypeAlias = list[tuple[int, Captures]]

#: A plus sign after a space is a word.
_ITEMS = re.compile(r" \+|<\w+>|[()\[\]|+*&!@~]|[^\s()\[\]|+*]+")
#: What is in brackets, to a depth that no pattern goes past.
_GROUP = reduce(lambda inner, _: rf"[(\[](?:[^()\[\]]|{inner})*+[)\]]", range(6), r"[(\[][^()\[\]]*+[)\]]")
_LOOKS = re.compile(rf"[&!@~](?:{_GROUP}|[^\s()\[\]|]+)")
_GROUPS = re.compile(_GROUP)
_PLAIN_WORD = re.compile(r"(?<!\S)[a-z]+(?!\S)")
_SLOT = re.compile(r"<(\w+)(?:\|(\w+))?>")
ANY_WORD, ANY_NUMBER = "_", "#"
#: What `_` does not match, so that no pattern runs from one sentence into the next by accident.
_STOPS = (".", ";")
#: The most words that `@` and `~` look back over.
_LOOK_BACK = 4


def symbol(word: str) -> str:
    """What a word is in a pattern: itself, or `#` for a number."""
    return ANY_NUMBER if word.isdecimal() else word


class _Element:
    """Part of a pattern. `first` has the words that it can start with."""

    first: frozenset[str] = frozenset()
    can_be_empty = True

    def advance(self, text: Words, at: int, captures: Captures) -> _States:
        raise NotImplementedError


class _Word(_Element):
    can_be_empty = False

    def __init__(self, word: str) -> None:
        self._word = word
        self.first = frozenset({symbol(word)})

    def advance(self, text: Words, at: int, captures: Captures) -> _States:
        if at == len(text):
            return []
        fits = text[at] not in _STOPS if self._word == ANY_WORD else self._word in (text[at], symbol(text[at]))
        return [(at + 1, captures)] if fits else []


_word = cache(_Word)


class _Edge(_Element):
    def __init__(self, start: bool) -> None:
        self._start = start

    def advance(self, text: Words, at: int, captures: Captures) -> _States:
        return [(at, captures)] if at == (0 if self._start else len(text)) else []


class _Run(_Element):
    def __init__(self, parts: Sequence[_Element]) -> None:
        self.parts = parts
        for part in parts:
            self.first = self.first | part.first if self.first else part.first
            if not part.can_be_empty:
                self.can_be_empty = False
                break

    def advance(self, text: Words, at: int, captures: Captures) -> _States:
        states = [(at, captures)]
        for part in self.parts:
            if len(states) == 1:
                states = part.advance(text, *states[0])
            else:
                states = [state for end, found in states for state in part.advance(text, end, found)]
            if not states:
                break
        return states


class _Choice(_Element):
    def __init__(self, branches: Sequence[_Element]) -> None:
        self._branches = branches
        self.can_be_empty = any(branch.can_be_empty for branch in branches)
        self.first = frozenset[str]().union(*(branch.first for branch in branches))

    @cached_property
    def _starting(self) -> dict[str, list[_Element]]:
        starting = defaultdict(list)
        for branch in self._branches:
            for word in (ANY_WORD,) if branch.can_be_empty or ANY_WORD in branch.first else branch.first:
                starting[word].append(branch)
        return dict(starting)

    def advance(self, text: Words, at: int, captures: Captures) -> _States:
        word = symbol(text[at]) if at < len(text) and text[at] != ANY_WORD else ""
        branches = (*self._starting.get(word, ()), *self._starting.get(ANY_WORD, ()))
        return [state for branch in branches for state in branch.advance(text, at, captures)]


class _Wrapper(_Element):
    def __init__(self, inner: _Element) -> None:
        self._inner = inner
        self.first = inner.first
        self.can_be_empty = inner.can_be_empty

    def _ends(self, text: Words, at: int) -> list[int]:
        return sorted({end for end, _ in self._inner.advance(text, at, {})})


class _Repeat(_Wrapper):
    def advance(self, text: Words, at: int, captures: Captures) -> _States:
        ends = self._ends(text, at)
        for middle in ends:  # The list grows as it is read.
            ends += [end for end in self._ends(text, middle) if end not in ends]
        return [(end, captures) for end in ends]


class _Slot(_Wrapper):
    """A list by its name. Named twice in one pattern, it must match the same words, but for a final "s"."""

    def __init__(self, inner: _Element, name: str) -> None:
        super().__init__(inner)
        self._name = name

    def advance(self, text: Words, at: int, captures: Captures) -> _States:
        earlier = captures.get(self._name)
        return [
            (end, {self._name: text[at:end], **captures})
            for end in self._ends(text, at)
            if earlier is None or " ".join(earlier).removesuffix("s") == " ".join(text[at:end]).removesuffix("s")
        ]


class _Look(_Element):
    """A condition on the words before or after a place, which takes none of them."""

    def __init__(self, inner: _Element, sign: str) -> None:
        self._inner = inner
        self._ahead = sign in "&!"
        self._wanted = sign in "&@"

    def advance(self, text: Words, at: int, captures: Captures) -> _States:
        if self._ahead:
            found = bool(self._inner.advance(text, at, {}))
        else:
            starts = range(max(at - _LOOK_BACK, 0), at + 1)
            found = any(end == at for start in starts for end, _ in self._inner.advance(text, start, {}))
        return [(at, captures)] if found == self._wanted else []


class Lists:
    """Named patterns, from which others are built."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self.words = cache(self._words)
        self._named = cache(self._compiled)

    def _words(self, name: str) -> frozenset[str]:
        """Every word that a list can take."""
        return self.words_in(self._sources[name])

    def words_in(self, source: str) -> frozenset[str]:
        """Every word that a pattern can take. It is much quicker than compiling it."""
        items = set(_ITEMS.findall(_LOOKS.sub(" ", source))) - {*"()[]|+*^$"}
        named = {item for item in items if _SLOT.fullmatch(item)}
        own = frozenset(symbol(item.strip()) for item in items - named)
        return own.union(*(self.words(item.strip("<>0123456789")) for item in named))

    def _compiled(self, name: str) -> _Element:
        return self.compile(self._sources[name], capturing=False)

    def compile(self, source: str, capturing: bool = True) -> _Element:
        return self._choice(_ITEMS.findall(source)[::-1], capturing)

    def _choice(self, items: list[str], capturing: bool) -> _Element:
        """Consumes items up to a closing bracket or the end."""
        branches: list[list[_Element]] = [[]]
        while items and (item := items.pop()) not in (")", "]"):
            if item == "|":
                branches.append([])
            else:
                branches[-1].append(self._element(item, items, capturing))
        runs = [branch[0] if len(branch) == 1 else _Run(branch) for branch in branches]
        return runs[0] if len(runs) == 1 else _Choice(runs)

    def _element(self, item: str, items: list[str], capturing: bool) -> _Element:
        if item in "&!@~":
            return _Look(self._element(items.pop(), items, capturing=False), item)
        element: _Element
        if item in ("(", "["):
            element = self._choice(items, capturing)
        elif item in ("^", "$"):
            element = _Edge(item == "^")
        elif slot := _SLOT.fullmatch(item):
            element = self._named(slot[1].rstrip("0123456789"))
            element = _Slot(element, slot[1]) if capturing else element
        else:
            element = _word(item.strip())
        repeat = items.pop() if items and items[-1] in ("+", "*") else ""
        element = _Repeat(element) if repeat else element
        return _Choice([element, _Run(())]) if item == "[" or repeat == "*" else element


class Pattern:
    """It is compiled only when a text could match it, which few can."""

    def __init__(self, source: str, lists: Lists) -> None:
        self.source = source
        self._lists = lists
        outermost = _GROUPS.sub(" ", _LOOKS.sub(" ", source)).split("|")
        #: For each alternative, the words outside all its brackets.
        self._fixed = [frozenset(_PLAIN_WORD.findall(each)) for each in outermost]

    @cached_property
    def _root(self) -> _Element:
        return self._lists.compile(self.source)

    @cached_property
    def words(self) -> frozenset[str]:
        """All the words that it can take."""
        return self._lists.words_in(self.source)

    @cached_property
    def _needs(self) -> list[frozenset[str]]:
        parts = self._root.parts if isinstance(self._root, _Run) else [self._root]
        return sorted((part.first for part in parts if not part.can_be_empty and ANY_WORD not in part.first), key=len)

    def could_match(self, symbols: frozenset[str]) -> bool:
        """A quick test, given the `symbol` of each word of a text. Most patterns fail it, and are not tried."""
        return any(map(symbols.issuperset, self._fixed)) and not any(map(symbols.isdisjoint, self._needs))

    def whole(self, text: Words) -> Captures | None:
        """How the pattern matches all of a text, if it does."""
        return next((found for end, found in self._root.advance(text, 0, {}) if end == len(text)), None)

    def matches(self, text: Words) -> Iterator[tuple[int, int, Captures]]:
        """The start, end and captures of each longest match, from the left and without overlap."""
        root = self._root
        anywhere = root.can_be_empty or ANY_WORD in root.first
        done = 0
        for at, word in enumerate(text):
            if at >= done and (anywhere or symbol(word) in root.first) and (states := root.advance(text, at, {})):
                done, captures = max(states, key=lambda state: state[0])
                yield at, done, captures


def symbols_of(text: Iterable[str]) -> frozenset[str]:
    return frozenset(map(symbol, text))


def filled(replacement: str, captures: Captures) -> Words:
    """A replacement's words, with what was captured in its slots."""
    words: list[str] = []
    for item in replacement.split():
        slot = _SLOT.fullmatch(item)
        words += (captures.get(slot[1]) or filter(None, [slot[2]])) if slot else [item]
    return tuple(words)


@dataclass(frozen=True)
class Rewrite:
    """A pattern, and what may stand in its place, likeliest first."""

    pattern: Pattern
    replacements: tuple[str, ...]

    def results(self, text: Words) -> list[Words]:
        """The text with every match replaced, once for each replacement. There are none if nothing matches."""
        matches = list(self.pattern.matches(text))
        results = []
        for replacement in self.replacements if matches else ():
            result = text
            for start, end, captures in reversed(matches):
                result = (*result[:start], *filled(replacement, captures), *result[end:])
            results.append(result)
        return results


def rewritten(text: Words, rewrites: Sequence[Rewrite], passes: int = 4) -> Words:
    """The text after each rewrite in turn, over again until it stays the same."""
    for _ in range(passes):
        before = text
        symbols = symbols_of(text)
        for rewrite in rewrites:
            if rewrite.pattern.could_match(symbols) and (results := rewrite.results(text)):
                text = results[0]
                symbols = symbols_of(text)
        if text == before:
            break
    return text

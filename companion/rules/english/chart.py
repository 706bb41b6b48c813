"""The parser core: a memoised parser that finds every parse, running each production's action as it goes.

A pattern is words and Symbols, with `(this|that)` for a choice and `[this|that]` for an optional one. An action gets
the value of each Symbol (None for one that was left out), and returns None to reject the match. Only direct left
recursion is allowed, and no production may be empty.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

Action: TypeAlias = Callable[..., object]
_Action = TypeVar("_Action", bound=Action)
#: Matches tried before a sentence is given up as too tangled. The longest real rules need a few thousand.
MAX_STEPS = 60_000
#: Verbs that double their last letter before "ing".
_DOUBLED = ("begin", "emit", "get", "hit", "occur", "run", "sit", "sum", "total")


class TooManyParsesError(Exception):
    """The sentence has too many parses to look at."""


class Several(list[Any]):
    """What an action returns for a match with any number of values."""


class Token(NamedTuple):
    """A word or sign. Patterns match its `key`, which may be a class such as "#number", or a Symbol, with a `value`."""

    key: str
    value: object
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class _Choice:
    branches: "tuple[tuple[_Element, ...], ...]"
    slots: tuple[str, ...]


_Element: TypeAlias = str | _Choice
_Production: TypeAlias = tuple[tuple[_Element, ...], Action]
_Match: TypeAlias = tuple[int, tuple[Any, ...]]


def _slots(elements: Iterable[_Element]) -> tuple[str, ...]:
    """The Symbols and classes whose values an action gets. Those of a choice are named after its fullest branch."""
    names = (name for each in elements for name in (each.slots if isinstance(each, _Choice) else (each,)))
    return tuple(name for name in names if name[0].isupper() or name[0] == "#")


def _branches(items: list[str]) -> tuple[tuple[_Element, ...], ...]:
    """Consumes pattern items up to a closing bracket or the end."""
    branches: list[list[_Element]] = [[]]
    while items and (item := items.pop()) not in (")", "]"):
        if item == "|":
            branches.append([])
        elif item in ("(", "["):
            options = _branches(items) + (((),) if item == "[" else ())
            branches[-1].append(_Choice(options, max(map(_slots, options), key=len)))
        else:
            branches[-1].append(item)
    return tuple(map(tuple, branches))


def branches_of(pattern: str) -> list[tuple[tuple[_Element, ...], tuple[str, ...]]]:
    """A pattern's alternatives, each with its Symbols and classes."""
    return [(each, _slots(each)) for each in _branches(re.findall(r"[()\[\]|]|[^\s()\[\]|]+", pattern)[::-1])]


def _inflected(verb: str) -> dict[str, str]:
    """A verb's forms, by their names."""
    third = re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if verb.endswith(("ch", "sh", "ss", "go")) else "s")
    stem = verb + verb[-1] if verb in _DOUBLED else re.sub(r"(?<!e)e$", "", re.sub("ie$", "y", verb))
    return {"base": verb, "s": third, "ing": f"{stem}ing"}


def _itself(value: object = None) -> object:
    return True if value is None else value


def _padded(action: Action, missing: int) -> Action:
    return (lambda *values: action(*values, *(None,) * missing)) if missing else action


class Grammar:
    """Productions, by the symbol that they make. Add them all before parsing."""

    def __init__(self, *parts: "Grammar") -> None:
        self._productions: defaultdict[str, list[_Production]] = defaultdict(list)
        self.starting = cache(self._starting)
        self.extending = cache(self._extending)
        #: What `first_words` has found for single elements.
        self.firsts: dict[_Element, frozenset[str]] = {}
        for part in parts:
            for symbol, productions in part._productions.items():
                self._productions[symbol] += productions

    def add(self, symbol: str, pattern: str, action: Action = _itself) -> None:
        """Adds a production. With no action, its value is that of the pattern's one Symbol, or True if none."""
        branches = branches_of(pattern)
        for branch, slots in branches:
            self.add_branch(symbol, branch, _padded(action, max(len(each) for _, each in branches) - len(slots)))

    def add_branch(self, symbol: str, branch: tuple[_Element, ...], action: Action) -> None:
        self._productions[symbol].append((branch, action))

    def rule(self, symbol: str, pattern: str) -> Callable[[_Action], _Action]:
        """`add`, as a decorator."""

        def register(action: _Action) -> _Action:
            self.add(symbol, pattern, action)
            return action

        return register

    def words(self, symbol: str, values: Mapping[str, object]) -> None:
        """A fixed value for each pattern."""
        for pattern, value in values.items():
            self.add(symbol, pattern, lambda *_, value=value: value)

    def verb(self, symbol: str, pattern: str) -> None:
        """A symbol for the three forms of some verbs, whose value is the form. Each alternative starts with one."""
        for (verb, *rest), _ in branches_of(pattern):
            for form, word in _inflected(str(verb)).items():
                self.add_branch(symbol, (word, *rest), lambda form=form: form)

    def verbs(self, symbols: str) -> None:
        """`verb`, for symbols that are each one verb's name."""
        for symbol in symbols.split():
            self.verb(symbol, symbol.lower())

    def reworded(self, words: Mapping[str, str | None], more: "Grammar") -> "Grammar":
        """A copy with some words replaced, and `more` added as it is. What needs a word mapped to None is dropped."""
        made = set(more._productions)

        def kept(pattern: Iterable[_Element]) -> tuple[_Element, ...] | None:
            found: list[_Element] = []
            for element in pattern:
                new: _Element | None
                if isinstance(element, _Choice):
                    branches = tuple(each for each in map(kept, element.branches) if each is not None)
                    new = _Choice(branches, element.slots) if branches else None
                elif element[0].isupper():
                    new = element if element in made else None
                else:
                    new = words.get(element, element)
                if new is None:
                    return None
                found.append(new)
            return tuple(found)

        while usable := {
            symbol
            for symbol, productions in self._productions.items()
            if symbol not in made and any(kept(pattern) for pattern, _ in productions)
        }:
            made |= usable
        copy = Grammar(more)
        for symbol, productions in self._productions.items():
            copy._productions[symbol] += [(new, act) for old, act in productions if (new := kept(old))]
        return copy

    @cached_property
    def known_words(self) -> frozenset[str]:
        def words(elements: Iterable[_Element]) -> Iterable[str]:
            for element in elements:
                if isinstance(element, _Choice):
                    yield from (word for branch in element.branches for word in words(branch))
                elif not element[0].isupper():
                    yield element

        return frozenset(word for each in self._productions.values() for pattern, _ in each for word in words(pattern))

    def first_words(self, elements: Sequence[_Element]) -> frozenset[str]:
        """The words that a run of elements can start with, and "" if it can be empty."""
        words = frozenset({""})
        for element in elements:
            if "" not in words:
                break
            if element not in self.firsts:
                self.firsts[element] = self._first_words_of(element)
            words = words - {""} | self.firsts[element]
        return words

    def _first_words_of(self, element: _Element) -> frozenset[str]:
        if isinstance(element, _Choice):
            return frozenset[str]().union(*map(self.first_words, element.branches))
        if not element[0].isupper():
            return frozenset({element})
        patterns = [pattern for pattern, _ in self._productions[element] if pattern[0] != element]
        if not patterns:
            raise LookupError(f"The grammar has no way to make {element}.")
        return frozenset({element}).union(*map(self.first_words, patterns))

    def _can_start(self, elements: Sequence[_Element], word: str) -> bool:
        for element in elements:
            firsts = self.firsts.get(element) or self.first_words((element,))
            if word in firsts or "" not in firsts:
                return word in firsts
        return False

    def _starting(self, symbol: str, word: str) -> list[_Production]:
        """The productions of a symbol that can start with a word, left-recursive ones aside."""
        plain = ((pattern, action) for pattern, action in self._productions[symbol] if pattern[0] != symbol)
        return [(pattern, action) for pattern, action in plain if self._can_start(pattern, word)]

    def _extending(self, symbol: str, word: str) -> list[_Production]:
        """What follows the symbol in its left-recursive productions, if it can start with a word. "" is for any."""
        rests = ((pattern[1:], action) for pattern, action in self._productions[symbol] if pattern[0] == symbol)
        return [(rest, action) for rest, action in rests if not word or self._can_start((*rest, word), word)]


def _keep(found: list[tuple[int, Any]], end: int, value: object) -> None:
    if isinstance(value, Several):
        found += [(end, each) for each in value]
    elif value is not None:
        found.append((end, value))


class Chart:
    """The parses of one run of tokens. Afterwards `furthest` is the index of the first token that nothing could use."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token], most_steps: int = MAX_STEPS) -> None:
        self._grammar = grammar
        self._firsts = grammar.firsts
        self._tokens = tokens
        self._keys = [token.key for token in tokens] + ["\n"]
        self._found: dict[tuple[str, int], list[tuple[int, Any]]] = {}
        self._wanted: set[_Element] = set()
        self._most_steps = most_steps
        self.steps = 0
        self.furthest = 0

    def parses(self, symbol: str) -> list[Any]:
        """The value of each way to read all the tokens as `symbol`. Raises `TooManyParsesError`."""
        return [value for end, (value,) in self._match((symbol,), 0) if end == len(self._tokens)]

    @property
    def expected(self) -> frozenset[str]:
        """The words that could have stood at `furthest`."""
        firsts = frozenset[str]().union(*(self._grammar.first_words([each]) for each in self._wanted))
        return firsts & self._grammar.known_words

    def _symbol(self, symbol: str, start: int) -> list[tuple[int, Any]]:
        found = self._found.get((symbol, start))
        if found is not None:
            return found
        found = [(start + 1, self._tokens[start].value)] if symbol == self._keys[start] else []
        self._found[symbol, start] = found
        for pattern, action in self._grammar.starting(symbol, self._keys[start]):
            for end, values in self._match(pattern, start):
                _keep(found, end, action(*values))
        for middle, first in found:  # The list grows as left recursion extends what it holds.
            # At the furthest place all are tried, to learn which words were expected.
            next_word = self._keys[middle] if middle < self.furthest else ""
            for pattern, action in self._grammar.extending(symbol, next_word):
                for end, values in self._match(pattern, middle):
                    _keep(found, end, action(first, *values))
        return found

    def _match(self, pattern: Sequence[_Element], start: int) -> list[_Match]:
        matches: list[_Match] = [(start, ())]
        for element in pattern:
            if len(matches) == 1 and not matches[0][1]:
                matches = self._step(element, matches[0][0])
            else:
                matches = [(end, values + more) for at, values in matches for end, more in self._step(element, at)]
            if not matches:
                break
            self.steps += len(matches)
            if self.steps > self._most_steps:
                raise TooManyParsesError
        return matches

    def _step(self, element: _Element, at: int) -> list[_Match]:
        if at >= self.furthest:
            if at > self.furthest:
                self.furthest = at
                self._wanted = set()
            self._wanted.add(element)
        key = self._keys[at]
        firsts = self._firsts.get(element) or self._grammar.first_words((element,))
        if key not in firsts and "" not in firsts:
            return []
        if isinstance(element, _Choice):
            return [
                (end, values + (None,) * (len(element.slots) - len(values)))
                for branch in element.branches
                if not branch or branch[0] == key or not isinstance(branch[0], str) or branch[0][0].isupper()
                for end, values in self._match(branch, at)
            ]
        if element[0].isupper():
            return [(end, (value,)) for end, value in self._symbol(element, at)]
        if at + 1 > self.furthest:
            self.furthest = at + 1
            self._wanted = set()
        return [(at + 1, (self._tokens[at].value,) if element[0] == "#" else ())]

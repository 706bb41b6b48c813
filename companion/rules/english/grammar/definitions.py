"""A rule's own words: "a spire is a stack of two or more upright pieces; there is a spire"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from companion.rules.english.chart import Chart, Grammar, Token
from companion.rules.english.grammar.having import leaves
from companion.rules.english.meaning import about, describe
from companion.rules.english.phrases import Clause, Each, Language, Noun, NounPhrase, Predicate, Scope
from companion.rules.logic import Formula, Var
from companion.rules.logic.base_vocabulary import PIECE
from companion.rules.logic.normal import conj, disj

grammar = Grammar()

_SEPARATORS = (";", ".", ",", "where", "{", "}", ":")
_NEVER_DEFINED = ("it", "that", "this", "which", "white", "black")


def _self_contained(noun: Noun, fits: Each) -> Noun:
    """A noun whose meaning cannot refer to anything in the sentence that uses it."""

    def test(scope: Scope, var: Var) -> Formula:
        unnamed = tuple(scope.fresh() for _ in scope.bound)
        return fits(Scope(scope.run, (*unnamed, var), within=scope.within), var)

    return Noun(noun.sort, (test,), headless=True)


@grammar.rule("Definition", "#new means Holdings")
def _noun(word: str, phrase: NounPhrase) -> Noun | None:
    parts = list(leaves(phrase))
    plain = all(part.kind in ("a", "bare") and part.noun.sort is parts[0].noun.sort for part in parts)
    if not plain or (phrase.connective not in (None, "or") and phrase.kind != "bare"):
        return None
    return _self_contained(parts[0].noun, lambda scope, var: disj(*(describe(scope, part.noun, var) for part in parts)))


@grammar.rule("Definition", "#new means Complements")
def _adjective(word: str, predicate: Predicate) -> Noun | None:
    return _self_contained(Noun(PIECE), lambda scope, var: about(scope, predicate, var)) if predicate.each else None


@grammar.rule("Definition", "a Noun is #new if Listing")
def _conditional(noun: Noun, word: str, condition: Clause) -> Noun:
    return _self_contained(noun, lambda scope, var: conj(describe(scope, noun, var), condition.truth(scope)))


class Defined(NamedTuple):
    """A rule's tokens with its definitions taken out, and each use of a defined word made a token of its own."""

    tokens: list[Token]
    definitions: int


def _forms(word: str) -> dict[str, bool]:
    """A word's singular and plural, each with whether it is the plural."""
    singular = word.removesuffix("s") if not word.endswith("ss") else word
    return {
        f"{singular}s": True,
        f"{singular}es": True,
        f"{singular[:-1]}ies": True,
        singular: False,
        word: word != singular,
    }


def _spans(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """The stretches between punctuation that could be a definition, longest first."""
    cuts = [index for index, token in enumerate(tokens) if token.key in _SEPARATORS]
    for start in (0, *(cut + 1 for cut in cuts)):
        stop = next((cut for cut in cuts if cut >= start and tokens[cut].key in (";", ".")), len(tokens))
        ends = [end for end in (stop, *reversed(cuts)) if start < end <= stop]
        yield from ((start, end) for end in dict.fromkeys(ends) if (start, end) != (0, len(tokens)))


def _first_definition(
    language: Language, tokens: Sequence[Token], finished: bool
) -> tuple[int, int, str, list[Noun]] | None:
    known = language.grammar.known_words
    for start, end in _spans(tokens):
        span = list(tokens[start:end])
        new = [i for i, token in enumerate(span) if token.key not in known and token.key.isalpha()]
        new = new or [i for i, token in enumerate(span[:3]) if token.key in language.redefinable]
        new = new or [0] * (len(span) > 2 and span[1].key == "means" and span[0].key not in _NEVER_DEFINED)
        if len(new) != 1:
            continue
        word = span[new[0]].key
        # With no use for the word, the clause was a condition on something that the language lacks.
        if finished and not any(token.key in _forms(word) for token in (*tokens[:start], *tokens[end:])):
            continue
        span[new[0]] = span[new[0]]._replace(key="#new")
        if nouns := Chart(language.grammar, span).parses("Definition"):
            return start, end, word, nouns
    return None


def _meaning(word: str, nouns: Sequence[Noun]) -> Noun:
    def test(scope: Scope, var: Var) -> Formula:
        return scope.choose(f"Which is meant by “{word}”?", *nouns).tests[0](scope, var)

    return replace(nouns[0], tests=(test,))


def take_definitions(language: Language, tokens: Sequence[Token], finished: bool = True) -> Defined:
    rest = list(tokens)
    count = 0
    while found := _first_definition(language, rest, finished):
        start, end, word, nouns = found
        forms = _forms(word)
        noun = _meaning(word, nouns)
        before, after = rest[:start], rest[end:]
        while before and before[-1].key in _SEPARATORS and before[-1].key != "}":
            after = after[1:] if before.pop().key == "{" and after and after[0].key == "}" else after
        while not before and after and after[0].key in (*_SEPARATORS, "and", "then") and after[0].key != "{":
            after.pop(0)
        rest = [
            token._replace(key="#defined", value=replace(noun, plural=forms[token.key]))
            if token.key in forms
            else token
            for token in before + after
        ]
        count += 1
    return Defined(rest, count)

"""Rewordings from the gist: each clause is cut down to its key words, and those are fitted to the data's templates.

This serves where no small edit would: words in any order, missing verbs, several sentences, chat among the clauses.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from companion.rules.english.tokens import tokenise
from companion.rules.errors import ForbiddenRuleError
from companion.rules.wording.attempts import Attempts, Rewording, cheapest
from companion.rules.wording.everyday import Everyday, everyday_of, text_of
from companion.rules.wording.patterns import Words, filled, rewritten, symbol, symbols_of

_MOST_PARTS = 9
#: The most parts that one clause may span, and the most key words that it may have.
_LONGEST_CLAUSE, _MOST_KEY_WORDS = 4, 14
_KEPT, _KEPT_HEADS = 6, 3
#: The cost of using a template at all, and of each later sentence that it gives.
_TEMPLATE, _NEXT_SENTENCE = 0.45, 0.3
#: A word that is no key word costs only this share of its weight, and a whole clause of chat at most `_CHAT`.
_IDLE_SHARE, _CHAT = 0.2, 0.15
#: What leaving out a key word costs, besides its weight, and what swapping two does.
_LEFT_OUT, _SWAPPED = 0.3, 0.9
#: The most that it costs to pass over a clause that has key words, such as an example or a second thought.
_PASSED_OVER = 1.7
#: The cost of parting two clauses: at a stop, after one that has a verb, and after one that has none.
_AT_STOP, _AFTER_VERB, _AFTER_PHRASE = 0.0, 0.1, 0.5
#: The cost of stopping before an afterthought: one that is marked as such, one that says nothing new, and any other.
_MARKED, _REPEATED, _UNMARKED = 0.15, 0.35, 0.9
#: What is added for each new key word in it, up to a limit, and if "and" or "or" joins it on.
_NEW_WORD, _MOST_NEW, _CONJOINED = 0.12, 4, 0.45
#: The cost of taking a clause that waives or explains as a further condition, and an explanation as the whole rule.
_NO_CONDITION, _GLOSS_ALONE = 0.8, 0.9
_DENIAL = ("false", "if")


def key_words(words: Words, everyday: Everyday) -> Words:
    """The words that carry the meaning, each in one form."""
    traits = everyday.lists.words("trait")
    plural = min(everyday.lists.words("plural_noun"))
    singular = (each for word in words for each in ((word[:-1], plural) if word[:-1] in traits else (word,)))
    keys = everyday.lists.words("key_word")
    kept = tuple(word for word in rewritten(tuple(singular), everyday.table("gist"), passes=1) if symbol(word) in keys)
    return rewritten(kept, everyday.table("gist_order"), passes=2)


class _Clauses:
    """The ways to take each stretch of a text as one clause."""

    def __init__(self, attempts: Attempts) -> None:
        self._attempts = attempts
        self._everyday = everyday_of(attempts.language)
        self._templates = self._everyday.table("templates")
        self._fit = cache(self._fitting)

    def _fitting(self, keys: Words) -> list[Rewording]:
        symbols = symbols_of(keys)
        fitting = (each for each in self._templates if symbols <= each.pattern.words)
        matches = ((each, each.pattern.whole(keys)) for each in fitting if each.pattern.could_match(symbols))
        sentences = dict.fromkeys(
            tuple(" ".join(filled(sentence, captures)).replace("_", " ").split())
            for template, captures in matches
            if captures is not None
            for sentence in template.replacements
        )
        return [Rewording(_TEMPLATE + _NEXT_SENTENCE * rank, words) for rank, words in enumerate(sentences)]

    def _loosely(self, keys: Words, spare: int) -> list[Rewording]:
        """The templates that fit the key words, or else fit with two swapped or up to `spare` left out."""
        found = list(self._fit(keys))
        for index, word in enumerate(keys if spare and not found else ()):
            swapped = self._fit((*keys[: index - 1], word, keys[index - 1], *keys[index + 1 :])) if index else []
            found += (Rewording(each.cost + _SWAPPED, each.words) for each in swapped)
            if word in ("no", "not") and self._everyday.finds("denial", keys):
                continue
            lost = _LEFT_OUT + self._everyday.weight(word)
            fewer = rewritten(keys[:index] + keys[index + 1 :], self._everyday.table("gist_order"), passes=1)
            further = self._loosely(fewer, spare - 1 if lost < 1 else 0)
            found += (Rewording(each.cost + lost, each.words) for each in further)
        return found

    def options(self, words: Words, whole: bool, single: bool) -> list[Rewording]:
        """A `single` part may be passed over, which gives no words."""
        everyday = self._everyday
        language = self._attempts.language
        keys = key_words(words, everyday)
        telling = symbols_of(keys) & everyday.lists.words("telling")
        weight = sum(map(everyday.weight, keys))
        found = [Rewording(min(weight, _PASSED_OVER) if telling else _CHAT, ())] if single else []
        if not telling or isinstance(
            language.off_limits(tokenise(text_of(words), language.lexicon)), ForbiddenRuleError
        ):
            return found
        idle = sum(weight for weight in map(everyday.weight, words) if weight < 0.5) * _IDLE_SHARE
        strange = sum(map(everyday.weight, everyday.lists.words("unusual").intersection(words)))
        if len(keys) <= _MOST_KEY_WORDS:
            found += (Rewording(each.cost + idle + strange, each.words) for each in self._loosely(keys, spare=2))
        grammatical = not whole and symbols_of(words) - {"#"} <= language.grammar.known_words
        if grammatical and not self._attempts.has_spent(0.4) and (own := self._attempts.parse(words)) and own.meanings:
            found.append(Rewording(_TEMPLATE - 0.1, words))
        return cheapest(found, _KEPT)


def _parts(words: Words, everyday: Everyday) -> list[tuple[Words, Words]]:
    """The shortest stretches that could be clauses, each with the words that join it to the one before."""
    cuts = {start: end for each in everyday.table("joints") for start, end, _ in each.pattern.matches(words)}
    edges = [(0, 0), *sorted(cuts.items()), (len(words), len(words))]
    parts = []
    joint: Words = ()
    for (start, end), (stop, _) in pairwise(edges):
        joint += words[start:end]
        if words[end:stop]:
            parts.append((joint, words[end:stop]))
            joint = ()
    return parts[:_MOST_PARTS]


def _joined(first: Rewording, joint: Words, second: Rewording, parting: float) -> Rewording:
    if not first.words or not second.words:
        return Rewording(first.cost + second.cost, first.words or second.words)
    words = (*first.words, ",", "or" if "or" in joint else "and", *second.words)
    # Two clauses should not cost more than one for being two.
    return Rewording(first.cost + second.cost + parting - _TEMPLATE + 0.1, words)


def _afterthought(head: Words, joint: Words, tail: Words, everyday: Everyday) -> float:
    """The cost of taking the `head` for the whole rule, and the `tail` for what restates, explains or waives."""
    telling = everyday.lists.words("telling")
    new = {word for word in key_words(tail, everyday) if symbol(word) in telling} - {*key_words(head, everyday)}
    marked = everyday.finds("gloss", joint + tail) or everyday.finds("waiver", tail)
    kind = _MARKED if marked else _UNMARKED if new else _REPEATED
    return kind + _NEW_WORD * min(len(new), _MOST_NEW) + _CONJOINED * (not {"and", "or", "but"}.isdisjoint(joint))


def _spanned(parts: Sequence[tuple[Words, Words]]) -> Words:
    """The words of some parts, with the joints between them."""
    return tuple(word for part in parts for half in part for word in half)[len(parts[0][0]) :]


def main_clauses(words: Words, everyday: Everyday) -> Words:
    """The words that state a rule: those before any later clause that explains or waives."""
    parts = _parts(words, everyday)
    for end in range(1, len(parts)):
        joint, part = parts[end]
        # In "no weirds, upright or flat is fine", the waiver starts at the comma.
        starts_earlier = end > 1 and joint in (("or",), ("and",)) and "," in parts[end - 1][0]
        head = _spanned(parts[: end - starts_earlier])
        marked = everyday.finds("gloss", joint + part) or everyday.finds("waiver", part)
        if marked and not everyday.lists.words("telling").isdisjoint(symbols_of(key_words(head, everyday))):
            return head
    return words


def denies(words: Words, everyday: Everyday) -> bool:
    """Whether some clause denies something of the pieces. "I am not good at this" does not."""
    clauses = (key_words(part, everyday) for _, part in _parts(words, everyday))
    telling = everyday.lists.words("telling")
    return any(everyday.finds("denial", keys) and not telling.isdisjoint(symbols_of(keys)) for keys in clauses)


def try_gist(start: Rewording, attempts: Attempts, share: float) -> None:
    """Offers the cheapest ways to part the words into clauses and take each, until that `share` of work is spent."""
    everyday = everyday_of(attempts.language)
    denial = _DENIAL if start.words[:2] == _DENIAL else ()
    parts = _parts(start.words[len(denial) :], everyday)
    clauses = _Clauses(attempts)
    best = [[Rewording(start.cost, ())]]
    for end in range(1, len(parts) + 1):
        found = []
        for first in range(max(end - _LONGEST_CLAUSE, 0), end):
            if any("." in later for later, _ in parts[first + 2 : end]):
                continue
            joint = parts[first][0]
            words = _spanned(parts[first:end])
            verb = first and everyday.lists.words("verb").intersection(parts[first - 1][1])
            parting = _AT_STOP if {".", ";"} & {*joint} else _AFTER_VERB if verb else _AFTER_PHRASE
            glosses = first and everyday.finds("gloss", joint + words)
            if glosses or (first and everyday.finds("waiver", words)):
                parting += _NO_CONDITION
            earlier = [*best[first], *([Rewording(start.cost + _GLOSS_ALONE, ())] if glosses else [])]
            options = clauses.options(words, whole=end - first == len(parts), single=end - first == 1)
            found += [_joined(before, joint, option, parting) for before in earlier for option in options]
        best.append(cheapest(found, _KEPT))
    heads = []
    for end in range(1, len(parts)):
        cost = _afterthought(_spanned(parts[:end]), parts[end][0], _spanned(parts[end:]), everyday)
        heads += [Rewording(each.cost + cost, each.words) for each in best[end] if each.words][:_KEPT_HEADS]
    for each in cheapest([*best[-1], *heads], _KEPT + 1):
        if each.words and not attempts.has_spent(share):
            attempts.offer(Rewording(each.cost, denial + each.words))

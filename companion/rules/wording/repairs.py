"""Rewordings that stay close to what was typed: mended spelling, the data's guesses, and small edits."""

import heapq
from collections.abc import Iterator, Sequence

from companion.rules.english.parsing import Parse
from companion.rules.english.phrases import Language
from companion.rules.wording import spelling
from companion.rules.wording.attempts import Attempts, Rewording, cheapest
from companion.rules.wording.everyday import everyday_of, text_of, words_of
from companion.rules.wording.patterns import Words, symbols_of

_MOST_SPELLINGS = 3
_MOST_VARIANTS = 6
#: Further unknown words are left as they are, since a text with so many is mostly about something else.
_MOST_UNKNOWN = 8
#: The cost of a guess, of each later one for the same words, and of passing over a guess that fits.
_GUESS, _NEXT_GUESS, _NO_GUESS = 0.05, 0.3, 0.5
#: The cost of editing at all, and of each kind of edit. A word that is left out costs its weight.
_EDITING, _ADDED, _SWAPPED, _MISTYPED = 0.15, 0.45, 0.7, 0.5
#: The most that the edits may cost, and that the result may cost above the best that has been found.
_MOST_EDITING, _MOST_BEHIND = 1.6, 0.5
#: How much each word that the parser has yet to reach holds a rewording back in the search.
_UNREAD = 0.12


def _respelt(words: Words, language: Language) -> list[Rewording]:
    """The likeliest ways to take the unknown words. One that comes twice is taken the same way both times."""
    unknown = {word: index for index, word in enumerate(words) if spelling.is_unknown(word, language)}
    found = [Rewording(0, words)]
    for word, index in list(unknown.items())[:_MOST_UNKNOWN]:
        found = sorted(
            Rewording(each.cost + cost, tuple(new for old in each.words for new in (meant if old == word else (old,))))
            for cost, meant in spelling.options(words, index, language)
            for each in found
        )[:_MOST_SPELLINGS]
    return found


def variants(words: Words, language: Language) -> list[Rewording]:
    """Tidied words with their spelling mended and the data's guesses made, likeliest first."""
    everyday = everyday_of(language)
    found = [Rewording(each.cost, everyday.tidied(each.words)) for each in _respelt(words, language)]
    symbols = symbols_of(word for each in found for word in each.words)
    for guess in everyday.table("guesses"):
        if not guess.pattern.could_match(symbols):
            continue
        grown = []
        for each in found:
            results = [result for result in guess.results(each.words) if result != each.words]
            grown.append(Rewording(each.cost + _NO_GUESS * bool(results), each.words))
            grown += (Rewording(each.cost + _GUESS + _NEXT_GUESS * rank, new) for rank, new in enumerate(results))
        found = cheapest(grown, _MOST_VARIANTS)
        symbols = symbols_of(word for each in found for word in each.words)
    return cheapest((Rewording(each.cost, everyday.tidied(each.words)) for each in found), _MOST_VARIANTS)


def _edits(words: Words, stuck: Parse, language: Language) -> Iterator[tuple[float, int, Words]]:
    """Each small change at the place where the parser stopped, with its cost and how many words lie beyond it."""
    everyday = everyday_of(language)
    at = min(len(words_of(text_of(words)[: stuck.position] + " and", language)) - 1, len(words))
    left = len(words) - at
    for place in range(max(at - 2, 0), min(at + 1, len(words))):
        behind = 0.1 * (at - place)
        yield everyday.weight(words[place]) + behind, left - (place == at), words[:place] + words[place + 1 :]
    if 0 < at < len(words):
        yield _SWAPPED, left, (*words[: at - 1], words[at], words[at - 1], *words[at + 1 :])
    expected = stuck.expected - {*language.absent_words}
    for word in sorted(expected & everyday.lists.words("often_left_out")):
        yield _ADDED, left, (*words[:at], word, *words[at:])
    for word in sorted(expected) if left and words[at].isalpha() else ():
        if word[0] == words[at][0] and len(word) > 1 and spelling.distance(words[at], word) <= 1:
            yield _MISTYPED + everyday.weight(words[at]) / 4, left - 1, (*words[:at], word, *words[at + 1 :])


def try_edits(starts: Sequence[Rewording], attempts: Attempts) -> None:
    """Searches for the cheapest edits after which the grammar takes the words, until the work is spent."""
    language = attempts.language
    everyday = everyday_of(language)
    queue = []
    for start in starts:
        foreign = [word for word in start.words if word in everyday.known and word not in language.grammar.known_words]
        kept = tuple(word for word in start.words if word not in foreign)
        cost = start.cost + _EDITING + sum(map(everyday.weight, foreign))
        queue.append((cost, Rewording(cost, everyday.tidied(kept) if foreign else kept)))
    heapq.heapify(queue)
    most = queue[0][0] + _MOST_EDITING if queue else 0
    seen = set()
    while queue and not attempts.has_spent(1):
        _, rewording = heapq.heappop(queue)
        if rewording.words in seen or rewording.cost > min(most, attempts.least_cost + _MOST_BEHIND):
            continue
        seen.add(rewording.words)
        if rewording.words not in attempts.taken:
            attempts.edited.add(rewording.words)
        found = attempts.offer(rewording)
        if found and not found.meanings:
            for cost, unread, words in _edits(rewording.words, found, language):
                total = rewording.cost + cost
                heapq.heappush(queue, (total + _UNREAD * unread, Rewording(total, words)))

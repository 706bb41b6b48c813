"""From a text to its formula, or to an error with the meanings to offer."""

from collections.abc import Sequence
from contextlib import suppress

from companion.rules.english.interpretations import is_trivial, question
from companion.rules.english.parsing import Parse, next_words, parse
from companion.rules.english.phrases import Language
from companion.rules.english.readback import read_back
from companion.rules.english.tokens import tokenise
from companion.rules.errors import AmbiguousRuleError, ForbiddenRuleError, RuleError
from companion.rules.logic import Formula
from companion.rules.wording import offers, repairs
from companion.rules.wording.attempts import Attempts
from companion.rules.wording.everyday import everyday_of, text_of, words_of
from companion.rules.wording.gist import key_words, try_gist
from companion.rules.wording.offers import Offer
from companion.rules.wording.patterns import Words, symbols_of

#: A longer text is tidied, but its meaning is not guessed at.
MOST_WORDS = 70
#: Stands for what has yet to be typed, so that nothing is tidied away for coming last.
_UNFINISHED = "…"


def understand(text: str, language: Language) -> tuple[Formula, int]:
    """A rule's formula, and how many words it defines. Raises `RuleError` unless the meaning is certain."""
    typed = parse(text, language)
    if len(typed.meanings) == 1 and read_back(typed.meanings[0].formula, language.phrasebook) == text.strip():
        return typed.meanings[0].formula, typed.definitions
    words = words_of(text, language)
    tidy = everyday_of(language).tidied(words)
    tidied = typed if tidy == words else _parsed(tidy, language)
    if not typed.meanings and not tidied.meanings:
        tidied = next((each for each in _others("last_resorts", tidy, language) if each.meanings), tidied)
    if not typed.meanings and not tidied.meanings:
        raise _not_understood(text, typed, tidy, tidied, language)
    found = _distinct([*_others("doubts", tidy, language), *_agreed(typed, tidied, language)], language)
    if len(found) == 1:
        return found[0].formula, max(typed.definitions, tidied.definitions)
    playable = [offer for offer in found if not offers.absent_trait(offer.formula, language)]
    if not playable:
        raise _not_in_play(found[0].formula, language)
    asked = language.reworded(question((tidied if tidied.meanings else typed).meanings)) or question(())
    raise AmbiguousRuleError(asked, readings=_readings(playable, language))


def _parsed(words: Words, language: Language) -> Parse:
    with suppress(RuleError):
        return parse(text_of(words), language)
    return Parse()


def _others(table: str, words: Words, language: Language) -> list[Parse]:
    """The parses of what the first rewrite that fits, in one table, makes of the words."""
    symbols = symbols_of(words)
    for rewrite in everyday_of(language).table(table):
        if rewrite.pattern.could_match(symbols) and (results := rewrite.results(words)):
            return [_parsed(result, language) for result in results]
    return []


def _agreed(typed: Parse, tidied: Parse, language: Language) -> list[Parse]:
    """Which of the text as typed and as tidied to go by. If each has its own sensible meaning, both count."""
    if not typed.meanings or not tidied.meanings or typed is tidied:
        return [tidied if tidied.meanings else typed]
    ours, theirs = ([meaning.formula for meaning in each.meanings] for each in (typed, tidied))
    if any(offers.same_meaning(one, other, language) for one in ours for other in theirs):
        return [typed if len(ours) <= len(theirs) else tidied]
    absurd = all(is_trivial(formula) or offers.absent_trait(formula, language) for formula in ours)
    return [tidied] if absurd else [tidied, typed]


def _distinct(parses: Sequence[Parse], language: Language) -> list[Offer]:
    """The meanings of several parses, without repeats. Those of one parse are known to differ."""
    found: list[Offer] = []
    for each in parses:
        found += [
            Offer(formula, words_of(each.text, language) if len(each.meanings) == 1 else ())
            for formula in offers.likeliest_first(each.meanings)[: 2 * offers.MOST_OFFERS]
            if not any(offers.same_meaning(formula, offer.formula, language) for offer in found)
        ]
    return found


def _readings(found: Sequence[Offer], language: Language) -> tuple[str, ...]:
    return tuple(offers.in_plain_english(offer, language) for offer in found[: offers.MOST_OFFERS])


def _not_in_play(formula: Formula, language: Language) -> RuleError:
    return RuleError(f"The set in play has no {offers.absent_trait(formula, language)} pieces; use another colour.")


def _guesses(words: Words, forbidden: bool, language: Language) -> Attempts:
    """Tries rewordings. Nothing that is `forbidden` is edited away, though a clause of chat that has it may go."""
    attempts = Attempts(language)
    variants = repairs.variants(words, language) if 0 < len(words) <= MOST_WORDS else []
    for variant in () if forbidden else variants:
        if symbols_of(variant.words) <= language.grammar.known_words | {"#"} and not attempts.has_spent(0.3):
            attempts.offer(variant)
    for variant, share in zip(variants, (0.65, 0.75), strict=False):
        if variant is variants[0] or (len(words) < MOST_WORDS / 3 and not attempts.has_spent(0.5)):
            try_gist(variant, attempts, share)
    if not forbidden:
        repairs.try_edits(variants[:2], attempts)
    return attempts


def _not_understood(text: str, typed: Parse, tidy: Words, tidied: Parse, language: Language) -> RuleError:
    """The error for a text that the grammar does not take, with what it may have meant."""
    refusal = language.off_limits(tokenise(text_of(tidy), language.lexicon), max(tidied.furthest - 2, 0))
    attempts = _guesses(tidy, isinstance(refusal, ForbiddenRuleError), language)
    found = offers.best_offers(attempts)
    readings = _readings(found, language)
    error = _complaint(text, typed, tidy, tidied, language)
    if refusal and not (found and isinstance(refusal, ForbiddenRuleError)):
        as_typed = language.off_limits(tokenise(text, language.lexicon), max(typed.furthest - 2, 0))
        error = as_typed if as_typed and as_typed.args == refusal.args else type(refusal)(str(refusal))
    elif found and not (typed.advice or tidied.advice):
        error.args = (f"That is not quite clear; did you mean {'one of these' if found[1:] else 'this'}?",)
    elif not found and (absent := [meaning for _, each in attempts.taken.values() for meaning in each.meanings]):
        error = _not_in_play(absent[0].formula, language) if offers.absent_trait(absent[0].formula, language) else error
    error.readings = readings
    if found:
        alone = len(attempts.taken[found[0].words][1].meanings) == 1
        error.suggestion = text_of(found[0].words) if alone else readings[0]
    return error


def _complaint(text: str, typed: Parse, tidy: Words, tidied: Parse, language: Language) -> RuleError:
    """Says where the text went wrong: at the first word that nothing knows, or else where the parser stopped."""
    if tidied.senseless or typed.senseless:
        plainer = f"Those words do not fit together; try a plainer form, such as “{language.examples[1]}”."
        return RuleError(tidied.advice or typed.advice or plainer)
    tokens = tokenise(text, language.lexicon)
    unknown = next((each for each in tokens if each.key in tidy and each.key not in language.grammar.known_words), None)
    if unknown:
        word = text[unknown.start : unknown.end][:40]
        return RuleError(f"The language has no word “{word}”; reword it.", position=unknown.start)
    # Tidying moves words about, so the place is found again by the word at it.
    stuck_at = words_of(tidied.text[tidied.position :], language)[:1]
    stuck = next((each for each in tokens if each.start >= typed.position and (each.key,) == stuck_at), None)
    if stuck is None and stuck_at:
        stuck = next((each for each in tokens if each.start >= typed.position), None)
    expected = tidied.likeliest_next(language)
    problem = f"stops making sense at “{text[stuck.start : stuck.end][:40]}”" if stuck else "is unfinished"
    choices = ", ".join(f"“{each}”" for each in expected[:4])
    remedy = f"try {choices} there" if choices else "reword it"
    position = stuck.start if stuck else len(text.rstrip())
    return RuleError(f"The rule {problem}; {remedy}.", position=position, completions=expected)


def completions(text: str, language: Language) -> tuple[str, ...]:
    """The text with each word that could come next, likeliest first."""

    def tidied(before: str) -> str:
        words = everyday_of(language).tidied((*words_of(f"{before} and", language)[:-1], _UNFINISHED))
        return text_of(tuple(word for word in words if word != _UNFINISHED))

    return next_words(text, language, str) or next_words(text, language, tidied)


def understood_words(text: str, language: Language) -> Words:
    """The key words of a text, however little else of it makes sense. Raises `RuleError` for a huge number."""
    everyday = everyday_of(language)
    words = repairs.variants(everyday.tidied(words_of(text, language)[:MOST_WORDS]), language)[0].words
    return tuple(" ".join(key_words(words, everyday)).replace("_", " ").split())

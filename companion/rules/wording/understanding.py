"""From a text to its formula, or to an error with the meanings to offer."""

from companion.rules.english.interpretations import constant_verdict, question
from companion.rules.english.parsing import MAX_CHARACTERS, next_words
from companion.rules.english.phrases import Language
from companion.rules.english.tokens import tokenise
from companion.rules.errors import AmbiguousRuleError, ForbiddenRuleError, RuleError
from companion.rules.logic import Formula
from companion.rules.wording import offers, repairs
from companion.rules.wording.as_typed import AsTyped, absent_trait, as_typed
from companion.rules.wording.attempts import Attempts
from companion.rules.wording.content import RELATION, Content
from companion.rules.wording.everyday import everyday_of, text_of, words_of
from companion.rules.wording.gist import key_words, try_gist
from companion.rules.wording.oddities import has_idle_part, is_absurd
from companion.rules.wording.own_words import has_own_words, spelt_out
from companion.rules.wording.patterns import Words, symbols_of

#: A longer text is tidied, but its meaning is not guessed at.
MOST_WORDS = 70
#: How much more than the likeliest a way to mend a text may cost, for an offer to be true to it.
_NEARLY_AS_LIKELY = 0.35
#: Stands for what has yet to be typed, so that nothing is tidied away for coming last.
_UNFINISHED = "…"


def understand(text: str, language: Language, guess: bool) -> tuple[Formula, int]:
    """A rule's formula, and how many words it defines. Raises `RuleError` unless the meaning is certain."""
    taken = as_typed(text, language)
    if not taken.senses:
        raise _not_understood(text, taken, language, guess)
    if taken.unlikely:
        raise _not_likely(taken, language, guess)
    if len(taken.senses) == 1:
        return taken.senses[0].formula, max(taken.typed.definitions, taken.tidied.definitions)
    playable = [sense for sense in taken.senses if not absent_trait(sense.formula, language)]
    if not playable:
        raise _not_in_play(absent_trait(taken.senses[0].formula, language))
    playable.sort(key=lambda sense: (is_absurd(sense.formula), constant_verdict(sense.formula, language) is not None))
    # An absurd sense is shown only where the question would otherwise have one answer.
    shown = [sense for rank, sense in enumerate(playable) if rank < 2 or not is_absurd(sense.formula)]
    meanings = taken.tidied.meanings or taken.typed.meanings
    asked = language.reworded(question(meanings if len(meanings) >= len(taken.senses) else ())) or question(())
    if not (readings := offers.readings(shown, language)):
        asked = "That can be read in more than one way; say it in shorter sentences."
    raise AmbiguousRuleError(_did_you_mean(1) if len(readings) == 1 else asked, readings=readings)


def _not_in_play(colour: str | None) -> RuleError:
    return RuleError(f"The set in play has no {colour} pieces; use a colour that it has.")


def _guesses(words: Words, forbidden: bool, language: Language) -> Attempts:
    """Tries rewordings. Nothing that is `forbidden` is edited away, though a clause of chat that has it may go."""
    attempts = Attempts(language)
    variants = repairs.variants(words, language) if 0 < len(words) <= MOST_WORDS else []
    if has_own_words(words):
        for variant in variants:
            attempts.offer(variant)
        spelt = spelt_out(words, everyday_of(language), MOST_WORDS)
        attempts.starts = [variant.words for variant in variants[:1]]
        if not spelt or attempts.taken:
            return attempts
        variants = repairs.variants(spelt, language)
    attempts.starts = [variant.words for variant in variants if variant.cost <= variants[0].cost + _NEARLY_AS_LIKELY]
    for variant in () if forbidden else variants:
        if symbols_of(variant.words) <= language.grammar.known_words | {"#"} and not attempts.has_spent(0.3):
            attempts.offer(variant)
    for variant, share in zip(variants, (0.65, 0.75), strict=False):
        if variant is variants[0] or (len(words) < MOST_WORDS / 3 and not attempts.has_spent(0.5)):
            try_gist(variant, attempts, share)
    if not forbidden:
        repairs.try_edits(variants[:2], attempts)
    return attempts


def _not_likely(taken: AsTyped, language: Language, guess: bool) -> RuleError:
    """The error for a text with an odd meaning. That is offered if plain, unless it is absurd and others are not."""
    literal = taken.senses[0]
    senses = offers.best_senses(_guesses(taken.tidy, False, language)) if guess else []
    others = offers.readings([each for each in senses if not has_idle_part(each.formula, language)], language)
    own = () if others and is_absurd(literal.formula) else offers.readings([literal], language)
    readings = tuple(dict.fromkeys((*others[: offers.MOST_OFFERS - len(own)], *own)))
    if not readings:
        return RuleError(_plainer(language))
    return RuleError(_did_you_mean(len(readings)), readings=readings, suggestion=readings[0])


def _plainer(language: Language) -> str:
    return f"Those words do not fit together; try a plainer form, such as “{language.examples[1]}”."


def _did_you_mean(count: int) -> str:
    return f"That is not quite clear; did you mean {'one of these' if count > 1 else 'this'}?"


def _not_understood(text: str, taken: AsTyped, language: Language, guess: bool) -> RuleError:
    """The error for a text that the grammar does not take, with what it may have meant."""
    refusal = language.off_limits(tokenise(text_of(taken.tidy), language.lexicon), max(taken.tidied.furthest - 2, 0))
    forbidden = isinstance(refusal, ForbiddenRuleError)
    attempts = _guesses(taken.tidy, forbidden, language) if guess else Attempts(language)
    senses = offers.best_senses(attempts)
    readings = offers.readings(senses, language)
    senses = senses if readings else []
    formulas = (meaning.formula for _, parsed in attempts.taken.values() for meaning in parsed.meanings)
    error = _complaint(text, taken, language)
    if refusal and not (forbidden and senses):
        # Its place is in the tidy words, so it is found again in the text.
        placed = language.off_limits(tokenise(text, language.lexicon), max(taken.typed.furthest - 2, 0))
        error = placed if placed and placed.args == refusal.args else type(refusal)(str(refusal))
    elif senses and not (taken.typed.advice or taken.tidied.advice):
        error = RuleError(_did_you_mean(len(readings)), position=error.position, completions=error.completions)
    elif not senses and (colour := next(filter(None, (absent_trait(each, language) for each in formulas)), None)):
        error = _not_in_play(colour)
    error.readings = readings
    if senses:
        error.suggestion = offers.correction(taken.tidy, senses[0], attempts) or error.readings[0]
    return error


def _complaint(text: str, taken: AsTyped, language: Language) -> RuleError:
    """Says where the text went wrong: at the first word that nothing knows, or else where the parser stopped."""
    typed, tidy, tidied = taken.typed, taken.tidy, taken.tidied
    if tidied.senseless or typed.senseless:
        return RuleError(tidied.advice or typed.advice or _plainer(language))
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


def understood_words(text: str, language: Language, guess: bool) -> Words:
    """A text's key words. It has none if it is past a limit."""
    everyday = everyday_of(language)
    try:
        words = everyday.tidied(words_of(text[:MAX_CHARACTERS], language)[:MOST_WORDS])
    except RuleError:
        return ()
    if not guess:
        return key_words(words, everyday)
    words = repairs.variants(words, language)[0].words
    keys = key_words(words, everyday)
    if RELATION in Content.stated(words, language).essential - Content.of(words, language).essential:
        # The language lacks the relation, so its commonest one holds the place.
        return (*(key for key in keys if key != "is"), *everyday.lists.words("commonest_relation"))
    return keys

import random

import pytest

from companion.rules import AmbiguousRuleError, ForbiddenRuleError, RuleError, completions, parse_rule
from companion.rules.english.interpretations import agree_on_probes
from companion.rules.logic import Join
from companion.rules.pyramids.english import PyramidEnglish
from companion.rules.vocabularies import vocabulary_of
from companion.rules.wording.as_typed import as_typed
from koan.errors import InputError
from koan.stash import ARCADE, CLASSIC
from tests.rules.samples import reference_koans, wordings


def refusal(text):
    with pytest.raises(RuleError) as caught:
        parse_rule(text)
    return caught.value


def test_a_bare_count_asks_exactly_or_at_least():
    error = refusal("two smalls")
    assert isinstance(error, AmbiguousRuleError) and isinstance(error, InputError)
    assert str(error) == "Exactly two, or at least two?"
    assert error.readings == ("There are exactly 2 small pieces.", "There are at least 2 small pieces.")


def test_meanings_that_differ_only_on_large_koans_are_kept_apart():
    chain = parse_rule("a red touches a blue that touches a green")
    large = parse_rule("there are at least 2 reds and at least 2 blues and at least 2 greens")
    assert not agree_on_probes(chain.formula, Join("or", (chain.formula, large.formula)), chain.vocabulary.language)


def test_a_bare_count_too_large_for_the_probe_koans_is_still_asked():
    assert len(refusal("a red or fourteen blues").readings) == 2


@pytest.mark.parametrize(
    ("text", "place", "suggestion"),
    [
        ("a red tuches a bleu", "tuches", "a red touches a blue"),
        ("a red points a blue", "a blue", "a red points at a blue"),
        ("there are at least 3 colurs", "colurs", "there are at least 3 colours"),
        ("a red points at", "", "a red points at a piece"),
        ("xqzzy plugh", "xqzzy", None),
    ],
)
def test_a_rule_that_does_not_parse_gets_its_place_and_a_suggestion(text, place, suggestion):
    error = refusal(text)
    assert error.position == (text.index(place) if place else len(text))
    assert error.suggestion == suggestion


def test_the_error_offers_words_that_fit_at_the_place():
    assert "at" in refusal("a red points a blue").completions


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("it points north", "compass directions"),
        ("a red is nearest the window", "compass directions or places"),
        ("it was built by the tallest player", "players"),
        ("a piece points at the master", "players"),
        ("it was built before noon", "time"),
        ("it has more reds than the previous koan", "other koans"),
        ("a piece touches a stone", "stones"),
    ],
)
def test_a_rule_about_more_than_the_koan_is_refused_with_the_reason(text, reason):
    error = refusal(text)
    assert isinstance(error, ForbiddenRuleError) and reason in str(error)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Type a rule"),
        (" ... ", "Type a rule"),
        ("no reds " * 126, "at most 1,000 characters"),
        ("(" * 13 + "no reds" + ")" * 13, "at most 12 pairs of brackets"),
        ("a red touches " + "a piece that touches " * 6 + "a blue", "at most 6 descriptions"),
        (" and ".join(["a red or a blue"] * 12), "too many ways"),
        ("at least 99999 reds", "whole numbers up to 2000"),
        ("at least 1.5 reds", "whole numbers"),
        ("a piece points at itself", "No piece touches or points at itself"),
        ("the pieces form a circle", "no words for shapes"),
        ("__import__('os').system('true')", "no word"),
    ],
)
def test_limits_and_nonsense_get_a_clear_sentence(text, message):
    assert message in str(refusal(text))


def test_an_unknown_word_is_never_skipped_without_asking():
    rng = random.Random(1)
    for text, _ in rng.sample(wordings(), 20):
        words = text.split()
        words.insert(rng.randrange(len(words) + 1), "zorp")
        assert not isinstance(refusal(" ".join(words)), AmbiguousRuleError)


def mangled(rng, texts, vocabulary):
    words = rng.choice(texts).split()
    for _ in range(rng.randint(1, 3)):
        at, move = rng.randrange(len(words) + 1), rng.random()
        if move < 0.3:
            words[at : at + 1] = [rng.choice(vocabulary)]
        elif move < 0.5:
            words[at:at] = [rng.choice([*vocabulary, *"()[],;:-/'\"#0²½٣\0\ud800💥"])]
        elif move < 0.7:
            del words[at : at + 1]
        else:
            other = rng.choice(texts).split()
            words[at:] = other[rng.randrange(len(other)) :]
    return " ".join(words)


def test_mangled_rules_are_refused_or_understood_and_read_back():
    rng, understood = random.Random(2), 0
    texts, vocabulary = [text for text, _ in wordings()], sorted(PyramidEnglish.grammar.known_words)
    for count in range(600):
        text = mangled(rng, texts, vocabulary)
        try:
            # Guessing at a meaning is slow, so only some are guessed at.
            if count % 20 and not as_typed(text, vocabulary_of(CLASSIC).language).senses:
                continue
            rule = parse_rule(text)
        except RuleError as error:
            assert error.position is None or 0 <= error.position <= len(text)
            assert all(map(parse_rule, error.readings))
            continue
        understood += 1
        assert parse_rule(rule.reading) == rule, text
        assert all(rule.explain(koan).verdict == rule.holds(koan) for koan in reference_koans()[:3])
    assert understood > 10


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("", "every"),
        ("a red ", "a red touches"),
        ("a red poi", "a red points"),
        ("a red points ", "a red points at"),
        ("Master, I think a koan is white if a red block ", "Master, I think a koan is white if a red block touches"),
        ("Every pyr", "Every pyramid"),
        ("a spire is a red stack; there is no ", "a spire is a red stack; there is no piece"),
    ],
)
def test_completions_are_the_whole_text_with_one_more_word(text, offered):
    assert offered in completions(text)


def test_completions_offer_only_colours_in_play_and_nothing_after_nonsense():
    assert completions("there is a pur") == ()
    assert "there is a purple" in completions("there is a pur", ARCADE)
    assert completions("zorp zorp ") == completions("(" * 2000) == ()

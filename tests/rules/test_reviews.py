"""Reviewing, rating, generating and dealing rules."""

import random
from itertools import islice

import pytest

from companion.rules import Level, builtin_deck, deal, difficulty, generate, parse_rule, read_deck, review, sample_deck
from companion.rules.levels import is_lopsided
from companion.rules.openings import MOST_TRIED, koans_to_try
from companion.rules.pyramids.building import can_stand
from koan.errors import InputError
from koan.stash import ARCADE, CLASSIC, Stash, pieces_used
from koan.words import Colour
from tests.rules.samples import no_hurry


def reviewed(text, stash=CLASSIC, seconds_left=no_hurry):
    return review(parse_rule(text, stash), seconds_left=seconds_left, rng=random.Random(0))


@pytest.mark.parametrize(
    ("text", "stash", "start"),
    [
        ("there is a purple", CLASSIC, "No koan that this set can make"),
        ("at least 16 reds", CLASSIC, "No koan that this set can make"),
        ("at least 4 small reds", ARCADE, "No koan that this set can make"),
        ("something touches the table", CLASSIC, "Every koan that this set can make"),
        ("at least as many pips as pieces", CLASSIC, "Every koan that this set can make"),
        ("a large is inside a small", CLASSIC, "No koan that this set can make"),
    ],
)
def test_a_rule_that_is_always_or_never_true_is_refused(text, stash, start):
    assert reviewed(text, stash).refusal.startswith(start)


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("there is a red", []),
        ("there is a tree", ["lopsided: nearly every koan will be black"]),
        ("a red, a flat and no large", ["3 clauses"]),
        ("a spire is an upright stack; a spire and a red", ["3 clauses, counting its definitions"]),
        ("a prime number of pips", ["number theory"]),
        ("at least 5 pieces", ["No opening pair"]),
        ("every piece is weird", ["No white koan was found", "lopsided"]),
    ],
)
def test_warnings(text, warned):
    found = reviewed(text)
    assert found.refusal is None and len(found.warnings) == len(warned)
    assert all(words in warning for words, warning in zip(warned, found.warnings, strict=True))


@pytest.mark.parametrize("text", ["at least 5 stacks", "exactly 3 trees"])
def test_a_rule_that_needs_a_large_koan_is_playable(text):
    found, rule = reviewed(text), parse_rule(text)
    assert found.refusal is None
    assert rule.holds(found.white[0]) and can_stand(found.white[0]) and not rule.holds(found.black[0])


def test_a_rule_is_not_refused_for_lack_of_time():
    found = reviewed("a large is inside a small", seconds_left=lambda: 0.0)
    assert found.refusal is None and any("No white koan was found" in each for each in found.warnings)


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("there is a red", Level.EASY),
        ("exactly two flats", Level.EASY),
        ("a red and no blue", Level.MEDIUM),
        ("a red points at a blue", Level.MEDIUM),
        ("a red, a flat and no large", Level.HARD),
        ("a prime number of pips", Level.HARD),
        ("more reds than blues", Level.VERY_HARD),
        ("most pieces are flat", Level.VERY_HARD),
    ],
)
def test_difficulty(text, level):
    assert difficulty(parse_rule(text)) is level


def test_every_rule_of_the_deck_has_an_opening_and_sits_under_its_level(monkeypatch):
    koans = list(islice(koans_to_try(CLASSIC, random.Random(0)), MOST_TRIED))
    monkeypatch.setattr("companion.rules.reviews.koans_to_try", lambda *_: koans)
    deck = builtin_deck()
    assert len(deck.rules) >= 60 and all(len(deck.at(level)) >= 10 for level in Level)
    assert list(deck.rules) == [rule for level in Level for rule in deck.at(level)]
    for rule in deck.rules:
        found = review(rule, seconds_left=no_hurry, rng=random.Random(rule.text))
        assert not is_lopsided(rule), rule.text
        assert all(map(rule.holds, found.white)) and not any(map(rule.holds, found.black))
        assert {*map(rule.holds, found.opening)} == {True, False}
        assert found.openers == (found.opening if len(found.opening) == 2 else None)
        assert all(len(koan) <= 4 and can_stand(koan) for koan in found.opening)
        assert not pieces_used(found.opening[:MOST_TRIED]) - CLASSIC.free()
        assert not any("No opening pair" in each for each in found.warnings)


def test_the_deck_takes_the_colours_of_the_set():
    texts = " ".join(rule.text for rule in builtin_deck(Stash((Colour.RED, Colour.PURPLE, Colour.CYAN))).rules)
    assert all(colour in texts for colour in ("red", "purple", "cyan"))
    assert not any(colour in texts for colour in ("yellow", "green", "blue"))


def test_dealing_avoids_played_rules_until_they_run_out():
    deck, rng = read_deck("no reds\nno blues\nmore reds than blues"), random.Random(0)
    first, second = deck.at(Level.EASY)
    assert {deal(deck, Level.EASY, rng, [first]) for _ in range(9)} == {second}
    assert deal(deck, Level.EASY, rng, [first, second]) in (first, second)
    with pytest.raises(InputError, match="no hard rule; choose from easy, very hard"):
        deal(deck, Level.HARD, rng)


@pytest.mark.parametrize("level", Level)
def test_the_generator_makes_varied_balanced_rules_of_a_level(level):
    rules = [generate(level, random.Random(seed)) for seed in range(10)]
    assert len(set(rules)) >= 8 and generate(level, random.Random(0)) == rules[0]
    assert all(difficulty(rule) is level and not is_lopsided(rule) and parse_rule(rule.text) == rule for rule in rules)


DECK = "# Tuesday club\n1. no reds\n\n- There’s a blue, and it’s flat\n# of reds is odd\n3-5 pieces\n"


@pytest.mark.parametrize(
    "content",
    [
        DECK,
        DECK.encode("utf-8-sig"),
        DECK.replace("\n", "\r\n").encode("cp1252"),
        DECK.replace("\n", "\r").encode("utf-16"),
        DECK.encode("utf-16-le"),
        "```\nRules:\n\uf0b7\tno reds\n(2) a flat blue\n# of reds is odd\n#pieces >= 3 and #pieces <= 5\n```",
        'sep=;\nWeek 1\nLevel;Rule\neasy;no reds\n;"a flat\nblue";x\nhard;# of reds is odd\n2;3-5 pieces\nend',
        "| Rule | Notes |\n|---|---|\n| no reds | |\n| a flat blue | new |\n| # of reds is odd | |\n| 3-5 pieces | |",
        'no reds\n"a flat\nblue"\n# of reds is odd\n3-5 pieces',
        "no reds,,\n\"There's a blue, and it's flat\",,\n,,\n# of reds is odd;\n3-5 pieces\nNO REDS",
    ],
)
def test_a_deck_is_read_however_it_was_saved(content):
    deck = read_deck(content)
    expected = ("no reds", "a flat blue", "an odd number of reds", "between 3 and 5 pieces")
    assert (deck.rules, deck.problems) == (tuple(map(parse_rule, expected)), ())


def test_a_deck_names_the_lines_that_it_left_out():
    deck = read_deck("no reds\ntwo smalls\n\nthere is a purple\nit points north")
    assert len(deck.rules) == 1
    assert [problem[:24] for problem in deck.problems] == [
        "Line 2: Exactly two, or ",
        "Line 4: The set in play ",
        "Line 5: A rule may not u",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no usable rule"),
        (b"PK\x03\x04\0\0\x08", "not plain text"),
        (b"{\\rtf1\\ansi\nno reds\\\n}", "a document"),
        (b"no reds\n" * 2001, "at most 2,000 rules"),
    ],
    ids=["empty", "zip", "rtf", "long"],
)
def test_an_unusable_deck_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_deck(content)


def test_a_long_deck_is_read_only_until_it_has_a_rule_of_the_level(monkeypatch):
    monkeypatch.setattr("companion.rules.decks.SAMPLE", 5)
    content = "".join(f"at least {n} reds\n" for n in range(2, 40)) + "more reds than blues\n"

    def sample(content, level, avoid=(), seconds_left=no_hurry):
        return sample_deck(content, CLASSIC, level, random.Random(0), avoid, seconds_left=seconds_left)

    first = sample(content, Level.EASY)
    assert len(first.at(Level.EASY)) == 5
    assert len(sample(content, Level.EASY, first.rules).at(Level.EASY)) == 6
    assert sample(content, Level.VERY_HARD).at(Level.VERY_HARD) == (parse_rule("more reds than blues"),)
    with pytest.raises(InputError, match="among the 1 of that deck’s 39 lines"):
        sample(content, Level.HARD, seconds_left=lambda: 0)
    short = "two smalls\nno reds\nno blues\nit points north"
    assert sample(short, Level.EASY) == read_deck(short)

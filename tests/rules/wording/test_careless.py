"""Wordings as newcomers put them are taken, or offered, and never misread."""

import re
from pathlib import Path

import pytest

from companion.rules import AmbiguousRuleError, ForbiddenRuleError, RuleError, parse_rule
from companion.rules.vocabularies import vocabulary_of
from companion.rules.wording.everyday import everyday_of
from companion.rules.wording.oddities import has_clash
from koan.graphs import GRAPHS
from koan.stash import ARCADE, CLASSIC, Stash
from koan.words import Colour

FILES = {"careless.txt": CLASSIC, "afterthoughts.txt": CLASSIC, "careless_graphs.txt": GRAPHS}
BIGGEST_BELOW = (
    "there is no stack X such that (a piece that belongs to X is larger than a piece that is at the bottom of X)"
)


def cases(*marks):
    lines = [(line, stash) for name, stash in FILES.items() for line in lines_of(name)]
    split = [(*re.split(r" ([=~!]>) ", line), stash) for line, stash in lines]
    return [pytest.param(text, meaning, stash, id=text) for text, mark, meaning, stash in split if mark in marks]


def lines_of(name):
    return (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()[2:]


def verdicts(text, stash=CLASSIC):
    rule = parse_rule(text, stash, guess=False)
    return [rule.truth(world, {}) for world in rule.vocabulary.language.probes]


def refusal(text, stash=CLASSIC, guess=True):
    with pytest.raises(RuleError) as caught:
        parse_rule(text, stash, guess=guess)
    return caught.value


@pytest.mark.parametrize(("text", "meaning", "stash"), cases("=>"))
def test_chat_and_everyday_words_are_taken_as_typed(text, meaning, stash):
    assert verdicts(text, stash) == verdicts(meaning, stash)


def test_what_must_be_mended_or_guessed_is_never_taken_without_a_tap():
    for text, _, stash in (case.values for case in cases("~>", "!>")):
        refusal(text, stash, guess=False)


# Guessing is slow. benchmarks/wordings.py tries them all.
@pytest.mark.parametrize(("text", "meaning", "stash"), cases("~>")[::3])
def test_the_meaning_is_among_three_offers(text, meaning, stash):
    offers = refusal(text, stash).readings
    assert len(offers) <= 3
    assert verdicts(meaning, stash) in [verdicts(offer, stash) for offer in offers]
    assert not any("(if any)" in offer for offer in offers)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("A red and yellow piece are touching", "a red touches a yellow"),
        ("one red and one blue are touching", "a red touches a blue"),
        ("pieces are flat if they are red", "every red is flat"),
        ("if the pieces are red they must be flat", "every red is flat"),
        ("pieces are small iff they are yellow", "every small is yellow and every yellow is small"),
        ("at least three colors including yellow", "at least 3 colours and a yellow"),
        ("it has a red touching a green, and nothing else", "a red touches a green, and exactly 2 pieces"),
        ("exactly half of the pips are on green pieces", "exactly half of the pips are green"),
        ("you need a yellow red and blue colored piece", "a yellow, a red and a blue"),
        ("every yellow is lying down, not upright and standing", "every yellow is flat"),
        ("one of the reds is flat", "a flat red"),
        ("A stack cannot be all one size", "every stack has at least 2 sizes"),
        ("koans without a red are good", "no reds"),
        ("if two pieces touch, it fails", "no pieces touch"),
        ("a cone is a red stack; AKHTBN if there is a cone", "there is a red stack"),
        ("grounded pieces total exactly 4 pips; ignore anything ungrounded", "exactly 4 grounded pips"),
        ("no reds unless they are flat", "every red is flat"),
        ("no green unless its big", "every green is large"),
        ("there must not be a red if it is small", "no small reds"),
        ("some stack including a red", "some stack has a red"),
        ("when some colour has exactly 4 pips black", "no colour has exactly 4 pips"),
        ("white if it has a red, black when it does not", "a red"),
        ("the number of pieces that stand up is odd", "an odd number of uprights"),
        ("a tower where the colours arent all the same", "some stack has at least 2 colours"),
        ("a stack where the sizes are all the same", "some stack has exactly one size"),
        ("the colours are not all the same", "at least 2 colours"),
        ("all the sizes are different", "no 2 pieces are the same size"),
        ("a piece of any colour but red", "a non-red piece"),
        ("no colour but red", "every piece is red"),
        ("a stack has all the reds", "there is a stack X such that (every red belongs to X)"),
        ("my first guess was a red. New guess: a blue", "a blue"),
        ("Using a stone. No larges, sorry if this is dumb", "no larges"),
        ("Define a drone as an ungrounded small. It has a drone and a medium", "an ungrounded small and a medium"),
        ("let's call a flat red a sleeper. no sleepers", "no flat reds"),
        ("by tall I mean a stack of at least 3 pieces. there is a tall", "some stack has at least 3 pieces"),
        ("no reds unless it has a blue", "no reds, or a blue"),
        ("if there is a red block, there is a blue block", "no reds, or a blue"),
    ],
)
def test_a_wording_that_invites_a_misreading_is_read_rightly(text, meaning):
    assert verdicts(text) == verdicts(meaning)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("one or more of red and green", "a red and a green"),
        ("same color ones lying down", "all the same colour, and all flat"),
        ("a yellow and a red that is not touching", "a yellow and a red are not touching"),
        ("a red and a blue standing", "an upright red and an upright blue"),
        ("blue and red have to touch", "a blue touches a red"),
        ("equal sized cones", "all the same size"),
        ("small and blue", "a small blue"),
        ("its a big one", "a large"),
        ("its a tower", "there is a stack"),
        ("a big tower", "some stack has at least 3 pieces"),
        ("a tower with different colours", "some stack has at least 2 colours"),
        ("anything except yellow", "no yellows"),
        ("red not blue", "a red, and no blues"),
        ("no red and blue together", "no reds, or no blues"),
        ("a blue and a red but they cant touch", "a blue, a red, and no blue touches a red"),
        ("it fails if there is a red. it needs a blue", "no reds, and a blue"),
        ("not all red or all blue", "a non-red piece, and a non-blue piece"),
        ("it doesn't have red and blue", "no reds, and no blues"),
        ("both big and small reds", "a large red, and a small red"),
        ("has a stack w/ no repeated colour", "there is a stack in which no colour appears at least twice"),
        ("in every stack, no piece is larger than the bottom piece", BIGGEST_BELOW),
        ("every stack has the biggest one at the bottom", BIGGEST_BELOW),
        ("red implies flat", "every red is flat"),
        ("every colour but red", "a yellow, a green, a blue, and no reds"),
        ("a red not touching anything but a blue", "some red touches no non-blue piece"),
        ("the reds are the biggest", "all the largest pieces are red"),
        ("at least 3 high", "some stack has at least 3 pieces"),
        ("nothing bigger than medium", "no larges"),
        ("any 2 pieces touch", "some pieces touch"),
        ("only one red, the rest blue", "exactly one red, and every piece is red or blue"),
    ],
)
def test_a_wording_with_a_second_sense_is_questioned_with_the_likelier_among_the_offers(text, meaning):
    error = refusal(text)
    assert isinstance(error, AmbiguousRuleError)
    assert verdicts(meaning) in map(verdicts, error.readings)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("its all one big tower with nothing left over", "all the pieces are in one stack"),
        ("a tower and nothing left over", "all the pieces are in one stack"),
        ("Two or more colours (not monochrome)", "at least 2 colours"),
        ("all stacks", "every piece is in a stack"),
    ],
)
def test_loose_words_with_an_odd_meaning_need_a_tap(text, meaning):
    assert refusal(text, guess=False).readings
    assert verdicts(meaning) in map(verdicts, refusal(text).readings)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a red, I mean a blue", "a blue"),
        ("two reds, sorry, at least three reds", "at least 3 reds"),
        ("maybe a red, maybe a blue", "a red or a blue"),
        ("it works if there is a red. it works if there is a blue", "a red or a blue"),
        ("only red and small pieces", "every piece is red and small"),
        ("a red is kinda upright", "a weird red"),
        ("!red", "no reds"),
        ("there is a stack; lid is a red", "a stack, and a red"),
        ("all reds are flat, no blues is fine", "every red is flat"),
    ],
)
def test_a_small_word_that_carries_meaning_is_not_passed_over(text, meaning):
    assert verdicts(meaning) in map(verdicts, refusal(text).readings)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("warm means red or yellow. needs moar than 2 warm ones", "at least 3 pieces are red or yellow"),
        ("a piece is lonely if it touches nothing. theres a lonly red", "some red touches no piece"),
        ("a spire is a stack of only uprite pieces; theres gotta be a spire", "some stack has only upright pieces"),
        (
            'call red/yellow "warm" and blue/green "cool". more warm pieces than cool ones',
            "the number of pieces that are red or yellow is more than the number of pieces that are blue or green",
        ),
    ],
)
def test_no_offer_takes_a_definition_for_a_condition(text, meaning):
    assert [verdicts(offer) for offer in refusal(text).readings] == [verdicts(meaning)]


@pytest.mark.parametrize("text", ["no pieces", "there is a flat upright piece", "it has a red and it has no red"])
def test_explicit_words_may_say_what_no_koan_follows(text):
    assert not any(verdicts(text))


@pytest.mark.parametrize("text", ["exactly one queen, pawns and drones ad lib", "a red and the rest blue"])
def test_no_offer_has_traits_that_clash(text):
    offers = refusal(text).readings
    assert offers and not any(has_clash(parse_rule(offer).formula) for offer in offers)


@pytest.mark.parametrize(
    ("text", "offer"),
    [
        ("all the wugs are the same colour", "All the pieces are the same colour."),
        ("every red zib is flat", "Every red piece is flat."),
        ("a zib points at a zib of the same size", "At least one piece points at a piece of the same size."),
        ("no smal bloks", "There is no small piece."),
    ],
)
def test_the_best_offer_is_first_and_in_plain_english(text, offer):
    assert refusal(text).readings[0] == offer


@pytest.mark.parametrize(
    "text",
    [
        "a red is near a blue",
        "a red frobbles a blue",
        "the reds are close to the blues",
        "a red is 2 cm from a blue",
        "a red behind a blue",
        "a red likes blues",
    ],
)
def test_a_relation_that_the_language_lacks_is_not_left_out_of_an_offer(text):
    assert not refusal(text).readings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("no reds and no grens neither", ("red", "green")),
        ("a big yelow or a small blue, either will do", ("large", "yellow", "small", "blue")),
        ("at least 2 seperate towers", ("stack", "2")),
        ("a lg red or a sm blue is present", ("large", "red", "small", "blue")),
        ("must be a tilty yellow one somewhere", ("weird", "yellow")),
        ("no biggish ylw ones", ("no", "large", "yellow")),
        ("the amount of reds and the amount of greens cant be eqal", ("not", "red", "green")),
        ("nothing is sitting or leaning on the blue ones", ("no piece", "blue")),
        ("Koan 14 killed my last idea so: a flat that isnt pointing at any piece", ("flat", "points")),
        ("there is a shiny red", ("red", "at least one")),
        ("yelow ones arnt allowed to stand up", ("yellow", "upright", "no")),
    ],
)
def test_every_offer_keeps_the_words_that_matter(text, words):
    offers = refusal(text).readings
    assert offers and all(word in offer.lower() for offer in offers for word in words)


@pytest.mark.parametrize(
    "text",
    [
        "reds only touch reds",
        "it has two identical pieces",
        "red is the most common colour",
        "a red and a blue never touch",
        "there is a red and blue stack",
        "the tallest stack has a blue on top",
        "its a green touching a red",
        "just a red and a blue",
    ],
)
def test_a_question_does_not_name_pieces_with_letters(text):
    offers = refusal(text).readings
    assert offers and not re.search(r"\bX\b|such that", " ".join(offers))


def test_an_offer_never_names_a_colour_that_is_not_in_play():
    assert refusal("there is a purpel one", ARCADE).readings[0] == "There is at least one purple piece."
    no_blue = Stash((Colour.RED, Colour.GREEN), 5)
    for text in ("there is a bleu one", "two blues", "a navy piece", "a blue zib"):
        assert "blue" not in " ".join(refusal(text, no_blue).readings)
    assert "has no blue pieces" in str(refusal("two blues", no_blue))


def test_white_is_a_colour_only_where_it_is_in_play():
    text = "if there is a large it is white"
    assert verdicts(text) == verdicts("a large")
    assert isinstance(refusal(text, ARCADE), AmbiguousRuleError)


def test_what_is_forbidden_is_not_edited_away():
    error = refusal("a red zib points north")
    assert isinstance(error, ForbiddenRuleError) and not error.readings


@pytest.mark.parametrize("stash", [CLASSIC, GRAPHS])
def test_every_slot_in_the_data_is_filled_by_its_pattern(stash):
    everyday = everyday_of(vocabulary_of(stash).language)
    for rewrite in everyday.table(*everyday.table_names):
        slots = {slot for each in rewrite.replacements for slot in re.findall(r"<(\w+)", each)}
        assert slots <= {*re.findall(r"<(\w+)>", rewrite.pattern.source)}, rewrite.pattern.source


def test_a_comma_before_the_first_clause_starts_no_waiver():
    assert refusal("maybe like, a big one standing up and a small one lying down, plus whatever else").readings

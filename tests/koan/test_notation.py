import re
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from koan.core import Koan, Piece, Relation
from koan.errors import ImpossibleKoanError, InputError
from koan.geometry.claims import Grounded, Related, overruled
from koan.notation import MAX_CHARACTERS, NotationError, koan_notation, parse_koan
from koan.posing.layout import without_poses
from koan.serial import MAX_PIECES
from koan.words import Colour, Orientation, Size


def facts(text):
    return parse_koan(text, posed=False)


def test_a_koan_with_one_of_everything():
    red, blue, green, yellow = Colour.RED, Colour.BLUE, Colour.GREEN, Colour.YELLOW
    weird, flat, of = Orientation.WEIRD, Orientation.FLAT, frozenset
    assert facts("r1/b3/g1^y2, flat r3, b2 leans on 5; 5 points at 1, 2 touches 5").pieces == (
        Piece(red, Size.SMALL, inside=of({1}), points_at=of({1, 2, 3})),
        Piece(blue, Size.LARGE, points_at=of({2, 3}), touches=of({2, 4})),
        Piece(green, Size.SMALL, grounded=False, stacked_on=1, rests_on=of({1}), points_at=of({3}), touches=of({1, 3})),
        Piece(yellow, Size.MEDIUM, weird, grounded=False, rests_on=of({2}), touches=of({2})),
        Piece(red, Size.LARGE, flat, points_at=of({0, 1}), touches=of({1, 5})),
        Piece(blue, Size.MEDIUM, weird, rests_on=of({4}), touches=of({4})),
    )


@pytest.mark.parametrize(
    "text",
    [
        "r1",
        "orange1, purple2, cyan3, clear1, black2, white3",
        "g3/y2/r1",
        "r1 on y2 on g3",
        "r1/y2/g3",
        "g3 over y2 over r1",
        "flat r1/r1, flat b3",
        "r3^b1",
        "b1 hooked on r3",
        "flat r3, flat y3, b2 leans on 1 2",
        "flat r2, flat g2, b3 bridges 1 2",
        "r2, g2, flat b3 bridges 1 2",
        "r2, g2, b3 rests on 1 2",
        "flat r3, upright b1 rests on 1",
        "r3, g3, b3 leans with 1 2",
        "r3 leans on 2, g3 leans on 3, b3 leans on 1",
        "r3, g3 leans with 1, b1 bridges 1 2",
        "g3, r1, y2; 3 on 1",
        "flat r1, b3, g2; 1 touches 2 3, 1 points at 2 3",
        "r1, b3 but 1 points at 2",
        "flat r1 but 1 weird, 1 not grounded",
        "r1, b1 but 1 touches 2 one way",
        "r3/b3 but 1 not touches 2, 2 not rests on 1",
    ],
)
def test_these_are_written_just_as_they_are_typed(text):
    assert koan_notation(facts(text)) == text


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("  R1 ;\tG2\n", "r1, g2"),
        ("Small Red, blue large, red2, o1, p2, w3", "r1, b3, r2, orange1, purple2, white3"),
        ("large flat green, upright y1, b2 flat", "flat g3, y1, flat b2"),
        ("r1 / r1 flat", "flat r1/r1"),
        ("r1 in y2 inside g3", "r1/y2/g3"),
        ("g3 under y2", "g3/y2"),
        ("r1 stacked on b3", "r1 on b3"),
        ("weird r1 hooks b3", "r1 hooked on b3"),
        ("b2 leaning on flat r3", "b2 leans on 2, flat r3"),
        ("flat r1 pointing at b3 touching g2", "flat r1, b3, g2; 2 touches 3, 1 points at 2"),
        ("flat r1 points 2 touches 3, b3, g2", "flat r1, b3, g2; 1 touches 3, 1 points at 2"),
        ("r1 leans on b1 leans on 1", "r1, b1 leans with 1"),
        ("r1 leans with g2 leans with b3", "r1, g2, b3 leans with 1 2"),
        ("g3 caps flat r1", "g3 leans on 2, flat r1; 2 points at 1"),
        ("b2 cocked against r3", "b2 leans on 2, r3"),
        ("r3/b3; 1 touches 2, 1 points at 2", "r3/b3"),
        ("r1, b1, but 1 touches 2", "r1, b1; 1 touches 2"),
    ],
)
def test_other_ways_to_say_it(typed, written):
    assert koan_notation(facts(typed)) == written


def test_pieces_on_one_axis_share_their_ray():
    assert [piece.points_at for piece in facts("flat r1/r1, b3; 1 points at 3")] == [{1, 2}, {2}, set()]


def test_poses_show_what_comes_before_but():
    koan = parse_koan("r1, b3 but 1 touches 2, 2 not grounded")
    assert overruled(koan) == [Related(0, Relation.TOUCHES, 1, True), Grounded(1, False)]


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("", 1, "is empty; write its pieces"),
        ("r4", 1, "'r4' at character 1; a piece is a colour"),
        ("r1, mauve2", 5, "'mauve2' at character 5"),
        ("r1 b2", 4, "put a comma"),
        ("r1 near b2", 4, "'near' at character 4"),
        ("İ, r1", 1, "'İ' at character 1"),
        ("r1,", 4, "stops short after character 3; write a piece"),
        ("r1//b1", 4, "write a piece"),
        ("small", 6, "add a colour"),
        ("red, b1", 4, "add a size"),
        ("r1 touches 2", 12, "no piece 2 (character 12)"),
        ("r1 touches 0", 12, "numbered from 1"),
        ("1 flat", 1, "write one first"),
        ("r1 touches 1", 12, "related to itself"),
        ("1 on r1", 3, "related to itself"),
        ("r1 but r1 flat", 8, "give a piece's number"),
        ("r1 but 1", 9, "state a fact"),
        ("r1, b1 but 1 leans on 2", 14, "state a single fact"),
        ("r1, b1 but 1 inside 2 one way", 23, "Only touching"),
        ("r1 touches " + "9" * 5000, 12, "'99999999999999999999' at character 12"),
        (",".join(["r1"] * (MAX_PIECES + 1)), 1, "at most 120 pieces"),
        (" " * MAX_CHARACTERS + "r1", 1, "at most 300,000 characters"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_text_that_is_not_the_notation(text, column, words):
    with pytest.raises(NotationError, match=re.escape(words)) as caught:
        facts(text)
    assert caught.value.column == column


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("b3 on r1", "stand on the table (character 4); write 'over'"),
        ("b3 in r1", "does not fit wholly inside piece 2 (character 4)"),
        ("weird r1", "Nothing holds piece 1 at a slant (character 1)"),
        ("flat r1/upright b1", "Piece 2 is flat where it is put, not upright"),
        ("r3^flat b1", "Piece 2 is weird where it is put, not flat"),
        ("flat r3^b1", "nothing can hang on its tip (character 8)"),
        ("r3^b1/g1", "would slide off"),
        ("r3/b1, g1 on 1", "already has piece 2 on its tip (character 11)"),
        ("r3, b3, g1 on 1 2", "put in two places"),
        ("r1 on b1 on 1", "hold each other up"),
        ("r1 rests on b1 rests on 1", "Nothing holds piece 1 up"),
        ("r1, g3 caps 1", "Piece 1 is not lying down"),
        ("r1, b1, g3 leans on 1 bridges 2", "put in two places"),
        ("r1/b3, g2 leans on 1", "lean it on the outer piece"),
        ("r1 points at b1", "only at what is over its tip (character 4); rearrange them, or overrule that"),
        ("g3/y2, flat r1 points at 2", "under any piece that is off it"),
        ("flat r1/b1 points at 1", "behind its tip"),
        ("r1/b3 touches 1", "Pieces on one axis"),
        ("r1/b3, g1 touches 1", "inside another cannot touch"),
    ],
)
def test_koans_that_no_one_could_build(text, words):
    with pytest.raises(ImpossibleKoanError, match=re.escape(words)):
        facts(text)


def test_the_reference_koans_round_trip_and_none_needs_but(reference):
    lines = [koan_notation(koan) for koan in reference]
    assert [facts(line) for line in lines] == [without_poses(koan) for koan in reference]
    assert not any(" but " in line for line in lines)
    assert sorted(map(len, lines))[200] < 40


def random_facts(random, count, density):
    def some(index):
        return frozenset(other for other in range(count) if other != index and random.random() < density)

    return Koan(
        tuple(
            Piece(
                random.choice(list(Colour)),
                random.choice(list(Size)),
                random.choice(list(Orientation)),
                random.random() < 0.6,
                random.choice([None, *sorted(some(index))]),
                *(some(index) for _ in range(4)),
            )
            for index in range(count)
        )
    )


def test_any_facts_at_all_round_trip():
    random = Random(1)
    for count, density, _ in product(range(1, 8), (0.1, 0.3, 0.8), range(20)):
        koan = random_facts(random, count, density)
        assert facts(koan_notation(koan)) == koan


def test_real_koans_with_one_fact_changed_round_trip(reference):
    random = Random(2)
    for koan in map(without_poses, reference):
        index, name = random.randrange(len(koan)), random.choice(["orientation", "grounded", "size", *Relation])
        pieces = list(koan)
        pieces[index] = replace(
            pieces[index], **{name: getattr(random_facts(random, len(koan), 0.4).pieces[index], name)}
        )
        assert facts(koan_notation(Koan(tuple(pieces)))) == Koan(tuple(pieces))


def test_the_largest_and_most_tangled_koan_is_within_the_length_limit():
    assert len(koan_notation(random_facts(Random(3), MAX_PIECES, 1.0))) < MAX_CHARACTERS


def test_fuzzed_text_gives_a_koan_that_round_trips_or_one_sentence(reference):
    random, outcomes = Random(4), {NotationError: 0, ImpossibleKoanError: 0, Koan: 0}
    words = "r1 b3 / ^ , ; on in over under leans hooked touches points at flat weird upright but not grounded 1 2 3 0"
    vocabulary = [*words.split(), "one way", "small", "red", "rests on", "\0", "é", "٣", "\n", "'", "\ud800"]
    seeds = [re.findall(r"\w+|\S", koan_notation(koan)) for koan in reference[:150]]
    for _ in range(2500):
        tokens = list(random.choice(seeds))
        for _ in range(random.randint(1, 2)):
            at = random.randrange(len(tokens) + 1)
            tokens[at : at + random.randint(0, 1)] = random.choices(vocabulary, k=random.randint(0, 2))
        try:
            koan = facts(" ".join(tokens))
        except InputError as error:
            outcomes[type(error)] += 1
            assert re.fullmatch(r"[A-Z].*[;:] .*\.", str(error))
            assert str(error).encode()
        else:
            outcomes[Koan] += 1
            assert facts(koan_notation(koan)) == koan
    assert min(outcomes.values()) > 30

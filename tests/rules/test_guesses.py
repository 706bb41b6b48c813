from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from companion.rules import Outcome, Style, parse_rule, settle
from companion.rules.pyramids.building import can_stand, close_calls
from companion.rules.pyramids.search.counterexamples import PyramidSearch
from koan.core import Relation
from koan.geometry import derive
from koan.geometry.claims import Related
from koan.notation import koan_notation, parse_koan
from koan.posing.builders import beside, flat, upright
from koan.reading import Alternative, Reading
from koan.stash import ARCADE, CLASSIC, Stash, pieces_used
from koan.words import Colour, Size
from tests.rules.samples import REFERENCE, no_hurry


def table_of(*koans):
    return [Reading.certain(parse_koan(koan, posed=False)) for koan in koans]


def settled(rule, guess, table=(), stash=CLASSIC, **options):
    rule, guess = parse_rule(rule, stash), parse_rule(guess, stash)
    result = settle(rule, guess, table, **{"seconds_left": no_hurry, **options})
    if example := result.counterexample:
        koan = example.koan
        assert derive(koan.solids) == koan and can_stand(koan) and stash.can_build(koan)
        assert example.follows_rule == rule.holds(koan) != guess.holds(koan)
    return result


@pytest.mark.parametrize("case", REFERENCE["guesses"], ids=lambda case: case["guess"])
def test_reference_guesses(case):
    result = settled(case["rule"], case["guess"], style=Style.SMALLEST)
    if case["same"]:
        assert result.outcome is Outcome.SAME and result.whole_set
    else:
        assert len(result.counterexample.koan) <= case["witness_pieces"]


@pytest.mark.parametrize(
    ("rule", "guess"),
    [
        ("no greens", "there aren't any green pyramids"),
        ("at least 15 reds", "exactly 15 reds"),
        ("no two pieces are the same colour", "the number of colours equals the number of pieces"),
        ("there is a stack", "something is stacked on something"),
        ("a red touches a blue", "a blue touches a red"),
        ("something is inside something", "a piece covers a smaller piece"),
        ("an upright is stacked on something", "an ungrounded upright is stacked on an upright"),
        ("at least 9 pieces are pointed at", "at least 9 pieces are pointed at and some piece points"),
        ("there is a cluster", "some pieces touch"),
        ("at least 15 reds touch a piece", "exactly 15 reds touch a piece"),
        ("an odd number of pieces touch a piece", "an odd number of pieces are connected to a piece"),
        ("the top piece of some stack is red", "a red that is stacked on a piece is stacked under no piece"),
        (
            "there is an odd number of stacks",
            "an odd number of pieces (are stacked on a piece and are stacked under no piece)",
        ),
        (
            "the pip total of the pieces that touch a piece is even",
            "the number of non-medium pieces that touch a piece is even",
        ),
    ],
)
def test_the_same_rule_is_proved_for_the_whole_set(rule, guess):
    result = settled(rule, guess)
    assert (result.outcome, result.up_to, result.whole_set) == (Outcome.SAME, 60, True)


@pytest.mark.parametrize(
    ("rule", "guess", "stash"),
    [
        ("there are exactly 4 stacks", "there are at least 4 stacks", CLASSIC),
        ("there are exactly 2 trees", "there are at least 2 trees", CLASSIC),
        ("there is an odd number of trees", "there is exactly one tree", CLASSIC),
        ("the number of stacks is prime", "the number of stacks is 2 or 3", CLASSIC),
        (
            "there are exactly 8 colours and there is a stack",
            "there are at least 8 colours and there is a stack",
            ARCADE,
        ),
        ("there are exactly 12 stacks", "there are at least 12 stacks", CLASSIC),
        ("exactly 3 stacks have at least 4 pieces", "at least 3 stacks have at least 4 pieces", CLASSIC),
        ("there are exactly 4 nests", "there are at least 4 nests", CLASSIC),
        ("a red touches a blue", "a red touches a blue, and there are at most 30 pieces", CLASSIC),
    ],
)
def test_rules_that_part_only_on_a_large_koan_get_a_counterexample(rule, guess, stash):
    assert settled(rule, guess, stash=stash).outcome is Outcome.DIFFERENT


@pytest.mark.parametrize(
    ("rule", "guess", "pieces"),
    [
        ("at least 2 pieces", "between 2 and 19 pieces", 20),
        ("a red touches a blue", "a red touches a blue, and there are at most 9 pieces", 10),
        ("there is a tree", "a small is above a large", 2),
        ("there is a nest", "a small is inside a medium, and a medium is inside a large", 4),
        ("two pieces point at each other", "two pieces point at each other and they are the same colour", 2),
        ("no piece touches at least 3 pieces", "no piece touches at least 4 pieces", 4),
        ("a piece is partly inside another", "a piece is inside another or there is a stack", 2),
        ("all the highest pieces are red", "all the largest pieces are red", 2),
        ("at most 2 weird pieces", "at most 3 weird pieces", 4),
    ],
)
def test_smallest_counterexamples(rule, guess, pieces):
    assert len(settled(rule, guess).counterexample.koan) == pieces


def test_the_set_in_play_decides_what_is_the_same():
    pair = ("no more than 3 small reds", "at most 4 small reds")
    assert settled(*pair).outcome is Outcome.DIFFERENT
    assert settled(*pair, stash=ARCADE).up_to == 90


def test_a_model_that_cannot_be_built_is_undecided_and_not_a_win():
    assert settled("every piece is weird", "there is a red and no red").outcome is Outcome.UNDECIDED


@pytest.mark.parametrize("seconds", [0.0, -1.0])
def test_running_out_of_time_is_undecided(seconds):
    assert (
        settled("a red touches a blue", "a blue touches a red", seconds_left=lambda: seconds).outcome
        is Outcome.UNDECIDED
    )


def test_a_koan_on_the_table_comes_first():
    table = table_of("flat g1, flat g1, flat g1", "r2, r2", "g3/y2/r1", "g2")
    result = settled("an odd number of green pieces", "it has a small piece", table)
    assert (result.outcome, result.on_table, result.counterexample) == (Outcome.ON_TABLE, 3, None)
    assert settled("an odd number of green pieces", "it has a small piece", table, check_table=False).counterexample


def test_a_koan_in_doubt_disproves_only_if_all_its_plausible_readings_do():
    def reading(second, probability):
        options = (("r1", 1 - probability), (second, probability))
        return Reading.of(Alternative(parse_koan(text, posed=False), p, (0,)) for text, p in options)

    def outcome(seen):
        result = settled("there is a red", "there is a large red", [seen])
        return result.outcome, result.doubtful

    assert outcome(reading("r2", 0.3)) == outcome(reading("r3", 0.001)) == (Outcome.ON_TABLE, ())
    assert outcome(reading("r3", 0.3)) == (Outcome.DIFFERENT, (0,))
    assert outcome(replace(reading("r2", 0.3), flaws=("The frame cuts it.",))) == (Outcome.DIFFERENT, (0,))


@pytest.mark.parametrize(
    ("rule", "guess", "old", "change", "new"),
    [
        ("odd number of greens", "has a green", "g3/y2/r1", "make the medium yellow green", "g3/g2/r1"),
        ("has a large red", "has a red", "r3, flat b1", "swap the large red for a small one", "r1, flat b1"),
        ("no flats", "no flats, or a flat red", "r1, b2", "add a flat small red", "r1, b2, flat r1"),
        (
            "a red touches a blue",
            "a red and a blue",
            "r1, b2; 1 touches 2",
            "lay the small red flat",
            "flat r1, b2",
        ),
    ],
)
def test_a_helpful_counterexample_is_one_change_from_the_table(rule, guess, old, change, new):
    example = settled(rule, guess, table_of(old)).counterexample
    assert (example.based_on, example.change, koan_notation(example.koan)) == (0, change, new)


def test_an_unhelpful_counterexample_is_further_from_the_table():
    table = table_of("g3/y2/r1", "r2, r2", "g2")
    koans = {
        style: settled("odd number of greens", "has a green", table, style=style).counterexample.koan for style in Style
    }
    nearest = {style: min(PyramidSearch.distance(koan, old.koan) for old in table) for style, koan in koans.items()}
    assert nearest[Style.HELPFUL] == 1 and nearest[Style.UNHELPFUL] >= 3
    assert len(koans[Style.SMALLEST]) == 2


@pytest.mark.parametrize("style", Style)
def test_free_pieces_are_used_if_they_can_be(style):
    stash, table = Stash(copies=1), table_of("g1, r1", "g2, y2")
    example = settled("a green and a flat", "a flat green", table, stash, style=style).counterexample
    assert example.break_down == () or style is Style.HELPFUL
    assert not pieces_used([example.koan]) - stash.free(
        t.koan for i, t in enumerate(table) if i not in example.break_down
    )


def test_the_koans_to_break_down_are_named_when_pieces_have_run_out():
    table = table_of("g1, r1", "b1", "g2, y2", "g3, b3")
    example = settled(
        "no flat small green", "no flat small green or no red", table, Stash(copies=1), style=Style.SMALLEST
    )
    assert example.counterexample.break_down == (0,)


def test_close_calls_are_found():
    first = upright((Colour.RED, Size.LARGE))

    def calls(gap_mm):
        return list(close_calls(derive([first, *beside([upright((Colour.BLUE, Size.LARGE))], [first], 0, gap_mm)])))

    assert (calls(0), calls(1.5), calls(5)) == ([], [Related(0, Relation.TOUCHES, 1, False)], [])
    grazing = derive([first, flat((Colour.BLUE, Size.SMALL), (-60, 13))])
    assert list(close_calls(grazing)) == [Related(1, Relation.POINTS_AT, 0, True)]


def test_what_cannot_stand_is_noticed():
    piece = upright((Colour.RED, Size.LARGE))
    assert can_stand(derive([piece]))
    assert not can_stand(derive([piece.moved((0, 0, 9))]))
    assert not can_stand(derive([piece, piece.moved((8, 0, 0))]))


def test_several_tables_can_settle_at_once():
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda n: settled(f"at least {n} reds", f"exactly {n} reds"), (1, 2, 3))
    assert [len(result.counterexample.koan) for result in results] == [2, 3, 4]

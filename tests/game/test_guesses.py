import pytest

from companion.game import referee
from companion.game.advice import advise
from companion.game.errors import IllegalMoveError, OverrideNeededError
from companion.game.moves import drafts, guessing, marking, seating
from companion.game.words import Statement
from companion.rules import Style
from koan.reading import Fact
from tests.game.playing import BLACK, WHITE, Play, reading, sighting


def advice(play, guess):
    return advise(play.game, play.round.guesses[guess], Style.HELPFUL, lambda: 60.0)


@pytest.fixture
def play():
    """The rule is "it has a red piece". r1 and r2 are white, b1 is black, and the first student may guess."""
    play = Play().opened()
    play.mondo("r2", WHITE, a=WHITE, b=WHITE)
    return play


def test_a_round_with_an_odd_number_of_green_pieces():
    play = Play("an odd number of green pieces")
    play.mark("flat g1, flat g1, flat g1", WHITE)
    play.mark("r2, r2", BLACK)
    play.mark("g3/y2/r1", WHITE)
    lone_green = play.mondo("g2", WHITE, a=BLACK, b=WHITE, c=WHITE)
    assert (play.stones, play.game.guesser) == ([0, 1, 1], "b")
    play.do(seating.set_stones, "b", 3, 1)

    guess = play.guess("b", "contains a green piece")
    assert advice(play, guess).finding == "counterexample"
    play.do(guessing.counter, guess)
    play.mark("y2/g2, y2/g2", BLACK)
    assert play.stones == [0, 2, 1]

    guess = play.guess("b", "A green piece touches the table")
    found = advice(play, guess)
    assert found.finding == "counterexample"
    play.do(guessing.counter, guess, found.counterexample)
    planned = play.private()["current"]
    assert planned["counters"] is True
    play.do(marking.mark, planned["id"], planned["verdict"])
    assert play.stones == [0, 1, 1]

    guess = play.guess("b", "It has a small piece")
    assert advice(play, guess).disproof.id == lone_green
    play.do(guessing.point_to, guess, lone_green)
    assert play.stones == [0, 1, 1]

    guess = play.guess("b", "The number of green pieces is odd")
    assert advice(play, guess).finding == "same"
    play.do(guessing.enlighten, guess)
    view = play.public()
    assert [(each["outcome"], each["koan"]) for each in view["guesses"]] == [
        ("countered", 5),
        ("countered", 6),
        ("refunded", 4),
        ("right", None),
    ]
    assert (view["round"]["winner"]["name"], play.stones) == ("Student 2", [0, 0, 1])
    assert view["round"]["rule"]["text"] == "an odd number of green pieces"


def test_a_guess_needs_the_turn_and_a_stone(play):
    with pytest.raises(IllegalMoveError, match="your own turn"):
        play.guess("b", "it has a blue piece")
    with pytest.raises(IllegalMoveError, match="costs a guessing stone"):
        play.do(guessing.record_guess, "c", Statement("anything"), override=True)
    with pytest.raises(OverrideNeededError):
        play.do(guessing.record_guess, "b", Statement("anything"))
    play.do(guessing.record_guess, "b", Statement("anything"), override=True)
    assert play.private()["overrides"] == list(play.round.guesses)


def test_a_guess_is_withdrawn_free_by_its_maker_until_it_is_answered(play):
    guess = play.guess("a", "it has no blue piece")
    with pytest.raises(IllegalMoveError, match="another student"):
        play.do(guessing.withdraw, guess, "b")
    play.do(guessing.withdraw, guess, "a")
    assert play.stones == [1, 1, 0]
    play.do(guessing.counter, guess := play.guess("a", "it has no blue piece"))
    with pytest.raises(IllegalMoveError, match="no longer waiting"):
        play.do(guessing.withdraw, guess, "a")
    assert play.stones == [0, 1, 0]


def test_a_koan_that_was_broken_down_earns_no_refund(play):
    medium = play.mark("b2", BLACK, extra=True)
    for koan in list(play.round.koans)[1::2]:
        play.do(marking.break_down, koan)
    guess = play.guess("a", "it has a red piece or a medium piece")
    assert advice(play, guess).finding == "counterexample"
    with pytest.raises(IllegalMoveError, match="no refund"):
        play.do(guessing.point_to, guess, medium)


def test_a_koan_disproves_a_guess_only_in_all_its_plausible_readings(play):
    doubtful = play.see(sighting(reading("r3", "r2")))
    play.do(marking.mark, doubtful, WHITE, extra=True)
    guess = play.guess("a", "it has a small red piece or a medium red piece")
    found = advice(play, guess)
    assert found.disproof is None
    assert [(each.koan.id, each.question.text) for each in found.doubts] == [
        (doubtful, "Is the red piece large or medium?")
    ]
    play.do(drafts.answer, doubtful, Fact("size", 0), "large")
    assert advice(play, guess).disproof.id == doubtful


def test_an_overruled_stone_does_not_disprove_the_rule_itself(play):
    play.mark("r3", BLACK, extra=True, override=True)
    guess = play.guess("a", "at least one piece is red")
    assert advice(play, guess).finding == "same"
    [doubt] = referee.table_answer(play.game, play.round.guesses[guess]).doubts
    assert doubt.why == "Its stone disagrees with the rule."


def test_answers_against_the_table_or_the_solver_need_an_override(play):
    guess = play.guess("a", "it has a small piece")
    first = next(iter(play.round.koans))
    for move, arguments in [(guessing.counter, ()), (guessing.enlighten, ()), (guessing.point_to, (first,))]:
        with pytest.raises(OverrideNeededError):
            play.do(move, guess, *arguments)
    play.do(guessing.withdraw, guess)
    guess = play.guess("a", "it has no blue piece")
    with pytest.raises(OverrideNeededError, match="There is a koan"):
        play.do(guessing.enlighten, guess, True)
    play.do(guessing.enlighten, guess, True, override=True)
    assert (play.round.winner, play.private()["overrides"]) == ("a", [guess])


def test_a_counterexample_is_checked_against_rule_and_guess_before_it_is_marked(play):
    play.do(guessing.counter, guess := play.guess("a", "it has no blue piece"))
    for seen, stone, objection in [
        (reading("r3"), WHITE, "disproves nothing"),
        (reading("g1"), WHITE, "The rule says black"),
        (reading("g1", "b1"), BLACK, "may not disprove"),
    ]:
        with pytest.raises(OverrideNeededError, match=objection):
            play.do(marking.mark, koan := play.see(sighting(seen)), stone)
    assert play.private()["current"]["question"]["text"] == "Is the small piece green or blue?"
    play.do(drafts.answer, koan, Fact("colour", 0), "green")
    play.do(marking.mark, koan, BLACK)
    assert (play.round.guesses[guess].koan, play.round.koans[koan].builder, play.game.builder) == (koan, None, "b")


def test_a_planned_counterexample_names_the_koan_whose_pieces_it_needs(play):
    greens = play.mark("g1, g1, g1, g1, g1", BLACK, extra=True)
    play.do(guessing.counter, play.guess("a", "it has no green piece and it has no blue piece"), reading("r1, g1").koan)
    assert play.private()["current"]["break_down"] == [{"id": greens, "number": 4}]
    play.do(marking.break_down, greens)
    assert play.private()["current"]["break_down"] == []


def test_a_guess_that_the_app_cannot_read_is_the_masters_to_judge(play):
    play.do(guessing.guess, "a", Statement("it looks friendly"))
    [guess] = play.round.guesses
    assert advice(play, guess).finding == "undecided"
    play.do(guessing.enlighten, guess)
    assert play.round.winner == "a"

import pytest

from companion.game.errors import IllegalMoveError
from companion.game.moves import guessing, marking, rounds, seating
from companion.game.words import CallKind, Choice, Mode, Purpose
from koan.errors import InputError
from tests.game.playing import BLACK, WHITE, Play


def test_play_opens_only_with_one_koan_of_each_stone():
    play = Play()
    play.mark("r1", WHITE)
    play.mark("r2", WHITE)
    with pytest.raises(IllegalMoveError, match="first mark the opening koans"):
        play.do(marking.call, CallKind.MASTER, "a")
    play.mark("b1", BLACK)
    assert [koan.purpose for koan in play.round.koans.values()] == [Purpose.OPENING] * 3
    assert (play.public()["round"]["phase"], play.game.builder) == ("play", "a")


def test_nothing_is_marked_before_there_is_a_rule():
    with pytest.raises(IllegalMoveError, match="no rule yet"):
        Play(rule=None).mark("r1", WHITE)


def test_one_mark_is_a_whole_turn_and_turns_go_clockwise():
    play = Play().opened()
    koans = [play.mark("r1", WHITE) for _ in range(4)]
    assert [play.round.koans[koan].builder for koan in koans] == ["a", "b", "c", "a"]


def test_play_starts_on_the_masters_left_as_the_seats_stand():
    play = Play().opened()
    play.do(seating.order_seats, ["a", "b", "m", "c"])
    assert play.game.builder == "c"


def test_only_the_builder_may_call_and_only_once():
    play = Play().opened()
    with pytest.raises(IllegalMoveError, match="not your turn"):
        play.do(marking.call, CallKind.MASTER, "b")
    play.do(marking.call, CallKind.MASTER, "a")
    with pytest.raises(IllegalMoveError, match="called already"):
        play.do(marking.call, CallKind.MONDO, "a")


def test_the_masters_own_koan_takes_nobodys_turn():
    play = Play().opened()
    koan = play.mark("r3", WHITE, extra=True)
    assert (play.round.koans[koan].builder, play.game.builder) == (None, "a")


def test_a_skip_names_its_student_so_a_second_tap_skips_nobody():
    play = Play().opened()
    play.do(seating.skip, "a")
    with pytest.raises(IllegalMoveError, match="already moved on"):
        play.do(seating.skip, "a")
    assert play.game.builder == "b"


def test_a_student_may_guess_until_they_pass_or_the_next_one_calls():
    play = Play().opened()
    play.mondo("r2", WHITE, a=WHITE, b=WHITE)
    assert (play.game.guesser, play.game.builder) == ("a", "b")
    play.do(seating.skip, "a")
    assert (play.game.guesser, play.game.builder) == (None, "b")
    play.undo()
    play.do(marking.call, CallKind.MASTER, "b")
    assert play.game.guesser is None


def test_a_latecomer_sits_last_and_a_leaver_passes_the_turn_on():
    play = Play().opened()
    play.mondo("r2", WHITE, a=WHITE)
    guess = play.guess("a", "it has a blue piece")
    play.do(seating.join, "d")
    play.do(seating.leave, "a")
    assert (play.game.students, play.game.builder) == (["b", "c", "d"], "b")
    assert play.round.guesses[guess].outcome == "withdrawn"
    play.do(seating.join, "a")
    assert play.stones == [0, 0, 0, 1]


def test_play_goes_on_when_every_student_has_left_and_one_comes():
    play = Play(students="a").opened()
    play.mark("r1", WHITE)
    play.do(seating.leave, "a")
    assert play.game.builder is None
    play.do(seating.join, "b")
    assert play.game.builder == "b"


def test_stones_are_adjusted_from_the_count_that_the_master_saw():
    play = Play().opened()
    play.do(seating.set_stones, "b", 1, 0)
    with pytest.raises(IllegalMoveError, match="changed meanwhile"):
        play.do(seating.set_stones, "b", 1, 0)
    with pytest.raises(InputError, match="from 0 to 99"):
        play.do(seating.set_stones, "b", 100, 1)
    assert play.stones == [0, 1, 0]


def test_an_order_that_misses_a_newcomer_is_refused():
    with pytest.raises(IllegalMoveError, match="joined or left"):
        Play().do(seating.order_seats, ["m", "b", "a"])


def test_free_mode_has_no_order_no_score_and_free_guesses():
    play = Play(mode=Mode.FREE).opened()
    koan = play.build("r2")
    play.do(marking.call, CallKind.MONDO, "c")
    play.vote(a=WHITE, c=WHITE)
    play.do(marking.mark, koan, WHITE)
    first, second = play.guess("b", "it has a small piece"), play.guess("a", "it has a blue piece")
    assert play.stones == [0, 0, 0]
    assert [guess.id for guess in play.round.open_guesses] == [first, second]
    with pytest.raises(IllegalMoveError, match="still being answered"):
        play.guess("a", "it has a green piece")


def test_the_queue_of_hands_favours_the_quiet():
    play = Play(mode=Mode.FREE).opened()
    play.do(guessing.withdraw, play.guess("a", "it has a blue piece"))
    play.do(rounds.set_mode, Mode.FREE, True)
    for player in "acb":
        play.do(seating.raise_hand, player)
    assert play.round.floor.queue == ["c", "b", "a"]
    play.do(seating.call_on, "c")
    play.do(seating.raise_hand, "c")
    assert play.round.floor.queue == ["b", "a", "c"]
    with pytest.raises(IllegalMoveError, match="Raise your hand"):
        play.guess("b", "it has a blue piece")
    play.do(marking.call, CallKind.MASTER, "c")


@pytest.mark.parametrize(
    ("choice", "mode", "rule"),
    [(Choice.CONTINUE, "turns", None), (Choice.FREE, "free", None), (Choice.RESIGN, "turns", "it has a red piece")],
)
def test_the_intervention(choice, mode, rule):
    play = Play().opened()
    play.do(rounds.offer_intervention)
    assert play.public()["round"]["intervention"]
    play.do(rounds.settle_intervention, choice)
    round = play.public()["round"]
    assert (round["intervention"], round["mode"], round["rule"] and round["rule"]["text"]) == (False, mode, rule)


@pytest.mark.parametrize(("master", "first"), [("b", "c"), ("m", "b"), ("c", "b")])
def test_the_next_round_starts_with_the_winner_or_else_on_the_masters_left(master, first):
    play = Play().opened()
    play.mark("r1", WHITE)
    play.mondo("r2", WHITE, a=WHITE, b=WHITE)
    last = play.round.id
    with pytest.raises(IllegalMoveError, match="not over"):
        play.do(rounds.next_round, last, master)
    play.do(guessing.enlighten, play.guess("b", "at least one piece is red"))
    play.do(rounds.next_round, last, master)
    assert (play.round.number, play.game.builder, play.stones, play.round.rule) == (2, first, [0, 0, 0], None)
    assert play.public()["earlier"][0]["winner"]["name"] == "Student 2"
    with pytest.raises(IllegalMoveError, match="already begun"):
        play.do(rounds.next_round, last, master)


def test_aid_only_mode_needs_just_a_rule():
    play = Play(mode=Mode.AID)
    first, second = play.build("r1"), play.build("b1")
    play.do(marking.mark_all, {first: WHITE, second: BLACK})
    play.do(marking.mark_mondo, play.build("r2"), WHITE, (), (3, 2))
    koans = play.public()["koans"]
    assert [(koan["number"], koan["stone"], koan["builder"]) for koan in koans] == [
        (1, "white", None),
        (2, "black", None),
        (3, "white", None),
    ]
    assert koans[2]["quiz"] == {"scored": False, "votes": [], "white": 3, "black": 2}
    with pytest.raises(IllegalMoveError, match="only verdicts and a log"):
        play.do(seating.join, "a")


def test_neighbours_swap_seats_once_however_often_it_is_tapped():
    play = Play()
    play.do(seating.swap_seats, "a", "b")
    with pytest.raises(IllegalMoveError, match="changed meanwhile"):
        play.do(seating.swap_seats, "a", "b")
    assert play.game.students == ["b", "a", "c"]

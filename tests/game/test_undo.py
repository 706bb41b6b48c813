import random
from contextlib import suppress
from dataclasses import replace

import pytest

from companion.game import events
from companion.game.errors import IllegalMoveError
from companion.game.fold import apply
from companion.game.history import History, is_undoable
from companion.game.moves import drafts, guessing, marking, rounds, seating, submissions
from companion.game.views.seat import seat_view
from companion.game.words import CallKind, Choice, Mode, Statement
from koan.errors import InputError
from tests.game.playing import BLACK, NAMES, WHITE, Play, reading, sighting


def test_undo_names_its_step_so_a_second_tap_takes_back_nothing():
    play = Play().opened()
    step = play.private()["undo"]
    assert step["text"] == "Koan 2, an opening koan, was marked black."
    play.take(play.history.undo(step["step"]))
    with pytest.raises(IllegalMoveError, match="no longer the last step"):
        play.history.undo(step["step"])
    assert (len(play.round.koans), len(play.round.drafts), play.public()["round"]["phase"]) == (1, 1, "opening")


def test_undo_never_reopens_a_revealed_mondo():
    play = Play().opened()
    koan = play.mondo("r2", WHITE, a=WHITE, b=BLACK)
    play.undo()
    assert (play.stones, play.public()["call"]["open"]) == ([0, 0, 0], False)
    with pytest.raises(IllegalMoveError, match="closed"):
        play.vote(b=WHITE)
    play.do(marking.mark, koan, WHITE)
    assert play.stones == [1, 0, 0]

    play.undo()
    play.undo()
    assert play.round.call is None
    with pytest.raises(IllegalMoveError, match="has been shown"):
        play.do(marking.open_mondo, koan)
    play.do(marking.call, CallKind.MONDO, "a")
    play.vote(b=WHITE)
    with pytest.raises(IllegalMoveError, match="has been shown"):
        play.do(marking.mark, koan, WHITE)


def test_undo_passes_over_those_who_joined_meanwhile():
    play = Play().opened()
    play.mark("r3", WHITE)
    play.do(seating.join, "d", undoable=False)
    play.undo()
    assert (len(play.round.koans), play.game.students) == (2, ["a", "b", "c", "d"])


def test_undo_cannot_bring_back_a_rule_that_the_host_cleared():
    play = Play().opened()
    play.take([rounds.move_master(play.game, by_host=True)], undoable=False)
    assert (play.round.rule, play.history.last_undoable, len(play.round.koans)) == (None, None, 2)


@pytest.mark.parametrize(
    ("event", "actors"),
    [
        (events.HandRaised("a"), {"master"}),
        (events.PlayerLeft("a"), {"master"}),
        (events.DraftsChanged(), {"master"}),
        (events.Called("call", CallKind.MONDO, "a"), {"master", "student"}),
        (events.RoundStarted("next", Mode.TURNS, "a"), {"master", "student"}),
        (events.KoanBrokenDown("koan"), {"master", "camera"}),
        (events.SeatFreed("a"), set()),
        (events.RoundStarted("next", Mode.TURNS, by_app=True), set()),
    ],
)
def test_whether_a_step_can_be_undone_depends_on_what_it_is_and_who_made_it(event, actors):
    everyone = ("master", "student", "camera", "app", "teacher", "host")
    game = Play(rule=None).game
    assert {actor for actor in everyone if is_undoable([event], actor, game)} == actors
    by_app = apply(events.RoundStarted("next", Mode.TURNS, by_app=True), game)
    assert not any(is_undoable([event], actor, by_app) for actor in everyone)


def random_move(play, rng):
    round, player, stone = play.round, rng.choice("abcd"), rng.choice([WHITE, BLACK])
    draft, koan, guess = (rng.choice([*each] or ["none"]) for each in (round.drafts, round.koans, round.guesses))
    brought = rng.choice([*round.unmarked.submissions] or ["none"])
    bringer = round.unmarked.submissions[brought].player if round.unmarked.submissions else player
    call = round.call.id if round.call else "none"
    own = [
        (marking.vote, call, player, stone),
        (seating.join, player),
        (seating.leave, player),
        (seating.free_seat, player),
        (seating.raise_hand, player),
        *[(submissions.submit, player, [sighting(reading("g1"))])] * 2,
        *[(submissions.call, CallKind.MASTER, bringer, brought)] * 2 * (round.mode is not Mode.TURNS),
        (submissions.take_back, bringer, brought),
    ]
    steps = [
        (rounds.set_rule, Statement("a secret")),
        (drafts.confirm, koan),
        (drafts.discard, rng.choice([draft, brought])),
        (submissions.call, CallKind.MONDO, bringer, brought),
        *[(marking.mark, brought, stone)] * 2,
        *[(marking.mark, rng.choice([draft, None]), stone)] * 3,
        (marking.mark_mondo, None, stone, [player]),
        (marking.enter_winners, koan, [player]),
        *[(marking.call, rng.choice(list(CallKind)), play.game.builder or player)] * 2,
        (marking.cancel_call, call),
        (marking.correct, koan, stone),
        (marking.break_down, koan),
        *[(guessing.guess, play.game.guesser or player, Statement("a guess"))] * 2,
        (guessing.counter, guess),
        (guessing.point_to, guess, koan),
        (guessing.enlighten, guess),
        (seating.join, player),
        (seating.skip, player),
        (seating.call_on, player),
        (seating.order_seats, rng.sample(play.game.seats, len(play.game.seats))),
        (rounds.set_mode, rng.choice([Mode.TURNS, Mode.FREE]), rng.random() < 0.5),
        (rounds.settle_intervention, rng.choice([Choice.CONTINUE] * 5 + [Choice.RESIGN])),
        (rounds.next_round, round.id, player, rng.choice([Mode.TURNS, Mode.FREE, Mode.ASYNC])),
    ]
    move = rng.choice(own + steps)
    play.do(*move, undoable=not any(move is each for each in own))


@pytest.mark.parametrize("seed", range(12))
def test_any_step_can_be_undone_and_any_history_folds_to_the_same_game(seed):
    rng, play = random.Random(seed), Play(rule=None, mode=(Mode.TURNS, Mode.FREE, Mode.ASYNC)[seed % 3])
    for _ in range(300):
        before = play.history
        with suppress(InputError):
            if rng.random() < 0.15 and before.last_undoable:
                play.undo()
            elif rng.random() < 0.1:
                play.build("r1")
            else:
                random_move(play, rng)
        step = play.history.last_undoable
        if step and step.number > len(before.steps):
            undone = play.history.then(play.history.undo(step.number)).game
            # Only the closing of a revealed Mondo stays.
            call = undone.round.call and replace(undone.round.call, closed=before.game.round.call.closed)
            marked = replace(undone.round.marked, voted_on=before.game.round.marked.voted_on)
            assert replace(undone, round=replace(undone.round, call=call, marked=marked)) == before.game
        assert min(play.stones, default=0) >= 0
        assert len(set(play.game.seats)) == len(play.game.seats)
        assert play.game.builder in (None, *play.game.students)
        assert play.round.master.player in play.game.seats
        assert play.round.over or "a secret" not in str(play.public() | {"earlier": None})
        numbers = [each.number for each in (*play.round.koans.values(), *play.round.unmarked.queue)]
        assert len(set(numbers)) == len(numbers)
        assert not play.round.guesses_private or "a guess" not in str(play.public())
        play.private()
        seat_view(play.game, "a", NAMES)
    assert History.of(play.history.steps) == play.history


def test_undoing_a_correction_is_put_before_everyone():
    play = Play().opened()
    play.do(marking.correct, play.mark("r2", WHITE), BLACK, override=True)
    play.undo()
    assert play.public()["notices"] == ["The master took back a correction: that koan has its earlier stone again."]

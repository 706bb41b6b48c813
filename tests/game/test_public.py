from companion.game import events, public
from companion.game.moves import drafts, marking, seating
from companion.game.views.seat import seat_view
from companion.game.words import CallKind
from koan.reading import Fact
from tests.game.playing import BLACK, NAMES, WHITE, Play, reading, sighting


def test_nothing_reacts_to_a_koan_before_its_builder_calls():
    play = Play().opened()
    play.mark("r3", WHITE)
    before = play.public(), seat_view(play.game, "b", NAMES)
    koan = play.see(sighting(reading("r2", "y2")))
    play.do(drafts.answer, koan, Fact("colour", 0), "red")
    play.undo()
    play.do(drafts.confirm, koan)
    assert (play.public(), seat_view(play.game, "b", NAMES)) == before
    assert public.shown(play.game, koan) is None
    play.do(marking.call, CallKind.MASTER, "b")
    assert play.public()["call"]["koan"]["pieces"] == "medium red"


def test_answering_a_question_shows_nothing_even_if_it_leaves_no_doubt():
    play = Play().opened()
    koan = play.see(sighting(reading("r2", "y2")))
    play.do(marking.call, CallKind.MONDO, "a")
    before = play.public()
    assert before["call"]["koan"] == {
        "id": koan,
        "photo": True,
        "photo_version": "photo",
        "drawing": None,
        "pieces": None,
    }
    play.do(drafts.answer, koan, Fact("colour", 0), "red")
    assert play.public() == before
    play.do(marking.mark, koan, WHITE)
    assert play.public()["koans"][-1]["drawing"] is None
    play.do(drafts.confirm, koan)
    assert play.public()["koans"][-1]["pieces"] == "medium red"


def test_an_open_vote_is_seen_only_by_its_voter():
    views = []
    for vote in (WHITE, BLACK):
        play = Play().opened()
        play.do(marking.call, CallKind.MONDO, "a")
        play.vote(b=vote)
        assert [seat_view(play.game, player, NAMES)["vote"] for player in "ab"] == [None, vote]
        views.append((play.public()["call"] | {"id": None}, play.public()["journal"], play.private()["undo"]))
    assert views[0] == views[1]
    assert views[0][0]["voted"] == ["b"]


def test_a_vote_does_not_pass_to_whoever_takes_a_freed_seat():
    play = Play().opened()
    play.do(marking.call, CallKind.MONDO, "a")
    play.vote(b=WHITE)
    play.do(seating.free_seat, "b")
    play.take([events.PlayerJoined("b", by_name=True)], undoable=False)
    assert seat_view(play.game, "b", NAMES)["vote"] is None
    assert play.public()["call"]["voted"] == ["b"]
    play.vote(b=BLACK)
    assert seat_view(play.game, "b", NAMES)["vote"] is BLACK

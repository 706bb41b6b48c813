"""A watcher that is told which koans stood on the table goes on from them."""

import pytest

from koan.geometry import derive
from koan.notation import koan_notation
from koan.reading import Reading
from tests.service.cameras.tabletop import BLACK, SETUP, WHITE, Recogniser, Tabletop, slid, up
from vision.watching.tracking.tracks import KnownKoan
from vision.watching.watcher import Watcher

# The gap within each is wider than that between them.
LEFT, RIGHT = [up("r2", -50, 50), up("g1", -15, 50)], [up("b2", 12, 50), up("y1", 47, 50)]


def known(key, solids, **facts):
    return KnownKoan(key, Reading.certain(derive(solids)), **facts)


@pytest.fixture
def top():
    return Tabletop()


@pytest.fixture
def watcher(top):
    def read(picture, setup, within, ignored, earlier):
        return Recogniser(top).read(picture, setup.camera, within=within, ignored=ignored, earlier=earlier)

    return Watcher(SETUP, read)


def look(top, watcher, **things):
    top.things = things
    for _ in range(6):
        watcher.see(top.read())
    return {track.key: koan_notation(track.reading.koan) for track in watcher.tracker.tracks}


@pytest.mark.parametrize("facts", [{"is_logged": True, "stone": WHITE}, {"is_settled": True}])
def test_neighbours_are_not_joined_and_keep_their_names(top, watcher, facts):
    assert look(top, watcher, a=LEFT, b=RIGHT) == {None: "r2, g1, b2, y1"}
    tracks = watcher.resume([known("a", LEFT, **facts), known("b", RIGHT, **facts)])
    assert look(top, watcher, a=LEFT, b=RIGHT) == {"a": "r2, g1", "b": "b2, y1"}
    assert [(track.revision, track.disturbed) for track in tracks.values()] == [(0, False)] * 2


def test_what_happened_meanwhile_is_found(top, watcher):
    slider, changed = slid(LEFT, -150, 0), slid(RIGHT, 0, -130)
    koans = {"a": LEFT, "slid": slider, "changed": changed, "taken": [up("r3", 200, 50)]}
    tracks = watcher.resume(known(key, solids, is_logged=True) for key, solids in koans.items())
    found = look(top, watcher, a=LEFT, new=[up("y3", 18, 50)], slid=slid(slider, 0, -30, 20), changed=changed[:1])
    assert found == {"a": "r2, g1", "slid": "r2, g1", "changed": "b2", None: "y3"}
    assert [key for key, track in tracks.items() if track.disturbed] == ["changed"]
    assert watcher.tracker.gone == [tracks["taken"]]


def test_an_old_stone_does_not_mark_the_koan_that_waits_beside_it(top, watcher):
    tracks = watcher.resume([known("a", LEFT, is_logged=True, stone=WHITE), known("b", RIGHT)])
    look(top, watcher, a=LEFT, b=RIGHT, stone=(WHITE, -4, 22))
    assert (tracks["a"].tracked_stone.stone, tracks["b"].tracked_stone) == (WHITE, None)


@pytest.mark.parametrize("facts", [{"is_logged": True, "stone": BLACK}, {}])
def test_a_koan_under_a_hand_in_the_first_frame_comes_back_as_itself(top, watcher, facts):
    watcher.resume([known("b", RIGHT, **facts)])
    things = {"b": RIGHT} | ({"stone": (BLACK, 30, 22)} if facts else {})
    top.hand = (30, 110)
    assert look(top, watcher, **things) == {}
    top.hand = None
    assert look(top, watcher, **things) == {"b": "b2, y1"}

"""When a camera is worked out from the pieces, and what becomes of the game when that improves."""

from dataclasses import replace

import numpy as np
import pytest

from calibration.from_pieces import FromPieces, Measurement
from calibration.setup import FILE_NAME, Setup, load_setup
from companion.service.cameras import from_pieces
from koan.reading import Reading
from tests.service.cameras.tabletop import CAMERA, WHITE, Recogniser, up
from vision.pipeline.viewpoint.staleness import STALE

PAIR = [up("r3", -150, 80), up("b1", -118, 80)]
SETTLED = FromPieces((Measurement(0, 0, 0, 0, 0, 1),))
FOUND = Setup(CAMERA, from_pieces=SETTLED)


@pytest.fixture
def room(room, monkeypatch):
    """Its camera has no set-up. Any pieces give one, and nothing improves it."""
    monkeypatch.setattr(from_pieces, "work_out", lambda *_: FOUND if room.top.solids else None)
    monkeypatch.setattr(from_pieces, "improve", lambda reader, picture, setup, koans: setup)
    room.restart(setup=None)
    return room


def test_playing_sets_the_camera_up(room):
    room.aid()
    assert (room.panel["state"], room.panel["may"]) == ("unset", ["release", "from-pieces"])
    assert "/host/camera?camera=main" in room.panel["html"] and "is not set up" in room.master.get("/start").text
    room.do(a=PAIR)
    room.wait(1)
    assert room.drafts == ["r3, b1"] and load_setup(room.services.store.folder).from_pieces == SETTLED
    assert "is not set up" not in room.master.get("/start").text


def test_a_calibration_that_cannot_be_read_is_not_overwritten(room):
    (file := room.services.store.folder / FILE_NAME).write_text('{"version": 99}')
    room.aid().do(a=PAIR)
    room.wait(1)
    assert "upgrade" in room.panel["text"] and file.read_text() == '{"version": 99}'
    assert room.master.post(f"{room.master.api}/camera/from-pieces").status_code == 403


def test_the_button_needs_both_a_small_and_a_large_piece(room, monkeypatch):
    monkeypatch.setattr(room.camera, "picture", lambda still: room.top.read().picture())
    room.aid()
    for found in (None, replace(FOUND, from_pieces=replace(SETTLED, larger=0.1))):
        monkeypatch.setattr(from_pieces, "work_out", lambda *_, found=found: found)
        refusal = room.master.post(f"{room.master.api}/camera/from-pieces")
        assert refusal.status_code == 400 and "a small and a large" in refusal.json["error"] and not room.camera.setup
    monkeypatch.setattr(from_pieces, "work_out", lambda *_: FOUND)
    room.press("from-pieces")
    assert room.camera.setup is FOUND


def test_a_better_camera_disturbs_no_koan_even_after_a_restart(room, monkeypatch):
    room.aid().do(a=PAIR, stone=(WHITE, -135, 45))
    room.wait(1)
    shift = np.array([30.0, -20, 0])
    better = replace(FOUND, camera=replace(CAMERA, translation_mm=CAMERA.translation_mm - CAMERA.rotation @ shift))
    monkeypatch.setattr(from_pieces, "improve", lambda reader, picture, setup, koans: better)
    read = Recogniser.read

    def read_with(self, picture, camera, *others, **options):
        """By the better camera, everything stands a little elsewhere."""
        things = self.top.things
        if not np.allclose(camera.translation_mm, CAMERA.translation_mm):
            self.top.things = {
                name: [each.moved(shift) for each in it] if isinstance(it, list) else (it[0], *(it[1:] + shift[:2]))
                for name, it in things.items()
            }
        try:
            return read(self, picture, camera, *others, **options)
        finally:
            self.top.things = things

    monkeypatch.setattr(Recogniser, "read", read_with)
    room.do(b=[up("g2", 100, 50)])
    room.wait(0.5)
    assert room.camera.setup is better
    draft = room.draft.id
    for again in (lambda: room.press("read"), lambda: room.restart(better)):
        again()
        room.wait(1)
        assert (room.log, room.draft.id, room.alerts) == (["white: r3, b1"], draft, [])
    room.do(a=None, stone=None)
    assert room.log == ["white: r3, b1 (gone)"]


def test_a_phone_that_is_turned_on_its_side_is_worked_out_again(room):
    room.restart(replace(FOUND, camera=CAMERA.resized((432, 768))))
    room.aid().do(a=PAIR)
    room.wait(1)
    assert room.drafts == ["r3, b1"]


@pytest.mark.parametrize("shows_place", [True, False])
def test_after_an_outage_it_is_worked_out_again_unless_the_table_shows_its_place(room, shows_place):
    room.top.cloth = None if shows_place else (200, 200, 190)
    room.restart(kept := FOUND.moved(CAMERA, room.top.read().picture().rgb))
    room.aid().top.failure = "The phone has stopped sending pictures; wake it."
    room.wait(0.3)
    room.top.failure = None
    room.do(a=PAIR[:1])
    room.wait(1)
    assert (room.camera.setup is kept, room.panel["state"], room.draft.reading.flaws) == (shows_place, "nothing", ())


def test_a_set_up_that_the_pieces_contradict_is_worked_out_again_before_any_verdict(room, monkeypatch):
    room.restart(replace(FOUND))

    def work_out(*_):
        room.top.misread = Reading.certain
        return FOUND

    monkeypatch.setattr(from_pieces, "work_out", work_out)
    room.top.misread = lambda koan: replace(Reading.certain(koan), flaws=(STALE,))
    steps = len(room.aid().history.steps)
    room.do(a=PAIR)
    assert (room.camera.setup, room.draft.reading.flaws, len(room.history.steps)) == (FOUND, (), steps + 1)

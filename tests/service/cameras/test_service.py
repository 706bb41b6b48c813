"""The camera among tables, roles and failures."""

import gc
import threading
import time
from collections import Counter

import pytest

from companion.service.cameras import assignment, from_pieces, logger
from companion.service.cameras import camera as service
from koan.errors import InputError
from koan.reading import Reading
from koan.words import Colour
from tests.service.cameras.tabletop import BLACK, SETUP, SIZE_PX, WHITE, Tabletop, flat, mistaking, slid, up
from tests.web.devices import RULE, Device, against_the_app, start_camera
from vision.pictures import Picture
from vision.sources import Frame
from vision.watching.motion.changes import ScaledFrame
from vision.watching.tracking.columns import Column
from vision.watching.tracking.stones import TrackedStone
from vision.watching.tracking.tracks import Track

PAIR = [up("r3", -150, 80), up("b1", -118, 80)]
OTHER = [up("g2", 100, 50)]


def seen_by_all(party):
    pages = [(party.first, "student"), (party.screen, "screen")]
    return [device.get(f"{device.api}/{role}{part}").json for device, role in pages for part in ("", "/parts")]


def photos(room):
    return room.services.store.database.read("SELECT count(*) FROM photos")[0][0]


def test_nothing_that_students_see_reacts_before_the_call(room):
    party = room.party()
    before = seen_by_all(party)
    room.do(a=PAIR[:1])
    room.do(a=[PAIR[0], up("b1", -124, 80)])
    assert room.master.current["verdict"] == "white"
    assert seen_by_all(party) == before
    assert party.first.get(f"{party.first.api}/koans/{room.draft.id}/photo").status_code == 404
    party.first.do("call", kind="master")
    assert party.screen.view()["call"]["koan"]["id"] == room.draft.id


def test_during_a_call_nothing_reacts_to_a_neighbours_koan(room):
    party = room.party(mode="free")
    room.do(a=PAIR)
    party.first.do("call", kind="mondo")
    before = seen_by_all(party)
    room.do(b=OTHER)
    assert seen_by_all(party) == before
    room.do(b=None)
    assert seen_by_all(party) == before


def test_votes_outlast_a_slide_but_not_a_change(room):
    party = room.party()
    room.do(a=PAIR)
    party.first.do("call", kind="mondo")
    party.second.vote("white")
    room.do(a=slid(PAIR, 20, -10, 30))
    assert len(room.round.call.votes) == 1
    room.do(a=slid(PAIR, 20, -10, 30)[1:])
    assert (room.round.call.votes, room.round.called_koan, room.drafts) == ({}, room.draft, ["b1"])
    assert party.screen.view()["notices"]


def test_votes_outlast_a_new_reading_of_the_same_pixels_unless_it_changes_the_drawing_shown(room):
    party = room.party()
    room.top.misread = mistaking(Colour.BLUE, Colour.GREEN, 0.6)
    room.do(a=PAIR)
    party.first.do("call", kind="mondo")
    party.second.vote("white")
    for misread, votes in ((Reading.certain, 1), (mistaking(Colour.BLUE, Colour.GREEN), 0)):
        room.top.misread = misread
        room.press("read")
        room.wait(0.3)
        assert (room.draft.trusted, len(room.round.call.votes)) == (True, votes)


def test_a_slight_turn_that_changes_a_direction_clears_the_votes(room):
    party = room.party()
    room.do(a=[flat("r3", 0, 50), flat("b3", 0, 80, 10)])
    party.first.do("call", kind="mondo")
    party.second.vote("white")
    room.do(a=[flat("r3", 0, 50, -3), flat("b3", 0, 80, 15)])
    assert (room.round.call.votes, len(party.screen.view()["notices"])) == ({}, 1)


def test_undo_passes_over_the_cameras_readings(room):
    room.party()
    room.do(a=PAIR)
    room.master.do("mark", koan=room.draft.id, stone="white")
    room.do(b=OTHER)
    room.master.do("undo", step=room.master.view()["master"]["undo"]["step"])
    room.do(a=PAIR[:1])
    assert (len(room.log), room.drafts, room.alerts) == (2, ["g2", "r3"], [])


def test_the_app_rules_on_the_finished_koan_and_the_panel_is_mute_until_the_call(room):
    room.master = student = against_the_app(room.app)
    room.watch()
    before = room.panel, student.view()
    room.do(a=PAIR[1:])
    room.top.hand, room.top.things = (0, 0), {"a": PAIR}
    room.wait(0.1)
    assert (room.panel, student.view()) == before
    student.do("call", kind="master")
    student.answered()
    assert (len(room.log), room.panel["state"]) == (2, "movement")
    room.top.hand = None
    room.wait(0.6)
    student.answered()
    assert room.log[2:] == ["white: r3, b1"]


def test_when_the_camera_fails_the_page_says_so_and_the_game_goes_on(room):
    room.aid().do(a=PAIR, a_stone=(WHITE, -135, 45))
    room.top.failure = "The camera has stopped; check its cable."
    room.wait(0.3)
    assert room.panel["text"] == "The camera has stopped; check its cable. The game goes on by hand."
    assert room.panel["trouble"] and "check its cable" in room.panel["html"]
    room.master.mark("g2", "black")
    room.top.failure = None
    room.top.things.update(b=OTHER, b_stone=(BLACK, 100, 20))
    room.wait(1)
    assert (room.log, room.drafts, room.panel["state"]) == (["white: r3, b1", "black: g2"], [], "nothing")


def test_a_koan_last_seen_before_the_camera_failed_is_not_ruled_on(room):
    room.master = student = against_the_app(room.app)
    assert 'id="watching"' in student.get(f"/t/{student.code}/student").text
    room.watch().do(a=PAIR[1:])
    room.top.failure, room.top.things = "The camera has stopped; check its cable.", {"a": PAIR}
    room.wait(0.3)
    student.do("call", kind="master")
    assert (student.answered()["call"]["koan"], len(room.log), room.panel["state"]) == (None, 2, "failed")
    room.top.failure = None
    room.wait(0.8)
    student.answered()
    assert room.log[2:] == ["white: r3, b1"]


def test_a_restart_doubles_nothing_and_says_what_has_gone(room):
    room.aid().do(a=PAIR, a_stone=(WHITE, -135, 45))
    room.do(b=OTHER, b_stone=(BLACK, 100, 20))
    room.do(c=[up("y1", 0, -80)], d=[up("y3", 200, -80)])
    kept = next(key for key, draft in room.round.drafts.items() if draft.facts.summary == "small yellow")
    room.top.things = {name: room.top.things[name] for name in ("a", "a_stone", "c")}
    room.restart()
    room.wait(1)
    assert (room.log, list(room.round.drafts)) == (["white: r3, b1", "black: g2"], [kept])
    assert room.alerts == ["The camera cannot find koan 2. If it has been broken down, say so."]
    room.do(a=None, a_stone=None)
    assert room.log[0] == "white: r3, b1 (gone)"


def test_superseded_photos_are_deleted_and_those_in_use_are_not(room):
    room.aid().do(a=PAIR, a_stone=(WHITE, -135, 45))
    for code in ("g1", "g2", "y3", "b2"):
        room.do(b=[up(code, 100, 50)])
    assert photos(room) == 4
    for koan in (*room.round.koans, *room.round.drafts):
        assert room.master.get(f"{room.master.api}/master/koans/{koan}/photo").status_code == 200
    room.master.do("next-round", round=room.round.id)
    room.do(a=None, a_stone=None, b=None)
    assert photos(room) == 2


def test_a_round_leaves_nothing_of_the_cameras_in_memory(room):
    def kept_after_a_round():
        room.do(a=PAIR, a_stone=(WHITE, -135, 45))
        room.do(a=slid(PAIR, 10, 0), b=OTHER)
        room.do(a=None, a_stone=None, b=None)
        assert room.log == ["white: r3, b1 (gone)"]
        room.master.do("next-round", round=room.round.id)
        room.master.do("rule", text=RULE)
        room.wait(0.3)
        gc.collect()
        kinds = {Frame, Picture, ScaledFrame, Track, Column, TrackedStone, logger.CameraLogger}
        return Counter(type(each) for each in gc.get_objects() if type(each) in kinds)

    room.aid()
    first = kept_after_a_round()
    assert first[Picture] and kept_after_a_round() <= first


def test_freed_memory_is_given_back_once_the_table_is_at_rest(room, monkeypatch):
    trims = []
    monkeypatch.setattr(service, "trim_heap", lambda: trims.append(room.top.time_s))
    room.aid().do(a=PAIR)
    assert not trims
    room.wait(4)
    assert len(trims) == 1


def test_a_table_that_keeps_changing_with_no_move_is_logged_less_often_and_loses_nothing(room, monkeypatch):
    monkeypatch.setattr(logger, "MOST_STEPS_ALONE", 3)
    monkeypatch.setattr(logger, "SLOW_PERIOD_S", 3)
    steps = len(room.aid().history.steps) - 1  # The first picture was one.
    for code in ("g2", "y2", "b2", "r2", "g2"):
        room.do(b=[up(code, 100, 50)])
    assert (len(room.history.steps), room.panel["state"]) == (steps + 3, "behind")
    room.wait(1.5)
    assert room.drafts == ["g2"]
    room.do(b=[up("b1", 100, 50)], stone=(BLACK, 100, 20))
    assert (room.log, room.panel["state"]) == (["black: b1"], "nothing")


def test_a_new_table_takes_the_camera_only_if_it_is_free(room, monkeypatch):
    monkeypatch.setattr(assignment, "_LOOK_EVERY_S", 0)
    first = room.master = Device(room.app).open(mode="aid")
    room.wait(0.6)
    assert room.panel["state"] != "elsewhere"
    second = room.master = Device(room.app).open(mode="aid")
    room.do(a=PAIR)
    assert (room.panel["text"], room.drafts) == ("The camera is watching another game.", [])
    assert [second.post(f"{second.api}/camera/{each}").status_code for each in ("use", "read")] == [409, 409]
    assert first.post(f"{first.api}/camera/release").status_code == 200
    assert room.watch().drafts == ["r3, b1"]
    assert first.as_host().post(f"{first.api}/camera/use").status_code == 200


def test_a_live_round_keeps_the_camera_through_a_restart_and_a_long_think(room, monkeypatch):
    monkeypatch.setattr(assignment, "_LOOK_EVERY_S", 0)
    room.aid().restart()
    began_s, passed_s = round(time.monotonic()), 0  # Whole seconds add up exactly.
    monkeypatch.setattr(assignment, "monotonic", lambda: began_s + 1 + passed_s)
    other = Device(room.app).open(mode="aid")
    for passed_s in (0, 800, 1600):  # noqa: B007
        room.wait(0.1)
        assert other.post(f"{other.api}/camera/use").status_code == 409
        assert room.panel["state"] != "elsewhere"
    passed_s += assignment.IDLE_S
    assert other.post(f"{other.api}/camera/use").status_code == 200


def test_on_a_hosted_server_only_the_host_can_point_its_camera_at_a_table(room, monkeypatch):
    monkeypatch.setattr(assignment, "_LOOK_EVERY_S", 0)
    room.services.cameras.are_the_hosts = True
    guest = Device(room.app).open(mode="aid")
    room.wait(0.3)
    assert (guest.post(f"{guest.api}/camera/use").status_code, room.camera.assignment.table) == (403, None)
    assert guest.as_host().post(f"{guest.api}/camera/use").status_code == 200


def test_a_masters_next_table_takes_the_camera_and_one_left_alone_gives_it_up(room, monkeypatch):
    monkeypatch.setattr(assignment, "_LOOK_EVERY_S", 0)
    room.aid().master.open(mode="aid")
    room.wait(0.3)
    assert room.camera.assignment.table.code == room.master.code
    monkeypatch.setattr(assignment, "IDLE_S", 0)
    later = Device(room.app).open(mode="aid")
    room.wait(0.3)
    assert room.camera.assignment.table.code == later.code


@pytest.mark.parametrize("stone", [WHITE, BLACK])
def test_a_stone_between_two_koans_cannot_be_used_to_ask_the_rule(room, stone):
    party = room.party()
    room.do(a=[up("g2", -45, 50)], a_stone=(BLACK, -75, 40))
    room.do(b=[up("r2", 45, 50)])
    room.do(stone=(stone, 0, 50))
    party.first.do("call", kind="master")
    assert party.screen.view()["call"]["koan"]["pieces"] == "medium red"


def test_only_the_master_sees_the_panel_or_works_the_camera(room):
    party = room.party()
    for device in (party.first, party.screen):
        assert device.get(f"{device.api}/camera").status_code == 403
        for action in ("read", "trust", "use", "release", "dismiss", "renew"):
            assert device.post(f"{device.api}/camera/{action}", {"alert": "a", "koan": "k"}).status_code == 403
    for action in ("dismiss", "renew"):
        assert room.master.post(f"{room.master.api}/camera/{action}", {"alert": "a", "koan": "k"}).status_code == 409


def test_with_no_set_up_the_panel_says_so_until_there_is_one(room, monkeypatch):
    monkeypatch.setattr(from_pieces, "work_out", lambda *_: None)
    room.restart(setup=None)
    room.aid().do(a=PAIR)
    assert (room.panel["state"], room.drafts) == ("unset", [])
    room.camera.use(SETUP)
    room.wait(0.8)
    assert room.drafts == ["r3, b1"]


def test_nothing_is_read_while_the_host_has_the_camera(room):
    room.aid()
    room.camera.pause(3600)
    room.do(a=PAIR)
    assert (room.panel["state"], room.drafts) == ("paused", [])
    room.camera.pause(0)
    room.wait(0.8)
    assert room.drafts == ["r3, b1"]


def test_deleting_the_table_frees_the_camera(room):
    room.aid().services.tables.delete(room.master.code)
    room.do(a=PAIR)
    assert room.camera.status.state == "idle"


def test_the_thread_hands_out_pictures_and_stops_with_the_server(app):
    top = Tabletop()
    camera = start_camera(app, top)
    assert camera.picture(still=True).size_px == SIZE_PX == camera.device.size_px
    top.failure = "The camera has stopped; check its cable."
    with pytest.raises(InputError, match="check its cable"):
        while True:
            camera.picture()
    assert camera.is_responsive()
    top.needs_restart = True
    assert not camera.is_responsive()
    app.services.close()
    assert "camera" not in [thread.name for thread in threading.enumerate()]


def test_a_calibration_file_that_is_missing_is_refused(app, tmp_path):
    with pytest.raises(InputError, match="check the calibration file"):
        start_camera(app, Tabletop(), tmp_path / "none.json")


def test_with_no_camera_the_panel_only_offers_a_phone(app):
    master = Device(app).open(mode="aid")
    master.do("rule", text=RULE)
    page = master.get(f"/t/{master.code}/master").text
    assert 'aria-label="The camera" hidden' in page and "Use a phone as the camera" in page
    assert "--camera" in master.get(f"{master.api}/camera").json["error"]

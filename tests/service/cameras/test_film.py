"""The crowded film, through the real networks and the service, with the players' taps."""

import json
import math
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np

from calibration.camera import Camera
from calibration.setup import Setup
from tests.service.cameras.conftest import Room
from tests.web.devices import Device
from vision.reader import Reader
from vision.sources import CameraError, Source, open_source

DATA = Path(__file__).parents[2] / "acceptance" / "data"
TRUTH = json.loads((DATA / "crowded.truth.json").read_text())
KOANS = {koan["name"]: koan for koan in TRUTH["koans"]}
SETUP = Setup(Camera.from_json(json.loads((DATA / "crowded.camera.json").read_text())))


class Film(Source):
    """It runs on while the camera has failed."""

    live, needs_restart = True, False

    def __init__(self, video):
        self.video, self.time_s, self.has_failed = video, 0.0, False

    def read(self, period_s=0.0):
        frame = self.video.read()
        self.time_s, self.device = frame.time_s, self.video.device
        if self.has_failed:
            raise CameraError("The camera has stopped; check its cable.")
        return frame

    def relock(self, focus=False, mains_hz=None):
        pass

    def close(self):
        pass


def name_of(sighting):
    centre_mm = np.mean([solid.centre[:2] for solid in sighting.reading.koan.solids], axis=0)
    return min(KOANS, key=lambda name: math.dist(KOANS[name]["centre_mm"], centre_mm))


class Players:
    """Each method is a kind of beat. The master answers what the page asks, and otherwise marks what it offers."""

    def __init__(self, room):
        self.room, self.is_up, self.asked, self.doubted = room, True, [], []
        self.master = room.master = Device(room.app).open()
        self.students = {name: Device(room.app).join(self.master.code, name) for name in "ABC"}
        self.master.do("rule", text="it has a red piece")
        room.press("use")

    def offered(self, ids, koan):
        return next((each for each in ids if name_of(self.room.round.drafts[each]) == koan), None)

    def call(self, koan, by, call, votes=None, **_):
        self.students[by].do("call", kind=call)
        if which := self.offered(self.master.view()["master"]["which"], koan):
            assert self.students[by].view()["call"]["koan"] is None
            self.master.do("aim", call=self.room.round.call.id, koan=which)
            self.asked.append(koan)
        called = self.room.round.called_koan
        assert (called and name_of(called)) == (None if self.room.top.has_failed else koan)
        for student, stone in (votes or {}).items():
            self.students[student].vote(stone)

    def mark(self, koan):
        current = self.master.current
        if current and current["grouping"]:
            self.say_it_is_whole(current)
        if self.room.top.has_failed:
            self.master.do("mark", number=len(self.room.log) + 1, stone=KOANS[koan]["stone"])
        else:
            self.master.do("mark", koan=current["id"], stone=KOANS[koan]["stone"])

    def say_it_is_whole(self, draft):
        self.doubted.append(name_of(self.room.round.drafts[draft["id"]]))
        while asked := self.master.view(koan=draft["id"])["master"]["current"]["grouping"]:
            if asked["other"]:
                self.master.do("keep-apart", koans=[draft["id"], asked["other"]])
            else:
                self.master.do("keep-whole", koan=draft["id"], keys=asked["keys"])

    def other(self, **_):
        view = self.master.view()["master"]
        for draft in view["drafts"]:
            if draft["grouping"] and any(draft["id"] in koan["drafts"] for koan in view["unfound"]):
                self.say_it_is_whole(draft)

    def build(self, koan, by, **_):
        if by == "master":
            self.mark(koan)

    def stone(self, koan, **_):
        if KOANS[koan]["builder"] != "master":
            self.mark(koan)

    def guess(self, by, text, right, **_):
        self.students[by].do("guess", text=text)
        self.master.do("enlighten" if right else "counter", guess=self.students[by].view()["seat"]["guess"])

    def outage_begins(self, **_):
        self.room.top.has_failed = True

    def outage_ends(self, **_):
        self.room.top.has_failed = False

    def server_stops(self, **_):
        self.is_up = False

    def server_starts(self, **_):
        self.room.restart(SETUP)
        self.is_up = True


def test_a_full_game_on_a_crowded_table_has_no_koan_missed_doubled_or_given_to_the_wrong_student(make_app):
    with closing(open_source(str(DATA / "crowded.mp4"), fast=True)) as video:
        room = Room(make_app, Film(video), Reader())
        room.restart(SETUP)
        players = Players(room)
        for beat in TRUTH["beats"]:
            while room.top.time_s < beat["time_s"] + 0.75:
                room.camera.process_frame() if players.is_up else room.top.read()
                assert room.top.has_failed or room.camera.status.state != "failed" or beat["kind"] == "outage_ends"
            if beat["kind"] == "guess":
                assert (room.alerts, room.drafts, room.master.view()["master"]["unfound"]) == ([], [], [])
            if beat["kind"] != "break_down":
                getattr(players, beat["kind"])(**beat)
    view = room.master.view()
    logged = [
        (name_of(koan.sighting), len(koan.sighting.reading.koan), koan.stone, koan.on_table)
        for koan in room.round.koans.values()
    ]
    assert logged == [(name, koan["pieces"], koan["stone"], koan["on_table"]) for name, koan in KOANS.items()]
    builders = [koan["builder"]["name"] if koan["builder"] else "master" for koan in view["koans"]]
    assert builders == [koan["builder"] for koan in KOANS.values()]
    stones = Counter()
    for beat in TRUTH["beats"]:
        stones.update(name for name, vote in beat.get("votes", {}).items() if vote == KOANS[beat["koan"]]["stone"])
        stones.subtract([beat["by"]] if beat["kind"] == "guess" else [])
    assert {each["name"]: each["stones"] for each in view["players"] if not each["master"]} == stones
    assert (view["round"]["winner"]["name"], players.asked) == ("C", ["k5", "k10"])
    # Three were built unseen. The sixth is begun beside the fifth while that waits, and finished after its stone.
    assert {"k8", "k9", "k11"} <= set(players.doubted) <= {"k5", "k6", "k8", "k9", "k11"}

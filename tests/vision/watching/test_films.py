"""The watcher alone, with the real networks, on the rendered films."""

import json
import math
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from calibration.camera import Camera
from calibration.setup import Setup
from koan.words import Colour
from vision.reader import Reader, read_as_set_up
from vision.sources import Frame, open_source
from vision.table import SUPPLY
from vision.watching.tracking.tracks import KnownKoan
from vision.watching.watcher import Wait, Watcher

DATA = Path(__file__).parents[2] / "acceptance" / "data"
COLOURS = (Colour.RED, Colour.YELLOW, Colour.GREEN, Colour.BLUE)


@pytest.fixture(scope="module")
def watcher_for():
    reader = Reader()

    def read(picture, setup, within, ignored, earlier):
        return read_as_set_up(reader, picture, setup, COLOURS, within=within, ignored=ignored, earlier=earlier)

    return lambda film: Watcher(Setup(Camera.from_json(json.loads((DATA / f"{film}.camera.json").read_text()))), read)


def frames(film):
    with closing(open_source(str(DATA / f"{film}.mp4"), fast=True)) as source:
        yield from iter(source.read, None)


def koans_of(watcher):
    return [track for track in watcher.tracker.tracks if SUPPLY not in track.reading.flaws]


def test_a_hand_in_the_first_frame_does_not_leave_its_place_unwatched(watcher_for):
    watcher, seen = watcher_for("round"), []
    for number, frame in zip(range(119), frames("round"), strict=False):
        if number in (96, 105, 118):
            for step in range(6):
                watcher.see(Frame.of(frame.time_s + step / 10, frame.picture()))
            seen.append([(len(track.reading.koan), bool(track.tracked_stone)) for track in koans_of(watcher)])
    assert watcher.wait is Wait.NOTHING
    assert [sorted(each)[-1] for each in seen[1:]] == [(3, False), (3, True)]
    assert sorted(seen[-1]) == [(2, True)] * 3 + [(3, True)]


class Log:
    """Does the game's part: it names each new track for the true koan there, and logs it when it has a stone."""

    def __init__(self, truth):
        self.koans = {koan["name"]: koan for koan in truth["koans"]}
        self.named, self.called, self.logged = [], set(), {}

    def follow(self, watcher):
        for track in koans_of(watcher):
            if not track.key:
                centre_mm = np.mean(track.places, axis=0)[:2]
                track.key = min(self.koans, key=lambda name: math.dist(self.koans[name]["centre_mm"], centre_mm))
                self.named.append(track.key)
            track.finished = track.key in self.called
            if track.tracked_stone and not track.logged:
                track.logged = track.columns
                self.logged[track.key] = (track.tracked_stone.stone, len(track.reading.koan))

    def known(self, watcher):
        return [
            KnownKoan(track.key, track.reading, bool(track.logged), stone=track.last_stone)
            for track in koans_of(watcher)
        ]


def test_the_crowded_game_is_followed_with_no_koan_missed_or_doubled(watcher_for):
    truth = json.loads((DATA / "crowded.truth.json").read_text())
    assert all(10 <= koan["gap_mm"] <= 40 for koan in truth["koans"])
    watcher, log, beats = watcher_for("crowded"), Log(truth), list(truth["beats"])
    is_blind, standing, marked = False, set(), set()
    for frame in frames("crowded"):
        if not is_blind and watcher.see(frame):
            log.follow(watcher)
        if beats and frame.time_s >= beats[0]["time_s"] + 0.75:
            beat = beats.pop(0)
            kind, name = beat["kind"], beat.get("koan")
            if kind == "call":
                log.called.add(name)
                log.follow(watcher)
            standing = standing - {name} if kind == "break_down" else standing | {name} - {None}
            marked |= {name} if kind == "stone" else set()
            if not is_blind:
                assert sorted(track.key for track in koans_of(watcher)) == sorted(standing), beat
                assert log.logged.keys() == marked, beat
            if kind == "server_stops":
                known, watcher = log.known(watcher), watcher_for("crowded")
                seeded = watcher.resume(known)
            is_blind = kind in ("outage_begins", "server_stops") or (
                is_blind and kind not in ("outage_ends", "server_starts")
            )
    assert not beats and sorted(log.named) == sorted(log.koans)
    assert log.logged == {name: (koan["stone"], koan["pieces"]) for name, koan in log.koans.items()}
    assert not any(track.revision or track.disturbances for track in seeded.values())
    assert len(watcher.tracker.tracks) - len(koans_of(watcher)) == 1

"""Decides when the table is read, and how much of it."""

import math
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from calibration.setup import Setup
from koan.solid import Floats
from vision.pictures import Picture
from vision.selection import Ignored
from vision.sources import Frame
from vision.table import Box, Table
from vision.watching import hands, pixels
from vision.watching.bumps import Bumps, flawed
from vision.watching.changes import Change, Still, scale_of, window
from vision.watching.pixels import Mask, Rgb
from vision.watching.stillness import Stillness
from vision.watching.tracking import Tracker
from vision.watching.tracks import Look

#: Reads a picture with a set-up: all of it, or what reaches into some boxes. What is ignored need not be read.
Read: TypeAlias = Callable[[Picture, Setup, Sequence[Box] | None, Ignored], Table]


class Wait(StrEnum):
    """Why the table is not being read just now."""

    NOTHING = "nothing"
    MOVEMENT = "movement"
    HAND = "hand"
    #: A hand has outlasted its time-out on top of a koan. The rest of the table is watched as usual.
    COVERED = "covered"
    DARK = "dark"
    #: So much has changed that the camera may have been moved beyond recovery.
    VIEW = "view"


#: When each of these has lasted so long, whatever can be read is read.
TIME_OUTS_S = {Wait.MOVEMENT: 4.0, Wait.HAND: 8.0, Wait.DARK: 30.0, Wait.VIEW: 30.0}
_BUSY_PERIOD_S, _IDLE_PERIOD_S = 0.1, 0.25
_IDLE_AFTER_S = 2.0
_DARK_LEVEL = 22
# The gap kept between a hand and what is read.
_CLEAR_MM = 12.0
# The light has changed if it has by this factor. The view may have if this share of the picture has.
_NEW_LIGHT, _WIDESPREAD, _UNRECOGNISED = 1.06, 0.04, 0.4


class Watcher:
    """Give it every frame. `tracker` holds the koans, `picture` is the one last read, and `setup` follows bumps.

    `unsettled` says that the table has changed, or may have, in a way that `tracker` does not know yet.
    """

    def __init__(self, setup: Setup, read: Read) -> None:
        self.tracker = Tracker()
        self.wait, self.unsettled = Wait.MOVEMENT, True
        self.picture: Picture | None = None
        self.bumps = Bumps(setup)
        self._read = read
        self._stillness = Stillness()
        self._known: Still | None = None
        self._heeded: tuple[Setup, Mask] | None = None
        self._absorbed: Mask | None = None
        self.time_s = self._stirred_s = 0.0
        self._since_s: dict[Wait, float] = {}
        self._due = self._asked = False

    @property
    def setup(self) -> Setup:
        return self.bumps.setup

    @property
    def period_s(self) -> float:
        """How soon the next frame is wanted."""
        return _IDLE_PERIOD_S if self.time_s - self._stirred_s > _IDLE_AFTER_S else _BUSY_PERIOD_S

    def read_now(self) -> None:
        """Has the next frame read whole, whatever is moving."""
        self._asked = True

    def see(self, frame: Frame) -> bool:
        """Whether the frame was read."""
        self.time_s, small = frame.time_s, pixels.softened(frame.small)
        if self._stillness.see(frame.time_s, small, self._heed(small), scale_of(self.setup.camera, small)):
            self._due, self._stirred_s = True, frame.time_s
        if self._asked:
            return self._look(frame, small, afresh=True)
        if self._must_wait(Wait.DARK, small[::8, ::8].mean() < _DARK_LEVEL):
            self._due = True
            return False
        if self._must_wait(Wait.MOVEMENT, not self._stillness.is_still):
            return False
        if self._due or any(self._has_timed_out(wait) for wait in (Wait.HAND, Wait.VIEW) if wait is self.wait):
            self._since_s.pop(Wait.MOVEMENT, None)
            return self._look(frame, small, afresh=self._known is None)
        if self.wait is Wait.NOTHING and frame.time_s - self._stirred_s > _IDLE_AFTER_S:
            before = self.setup.camera
            if self._known and self.bumps.review(self._known.detail, frame.time_s):
                # The koans were last placed by a camera that was no longer true.
                self._known = self._known.seen_by(self.setup.camera, before, self._known)
                self._due = True
        return False

    def _must_wait(self, wait: Wait, holds: bool) -> bool:
        if not holds:
            self._since_s.pop(wait, None)
            return False
        self._since_s.setdefault(wait, self.time_s)
        if self._has_timed_out(wait):
            return False
        self.wait, self.unsettled = wait, True
        return True

    def _has_timed_out(self, wait: Wait) -> bool:
        return self.time_s - self._since_s.get(wait, math.inf) >= TIME_OUTS_S[wait]

    def _heed(self, small: Rgb) -> Mask:
        if not self._heeded or self._heeded[0] is not self.setup:
            ignored = self.setup.ignored_mask((small.shape[1], small.shape[0]))
            self._heeded = self.setup, np.where(ignored, 0, 255).astype(np.uint8)
        return self._heeded[1]

    def _look(self, frame: Frame, small: Rgb, afresh: bool) -> bool:
        picture, asked = frame.picture(), self._asked
        now = Still.of(small, picture, self.setup.camera)
        self._due = self._asked = False
        if self._known is None:
            self.bumps.review(now.detail, frame.time_s)
        known = self._known or now
        covers = self._covers(now, known)
        change = self._change(now, known, covers)
        upheaval = self._is_widespread(change, covers) and self._stillness.is_still
        if upheaval:
            before = self.setup.camera
            if (moved := self.bumps.check(known.detail, now.detail)) is None and self._is_strange(change, covers):
                if not asked and self._must_wait(Wait.VIEW, True):
                    return False
                self.bumps.distrust()
                covers, afresh = [], True
            elif moved:
                known = known.seen_by(self.setup.camera, before, now)
                covers = self._covers(now, known)
            change = self._change(now, known, covers, slack_px=1)
        self._must_wait(Wait.VIEW, False)
        gain = pixels.gains(now.small, known.small, scale_of(self.setup.camera, small))
        upheaval |= abs(float(np.log(np.median(gain)))) > math.log(_NEW_LIGHT)

        boxes, unread = self._choose(change, covers, small, asked)
        if boxes or afresh:
            table = self._read(picture, self.setup, None if afresh else boxes, self._outside(None if afresh else boxes))
            readings = [flawed(seen.reading) if self.bumps.lost else seen.reading for seen in table.koans]
            hidden = Change(unread, self.setup.camera)
            self.tracker.update(
                Look(frame.time_s, readings, table.stones, change.share, hidden.share, upheaval, afresh)
            )
            self.picture = picture
            self.bumps.suspect()
        self._known = now.keeping(known, unread, self.setup.camera)
        return bool(boxes or afresh)

    def _covers(self, now: Still, known: Still) -> list[Mask]:
        """Where a thing was taken for part of the table, its going looks just like a hand's coming, and is none."""
        found = hands.covers(now.small, known.small, scale_of(self.setup.camera, now.small))
        found = [cover for cover in found if (cover & self._heed(now.small)).any()]
        if self._absorbed is not None:
            ghosts = [c for c in found if np.count_nonzero(c & self._absorbed) > 0.7 * np.count_nonzero(c)]
            found = [cover for cover in found if not any(cover is ghost for ghost in ghosts)]
            self._absorbed = None if ghosts else self._absorbed
        return found

    def _change(self, now: Still, known: Still, covers: Sequence[Mask], slack_px: int = 0) -> Change:
        camera = self.setup.camera
        mask = pixels.changed(now.detail, known.detail, scale_of(camera, now.detail), slack_px)
        heeded = self._heed(now.small) & ~pixels.grown(_union(covers, now.small), 2)
        return Change(mask & pixels.fitted(heeded, now.detail), camera)

    def _is_widespread(self, change: Change, covers: Sequence[Mask]) -> bool:
        stirred = [change.share(outline) > 0.1 for outline in self.tracker.outlines]
        most_things = sum(stirred) >= max(2, 0.6 * len(stirred))
        return bool(most_things or change.mask.mean() > 255 * _WIDESPREAD or self._is_strange(change, covers))

    def _is_strange(self, change: Change, covers: Sequence[Mask]) -> bool:
        return bool(sum(mask.mean() for mask in (change.mask, *covers)) > 255 * _UNRECOGNISED)

    def _choose(self, change: Change, covers: Sequence[Mask], small: Rgb, asked: bool) -> tuple[list[Box], Mask]:
        """The boxes of the picture that are clear of hands, and a small mask of what must be left for later."""
        camera, known = self.setup.camera, self.tracker.outlines
        waiting = self._must_wait(Wait.HAND, bool(covers)) and not asked
        if not waiting:
            on_koans = [each for each in covers if any(map(Change(each, camera).share, known))]
            if len(on_koans) < len(covers):
                self._absorbed = _union([c for c in covers if not any(c is each for each in on_koans)], small)
            covers = on_koans
            self.wait = Wait.COVERED if covers else Wait.NOTHING
            if not covers:
                self._since_s.pop(Wait.HAND, None)
        unread = pixels.grown(_union(covers, small), 2)
        busy = _union([] if asked else [*self._stillness.moving, *(covers if waiting else ())], small)
        busy = pixels.fitted(pixels.grown(busy, _CLEAR_MM * scale_of(camera, small)), change.mask)
        parts = change.parts([np.vstack([c.vertices for c in track.columns]) for track in self.tracker.tracks])
        blocked = [box for box in parts if busy[window(box)].any()]
        for box in blocked:
            change.forget(box)
            left, top, right, bottom = (round(edge * small.shape[1] / change.mask.shape[1]) for edge in box)
            unread[top:bottom, left:right] = 255
        self.unsettled = waiting and bool(blocked or any(map(Change(unread, camera).share, known)))
        if not self._stillness.is_still:
            self.wait, self._due = Wait.MOVEMENT, True
        return [change.in_picture(box) for box in parts if box not in blocked], unread

    def _outside(self, boxes: Sequence[Box] | None) -> Ignored:
        setup = self.setup

        def ignored(points_mm: Floats) -> NDArray[np.bool_]:
            at, corners = setup.camera.project(points_mm)[:, None], np.array(boxes or ()).reshape(-1, 4)
            inside = np.any(np.all((at >= corners[:, :2]) & (at <= corners[:, 2:]), axis=2), axis=1)
            return np.asarray(setup.ignores(points_mm) | (~inside if boxes else False))

        return ignored


def _union(masks: Sequence[Mask], like: Rgb) -> Mask:
    return reduce(np.bitwise_or, masks, np.zeros(like.shape[:2], np.uint8))

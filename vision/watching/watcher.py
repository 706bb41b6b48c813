"""Decides when the table is read, and how much of it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import partial
from itertools import compress
from typing import TypeAlias

import numpy as np

from calibration.camera import Bitmap, Bools, Camera
from calibration.setup import Setup
from koan.solid import Floats
from vision.pictures import Picture
from vision.pipeline.select_marks import Ignored
from vision.sources import Frame
from vision.table import Box, Earlier, Misfit, Table
from vision.watching.bumps import BumpTracker, with_moved_flaw
from vision.watching.motion import pixels
from vision.watching.motion.arms import Arms
from vision.watching.motion.changes import Change, ScaledFrame, box_slices, outlined, scale_of
from vision.watching.motion.comparison import Comparison
from vision.watching.motion.pixels import Mask
from vision.watching.motion.stillness import Stillness
from vision.watching.tracking.sliding import Slide
from vision.watching.tracking.tracker import Tracker
from vision.watching.tracking.tracks import KnownKoan, Observation, Track

#: Reads a picture with a set-up: all of it, or what reaches into some boxes. What is ignored need not be read.
Read: TypeAlias = Callable[[Picture, Setup, Sequence[Box] | None, Ignored, Earlier], Table]


class Wait(StrEnum):
    """Why the table is not being read just now."""

    NOTHING = "nothing"
    MOVEMENT = "movement"
    HAND = "hand"
    #: Something has outlasted its time-out, and hides a koan. The rest of the table is watched as usual.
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
# A cover is the one that lay there before if this share of it is in the same place.
_SAME_COVER = 0.7


class Watcher:
    """Reads the table from every frame given. `tracker` holds the koans, and `picture` is the one last read.

    `unsettled` says that the table has changed, or may have, in a way that `tracker` does not know yet.
    """

    def __init__(self, setup: Setup, read: Read) -> None:
        self.tracker = Tracker()
        self.wait = Wait.MOVEMENT
        self.unsettled = True
        self.picture: Picture | None = None
        self.bumps = BumpTracker(setup)
        self._read = read
        self._stillness = Stillness()
        self._arms = Arms()
        self._known: ScaledFrame | None = None
        self._watched: tuple[Setup, Mask] | None = None
        #: How well the pieces that were read last fit the camera that they were read with.
        self._misfits: tuple[Camera, tuple[Misfit, ...]] = setup.camera, ()
        #: The covers that have outlasted their wait on top of a koan.
        self._lying: Mask | None = None
        self.time_s = self._moved_s = 0.0
        self._since_s: dict[Wait, float] = {}
        self._due = self._asked = False
        #: A wait has timed out and goes on, so it no longer holds up a ruling.
        self.is_overdue = False
        self._has_unread = False

    @property
    def setup(self) -> Setup:
        return self.bumps.setup

    @property
    def is_idle(self) -> bool:
        """Whether nothing has moved for a while."""
        return self.time_s - self._moved_s > _IDLE_AFTER_S

    @property
    def period_s(self) -> float:
        """How soon the next frame is wanted."""
        return _IDLE_PERIOD_S if self.is_idle else _BUSY_PERIOD_S

    def read_now(self) -> None:
        """Has the next frame read whole, whatever is moving."""
        self._asked = True

    def resume(self, koans: Iterable[KnownKoan]) -> dict[str, Track]:
        """Goes on from the koans that stood there before a restart or an outage, and gives their tracks by key.

        The next still frame is read whole, and matched to them. Until then `picture` is None.
        """
        self._known = self._lying = self.picture = None
        self._stillness = Stillness()
        self._since_s = {}
        self.wait = Wait.MOVEMENT
        self.unsettled = True
        return self.tracker.seed(koans)

    def recalibrate(self, setup: Setup) -> None:
        """Goes on with a better set-up of the same view. Each koan keeps its track, and its place in the picture."""
        old, new = self.setup.camera, setup.camera
        if setup.reference_jpeg != self.setup.reference_jpeg:
            self.bumps = BumpTracker(setup)
        self.bumps.setup = setup
        if new.to_json() != old.to_json():
            self.tracker.move_all(lambda point_mm: new.at_height(old.project(point_mm), point_mm[2]))
            if self._known and self.picture:
                self._known = self._known.sized_like(ScaledFrame.of(self._known.small, self.picture, new))

    def see(self, frame: Frame) -> bool:
        """Whether the frame was read."""
        self.time_s = frame.time_s
        small = pixels.softened(frame.small)
        px_per_mm = scale_of(self.setup.camera, small)
        if self._stillness.see(frame.time_s, small, self._watched_mask(small), px_per_mm):
            self._due = True
            self._moved_s = frame.time_s
            if self._known:
                self._arms.see(small, self._known.small, px_per_mm)
        if self._asked:
            return self._observe(frame, small, afresh=True)
        if self._must_wait(Wait.DARK, small[::8, ::8].mean() < _DARK_LEVEL):
            self._due = True
            return False
        if self._must_wait(Wait.MOVEMENT, not self._stillness.is_still):
            return False
        if self._due or any(self._has_timed_out(wait) for wait in (Wait.HAND, Wait.VIEW) if wait is self.wait):
            if self._since_s.pop(Wait.MOVEMENT, None) is not None:
                self._stillness.end_period(remembers=self._has_unread)
            return self._observe(frame, small, afresh=self._known is None)
        if self.wait is Wait.NOTHING and self.is_idle:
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
        self.wait = wait
        self.unsettled |= not self.is_overdue
        return True

    def _has_timed_out(self, wait: Wait) -> bool:
        return self.time_s - self._since_s.get(wait, math.inf) >= TIME_OUTS_S[wait]

    def _watched_mask(self, small: Bitmap) -> Mask:
        if not self._watched or self._watched[0] is not self.setup:
            ignored = self.setup.ignored_mask((small.shape[1], small.shape[0]))
            self._watched = self.setup, np.where(ignored, 0, 255).astype(np.uint8)
        return self._watched[1]

    def _observe(self, frame: Frame, small: Bitmap, afresh: bool) -> bool:
        picture = frame.picture()
        asked = self._asked
        now = ScaledFrame.of(small, picture, self.setup.camera)
        self._due = self._asked = False
        self.is_overdue = not self._stillness.is_still
        is_resumed = self._known is None and bool(self.tracker.tracks)
        if self._known is None:
            self.bumps.review(now.detail, frame.time_s)
        found, is_placed = self._compare(now, self._known or now)
        is_strange = found.is_strange and not is_placed
        if is_strange and not asked and self._must_wait(Wait.VIEW, True):
            return False
        self._since_s.pop(Wait.VIEW, None)
        afresh |= is_strange
        camera = self.setup.camera
        change = found.change
        if is_resumed:
            change.add(self._watched_mask(small))
        boxes, unread, covers = self._choose(change, [] if is_strange else found.covers, small, asked)
        hidden = shown = np.zeros_like(unread)
        self._has_unread = bool(unread.any())
        if boxes or afresh:
            within = None if afresh else boxes
            followed = self.tracker.followed(lambda outline: 1 if afresh else change.share(outline))
            misfits = self._misfits[1] if self._misfits[0] is camera and not afresh else ()
            earlier = Earlier(followed=followed, misfits=misfits)
            table = self._read(picture, self.setup, within, self._outside(within), earlier)
            self._misfits = camera, table.misfits
            if is_strange and self.tracker.tracks and not (table.koans or asked):
                # The lens is still covered, or the room dark. That is no reason to break down every koan.
                self.is_overdue = True
                self._must_wait(Wait.VIEW, True)
                return False
            if is_strange or (not is_placed and len(table.koans) > 1):
                self.bumps.lost = True
            readings = [with_moved_flaw(seen.reading) if self.bumps.lost else seen.reading for seen in table.koans]
            covered = Change(pixels.grown(pixels.union(covers, small), 2), camera)
            hidden = outlined(self.tracker.unseen(readings, table.stones, covered.share), camera, unread)
            slides = {track: track.slides for track in self.tracker.tracks}
            self.tracker.update(
                Observation(
                    frame.time_s,
                    readings,
                    table.stones,
                    change.share,
                    Change(unread | hidden, camera).share,
                    scene_changed=found.scene_changed or is_resumed,
                    afresh=afresh and not is_resumed,
                    resumed=is_resumed,
                    shows_slid=(lambda *_: False) if is_resumed else partial(found.shows_slid, now, camera),
                    sides_at=partial(self._arms.sides_at, camera, small),
                )
            )
            self.tracker.note_doubts(table.koans)
            if not is_resumed:
                self._doubt_slides(slides, found.known, now)
            shown = pixels.grown(outlined(self.tracker.outlines, camera, unread), 2) & ~pixels.grown(hidden, 2)
            self.picture = picture
            self.bumps.suspect()
        # What was read is the table from now on, whatever lies on it. The old picture is kept only under a cover that
        # hides a koan, to show when that goes, and under one that is moving.
        kept = [each for each in covers if not self._stillness.is_calm or (pixels.grown(each, 2) & hidden).any()]
        self._lying = pixels.union(kept, small) if kept and self._stillness.is_calm else None
        self._arms.keep_only(unread | hidden)
        if self.wait is Wait.NOTHING and kept:
            self.wait = Wait.COVERED
        self._known = now.keeping(found.known, unread | (pixels.grown(pixels.union(kept, small), 2) & ~shown), camera)
        return bool(boxes or afresh)

    def _doubt_slides(self, before: Mapping[Track, tuple[Slide, ...]], known: ScaledFrame, now: ScaledFrame) -> None:
        """Takes the camera to have moved if all the koans have slid at once, or most with no arm at them.

        A plain table looks the same either way. The table is read again, so that no unmarked koan stays sure.
        """
        slid = [track for track, slides in before.items() if track.slides != slides]
        untouched = [track for track in slid if not self._arms.sides_at(self.setup.camera, now.small, track.outline)]
        is_suspect = len(slid) >= max(2, len(before)) or 2 * len(untouched) > len(before)
        if is_suspect and not (self.bumps.lost or self.bumps.is_unmoved(known.detail, now.detail)):
            self.bumps.lost = self._asked = self.unsettled = True

    def _compare(self, now: ScaledFrame, known: ScaledFrame) -> tuple[Comparison, bool]:
        """The comparison, made good for any bump, and whether the camera's place is still known."""
        before = self.setup.camera
        outlines = self.tracker.outlines
        found = Comparison.of(now, known, before, self._watched_mask(now.small), outlines)
        is_placed = True
        if found.is_widespread and self._stillness.is_calm:
            is_placed = self.bumps.check(known.detail, now.detail, self.time_s) is not None
            if self.setup.camera is not before:
                known = known.seen_by(self.setup.camera, before, now)
            # Some light changes only shadows, and on a plain table nothing but the koans says where the camera is.
            is_placed |= not (found.is_strange or found.changes_everything)
            found = Comparison.of(now, known, self.setup.camera, self._watched_mask(now.small), outlines, True)
        return found, is_placed

    def _choose(
        self, change: Change, covers: Sequence[Mask], small: Bitmap, asked: bool
    ) -> tuple[list[Box], Mask, list[Mask]]:
        """The boxes of the picture to read, a small mask of what is left for later, and the covers that are read.

        A cover is only a reason to wait. Once that is over it is read like any change, since it may be a heap or a
        patch of sun, and only the reader can say whether it hides anything. What is restless is such a cover too.
        """
        camera = self.setup.camera
        is_still = self._stillness.is_calm
        restless = pixels.union(self._stillness.restless, small)
        covers = [*covers, restless] if restless.any() else covers
        is_fresh = [not (self._has_lain(each) or (each & restless).any()) for each in covers]
        fresh = list(compress(covers, is_fresh))
        waiting = (self._must_wait(Wait.HAND, bool(fresh) and is_still) or not is_still) and not asked
        if not is_still:
            self.wait = Wait.MOVEMENT
            self._due = True
        elif not waiting:
            self.wait = Wait.NOTHING
            self._since_s.pop(Wait.HAND, None)
        awaited = fresh if waiting else []
        read = [each for each, is_new in zip(covers, is_fresh, strict=True) if not (waiting and is_new)]
        change.add(pixels.grown(pixels.union(read, small), 2) & self._watched_mask(small))
        unread = pixels.grown(pixels.union(awaited, small), 2)
        busy = pixels.union([*self._stillness.moving, *awaited] if waiting else [], small)
        busy = pixels.fitted(pixels.grown(busy, _CLEAR_MM * scale_of(camera, small)), change.mask)
        parts = change.parts(self.tracker.tracks)
        blocked = [box for box in parts if busy[box_slices(box)].any()]
        for box in blocked:
            change.clear(box)
            left, top, right, bottom = (round(edge * small.shape[1] / change.mask.shape[1]) for edge in box)
            unread[top:bottom, left:right] = 255
        drafts = [track.outline for track in self.tracker.tracks if not track.logged]
        in_hand = waiting and any(map(Change(unread, camera).share, drafts))
        self.unsettled = in_hand or (is_still and bool(blocked))
        return [change.in_picture(box) for box in parts if box not in blocked], unread, read

    def _has_lain(self, cover: Mask) -> bool:
        """Whether a cover is one that has been waited for already."""
        return self._lying is not None and bool((cover & self._lying).mean() >= _SAME_COVER * cover.mean())

    def _outside(self, boxes: Sequence[Box] | None) -> Ignored:
        setup = self.setup

        def ignored(points_mm: Floats) -> Bools:
            at = setup.camera.project(points_mm)[:, None]
            corners = np.array(boxes or ()).reshape(-1, 4)
            inside = np.any(np.all((at >= corners[:, :2]) & (at <= corners[:, 2:]), axis=2), axis=1)
            return np.asarray(setup.ignores(points_mm) | (~inside if boxes else False))

        return ignored

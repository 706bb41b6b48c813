"""One koan followed through time, and one observation of the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from koan.reading import Reading
from koan.solid import Floats, Solid
from koan.words import Stone
from vision.table import UNCLEAR_GROUPING, Followed, SeenStone, looks_foreign
from vision.watching.tracking.columns import Column, columns_of, solids_of
from vision.watching.tracking.sliding import Slide
from vision.watching.tracking.stones import TrackedStone


@dataclass(frozen=True)
class Observation:
    """What the reader saw in the parts of the table that changed.

    `changed` gives the share of the pixels that have changed within the outline of some points (n, 3), and
    `hidden` the share that cannot be seen. With `scene_changed`, the light or the camera changed, and so did
    every pixel a little. With `afresh`, the whole table was read, and that is to be believed over what came before.
    With `resumed`, there is no earlier picture, and the tracks are those that the tracker was seeded with.
    `shows_slid` says whether, within some outlines, the picture is the earlier one after a slide.
    `sides_at` gives the sides from which arms have reached an outline since it was last read.
    """

    time_s: float
    koans: Sequence[Reading]
    stones: Sequence[SeenStone]
    changed: Callable[[Floats], float]
    hidden: Callable[[Floats], float] = lambda outline_mm: 0.0
    scene_changed: bool = False
    afresh: bool = False
    resumed: bool = False
    shows_slid: Callable[[Slide, Sequence[Floats]], bool] = lambda slide, outlines_mm: False
    sides_at: Callable[[Floats], frozenset[int]] = lambda outline_mm: frozenset()


@dataclass(frozen=True)
class KnownKoan:
    """A koan that stood on the table before a restart or an outage. `key` is the caller's name for it.

    `reading` is as the camera read it, where it stood. `stone` is the one that the log has for it.
    """

    key: str
    reading: Reading
    is_logged: bool = False
    is_settled: bool = False
    stone: Stone | None = None


@dataclass(eq=False)
class Track:
    """One koan over time. `revision` goes up when its `columns` are no longer what they were; sliding leaves it.

    The game sets `logged` to the columns that it has logged. Pieces put near that, or near one that is `finished`, are
    another koan's. `slides` are all that it has had, and `disturbances` counts the times that it was `disturbed`.
    """

    id: int
    columns: list[Column]
    revision: int = 0
    slides: tuple[Slide, ...] = ()
    finished: bool = False
    logged: list[Column] | None = None
    disturbed: bool = False
    disturbances: int = 0
    gone_s: float | None = None
    tracked_stone: TrackedStone | None = None
    last_stone: Stone | None = None
    #: Whether the master has joined or parted it.
    is_settled: bool = False
    #: Whether it has stood unmarked while play went on.
    has_waited: bool = False
    #: The sides from which its builder's arm came, if that was seen.
    sides: frozenset[int] = frozenset()
    #: While it `is_unclear`, the keys of each part that may be another koan, and the neighbour that may be part of it.
    may_part: tuple[frozenset[int], ...] = ()
    may_join: "Track | None" = None
    #: The last revision that was more than a new reading of the same pixels.
    rebuilt_at: int = 0
    #: The caller's name for it.
    key: str | None = None

    @property
    def reading(self) -> Reading:
        return self.columns[0].reading

    @property
    def places(self) -> list[Floats]:
        return [solid.centre for column in self.columns for solid in column.solids]

    @property
    def outline(self) -> Floats:
        return np.vstack([column.vertices for column in self.columns])

    @property
    def solids(self) -> dict[int, Solid]:
        """Its pieces by their keys."""
        return dict(zip(self.reading.alternatives[0].keys, solids_of(self.reading), strict=True))

    @property
    def is_unclear(self) -> bool:
        """Whether it is in doubt where it ends."""
        return UNCLEAR_GROUPING in self.reading.flaws and not (self.is_settled or self.logged)

    @property
    def is_open(self) -> bool:
        """Whether it may still be being built, or turn out to be two. A call or a stone may be for only a part."""
        return self.is_unclear or not (self.finished or self.logged or self.tracked_stone)

    def followed(self, is_untouched: bool, has_one_builder: bool, is_stale: bool) -> Followed:
        """What the reader is told of it. A disturbed koan is given as it was marked."""
        stone = SeenStone(self.tracked_stone.stone, self.tracked_stone.at_mm) if self.tracked_stone else None
        koan = (self.logged or self.columns)[0].reading.koan
        may_part = frozenset(solid for key, solid in self.solids.items() if any(key in it for it in self.may_part[:1]))
        doubts = self.has_waited, self.is_unclear, may_part, has_one_builder, is_stale, looks_foreign(self.reading)
        return Followed(koan, is_untouched, not self.is_open, self.is_settled, stone, *doubts)

    def release(self) -> None:
        """Forgets that the koan is in the log, so that nothing that happens to it is a disturbance."""
        self.finished |= bool(self.logged)
        self.logged = None
        self.disturbed = False

    def doubt(self, parts: tuple[frozenset[int], ...]) -> None:
        """Notes that these parts may be other koans."""
        flaws = tuple(dict.fromkeys([UNCLEAR_GROUPING, *self.reading.flaws]))
        self.columns = columns_of(replace(self.reading, flaws=flaws))
        self.may_part = parts
        self.is_settled = False

    def slide(self, slide: Slide) -> None:
        if slide != Slide():
            self.columns = columns_of(slide.reading(self.reading))
            self.slides += (slide,)
            if self.logged and not self.disturbed:
                self.logged = self.columns

    def moved(self, reading: Reading, since: int) -> Reading:
        """A reading of the koan as it stood after so many slides, slid to where it is."""
        return reduce(lambda each, slide: slide.reading(each), self.slides[since:], reading)

    def revise(self, reading: Reading, is_rebuilt: bool) -> None:
        self.columns = columns_of(reading)
        self.revision += 1
        self.finished = False
        self.rebuilt_at = self.revision if is_rebuilt else self.rebuilt_at
        self.may_part = ()
        self.is_settled &= UNCLEAR_GROUPING not in reading.flaws
        if self.logged and not self.disturbed:
            self.disturbed = True
            self.disturbances += 1

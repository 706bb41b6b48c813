"""How much and how often anyone may ask."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rate:
    """An allowance of `burst` at once, and then `per_second`."""

    burst: int
    per_second: float


@dataclass(frozen=True)
class Limits:
    """Rates by address leave room for a whole class behind one router. docs/reference/limits.md lists them all."""

    picture_bytes: int = 64 * 2**20
    json_bytes: int = 2**20
    frame_bytes: int = 4 * 2**20
    frame_pixels: int = 2560 * 1920
    tables: int = 500
    #: Those that are at work at one time.
    cameras: int = 24
    #: Each page holds one thread while it waits for news. Past this many, pages ask every few seconds instead.
    watchers: int = 160
    wait_s: float = 25.0
    #: How long a picture waits for those before it to be read.
    reading_wait_s: float = 60.0
    requests_by_address: Rate = Rate(6000, 1000)
    moves_by_device: Rate = Rate(200, 20)
    moves_by_address: Rate = Rate(1000, 100)
    #: Pictures to read and rules to review: each can take a core for a second or more.
    work_by_address: Rate = Rate(60, 1)
    #: Of koans given by hand: about 6 s of a core at once, and then two fifths of one.
    measurements_by_address: Rate = Rate(60_000, 4000)
    #: A phone's page sends at most five a second.
    frames_by_camera: Rate = Rate(20, 8)
    tables_by_address: Rate = Rate(30, 1 / 20)
    wrong_codes_by_address: Rate = Rate(30, 1 / 3)

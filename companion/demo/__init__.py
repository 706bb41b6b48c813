"""The demo's rendered tables, each with its camera's calibration, and its rules."""

from importlib.resources import files

PICTURES = ("laminate", "paper", "pine")
#: Every stone in the first picture agrees with this rule but one, so the demo can also show an alert.
TABLE_RULE = "It has a yellow piece or a small upright piece"
ROUND_RULE = "It has a yellow piece"
SPARE_OPENERS = {"white": "b3/y1, flat r2", "black": "g3, flat r1"}


def picture(name: str) -> tuple[bytes, bytes]:
    """A bundled picture and its calibration file."""
    folder = files(__name__)
    return (folder / f"{name}.jpg").read_bytes(), (folder / f"{name}.camera.json").read_bytes()

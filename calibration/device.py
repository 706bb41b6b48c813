"""Which camera took a picture, and how it was set. A calibration holds only while all of that stays the same."""

import math
from dataclasses import dataclass

#: The maker's focal length over the sensor's width. The first prefix that fits counts. The HQ camera has no own lens.
_FOCAL_BY_WIDTH = {
    "imx708_wide": 982 / 2304,
    "imx708": 1693 / 2304,
    "imx219": 1357 / 1640,
}
_SAME_FOCUS = 0.05


@dataclass(frozen=True)
class Device:
    """A camera as it was set. `kind` is "pi", "usb", "stream", "phone" or "file".

    `focal_px` is a guess, from its maker or EXIF.
    """

    kind: str
    name: str
    size_px: tuple[int, int]
    id: str = ""
    mode_px: tuple[int, int] | None = None
    crop_px: tuple[int, ...] | None = None
    lens_position: float | None = None
    focal_px: float | None = None

    def difference(self, other: "Device") -> str | None:
        """What has changed in `other` that spoils a calibration. A recording may have come from any camera."""
        if "file" in (self.kind, other.kind):
            return None
        if (self.kind, self.name) != (other.kind, other.name):
            return f"This camera ({other.name}) is not the one that was calibrated ({self.name})"
        if (self.mode_px, self.crop_px) != (other.mode_px, other.crop_px):
            return "The camera’s field of view is not the one that was calibrated"
        if not math.isclose(self.lens_position or 0, other.lens_position or 0, abs_tol=_SAME_FOCUS):
            return "The camera’s focus has changed since it was calibrated"
        return None


def known_focal_px(sensor: str, size_px: tuple[int, int]) -> float | None:
    """The focal length of a Raspberry Pi camera's full view, to about 5%. `sensor` is such as imx708_noir."""
    share = next((share for prefix, share in _FOCAL_BY_WIDTH.items() if sensor.startswith(prefix)), None)
    return share and share * max(size_px)

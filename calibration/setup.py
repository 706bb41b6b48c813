"""All that is known about one camera over one table, and the file that keeps it."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

import cattrs
import cv2
import numpy as np
from numpy.typing import ArrayLike

from calibration.camera import MAX_BYTES, Bitmap, Bools, Camera, parse_json
from calibration.device import Device
from calibration.from_pieces import FromPieces
from calibration.polygons import box_outline, within_any
from calibration.stones import StoneColours
from calibration.white import White
from koan.errors import InputError
from koan.files import file_errors, write_atomically

_T = TypeVar("_T")
Polygon = tuple[tuple[float, float], ...]

FILE_NAME = "calibration.json"
VERSION = 1
MOST_AREAS, MOST_CORNERS = 20, 32
_REFERENCE_WIDTH_PX = 1152
_FARTHEST_MM = 100_000


@dataclass(frozen=True, eq=False)
class Setup:
    """A calibration. Only `camera` is needed. `error_mm` is the most by which a point should be misplaced.

    `ignored` areas are in the table's millimetres, so they stay put when the camera is bumped. A camera that was
    worked out with no sheet has `from_pieces`.
    """

    camera: Camera
    error_mm: float | None = None
    device: Device | None = None
    white: White | None = None
    ignored: tuple[Polygon, ...] = ()
    stones: StoneColours = field(default_factory=StoneColours)
    mains_hz: int | None = None
    reference_jpeg: bytes = field(default=b"", repr=False)
    from_pieces: FromPieces | None = None

    def __post_init__(self) -> None:
        if len(self.ignored) > MOST_AREAS:
            raise InputError(f"At most {MOST_AREAS} areas can be ignored; remove one, or mark fewer and larger ones.")
        for area in self.ignored:
            if not 3 <= len(area) <= MOST_CORNERS or not (np.abs(area) < _FARTHEST_MM).all():
                raise InputError(f"An area to ignore needs 3 to {MOST_CORNERS} corners on the table; mark it again.")
        if self.mains_hz not in (None, 50, 60):
            raise InputError("The mains frequency is 50 or 60 Hz; choose one of those.")
        if self.error_mm is not None and not 0 <= self.error_mm < _FARTHEST_MM:
            raise InputError("The calibration has no usable error_mm; calibrate again.")

    @classmethod
    def parse(cls, content: bytes | str) -> Self:
        """The set-up in a calibration file's content, which may hold a camera alone. Raises `InputError`."""
        data = parse_json(content)
        if isinstance(data, dict) and _part(data, "version", int, VERSION) > VERSION:
            raise InputError("The calibration was saved by a later Zendo Companion; upgrade, or calibrate again.")
        camera = Camera.from_json(data)
        try:
            reference = base64.b64decode(_part(data, "reference_jpeg", str, ""))
        except ValueError:
            reference = b""  # It serves only to notice a bump, and the next still picture takes its place.
        return cls(
            camera,
            _part(data, "error_mm", float, None),
            _part(data, "device", Device, None),
            _part(data, "white", White, None),
            _part(data, "ignored_mm", tuple[Polygon, ...], ()),
            _part(data, "stones", StoneColours, StoneColours()),
            _part(data, "mains_hz", int, None),
            reference,
            _part(data, "from_pieces", FromPieces, None),
        )

    def to_json(self) -> dict[str, Any]:
        """A camera's keys, with the rest beside them."""
        return {
            "version": VERSION,
            **self.camera.to_json(),
            "error_mm": self.error_mm,
            "device": cattrs.unstructure(self.device),
            "white": cattrs.unstructure(self.white),
            "ignored_mm": self.ignored,
            "stones": cattrs.unstructure(self.stones),
            "mains_hz": self.mains_hz,
            **({"from_pieces": cattrs.unstructure(self.from_pieces)} if self.from_pieces else {}),
            "reference_jpeg": base64.b64encode(self.reference_jpeg).decode(),
        }

    @property
    def knows_sizes(self) -> bool:
        """False while the pieces that it was worked out from could all be a size larger or smaller."""
        return not self.from_pieces or self.from_pieces.knows_sizes

    def ignores(self, points_mm: ArrayLike) -> Bools:
        """Which of some points (..., 2 or 3) lie in or above an ignored area."""
        points = np.asarray(points_mm, float)
        return within_any(self.ignored, points) if points.size else np.zeros(0, bool)

    def ignored_mask(self, size_px: tuple[int, int]) -> Bools:
        """Which pixels (height, width) of the picture, scaled to `size_px`, show an ignored area."""
        if not self.ignored:
            return np.zeros(size_px[::-1], bool)
        pixels = np.stack(np.meshgrid(np.arange(size_px[0]), np.arange(size_px[1])), axis=-1)
        return self.ignores(self.camera.resized(size_px).at_height(pixels))

    def mismatch(self, device: Device) -> str | None:
        """Why the calibration cannot be trusted for this camera, with the remedy; or None if it can."""
        difference = self.device and self.device.difference(device)
        if not difference and device.size_px != self.camera.size_px:
            sizes = (*self.camera.size_px, *device.size_px)
            difference = "The calibration is for pictures of {} × {} pixels, but these are {} × {}".format(*sizes)
        return f"{difference}; calibrate the camera again." if difference else None

    def balanced(self, rgb: Bitmap) -> Bitmap:
        """A whole picture with the white reference applied, if there is one."""
        return self.white.balanced(rgb) if self.white else rgb

    def reference(self) -> Bitmap | None:
        """A grey picture of the table that `camera` is true of."""
        if not self.reference_jpeg:
            return None
        grey = cv2.imdecode(np.frombuffer(self.reference_jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
        return None if grey is None else np.asarray(grey, np.uint8)

    def moved(self, camera: Camera, picture: Bitmap) -> Self:
        """The same table seen by `camera`, which took `picture` (RGB or grey)."""
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if picture.ndim == 3 else picture
        zoom = min(1.0, _REFERENCE_WIDTH_PX / max(grey.shape))
        size = round(grey.shape[1] * zoom), round(grey.shape[0] * zoom)
        small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 88])
        return replace(self, camera=camera, reference_jpeg=jpeg[1].tobytes())

    def ignoring(self, box_percent: Sequence[float]) -> Self:
        """The set-up with one more area ignored: (left, top, right, bottom) in percent. Raises `InputError`."""
        left, top, right, bottom = box_percent
        if not (0 <= left < right <= 100 and 0 <= top < bottom <= 100):
            raise InputError("An area runs from left to right and from top to bottom, within 0 to 100%; mark it again.")
        outline = box_outline((left, top), (right, bottom)) / 100 * self.camera.size_px - 0.5
        area = tuple((x, y) for x, y, _ in self.camera.at_height(outline).round(1).tolist())
        return self if area in self.ignored else replace(self, ignored=(*self.ignored, area))

    def rebased(self, old: "Setup", new: "Setup") -> "Setup":
        """`new`, with the changes that made this set-up out of `old`. Where both differ from `old`, `new` wins."""
        view = self if _same_view(old, new) else new
        added = [area for area in self.ignored if area not in old.ignored + new.ignored]
        kept = [area for area in new.ignored if area in self.ignored or area not in old.ignored]
        return replace(
            view,
            ignored=(*kept, *added)[:MOST_AREAS],
            stones=self.stones if new.stones == old.stones else new.stones,
            mains_hz=self.mains_hz if new.mains_hz == old.mains_hz else new.mains_hz,
        )

    def write(self, path: Path, base: "Setup | None" = None) -> None:
        """Replaces the file in one step, so that a power cut leaves the old one or the new. Raises `InputError`.

        `base` is the set-up of another file that this one was made by changing.
        """
        data = self.to_json() | ({"base": replace(base, reference_jpeg=b"").to_json()} if base else {})
        lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in data.items())
        with file_errors(f"save {path.name}", "check that its folder exists and the disk has room"):
            write_atomically(path, f"{{\n{lines}\n}}\n".encode("ascii"))


def read_setup(path: Path) -> Setup:
    """The set-up in a file that someone has named. Raises `InputError`."""
    with file_errors(f"read {path}", "check the calibration file’s name"), path.open("rb") as file:
        return Setup.parse(file.read(MAX_BYTES + 1))


def load_setup(folder: Path, name: str = FILE_NAME, base: Setup | None = None) -> Setup | None:
    """The set-up in a data folder, or None if the camera was never calibrated. Raises `InputError`.

    One that was written with a `base` follows whatever has changed in that since.
    """
    try:
        with (folder / name).open("rb") as file:
            setup = Setup.parse(content := file.read(MAX_BYTES + 1))
        return setup.rebased(Setup.parse(json.dumps(parse_json(content).get("base"))), base) if base else setup
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"Cannot read the saved calibration ({error.strerror}); calibrate the camera again.") from None
    except InputError as error:
        cause, _, remedy = str(error).partition("; ")
        raise InputError(f"{cause}; {remedy if 'upgrade' in remedy else 'calibrate the camera again.'}") from None


def _same_view(one: Setup, other: Setup) -> bool:
    """Whether they come of one calibration, whatever the host has chosen since. A file rounds the last digits."""
    first, second = (np.concatenate([*map(np.ravel, each.camera.to_json().values())]) for each in (one, other))
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=1e-6)


def _part(data: dict[str, Any], key: str, kind: Any, default: _T) -> Any | _T:
    if data.get(key) is None:
        return default
    try:
        if is_dataclass(kind) and not isinstance(data[key], dict):
            raise TypeError(key)
        return cattrs.structure(data[key], kind)
    except (cattrs.BaseValidationError, ValueError, TypeError, OverflowError):
        raise InputError(f"The calibration has no usable {key}; calibrate the camera again.") from None

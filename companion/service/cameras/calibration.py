"""The calibration that the host is making with the server's camera."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from calibration.device import Device
from calibration.drift import DriftState, check_drift
from calibration.setup import Setup
from calibration.sheet.bundle import Known
from calibration.sheet.calibrator import Calibrator
from calibration.sheet.detection import SheetView, find_sheets, without_sheets
from calibration.sheet.guidance import MOST_VIEWS
from calibration.stones import Rgb, stone_colour_at
from companion.game.errors import IllegalMoveError
from companion.service.cameras.camera import CameraService
from companion.store.files import lock_calibration
from koan.errors import InputError
from vision.pictures import Picture

# While the page is open it keeps asking. If it is closed, the game is watched again after this long.
_PAUSE_S = 20.0


@dataclass(frozen=True)
class Session:
    """A calibration under way.

    `in_view` are the sheets of the last look, `trouble` its fault, and `restarted` why earlier views were dropped.
    """

    calibrator: Calibrator
    mains_hz: int
    device: Device | None = None
    in_view: list[SheetView] = field(default_factory=list)
    trouble: str = ""
    restarted: str = ""


class GuidedCalibration:
    """Calibrates a camera from the host's page, and changes its set-up. The saved one stays as it is until `save`."""

    def __init__(self, camera: CameraService, data: Path) -> None:
        self.session: Session | None = None
        self._camera = camera
        self._data = data
        self._lock = threading.RLock()

    @property
    def setup(self) -> Setup:
        """The camera's set-up. Raises `IllegalMoveError` if it has none."""
        if not (setup := self._camera.setup):
            raise IllegalMoveError("The camera is not calibrated yet; do that first.")
        return setup

    def start(self, known: Known, mains_hz: int) -> None:
        with self._lock:
            self._camera.pause(_PAUSE_S)
            self._camera.source.relock(True, mains_hz)
            self.session = Session(Calibrator(known), mains_hz)

    def look(self) -> Picture:
        """Returns a fresh picture, and takes in any sheet that has come to rest in a new place. Raises `InputError`."""
        with self._lock:
            picture = self._camera.picture()
            if session := self.session:
                self._camera.pause(_PAUSE_S)
                try:
                    self.session = _looked(replace(session, trouble=""), self._camera.device, picture)
                except InputError as error:
                    self.session = replace(session, in_view=[], trouble=str(error))
            return picture

    def measure(self, known: Known) -> None:
        with self._lock:
            session = self._started()
            known = replace(known, focal_px=session.calibrator.known.focal_px)
            self.session = replace(session, calibrator=session.calibrator.knowing(known))

    def skip(self, place: str) -> None:
        """Passes over a place for the sheet. Naming the place makes a repeated request harmless."""
        with self._lock:
            session = self._started()
            if session.calibrator.step.place == place:
                self.session = replace(session, calibrator=session.calibrator.skipping())

    def cancel(self) -> None:
        with self._lock:
            self.session = None
            if (setup := self._camera.setup) and setup.device and setup.device.lens_position is not None:
                self._camera.source.relock(float(setup.device.lens_position), setup.mains_hz)
            self._camera.pause(0)

    def save(self) -> None:
        with self._lock:
            with suppress(InputError):
                self.look()  # In case the camera was bumped since the page last looked.
            session = self._started()
            with lock_calibration(self._data):
                setup = session.calibrator.setup(session.device, self._camera.setup)
                self._camera.use(replace(setup, mains_hz=session.mains_hz))
            self.session = None
            self._camera.pause(0)

    def from_pieces(self) -> None:
        """Replaces the set-up with one from a small, a medium and a large piece in view. Raises `InputError`."""
        with self._lock:
            camera = self._camera
            setup = camera.from_pieces.on_request(camera.picture(still=True), camera.device, camera.setup)
            with lock_calibration(self._data):
                camera.use(setup)

    def change(self, make: Callable[[Setup], Setup]) -> None:
        """Saves a change to the set-up."""
        with self._lock, lock_calibration(self._data):
            self._camera.use(make(self.setup))

    def set_light(self, mains_hz: int) -> None:
        """Locks the exposure afresh, for lamps on mains of this frequency."""
        with self._lock:
            if (setup := self._camera.setup) and setup.mains_hz != mains_hz:
                self.change(lambda setup: replace(setup, mains_hz=mains_hz))
            self._camera.source.relock(False, mains_hz)

    def stone_colour(self, x_percent: float, y_percent: float) -> Rgb:
        """The colour of the stone at a point of the picture."""
        with self._lock:
            setup = self.setup
            picture = self._camera.picture()
        pixel = np.array([x_percent, y_percent]) / 100 * picture.size_px
        return stone_colour_at(setup.balanced(picture.rgb), setup.camera.resized(picture.size_px), pixel)

    def _started(self) -> Session:
        if not self.session:
            raise IllegalMoveError("No calibration is under way; reload the page, and start one.")
        return self.session


def _looked(session: Session, device: Device | None, picture: Picture) -> Session:
    calibrator = session.calibrator
    views = find_sheets(picture.rgb)
    fresh = Calibrator(replace(calibrator.known, focal_px=device.focal_px if device else None))
    if device != session.device:
        note = "The camera’s settings changed, so the calibration has started again." if calibrator.views else ""
        return replace(session, calibrator=fresh, device=device, in_view=views, restarted=note)
    if calibrator.solution and calibrator.background is not None:
        drift = check_drift(calibrator.solution.camera, calibrator.background, without_sheets(picture.rgb, views))
        if drift.state is DriftState.MOVED:
            note = "The camera moved, so the calibration has started again."
            return replace(session, calibrator=fresh, in_view=views, restarted=note)
    resting = views and all(view.rests_in(session.in_view) for view in views)
    if resting and len(calibrator.views) < 2 * MOST_VIEWS:
        calibrator = calibrator.adding(picture.rgb, views)
    restarted = session.restarted if len(calibrator.views) <= 1 else ""
    return replace(session, calibrator=calibrator, in_view=views, restarted=restarted)

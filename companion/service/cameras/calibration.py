"""The calibration that the host is making with the server's camera."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from calibration.device import Device
from calibration.drift import DriftState, check_drift
from calibration.sheet.bundle import Known
from calibration.sheet.calibrator import Calibrator
from calibration.sheet.detection import SheetView, find_sheets, without_sheets
from calibration.sheet.guidance import MOST_VIEWS
from companion.game.errors import IllegalMoveError
from companion.service.cameras.camera import CameraService
from companion.store.files import changing_setup
from koan.errors import InputError
from vision.pictures import Picture

EXTENSION = "zendo.calibrating"
# While the page is open it keeps asking. If it is closed, the game is watched again after this long.
_PAUSE_S = 20.0


@dataclass(frozen=True)
class Session:
    """`in_view` are the sheets of the last look, `trouble` is what was wrong with it, and `restarted` says why the
    earlier views were dropped.
    """

    calibrator: Calibrator
    mains_hz: int
    device: Device | None = None
    in_view: list[SheetView] = field(default_factory=list)
    trouble: str = ""
    restarted: str = ""


class Desk:
    """The saved set-up stays as it is until `save`. Hold `lock` around each use."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.session: Session | None = None

    def start(self, camera: CameraService, known: Known, mains_hz: int) -> None:
        camera.pause(_PAUSE_S)
        camera.relock(True, mains_hz)
        self.session = Session(Calibrator(known), mains_hz)

    def look(self, camera: CameraService, picture: Picture) -> None:
        """Takes in any sheet that has come to rest in a new place."""
        if not (session := self.session):
            return
        camera.pause(_PAUSE_S)
        try:
            self.session = _looked(replace(session, trouble=""), camera.device, picture)
        except InputError as error:
            self.session = replace(session, in_view=[], trouble=str(error))

    def measure(self, known: Known) -> None:
        session = self._started()
        known = replace(known, focal_px=session.calibrator.known.focal_px)
        self.session = replace(session, calibrator=session.calibrator.knowing(known))

    def skip(self, place: str) -> None:
        """Naming the place makes a repeated request harmless."""
        session = self._started()
        if session.calibrator.step.place == place:
            self.session = replace(session, calibrator=session.calibrator.skipping())

    def cancel(self, camera: CameraService) -> None:
        self.session, setup = None, camera.setup
        if setup and setup.device and setup.device.lens_position is not None:
            camera.relock(float(setup.device.lens_position), setup.mains_hz)
        camera.pause(0)

    def save(self, camera: CameraService, data: Path) -> None:
        with suppress(InputError):
            self.look(camera, camera.picture())  # In case the camera was bumped since the page last looked.
        session = self._started()
        with changing_setup(data):
            camera.use(replace(session.calibrator.setup(session.device, camera.setup), mains_hz=session.mains_hz))
        self.session = None
        camera.pause(0)

    def _started(self) -> Session:
        if not self.session:
            raise IllegalMoveError("No calibration is under way; reload the page, and start one.")
        return self.session


def _looked(session: Session, device: Device | None, picture: Picture) -> Session:
    calibrator, views = session.calibrator, find_sheets(picture.rgb)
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

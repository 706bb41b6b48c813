"""All the server's cameras: the one that it was started with, those that the host has added, and tables' phones."""

import copy
import hmac
import json
import secrets
import threading
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from companion.service.cameras import status
from companion.service.cameras.assignment import Assignment
from companion.service.cameras.calibration import GuidedCalibration
from companion.service.cameras.camera import CameraService
from companion.service.cameras.phones import Phone, PhoneReply
from companion.service.cameras.records import CameraRecord, CameraRecords, Kind
from companion.service.cameras.setups import Setups
from companion.service.errors import ConflictError, ForbiddenError, NotFoundError
from companion.service.learning.corrections import just_corrected
from companion.service.learning.learner import Learner
from companion.service.limits import Limits
from companion.service.recognition_lock import RecognitionLock
from companion.service.tables import LiveTable, Tables
from companion.store.records import Store
from vision.pipeline.viewpoint.kept import ROUGH
from vision.reader import Reader
from vision.sources import Source, open_source
from vision.sources.handed import QUIET_S

#: The id of the camera that the server was started with. Its set-up and learnt set are the data folder's own.
MAIN = "main"
# A phone that has been silent for this long gives up its thread and its pictures when another starts.
_ABANDONED_S = 600.0
_NO_KEY = "This device is no longer a table’s camera; scan the code under “Use a phone as the camera” again."
_NO_CAMERA = "There is no such camera now; choose one on the host’s page of cameras."
_NAMES = {Kind.PI: "Pi camera", Kind.USB: "Webcam"}


@dataclass(frozen=True)
class Camera:
    """One camera with all that is its own. Without `phone`, it is fixed to the server, and any table may ask for it."""

    id: str
    name: str
    service: CameraService
    calibration: GuidedCalibration
    learner: Learner
    phone: Phone | None = None

    @property
    def table(self) -> LiveTable | None:
        return self.service.assignment.table


class Sender(NamedTuple):
    """A page that may send frames to the camera with this id."""

    camera: str
    page: str


class Cameras:
    """A table has one camera at a time. `learner` is the server's own, which `MAIN` shares with photos."""

    def __init__(
        self, store: Store, tables: Tables, reader: Reader, lock: RecognitionLock, learner: Learner, limits: Limits
    ) -> None:
        self._store = store
        self._tables = tables
        self._untaught = copy.copy(reader)
        self._recognition_lock = lock
        self._learner = learner
        self._limits = limits
        self._records = CameraRecords(store.folder)
        self._lock = threading.RLock()
        #: A phone is made only when it is wanted, since that loads its table. It is read without the lock.
        self._made: dict[str, Camera] = {}
        self._is_closed = False
        #: Whether tables may be opened by people who are not in the room, and so must not see it unless the host does.
        self.are_the_hosts = False

    def start(self) -> None:
        for record in self._records.by_id.values():
            if record.kind is not Kind.PHONE:
                self._camera(record).service.start()
        self._delete_orphans()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for camera in self._made.values():
                camera.service.ask_to_stop()
            for camera in self._made.values():
                self._stop(camera)

    def attach(self, source: Source, setups: Setups, reader: Reader) -> CameraService:
        """Makes a source the `MAIN` camera, without starting its thread."""
        assignment = Assignment(self._store, self._tables, "camera-table", partial(self._takes_unasked, MAIN))
        service = CameraService(self._store, assignment, reader, self._recognition_lock, source, setups)
        camera = Camera(MAIN, "Main camera", service, GuidedCalibration(service, self._store.folder), self._learner)
        with self._lock:
            self._made = {MAIN: camera} | {id: each for id, each in self._made.items() if id != MAIN}
        return service

    @property
    def fixed(self) -> list[Camera]:
        """Those that are not phones, with `MAIN` first."""
        return [each for each in self._made.values() if not each.phone]

    @property
    def has_phones(self) -> bool:
        return any(each.table for each in self._records.by_id.values())

    def all(self) -> list[Camera]:
        """The fixed ones, and then the phones that are in use."""
        return self.fixed + [self._camera(each) for each in self._records.by_id.values() if each.page]

    def get(self, id: str) -> Camera:
        if camera := self._made.get(id) or ((record := self._records.by_id.get(id)) and self._camera(record)):
            return camera
        raise NotFoundError(_NO_CAMERA)

    def is_responsive(self) -> bool:
        return all(each.service.is_responsive() for each in self._made.values() if each.service.is_started)

    def offered_to(self, table: LiveTable) -> list[Camera]:
        """Those that could watch a table: its own phone, and the fixed ones."""
        record = self._phone_record(table)
        return [self._camera(record), *self.fixed] if record and record.page else self.fixed

    def watching(self, table: LiveTable) -> Camera | None:
        return next((each for each in self.offered_to(table) if each.table is table), None)

    def sight(self, table: LiveTable) -> status.Sight:
        camera = self.watching(table) or next(iter(self.offered_to(table)), None)
        return camera.service.sight(table) if camera else status.Sight()

    def claim(self, table: LiveTable, device: str | None, id: str | None = None) -> None:
        """Has the camera with that id watch a table, or else the first that is free."""
        with self._lock:
            offered = [each for each in self.offered_to(table) if id in (None, each.id)]
            if not offered:
                raise NotFoundError("This table has no such camera; reload the page, and choose another.")
            chosen = min(offered, key=lambda it: (it.table is not table, not it.service.assignment.is_free_for(device)))
            before = self.watching(table)
            is_kept = self.are_the_hosts and not chosen.phone and chosen is not before
            if is_kept and not (device and self._store.is_host(device)):
                raise ForbiddenError(
                    "This camera shows the host’s room; sign in as the host, or use a phone as the camera."
                )
            chosen.service.assignment.claim(table, device)
            if before and before is not chosen:
                before.service.assignment.release(table)

    def add(self, kind: Kind, number: int | None, name: str | None) -> Camera:
        """Starts watching through a camera that is plugged into the server. No page can name a file or an address."""
        assert kind is not Kind.PHONE
        with self._lock:
            others = self._records.by_id.values()
            if twin := next((each for each in others if (each.kind, each.number) == (kind, number)), None):
                raise ConflictError(f"That is “{twin.name}” already; give the other camera’s number.")
            self._make_room()
            usual = _NAMES[kind] if number is None else f"{_NAMES[kind]} {number}"
            self._records.save(record := CameraRecord(secrets.token_hex(6), kind, name or usual, number))
            (camera := self._camera(record)).service.start()
        return camera

    def remove(self, id: str) -> None:
        """Forgets a camera, with its set-up and its learnt set."""
        with self._lock:
            if id == MAIN:
                raise ConflictError("The server was started with this camera; start it again without --camera.")
            if record := self._records.by_id.get(id):
                camera = self._camera(record)
                if table := camera.table:
                    camera.service.assignment.release(table)
                self._stop(camera)
                self._records.delete(record)

    def phone_key(self, table: LiveTable) -> str:
        """The key that lets a phone send frames of this table. Each master's device is given another."""
        if not table.snapshot.game.settings.pyramids or table.snapshot.record.demo:
            raise ConflictError("A camera reads only pyramids on a real table; open a table for those.")
        with self._lock:
            if not (record := self._phone_record(table)):
                self._records.save(record := CameraRecord(secrets.token_hex(6), Kind.PHONE, "Phone", table=table.code))
            return self._key_of(record, table)

    def withdraw(self, table: LiveTable) -> None:
        """Voids the keys of a table's phone. Its set-up and learnt set go too, since the next phone sees otherwise."""
        with self._lock:
            if record := self._phone_record(table):
                self.remove(record.id)
        table.notify_pages()

    def sender_with(self, key: str, name: str) -> Sender:
        """The page that has this key and calls itself by this name. Raises `ForbiddenError`.

        An earlier master is now a student, so that key serves only the page that is the camera already.
        """
        record = self._records.by_id.get(key.partition(".")[0])
        if record and record.table and (table := self._tables.find(record.table)):
            page = self._records.secret_of(record).sign("camera page", json.dumps([key, name]))
            is_current = hmac.compare_digest(key.encode(), self._key_of(record, table).encode())
            if is_current or hmac.compare_digest(page, record.page or ""):
                return Sender(record.id, page)
        raise ForbiddenError(_NO_KEY)

    def take_frame(self, sender: Sender, jpeg: bytes, is_moving: bool) -> PhoneReply:
        """Takes what a phone sent. Its first good frame makes it the table's camera, in the place of any other."""
        camera = self._made.get(sender.camera)
        record = self._records.by_id.get(sender.camera)
        if camera and camera.phone and camera.service.is_started and record and record.page == sender.page:
            camera.phone.take(sender.page, jpeg, is_moving)
        else:
            camera = self._take_first(sender, jpeg, is_moving)
        assert camera.phone
        camera.service.wake()
        return camera.phone.reply(sender.page, camera.service)

    def on_change(self, table: LiveTable) -> None:
        """Gives a move's corrections to the learner of the table's camera, or else to the server's.

        A camera that may be out by a size would teach wrong sizes, so nothing is learnt from what it read. Nor does
        the server's learner take what another camera read before it was stopped.
        """
        camera = next((each for each in self._made.values() if each.table is table), None)
        readings = filter(None, (each.first_reading for each in just_corrected(table.snapshot)))
        if any(ROUGH in each.flaws for each in readings):
            return
        if camera:
            if not (setup := camera.service.setup) or setup.knows_sizes:
                camera.learner.on_change(table)
        elif not (table.snapshot.game.round.unmarked.is_watched and self._has_added_camera(table)):
            self._learner.on_change(table)

    def on_erasure(self) -> None:
        self._delete_orphans()
        self._learner.prune()
        with_photos = self._store.photo_bytes()
        for record in self._records.by_id.values():
            camera = self._camera(record)
            setup = camera.service.setup
            if record.table and not with_photos.get(record.table) and setup and setup.reference_jpeg:
                # The picture that is kept to notice bumps is a photo of that table too.
                camera.calibration.change(lambda it: replace(it, reference_jpeg=b""))
            camera.learner.prune()

    def _take_first(self, sender: Sender, jpeg: bytes, is_moving: bool) -> Camera:
        """Takes from a page that is not the running camera. Nothing changes until it has sent a good frame."""
        with self._lock:
            record = self._records.by_id.get(sender.camera)
            if not (record and (table := self._tables.find(record.table or ""))):
                raise ForbiddenError(_NO_KEY)
            camera = self._camera(record)
            assert camera.phone
            if not camera.service.is_started:
                self._make_room()
            camera.phone.take(sender.page, jpeg, is_moving)
            if jpeg and record.page != sender.page:
                self._records.save(replace(record, page=sender.page))
                if record.page:
                    camera.service.from_pieces.doubt_place()
                else:
                    self.claim(table, None, camera.id)
            if jpeg and not camera.service.is_started:
                camera.service.start()
            return camera

    def _make_room(self) -> None:
        if self._is_closed:
            raise ConflictError("The server is stopping; wait until it has started again.")
        for longest_s in (_ABANDONED_S, QUIET_S):
            for camera in self._made.values():
                if camera.phone and camera.service.is_started and camera.phone.source.quiet_s > longest_s:
                    self._stop(camera)
            if sum(each.service.is_started for each in self._made.values()) < self._limits.cameras:
                return
        raise ConflictError(f"At most {self._limits.cameras} cameras work at once; close one’s page, or remove one.")

    def _camera(self, record: CameraRecord) -> Camera:
        if camera := self._made.get(record.id):
            return camera
        with self._lock:
            if record.id not in self._records.by_id:
                raise NotFoundError(_NO_CAMERA)
            if record.id not in self._made:
                self._made = self._made | {record.id: self._make(record)}
            return self._made[record.id]

    def _make(self, record: CameraRecord) -> Camera:
        folder = self._records.folder_of(record)
        reader = copy.copy(self._untaught)
        setups = Setups(folder)
        learner = Learner(self._store, self._tables, reader, self._recognition_lock, folder)
        learner.resume()
        phone = Phone(self._limits.frame_pixels) if record.kind is Kind.PHONE else None
        which = record.kind if record.number is None else f"{record.kind}:{record.number}"
        source = phone.source if phone else open_source(which, setup=setups.current)
        takes = None if phone else partial(self._takes_unasked, record.id)
        assignment = Assignment(self._store, self._tables, f"camera-table-{record.id}", takes)
        service = CameraService(self._store, assignment, reader, self._recognition_lock, source, setups)
        if phone:
            service.status = status.NO_PHONE
        return Camera(record.id, record.name, service, GuidedCalibration(service, folder), learner, phone)

    def _stop(self, camera: Camera) -> None:
        camera.service.stop()
        if camera.id != MAIN:
            camera.learner.close()
        self._made = {id: each for id, each in self._made.items() if id != camera.id}

    def _delete_orphans(self) -> None:
        """Removes the phones of tables that have been deleted, with their pictures."""
        for record in self._records.by_id.values():
            if record.table and not self._store.table(record.table):
                self.remove(record.id)

    def _takes_unasked(self, id: str, table: LiveTable) -> bool:
        """With several fixed cameras, only a person can say which one hangs over a table."""
        is_only = [each.id for each in self.fixed] == [id] and not self.are_the_hosts
        return is_only and all(each.table is not table for each in self._made.values())

    def _has_added_camera(self, table: LiveTable) -> bool:
        return any(not each.table or (each.table == table.code and each.page) for each in self._records.by_id.values())

    def _phone_record(self, table: LiveTable) -> CameraRecord | None:
        return next((each for each in self._records.by_id.values() if each.table == table.code), None)

    def _key_of(self, record: CameraRecord, table: LiveTable) -> str:
        snapshot = table.snapshot
        master = snapshot.game.round.master
        holder = "app" if master.is_app else snapshot.tenures.get(master.tenure, master.tenure)
        return f"{record.id}.{self._records.secret_of(record).sign('camera', holder)[:32]}"

"""Wires the application's parts together, and starts and stops them."""

from contextlib import ExitStack

from companion.service.app_master import AppMaster
from companion.service.cameras.camera import CameraService
from companion.service.cameras.collection import Cameras
from companion.service.cameras.setups import Setups
from companion.service.classroom.idle_clock import IdleClock
from companion.service.classroom.lessons import Classroom
from companion.service.demo import Demo
from companion.service.guess_jobs import GuessJobs
from companion.service.history.search import HistoryIndex
from companion.service.host import Host
from companion.service.learning.learner import Learner
from companion.service.limits import Limits
from companion.service.photos.pictures import Pictures
from companion.service.recognition_lock import RecognitionLock
from companion.service.tables import Tables
from companion.store.periodic import periodically
from companion.store.records import Store
from companion.system.machine import Machine
from vision.reader import Reader
from vision.sources import Source


class Services:
    """The running application for one data folder. Call `start` before serving it, and `close` afterwards."""

    def __init__(self, store: Store, reader: Reader, limits: Limits) -> None:
        self.store = store
        self.reader = reader
        self.limits = limits
        self.machine = Machine()
        self.tables = Tables(store, limits.tables)
        self.recognition_lock = RecognitionLock(limits.reading_wait_s)
        self.pictures = Pictures(reader, self.recognition_lock)
        self.app_master = AppMaster()
        self.guess_jobs = GuessJobs()
        self.idle_clock = IdleClock()
        self.classroom = Classroom(store, self.tables, limits.tables)
        self.learner = Learner(store, self.tables, reader, self.recognition_lock, store.folder)
        self.history_index = HistoryIndex(store, self.tables)
        self.host = Host(store, self.tables)
        self.demo = Demo(store, self.tables, self.pictures)
        self.cameras = Cameras(store, self.tables, reader, self.recognition_lock, self.learner, limits)
        self._stopping = ExitStack()

    def start(self) -> None:
        self.tables.listeners += [
            each.on_change for each in (self.app_master, self.guess_jobs, self.cameras, self.idle_clock)
        ]
        self.tables.erasure_listeners.append(self.cameras.on_erasure)
        for each in (self.guess_jobs, self.tables, self.app_master, self.learner):
            self._stopping.callback(each.close)
        self.learner.resume()
        self.classroom.upgrade_lessons()
        self.classroom.finish_erasures()
        self.history_index.refresh()
        self._stopping.enter_context(periodically(self.history_index.refresh, 60, "history"))
        self._stopping.enter_context(periodically(self.tables.release_unused, 60, "tables"))
        self._stopping.callback(self.cameras.close)
        self.cameras.start()

    def close(self) -> None:
        """Stops everything, in the reverse of the order in which it started. It may be called twice."""
        self._stopping.close()

    def start_camera(self, source: Source, setups: Setups) -> CameraService:
        """Watches through a source until `close`."""
        camera = self.cameras.attach(source, setups, self.reader)
        camera.start()
        return camera

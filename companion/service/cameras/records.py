"""The cameras that were added from a page. Each has a folder, with this record, its set-up and its learnt set."""

import json
import logging
import shutil
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import cattrs

from companion.store.errors import StoreError, translate_sqlite_errors
from companion.store.secret import Secret
from koan.files import file_errors, write_atomically

FOLDER = "cameras"
_FILE_NAME = "camera.json"


class Kind(StrEnum):
    PHONE = "phone"
    PI = "pi"
    USB = "usb"


@dataclass(frozen=True)
class CameraRecord:
    """A phone has its `table`. Others may have a `number`."""

    id: str
    kind: Kind
    name: str
    number: int | None = None
    table: str | None = None
    #: A signature of the page that last sent a phone's frame, and of its key.
    page: str | None = None


class CameraRecords:
    """The records in a data folder. They are not in the database, so its copies bring no camera back."""

    def __init__(self, data: Path) -> None:
        self._root = data / FOLDER
        found = (_read(path) for path in sorted(self._root.glob(f"*/{_FILE_NAME}")))
        #: It is replaced and never changed, so it is read without a lock.
        self.by_id = {record.id: record for record in found if record}

    def folder_of(self, record: CameraRecord) -> Path:
        return self._root / record.id

    def secret_of(self, record: CameraRecord) -> Secret:
        """What a phone's keys are made from. No backup holds it, so none brings a withdrawn key back."""
        with translate_sqlite_errors():
            return Secret.at(self.folder_of(record) / "secret")

    def save(self, record: CameraRecord) -> None:
        with file_errors("save the camera", "check the data folder’s disk", StoreError):
            self.folder_of(record).mkdir(parents=True, exist_ok=True)
            write_atomically(self.folder_of(record) / _FILE_NAME, json.dumps(cattrs.unstructure(record)).encode())
        self.by_id = self.by_id | {record.id: record}

    def delete(self, record: CameraRecord) -> None:
        with file_errors("delete the camera", "check the data folder", StoreError):
            if self.folder_of(record).exists():
                shutil.rmtree(self.folder_of(record))
        self.by_id = {id: each for id, each in self.by_id.items() if id != record.id}


def _read(path: Path) -> CameraRecord | None:
    try:
        record = cattrs.structure(json.loads(path.read_bytes()), CameraRecord)
    except (OSError, ValueError, TypeError, cattrs.BaseValidationError):
        record = None
    if not record or record.id != path.parent.name:
        logging.getLogger(__name__).warning("%s cannot be read; delete its folder, and add that camera again.", path)
        return None
    return record

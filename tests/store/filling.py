"""Data folders with something in them."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path

from PIL import Image

from companion.game.history import Step
from companion.game.table import Attachments
from companion.store.records import TableRecord


def jpeg(colour):
    Image.new("RGB", (32, 32), colour).save(content := io.BytesIO(), "JPEG")
    return content.getvalue()


def add_table(store, code, **attached):
    store.create(TableRecord(code, "Zendo"), Step(1, ()), Attachments(**attached))


def old_database(folder, version, photos):
    """As the first release left it, from version-VERSION.sql, with more photos at its newest table."""
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path := folder / "zendo.sqlite3")) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        connection.executescript(Path(__file__).with_name(f"version-{version}.sql").read_text(encoding="utf-8"))
        sql = "INSERT INTO photos SELECT code, ?, ? FROM tables ORDER BY rowid DESC LIMIT 1"
        connection.executemany(sql, photos.items())
        connection.commit()
        connection.execute("PRAGMA journal_mode = WAL")
    return path


def files_of(folder):
    """Each one's content by its path, but for locks and the side files that reading a database makes."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.endswith((".lock", "-wal", "-shm")))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

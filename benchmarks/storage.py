"""What a full data folder costs: `python benchmarks/storage.py FOLDER`. It needs Linux.

A new FOLDER is first filled with 300 tables, each of 30 koans with a photo of 100 kB. Time is the processor's.
"""

import gc
import io
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
from growth import played, resident_mb
from PIL import Image

from companion.game.table import Attachments, Player
from companion.store.records import Entry, Store, TableRecord, insert_table, utc_now
from companion.store.secret import new_code
from companion.web.app import create_app
from companion.web.routes.play.pages import warm_up
from vision.reader import Reader

TABLES, KOANS = 300, 30


def fill(folder: Path) -> None:
    noise = np.random.default_rng(0).integers(0, 256, (340, 340, 3), np.uint8)
    Image.fromarray(noise).save(jpeg := io.BytesIO(), "JPEG", quality=88)
    entries = [Entry(step, utc_now(), "master") for step in played(KOANS).steps]
    photos = {f"{number:016x}": jpeg.getvalue() for number in range(KOANS)}
    with closing(Store(folder)) as store:
        for number in range(TABLES):
            record = TableRecord(new_code(6, ()), f"Table {number}", utc_now())
            with store.database.writing() as connection:
                insert_table(connection, record, entries, Attachments({"m": Player("Master")}))
            store.append(record.code, None, "master", None, Attachments(photos=photos))


def read_mb() -> float:
    found = re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())
    assert found
    return int(found[1]) / 10**6


@contextmanager
def measured(job: str) -> Iterator[None]:
    gc.collect()
    held, read, start = resident_mb("VmRSS"), read_mb(), time.process_time()
    yield
    seconds = time.process_time() - start
    gc.collect()
    print(
        f"| {job} | {seconds:.2f} s | {read_mb() - read:,.0f} MB | {resident_mb('VmRSS') - held:.0f} MB |", flush=True
    )


def main(folder: Path) -> None:
    if not folder.exists():
        fill(folder)
    reader = Reader()
    print("| Job | Time | Read | Memory kept |\n|---|---|---|---|")
    with ExitStack() as opened:
        with measured("Start"):
            store = opened.enter_context(closing(Store(folder)))
            app = create_app(store, reader)
        opened.enter_context(closing(app.services))
        warm_up(app)
        browser = app.test_client()
        store.is_host = lambda device: True  # type: ignore[method-assign]
        for job, query, found in (("Search that finds nothing", "zebra", 0), ("Search that fills a page", "red", 25)):
            with measured(job):
                assert browser.get(f"/history?q={query}").text.count(", round 1<") == found
        with measured("Automatic backup"):
            store.backups.make()


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The soak command works, and would notice what it looks for."""

import subprocess
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest

from companion.store.records import Store
from tests.service.classroom.classes import Teacher
from tests.web.devices import RULE, Device

SOAK = Path(__file__).parents[2] / "benchmarks" / "soak"
_COPY = "INSERT INTO steps SELECT table_code, 5, made_at, role, undoable, NULL, events FROM steps WHERE number = 4"


@pytest.mark.skipif(sys.platform == "win32", reason="It forks.")
def test_a_few_kills_lose_nothing():
    done = subprocess.run([sys.executable, SOAK / "run.py", "--kills", "3"], capture_output=True, text=True)
    assert (done.returncode, "None was lost or doubled in 3 kills" in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize(
    ("tampering", "found"),
    [
        ("SELECT 1", []),
        ("DELETE FROM steps WHERE number = 4", ["was acknowledged, and is lost", "was shown, and is lost"]),
        (_COPY, ["step 5 is doubled", "a stone stands 2 times"]),
    ],
    ids=["untouched", "lost", "doubled"],
)
def test_the_audit_finds_a_step_that_is_lost_or_doubled(app, store, monkeypatch, tampering, found):
    monkeypatch.syspath_prepend(SOAK)
    soak_ledger = import_module("ledger")
    ledger, master = soak_ledger.Ledger(), Device(app)

    def post(path, **fields):
        move = ledger.sending(master.token, path, master.code)
        response = master.post(path, fields, move.key)
        master.code = move.table = master.code or response.json["code"]
        ledger.answered(move, response.status_code)

    post("/api/tables", pyramids=False)
    post(f"{master.api}/master/rule", text=RULE)
    for number, stone in enumerate(("white", "black"), 1):
        post(f"{master.api}/master/mark", number=number, stone=stone)
    ledger.shown.update((master.code, koan["id"], koan["stone"]) for koan in master.view()["koans"])
    store.close()
    with closing(Store(store.folder)) as again, again.database.writing() as connection:
        connection.execute(tampering)
    faults, _ = soak_ledger.audit(store.folder, ledger)
    assert len(faults) == len(found) and all(part in fault for part, fault in zip(found, faults, strict=True)), faults


def test_the_audit_finds_a_pupil_who_was_enrolled_twice(app, store, monkeypatch):
    monkeypatch.syspath_prepend(SOAK)
    soak_ledger = import_module("ledger")
    ledger, teacher = soak_ledger.Ledger(), Teacher(app).make(roster=[], rules=[RULE], format="pupils")
    ledger.answered(ledger.sending(teacher.token, f"{teacher.api}/enrol", teacher.code, steers=True), 200)
    for _ in range(2):
        teacher.do("enrol", roster="Ada")
    store.close()
    assert soak_ledger.audit(store.folder, ledger)[0] == [
        f"Lesson {teacher.code}: it has 2 pupils, and 1 were acknowledged."
    ]

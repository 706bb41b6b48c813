"""A clock that jumps, as a Pi's does when it is first set. Only this process's idea of the time is changed."""

import io
import os
import sys
import time
from datetime import UTC, datetime

import pytest

from companion.service.limits import Limits, Rate
from companion.store.files import backups_in
from companion.web.http.hosting import Hosting
from tests.service.cameras.conftest import Room
from tests.service.cameras.test_service import PAIR
from tests.service.classroom.classes import Teacher
from tests.web.devices import Device, Party

YEARS = (2099, 1970, 2031)


@pytest.fixture
def jump(monkeypatch):
    """Call it with a year. Monotonic time goes on as it does on a real machine."""
    real_time, shift_s = time.time, [0.0]

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.fromtimestamp(time.time(), tz)

    def to(year):
        shift_s[0] = datetime(year, 1, 2, tzinfo=UTC).timestamp() - real_time()
        for name, module in list(sys.modules.items()):
            if name.startswith(("companion", "werkzeug")) and vars(module).get("datetime") is datetime:
                monkeypatch.setattr(module, "datetime", Shifted)

    monkeypatch.setattr(time, "time", lambda: real_time() + shift_s[0])
    return to


def test_a_game_its_history_and_its_exports_go_by_the_order_of_steps(app, store, jump):
    party, host = Party.at(app, mode="free"), Device(app).as_host()
    for year in YEARS:
        jump(year)
        party.win_a_stone()
        archive = party.master.get(f"{party.master.api}/archive", buffered=True)
        imported = host.post("/api/host/archive", data={"archive": (io.BytesIO(archive.data), "a.zip")})
        assert imported.status_code == 200, imported.text
        for path in (f"/t/{party.master.code}/history", f"{party.master.api}/forum.zip"):
            assert party.master.get(path, buffered=True).status_code == 200
    years = [each.year for each in store.step_times(party.master.code).values()]
    assert list(dict.fromkeys(years))[1:] == list(YEARS)
    assert [koan["number"] for koan in party.screen.view()["koans"]] == [1, 2, 3, 4, 5]
    assert store.tables()[0].code == party.master.code


def test_the_backups_that_are_kept_are_the_last_made(store, jump):
    made = []
    for year in (*YEARS, 1980, 1971):
        jump(year)
        made.append(store.backups.make())
        os.utime(made[-1], (time.time(), time.time()))
    assert backups_in(store.folder) == made[:-4:-1]


def test_a_rate_limit_is_neither_lifted_nor_prolonged(make_app, jump):
    device = Device(make_app(limits=Limits(tables_by_address=Rate(1, 1 / 3600)))).open()
    for year in YEARS:
        jump(year)
        refusal = device.post("/api/tables")
        assert (refusal.status_code, int(refusal.headers["Retry-After"]) <= 3601) == (429, True)


def test_an_invitation_and_its_cookie_do_not_depend_on_the_date(app, store, jump):
    app.hosting = hosting = Hosting("https://zendo.example.org", store.folder)
    link = hosting.link("/start")
    for year in YEARS:
        jump(year)
        admitted = app.test_client().get(link, headers={"X-Forwarded-For": "127.0.0.2"})
        assert admitted.status_code == 303
        # A browser goes by Max-Age, and not by Expires, which is in the server's time.
        assert {"Max-Age=" in cookie for cookie in admitted.headers.getlist("Set-Cookie")} == {True}


def test_the_camera_keeps_its_table_and_reads_on(make_app, jump):
    room = Room(make_app).aid()
    for year, things in zip(YEARS, (PAIR, None, PAIR[1:]), strict=True):
        jump(year)
        room.do(a=things)
        assert (len(room.drafts), room.panel["trouble"]) == (bool(things), False)


def test_a_table_is_idle_by_the_time_that_has_passed_whichever_way_the_clock_went(app, make_app, jump, monkeypatch):
    teacher, passed_s = Teacher(app).make(plan="first-game", rules=[]), 0
    monkeypatch.setattr("companion.service.classroom.idle_clock.monotonic", lambda: passed_s)
    teacher.admit("Zoë Müller")
    teacher.start(1)
    for year, state in zip(YEARS, ("moving", "slowing", "stuck"), strict=True):
        jump(year)
        assert teacher.board["tables"][0]["state"] == state
        passed_s += 200
    teacher.app = make_app()
    assert teacher.board["tables"][0]["state"] == "moving"

import logging

import pytest

from calibration.setup import FILE_NAME
from companion.service.cameras.setups import Setups
from koan.notation import koan_notation
from tests.service.cameras.tabletop import SETUP, Recogniser, Tabletop
from tests.web.devices import RULE, Device, Party

SEATS_DEG = (-90, 90, -135, 45, -45, 135)


class Room:
    """A server whose camera is over a `Tabletop`. The test turns the camera itself, so nothing depends on a clock."""

    def __init__(self, make_app, top=None, reader=None):
        self.top = top or Tabletop()
        self.app = make_app(reader=reader or Recogniser(self.top))
        self.services = self.app.services
        self.seats = {}
        self.restart()

    def restart(self, setup=SETUP):
        """Leaves the tables and the camera nothing but what is stored."""
        self.services.tables._live.clear()
        (self.services.store.folder / FILE_NAME).unlink(missing_ok=True)
        setups = Setups(self.services.store.folder)
        if setup:
            setups.use(setup)
        self.camera = self.services.cameras.attach(self.top, setups, self.services.reader)

    def aid(self, rule=RULE):
        self.master = Device(self.app).open(mode="aid")
        self.master.do("rule", text=rule)
        return self.watch()

    def party(self, **settings):
        party = Party.at(self.app, **settings)
        self.master = party.master
        self.watch()
        return party

    def watch(self):
        self.press("use")
        self.wait(1)
        return self

    def wait(self, seconds):
        end_s = self.top.time_s + seconds
        while self.top.time_s < end_s - 1e-6:
            self.camera.process_frame()

    def do(self, **things):
        """Hands put these things on the table, or with None take them off it. Each name's pieces have a builder."""
        built = {name: thing for name, thing in things.items() if isinstance(thing, list) and thing}
        for name, solids in built.items():
            self.top.arms = ((solids, self.seats.setdefault(name, SEATS_DEG[len(self.seats) % len(SEATS_DEG)])),)
            self.wait(0.1)
        self.top.arms = ()
        if not built:
            self.top.hand = (0, 0)
            self.wait(0.1)
        self.top.things = {name: thing for name, thing in {**self.top.things, **things}.items() if thing}
        self.top.hand = None
        self.wait(0.6)

    def press(self, action, **body):
        response = self.master.post(f"{self.master.api}/camera/{action}", body)
        assert response.status_code == 200, response.text

    @property
    def panel(self):
        return self.master.get(f"{self.master.api}/camera").json

    @property
    def alerts(self):
        return [alert["text"] for alert in self.panel["alerts"] + self.master.view()["master"]["alerts"]]

    @property
    def history(self):
        return self.services.tables.find(self.master.code).snapshot.history

    @property
    def round(self):
        return self.history.game.round

    @property
    def draft(self):
        [only] = self.round.drafts.values()
        return only

    @property
    def drafts(self):
        return sorted(koan_notation(draft.reading.koan) for draft in self.round.drafts.values())

    @property
    def log(self):
        return [
            f"{koan.stone}: {koan.sighting.facts and koan_notation(koan.sighting.reading.koan)}"
            + " (gone)" * (not koan.on_table)
            for koan in self.round.koans.values()
        ]


@pytest.fixture
def room(make_app, caplog):
    """The camera's thread survives any error by logging it, so here that fails the test."""
    yield Room(make_app)
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]

"""Phones that use the API, in players' actions."""

import io
import time
from dataclasses import dataclass
from typing import Self
from unittest import mock

from companion.game import referee
from companion.game.moves.rule_choice import Opening
from companion.service.cameras.setups import Setups
from companion.web.http.access import new_token
from koan.graphs import parse_graph
from koan.notation import parse_koan
from tests.web.scripted import picture

RULE = "it has a red piece"


class Device:
    def __init__(self, app, code: str = "", role: str = "screen") -> None:
        self.app, self.code, self.role = app, code, role
        self.token = new_token()

    def get(self, path: str, **options):
        return self.app.test_client().get(path, headers={"Authorization": f"Bearer {self.token}"}, **options)

    def post(self, path: str, body=None, key: str | None = None, **options):
        headers = {"Authorization": f"Bearer {self.token}", **({"Idempotency-Key": key} if key else {})}
        return self.app.test_client().post(path, headers=headers, **(options or {"json": body or {}}))

    @property
    def api(self) -> str:
        return f"/api/tables/{self.code}"

    def view(self, **query):
        response = self.get(f"{self.api}/{self.role}", query_string=query)
        assert response.status_code == 200, response.text
        return response.json

    def attempt(self, move: str, /, **body):
        return self.post(f"{self.api}/{self.role}/{move}", body)

    def do(self, move: str, /, **body) -> None:
        response = self.attempt(move, **body)
        assert response.status_code == 200, response.text

    def open(self, **settings) -> Self:
        response = self.post("/api/tables", settings)
        assert response.status_code == 201, response.text
        self.code, self.role = response.json["code"], "student" if settings.get("by_app") else "master"
        return self

    def join(self, code: str, name: str) -> Self:
        self.code, self.role = code, "student"
        response = self.post(f"{self.api}/join", {"name": name})
        assert response.status_code == 200, response.text
        return self

    def as_host(self) -> Self:
        code = self.app.services.store.secret.code("host")
        assert self.post("/api/host/sign-in", {"code": code.lower()}).status_code == 200
        return self

    def send_picture(self, content: bytes | None = None, calibration: bytes | None = None):
        files = {"picture": (io.BytesIO(picture() if content is None else content), "table.jpg")}
        if calibration is not None:
            files["calibration"] = (io.BytesIO(calibration), "camera.json")
        return self.post(f"{self.api}/{self.role}/picture", data=files)

    @property
    def current(self):
        return self.view()["master"]["current"]

    def mark(self, notation: str, stone: str) -> str:
        self.do("build", notation=notation)
        self.do("mark", koan=(koan := self.current["id"]), stone=stone)
        return koan

    @property
    def table(self):
        return self.app.services.tables.find(self.code)

    def answered(self):
        """The view, once the app as master has nothing left to do."""
        master, table, deadline = self.app.services.app_master, self.table, time.monotonic() + 300
        while table in master._busy and not master._closing:
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return self.view()

    def vote(self, stone: str) -> None:
        self.do("vote", call=self.view()["call"]["id"], stone=stone)


@dataclass
class Party:
    """A table with its opening koans marked."""

    master: Device
    first: Device
    second: Device
    screen: Device

    @classmethod
    def at(cls, app, rule: str = RULE, **settings) -> Self:
        master = Device(app).open(**settings)
        first, second = (Device(app).join(master.code, f"Student {number}") for number in (1, 2))
        master.do("rule", text=rule)
        master.mark("r1", "white")
        master.mark("b1", "black")
        return cls(master, first, second, Device(app, master.code))

    def win_a_stone(self) -> None:
        """The first student builds a koan, and is right in its Mondo."""
        self.first.do("call", kind="mondo")
        self.first.vote("white")
        self.master.mark("r2", "white")

    def guess(self, text: str) -> str:
        self.first.do("guess", text=text)
        return self.first.view()["seat"]["guess"]

    def advice(self, **query):
        view = self.master.view(**query)
        while view["master"]["advice"]["finding"] == "pending":
            view = self.master.view(after=view["tag"], **query)
        return view["master"]["advice"]


def against_the_app(app, rule: str = RULE, openers=("r1", "b1"), **settings) -> Device:
    """A first student, at a table where the app happens to have chosen this rule and these opening koans."""
    parse = parse_graph if settings.get("graphs") else parse_koan

    def opening(game, *_):
        return Opening(referee.state(rule, game), [*map(parse, openers)])

    with mock.patch("companion.service.app_master.opening", opening):
        student = Device(app).open(by_app=True, **settings)
        assert student.answered()["round"]["phase"] == "play"
    return student


def start_camera(app, source, calibration=None):
    return app.services.start_camera(source, Setups(app.services.store.folder, calibration))

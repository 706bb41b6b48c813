"""Phones that play at random through the API. As a page does, each sends a move again if it gets no reply."""

import io
import json
import random
import time
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any, TypeAlias

from ledger import Ledger
from PIL import Image
from server import Server, SoakError
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from companion.web.http.access import new_token

Json: TypeAlias = dict[str, Any]
#: A move's name and fields.
Choice: TypeAlias = tuple[str, Json]

STONES = ("white", "black")
RULES = ("it has a red piece", "it has a large piece", "it has exactly two pieces", "it has no blue piece")
_GRAPH_RULES = ("there is a circle", "there is a cycle", "there are exactly two nodes", "there is no square")
_KOANS_A_ROUND = 14
THINKING_S = 0.3
#: The share of acknowledged moves that are sent once more, as when the reply is lost on its way.
_ECHOES = 0.1


class RunOverError(Exception):
    """There will be no more servers."""


class Phone:
    def __init__(self, server: Server, ledger: Ledger, seed: str, code: str = "") -> None:
        self.code, self.role, self._after = code, "student", ""
        self._server, self.ledger = server, ledger
        self._token, self.rng = new_token(), random.Random(seed)

    def open(self, **settings: object) -> None:
        self.code = self.post("/api/tables", settings)["code"]
        self.role = "student" if settings.get("by_app") else "master"

    def join(self, name: str) -> None:
        self.post(f"/api/tables/{self.code}/join", {"name": name})

    def play(self) -> None:
        """Until the run is over."""
        try:
            while True:
                self.take_turn()
        except RunOverError:
            pass
        except Exception as error:
            self.ledger.fault(f"A {type(self).__name__.lower()} failed: {error!r}")
            raise

    def take_turn(self) -> None:
        if view := self.view(f"/api/tables/{self.code}/{self.role}?after={self._after}"):
            self._after = "" if self.choose(self.role, view) else view["tag"]
            time.sleep(self.rng.uniform(0, THINKING_S))

    def view(self, path: str, refusable: bool = False) -> Json:
        """Empty if nothing has changed, or if it is `refusable` and no longer this phone's to see."""
        status, view, _ = self.ask("GET", path)
        if status == 204 or (status == 403 and refusable):
            return {}
        if status != 200:
            raise SoakError(f"The view {path} gave {status}: {view}")
        self.ledger.shown.update((self.code, koan["id"], koan["stone"]) for koan in view.get("koans", ()))
        return view

    def choose(self, role: str, view: Json, but: str = "") -> bool:
        """Makes one of the moves that the view offers, if it offers any `but` that one."""
        offered = (_masters_moves if role == "master" else _students_moves)(view, self.rng)
        if choices := [choice for choice in offered if choice[0] != but]:
            name, fields = self.rng.choice(choices)
            self.post(f"/api/tables/{self.code}/{role}/{name}", fields)
        return bool(choices)

    def post(self, path: str, fields: Json, steers: bool = False) -> Json:
        move = self.ledger.sending(self._token, path, self.code, steers)
        headers = {"Idempotency-Key": move.key}
        if "picture" in fields:
            boundary, body = encode_multipart({"picture": FileStorage(io.BytesIO(fields["picture"]), "table.jpg")})
            headers["Content-Type"] = f'multipart/form-data; boundary="{boundary}"'
        else:
            body = json.dumps(fields).encode()
        status, reply, move.lost = self.ask("POST", path, body, headers)
        move.table = move.table or reply.get("code") or reply.get("table", "")
        self.ledger.answered(move, status)
        # Another may have moved first, so the game can refuse a move, or have a new master. Nothing else should.
        if not move.saved and status != 409 and "is not the master’s now" not in reply.get("error", ""):
            self.ledger.fault(f"{path} gave {status}: {reply}")
        is_echoed = move.saved and (status == 201 or self.rng.random() < _ECHOES)
        if is_echoed and (again := self.ask("POST", path, body, headers)[:2]) != (status, reply):
            self.ledger.fault(f"{path} gave {status, reply}, and when it was repeated {again}.")
        return reply

    def ask(self, method: str, path: str, body: bytes | None = None, more: Json | None = None) -> tuple[int, Json, int]:
        """The status and body of the reply, and how many servers died before one gave it."""
        life, lost, headers = 0, 0, {"Authorization": f"Bearer {self._token}", **(more or {})}
        while found := self._server.listening(life):
            life, port = found
            try:
                with closing(HTTPConnection("127.0.0.1", port)) as connection:
                    connection.request(method, path, body, headers)
                    response = connection.getresponse()
                    return response.status, json.loads(response.read() or "{}"), lost
            except (OSError, HTTPException):
                lost += 1
        raise RunOverError


def _masters_moves(view: Json, rng: random.Random) -> Iterator[Choice]:
    """A master who marks at random, overruling the app. With no pyramids, koans are photographed."""
    now, own, call = view["round"], view["master"], view["call"]
    anyhow, waiting = {"override": True}, [guess for guess in view["guesses"] if guess["outcome"] == "open"]
    owed = any(guess["outcome"] == "owed" for guess in view["guesses"])
    if own["undo"] and now["phase"] == "play" and rng.random() < 0.15:
        yield "undo", {"step": own["undo"]["step"]}
    elif now["phase"] == "over":
        yield "next-round", {"round": now["id"], "mode": now["mode"], "master": now["master"]["id"]}
    elif len(now["solvers"]) == len(view["players"]) - 1:
        yield "intervention", {"choice": "resign"}
    elif now["phase"] == "rule":
        yield "rule", {"text": _rule(view, rng)}
    elif waiting and not owed and not call:
        yield "enlighten" if len(view["koans"]) > _KOANS_A_ROUND else "counter", {"guess": waiting[0]["id"], **anyhow}
    elif call and call["open"] and not call["voted"]:
        return
    elif call or owed or view["asked"] or now["phase"] == "opening":
        if own["current"]:
            stone = STONES[len(view["koans"]) % 2] if now["phase"] == "opening" else rng.choice(STONES)
            yield "mark", {"koan": own["current"]["id"], "stone": stone, **anyhow}
        elif view["settings"]["judged"]:
            yield "build", {"notation": _koan(view, rng)}
        else:
            yield "picture", {"picture": _photo(rng)}


def _students_moves(view: Json, rng: random.Random) -> Iterator[Choice]:
    now, seat, call = view["round"], view["seat"], view["call"]
    built = (
        {"notation": _koan(view, rng)} if now["by_app"] or now["mode"] == "async" or view["settings"]["graphs"] else {}
    )
    if now["phase"] == "over" and now["by_app"]:
        yield "next-round", {"round": now["id"], "mode": now["mode"], "by_app": True, "level": "easy"}
    if now["phase"] != "play":
        return
    if call and call["open"] and not seat["vote"]:
        yield "vote", {"call": call["id"], "stone": rng.choice(STONES)}
    elif now["by_app"] and not view["lesson"] and (len(view["koans"]) > _KOANS_A_ROUND or now["solvers"]):
        if not seat["giving_up"]:
            yield "give-up", {}
    else:
        if seat["may_call"]:
            yield from (("call", {"kind": kind, **built}) for kind in ("master", "mondo"))
        elif seat["may_ask"] and built and not view["asked"]:
            yield from [("call", {"kind": "master", **built})] * 2
        if seat["may_guess"] and (seat["stones"] or now["mode"] != "turns"):
            yield "guess", {"text": _rule(view, rng)}


def _rule(view: Json, rng: random.Random) -> str:
    return rng.choice(_GRAPH_RULES if view["settings"]["graphs"] else RULES)


def _koan(view: Json, rng: random.Random) -> str:
    if view["settings"]["graphs"]:
        return ">".join(f"{rng.choice('cst')}{number}" for number in range(1, rng.randint(2, 4)))
    return ", ".join(f"{rng.choice('rygb')}{rng.randint(1, 3)}" for _ in range(rng.randint(1, 2)))


def _photo(rng: random.Random) -> bytes:
    content = io.BytesIO()
    Image.frombytes("RGB", (128, 96), rng.randbytes(128 * 96 * 3)).save(content, "JPEG")
    return content.getvalue()

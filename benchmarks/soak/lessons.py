"""A teacher and pupils who run a lesson at random."""

import json
import random
import time
from collections.abc import Iterator

from players import RULES, THINKING_S, Choice, Json, Phone

from companion.teaching.lessons.model import MAX_RULES

#: A table seats 60.
_MOST_PUPILS = 50


class Teacher(Phone):
    """Its `code` is the lesson's."""

    def plan(self, host_code: str, **settings: object) -> None:
        self.ask("POST", "/api/host/sign-in", json.dumps({"code": host_code}).encode())
        self.code = self.post("/api/lessons", {"name": "Soak", "rules": RULES[:1], **settings}, steers=True)["code"]

    def take_turn(self) -> None:
        api = f"/api/lessons/{self.code}"
        name, fields = self.rng.choice(list(_teachers_moves(self.view(api), self.rng)))
        if "saved" in self.post(f"{api}/{name}", fields, steers=True) and not _shows(self.view(api), name, fields):
            self.ledger.fault(f"{api}/{name} was acknowledged, and the board does not show it at every table.")
        time.sleep(0 if name == "pause" else self.rng.uniform(0, 6 * THINKING_S))


class Pupil(Phone):
    """Where pupils are masters, its role changes with the round."""

    def walk_in(self, lesson: str, name: str) -> None:
        self.code = self.post(f"/api/lessons/{lesson}/join", {"name": name})["table"]

    def take_turn(self) -> None:
        """The lesson's last round is never guessed at, so that the table plays on for as long as the run lasts."""
        api = f"/api/tables/{self.code}"
        view = self.view(f"{api}/student")
        if view["round"]["phase"] == "over":
            self.post(f"{api}/lesson/next", {"round": view["round"]["id"]}, steers=True)
        elif not view["paused"]:
            role = "master" if view["seat"]["master"] else "student"
            view = self.view(f"{api}/master", refusable=True) if role == "master" else view
            if view:
                self.choose(role, view, but="guess" if view["round"]["number"] >= MAX_RULES else "")
        time.sleep(self.rng.uniform(THINKING_S / 2, THINKING_S))


def _teachers_moves(board: Json, rng: random.Random) -> Iterator[Choice]:
    rules, pupils = board["rules"], sum(table["seats"] for table in board["tables"])
    reached = max(table["rule"] for table in board["tables"])
    if board["paused"]:
        yield "resume", {}
    elif waiting := [table["waiting_master"] for table in board["tables"] if table["waiting_master"]]:
        yield "hand-rule", {"seat": waiting[0]}
    elif not reached:
        yield "start", {"rule": rules[0]["id"]}
    elif reached == len(rules) < MAX_RULES:
        yield "add-rules", {"rules": [rng.choice(RULES)]}
    else:
        yield from [("pause", {}), ("release", {"rule": rng.choice(rules)["id"]})]
        if pupils < _MOST_PUPILS:
            yield from [("enrol", {"roster": "Latecomer"})] * 2
        if reached < len(rules) and rng.random() < 0.4:
            yield from [("start", {"rule": rules[reached]["id"]}), ("end", {})]


def _shows(board: Json, move: str, fields: Json) -> bool:
    """The ledger counts what was added to the lesson; these are the moves that must reach each of its tables."""
    rule: Json = next((each for each in board["rules"] if each["id"] == fields.get("rule")), {})
    match move:
        case "pause" | "resume":
            return bool(board["paused"] == (move == "pause"))
        case "start":
            return not rule["behind"]
        case "release":
            return bool(rule["released"])
    return True

"""A filmed round, played through `zendo serve --camera`, is logged with no tap."""

import json
import math
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np
import pytest

from companion.game.history import History
from companion.store.files import FILE_NAME
from companion.store.records import Store
from companion.web.http.access import new_token
from koan.notation import koan_notation

DATA = Path(__file__).parents[2] / "acceptance" / "data"
TRUTH = json.loads((DATA / "round.truth.json").read_text())


class Master:
    def __init__(self, site):
        self.site, self.token = site, new_token()

    def ask(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = Request(self.site + path, None if body is None else json.dumps(body).encode(), headers)
        with urlopen(request, timeout=120) as response:
            return json.loads(response.read() or "null")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """What the master, who only sets the rule, was shown; and the data folder once the server has stopped."""
    folder = tmp_path_factory.mktemp("watched")
    camera = ["--camera", DATA / "round.mp4", "--calibration", DATA / "round.camera.json", "--fast"]
    command = [sys.executable, "-c", "from companion.cli import main; main()", "serve", "--port", "0", "--data", folder]
    with subprocess.Popen([*command, *camera], stdout=subprocess.PIPE, text=True) as server:
        try:
            master = Master(re.search(r"http://[\d.:]+", server.stdout.readline())[0])
            code = master.ask("/api/tables", {"mode": "aid"})["code"]
            api = f"/api/tables/{code}"
            master.ask(f"{api}/master/rule", {"text": TRUTH["rule"]})
            panels = [master.ask(f"{api}/camera")]
            while panels[-1]["state"] != "ended":
                assert not panels[-1]["trouble"], panels[-1]["text"]
                panels += filter(None, [master.ask(f"{api}/camera?after={panels[-1]['tag']}")])
            view = master.ask(f"{api}/master")
        finally:
            server.terminate()
    with closing(Store(folder)) as store:
        return {"panels": panels, "view": view, "history": History.of(store.steps(code)), "folder": folder}


def test_no_koan_is_missed_or_doubled(played):
    logged = list(played["history"].game.round.koans.values())
    assert len(logged) == len(TRUTH["koans"]) >= 15
    for koan, truth in zip(logged, TRUTH["koans"], strict=True):
        centre_mm = np.mean([solid.centre[:2] for solid in koan.sighting.reading.koan.solids], axis=0)
        assert math.dist(centre_mm, truth["centre_mm"]) < 15, truth["name"]
        assert (koan.stone, koan.on_table) == (truth["stone"], truth["on_table"]), truth["name"]
    assert played["view"]["master"]["drafts"] == []
    assert [koan["number"] for koan in played["view"]["koans"]] == list(range(1, len(logged) + 1))


def test_nothing_was_logged_and_then_taken_back(played):
    kinds = [type(event).__name__ for step in played["history"].steps for event in step.events]
    assert kinds.count("KoanBrokenDown") == sum(not koan["on_table"] for koan in TRUTH["koans"])
    assert not {"KoanPutBack", "MarkCorrected"} & set(kinds)


def test_the_nest_has_the_piece_that_was_seen_before_it_was_covered(played):
    nest = list(played["history"].game.round.koans.values())[4].sighting.reading.koan
    assert TRUTH["koans"][4]["notation"] == "r1/b3"
    assert sum(bool(piece.inside) for piece in nest) == 1, koan_notation(nest)


def test_only_the_knocked_koans_raised_an_alert_and_only_one_is_left(played):
    raised = {(alert["number"], alert["kind"]) for panel in played["panels"] for alert in panel["alerts"]}
    assert raised <= {(4, "disturbed"), (1, "disturbed")}
    [left] = played["panels"][-1]["alerts"]
    assert left["number"] == 1
    assert re.fullmatch(r"Move the .* about 2[05] mm .*", left["steps"][0])


def test_superseded_photos_are_not_kept(played):
    with closing(sqlite3.connect(played["folder"] / FILE_NAME)) as database:
        [[photos]] = database.execute("SELECT count(*) FROM photos")
    assert len(TRUTH["koans"]) < photos <= 2 * len(TRUTH["koans"]) + 1

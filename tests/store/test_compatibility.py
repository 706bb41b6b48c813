"""What the first release stored must open in this one. Never regenerate version-1.sql: migrate it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from companion.game import referee
from companion.game.codec import event_from_json
from companion.game.events import RuleSet
from companion.game.moves import marking
from companion.game.private import master_view
from companion.game.public import public_view
from companion.game.state import Game
from companion.game.words import Statement
from companion.store.records import Store
from companion.web.tables import Change, Tables
from koan.notation import parse_koan
from koan.words import Stone


def test_a_game_of_the_first_release_opens_and_goes_on(tmp_path):
    with closing(sqlite3.connect(tmp_path / "zendo.sqlite3")) as connection:
        connection.executescript(Path(__file__).with_name("version-1.sql").read_text(encoding="utf-8"))
    with closing(Store(tmp_path)) as store:
        table = Tables(store, 10).find(store.tables()[0].code)
        now = table.snapshot
        view, current = public_view(now.history, now.names), master_view(now.history, now.names)["current"]
        assert [(koan["stone"], koan["pieces"], koan["corrected"], koan["on_table"]) for koan in view["koans"]] == [
            ("white", "small green", False, True),
            ("black", "small blue", False, True),
            ("white", None, True, True),
            ("black", "small yellow", False, True),
        ]
        assert [(guess["outcome"], guess["koan"]) for guess in view["guesses"]] == [("countered", 4)]
        assert view["earlier"][0]["rule"]["text"] == "it has a red piece"
        assert (current["pieces"], current["verdict"]) == ("large green, medium yellow", "white")
        assert store.photo(table.code, list(now.game.round.koans.values())[2].sighting.photo)[:2] == b"\xff\xd8"

        table.act("master", None, lambda now: Change(marking.mark(now.game, current["id"], Stone.WHITE)))
        players = public_view(table.snapshot.history, now.names)["players"]
        assert [(player["name"], player["stones"]) for player in players] == [
            ("Master", 0),
            ("Student 2", 1),
            ("Student 1", 1),
            ("Student 3", 1),
        ]


def test_a_missing_field_takes_its_default_and_an_unknown_one_is_ignored():
    stored = {"event": "RuleSet", "rule": {"text": "a boat"}, "added_later": 1}
    assert event_from_json(stored) == RuleSet(Statement("a boat", None), restated=False)


def test_the_read_back_counts_if_the_text_is_now_taken_another_way():
    agreed = referee.state("it has a blue piece", Game()).reading
    rule = referee.rule_of(Statement("it has a red piece", agreed), Game())
    assert [rule.holds(parse_koan(each, posed=False)) for each in ("b1", "r1")] == [True, False]
    assert referee.rule_of(Statement("it has a red piece", "Words of no release."), Game()) is None

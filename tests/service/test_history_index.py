"""The history is searched in stored summaries, which never say more or less than the tables do."""

import re
from pathlib import Path
from unittest import mock

import pytest

from companion.teaching.search import FORM
from tests.service.classroom.classes import Teacher, bytes_kept, upload
from tests.web.devices import RULE, Device, Party


def found(host, query):
    return re.findall(r">([^<>]+), round \d+<", host.get(f"/history?q={query}").text)


@pytest.fixture
def party(app):
    party = Party.at(app, name="Ours")
    party.master.do("intervention", choice="resign")
    app.services.history_index.refresh()
    return party


def test_after_a_restart_neither_starting_nor_searching_reads_a_log(party, make_app, store):
    with mock.patch.object(store, "entries", side_effect=AssertionError):
        host = Device(make_app()).as_host()
        assert [found(host, query) for query in ("", '"small blue"', "zebra")] == [["Ours"], ["Ours"], []]
        assert RULE in host.get("/history").text


def test_an_imported_table_is_found_without_reading_its_log(app, store):
    host = Device(app).as_host()
    assert upload(host, (Path(__file__).parents[1] / "store/archive-1.zip").read_bytes()).status_code == 200
    with mock.patch.object(store, "entries", side_effect=AssertionError):
        page = host.get("/history?q=ivo").text
    with store.database.writing() as connection:
        connection.execute("DELETE FROM summaries")
    assert (page.count(", round 1<"), host.get("/history?q=ivo").text) == (2, page)


def test_a_rule_that_undo_makes_secret_again_is_at_once_not_found(party, app):
    assert found(party.first, '"has a red"') == ["Ours"]
    party.master.do("undo", step=party.master.view()["master"]["undo"]["step"])
    assert (found(party.first, '"has a red"'), RULE in party.first.get("/history").text) == ([], False)


def test_a_summary_that_a_move_has_overtaken_is_not_saved(party, app, store):
    code = party.master.code
    late = code, store.summaries.revision(code), store.summaries.get(code, FORM).decode()
    party.master.do("undo", step=party.master.view()["master"]["undo"]["step"])
    store.summaries.put(FORM, [late])
    assert found(party.first, '"has a red"') == []


def test_an_erased_name_is_not_left_in_a_summary(app, store):
    master, host = Device(app).open(name="Ours", master="Zebedee"), Device(app).as_host()
    [player] = master.table.snapshot.players
    for name in ("Zebedee", "Zed"):
        assert (
            host.post(f"/api/host/tables/{master.code}/rename-player", {"player": player, "name": name}).status_code
            == 200
        )
        app.services.history_index.refresh()
        assert found(host, name) == ["Ours"]
    assert b"zebedee" not in bytes_kept(store).lower()


@pytest.mark.parametrize("spoil", ["format = 'older', body = '[]'", "body = '[{'", "body = '[{}]'", "body = x'ff'"])
def test_one_that_is_damaged_or_of_another_release_is_passed_over_and_no_table_stays_in_memory(
    party, make_app, store, spoil
):
    host = Device(app := make_app()).as_host()
    app.services.tables.listeners.append(opened := mock.Mock())
    with store.database.writing() as connection:
        connection.execute(f"UPDATE summaries SET {spoil}")
    assert (found(host, "red"), opened.called) == (["Ours"], False)


def test_a_log_whose_damage_sqlite_does_not_see_stops_neither_the_start_nor_a_search(party, make_app, store):
    Party.at(party.master.app, name="Whole")
    code = party.master.code
    with store.database.writing() as connection:
        connection.execute("DROP TRIGGER steps_are_final")
        connection.execute(
            "UPDATE steps SET events = replace(events, '\"size\"', '\"sixe\"') WHERE table_code = ?", [code]
        )
        connection.execute("DELETE FROM summaries")
    host = Device(make_app()).as_host()
    assert (found(host, "blue"), f"The log of Ours ({code}) is damaged" in host.get("/history").text) == (
        ["Whole"],
        True,
    )


@pytest.mark.parametrize("damage", ["'{'", "json_set(body, '$.pupils', 1)"])
def test_a_damaged_lesson_does_not_keep_its_teacher_from_the_other_rounds(party, app, store, damage):
    teacher = Teacher(app).make()
    store.database.write(f"UPDATE lessons SET body = {damage}")
    assert "Ours" in found(teacher, "")
    assert found(teacher, "ours") == ["Ours"]

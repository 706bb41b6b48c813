"""A lesson that is damaged in the database costs that lesson, and no other."""

import io
import json
import shutil
import zipfile

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.teaching.archive.format import MANIFEST
from tests.service.classroom.classes import Teacher, bytes_kept, download, upload, words_of
from tests.store.test_restoring import started
from tests.store.test_whole_backup import zendo
from tests.web.devices import Device, Party

DAMAGES = {
    "no JSON": "'{'",
    "emptied": "'{}'",
    "a wrong type": "json_set(body, '$.pupils', 1)",
    "no date": "json_set(body, '$.opened_at', '2O26')",
    "another code": "json_set(body, '$.code', 'AAAAAAAA')",
    "no UTF-8": "replace(body, 'Spoilt', CAST(x'ff' AS TEXT))",
}
every_damage = pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)


def two_lessons(app):
    """A teacher, whose `code` is that of the lesson to be spoilt, and the other lesson's code."""
    teacher = Teacher(app).make(name="Whole", tables=1)
    whole = teacher.code
    return teacher.make(name="Spoilt", roster=["Ines Quill"], tables=1), whole


def spoil(store, code, damage):
    store.database.write(f"UPDATE lessons SET body = {damage} WHERE code = ?", code)


def is_told(text, code):
    return f"The lesson {code} is damaged" in text and "zendo archive restore" in text


@every_damage
def test_the_others_are_listed_and_exported_and_the_damage_is_told(app, store, damage):
    teacher, whole = two_lessons(app)
    spoil(store, teacher.code, damage)
    for path in ("/lessons", "/host/archive"):
        page = words_of(download(teacher, path).decode())
        assert "Whole" in page
        assert is_told(page, teacher.code)
    for path in ("/host", f"/lessons/{whole}/class"):
        assert "Whole" in download(teacher, path).decode()
    assert teacher.get("/history?q=whole").status_code == 200
    own = teacher.get(teacher.api)
    assert (own.status_code, is_told(own.json["error"], teacher.code)) == (503, True)

    with zipfile.ZipFile(io.BytesIO(download(teacher, "/api/host/archive"))) as archive:
        manifest = json.loads(archive.read(MANIFEST))
    assert (manifest["lessons"], manifest["tables"]) == ([whole], store.lessons.get(whole)["tables"])
    assert is_told(manifest["notes"][0], teacher.code)

    listed = CliRunner().invoke(main, ["archive", "list", "--json", "--data", str(store.folder)])
    assert (listed.exit_code, is_told(listed.stderr, teacher.code)) == (0, True)
    assert [each["code"] for each in json.loads(listed.stdout)] == [whole]


@every_damage
def test_it_can_be_erased_with_its_tables_but_not_by_a_stranger(app, store, damage):
    teacher, whole = two_lessons(app)
    spoil(store, teacher.code, damage)
    assert Device(app).post(f"{teacher.api}/erase").status_code == 403
    assert "is damaged" not in Device(app).get("/lessons").text
    teacher.do("erase")
    assert store.lessons.codes() == [whole]
    assert [each.code for each in store.tables()] == store.lessons.get(whole)["tables"]
    assert b"Ines" not in bytes_kept(store)


def test_an_earlier_archive_of_it_is_imported_under_a_new_code(app, store):
    teacher = Teacher(app).make()
    archive = download(teacher, f"{teacher.api}/archive")
    spoil(store, teacher.code, DAMAGES["no JSON"])
    [imported] = upload(teacher, archive).json["lessons"]
    assert imported["code"] != teacher.code
    assert len(teacher.get(f"/api/lessons/{imported['code']}/desk").json["pupils"]) == 4


#: Events that can be read, but name a koan that the game does not have.
UNFOLDABLE = """'[{"event": "MarkCorrected", "koan": "none", "stone": "white", "ruled": null}]'"""
NAME_MOVES = pytest.mark.parametrize(("move", "more"), [("erase-pupil", {}), ("rename-pupil", {"name": "Ada Reed"})])


def one_class(app):
    """A teacher in the second lesson of a class, and the code of the first."""
    teacher = Teacher(app).make(roster=["Ines Quill", "Sam Lee"], tables=1, name="Spoilt")
    first = teacher.code
    return teacher.make(roster=["Ines Quill", "Sam Lee"], tables=1, name="Spoilt"), first


def spoil_step(store, table, number, events):
    sql = f"""
    REPLACE INTO steps SELECT table_code, number, made_at, role, undoable, request_key, {events} FROM steps
    WHERE table_code = ? AND number = ?
    """
    store.database.write(sql, table, number)


@NAME_MOVES
@every_damage
def test_a_name_that_may_be_in_it_is_not_said_to_be_erased_until_it_is_mended(app, store, damage, move, more):
    teacher, first = one_class(app)
    pupil, backup = teacher.pupil_id("Ines Quill"), store.backups.make()
    spoil(store, first, damage)
    refusal = teacher.attempt(move, pupil=pupil, **more)
    assert (refusal.status_code, f"lesson {first}, which is damaged" in refusal.json["error"]) == (409, True)
    assert (teacher.pupil_id("Ines Quill"), backup.exists()) == (pupil, True)
    teacher.do("add-table")
    store.close()
    assert zendo("archive", "restore", "--data", store.folder).exit_code == 0
    shutil.rmtree(store.folder / "damaged-1")
    with started(store.folder, teacher) as later:
        assert (teacher.get(f"/api/lessons/{first}").status_code, len(teacher.desk["tables"])) == (200, 2)
        teacher.do(move, pupil=pupil, **more)
        kept = bytes_kept(later.services.store)
        assert (b"Quill" in kept, b"Sam Lee" in kept) == (False, True)


def test_it_holds_up_no_erasure_in_a_class_that_it_is_plainly_not_of(app, store):
    teacher, whole = two_lessons(app)
    spoil(store, teacher.code, DAMAGES["no date"])
    teacher.code = whole
    teacher.do("erase-pupil", pupil=teacher.pupil_id("José Cruz"))
    assert b"Cruz" not in bytes_kept(store)


@NAME_MOVES
def test_nor_is_a_name_at_a_damaged_table_until_that_is_deleted(app, store, move, more):
    teacher, first = one_class(app)
    pupil, [table] = teacher.pupil_id("Ines Quill"), store.lessons.get(first)["tables"]
    spoil_step(store, table, 2, UNFOLDABLE)
    store.close()
    with started(store.folder, teacher) as later:
        refusal = teacher.attempt(move, pupil=pupil, **more)
        assert (refusal.status_code, f"table {table}, which is damaged" in refusal.json["error"]) == (409, True)
        assert teacher.pupil_id("Ines Quill") == pupil
        assert teacher.post(f"/api/host/tables/{table}/delete").status_code == 200
        teacher.do(move, pupil=pupil, **more)
        assert b"Quill" not in bytes_kept(later.services.store)


@pytest.mark.parametrize(("backed_up", "koans"), [(True, 4), (False, 3)], ids=["before the backup", "after it"])
def test_events_that_do_not_fold_are_damage_and_cost_only_what_no_backup_has(app, store, backed_up, koans):
    party = Party.at(app)
    store.backups.make()
    party.master.mark("r3", "white")
    party.master.mark("g3", "black")
    if backed_up:
        store.backups.make()
    spoil_step(store, party.master.code, len(store.steps(party.master.code)), UNFOLDABLE)
    store.backups.make()
    store.close()
    done = zendo("archive", "restore", "--data", store.folder)
    assert (done.exit_code, "still damaged" in done.output) == (0, False)
    with started(store.folder, party.first):
        assert len(party.first.view()["koans"]) == koans


@pytest.mark.parametrize("is_in_backup", [True, False], ids=["damaged there too", "made since"])
def test_a_restore_that_would_mend_nothing_changes_nothing(app, store, is_in_backup):
    store.backups.make()
    teacher = Teacher(app).make()
    spoil(store, teacher.code, DAMAGES["a wrong type"])
    for _ in range(3 * is_in_backup):
        store.backups.make()
    store.close()
    before = (store.folder / "zendo.sqlite3").read_bytes()
    refusal = zendo("archive", "restore", "--data", store.folder)
    assert (refusal.exit_code, f"sound copy of lesson {teacher.code}, so nothing" in refusal.output) == (1, True)
    assert (store.folder / "zendo.sqlite3").read_bytes() == before
    forced = zendo("archive", "restore", "--force", "--data", store.folder)
    assert (forced.exit_code, f"lesson {teacher.code}, so that is still damaged" in forced.output) == (0, True)


def test_damage_in_a_whole_backup_is_told_when_it_is_made_and_before_it_replaces_anything(app, store, tmp_path):
    teacher, table = Teacher(app).make(), Party.at(app).master.code
    spoil(store, teacher.code, DAMAGES["a wrong type"])
    spoil_step(store, table, 2, UNFOLDABLE)
    made = zendo("backup", file := tmp_path / "b.zip", "--json", "--data", store.folder)
    assert json.loads(made.stdout)["damaged"] == [f"table {table}", f"lesson {teacher.code}"]
    store.close()
    refusal = zendo("restore", file, "--force", "--data", store.folder)
    assert (refusal.exit_code, f"table {table}, lesson {teacher.code}, and nothing" in refusal.output) == (1, True)
    assert not any(each.name.startswith(("replaced", "incoming")) for each in store.folder.iterdir())
    done = zendo("restore", file, "--force", "--with-damage", "--data", store.folder)
    assert (done.exit_code, f"damage in table {table}" in done.output) == (0, True)

"""A lesson that is damaged in the database costs that lesson, and no other."""

import io
import json
import zipfile

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.teaching.archive.format import MANIFEST
from tests.service.classroom.classes import Teacher, bytes_kept, download, upload, words_of
from tests.web.devices import Device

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

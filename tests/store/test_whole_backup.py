"""`zendo backup` and `zendo restore`."""

import io
import json
import shutil
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.game.table import Attachments
from companion.store.copies import whole_backup
from companion.store.records import Store
from companion.teaching.lessons.stored import stored_lesson
from companion.web.app import create_app
from tests.service.classroom.classes import Teacher, upload, win
from tests.store.filling import add_table, files_of, jpeg, old_database
from tests.web.devices import RULE, Device, against_the_app

PHOTO = "0" * 16
PHOTO_FILE = f"photos/AAAAAA/{PHOTO}.jpg"


def zendo(*words, **options):
    return CliRunner().invoke(main, list(map(str, words)), **options)


def codes_in(folder):
    with closing(Store(folder)) as store:
        return [table.code for table in store.tables()]


@pytest.fixture
def backup(store, tmp_path):
    add_table(store, "AAAAAA", photos={PHOTO: jpeg("red")})
    assert zendo("backup", tmp_path / "backup.zip", "--data", store.folder).exit_code == 0
    return tmp_path / "backup.zip"


def rezipped(path, change):
    with ZipFile(path) as old:
        members = change({name: old.read(name) for name in old.namelist()})
    with ZipFile(path, "w") as new:
        for name, content in members.items():
            new.writestr(name, content)


def test_beside_a_running_server_it_keeps_every_file_secret_and_round_in_play(app, store, reader, tmp_path):
    student, teacher = against_the_app(app, mode="free"), Teacher(app).make()
    add_table(store, "AAAAAA", photos={PHOTO: jpeg("red")})
    for name in ("calibration.json", "learning/examples/a.jpg", "cameras/1/camera.json", "Zoë’s notes"):
        (store.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (store.folder / name).write_text(name, encoding="utf-8")
    before, desk, file = files_of(store.folder), teacher.desk, tmp_path / "backup.zip"
    made = zendo("backup", file, "--data", store.folder, "--json")
    assert json.loads(made.stdout) == (contents := {"tables": 4, "photos": 1, "lost": [], "damaged": []})
    assert (files_of(store.folder), stat.S_IMODE(file.stat().st_mode)) == (before, 0o600)

    restored = zendo("restore", file, "--data", other := tmp_path / "new" / "data", "--json")
    assert json.loads(restored.stdout) == {**contents, "waiting": False, "replaced": None}
    assert files_of(other) | {"zendo.sqlite3": b""} == before | {"zendo.sqlite3": b""}
    assert stat.S_IMODE((other / "secret").stat().st_mode) == 0o600
    with closing(Store(other)) as again, closing((later := create_app(again, reader)).services):
        student.app = teacher.app = later
        assert (teacher.desk, [rule["released"] for rule in desk["rules"]]) == (desk, [False, False])
        win(student, RULE)


def test_the_certificates_key_is_not_backed_up_and_replaced_games_take_their_cameras(backup, store, tmp_path):
    (store.folder / "https.pem").write_text("key")
    zendo("backup", tmp_path / "second.zip", "--data", store.folder)
    with ZipFile(tmp_path / "second.zip") as zipped:
        assert "https.pem" not in zipped.namelist()
    zendo("restore", backup, "--data", other := tmp_path / "other")
    (other / "cameras" / "one").mkdir(parents=True)
    assert zendo("restore", backup, "--force", "--data", other).exit_code == 0
    assert list(other.glob("**/cameras")) == [other / "replaced-1" / "cameras"]


def test_a_photo_that_is_taken_during_the_backup_is_in_it(store, tmp_path, monkeypatch):
    add_table(store, "AAAAAA")
    copy = whole_backup.copy_database
    taken = Attachments(photos={PHOTO: jpeg("red")})
    monkeypatch.setattr(
        whole_backup,
        "copy_database",
        lambda *paths: (store.append("AAAAAA", None, "master", None, taken), copy(*paths)),
    )
    whole_backup.write_backup(store.folder, file := io.BytesIO(), stored_lesson)
    assert ZipFile(file).read(PHOTO_FILE) == jpeg("red")


READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && ! touch "$0/x" && "$@"'
FROM_EACH = """
import sys
from pathlib import Path
from companion.cli import main
for folder in Path(sys.argv[1]).iterdir():
    main(["backup", f"{sys.argv[2]}/{folder.name}.zip", "--data", str(folder)], standalone_mode=False)
main(["archive", "list", "--data", f"{sys.argv[1]}/stopped"])
"""


def test_it_works_from_a_read_only_disk_however_the_server_ended(store, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mounting = ["unshare", "--map-root-user", "--mount", "sh", "-c", READ_ONLY, disk]
    if not shutil.which("unshare") or subprocess.run([*mounting, "true"], capture_output=True).returncode:
        pytest.skip("This system does not let a process mount a file system of its own.")
    add_table(store, "AAAAAA")
    shutil.copytree(store.folder, disk / "unplugged")
    shutil.copytree(store.folder, disk / "copied", ignore=shutil.ignore_patterns("*-shm"))
    store.close()
    shutil.copytree(store.folder, disk / "stopped")
    command = [*mounting, sys.executable, "-c", FROM_EACH, disk, tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, "AAAAAA" in done.stdout) == (0, True), done.stderr
    for name in ("unplugged", "copied", "stopped"):
        assert zendo("restore", tmp_path / f"{name}.zip", "--data", tmp_path / name).exit_code == 0
        assert codes_in(tmp_path / name) == ["AAAAAA"]


def test_an_earlier_releases_folder_is_backed_up_as_it_is(tmp_path):
    old_database(old := tmp_path / "old", 3, {PHOTO: jpeg("red")})
    before = files_of(old)
    assert (zendo("backup", tmp_path / "b.zip", "--data", old).exit_code, files_of(old)) == (0, before)
    assert zendo("restore", tmp_path / "b.zip", "--data", tmp_path / "new").exit_code == 0
    with closing(Store(tmp_path / "new")) as store:
        assert store.photo(store.tables()[0].code, PHOTO) == jpeg("red")


def test_games_that_are_there_need_force_and_a_running_server_changes_over_at_its_next_start(backup, store, app):
    add_table(store, "BBBBBB")
    assert "add --force to set them aside" in zendo("restore", backup, "--data", store.folder).output
    assert "start it again to finish" in zendo("restore", backup, "--force", "--data", store.folder).output
    assert "Another backup is waiting" in zendo("restore", backup, "--force", "--data", store.folder).output
    assert "A backup is waiting to be restored" in Device(app).as_host().get("/host").text
    add_table(store, "CCCCCC")
    store.close()
    assert codes_in(store.folder) == ["AAAAAA"]
    assert codes_in(store.folder / "replaced-1") == ["CCCCCC", "BBBBBB", "AAAAAA"]


def test_it_can_go_through_the_output_and_the_input(backup, store, tmp_path):
    piped = zendo("backup", "-", "--data", store.folder)
    assert "1 table and 1 photo" in piped.stderr
    assert zendo("restore", "-", "--data", tmp_path / "new", input=piped.stdout_bytes).exit_code == 0
    assert files_of(tmp_path / "new")[PHOTO_FILE] == jpeg("red")


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_one_that_was_unzipped_and_zipped_again_is_restored(backup, tmp_path, separator):
    rezipped(backup, lambda old: {"__MACOSX/._b": b"", **{f"b/{k}".replace("/", separator): v for k, v in old.items()}})
    assert zendo("restore", backup, "--data", tmp_path / "new").exit_code == 0
    assert files_of(tmp_path / "new").keys() == {"zendo.sqlite3", "secret", PHOTO_FILE}


def test_a_damaged_photo_in_it_costs_only_that_photo(backup, tmp_path):
    backup.write_bytes(backup.read_bytes().replace(b"JFIF", b"JFIG"))
    assert f"{PHOTO_FILE} is damaged, and was left out" in zendo("restore", backup, "--data", tmp_path / "new").output
    assert codes_in(tmp_path / "new") == ["AAAAAA"]


def replacing(name, content):
    return lambda path: rezipped(path, lambda members: members | {name: content})


def flip_a_byte_of_the_database(path):
    with ZipFile(path) as zipped:
        at = zipped.getinfo("zendo.sqlite3").header_offset + 200
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda path: path.write_bytes(b""), "no backup at all"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "cut short"),
        (flip_a_byte_of_the_database, "is damaged"),
        (replacing("zendo.sqlite3", b"not a database" * 100), "is damaged"),
        (replacing("zendo.sqlite3", b""), "is damaged"),
        (replacing("../outside", b""), "is damaged"),
        (replacing("secret/within", b""), "is damaged"),
        (replacing("backup.json", b"[]"), "not a Zendo Companion backup"),
        (replacing("backup.json", b'{"format": "zendo-backup", "version": 2}'), "from a later Zendo Companion"),
        (lambda path: shutil.copy(Path(__file__).with_name("archive-1.zip"), path), "zendo archive import"),
        (lambda path: (path.unlink(), path.mkdir()), "is a folder"),
    ],
)
def test_what_cannot_be_restored_says_why_and_changes_nothing(backup, store, tmp_path, spoil, complaint):
    store.close()
    spoil(backup)
    before = files_of(tmp_path)
    refusal = zendo("restore", backup, "--force", "--data", store.folder)
    assert (refusal.exit_code, complaint in refusal.stderr, files_of(tmp_path)) == (1, True, before), refusal.output


def test_one_that_would_not_fit_is_refused_before_it_is_unpacked(backup, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1000))
    assert "needs 1 MB of free disk" in zendo("restore", backup, "--data", tmp_path / "new").stderr
    assert files_of(tmp_path / "new") == {}


def test_importing_it_as_an_archive_names_the_right_command(backup, app):
    assert "zendo restore" in upload(Device(app).as_host(), backup.read_bytes()).json["error"]


@pytest.mark.parametrize(
    ("file", "data", "complaint"),
    [
        ("backup.zip", "data", "add --force"),
        ("data/b.zip", "data", "would be lost with it"),
        ("nowhere/b.zip", "data", "Cannot write"),
        ("b.zip", "nowhere", "No games are kept"),
        ("b.zip", ".", "choose a place on another disk"),
    ],
)
def test_what_cannot_be_backed_up_says_why_and_writes_nothing(backup, tmp_path, file, data, complaint):
    before = files_of(tmp_path)
    refusal = zendo("backup", tmp_path / file, "--data", tmp_path / data)
    assert (refusal.exit_code, complaint in refusal.stderr, files_of(tmp_path)) == (1, True, before), refusal.output

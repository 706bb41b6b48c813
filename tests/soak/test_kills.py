"""However an erasure, a restore or an upgrade is cut short, the next start finds it not begun, or finishes it."""

from contextlib import closing
from functools import partial

import pytest

from companion.game.table import Attachments, Player
from companion.service.tables import Tables
from companion.store.copies.restoring import restore_automatic
from companion.store.copies.whole_backup import restore_backup, write_backup
from companion.store.files import backups_in
from companion.store.records import Store
from companion.teaching.lessons.stored import stored_lesson
from tests.service.classroom.classes import bytes_kept
from tests.soak.killing import forks, killed_at_each_point
from tests.store.filling import add_table, jpeg, old_database

pytestmark = [forks, pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")]
PHOTO = "0" * 16


@pytest.fixture
def folder(store):
    """Zebedee's table is in the backup, and Xanthe's is later."""
    add_table(store, "AAAAAA", players={"1": Player("Zebedee")}, photos={PHOTO: jpeg("red")})
    store.backups.make()
    add_table(store, "BBBBBB", players={"1": Player("Xanthe")}, photos={PHOTO: jpeg("blue")})
    store.close()
    return store.folder


def games(store):
    return {table.code: (store.players(table.code), store.photo(table.code, PHOTO)) for table in store.tables()}


def outcomes(folder, prepare, look):
    """What `look` sees at the next start, without repeats. There must be several points to be killed at."""
    seen = []
    for copy in killed_at_each_point(folder, prepare):
        with closing(Store(copy)) as store:
            seen.append(look(store))
        assert not [*copy.glob("incoming*"), *copy.glob("upgraded*")]
    assert len(seen) > 4
    return [each for number, each in enumerate(seen) if seen[number - 1 : number] != [each]]


def deleting(folder):
    return partial(Tables(Store(folder), 9).delete, "AAAAAA")


def changing(folder, attachments):
    store = Store(folder)
    return lambda: (store.append("AAAAAA", None, "host", None, attachments), store.erasures.purge())


@pytest.mark.parametrize(
    ("prepare", "trace", "stands"),
    [
        (deleting, b"Zebedee", lambda store: store.table("AAAAAA")),
        (
            partial(changing, attachments=Attachments({"1": Player("Zed")})),
            b"Zebedee",
            lambda store: store.players("AAAAAA")["1"].name == "Zebedee",
        ),
        (
            partial(changing, attachments=Attachments(erase_photos=True)),
            jpeg("red"),
            lambda store: store.photo_ids("AAAAAA"),
        ),
    ],
    ids=["a table", "a name", "photos"],
)
def test_what_is_erased_is_soon_nowhere_and_there_is_always_a_backup(folder, prepare, trace, stands):
    def look(store):
        assert (len(backups_in(store.folder)), store.photo("BBBBBB", PHOTO)) == (1, jpeg("blue"))
        return bool(stands(store)), trace in bytes_kept(store)

    assert outcomes(folder, prepare, look) == [(True, True), (False, False)]


@pytest.mark.parametrize("has_backup", [True, False])
def test_going_back_to_a_backup_by_force_never_leaves_an_empty_server(folder, has_backup):
    if not has_backup:
        backups_in(folder)[0].unlink()

    def look(store):
        aside = store.folder / "damaged-1" / "zendo.sqlite3"
        assert jpeg("blue") in bytes_kept(store)
        return sorted(games(store)), store.photo("AAAAAA", PHOTO), aside.exists() and b"Xanthe" in aside.read_bytes()

    assert outcomes(folder, lambda copy: partial(restore_automatic, copy, stored_lesson, force=True), look) == [
        (["AAAAAA", "BBBBBB"], jpeg("red"), False),
        (["AAAAAA"] if has_backup else ["AAAAAA", "BBBBBB"], jpeg("red"), True),
    ]


def test_restoring_a_whole_backup_leaves_one_install_or_the_other_and_never_a_mixture(folder, tmp_path):
    def look(store):
        return games(store), store.secret, (store.folder / "replaced-1/photos/BBBBBB" / f"{PHOTO}.jpg").exists()

    with closing(Store(folder)) as old, closing(Store(tmp_path / "other")) as new:
        add_table(new, "CCCCCC", photos={PHOTO: jpeg("green")})
        with (path := tmp_path / "backup.zip").open("wb") as file:
            write_backup(new.folder, file, stored_lesson)
        expected = [look(old), (games(new), new.secret, True)]
    restore = partial(restore_backup, read_lesson=stored_lesson, replace=True)
    assert outcomes(folder, lambda copy: partial(restore, path.open("rb"), copy), look) == expected


def test_an_upgrade_ends_with_every_game_and_photo(tmp_path):
    def look(store):
        code = store.tables()[0].code
        return len(store.tables()), store.photo(code, PHOTO), (store.folder / "zendo.v3.bak").exists()

    old_database(folder := tmp_path / "old", 3, {PHOTO: jpeg("red")})
    assert outcomes(folder, lambda copy: partial(Store, copy), look) == [(2, jpeg("red"), True)]

"""An erasure in a lesson takes many transactions. Once the first is saved, the next start does the rest."""

from contextlib import closing
from functools import partial

import pytest

from companion.store.files import backups_in
from companion.store.records import Store
from companion.web.app import create_app
from tests.service.classroom.classes import Teacher, bytes_kept
from tests.soak.killing import forks, killed_at_each_point


@forks
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("move", "done_after"), [("erase", 1), ("erase-pupil", 1), ("rename-pupil", 2)])
def test_no_name_outlasts_the_next_start(app, store, move, done_after):
    """A new name is not known until the lesson has it, which takes one transaction more."""
    teacher = Teacher(app).make(roster=["Zebedee Quill", "Ada"])
    asked = {"pupil": teacher.pupil_id("Zebedee Quill"), "name": "Zed"}
    store.backups.make()
    app.services.close()
    store.close()

    def prepare(folder):
        teacher.app = create_app(Store(folder), reader=None)
        return partial(teacher.do, move, **asked)

    kept = []
    for folder in killed_at_each_point(store.folder, prepare, changes=()):
        with closing(Store(folder)) as again, closing(create_app(again, reader=None).services):
            kept.append(b"Zebedee" in bytes_kept(again))
            assert (len(backups_in(folder)), again.database.read("SELECT * FROM erasures")) == (1, [])
    assert (len(kept) > 5, kept) == (True, [point < done_after for point in range(len(kept))])


def test_an_erasure_that_is_refused_costs_no_backup_and_is_not_done_later(app, store):
    teacher = Teacher(app).make()
    made = [store.backups.make() for _ in range(2)]
    assert teacher.attempt("erase-pupil", pupil="nobody").status_code == 409
    assert (backups_in(store.folder), store.database.read("SELECT * FROM erasures")) == (made[::-1], [])

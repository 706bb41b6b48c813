"""Kills a real process with SIGKILL, at each point in turn at which it changes a data folder."""

import itertools
import os
import shutil
import signal
import sys
import traceback

import pytest

from companion.store.database import Database

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="It needs fork and SIGKILL.")
_CHANGES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "shutil.copyfile"}


def killed_at_each_point(folder, prepare, changes=_CHANGES):
    """Gives a copy of the folder for each point, as the kill left it. The last is of a run that was not killed.

    In the child, `prepare(copy)` gives the work to be killed in. The points come before each transaction, and before
    each of the `changes`: by default, any file or folder being renamed, deleted or made.
    """
    for point in itertools.count():
        copy = shutil.copytree(folder, folder.with_name(f"killed-{point}"))
        if not (child := os.fork()):
            _run(prepare, copy, point, changes)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        yield copy
        if not status:
            return


def _run(prepare, folder, point, changes):
    passed, writing = itertools.count(), Database.writing

    def reach():
        if next(passed) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        work = prepare(folder)
        sys.addaudithook(lambda event, given: event in changes and str(folder) in str(given) and reach())
        Database.writing = lambda *given, **named: reach() or writing(*given, **named)
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)

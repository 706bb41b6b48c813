import subprocess
import sys
import threading
from functools import partial

import pytest

from vision.networks.threads import THREADS, in_background


def test_jobs_run_side_by_side_and_give_their_results_in_order():
    together = threading.Barrier(THREADS, timeout=60)

    def job(number):
        together.wait()
        return number

    assert list(in_background(partial(job, number) for number in range(3 * THREADS))) == [*range(3 * THREADS)]


def test_the_caller_goes_on_while_a_job_runs():
    went_on = threading.Event()
    results = in_background([partial(went_on.wait, 60)])
    went_on.set()
    assert list(results) == [True]


def test_an_error_reaches_the_caller_and_leaves_no_thread():
    with pytest.raises(ZeroDivisionError):
        list(in_background([lambda: 1, lambda: 1 / 0]))
    with pytest.raises(ValueError, match="invalid literal"):
        in_background(partial(abs, int(text)) for text in ("1", "one"))
    for thread in (each for each in threading.enumerate() if each.name == "network"):
        thread.join(60)
        assert not thread.is_alive()


def test_a_thread_that_outlasts_the_main_one_can_still_run_jobs():
    code = """
import threading
from vision.networks.threads import in_background
threading.Thread(target=lambda: (threading.main_thread().join(), print(*in_background([lambda: 7])))).start()
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "7\n"

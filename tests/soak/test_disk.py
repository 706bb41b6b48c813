"""A disk that is really full: a tmpfs that only the test's child process can see."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def on_a_small_disk(folder, *command):
    mounting = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=64m none "$0" && "$@"']
    return subprocess.run([*mounting, folder, *command], cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_on_a_full_disk_nothing_is_lost_the_server_starts_and_the_host_can_make_room(tmp_path):
    if not shutil.which("unshare") or on_a_small_disk(tmp_path, "true").returncode:
        pytest.skip("This system does not let a process mount a file system of its own.")
    done = on_a_small_disk(tmp_path, sys.executable, "-m", "tests.soak.full_disk", tmp_path)
    assert done.returncode == 0, done.stderr

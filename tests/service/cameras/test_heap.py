import platform
import subprocess
import sys

import pytest

from companion.system import memory

# In a process of its own, whose heap no other test has used. One block in fifty stays, and pins the freed ones.
SCRIPT = """
import runpy, sys
def resident_mb():
    return int(open("/proc/self/status").read().partition("VmRSS:")[2].split()[0]) / 1000
trim_heap = runpy.run_path(sys.argv[1])["trim_heap"]
kept = [b"x" * (50_000 + index) for index in range(1001)][::50]
before = resident_mb()
trim_heap()
print(before - resident_mb())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Other C libraries give memory back by themselves.")
def test_memory_that_was_freed_between_what_stays_goes_back_to_the_system():
    freed_mb = float(subprocess.check_output([sys.executable, "-c", SCRIPT, memory.__file__]))
    assert freed_mb > 40

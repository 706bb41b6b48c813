import subprocess
import sys

from companion.cli import COMMANDS

_SCRIPT = """
import sys
from companion.cli import main
main(["--help"], standalone_mode=False)
sys.exit("numpy" in sys.modules)
"""


def test_help_lists_every_command_without_loading_the_libraries():
    printed = subprocess.check_output([sys.executable, "-c", _SCRIPT], text=True)
    assert [line.split()[0] for line in printed.partition("Commands:\n")[2].splitlines()] == list(COMMANDS)

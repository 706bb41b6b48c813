"""The solver's process: it answers each line of SMT-LIB commands, sent as a JSON string, with Z3's output.

It is run as a script, so that it loads nothing but Z3, and it ends when its input is closed.
"""

import json
import signal
import sys

import z3

#: Enough for any proof that fits the deadline, and little enough for a Raspberry Pi.
_MEMORY_MB = 700


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    z3.set_param("memory_max_size", _MEMORY_MB)
    context = z3.Context()
    for line in sys.stdin:
        commands = json.loads(line)
        if commands.startswith("(reset)"):
            # A reset leaves traces of earlier problems, which would change the answers to this one.
            context = z3.Context()
        print(json.dumps(z3.Z3_eval_smtlib2_string(context.ref(), commands)), flush=True)


if __name__ == "__main__":
    serve()

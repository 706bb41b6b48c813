import os
import subprocess
import sys


def test_reading_leaves_no_identifier_for_telemetry(tmp_path):
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("ORT_", "XDG_"))}
    code = "import os, sys, vision.reader as r; assert 'onnxruntime' not in sys.modules; r.Reader(); "
    code += "print(os.environ['ORT_DISABLE_TELEMETRY'])"
    run = subprocess.run(
        [sys.executable, "-c", code], env={**environment, "HOME": str(tmp_path)}, capture_output=True, text=True
    )
    assert run.stdout.strip() == "1", run.stderr
    assert list(tmp_path.iterdir()) == []

import json
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement
from PIL import Image

from companion.cli import main
from companion.store.records import Store
from companion.system.doctor import findings, libraries, probes, system
from companion.system.doctor.findings import State
from tests.deploy.fakes import Programs
from vision.sources import CameraError
from vision.sources.live import NoCameraError

TABLE = Path(__file__).parents[2] / "benchmarks" / "tables" / "00.jpg"


@pytest.fixture(autouse=True)
def mounts(monkeypatch, tmp_path):
    monkeypatch.setattr(system, "_MOUNTS", tmp_path / "mounts")
    return tmp_path / "mounts"


def calibrate(folder):
    (folder / "calibration.json").write_bytes(TABLE.with_suffix(".camera.json").read_bytes())


def only(findings, state, words):
    assert [(each.state, words in each.text) for each in findings if each.state is not State.OK] == [(state, True)]


def test_a_sound_installation_passes(tmp_path):
    calibrate(tmp_path)
    result = CliRunner().invoke(main, ["doctor", "--data", str(tmp_path), "--camera", str(TABLE), "--json"])
    states = {each["check"]: each["state"] for each in json.loads(result.output)}
    assert states.items() >= dict.fromkeys(["libraries", "model", "camera", "calibration", "games"], "ok").items()
    assert result.exit_code == 0


def test_a_fault_is_named_with_its_remedy_and_fails_the_command(tmp_path):
    (tmp_path / "file").touch()
    result = CliRunner().invoke(main, ["doctor", "--data", str(tmp_path / "file" / "games"), "--only", "disk"])
    assert (result.exit_code, result.output.split()[:2], "--data" in result.output) == (1, ["FAULT", "disk"], True)


@pytest.mark.parametrize(
    ("requirement", "stand_in", "words"),
    [
        ("no-such-library", "", "is missing"),
        ("segno>=999", "", "must be >=999"),
        ("segno", "import os; os.kill(os.getpid(), 9)", "it crashed"),
        ("segno", "raise ImportError('libGL.so.1')", "ImportError: libGL.so.1"),
    ],
)
def test_a_library_that_is_missing_old_or_crashes(tmp_path, monkeypatch, requirement, stand_in, words):
    (tmp_path / "segno.py").write_text(stand_in)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert words in libraries.fault_of(Requirement(requirement))


def test_picamera2_beside_the_wrong_numpy(tmp_path, monkeypatch):
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    only(libraries.picamera2(), State.FAULT, "the system’s NumPy")


def test_a_library_that_is_checked_sends_no_telemetry(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    assert findings.run_python("-c", "import os; print(os.environ['ORT_DISABLE_TELEMETRY'])") == "1\n"


def test_a_check_that_hangs_is_a_finding(monkeypatch):
    monkeypatch.setattr(findings, "TIMEOUT_S", 0.001)
    only(findings.in_child("model", "do this."), State.FAULT, "(no answer in 0.001 s); do this.")


def test_a_cameras_password_is_on_no_command_line(tmp_path, monkeypatch):
    commands, run = [], findings.subprocess.run
    monkeypatch.setattr(findings.subprocess, "run", lambda it, **more: commands.append(it) or run(it, **more))
    found = findings.in_child("camera", "do this.", str(tmp_path), "name:hunter2@no-scheme")
    only(found, State.FAULT, "There is no camera or file called that")
    assert len(commands) == 1 and "hunter2" not in repr(commands)


def test_a_camera_that_is_dark_or_not_the_calibrated_one(tmp_path):
    Image.new("RGB", (640, 480), (25, 9, 3)).save(tmp_path / "dark.png")
    only(probes.run("camera", str(tmp_path), str(tmp_path / "dark.png")), State.FAULT, "add light")
    calibrate(tmp_path)
    Image.new("RGB", (640, 480), "tan").save(tmp_path / "other.png")
    only(probes.run("camera", str(tmp_path), str(tmp_path / "other.png")), State.FAULT, "calibrate the camera again")


def test_a_camera_that_is_absent_or_held_by_the_server(tmp_path, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(probes, "probe", fail)
    error = NoCameraError("Plug it in.")
    only(probes.run("camera", str(tmp_path), ""), State.NOTE, "Plug it in.")
    only(probes.run("camera", str(tmp_path), "pi"), State.FAULT, "Plug it in.")
    error = CameraError("It is busy.")
    with closing(Store(tmp_path)):
        only(probes.run("camera", str(tmp_path), "pi"), State.NOTE, "The server is running")
    only(probes.run("camera", str(tmp_path), "pi"), State.FAULT, "It is busy.")


def test_a_calibration_or_database_that_is_missing_or_damaged(tmp_path):
    only(probes.run("calibration", str(tmp_path)), State.NOTE, "Set up the camera")
    for name in ("calibration.json", "zendo.sqlite3"):
        (tmp_path / name).write_text("{damaged" * 100)
    only(probes.run("calibration", str(tmp_path)), State.FAULT, "calibrate the camera again")
    only(probes.run("games", str(tmp_path)), State.FAULT, "zendo archive restore")


@pytest.mark.parametrize(("free", "state"), [(5 * 10**7, State.FAULT), (5 * 10**8, State.NOTE)])
def test_a_disk_that_is_nearly_full(tmp_path, monkeypatch, free, state):
    monkeypatch.setattr(system.shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    only(system.disk(tmp_path / "not yet made"), state, "delete old tables")


def test_a_disk_that_forgets(tmp_path, mounts):
    mounts.write_text("/dev/mmcblk0p2 /media/root-ro ext4 ro 0 0\noverlayroot / overlay rw 0 0\n")
    only(system.disk(tmp_path), State.FAULT, "lost at a restart")


@pytest.mark.parametrize(
    ("printed", "states"),
    [("throttled=0x0", ["ok"]), ("throttled=0x50005", ["fault"]), ("throttled=0x80000", ["note"]), ("error", [])],
)
def test_a_pis_supply_and_heat(tmp_path, monkeypatch, printed, states):
    monkeypatch.setenv("PATH", str(Programs(tmp_path / "bin", vcgencmd=f"echo {printed}").folder))
    assert [each.state for each in system.power()] == states

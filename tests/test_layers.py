"""Imports run one way, and the game's core does no input or output."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "koan": set(),
    "calibration": {"koan"},
    "models": {"koan"},
    "vision": {"koan", "calibration", "models"},
    "companion": {"koan", "calibration", "models", "vision"},
    "training": {"koan", "calibration", "models", "vision", "companion"},
}
OUTSIDE_WORLD = {"cv2", "picamera2", "onnxruntime", "sqlite3", "time", "datetime", "flask", "werkzeug", "waitress"}
ONLY_FOR_TRAINING = {"torch", "numba", "onnx", "skimage", "tqdm"}


def imported_by(folder):
    names = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    assert names
    return names


def packages(names):
    return {name.split(".")[0] for name in names}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    assert packages(imported_by(package)) & set(MAY_IMPORT) <= MAY_IMPORT[package] | {package}


@pytest.mark.parametrize("folder", ["koan", "companion/rules", "companion/game"])
def test_the_core_touches_no_camera_database_clock_or_web(folder):
    names = imported_by(folder)
    assert not packages(names) & (OUTSIDE_WORLD | {"vision", "calibration", "models"})
    assert not {name for name in names if name.startswith(("companion.store", "companion.web", "companion.cli"))}


@pytest.mark.parametrize("package", sorted(set(MAY_IMPORT) - {"training"}))
def test_players_need_no_training_library(package):
    assert not packages(imported_by(package)) & ONLY_FOR_TRAINING

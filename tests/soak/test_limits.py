"""docs/reference/limits.md says what the code does."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from companion.service.limits import Limits, Rate
from companion.web.http.hosting import Hosting
from tests.web.http.test_hosting import SITE, Visitor

ROOT = Path(__file__).parents[2]
UNITS = {"": 1, "MB": 10**6, "MiB": 2**20, "megapixels": 10**6}
LIMITS = Limits()


def of(module, *names):
    return [getattr(import_module(module), name) for name in names]


def stated():
    page = (ROOT / "docs/reference/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"^- \*\*(.+):\*\* (.+)$", page.replace("\n  ", " "), re.M)
    figures = re.compile(rf"(\d+(?:,\d{{3}})*) ?({'|'.join(filter(None, UNITS))}|)")
    return {
        re.sub(r"\[(.+)\]\(.+\)", r"\1", what): [int(n.replace(",", "")) * UNITS[u] for n, u in figures.findall(limit)]
        for what, limit in rows
    }


def test_the_page_has_the_codes_numbers():
    rates = {
        "Requests from an address": LIMITS.requests_by_address,
        "POSTs from a device": LIMITS.moves_by_device,
        "POSTs from an address": LIMITS.moves_by_address,
        "Pictures, deals, reviews and exports from an address": LIMITS.work_by_address,
        "Measurements of koans given by hand, from an address": LIMITS.measurements_by_address,
        "Frames from a phone": LIMITS.frames_by_camera,
        "New tables from an address": LIMITS.tables_by_address,
        "Wrong codes and keys from an address": LIMITS.wrong_codes_by_address,
    }
    assert len(rates) == sum(isinstance(each, Rate) for each in vars(LIMITS).values())
    archive, moves = "companion.teaching.archive.format", "companion.game.moves"
    assert stated() == {
        "A picture": of("vision.pictures", "MAX_PIXELS", "MIN_SIDE_PX"),
        "A WebP on a page": of("vision.pictures", "MAX_WEBP_PIXELS"),
        "Pieces and stacks in a picture on a page": of(
            "companion.service.photos.pictures", "MAX_AXES", "STUDENTS_AXES"
        ),
        "A picture's file": [LIMITS.picture_bytes, *of("companion.cli.pictures", "_MAX_BYTES")],
        "A phone's frame": [
            LIMITS.frame_bytes,
            LIMITS.frame_pixels,
            *of("companion.service.cameras.phones", "_LEAST_SIDE_PX"),
        ],
        "A calibration": of("calibration.camera", "MAX_BYTES") + of("calibration.setup", "MOST_AREAS", "MOST_CORNERS"),
        "A deck, or another file of rules": of("companion.rules.decks.rule_files", "MAX_BYTES", "MAX_RULES"),
        "A roster": of("companion.teaching.rosters.cells", "MAX_BYTES", "MAX_PUPILS", "MOST_COLUMNS")
        + of("companion.teaching.rosters", "NAME_LENGTH")
        + of("companion.teaching.rosters.cells", "MAX_UNPACKED_BYTES"),
        "A file of koans": of("companion.cli.koan_files", "MAX_BYTES", "MAX_KOANS", "_MOST_BRACKETS"),
        "An archive": of(archive, "MAX_BYTES", "MAX_UNPACKED_BYTES", "MAX_FILES"),
        "A table's log in an archive": of(archive, "MAX_LOG_BYTES", "MAX_STEPS"),
        "Any other file in an archive": of(archive, "MAX_FILE_BYTES"),
        "An archive sent to a hosted server": [LIMITS.picture_bytes],
        "A rule or guess": [
            *of("companion.rules.english.parsing", "MAX_CHARACTERS", "MAX_BRACKETS"),
            *of("companion.rules.english.interpretations", "MAX_DEPTH"),
            *of("companion.rules.english.tokens", "LARGEST_NUMBER"),
        ],
        "A koan in a file or command": of("koan.serial", "MAX_PIECES") + of("koan.notation.syntax", "MAX_CHARACTERS"),
        "A koan given by hand on a page": [
            *of("companion.web.http.koan_limits", "MAX_PIECES", "MAX_LINKS", "MAX_MEASUREMENTS"),
            *of("companion.web.routes.editor", "MAX_NOTATION_CHARACTERS"),
        ],
        "A graph": of("koan.graphs.core", "MAX_NODES", "MAX_ARROWS") + of("koan.graphs.notation", "MAX_CHARACTERS"),
        "A set of pyramids": of("koan.stash", "MAX_COPIES"),
        "A name typed on a page": of("companion.service.fields", "NAME_LENGTH"),
        "A server": [LIMITS.tables, LIMITS.cameras],
        "A table": of(f"{moves}.seating", "MAX_SEATS") + of(f"{moves}.drafts", "MAX_DRAFTS"),
        "A student": of(f"{moves}.seating", "MAX_STONES") + of(f"{moves}.submissions", "MAX_ASKED"),
        "A lesson": of("companion.teaching.lessons.model", "MAX_TABLES", "MAX_RULES", "MAX_TEAM")
        + of("companion.teaching.quizzes.setting", "MAX_SET")
        + of("companion.service.classroom.waiting_list", "MOST_WAITING"),
        "A round": of("companion.teaching.quizzes.answers", "MOST_NAMELESS"),
        "Learning your set": of("vision.adaptation.folder", "MAX_EXAMPLES"),
        "A picture waiting for others to be read": [LIMITS.reading_wait_s],
        "A body with no file": [LIMITS.json_bytes],
        **{what: [rate.burst, round(60 * rate.per_second)] for what, rate in rates.items()},
        "Pages waiting for news": [LIMITS.watchers],
        "Demo tables on which nobody has played": of("companion.service.demo", "MOST_DEMO_TABLES"),
        "Changes that the camera logs at once while nobody moves": of(
            "companion.service.cameras.logger", "MOST_STEPS_ALONE", "SLOW_PERIOD_S"
        ),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on address space.")
def test_input_past_each_limit_is_refused_for_its_cause_under_a_cap_on_memory():
    done = subprocess.run([sys.executable, "-m", "tests.soak.excesses"], cwd=ROOT, capture_output=True, text=True)
    assert [line for line in done.stdout.splitlines() if "MISSED" in line] == []
    assert (done.returncode, "a 101st draft" in done.stdout) == (0, True), done.stderr


def test_a_hosted_servers_page_refuses_an_archive_that_its_proxy_would(app, store):
    app.hosting = Hosting(SITE, store.folder)
    assert f'data-most-bytes="{LIMITS.picture_bytes}"' in Visitor(app).as_host().ask("/host/archive").text

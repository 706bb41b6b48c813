"""Every route of the app's URL map, as each role, in each phase of each kind of round.

A round is played twice, on two installs with the same ids, codes, keys and clock, but with other secrets. Whatever
then differs by a single byte depends on a secret, and must be listed here as that role's to know.
"""

import io
import itertools
import random
import re
import zipfile
from collections import defaultdict
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime
from unittest import mock

import pytest

from companion.service.limits import Limits, Rate
from companion.service.tables import LiveTable
from companion.store.records import Store
from companion.store.secret import Secret
from companion.web.app import create_app
from companion.web.routes.lessons import api as lessons
from companion.web.routes.play import master, student
from koan.words import Colour
from tests.web import stories
from tests.web.routes import addresses
from tests.web.scripted import ScriptedReader
from tests.web.stories import DRAFT, GUESS, MONDO, OPENING, OVER, SOLVED, WITHHELD, Secrets

ONE = Secrets(
    rule="it has a red piece",
    graph_rule="there is a cycle",
    next_rule="it has a flat piece",
    seen=("y2", "r2"),
    mistaken=Colour.RED,
    unsent="g3",
    guess="it has a small piece",
    vote="white",
)
OTHER = Secrets(
    rule="it has no blue piece",
    graph_rule="there is a circle",
    next_rule="it has a large piece",
    seen=("y3", "g3", "y1"),
    mistaken=Colour.GREEN,
    unsent="b2, b2",
    guess="it has a large piece",
    vote="black",
)

#: Files, random numbers and the computer's own state, and the routes that would open another table.
LEFT_OUT = {
    "static",
    "calibrating.printable",
    "lobby.token",
    "machine.status",
    "lobby.open_table",
    "demo.aid",
    "lobby.first_game",
    "demo.open_round",
    "demo.open_solo",
}
#: A camera's routes are answered only where there is one, and examples only where some have been kept.
OF_THE_CAMERA, OF_EXAMPLES = {"camera.panel", "calibrating.download"}, {"learning.photo", "learning.export"}
#: These are for someone who plays alone. test_solo.py compares them under two rules.
OF_SOLO = {"hints.hint", "hints.score"}
MOVES = {"master.act": master.MOVES, "student.act": student.MOVES, "lessons_api.act": lessons.MOVES}
PLENTY = Rate(10**6, 1)

MASTERS = r"/master\b"
MASTERS_EXPORTS = rf"{MASTERS}|/report|\.csv|/tables/\w+/archive"
STUDENTS = r"/student\b"
TEACHERS = r"/desk$|/archive$"


def may_know(story, role, phase):
    """The paths at which a role is shown some secret, as a pattern."""
    allowed = []
    if role == "master":
        allowed.append(MASTERS if story.lesson else MASTERS_EXPORTS)
    if role == "teacher":
        allowed.append(TEACHERS)
    # The student sees their own winning guess.
    if (role == "rival" and phase not in (OPENING, WITHHELD)) or (role == "student" and phase == WITHHELD):
        allowed.append(STUDENTS)
    elif role == "rival" and phase == WITHHELD:
        allowed.append(f"{STUDENTS}/koans/")
    return "|".join(allowed) or "^$"


class Stopped(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime(2030, 1, 2, tzinfo=UTC)


@pytest.fixture
def play(tmp_path, compiled_templates):
    """Plays a kind of round on a new install, and gives the story and what `look` made of each phase."""
    folders = (tmp_path / str(number) for number in itertools.count())

    def played(kind, secrets, look):
        ids, tokens, reader = defaultdict(itertools.count), itertools.count(), ScriptedReader()
        fixed = {
            "secrets.token_hex": lambda size: f"{next(ids[size]):0{2 * size}x}",
            "secrets.choice": random.Random(1).choice,
            "tests.web.devices.new_token": lambda: f"{next(tokens):043}",
            "companion.store.secret.Secret.at": lambda _: Secret(b"the same"),
            # Each suggested koan takes an id, so every rule must have as many.
            "companion.rules.reviews.opening_from": lambda *_: (),
            "companion.store.records.datetime": Stopped,
            "companion.service.classroom.idle_clock.monotonic": lambda: 0.0,
        }
        with ExitStack() as opened:
            for name, value in fixed.items():
                opened.enter_context(mock.patch(name, value))
            rates = {name: PLENTY for name, value in vars(Limits()).items() if isinstance(value, Rate)}
            app = create_app(opened.enter_context(closing(Store(next(folders)))), reader, limits=Limits(**rates))
            opened.callback(app.services.close)
            app.jinja_env.bytecode_cache = compiled_templates
            machine = dict.fromkeys(("managed", "now", "free_bytes", "photo_bytes", "most_photo_bytes"), 0)
            app.jinja_env.globals["machine_status"] = machine.copy
            story = kind(app, reader, secrets)
            return story, {phase: look(story, phase) for phase in story.phases()}

    return played


def paths(story, method):
    """Each route's endpoint and address. An argument that is not known here fails the test."""
    now = story.student.table.snapshot.game.round
    doubtful = [koan.id for koan in now.koans.values() if not koan.sighting.trusted]
    hidden = [*[*now.drafts][-1:], *[*now.unmarked.submissions][-1:], *doubtful]
    values = {
        "koan": hidden if hidden and not now.revealed else [*now.koans],
        "picture": [now.unmarked.overview.id if now.unmarked.overview else "none"],
        "number": [now.number],
        "key": ["first-game"],
        "name": ["none"],
        "pupil": [story.lesson.pupil_id("Student") if story.lesson else "none"],
        "code": ["CODE"],
        "filename": [],
    }
    for endpoint, path in addresses(story.app, method, lambda at, name: MOVES[at] if name == "move" else values[name]):
        owner = story.lesson if re.search("/(lessons|l)/CODE", path) else story.student
        if owner and endpoint not in LEFT_OUT:
            yield endpoint, path.replace("CODE", owner.code)


def content(response):
    """Everything in a reply. A ZIP file is opened, so that a failure names the member."""
    with response:
        assert response.status_code < 500, response.request.path
        if response.mimetype != "application/zip":
            return response.status_code, sorted(each for each in response.headers if each[0] != "Date"), response.data
        with zipfile.ZipFile(io.BytesIO(response.data)) as zipped:
            return response.status_code, {name: zipped.read(name) for name in zipped.namelist()}


def visit(story, roles, is_wanted=lambda role, path: True):
    queries = {"pages.by_code": {"code": story.student.code}, "graphs.svg": {"g": "c1"}}
    return {
        (role, endpoint, path): content(story.roles[role].get(path, query_string=queries.get(endpoint)))
        for endpoint, path in paths(story, "GET")
        for role in roles
        if is_wanted(role, path)
    }


def differences(one, other):
    assert one.keys() == other.keys()
    return [(role, path) for role, _, path in (key for key in one if one[key] != other[key])]


KINDS = {
    "a person as master": stories.Story,
    "the app as master": stories.ByTheApp,
    "a camera": stories.UnderACamera,
    "the app with a camera": stories.ByTheAppUnderACamera,
    "graphs": stories.OfGraphs,
    "asynchronous": stories.Asynchronous,
    "asynchronous with the app": stories.AsynchronousByTheApp,
    "a lesson with pupils as masters": stories.LessonOfPupils,
    "a lesson with the app": stories.LessonByTheApp,
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_secret_changes_only_what_its_keeper_is_shown(play, kind):
    def look(story, phase):
        if phase == OVER:
            return story.student.view()["round"]["rule"]["text"]
        codes = [each.code for each in (story.student, story.lesson) if each]
        is_fullest = phase == story.fullest

        def is_wanted(role, path):
            """Of what a role may know, only its view. To save time, some of the rest is left to the fullest phase."""
            if re.search(may_know(story, role, phase), path):
                return bool(re.fullmatch(r"/api/.*/(master|student|desk)", path))
            is_of_the_game = any(each in path for each in (*codes, "/history", "/api/host/archive"))
            return is_fullest or (is_of_the_game and role != "screen")

        return visit(story, story.roles, is_wanted)

    (story, one), (twin, other) = (play(KINDS[kind], secrets, look) for secrets in (ONE, OTHER))
    if OVER in one:
        assert (one.pop(OVER), other.pop(OVER)) == (story.rule, twin.rule)
    leaks = []
    for phase in one:
        differing = differences(one[phase], other[phase])
        leaks += [(phase, role, path) for role, path in differing if not re.search(may_know(story, role, phase), path)]
        # Its keepers do see a difference, so the comparison is not blind.
        assert {role for role, _ in differing} >= {"master", "teacher"} & story.roles.keys()
        assert phase not in (MONDO, SOLVED) or "rival" in dict(differing)
        assert phase != WITHHELD or "student" in dict(differing)
    assert leaks == []
    answered = {endpoint for phase in one.values() for (_, endpoint, _), reply in phase.items() if reply[0] < 400}
    assert (answered >= OF_THE_CAMERA) == ("camera" in kind)


def test_a_vote_that_was_never_shown_stays_its_voters_even_when_the_round_is_over(play):
    def look(story, phase):
        return visit(story, {MONDO: ["master"], OVER: story.roles}.get(phase, []))

    (_, one), (_, other) = (play(stories.Story, secrets, look) for secrets in (ONE, replace(ONE, vote=OTHER.vote)))
    assert [(phase, *each) for phase in one for each in differences(one[phase], other[phase])] == []


def test_each_page_is_shown_to_someone_and_a_pupil_who_is_master_never_has_the_next_rule(play):
    """Or a route that these tests only ever saw refused would pass for one that keeps its secrets."""

    def look(story, phase):
        return visit(story, {DRAFT: ["master", "rival"], WITHHELD: ["master"], OVER: ["teacher"]}.get(phase, []))

    story, seen = play(stories.LessonOfPupils, replace(ONE, next_rule="it has a weird green piece"), look)
    replies = [(key, reply) for phase in seen.values() for key, reply in phase.items()]
    readable = {rule.endpoint for rule in story.app.url_map.iter_rules() if "GET" in rule.methods} - LEFT_OUT
    answered = {endpoint for (_, endpoint, _), reply in replies if reply[0] < 400}
    assert readable - answered == OF_THE_CAMERA | OF_EXAMPLES | OF_SOLO
    assert {role for (role, _, _), reply in replies if "weird green" in repr(reply)} == {"teacher"}


@pytest.mark.parametrize(("kind", "when"), [("a lesson with the app", MONDO), ("asynchronous", GUESS)])
def test_no_reply_to_a_students_or_a_strangers_move_depends_on_a_secret(play, kind, when):
    """Each move is weighed but not saved, and names the koan, call and guess that are waiting."""

    def look(story, phase):
        if phase != when:
            return {}
        now = story.student.table.snapshot.game.round
        body = {"kind": "master", "stone": "white", "text": OTHER.rule, "round": now.id}
        body |= {"koan": [*now.drafts, *now.unmarked.submissions][-1], "call": now.call and now.call.id}
        body |= {"guess": [None, *now.guesses][-1], "readings": [ONE.rule, OTHER.rule]}
        with mock.patch.object(LiveTable, "act", lambda table, role, key, decide: decide(table.snapshot)):
            return {
                (role, endpoint, path): content(story.roles[role].post(path, body))
                for role in ("student", "stranger")
                for endpoint, path in paths(story, "POST")
            }

    (_, one), (_, other) = (play(KINDS[kind], secrets, look) for secrets in (ONE, OTHER))
    assert [(phase, *each) for phase in one for each in differences(one[phase], other[phase])] == []
    taken = {(role, path) for phase in one.values() for (role, _, path), reply in phase.items() if reply[0] < 400}
    assert {role for role, _ in taken} == {"student"}
    # With the app as master, it is the students who work the camera.
    allowed = f"{STUDENTS}|/read-back" + "|/camera/phone" * ("app" in kind)
    assert [path for _, path in taken if not re.search(allowed, path)] == []

"""Whatever anyone but the master can fetch must not depend on a secret."""

import io
import itertools
import re
import shutil
import zipfile

import pytest

from companion.game import words
from companion.service.limits import Limits, Rate
from tests.game.playing import reading
from tests.web.devices import Device, Party, against_the_app
from tests.web.routes import addresses

NOT_ABOUT_GAMES = ("static", "lobby.token", "machine.", "calibrating.")
TIMES = re.compile(rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:+.Z]*")


@pytest.fixture(autouse=True)
def still_disk(tmp_path, monkeypatch):
    """The host's page gives the free space, which any other program can change between two fetches."""
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


@pytest.fixture
def app(make_app):
    """Fetching everything must not run into a limit, or a refusal would pass for a secret well kept."""
    plenty = Rate(10**6, 1)
    return make_app(limits=Limits(requests_by_address=plenty, work_by_address=plenty, wrong_codes_by_address=plenty))


def unpacked(response):
    """A ZIP file hides what is in it from a search."""
    if not response.data.startswith(b"PK"):
        return TIMES.sub(b"", response.data)
    with zipfile.ZipFile(io.BytesIO(response.data)) as archive:
        return TIMES.sub(b"", b"".join(name.encode() + archive.read(name) for name in archive.namelist()))


def everything(device, code, koans=(), pictures=()):
    """The reply to a GET of every route, with every koan and every fixed choice filled in, and 1 for the rest."""
    values = {"code": [code], "koan": koans, "picture": pictures}
    replies = {}
    for endpoint, path in addresses(device.app, "GET", lambda _, name: values.get(name, [1])):
        if not endpoint.startswith(NOT_ABOUT_GAMES):
            with device.get(path) as response:
                assert response.status_code < 500 and response.status_code != 429, path
                replies[path] = (response.status_code, unpacked(response))
    return replies


def outsiders(party):
    return party.first, party.screen, Device(party.master.app).as_host()


def test_the_masters_private_steps_change_nothing_that_anyone_else_can_fetch(app, reader):
    party = Party.at(app)
    master, others = party.master, outsiders(party)
    reader.will_see(reading("r2", "y2"), "g3")
    master.send_picture()
    seen = master.view()["master"]
    koans, pictures = [draft["id"] for draft in seen["drafts"]], [seen["overview"]["id"]]

    def fetched():
        return [everything(device, master.code, koans, pictures) for device in others]

    before = fetched()
    for replies in before:
        assert {status for path, (status, _) in replies.items() if re.search("/koans/|/pictures/", path)} == {403, 404}
    master.do("answer", koan=koans[0], fact=seen["drafts"][0]["question"]["fact"], answer="red")
    master.do("build", koan=koans[1], notation="b3")
    master.do("undo", step=master.view()["master"]["undo"]["step"])
    master.do("discard", koan=koans[1])
    assert fetched() == before


def test_two_games_that_differ_only_in_their_secrets_look_the_same_to_everyone_else(app, reader, monkeypatch):
    """The rule, the verdict on the called koan, whether its doubt matters, and another student's vote all differ."""
    transcripts = []
    for rule, vote in [("it has a red piece", "white"), ("it has no blue piece", "black")]:
        ids = itertools.count()
        monkeypatch.setattr(words.secrets, "token_hex", lambda _, ids=ids: f"id{next(ids)}")
        party, transcript = Party.at(app, rule), []
        master, others = party.master, outsiders(party)[:2]

        def record(master=master, others=others, transcript=transcript):
            koans = [draft["id"] for draft in master.view()["master"]["drafts"]]
            for device in others:
                replies = repr(everything(device, master.code, koans)).replace(master.code, "CODE")
                transcript.append(re.sub(r'(data-tag=|"tag":|csrf" content=)"[\w.]+"|data:image/svg[^"]+', "", replies))

        record()
        reader.will_see(reading("y2", "r2"))
        master.send_picture()
        party.first.do("call", kind="mondo")
        party.second.vote(vote)
        record()
        master.do("build", koan=master.current["id"], notation="r2")
        master.do("cancel-call", call=master.view()["call"]["id"])
        master.do("mark", koan=master.current["id"], stone="white")
        master.do("stones", player=party.first.view()["seat"]["id"], stones=1, had=0)
        party.guess("it has no blue piece")
        party.advice()
        record()
        transcripts.append(transcript)
    assert transcripts[0] == transcripts[1]


def fetchable(devices, koans=()):
    return b"".join(content for each in devices for _, content in everything(each, each.code, koans).values()).decode(
        errors="replace"
    )


def onlookers(device):
    host = Device(device.app, device.code).as_host()
    return Device(device.app, device.code), host


@pytest.mark.parametrize("mode", ["turns", "free", "async"])
def test_nobody_can_fetch_the_apps_rule_before_the_round_ends(app, mode):
    student = against_the_app(app, "exactly one piece is red", mode=mode)
    student.do("call", kind="master", notation="r1, r2")
    student.attempt("guess", text="some piece is red")
    koans = [koan["id"] for koan in student.answered()["koans"]]
    rule = student.table.snapshot.game.round.rule
    fetched = fetchable([student, *onlookers(student)], koans)
    assert (rule.text in fetched, rule.reading in fetched) == (False, False)
    student.do("give-up")
    assert rule.text in fetchable([student])


def test_a_students_checks_of_a_reading_are_the_same_whatever_the_apps_rule(app, reader, monkeypatch):
    transcripts = []
    for rule in ("it has a red piece", "every piece is small"):
        ids = itertools.count()
        monkeypatch.setattr(words.secrets, "token_hex", lambda _, ids=ids: f"id{next(ids)}")
        student = against_the_app(app, rule, ("r1", "b2"))
        reader.will_see(reading("y1, g1", "r1, g1", "y1, b1"))
        student.send_picture()
        transcript = []
        while not (koan := student.view()["seat"]["bench"][0])["ready"]:
            transcript.append(student.get(f"{student.api}/student/parts").json["parts"])
            student.do("answer", koan=koan["id"], fact=koan["question"]["fact"], answer=koan["question"]["answers"][0])
        transcripts.append(repr(transcript).replace(student.code, "CODE"))
    assert transcripts[0] == transcripts[1]
    assert len(transcript) == 2


def test_an_open_asynchronous_round_shows_others_neither_guesses_nor_the_rule_of_its_solver(app):
    party = Party.at(app, "exactly one piece is red", mode="async")
    guesses = ("the pip total is prime", "every piece is red", "there is exactly 1 red piece")
    party.first.do("withdraw", guess=party.guess(guesses[0]))
    party.master.do("counter", guess=party.guess(guesses[1]))
    party.master.mark("r1, b1", "white")
    party.master.do("enlighten", guess=party.guess(guesses[2]))
    own = party.first.view()
    secrets = [each[key] for each in (own["seat"]["rule"], *own["guesses"]) for key in ("text", "reading")]
    fetched = fetchable([party.second, *onlookers(party.first)])
    assert [secret for secret in secrets if secret in fetched] == []


def test_a_private_guess_or_an_unsent_koan_changes_nothing_that_others_can_fetch(app):
    party = Party.at(app, mode="async")
    party.first.do("build", notation="g3")
    koans = [party.first.view()["seat"]["bench"][0]["id"]]
    others = (party.second, party.screen)
    before = [everything(each, each.code, koans) for each in others]
    assert {status for replies in before for path, (status, _) in replies.items() if "/koans/" in path} == {403, 404}
    party.first.do("build", koan=koans[0], notation="r3")
    party.first.do("withdraw", guess=party.guess("every piece is red"))
    assert [everything(each, each.code, koans) for each in others] == before


def test_the_host_is_shown_no_rule_or_key(app):
    party = Party.at(app, "exactly one piece is red")
    master = party.master.view()["master"]
    for _, content in everything(outsiders(party)[2], party.master.code).values():
        for secret in (master["rule"]["text"], master["rule"]["reading"], master["key"]):
            assert secret.encode() not in content


def test_a_private_step_does_not_even_end_a_students_wait(make_app):
    party = Party.at(make_app(limits=Limits(wait_s=0.05)))
    tag = party.first.view()["tag"]
    party.master.do("build", notation="r3")
    assert party.first.get(f"{party.first.api}/student", query_string={"after": tag}).status_code == 204


def test_no_move_of_the_masters_is_open_to_anyone_else(app):
    from companion.web.routes.play.master import MOVES

    party = Party.at(app)
    routes = [rule.rule for rule in app.url_map.iter_rules() if "POST" in rule.methods and "/master/" in rule.rule]
    moves = {*MOVES, *(route.split("/master/")[1] for route in routes)} - {"<move>"}
    for device in outsiders(party):
        assert {device.post(f"{party.master.api}/master/{move}").status_code for move in moves} == {403}


def test_an_unforeseen_failure_quotes_nothing_to_the_player_or_the_log(app, monkeypatch, caplog):
    party = Party.at(app)

    def fail(game, *_):
        raise RuntimeError(game.round.rule.text)

    monkeypatch.setattr("companion.game.moves.marking.call", fail)
    response = party.first.attempt("call", kind="master")
    assert response.status_code == 500
    assert "RuntimeError" in caplog.text
    assert "red piece" not in response.text + caplog.text


@pytest.mark.parametrize("path", ["master", "master/parts", "student"])
def test_views_are_never_cached(app, path):
    party = Party.at(app)
    assert party.master.get(f"{party.master.api}/{path}").headers["Cache-Control"] == "no-store"

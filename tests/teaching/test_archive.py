import io
import json
import random
import struct
import zipfile
from contextlib import closing

import pytest
from click.testing import CliRunner

from companion.cli import main
from companion.game import events
from companion.game.advice import Advice
from companion.game.history import History
from companion.service.limits import Limits
from companion.store.records import Entry, Store
from companion.teaching.archive import ArchiveError, format, import_archive, secrets
from companion.web.app import create_app
from tests.game.playing import Play
from tests.service.classroom.classes import Teacher, download, upload, win
from tests.web.devices import RULE, Device, Party, against_the_app


@pytest.fixture
def elsewhere(tmp_path, reader):
    """The host of another install."""
    with closing(Store(tmp_path / "other")) as store:
        app = create_app(store, reader)
        yield Device(app).as_host()
        app.services.close()


@pytest.fixture
def party(app, reader):
    """In its second round, with a photo, an undone step, a draft, and a Mondo that is still open."""
    party = Party.at(app, name="Café")
    master = party.master
    reader.will_see("r3")
    master.send_picture()
    master.do("mark", koan=master.current["id"], stone="white")
    master.do("intervention", choice="resign")
    view = master.view()
    master.do("next-round", round=view["round"]["id"], master=view["round"]["master"]["id"])
    master.do("rule", text="it has a weird piece")
    master.do("undo", step=master.view()["master"]["undo"]["step"])
    master.do("rule", text="it has a yellow piece")
    master.mark("y1", "white")
    master.mark("g1", "black")
    master.do("build", notation="b1, b1, b1")
    party.first.do("call", kind="mondo")
    return party


def store_of(device):
    return device.app.services.store


def unzipped(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def text_of(archive):
    return b"".join(content for name, content in unzipped(archive).items() if name.endswith(".json")).decode()


def kept(store, code):
    names = {player: each.name for player, each in store.players(code).items()}
    return store.table(code), store.entries(code), names, [store.photo(code, each) for each in store.photo_ids(code)]


def test_a_masters_archive_arrives_with_nothing_lost_and_the_game_goes_on(party, store, elsewhere):
    code, archive = party.master.code, download(party.master, f"{party.master.api}/archive")
    assert [each["code"] for each in upload(elsewhere, archive).json["tables"]] == [code]
    assert kept(store_of(elsewhere), code) == kept(store, code)
    assert len(store.photo_ids(code)) == 2

    elsewhere.code, elsewhere.role = code, "master"
    Device(elsewhere.app).join(code, "Student 1").vote("black")
    elsewhere.do("mark", koan=elsewhere.view()["master"]["drafts"][0]["id"], stone="black")
    assert [player["stones"] for player in elsewhere.view()["players"]] == [0, 1, 0]


def test_nobody_is_given_a_vote_that_was_never_shown(party):
    party.second.vote("black")
    assert "Voted" not in text_of(download(party.master, f"{party.master.api}/archive"))


def test_a_vote_that_was_changed_or_lost_before_the_stone_is_in_no_archive(app, elsewhere):
    party = Party.at(app)
    party.first.do("call", kind="mondo")
    for voter, stone in ((party.first, "black"), (party.second, "black"), (party.first, "white")):
        voter.vote(stone)
    party.master.do("remove-player", player=party.second.view()["seat"]["id"])
    party.master.mark("r2", "white")
    for device in (party.master, Device(app).as_host()):
        archive = download(device, f"{party.master.api}/archive")
        assert text_of(archive).count('"Voted"') == 1
    upload(elsewhere, archive)
    before, after = party.screen.view(), Device(elsewhere.app, party.master.code).view()
    assert (after["koans"], after["players"]) == (before["koans"], before["players"])


@pytest.mark.parametrize("handed_over", [False, True])
def test_the_host_gets_the_round_in_play_without_its_secrets(party, app, elsewhere, handed_over):
    host = Device(app, party.master.code).as_host()
    assert party.first.get(f"{host.api}/archive").status_code == party.first.get("/api/host/archive").status_code == 403
    if handed_over:
        host.post(f"{host.api}/recover", host.post(f"/api/host/tables/{host.code}/hand-over").json)
    archive = download(host, "/api/host/archive")
    text = text_of(archive)
    assert RULE in text
    assert [secret for secret in ("weird piece", "yellow piece") if secret in text] == []
    assert text.count('"colour":"blue"') == 1

    upload(elsewhere, archive)
    elsewhere.code, elsewhere.role = host.code, "master"
    view = elsewhere.view()
    assert (view["koans"], view["earlier"]) == tuple(party.screen.view()[part] for part in ("koans", "earlier"))
    assert (view["round"]["phase"], view["master"]["drafts"]) == ("rule", [])
    elsewhere.do("rule", text="it has a yellow piece")
    elsewhere.mark("y2", "white")


def test_the_rule_of_a_round_that_was_undone_is_given_to_nobody(app):
    party = Party.at(app)
    party.master.do("intervention", choice="resign")
    now = party.master.view()["round"]
    party.master.do("next-round", round=now["id"], master=now["master"]["id"])
    party.master.do("rule", text="it has a weird piece")
    for _ in range(2):
        party.master.do("undo", step=party.master.view()["master"]["undo"]["step"])
    assert "weird piece" not in text_of(download(Device(app).as_host(), "/api/host/archive"))


def test_the_apps_rule_and_private_guesses_are_given_to_nobody(app, elsewhere):
    student = against_the_app(app, mode="async")
    student.do("call", kind="master", notation="g2")
    student.do("guess", text="it has a small red piece")
    before = student.answered()
    archive = download(student, f"{student.api}/archive")
    assert "red piece" not in text_of(archive)
    assert "ended in the archive" in upload(elsewhere, archive).json["notes"][0]
    after = Device(elsewhere.app, student.code).view()
    assert (after["round"]["phase"], after["koans"]) == ("over", before["koans"])


def test_a_private_guess_that_the_app_could_not_decide_is_not_even_counted(app, monkeypatch):
    monkeypatch.setattr("companion.service.guess_jobs.advise", lambda *_: Advice("undecided", ""))
    student = against_the_app(app, mode="async")
    student.do("guess", text="it has no blue piece")
    assert [guess["outcome"] for guess in student.answered()["guesses"]] == ["undecided"]
    assert "Guess" not in text_of(download(Device(app).as_host(), f"{student.api}/archive"))


def test_without_its_rule_a_round_keeps_its_queue_and_its_koans_numbers(app, elsewhere):
    party = Party.at(app, mode="async")
    for notation in ("g1", "g2"):
        party.first.do("call", kind="master", notation=notation)
    party.first.do("take-back", koan=party.screen.view()["asked"][1]["id"])
    party.master.do("build", notation="y3")
    party.master.do("mark", koan=party.master.view()["master"]["drafts"][0]["id"], stone="black")
    upload(elsewhere, download(Device(app).as_host(), f"{party.master.api}/archive"))
    before, after = party.screen.view(), Device(elsewhere.app, party.master.code).view()
    assert [koan["number"] for koan in (*after["koans"], *after["asked"])] == [1, 2, 5, 3]
    assert (after["koans"], after["asked"]) == (before["koans"], before["asked"])


def test_after_an_import_a_seat_with_private_guesses_waits_for_the_master_to_free_it(app, elsewhere):
    party = Party.at(app, mode="async")
    party.master.do("enlighten", guess=party.guess("some piece is red"))
    [note] = upload(elsewhere, download(party.master, f"{party.master.api}/archive")).json["notes"]
    assert "Change phone" in note
    elsewhere.code, elsewhere.role, solver = party.master.code, "master", party.first.view()["seat"]["id"]
    for asked in ({"name": "Student 1"}, {"player": solver}):
        assert Device(elsewhere.app).post(f"{elsewhere.api}/join", asked).status_code == 409
    assert Device(elsewhere.app).join(elsewhere.code, "Student 2").view()["seat"]["rule"] is None
    elsewhere.do("free-seat", player=solver)
    student = Device(elsewhere.app).join(elsewhere.code, "Student 1")
    assert student.view()["seat"]["rule"] is None
    elsewhere.do("vouch", player=solver)
    assert student.view()["seat"]["rule"]["text"] == RULE


def test_a_new_kind_of_event_is_in_no_journal_and_no_secret_rounds_archive():
    class Hinted(events.Event):
        hint: str

    play = Play().opened()
    before = play.public()
    play.history = play.history.then([hinted := Hinted("red matters")])
    entries = [Entry(step, "", "master") for step in play.history.steps]
    assert play.public() == before
    assert "red matters" not in str(secrets.shareable(entries, play.history, known=()))
    assert secrets.shareable(entries, play.history, known=[play.round.id])[-1].step.events == (hinted,)


def test_a_lesson_is_whole_for_its_teacher_and_without_its_rules_for_the_host(app, store, elsewhere):
    teacher = Teacher(app).make()
    pupil = teacher.admit("Zoë Müller")
    teacher.start(1)
    win(pupil, "it has a red piece")
    teacher.do("pause")
    hosts = download(Device(app).as_host(), f"{teacher.api}/archive")
    assert [colour for colour in ("red", "yellow", "blue") if f"{colour} piece" in text_of(hosts)] == []

    upload(elsewhere, download(teacher, f"{teacher.api}/archive"))
    assert store_of(elsewhere).lessons.get(teacher.code) == store.lessons.get(teacher.code)
    assert all(kept(store_of(elsewhere), each.code) == kept(store, each.code) for each in store.tables())
    moved = Teacher(elsewhere.app, teacher.code)
    moved.token = elsewhere.token
    moved.do("resume")
    win(moved.admit("José Cruz"), "it has a yellow piece")

    [copy] = upload(elsewhere, hosts).json["lessons"]
    moved.code = copy["code"]
    assert (copy["code"] != teacher.code, moved.desk["rules"], len(store_of(elsewhere).tables())) == (True, [], 4)
    assert moved.admit("José Cruz").view()["lesson"] == copy["code"]


def test_what_is_here_already_is_passed_over_and_what_differs_is_added_beside_it(party, store, elsewhere):
    code, archive = party.master.code, download(party.master, f"{party.master.api}/archive")
    upload(elsewhere, archive)
    assert upload(elsewhere, archive).json["notes"] == [f"Café ({code}) is here already, and was left as it is."]
    before = kept(store_of(elsewhere), code)
    party.master.do("cancel-call", call=party.master.view()["call"]["id"])
    [added] = upload(elsewhere, download(party.master, f"{party.master.api}/archive")).json["tables"]
    assert (kept(store_of(elsewhere), code), store_of(elsewhere).entries(added["code"])) == (
        before,
        store.entries(code),
    )


@pytest.mark.parametrize("slash", ["/", "\\"])
def test_an_archive_that_was_unzipped_and_zipped_again_is_the_same(party, store, elsewhere, slash):
    files = unzipped(download(party.master, f"{party.master.api}/archive"))
    again = {"__MACOSX/Café/._archive.json": b"\0", **{f"Café/{name}": content for name, content in files.items()}}
    upload(elsewhere, zipped({name.replace("/", slash): content for name, content in again.items()}))
    assert kept(store_of(elsewhere), party.master.code) == kept(store, party.master.code)


def test_a_damaged_or_oversized_archive_is_refused_whole_with_the_reason(party, app, elsewhere, monkeypatch):
    Device(app).open(name="A sound table")
    whole = download(party.master.as_host(), "/api/host/archive")
    files, log = unzipped(whole), f"tables/{party.master.code}.json"
    photo = next(name for name in files if name.endswith(".jpg"))

    def edited(path, change):
        change(data := json.loads(files[path]))
        return zipped({**files, path: json.dumps(data)})

    bomb = zipped({**files, log: b" " * (format.MAX_LOG_BYTES + 1)})
    stated = struct.pack("<I", format.MAX_LOG_BYTES + 1)
    spoiled = [
        (b"", "not a Zendo Companion archive"),
        (b"Name,Table\n", "not a Zendo Companion archive"),
        (zipped({"word/document.xml": "x"}), "not a Zendo Companion archive"),
        (whole[:-30], "cut short"),
        (whole.replace(b"JFIF", b"JFIG", 1), "fails its checksum"),
        (zipped({name: content for name, content in files.items() if name != photo}), f"{photo} is missing"),
        (zipped({**files, photo: b"<svg onload=alert(1)>"}), f"{photo} cannot be read"),
        (zipped(files, zipfile.ZIP_BZIP2), "unusual compression"),
        (zipped({**files, log: "[" * 100_000}), "cannot be read"),
        (edited("archive.json", lambda it: it.update(version=2)), "later Zendo Companion"),
        (edited("archive.json", lambda it: it["tables"].append("../../x")), "archive.json cannot be read"),
        (edited(log, lambda it: it["steps"].pop(3)), "cannot be read"),
        (edited(log, lambda it: it["players"].clear()), "cannot be read"),
        (edited(log, lambda it: it.update(name="\ud800")), "cannot be read"),
        (edited(log, lambda it: it["steps"][2].update(events=[{"event": "New"}])), "from a later release"),
        (edited(log, lambda it: it["steps"][0]["events"].append({"event": "LessonJoined", "lesson": "X"})), "disagree"),
        (bomb, "too large: it has 48 MB"),
        (bomb.replace(stated, struct.pack("<I", 1000)), "fails its checksum"),
        (bomb.replace(stated, struct.pack("<I", 2**31 + 1)), "unpacks to more than 2,048 MB"),
        (zipped({**files, log: "[" + "{}," * 6_000_000 + "{}]"}), "than can be held in memory"),
    ]
    for archive, reason in spoiled:
        response = upload(elsewhere, archive)
        assert (response.status_code, reason in response.json["error"]) == (400, True), (reason, response.json)
    for limit, most, reason in (
        ("MAX_BYTES", 99, "the most is"),
        ("MAX_FILES", 1, "1 files"),
        ("MAX_STEPS", 5, "5 steps"),
    ):
        with monkeypatch.context() as small:
            small.setattr(format, limit, most)
            assert reason in upload(elsewhere, whole).json["error"]
            assert party.master.get("/api/host/archive").status_code == 400
    with pytest.raises(ArchiveError, match="this server keeps 1"):
        import_archive(store_of(elsewhere), io.BytesIO(whole), most_tables=1)
    [[pages]] = store_of(elsewhere).database.read("PRAGMA page_count")
    store_of(elsewhere).database.read(f"PRAGMA max_page_count = {pages + 1}")
    assert upload(elsewhere, whole).status_code == 507
    assert store_of(elsewhere).tables() == []


def test_no_flipped_bit_is_imported(party, store, tmp_path):
    whole, rng, refused = download(party.master, f"{party.master.api}/archive"), random.Random(1), 0
    with closing(Store(tmp_path / "other")) as other:
        for _ in range(150):
            spoiled = bytearray(whole)
            spoiled[rng.choice([rng.randrange(len(whole)), -rng.randrange(1, 400)])] ^= 1 << rng.randrange(8)
            try:
                import_archive(other, io.BytesIO(spoiled), Limits().tables)
            except ArchiveError:
                refused += 1
        assert [kept(other, each.code) for each in other.tables()] == [kept(store, party.master.code)]
    assert refused > 75


def test_the_command_exports_beside_a_running_server_and_imports(party, store, tmp_path):
    def zendo(*words, data=store.folder):
        return CliRunner().invoke(main, ["archive", *map(str, words), "--data", str(data)])

    code, key, file = party.master.code, party.master.view()["master"]["key"], tmp_path / "my games.zip"
    assert [each["code"] for each in json.loads(zendo("list", "--json").output)] == [code]
    assert "the rule of the round in play was left out" in zendo("export", file).output
    assert "yellow piece" not in text_of(file.read_bytes())
    for words, problem in (
        (["export", file], "add --force"),
        (["export", file, "--force", "--key", "2222"], "opens nothing"),
        (["export", file, "--force", "ZZZ"], "No table or lesson has the code ZZZ"),
        (["export", tmp_path / "missing" / "a.zip"], "Cannot use"),
        (["import", file], "The server is running"),
    ):
        assert ((result := zendo(*words)).exit_code, problem in result.output) == (1, True), result.output
    assert "No games are kept" in zendo("list", data=tmp_path / "other").output

    assert (
        zendo("export", file, code.lower(), "--force", "--key", key).output
        == f"Wrote 1 table and 0 lessons to {file}.\n"
    )
    [table] = json.loads(zendo("import", file, "--json", data=tmp_path / "other").output)["tables"]
    with closing(Store(tmp_path / "other")) as other:
        assert kept(other, code) == kept(store, code)
        assert other.secret.accepts(
            table["key"], "master", code, History.of(other.steps(code)).game.round.master.tenure
        )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "my games.zip", "other"]

"""The history, debriefs, hints and quizzes over HTTP: who sees which, and that none gives a secret away."""

import re

import pytest

from companion.game import events
from companion.game.table import Change
from companion.web.routes.history import PAGE
from tests.game.playing import reading
from tests.service.classroom.classes import Teacher
from tests.web.devices import Device, Party

PAGES = ("/debrief", "/quiz", "/quiz/answers", "/worksheet", "/worksheet/key")
#: Both mark the opening koans alike.
RULE, OTHER_RULE = "it has a red piece", "there is no blue piece"


def tell(app, code, *happened):
    app.services.tables.find(code).act("host", None, lambda now: Change(happened))


def round_id(party):
    return party.master.view()["round"]["id"]


def everything(device, code):
    """All that the history shows of a table, with what differs between any two tables taken out."""
    searches = (f"/t/{code}/history?q={word}" for word in ("", "has", "there", "piece", "least", "zebra"))
    pages = (f"/t/{code}/rounds/1{page}" for page in ("", "?step=2", *PAGES))
    replies = (device.get(path) for path in (*searches, *pages))
    return [(reply.status_code, re.sub(f"{code}|[0-9a-f]{{16}}", "", reply.text)) for reply in replies]


@pytest.mark.parametrize("secrecy", ["live", "asynchronous", "withheld"])
def test_the_pages_of_a_secret_round_are_the_same_whatever_its_rule(app, secrecy):
    host, seen = Device(app).as_host(), []
    for rule in (RULE, OTHER_RULE):
        party = Party.at(app, rule, mode="async" if secrecy == "asynchronous" else "free")
        if secrecy == "withheld":
            tell(app, party.master.code, events.RoundPlanned(round_id(party), "first"))
        if secrecy != "live":
            party.first.do("guess", text=rule)
            [guess] = app.services.tables.find(party.master.code).snapshot.game.round.guesses
            party.master.do("enlighten", guess=guess)
        seen.append(everything(host, party.master.code))
    assert seen[0] == seen[1]
    assert [status for status, _ in seen[0]] == [200] * 8 + [409] * 5
    assert "red piece" not in host.get("/history").text


def test_a_released_rule_appears_everywhere(app):
    party = Party.at(app)
    code = party.master.code
    party.master.do("intervention", choice="resign")
    tell(app, code, events.RoundPlanned(round_id(party), "first"))
    assert "when the teacher releases the rule" in party.first.get(f"/t/{code}/rounds/1/debrief").text
    tell(app, code, events.RuleReleased(round_id(party)))
    for path in ("/history", f"/t/{code}/rounds/1", f"/t/{code}/rounds/1/debrief"):
        assert RULE in party.first.get(path).text


def test_a_device_lists_only_its_own_tables_and_the_host_lists_all(app):
    ours, theirs = Party.at(app, name="Ours"), Party.at(app, name="Theirs")

    def listed(device, query=""):
        return re.findall(r">(\w+), round 1<", device.get(f"/history?q={query}").text)

    assert listed(ours.first) == listed(ours.master) == ["Ours"]
    assert listed(Device(app)) == listed(ours.first, theirs.master.code) == []
    assert listed(Device(app).as_host()) == ["Theirs", "Ours"]
    assert Device(app).get("/t/AAAAAA/history").status_code == 404


def test_a_teacher_finds_the_lessons_rounds_but_not_their_rule(app):
    teacher, _ = Teacher(app).make(), Party.at(app)
    teacher.start(1)
    assert teacher.post("/api/host/sign-out").status_code == 200
    page = teacher.get("/history").text
    assert page.count(", round 1<") == 2
    assert "red piece" not in page


def test_many_rounds_come_in_pages(app):
    master = Device(app).open(mode="aid")
    for _ in range(PAGE + 1):
        master.do("next-round", round=master.view()["round"]["id"])
    first, second = (master.get(f"/history?page={page}").text for page in (1, 2))
    assert [first.count(", round "), "Older" in first] == [PAGE, True]
    assert re.findall(r", round (\d+)<", second) == ["2", "1"]
    assert master.get(f"/t/{master.code}/rounds/1/debrief").status_code == 200


def test_a_damaged_log_does_not_hide_the_other_tables(app, store):
    master = Device(app).open(name="Whole")
    with store.database.writing() as connection:
        connection.execute("INSERT INTO tables (code, name, opened_at) VALUES ('BROKEN', 'Broken', '')")
        columns = "table_code, number, made_at, role, undoable, events"
        connection.execute(f"INSERT INTO steps ({columns}) VALUES ('BROKEN', 1, '', 'master', 0, '[')")
    page = master.as_host().get("/history").text
    assert "The log of Broken (BROKEN) is damaged" in page
    assert "Whole, round 1" in page


def test_an_earlier_rounds_pictures_stay_and_a_doubtful_drawing_waits_for_the_end(app, reader):
    party = Party.at(app, mode="free")
    reader.will_see(reading("r2", "r3"))
    party.master.send_picture()
    koan = party.master.current["id"]
    base = f"{party.master.api}/rounds/1/koans/{koan}"

    def statuses():
        return [party.screen.get(f"{base}/{kind}").status_code for kind in ("photo", "drawing")]

    assert statuses() == [404, 404]
    party.master.do("mark", koan=koan, stone="white")
    assert statuses() == [200, 404]
    party.master.do("intervention", choice="resign")
    party.master.do("next-round", round=round_id(party), master=party.first.view()["seat"]["id"])
    assert statuses() == [200, 200]


def test_names_and_searches_stay_text(app):
    party = Party.at(app, name="<i>Ours")
    party.master.do("intervention", choice="resign")
    for path in ('history?q="><i>ours', *(f"rounds/1{page}?questions=1" for page in ("", *PAGES))):
        page = party.first.get(f"/t/{party.master.code}/{path}").text
        assert "&lt;i&gt;Ours" in page
        assert "<i>" not in page


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("rounds/1?step=99", 200),
        ("rounds/1?step=-1", 200),
        ("rounds/1?step=x", 200),
        ("rounds/0", 404),
        ("rounds/2/debrief", 404),
        ("rounds/1/quiz?questions=0", 400),
        ("rounds/1/worksheet?version=many", 400),
        ("history?page=" + "9" * 30, 200),
        ("history?q=" + "a" * 201, 400),
    ],
)
def test_odd_addresses(app, path, status):
    party = Party.at(app)
    party.master.do("intervention", choice="resign")
    assert party.first.get(f"/t/{party.master.code}/{path}").status_code == status


def test_the_answer_key_scores_full_marks_and_the_questions_do_not_hold_it(app):
    party = Party.at(app)
    party.master.do("intervention", choice="resign")

    def page(path, **more):
        return party.first.get(f"/t/{party.master.code}/rounds/1/{path}", query_string={"questions": 3, **more}).text

    key = re.findall(r"</span> (White|Black)\.</b>", page("worksheet/key"))
    assert "3 of 3 right" in page("quiz/answers", **{f"a{n}": stone.lower() for n, stone in enumerate(key, 1)})
    assert "1 of 3 right" in page("quiz/answers", a1=key[0].lower(), a2="purple")
    assert RULE not in page("quiz") + page("worksheet")


def test_a_graph_table_is_told_of_in_its_own_words(app):
    master = Device(app).open(mode="aid", graphs=True)
    master.do("rule", text="a circle points at a square")
    for notation, stone in (("c1>s2", "white"), ("s1>c2", "black"), ("c1>t2", "black")):
        master.mark(notation, stone)
    assert "most instructive graph" in master.get(f"{master.api}/master/hints").json["html"]
    master.do("intervention", choice="resign")
    for path in ("", *PAGES):
        page = master.get(f"/t/{master.code}/rounds/1{path}?questions=2")
        words = re.sub(r"<[^>]*>", " ", page.text.split("How this is worked out")[0])
        assert (page.status_code, re.findall(r"(?i)\b(?:koan|white|black)", words)) == (200, [])


def test_a_round_of_photos_has_every_page(app):
    master = Device(app).open(mode="aid", pyramids=False)
    master.do("rule", text="it is shiny")
    for stone in ("white", "black", "black", "white"):
        master.send_picture()
        master.do("mark", koan=master.current["id"], stone=stone)
    assert master.get(f"{master.api}/master/hints").json["left"] is None
    master.do("intervention", choice="resign")
    replay, debrief, *quizzes = (master.get(f"/t/{master.code}/rounds/1{path}").text for path in ("", *PAGES))
    assert "2 white and 2 black" in debrief
    assert [page.count('class="photo"') for page in (replay, *quizzes)] == [2, 4, 2, 4, 2]


def test_hints_are_the_masters_alone_and_asking_shows_nobody_anything(app):
    party = Party.at(app)
    before, address = party.first.view(), f"{party.master.api}/master/hints"
    for device in (party.first, party.screen, Device(app).as_host()):
        assert (device.get(address).status_code, device.post(f"{address}/add").status_code) == (403, 403)
    hints = party.master.get(address).json
    assert {"reading": "There is at least one red piece.", "right": True}.items() <= hints["beliefs"][0].items()
    assert "probably believe" not in party.master.get(f"/t/{party.master.code}/master").text
    party.master.do("hints/add")
    party.master.do("hints/add")
    assert party.first.view() == before
    assert len(party.master.view()["master"]["drafts"]) == 1

    planned = party.master.current
    assert (planned["notation"], planned["verdict"]) == (hints["koan"]["notation"], hints["koan"]["stone"])
    party.master.do("mark", koan=planned["id"], stone=planned["verdict"])
    after = party.first.view()
    assert (after["koans"][-1]["purpose"], after["round"]["builder"]) == ("extra", before["round"]["builder"])


def test_all_the_koans_of_a_hint_wait_their_turn(app):
    master = Party.at(app).master
    koans = master.get(f"{master.api}/master/hints").json["koans"]
    master.do("hints/add?all")
    for each in koans:
        assert (master.current["notation"], master.current["verdict"]) == (each["notation"], each["stone"])
        master.do("mark", koan=master.current["id"], stone=each["stone"])
    assert len(koans) > 1 and not master.view()["master"]["drafts"]


def test_hints_wait_for_the_opening_koans_and_for_a_call_to_be_answered(app):
    master = Device(app).open()
    assert "Hints begin once" in master.get(f"{master.api}/master/hints").json["error"]
    party = Party.at(app)
    party.first.do("call", kind="master")
    assert "Answer the call" in party.master.attempt("hints/add").json["error"]

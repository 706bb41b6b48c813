import io
import json
import re
import time

import pytest
from jinja2.utils import htmlsafe_json_dumps

from companion.teaching.lessons.erasing import ERASED_WORDS
from companion.teaching.report import Sheet
from companion.web.glossary import linked_words
from tests.service.classroom.classes import RULES, Teacher, bytes_kept, download, go_on, rows_of, win, words_of
from tests.teaching.test_archive import text_of
from tests.web.devices import Device


@pytest.fixture
def teacher(app):
    return Teacher(app).make()


def test_a_roster_fills_the_tables_evenly_in_order_and_tells_namesakes_apart(app):
    teacher = Teacher(app).make(roster=["Ada", "Bo", "ada", "Di", "Ed", "Flo", "Gus"], tables=2, team_size=3)
    assert teacher.seating == [["Ada & Bo & ada (2)", "Di"], ["Ed & Flo & Gus"]]
    teacher.do("enrol", roster="Name,Table,Team\nHal,2,owls\nIda,,owls\nJo,,")
    assert teacher.seating == [["Ada & Bo & ada (2)", "Di", "Jo"], ["Ed & Flo & Gus", "Hal & Ida"]]


def test_a_file_is_read_back_before_anything_is_saved(app):
    file = (io.BytesIO("Class 8B\nName;Vorname\nMüller;Zoë\n".encode("cp1252")), "8b.csv")
    reply = Device(app).as_host().post("/api/lessons/roster", data={"roster": file}).json
    accents, title = reply["notes"]
    assert (reply["text"], title) == ("Name\nZoë Müller\n", "Line 1, “Class 8B”, was left out (a title).")
    assert "If a name looks wrong" in accents


def test_the_teachers_ticks_overrule_the_likely_ones_and_are_not_guessed_at_again(app):
    host, text = Device(app).as_host(), "Ada,Ward,Owls\nTotal,Eclipse,Bats\nBo,Chen,Owls\nMs,Jones,Staff"
    unclear = host.post("/api/lessons/roster", {"roster": text})
    assert (unclear.status_code, unclear.json["columns"]) == (400, [None] * 3)
    assert [row["ticked"] for row in unclear.json["rows"]] == [True, False, True, True]
    ticked = host.post("/api/lessons/roster", {"roster": text, "columns": "given,family,team", "unticked": "3"}).json
    teacher = Teacher(app).make(pupils=ticked["pupils"], tables=1)
    assert teacher.seating == [["Ada Ward & Bo Chen", "Total Eclipse"]]
    for wrong in ({"columns": "age"}, {"unticked": "4"}):
        assert host.post("/api/lessons/roster", {"roster": text, **wrong}).status_code == 400


@pytest.mark.parametrize(
    ("asked", "problem"),
    [
        ({"rules": ["two smalls"]}, "“two smalls” cannot be played. Exactly"),
        ({"rules": ["there is a purple piece"]}, "cannot be played"),
        ({"rules": []}, "at least one rule"),
        ({"rules": RULES * 11}, "at most 20 rules"),
        ({"plan": "another"}, "Choose the plan"),
        ({"tables": 21}, "from 1 to 20 tables"),
        ({"mode": "async"}, "turns or free"),
        ({"team_size": 0}, "from 1 to 10 pupils"),
        ({"roster": "Name,Table\nAda,3", "tables": 2}, "puts Ada at table 3"),
        ({"format": "pupils", "roster": ["Ada"]}, "needs a master and a student"),
        ({"pyramids": False}, "let pupils be masters"),
    ],
)
def test_a_lesson_that_could_not_be_played_is_not_made(app, store, asked, problem):
    response = Device(app).as_host().post("/api/lessons", {"name": "8B", "rules": RULES[:1], **asked})
    assert (response.status_code, problem in response.json["error"]) == (400, True), response.text
    assert (store.lessons.codes(), store.tables()) == ([], [])


def test_a_request_that_is_sent_twice_counts_once(teacher, store):
    for _ in range(2):
        teacher.post("/api/lessons", {"name": "8C", "rules": RULES[:1]}, key="made")
        teacher.post(f"{teacher.api}/enrol", {"roster": "Ada"}, key="added")
    assert (len(store.lessons.codes()), len(teacher.desk["pupils"])) == (2, 5)


def test_only_the_teacher_steers_and_the_key_brings_in_another_device(teacher, app):
    pupil, host, other = teacher.admit("Zoë Müller"), Device(app).as_host(), Device(app)
    pages = [
        f"/lessons/{teacher.code}/{page}"
        for page in ("desk", "sheet", "results", "run", "class", "quizzes", "pupils/any")
    ]
    for device in (pupil, host):
        for path in (teacher.api, f"{teacher.api}/desk", f"{teacher.api}/parts", *pages):
            assert device.get(path).status_code == 403
        assert device.post(f"{teacher.api}/release").status_code == 403
        assert "The teacher’s key" in device.get(f"/lessons/{teacher.code}").text
    assert pupil.get("/lessons/plans/first-game").status_code == pupil.post("/api/lessons").status_code == 403
    assert pupil.post(f"{teacher.api}/erase").status_code == pupil.post(f"{teacher.api}/take-over").status_code == 403
    assert "Year Eight" not in pupil.get("/lessons").text
    assert other.post(f"{teacher.api}/recover", {"key": "2222"}).status_code == 403
    other.post(f"{teacher.api}/recover", {"key": teacher.desk["lesson"]["key"].lower()})
    assert other.get(f"{teacher.api}/desk").json == teacher.desk


def test_the_host_takes_over_with_play_going_on_and_is_not_shown_the_rule_in_it(teacher, app):
    teacher.admit("Zoë Müller")
    teacher.start(1, table=1)
    host = Teacher(app, teacher.code).as_host()
    host.do("take-over")
    assert host.board["tables"][0]["state"] == "moving"

    def shown_to(device):
        texts = (device.get(f"/lessons/{host.code}/desk").text, text_of(download(device, f"{host.api}/archive")))
        return ["a red piece" in each for each in texts], bool(device.desk["lesson"]["key"])

    assert (shown_to(host), shown_to(teacher)) == (([False, False], False), ([True, True], True))
    host.do("end")
    assert shown_to(host) == ([True, True], True)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Ольга Ким", "cp1251"), ("王小明", "gbk"), ("Ayşe Doğan", "cp1254"), ("Zoë", "mac_roman")]
)
def test_the_teacher_chooses_how_an_old_files_names_are_spelt(app, name, encoding):
    host = Device(app).as_host()

    def preview(**chosen):
        file = (io.BytesIO(f"Name\n{name}\n".encode(encoding)), "8b.csv")
        return host.post("/api/lessons/roster", data={"roster": file, **chosen})

    [right] = [each for each, words in preview().json["spellings"] if words == name.replace(" ", ", ")]
    reply = preview(encoding=right).json
    assert (reply["pupils"][0]["name"], reply["spellings"][0][0]) == (name, right)
    assert preview(encoding="zlib").status_code == 400


def test_a_device_holds_one_seat_and_cannot_look_in_at_another_table(teacher, app):
    pupil, [first, second] = teacher.admit("Zoë Müller"), teacher.desk["tables"]
    assert Device(app).post(f"{teacher.api}/join", {"seat": first["seats"][0]["id"]}).status_code == 409
    pupil.do("leave")
    assert pupil.post(f"{teacher.api}/join", {"seat": second["seats"][0]["id"]}).status_code == 409
    assert pupil.post(f"/api/tables/{second['code']}/join", {"name": "José Cruz"}).status_code == 409
    assert second["code"] not in pupil.get(f"/l/{teacher.code}").text + pupil.get(f"{teacher.api}/seats").text
    assert pupil.post(f"{teacher.api}/join", {"seat": first["seats"][0]["id"]}).json == {"table": first["code"]}
    assert pupil.get(f"/join?code={teacher.code.lower()}").location == f"/l/{teacher.code}"

    teacher.do("free-seats", seat=first["seats"][0]["id"])
    assert pupil.get(f"{pupil.api}/student").status_code == 403
    assert teacher.admit("Zoë Müller").view()["seat"]["id"] == first["seats"][0]["id"]


def test_a_pupil_who_is_not_listed_waits_until_the_teacher_lets_them_in(teacher, app, store):
    late, joker = Device(app), Device(app)
    assert late.post(f"{teacher.api}/join", {"name": "sam lee"}).status_code == 409
    for device, name in ((late, "Ada"), (late, "Ada"), (joker, "Rude Word")):
        response = device.post(f"{teacher.api}/join", {"name": name})
        assert (response.status_code, response.json) == (202, {"table": None})
    ada, rude = teacher.desk["newcomers"]
    board, own = (teacher.get(f"/lessons/{teacher.code}{page}").text for page in ("", "/run"))
    assert ("2 waiting to be let in" in board, "Rude" in board, "Let in Rude Word" in own) == (True, False, True)
    assert late.post(f"{teacher.api}/let-in", {"newcomer": ada["id"]}).status_code == 403
    teacher.do("let-in", newcomer=ada["id"])
    teacher.do("turn-away", newcomer=rude["id"])
    assert teacher.seating == [["Zoë Müller", "Sam Lee", "Ada"], ["José Cruz", "Sam Lee (2)"]]
    assert late.get(f"/l/{teacher.code}").location == f"/t/{teacher.desk['tables'][0]['code']}"
    assert "did not let you in" in joker.get(f"/l/{teacher.code}").text
    assert (teacher.desk["newcomers"], b"Rude" in bytes_kept(store)) == ([], False)


def test_with_no_roster_pupils_seat_themselves(app):
    teacher = Teacher(app).make(roster=[])
    assert [Device(app).post(f"{teacher.api}/join", {"name": name}).status_code for name in "AB"] == [200, 200]


def test_the_next_rule_is_offered_only_where_it_would_be_given(app):
    for self_paced, waiting in ((False, "Wait for the teacher"), (True, "That was the last rule")):
        teacher = Teacher(app).make(
            plan=None, rules=RULES[:1] if self_paced else RULES, self_paced=self_paced, tables=1
        )
        pupil = teacher.admit("Zoë Müller")
        teacher.start(1)
        teacher.do("end")
        page = pupil.get(f"/t/{pupil.code}/student").text
        assert ("Next rule" in page, waiting in page) == (False, True)
    teacher.do("add-rules", rules=RULES[1])
    assert ("Next rule" in pupil.get(f"/t/{pupil.code}/student").text, go_on(pupil).status_code) == (True, 200)


def test_the_teachers_page_has_the_step_the_words_the_clock_and_who_is_stuck(app, make_app, monkeypatch):
    def set_time(clock):
        for module in ("service.classroom.lessons", "service.classroom.teacher", "web.routes.lessons.views"):
            monkeypatch.setattr(f"companion.{module}.utc_now", lambda: f"2030-01-02T{clock}+00:00")

    def page():
        return words_of(teacher.get(f"/lessons/{teacher.code}/run").text)

    teacher = Teacher(app).make(plan="first-game", rules=[], tables=1)
    pupil = teacher.admit("Zoë Müller")
    teacher.register()
    assert re.search("0:00 of 45 min Start the clock Step 1 of 6.*I have a secret rule.*Nobody needs you", page(), re.S)
    set_time("09:00:00")
    teacher.do("step", step=1)
    set_time("09:08:00")
    assert "1 min over" in page()
    teacher.do("step", step=2)
    teacher.start(1)
    for _ in range(10):
        pupil.do("call", kind="master", notation="r1")
        pupil.answered()
    set_time("09:10:30")
    assert "Table 1 is stuck. The last 10 koans were all black." in page()
    teacher.do("pause")
    teacher.app = make_app()
    set_time("11:00:00")
    teacher.do("resume")
    set_time("11:00:15")
    assert re.search(
        r"10:45 of 45 min Step 2 of 6 · 5 min · 3 min left .*Choose the quiz nearly every time", page(), re.S
    )
    assert teacher.attempt("step", step=7).status_code == 400
    assert "Choose the quiz" not in teacher.get(f"/lessons/{teacher.code}").text


def test_a_lessons_table_bears_its_class_and_the_host_is_warned(teacher):
    teacher.start(1, table=1)
    teacher.do("rename", name="Owls")
    code = teacher.desk["tables"][0]["code"]
    for page in ("/history", "/history?q=owls", f"/t/{code}/history", f"/t/{code}/rounds/1", "/host", f"/host/{code}"):
        assert "Owls · Table 1" in teacher.get(page).text
    assert teacher.get("/host").text.count("This table is part of a lesson of Owls") == 2


def test_pupils_move_between_tables_and_teams(teacher):
    pupil, zoe = teacher.admit("Sam Lee"), teacher.pupil_id("Zoë Müller")
    teacher.do("add-table")
    teacher.do("move-pupil", pupil=zoe, to=3)
    assert teacher.seating == [["Sam Lee"], ["José Cruz", "Sam Lee (2)"], ["Zoë Müller"]]
    teacher.do("move-pupil", pupil=zoe, to=pupil.view()["seat"]["id"])
    assert [player["name"] for player in pupil.view()["players"]] == ["Sam L & Zoë M"]
    teacher.do("move-pupil", pupil=zoe, to=1)
    assert [player["name"] for player in pupil.view()["players"]] == ["Sam L", "Zoë M"]


def test_tables_play_their_own_colours_at_their_own_pace(teacher):
    first, second = teacher.admit("Zoë Müller"), teacher.admit("José Cruz")
    assert first.attempt("call", kind="master", notation="r1").status_code == 409
    teacher.start(1)
    assert go_on(first).status_code == 409
    win(first, "there is a red piece")
    win(second, "there is a yellow piece")
    ended = first.view()["round"]["id"]
    for _ in range(2):
        assert first.post(f"{first.api}/lesson/next", {"round": ended}).status_code == 200
    begun = first.answered()["round"]["id"]
    assert [table["rule"] for table in teacher.board["tables"]] == [2, 1]
    assert teacher.attempt("remove-rule", rule=teacher.rule_id(2)).status_code == 409

    teacher.start(2)
    assert (first.view()["round"]["id"], second.view()["round"]["number"]) == (begun, 2)
    win(first, "there is a large blue piece")
    assert "last rule" in go_on(first).json["error"]
    teacher.do("add-rules", rules="There is a flat piece.\nThere is a weird piece.")
    teacher.do("remove-rule", rule=teacher.rule_id(3))
    assert go_on(first).status_code == 200
    first.answered()
    win(first, "there is a weird piece")


def test_a_rule_is_nowhere_until_it_is_released(app):
    teacher = Teacher(app).make(rules=["There is a weird piece"], self_paced=False)
    pupil, lesson = teacher.admit("Zoë Müller"), f"/lessons/{teacher.code}"
    teacher.start(1)
    win(pupil, "at least one piece is weird")
    assert go_on(pupil).status_code == 409

    def telling():
        table = f"/t/{pupil.code}"
        shown = [f"{table}/history", f"{table}/rounds/1", f"{table}/report?brief", f"{pupil.api}/rounds.csv"]
        projected = [f"{lesson}/results", f"{lesson}/report?brief", f"{teacher.api}/guesses.csv"]
        texts = {path: download(pupil, path) for path in shown} | {path: download(teacher, path) for path in projected}
        return [b"is a weird piece" in text or b"piece is weird" in text for text in texts.values()]

    assert not any(telling())
    assert pupil.view()["round"]["rule"] is None
    teacher.do("release", rule=teacher.rule_id(1))
    assert all(telling())
    assert pupil.view()["round"]["rule"]["text"] == "There is a weird piece"
    other = Device(app, teacher.desk["tables"][1]["code"])
    assert other.view()["round"]["rule"] is None
    board = teacher.get(lesson).text + json.dumps(teacher.board, ensure_ascii=False)
    # The glossary's words are on the page whatever the rule is.
    board = board.replace(htmlsafe_json_dumps(linked_words(graphs=False), sort_keys=True), "")
    assert '<img src="data:image/svg+xml' in board
    assert [word for word in ("weird", "Zoë", pupil.code, teacher.desk["lesson"]["key"]) if word in board] == []


def test_the_board_says_which_table_has_gone_quiet(teacher, monkeypatch):
    busy = teacher.admit("Zoë Müller")
    teacher.do("add-table")
    quiet, start_s = teacher.admit("José Cruz"), time.monotonic()
    monkeypatch.setattr("companion.service.classroom.idle_clock.monotonic", lambda: start_s)
    teacher.start(1)
    start_s += 7.5 * 60
    quiet.do("build", notation="r1")
    busy.do("call", kind="master", notation="r1")
    assert [(table["state"], table["reasons"]) for table in teacher.board["tables"]] == [
        ("moving", []),
        ("stuck", ["Nothing has happened for 7 minutes."]),
        ("waiting", []),
    ]
    teacher.do("pause")
    teacher.do("resume")
    assert [table["state"] for table in teacher.board["tables"]] == ["moving", "moving", "waiting"]


def test_a_lesson_pauses_and_resumes_after_a_restart_with_a_sheet(app, make_app):
    teacher = Teacher(app).make(plan="confirmation-bias", rules=[], mode="turns")
    pupil = teacher.admit("Zoë Müller")
    teacher.start(1)
    pupil.do("call", kind="mondo", notation="g3/y2, flat b1")
    pupil.vote("white")
    teacher.do("pause")
    assert "paused" in pupil.attempt("guess", text="there is a stack").json["error"]
    assert teacher.attempt("start", rule=teacher.rule_id(2)).status_code == 409

    teacher.app = make_app()
    sheet = teacher.get(f"/lessons/{teacher.code}/sheet").text
    for expected in ("Koan 2: black", "Koan 3: white", "large green", "Zoë M has 1", "Table 2"):
        assert expected in sheet
    teacher.do("free-seats")
    teacher.do("resume")
    again = teacher.admit("Zoë Müller")
    win(again, "there are at least 2 pieces")


def test_pupils_take_turns_as_master_and_only_the_master_is_given_the_rule(app):
    teacher = Teacher(app).make(format="pupils", plan="first-game", rules=[])
    assert "have one of that table join" in teacher.attempt("start", rule=teacher.rule_id(1)).json["error"]
    first, second = teacher.admit("Zoë Müller"), teacher.admit("Sam Lee")
    teacher.register()
    teacher.start(1)
    assert [table["rule"] for table in teacher.board["tables"]] == [1, 0]
    assert teacher.attempt("move-pupil", pupil=teacher.pupil_id("Zoë Müller"), to=2).status_code == 409

    teacher.do("free-seats", seat=first.view()["seat"]["id"])
    assert first.get(f"{first.api}/master").status_code == second.get(f"{second.api}/master").status_code == 403
    master = teacher.admit("Zoë Müller")
    teacher.do("hand-rule", seat=master.view()["seat"]["id"])
    master.role = "master"
    view = master.view()["master"]
    assert (view["rule"]["text"], len(view["drafts"])) == ("There is at least one green piece.", 2)
    assert b"one green" not in download(master, f"/t/{master.code}/report")
    assert master.get(f"{master.api}/archive").status_code == 403

    teacher.start(2)
    assert second.get(f"{second.api}/master").json["master"]["rule"]["text"] == "At least one piece lies flat."


def test_the_whole_class_votes_by_hand_on_the_teachers_device(app):
    teacher = Teacher(app).make(format="class", tables=6)
    assert Device(app).post(f"{teacher.api}/join", {"name": "Ada"}).status_code == 409
    screen = Device(app, teacher.attempt("project").json["table"], "student")
    screen.token = teacher.token
    assert screen.answered()["round"]["phase"] == "play"
    screen.do("call", kind="mondo", notation="r2")
    screen.do("vote", call=screen.view()["call"]["id"], white=19, black=11)
    koan = screen.answered()["koans"][-1]
    assert (koan["stone"], koan["quiz"]["white"], koan["quiz"]["black"]) == ("white", 19, 11)
    assert b"19 of 30" in download(teacher, f"/lessons/{teacher.code}/report")
    [played], (whole, *pupils), votes = (
        rows_of(teacher, f"{teacher.api}/{it}.csv") for it in ("rounds", "players", "votes")
    )
    assert [(row["Votes"], row["Right votes"]) for row in (played, whole)] == [("30", "19")] * 2
    assert (whole["Player"], len(pupils), len(votes), sum(int(row["Right"]) for row in votes)) == (
        "The class",
        4,
        30,
        19,
    )


def test_a_lesson_can_be_of_graphs(app):
    teacher = Teacher(app).make(graphs=True, rules=["there is a circle"], tables=1)
    pupil = teacher.admit("Zoë Müller")
    teacher.start(1)
    count = len(koans := pupil.view()["koans"])
    last = f"{count} graphs|Graph {count}: {'true' if koans[-1]['stone'] == 'white' else 'false'}"
    for page in ("", "/sheet", "/report"):
        words = re.sub(
            r"(?s)<style>.*</style>|<[^>]*>", " ", download(teacher, f"/lessons/{teacher.code}{page}").decode()
        )
        assert (bool(re.search(last, words)), re.findall(r"(?i)koan|white|black", words)) == (
            True,
            [],
        )
    assert pupil.attempt("take-back", koan="none").json["error"].startswith("That graph of yours")
    win(pupil, "there is a circle")
    assert b"data:image/svg+xml" in download(teacher, f"/lessons/{teacher.code}/report")
    teacher.do("set-quiz", rule=teacher.rule_id(1), questions=2)
    texts = [download(pupil, f"/l/{teacher.code}/quiz?pupil={teacher.pupil_id('Zoë Müller')}")]
    teacher.do("open-answers", quiz=1)
    pages = [f"/lessons/{teacher.code}/{it}" for it in ("run", "quizzes", "class", "results", "export", "report")]
    pages += [f"/t/{pupil.code}/rounds/1{it}" for it in ("", "/debrief", "/quiz", "/worksheet", "/worksheet/key")]
    pages += [f"/l/{teacher.code}/quiz", *(f"{teacher.api}/{sheet}.csv" for sheet in Sheet)]
    for text in (*texts, *(download(teacher, page) for page in pages)):
        assert re.findall(r"(?i).{0,30}(?:koan|white|black|stone|pieces).{0,30}", words_of(text.decode())) == []


def test_erasing_leaves_no_trace_in_the_data_folder_or_its_backups(app, store, reader):
    roster = ["Zebedee Quill", "Ada", "Xanthe Okoro", "Bo", "Yusuf Brandt", "Cy"]
    teacher = Teacher(app).make(format="pupils", roster=roster, tables=1, team_size=2, rules=RULES[:1])
    master, team = teacher.admit("Zebedee Quill & Ada"), teacher.admit("Xanthe Okoro & Bo")
    teacher.register()
    teacher.start(1)
    master.role = "master"
    master.mark("r1", "white")
    master.mark("b1", "black")
    reader.will_see("g1")
    assert team.send_picture().status_code == 200
    team.do("call", kind="master", koan=team.view()["seat"]["bench"][0]["id"])
    master.do("mark", koan=master.current["id"], stone="black")
    assert b"JFIF" in bytes_kept(store)
    team.do("guess", text="it is what Xanthe likes", as_words=True)

    def gone_after(word, move, **body):
        store.backups.make()
        assert word in bytes_kept(store)
        teacher.do(move, **body)
        return word not in bytes_kept(store)

    assert gone_after(b"Zebedee", "rename-pupil", pupil=teacher.pupil_id("Zebedee Quill"), name="Zed")
    assert gone_after(b"Xanthe", "erase-pupil", pupil=teacher.pupil_id("Xanthe Okoro"))
    assert [(each["player"]["name"], each["text"]) for each in team.view()["guesses"]] == [("Bo", ERASED_WORDS)]
    assert (b"JFIF" in bytes_kept(store), team.view()["koans"][2]["photo"]) == (False, False)
    teacher.do("erase-pupil", pupil=teacher.pupil_id("Bo"))
    assert team.get(f"{team.api}/student").status_code == 403
    assert master.view()["guesses"][0]["player"]["name"] == "Erased pupil"
    assert gone_after(b"Year Eight", "rename", name="8B")
    assert gone_after(b"Yusuf", "erase")
    assert (store.tables(), store.lessons.codes(), teacher.get(teacher.api).status_code) == ([], [], 404)


@pytest.fixture
def pupils(app):
    """The teacher, and the master and a student of table 1, at its first rule."""
    teacher = Teacher(app).make(format="pupils")
    master, student = teacher.admit("Zoë Müller"), teacher.admit("Sam Lee")
    teacher.register()
    teacher.start(1)
    master.role = "master"
    return teacher, master, student


def test_erasing_a_pupil_takes_the_pictures_that_they_took_as_master(pupils, store, reader):
    teacher, master, student = pupils
    reader.will_see("r1")
    master.send_picture()
    master.do("mark", koan=master.current["id"], stone="white")
    assert b"JFIF" in bytes_kept(store)
    teacher.do("erase-pupil", pupil=teacher.pupil_id("Zoë Müller"))
    assert b"JFIF" not in bytes_kept(store)
    assert [(koan["photo"], koan["pieces"]) for koan in student.view()["koans"]] == [(False, "small red")]


def test_erasing_the_master_ends_a_round_that_nobody_could_take_over(pupils):
    teacher, master, student = pupils
    teacher.do("erase-pupil", pupil=teacher.pupil_id("Zoë Müller"))
    assert master.get(f"{master.api}/master").status_code == 403
    assert (student.view()["round"]["phase"], student.view()["round"]["rule"]) == ("over", None)
    assert go_on(student).status_code == 200
    assert [player["name"] for player in student.view()["players"]] == ["Sam L"]


def test_a_pupil_who_is_master_cannot_seat_a_name_that_the_teacher_could_not_erase(pupils):
    _, master, student = pupils
    for response in (master.attempt("add-player", name="Ada"), master.post(f"{master.api}/join", {"name": "Ada"})):
        assert (response.status_code, "part of a lesson" in response.text) == (409, True)
    master.do("remove-player", player=student.view()["seat"]["id"])
    master.do("add-player", name="Sam L")
    assert [player["name"] for player in master.view()["players"]] == ["Zoë M", "Sam L"]


def test_each_of_the_teachers_pages_opens_and_a_class_can_be_used_again(app):
    teacher = Teacher(app).make(team_size=2, name="<b>8B</b>")
    lesson = f"/lessons/{teacher.code}"
    pages = ["/lessons", "/lessons/plans/first-game", "/host/archive", f"/l/{teacher.code}", lesson]
    for page in (
        *pages,
        *(f"{lesson}/{name}" for name in ("desk", "results", "sheet", "export", "report", "run", "class", "quizzes")),
    ):
        assert b"<b>8B" not in download(teacher, page)
    offered = re.search(r'<textarea id="roster"[^>]*>([^<]*)', teacher.get(f"/lessons/new?like={teacher.code}").text)[1]
    assert Teacher(app).make(roster=offered).seating == teacher.seating


def test_a_table_that_the_host_deleted_comes_back_empty(teacher):
    code = teacher.desk["tables"][0]["code"]
    teacher.post(f"/api/host/tables/{code}/delete")
    assert [table["number"] for table in teacher.board["tables"]] == [2]
    assert teacher.admit("Zoë Müller").view()["round"]["number"] == 0


def test_absent_pupils_hold_up_neither_a_turn_nor_a_vote(app):
    teacher = Teacher(app).make(roster=["Ada", "Bo", "Cy", "Di"], tables=1, plan="first-game", rules=[], mode="turns")
    bo, di = teacher.admit("Bo"), teacher.admit("Di")
    teacher.start(1)
    bo.do("call", kind="mondo", notation="g1")
    for pupil in (bo, di):
        pupil.vote("white")
    now = di.view()["round"]
    assert (now["guesser"]["name"], now["builder"]["name"], len(now["away"])) == ("Bo", "Di", 2)
    assert di.view()["seat"]["may_call"]
    assert teacher.admit("Cy").view()["round"]["builder"]["name"] == "Cy"
    bo.do("pass")
    teacher.do("free-seats", seat=bo.view()["round"]["builder"]["id"])
    assert di.view()["round"]["builder"]["name"] == "Di"

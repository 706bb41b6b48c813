import io
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from companion.service.limits import Limits
from companion.web.routes.play import master as master_api
from companion.web.routes.play import student as student_api
from koan.geometry import derive
from koan.posing.builders import upright
from koan.reading import Reading
from koan.serial import koan_to_json
from koan.words import Colour, Size, Stone
from tests.game.playing import reading
from tests.web.devices import RULE, Device, Party
from tests.web.scripted import CAMERA, picture
from vision.table import SeenKoan


def test_aid_only_mode_goes_from_a_picture_to_logged_rulings(app, reader, store):
    master = Device(app).open(mode="aid", colours=["red", "blue", "green"])
    master.do("rule", text=RULE)
    reader.will_see(("r1, b2", Stone.WHITE), "g3", reading("r2", "g2"))
    assert master.send_picture(calibration=json.dumps(CAMERA.to_json()).encode()).status_code == 200
    [(camera, colours)] = reader.calls
    assert (camera.size_px, colours) == ((800, 600), ("red", "blue", "green"))

    first, second, third = master.view()["master"]["drafts"]
    assert [each["verdict"] for each in (first, second, third)] == ["white", "black", None]
    assert "red" in first["reason"]
    assert first["highlight"] == [0]
    master.do("mark-all", white=[first["id"]], black=[second["id"]])
    master.do("answer", koan=third["id"], fact=third["question"]["fact"], answer="green")
    master.do("mark-mondo", koan=third["id"], stone="black", white=1, black=4)

    sql = """SELECT json_extract(value, '$.stone'), json_extract(value, '$.quiz') FROM steps, json_each(events)
             WHERE json_extract(value, '$.event') = 'KoanMarked'"""
    assert store.database.read(sql) == [("white", 0), ("black", 0), ("black", 1)]
    photo = master.get(f"{master.api}/koans/{first['id']}/photo")
    assert Image.open(io.BytesIO(photo.data)).size == (124, 124)


def test_a_picture_in_which_nothing_is_found_is_kept_for_the_master_to_judge(app, reader):
    party = Party.at(app)
    reader.will_see()
    party.master.send_picture()
    assert [party.master.current[key] for key in ("photo", "koan", "verdict")] == [True, None, None]


def test_a_game_with_other_components_logs_photos_and_reads_nothing(app):
    master = Device(app).open(pyramids=False, mode="free")
    master.do("rule", text="The cards are all hearts")
    for stone in ("white", "black"):
        master.send_picture(picture("PNG"))
        master.do("mark", koan=master.current["id"], stone=stone)
    student = Device(app).join(master.code, "Student 1")
    student.do("guess", text="They are all red cards")
    master.do("enlighten", guess=student.view()["seat"]["guess"])
    view = student.view()
    assert [(koan["photo"], koan["drawing"]) for koan in view["koans"]] == [(True, None)] * 2
    assert view["round"]["rule"] == {"text": "The cards are all hearts", "reading": None}


def test_a_koan_is_split_and_merged_with_photos_cut_afresh(app, reader):
    party = Party.at(app)
    left, right = (upright((colour, Size.LARGE), (x, 0)) for colour, x in [(Colour.RED, -60), (Colour.BLUE, 60)])
    reader.will_see(SeenKoan(Reading.certain(derive([left, right])), None, (240, 240, 560, 340)))
    party.master.send_picture()
    halves = [koan_to_json(derive([solid])) for solid in (left, right)]
    party.master.do("regroup", replaced=[party.master.current["id"]], koans=halves)
    red, blue = party.master.view()["master"]["drafts"]
    assert (red["verdict"], blue["verdict"]) == ("white", "black")
    assert red["box_px"][2] < 400 < blue["box_px"][0]
    party.master.do("regroup", replaced=[red["id"], blue["id"]], koans=[koan_to_json(derive([left, right]))])
    [whole] = party.master.view()["master"]["drafts"]
    assert (whole["photo"], whole["box_px"][::2]) == (True, [red["box_px"][0], blue["box_px"][2]])


def test_the_engine_answers_a_guess_and_plans_its_counterexample(app):
    party = Party.at(app)
    party.win_a_stone()
    guess = party.guess("it has no blue piece")
    assert party.advice(style="smallest")["finding"] == "counterexample"
    refused = party.master.attempt("enlighten", guess=guess)
    assert (refused.status_code, refused.json["may_override"]) == (409, True)
    party.master.do("counter", guess=guess, style="smallest")
    plan = party.master.current
    assert (plan["origin"], plan["counters"], len(plan["koan"]["pieces"])) == ("plan", True, 1)
    assert plan["steps"]
    assert len(party.first.view()["koans"]) == 3


def test_rule_entry_has_completions_a_review_a_deck_and_opening_koans(app):
    master = Device(app).open()
    typed = master.post(f"{master.api}/read-back", {"text": "it has a yel"}).json
    assert typed["reading"] is None
    assert "it has a yellow" in [each.strip() for each in typed["completions"]]
    assert len(master.post(f"{master.api}/read-back", {"text": "two smalls"}).json["readings"]) == 2
    review = master.attempt("review", text=RULE).json
    assert (review["refusal"], review["level"], review["white"][0][:4]) == (None, "easy", "<svg")
    master.do("rule", text=master.attempt("deal", level="easy").json["text"])
    deck = {"level": "easy", "deck": (io.BytesIO(b"it has a green piece\n"), "deck.txt")}
    assert master.post(f"{master.api}/master/deal", data=deck).json["text"] == "it has a green piece"
    master.do("suggest-openers")
    *firsts, last = (draft["verdict"] for draft in master.view()["master"]["drafts"])
    assert sorted([*set(firsts), last]) == ["black", "white"]


def test_a_rule_that_is_never_true_is_refused(app):
    assert Device(app).open().attempt("rule", text="it has a red piece and it has no red piece").status_code == 400


def test_a_guess_is_refused_if_it_is_not_the_one_that_was_read_back(app):
    party = Party.at(app)
    party.win_a_stone()
    reading_back = party.first.post(f"{party.first.api}/read-back", {"text": "it has a blue piece"}).json["reading"]
    assert party.first.attempt("guess", text="it has a green piece", reading=reading_back).status_code == 409
    party.first.do("guess", text="it has a blue piece", reading=reading_back)


def test_each_visitor_gets_a_demo_of_their_own_from_one_reading_of_the_picture(make_app, reader, store):
    app = make_app(demo=True)
    reader.will_see(("y1", Stone.BLACK), "r3")
    first, second = Device(app, role="master"), Device(app)
    pages = [device.get("/demo").text for device in (first, first, second)]
    assert all("A stone on the table looks black, but the rule says white." in page for page in pages)
    assert (len(store.tables()), len(reader.calls), reader.calls[0][0].size_px) == (2, 1, (2304, 1296))


def test_the_demo_round_opens_even_if_no_koan_of_the_picture_is_certain(make_app, reader):
    player = Device(make_app(demo=True), role="student")
    reader.will_see(reading("y1", "r1"))
    player.code = player.post("/api/demo/round").json["code"]
    view = player.view()
    assert ([koan["stone"] for koan in view["koans"]], view["seat"]["may_call"]) == (["white", "black"], True)


def test_tables_do_not_share_games_or_rights(app):
    one, other = Party.at(app), Party.at(app, vocabulary="plain")
    one.win_a_stone()
    assert [len(party.screen.view()["koans"]) for party in (one, other)] == [3, 2]
    assert one.master.get(f"{other.master.api}/master").status_code == 403
    assert one.first.post(f"{other.master.api}/student/call", {"kind": "master"}).status_code == 403
    page = other.first.get(f"/t/{other.first.code}/student").text
    assert ("Quiz time" in page, "Mondo" in page, "Buddha" in page) == (True, False, False)


def test_a_repeated_request_and_a_second_tap_each_count_once(app):
    party = Party.at(app)
    party.master.do("build", notation="r3")
    path, body = f"{party.master.api}/master/mark", {"koan": party.master.current["id"], "stone": "white"}
    assert [party.master.post(path, body, key).status_code for key in ("a", "a", "b")] == [200, 200, 409]
    assert [party.master.attempt("mark", number=4, stone="black").status_code for _ in range(2)] == [200, 409]
    assert len(party.screen.view()["koans"]) == 4


def test_simultaneous_votes_are_all_counted(app):
    party = Party.at(app)
    students = [Device(app).join(party.master.code, f"Student {number}") for number in range(3, 23)]
    party.master.do("open-mondo")
    call, start = party.screen.view()["call"]["id"], threading.Barrier(len(students))

    def vote(index):
        start.wait()
        students[index].do("vote", call=call, stone=["white", "black"][index % 2])

    with ThreadPoolExecutor(len(students)) as pool:
        list(pool.map(vote, range(len(students))))
    party.master.mark("r3", "white")
    assert [player["stones"] for player in party.screen.view()["players"]] == [0, 0, 0, *[1, 0] * 10]


def test_a_wait_ends_with_the_next_change_and_a_late_phone_gets_it_at_once(app):
    party = Party.at(app)
    before = party.screen.view()["tag"]
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(party.screen.view, after=before)
        party.first.do("call", kind="master")
        assert waiting.result()["call"]["kind"] == "master"
    assert party.screen.view(after=before)["call"]["kind"] == "master"


def test_a_page_is_sent_only_the_parts_that_changed(app):
    party = Party.at(app)
    path = f"{party.screen.api}/screen/parts"
    tag = party.screen.get(path).json["tag"]
    party.first.do("call", kind="master")
    assert list(party.screen.get(path, query_string={"after": tag}).json["parts"]) == ["status"]


def test_a_long_games_page_lists_the_newest_koans_until_asked_for_all(app):
    party = Party.at(app)
    for number in range(3, 35):
        party.master.do("mark", number=number, stone="white")
    short, whole = (party.first.get(f"/t/{party.first.code}/student{query}").text for query in ("", "?whole"))
    assert [page.count("data-zoom") for page in (short, whole)] == [31, 34]
    assert ("Show all 33" in short, "<b>Koan 34</b>" in short, "<b>Koan 1</b>" in short) == (True, True, False)


def test_pages_past_the_limit_are_told_to_ask_again_instead_of_taking_a_thread(make_app):
    screen = Device(app := make_app(limits=Limits(watchers=0)), Device(app).open().code)
    response = screen.get(f"{screen.api}/screen", query_string={"after": screen.view()["tag"]})
    assert (response.status_code, response.headers["Retry-After"]) == (204, "2")


@pytest.mark.parametrize(
    ("content", "calibration", "remedy"),
    [
        (b"not a picture", None, "give a JPEG"),
        (b"", None, "give a JPEG"),
        (picture()[:900], None, ";"),
        (picture(), b"{", "use a calibration file"),
        (picture(), b"", "use a calibration file"),
    ],
    ids=["text", "empty", "truncated", "bad calibration", "empty calibration"],
)
def test_a_bad_picture_is_refused_and_the_last_one_stays(app, reader, content, calibration, remedy):
    master = Device(app).open(mode="aid")
    reader.will_see("r1")
    master.send_picture()
    before, response = master.view(), master.send_picture(content, calibration)
    assert (response.status_code, master.view()) == (400, before)
    assert remedy in response.json["error"]


def test_no_value_in_any_field_of_any_move_breaks_the_server(app):
    party = Party.at(app)
    party.win_a_stone()
    party.master.do("build", notation="g1")
    names = re.findall(r'\bf(?:ields)?\.\w+\("(\w+)"', "".join(map(Path.read_text, _API.glob("*.py"))))
    sensible = {"koan": party.master.current["id"], "stone": "black", "player": party.first.view()["seat"]["id"]}
    paths = [f"master/{move}" for move in [*master_api.MOVES, *_SLOW_MOVES]]
    paths += [
        *(f"student/{move}" for move in [*student_api.MOVES, "guess", "call", "build"] if move != "leave"),
        "join",
        "recover",
        "return",
    ]
    for value in (None, "\ud800\x00'; --", -1, [[{}]], {"pieces": [1]}):
        for path in paths:
            device = party.master if path.startswith("master") else party.first
            for body in (dict.fromkeys(names, value), dict.fromkeys(names, value) | sensible):
                response = device.post(f"{device.api}/{path}", body)
                assert response.status_code < 500, (path, value)
                assert response.status_code == 200 or response.json["error"].endswith((".", "?"))


_API = Path(master_api.__file__).parent
_SLOW_MOVES = ["rule", "review", "deal", "guess", "counter", "enlighten", "build", "regroup", "picture"]


@pytest.mark.parametrize("body", ["[1]", "{", "[" * 100_000, "\xff"], ids=["list", "cut", "deep", "binary"])
def test_a_body_that_is_no_json_object_is_refused(app, body):
    response = Device(app).post("/api/tables", data=body, content_type="application/json")
    assert (response.status_code, response.json) == (400, {"error": "Send the request’s body as one JSON object."})


def test_winners_with_real_stones_can_be_entered_after_the_next_student_has_called(app):
    party = Party.at(app)
    party.win_a_stone()
    party.second.do("call", kind="master")
    assert "Enter the winners" in party.master.get(f"{party.master.api}/master/parts").json["parts"]["task"]


def test_winners_can_be_entered_after_the_next_koan_during_a_guess_and_from_the_log(app):
    party = Party.at(app)
    master, second = party.master, party.second.view()["seat"]["id"]

    def part(name, **query):
        return master.get(f"{master.api}/master/parts", query_string=query).json["parts"][name]

    party.win_a_stone()
    koan, guess = master.view()["koans"][-1]["id"], party.guess("every piece is red")
    assert "Enter the winners" in part("task")
    master.do("withdraw", guess=guess)
    master.mark("g1", "black")
    assert "Enter the winners" in part("task")
    master.do("winners", koan=koan, winners=[])
    assert "Enter the winners" not in part("task")
    assert second in part("current", koan=koan)
    master.do("winners", koan=koan, winners=[], rest_wrong=True)
    assert [vote["stone"] for vote in master.view()["koans"][2]["quiz"]["votes"]] == ["black", "white"]


@pytest.mark.parametrize("path", ["/api/tables", "/api/demo/round", "/api/demo/solo", "/api/first-game"])
def test_a_repeated_request_opens_no_second_table(make_app, reader, store, path):
    reader.will_see("y1", "g1")
    device = Device(make_app(demo=True))
    first, again, other = (device.post(path, key=key).json["code"] for key in ("a", "a", "b"))
    assert first == again != other
    assert [len(store.players(each.code)) for each in store.tables()] == [3 if "round" in path else 1] * 2

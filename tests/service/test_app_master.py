"""The app as master, through the API."""

import random

import pytest

from companion.game import events
from companion.game.advice import Advice
from companion.game.history import History
from companion.game.moves import drafts, rounds, seating
from companion.game.moves.rule_choice import opening
from companion.game.referee import rule_of, state
from companion.game.sighting import Overview
from companion.game.table import Attachments, Change, Player
from companion.game.words import Mode, Settings, new_id
from companion.rules import Level, difficulty
from companion.service.limits import Limits
from companion.store.errors import DiskFullError
from koan.graphs import parse_graph
from koan.notation import parse_koan
from koan.words import Colour
from tests.game.playing import reading, sighting
from tests.web.devices import RULE, Device, Party, against_the_app


def stones(view):
    return [koan["stone"] for koan in view["koans"]]


def guess(student, text):
    student.do("guess", text=text)
    return student.answered()["guesses"][-1]


def earn_a_stone(student):
    student.do("call", kind="mondo", notation="r2")
    student.vote("white")


def step(table, *made, **attached):
    table.act("host", None, lambda _: Change(made, Attachments(**attached)))


def camera_sees(student, *readings):
    seen = [sighting(each) for each in readings]
    step(student.table, *drafts.add_picture(student.table.snapshot.game, Overview("picture", (9, 9)), seen))
    return [each.id for each in seen]


@pytest.mark.parametrize("level", Level)
def test_it_picks_a_rule_of_the_level_with_a_koan_of_each_kind(level):
    game = History().then(rounds.open_table(Settings(), Mode.FREE, "a", level)).game
    found = opening(game, random.Random(level), lambda: 60.0)
    rule = rule_of(found.rule, game)
    assert (difficulty(rule), *map(rule.holds, found.koans)) == (level, True, False)


def test_a_set_too_small_for_the_level_still_gets_a_rule():
    settings = Settings(colours=(Colour.RED,), copies=1)
    game = History().then(rounds.open_table(settings, Mode.FREE, "a", Level.VERY_HARD)).game
    found = opening(game, random.Random(1), lambda: 60.0)
    assert settings.stash.can_build(found.koans[0])
    assert rule_of(found.rule, game).holds(found.koans[0])


def test_one_person_wins_and_plays_on_with_another_rule(app):
    student = Device(app).open(by_app=True, level="easy", mode="free")
    view = student.answered()
    assert (stones(view), view["round"]["rule"], view["round"]["master"]) == (["white", "black"], None, None)
    rule = student.table.snapshot.game.round.rule
    assert guess(student, rule.reading)["outcome"] == "right"
    view = student.view()
    assert (view["round"]["winner"]["name"], view["round"]["rule"]["text"]) == ("Student 1", rule.text)
    student.do("next-round", round=view["round"]["id"], by_app=True, mode="free")
    assert stones(student.answered()) == ["white", "black"]
    assert student.table.snapshot.game.round.rule.reading != rule.reading


def test_guesses_cost_what_they_would_with_a_person_as_master(app):
    student = against_the_app(app)
    assert student.attempt("guess", text="it has a large piece").status_code == 409
    earn_a_stone(student)
    assert guess(student, "it has a blue piece")["outcome"] == "refunded"
    assert student.view()["seat"]["stones"] == 1
    answer = guess(student, "every piece is red")
    view = student.view()
    assert (answer["outcome"], answer["koan"], view["seat"]["stones"]) == ("countered", 4, 0)
    example = student.get(f"{student.api}/koans/{view['koans'][3]['id']}/facts").json["koan"]["pieces"]
    assert view["koans"][3]["stone"] == "white"
    assert {"red"} < {piece["colour"] for piece in example}


@pytest.mark.parametrize(
    "advice",
    [Advice("undecided", ""), Advice("counterexample", "", counterexample=parse_koan("r3"))],
    ids=["no answer", "a koan that disproves nothing"],
)
def test_an_unparsed_or_undecided_guess_costs_nothing(app, monkeypatch, advice):
    student = against_the_app(app)
    earn_a_stone(student)
    assert student.attempt("guess", text="it is rather nice").status_code == 400
    assert "use the menus" in student.attempt("guess", text="it is rather nice", as_words=True).json["error"]
    monkeypatch.setattr("companion.service.guess_jobs.advise", lambda *_: advice)
    assert guess(student, "every piece is red")["outcome"] == "undecided"
    seat = student.view()["seat"]
    assert (seat["stones"], seat["may_guess"]) == (1, True)


def test_a_mondo_is_revealed_when_all_with_a_device_have_voted_or_the_caller_stops_waiting(app):
    first = against_the_app(app)
    second = Device(app).join(first.code, "Student 2")
    step(first.table, *seating.join(first.table.snapshot.game, "away"), players={"away": Player("Student 3")})
    earn_a_stone(first)
    assert stones(first.view()) == ["white", "black"]
    second.vote("black")
    assert [player["stones"] for player in first.view()["players"]] == [1, 0, 0]

    second.do("call", kind="mondo", notation="g2")
    second.vote("black")
    call = second.view()["call"]["id"]
    assert first.attempt("reveal", call=call).status_code == 409
    second.do("reveal", call=call)
    second.do("pass")
    view = first.view()
    assert ([player["stones"] for player in view["players"]], view["round"]["builder"]["name"]) == (
        [1, 1, 0],
        "Student 1",
    )


def test_a_class_votes_by_a_show_of_hands(app):
    student = against_the_app(app, mode="free")
    student.do("call", kind="mondo", notation="y1")
    call = student.view()["call"]["id"]
    assert student.attempt("vote", call=call, white=9, black=17).status_code == 400
    step(student.table, events.TableSet(Settings(hands=True)))
    student.do("vote", call=call, white=9, black=17)
    koan = student.view()["koans"][-1]
    assert (koan["stone"], koan["quiz"]["white"], koan["quiz"]["black"]) == ("black", 9, 17)


@pytest.mark.parametrize("rule", [RULE, "every piece is small"], ids=["doubt matters", "doubt does not"])
def test_a_photo_is_checked_in_the_same_way_whatever_the_rule(app, reader, rule):
    student = against_the_app(app, rule, ("r1", "b2"), mode="free")
    reader.will_see(reading("y1", "r1"), "g3")
    assert student.send_picture().status_code == 200
    koan, other = student.view()["seat"]["bench"]
    assert (koan["ready"], other["ready"], koan["question"]["text"]) == (
        False,
        True,
        "Is the small piece yellow or red?",
    )
    student.do("choose", koan=koan["id"])
    assert "check its drawing" in student.attempt("call", kind="master", koan=koan["id"]).json["error"]
    student.do("answer", koan=koan["id"], fact=koan["question"]["fact"], answer="red")
    student.do("call", kind="master", koan=koan["id"])
    marked = student.view()["koans"][-1]
    assert (marked["stone"], marked["pieces"], marked["photo"]) == ("white", "small red", True)


def test_a_flawed_photo_needs_its_whole_drawing_confirmed(app, reader):
    student = against_the_app(app)
    reader.will_see(reading("y1", flaws=["The frame cuts it."]))
    student.send_picture()
    [koan] = student.view()["seat"]["bench"]
    assert (koan["ready"], koan["flaws"]) == (False, ["The frame cuts it."])
    student.do("confirm", koan=koan["id"])
    student.do("call", kind="master", koan=koan["id"])
    assert stones(student.view())[2:] == ["black"]


def test_the_cameras_koan_is_marked_only_after_the_call_and_once_the_table_is_still(app):
    student = against_the_app(app)
    camera_sees(student, reading("r3"))
    assert len(student.view()["koans"]) == 2
    student.table.unsettled = True
    student.do("call", kind="master")
    assert len(student.view()["koans"]) == 2
    student.table.unsettled = False
    step(student.table)
    assert stones(student.view())[2:] == ["white"]


def test_the_caller_alone_picks_out_and_checks_the_cameras_koan(app):
    first = against_the_app(app)
    second = Device(app).join(first.code, "Student 2")
    unsure, _ = camera_sees(first, reading("g2", "g3"), reading("r3"))
    first.do("call", kind="master")
    assert (len(first.view()["seat"]["choices"]), second.view()["seat"]["choices"]) == (2, [])
    assert second.attempt("choose", koan=unsure).status_code == 409
    first.do("choose", koan=unsure)
    assert (first.view()["seat"]["called"]["ready"], len(first.view()["koans"])) == (False, 2)
    assert second.attempt("confirm", koan=unsure).status_code == 409
    first.do("build", koan=unsure, notation="g2, r1")
    assert stones(first.view())[2:] == ["white"]


def test_a_koan_that_the_camera_missed_can_be_built_for_the_waiting_call(app):
    student = against_the_app(app)
    student.do("call", kind="master")
    student.do("call", kind="master", notation="g1")
    assert (stones(student.view())[2:], student.view()["call"]) == (["black"], None)


def test_a_misread_koan_is_corrected_and_everyone_is_told(app):
    student = against_the_app(app)
    [koan] = camera_sees(student, reading("y2"))
    student.do("call", kind="master")
    student.do("build", koan=koan, notation="r2")
    assert student.view()["notices"] == ["Correction: koan 3 was mis-marked. It is white."]
    assert student.attempt("build", koan=student.view()["koans"][0]["id"], notation="b1").status_code == 409


def test_giving_up_takes_a_majority_and_only_then_shows_the_rule(app):
    first = against_the_app(app)
    second, third = (Device(app).join(first.code, name) for name in ("Student 2", "Student 3"))
    first.do("give-up")
    first.do("play-on")
    second.do("give-up")
    assert second.view()["round"]["rule"] is None
    third.do("give-up")
    assert first.view()["round"]["rule"]["text"] == RULE


def test_nobody_can_become_master_of_the_apps_round(app):
    student, host = against_the_app(app), Device(app).as_host()
    assert student.get(f"{student.api}/master").status_code == 403
    assert host.post(f"/api/host/tables/{student.code}/hand-over").status_code == 409
    assert host.post(f"/api/host/tables/{student.code}/settings", {"pyramids": False}).status_code == 409


def test_undo_cannot_reach_back_into_the_apps_round(app):
    student = against_the_app(app)
    student.do("call", kind="master", notation="g1")
    student.do("give-up")
    student.do("next-round", round=student.view()["round"]["id"])
    student.role = "master"
    assert student.view()["master"]["undo"] is None


def test_a_master_hands_over_to_the_app_and_becomes_a_student(app):
    party = Party.at(app)
    party.master.do("intervention", choice="resign")
    party.master.do("next-round", round=party.screen.view()["round"]["id"], by_app=True)
    assert party.master.get(f"{party.master.api}/master").status_code == 403
    assert [player["master"] for player in party.first.answered()["players"]] == [False] * 3


@pytest.mark.parametrize("settings", [{"mode": "aid"}, {"pyramids": False}, {"level": "fiendish"}])
def test_a_table_that_the_app_cannot_master_is_refused(app, settings):
    assert Device(app).post("/api/tables", {"by_app": True, **settings}).status_code == 400


def test_after_a_restart_it_answers_the_guess_that_was_waiting(make_app):
    student = against_the_app(make_app(), mode="free")
    student.app.services.close()
    student.do("guess", text="some piece is red")
    student.app = make_app()
    assert student.answered()["round"]["winner"]["name"] == "Student 1"


def test_a_step_that_could_not_be_saved_is_tried_again(make_app, store, monkeypatch):
    student, append = against_the_app(make_app(limits=Limits(wait_s=0.01))), store.append

    def full_for_the_app(code, made, role, *rest):
        if role == "app":
            raise DiskFullError
        append(code, made, role, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(store, "append", full_for_the_app)
        student.do("call", kind="master", notation="g1")
    assert student.get(f"{student.api}/student", query_string={"after": student.view()["tag"]}).status_code == 204
    assert stones(student.view())[2:] == ["black"]


def test_it_opens_a_lessons_rule_waits_while_paused_and_withholds_the_rule(app):
    student = against_the_app(app, mode="free")
    table, planned = student.table, new_id()
    rule = state("exactly one piece is green", table.snapshot.game)
    started = events.RoundStarted(planned, Mode.FREE, by_app=True)
    step(table, events.PlayPaused(), started, events.RuleSet(rule), events.RoundPlanned(planned, "first"))
    assert student.answered()["koans"] == []
    assert "paused" in student.attempt("give-up").json["error"]
    step(table, events.PlayResumed())
    assert set(stones(student.answered())) == {"white", "black"}
    student.do("give-up")
    assert (student.view()["round"]["phase"], student.view()["round"]["rule"]) == ("over", None)
    step(table, events.RuleReleased(planned))
    assert student.view()["round"]["rule"]["text"] == rule.text


def test_it_masters_graphs_too(app):
    student = Device(app).open(by_app=True, graphs=True, mode="free")
    assert stones(student.answered()) == ["white", "black"]
    rule = student.table.snapshot.game.round.rule
    student.do("call", kind="master", notation="c1>s2>c1")
    follows = rule_of(rule, student.table.snapshot.game).holds(parse_graph("c1>s2>c1"))
    assert stones(student.view())[2:] == ["white" if follows else "black"]
    assert student.attempt("call", kind="master", notation="r1/g2").status_code == 400
    assert guess(student, rule.reading)["outcome"] == "right"


def test_its_counterexample_to_a_guess_about_graphs_is_a_graph(app):
    student = against_the_app(app, "there is a cycle", ("c1>c1", "c1"), graphs=True, mode="async")
    assert guess(student, "there is a self-loop")["koan"] == 3
    example = student.view()["koans"][2]
    graph = student.get(f"{student.api}/koans/{example['id']}/facts").json["koan"]
    assert (example["stone"], [a for a, b in graph["arrows"] if a == b]) == ("white", [])
    assert "**Graph 3**: `" in student.get(f"{student.api}/forum.md").text


@pytest.mark.parametrize(
    ("notation", "why"), [("orange1", "no orange pieces"), ("r1, r1, r1, r1, r1, r1", "only 5 of the small red")]
)
def test_it_takes_no_koan_from_beyond_the_set(app, notation, why):
    student = against_the_app(app)
    assert why in student.attempt("call", kind="master", notation=notation).json["error"]
    student.do("build", notation="r1")
    assert student.attempt("build", koan=student.view()["seat"]["bench"][0]["id"], notation=notation).status_code == 400


def test_the_host_can_neither_take_a_lessons_table_nor_change_its_pieces_and_its_post_has_no_guess(app):
    party, host = Party.at(app, mode="free"), Device(app).as_host()
    table, api = party.master.table, f"/api/host/tables/{party.master.code}"
    step(table, events.LessonJoined("LESSON"), events.RoundPlanned(table.snapshot.game.round.id, "first"))
    party.master.do("enlighten", guess=party.guess("some piece is red"))
    assert host.post(f"{api}/hand-over").status_code == 409
    assert host.post(f"{api}/settings", {"colours": ["red", "blue"]}).status_code == 409
    assert "some piece" not in party.screen.get(f"{party.screen.api}/forum.md").text

import json
from dataclasses import replace

import pytest

from koan.posing.builders import beside, tower
from koan.words import Colour, Stone
from tests.service.cameras.tabletop import flat, kind, up
from tests.service.photos.masters import Master
from tests.web.devices import Device, Party
from tests.web.scripted import CAMERA, seen
from vision.table import NOT_IN_PLAY, UNCLEAR_GROUPING

WHITE, BLACK = Stone
RED, BLUE, GREEN, YELLOW = up("r2", -60, 0), up("b2", -25, 0), up("g2", 10, 0), up("y2", 45, 0)


def summary(master):
    """Each draft's verdict, and whether its grouping is still asked about."""
    return {name: (draft["verdict"], bool(draft["grouping"])) for name, draft in master.koans.items()}


@pytest.mark.parametrize(
    ("answer", "after"),
    [("one", {"r2, b2": ("white", False)}), ("two", {"r2": ("white", False), "b2": ("black", False)})],
)
@pytest.mark.parametrize(
    "koans",
    [[seen([RED], joins=1), seen([BLUE], joins=0)], [seen([RED, BLUE], parts=[1])]],
    ids=["read as two", "read as one"],
)
def test_either_answer_gives_verdicts_and_vouches_for_nothing(app, koans, answer, after):
    master = Master.of(app)
    before = master.sees(*koans)
    assert [(each["verdict"], bool(each["grouping"])) for each in before] == [(None, True)] * len(koans)
    assert "One koan or two?" in master.part("current")
    master.says(before[0], answer)
    assert summary(master) == after
    assert [(each["trusted"], each["flaws"], each["photo"]) for each in master.drafts] == [(False, [], True)] * len(
        after
    )
    master.do("undo", step=master.view()["master"]["undo"]["step"])
    assert master.drafts == before


def test_an_answer_leaves_the_questions_about_other_neighbours_and_parts(app):
    master = Master.of(app)
    master.sees(seen([RED], joins=1), seen([BLUE], joins=2), seen([GREEN, YELLOW], parts=[1]))
    master.says(master.koans["r2"], "two")
    assert summary(master) == {"r2": ("white", False), "b2": (None, True), "g2, y2": (None, True)}
    master.says(master.koans["g2, y2"], "two")
    assert summary(master) == {"r2": ("white", False), "b2": (None, True), "g2": (None, True), "y2": ("black", False)}
    assert master.koans["b2"]["grouping"]["other"] == master.koans["g2"]["id"]
    master.says(master.koans["b2"], "one")
    assert summary(master) == {"r2": ("white", False), "b2, g2": ("black", False), "y2": ("black", False)}


def test_a_joined_koan_inherits_the_questions_of_its_halves(app):
    master = Master.of(app)
    master.sees(seen([RED], joins=1), seen([BLUE], joins=2), seen([GREEN, YELLOW], parts=[1]))
    master.do("join", koans=[master.koans[name]["id"] for name in ("b2", "g2, y2")])
    assert master.koans["r2"]["grouping"]["other"] == master.koans["b2, g2, y2"]["id"]
    assert master.koans["b2, g2, y2"]["grouping"]["pieces"] == "medium yellow"
    master.says(master.koans["b2, g2, y2"], "one")
    master.says(master.koans["b2, g2, y2"], "two")
    assert summary(master) == {"r2": ("white", False), "b2, g2, y2": ("black", False)}


def test_a_koan_whose_neighbour_was_logged_meanwhile_is_settled_in_one_tap_too(app):
    master = Master.of(app)
    red, blue = master.sees(seen([RED], joins=1), seen([BLUE], joins=0))
    master.do("mark", koan=red["id"], stone="white")
    for koan, verdict in ((blue, "black"), (red, "white")):
        assert "Is this one whole koan?" in master.part("current", koan=koan["id"])
        master.do("keep-whole", koan=koan["id"])
        assert master.view(koan=koan["id"])["master"]["current"]["verdict"] == verdict


def test_joining_and_parting_keep_the_doubts_and_flaws_at_any_distance(app):
    master, far = Master.of(app), up("b2", 150, 90)
    doubtful, blurred = master.sees(seen([up("y2", -60, 0)], [RED]), seen([far], flaws=["It is blurred."]))
    master.do("join", koans=[doubtful["id"], blurred["id"]])
    [whole] = master.drafts
    assert (whole["flaws"], whole["question"]["answers"]) == (["It is blurred."], ["yellow", "red"])
    assert master.sighting(whole).reading.koan.solids[1].base == pytest.approx(far.base)
    master.do("part", koan=whole["id"], keys=whole["groups"][1]["keys"])
    assert master.koans["y2"]["question"]["answers"] == ["yellow", "red"]
    assert (master.koans["b2"]["flaws"], master.koans["b2"]["question"]) == (["It is blurred."], None)


@pytest.mark.parametrize(("gap_mm", "verdict"), [(0, "white"), (2.1, None), (15, "black")])
def test_a_touch_between_joined_koans_is_found_and_a_close_one_doubted(app, gap_mm, verdict):
    master = Master.of(app, "a red piece touches a blue piece")
    halves = master.sees(seen([RED]), seen(beside([BLUE], [RED], 0, gap_mm)))
    master.do("join", koans=[each["id"] for each in halves])
    assert (master.current["verdict"], master.current["checks"]) == (verdict, int(verdict is None))


def test_a_ray_between_parted_koans_goes_and_comes_back_when_they_are_joined(app):
    master = Master.of(app, "a red piece points at a blue piece")
    [whole] = master.sees(seen([flat("r2", -90, 0), BLUE]))
    master.do("part", koan=whole["id"], keys=[1])
    assert [each["verdict"] for each in master.drafts] == ["black", "black"]
    master.do("join", koans=[each["id"] for each in master.drafts])
    assert master.current["verdict"] == "white"


def test_a_piece_that_may_be_there_goes_with_the_part_beside_it(app):
    master = Master.of(app)
    [whole] = master.sees(seen([BLUE, YELLOW], [BLUE, YELLOW, up("r1", 65, 0)]))
    master.do("part", koan=whole["id"], keys=[1])
    assert summary(master) == {"b2": ("black", False), "y2": (None, False)}


@pytest.mark.parametrize(
    ("stones", "markers"),
    [
        ([(WHITE, -20, 25)], {"r2": None, "b2": "white"}),
        ([(WHITE, -65, 25), (BLACK, -20, 25)], {"r2": "white", "b2": "black"}),
        ([(WHITE, -65, 25), (BLACK, -5, 25)], {"r2": "white", "b2": None, "g2": "black"}),
    ],
    ids=["nearer part", "one each", "a neighbour's"],
)
def test_parts_share_out_the_stones(app, stones, markers):
    master = Master.of(app)
    whole, *_ = master.sees(
        seen([RED, BLUE], stone=WHITE), *[seen([GREEN], stone=BLACK)] * ("g2" in markers), stones=stones
    )
    master.do("part", koan=whole["id"], keys=[1])
    assert {name: draft["marker"] for name, draft in master.koans.items()} == markers


@pytest.mark.parametrize(("x_mm", "is_logged"), [(-20, True), (-40, False)], ids=["by one part", "between them"])
def test_a_stone_between_two_parts_is_not_logged_as_the_nearer_ones(app, x_mm, is_logged):
    master = Master.of(app)
    [whole] = master.sees(seen([RED, BLUE], stone=WHITE), stones=[(WHITE, x_mm, 25)])
    master.do("part", koan=whole["id"], keys=[1])
    blue = master.koans["b2"]
    assert (blue["marker"], master.view()["master"]["by_stones"]) == ("white", [blue["id"]] * is_logged)


@pytest.mark.parametrize(("second", "marker"), [(None, "white"), (WHITE, "white"), (BLACK, None)])
def test_a_joined_koan_has_the_stone_that_its_halves_agree_on(app, second, marker):
    master = Master.of(app)
    master.do("join", koans=[each["id"] for each in master.sees(seen([RED], stone=WHITE), seen([BLUE], stone=second))])
    assert (master.current["marker"], master.current["marker_in_doubt"]) == (marker, False)


def test_what_cannot_be_joined_or_parted_is_refused_and_nothing_changes(app):
    master = Master.of(app)
    stack, blue = master.sees(seen([*tower([kind("r3"), kind("g2")], (-90, 0)), RED]), seen([BLUE]))
    master.do("build", notation="y1")
    built, before = master.current["id"], master.drafts
    for move, body, words in [
        ("part", {"koan": stack["id"], "keys": [1]}, "built together"),
        ("part", {"koan": stack["id"], "keys": []}, "Choose some"),
        ("part", {"koan": stack["id"], "keys": [7]}, "pieces that the koan has"),
        ("part", {"koan": built, "keys": [0]}, "in the editor"),
        ("join", {"koans": [blue["id"]] * 2}, "two different"),
        ("join", {"koans": [blue["id"], built]}, "in the editor"),
        ("keep-apart", {"koans": [blue["id"], stack["id"]]}, "two koans already"),
        ("keep-whole", {"koan": blue["id"]}, "has been answered"),
        ("take-supply", {"koan": blue["id"]}, "no longer there"),
        ("log-by-stones", {}, "one at a time"),
    ]:
        refused = master.attempt(move, **body)
        assert (refused.status_code in (400, 409), words in refused.json["error"]) == (True, True), refused.json
    assert master.drafts == before


def test_the_question_is_the_same_whatever_the_rule_and_students_see_none_of_it(app):
    parts = []
    for rule in ("it has a red piece", "it has no blue piece"):
        party = Party.at(app, rule)
        master = Master(app, party.master.code, "master")
        master.token, before = party.master.token, party.first.view()
        first, _ = master.sees(seen([GREEN], joins=1), seen([YELLOW], joins=0))
        html = master.part("current")
        for name in (
            master.code,
            master.view()["master"]["overview"]["id"],
            *(each[key] for each in master.drafts for key in ("id", "photo_version")),
        ):
            html = html.replace(name, "")
        parts.append(html.replace(first["drawing"], ""))
        master.says(first, "one")
        assert party.first.view() == before
    assert parts[0] == parts[1]


def test_regrouping_the_koan_shown_voids_its_votes_and_shows_no_uncalled_part(app, reader):
    party = Party.at(app)
    reader.will_see(seen([RED, BLUE]))
    party.master.send_picture()
    party.first.do("call", kind="mondo")
    party.second.vote("white")
    party.master.do("part", koan=party.master.current["id"], keys=[1])
    assert [party.screen.view()["call"][key] for key in ("koan", "voted")] == [None, []]


def test_old_koans_are_not_taken_for_the_next_one_called_for_having_been_joined(app, reader):
    party = Party.at(app)
    reader.will_see(seen([RED]), seen([BLUE]))
    party.master.send_picture()
    party.master.mark("g1", "black")
    party.master.do("join", koans=[each["id"] for each in party.master.view()["master"]["drafts"]])
    party.second.do("call", kind="master")
    assert party.screen.view()["call"]["koan"] is None


SPARE = [up("r1", x, 100) for x in (-40, -20, 0, 20)]


def test_the_supply_is_no_koan_until_the_master_takes_it(app, reader):
    party = Party.at(app)
    reader.will_see(seen(SPARE, supply=True, stone=WHITE), seen([BLUE]))
    party.master.send_picture()
    party.first.do("call", kind="master")
    view = party.master.view()["master"]
    [blue], [spare] = view["drafts"], view["supply"]
    assert (party.screen.view()["call"]["koan"]["id"], view["by_stones"], spare["pieces"]) == (blue["id"], [], 4)
    assert party.master.attempt("mark", koan=spare["id"], stone="white").status_code == 409
    party.master.do("take-supply", koan=spare["id"])
    view = party.master.view()["master"]
    assert (view["supply"], [(each["verdict"], each["photo"]) for each in view["drafts"]]) == (
        [],
        [("white", True), ("black", True)],
    )


def test_a_student_is_offered_the_supply_only_if_their_picture_has_nothing_else(app, reader):
    party = Party.at(app)
    for koans in ([seen(SPARE, supply=True), seen([BLUE])], [seen(SPARE, supply=True)]):
        reader.will_see(*koans)
        party.first.send_picture()
        [koan] = party.first.view()["seat"]["bench"]
        assert party.first.get(f"{party.first.api}/student/koans/{koan['id']}/photo").status_code == 200
        assert len(party.first.table.snapshot.game.round.require_koan(koan["id"]).reading.koan) == len(
            koans[-1].reading.koan
        )


@pytest.mark.parametrize("mode", ["aid", "turns", "free"])
def test_a_game_on_the_table_is_logged_by_its_stones_and_a_wrong_stone_is_pointed_out(app, mode):
    master = Master.of(app, mode=mode)
    if mode != "aid":
        Device(app).join(master.code, "Student 1")
    master.sees(
        seen([RED], stone=WHITE),
        seen([BLUE], stone=WHITE),
        seen([GREEN], [up("r2", 10, 0)], stone=BLACK),
        seen([YELLOW], stone=BLACK),
        seen([up("y1", 0, 70)]),
        seen([up("g1", 90, 70), up("g3", 130, 70)], stone=BLACK, parts=[1]),
        calibration=json.dumps(CAMERA.to_json()).encode(),
    )
    assert "Log all by their stones" in master.part("drafts")
    master.do("log-by-stones")
    view = master.view()
    assert [koan["stone"] for koan in view["koans"]] == ["white", "white", "black", "black"]
    assert (view["round"]["phase"], {koan["builder"] for koan in view["koans"]}) == ("play", {None})
    assert [alert["text"] for alert in view["master"]["alerts"]] == ["Koan 2 is marked white, but the rule says black."]
    assert {name: UNCLEAR_GROUPING in each["flaws"] for name, each in master.koans.items()} == {
        "y1": False,
        "g1, g3": True,
    }
    master.do("undo", step=view["master"]["undo"]["step"])
    assert (master.view()["koans"], len(master.drafts)) == ([], 6)


def doubted(koan):
    return replace(koan, marker_is_sure=False)


@pytest.mark.parametrize("regrouping", ["none", "joined", "parted"])
def test_a_stone_that_is_hard_to_tell_is_left_to_the_master(app, regrouping):
    master = Master.of(app)
    plain = seen([up("r1", 0, 70)], stone=WHITE), seen([up("g1", 90, 70)], stone=BLACK)
    koans = {
        "none": [doubted(seen([RED, BLUE], stone=BLACK))],
        "joined": [doubted(seen([RED], stone=BLACK, joins=1)), seen([BLUE], joins=0)],
        "parted": [doubted(seen([RED, BLUE], stone=BLACK, parts=[1]))],
    }[regrouping]
    first, *_ = master.sees(*koans, *plain)
    if regrouping != "none":
        master.says(first, "one" if regrouping == "joined" else "two")
    page = master.part("drafts")
    assert "leaves out 1 koan whose stone is hard to tell" in page
    assert page.count("stone: perhaps black") == 1
    master.do("log-by-stones")
    assert [koan["stone"] for koan in master.view()["koans"]] == ["white", "black"]
    assert set(master.koans) == ({"r2", "b2"} if regrouping == "parted" else {"r2, b2"})


@pytest.mark.parametrize("is_sure", [True, False])
def test_a_koan_whose_stone_is_hard_to_tell_may_be_the_one_called(app, is_sure):
    party = Party.at(app)
    app.services.reader.will_see(replace(seen([RED], stone=WHITE), marker_is_sure=is_sure), seen([GREEN]))
    party.first.do("call", kind="mondo")
    party.master.send_picture()
    assert len(party.master.view()["master"]["which"]) == (0 if is_sure else 2)
    assert bool(party.screen.view()["call"]["koan"]) == is_sure


def test_the_master_is_offered_a_colour_that_is_not_in_play(app):
    master = Master.of(app)
    [draft] = master.sees(seen([up("b3", 0, 0)], flaws=[NOT_IN_PLAY[Colour.CLEAR]]))
    assert (draft["foreign_colours"], draft["verdict"]) == (["clear"], None)
    assert "Add clear to the set" in master.get(f"{master.api}/master/parts").text
    master.do("add-colour", colour="clear")
    assert master.view()["settings"]["colours"] == ["red", "yellow", "green", "blue", "clear"]
    assert (master.drafts[0]["foreign_colours"], master.drafts[0]["verdict"]) == ([], None)

import json
import math
from dataclasses import replace

import pytest

from koan.geometry import derive
from koan.posing.builders import beside, tower
from koan.reading import Reading
from koan.serial import koan_to_json
from koan.words import Stone
from tests.service.cameras.tabletop import flat, kind, up
from tests.service.photos.masters import Master
from tests.web.devices import Party
from tests.web.scripted import CAMERA, seen

CALIBRATION = json.dumps(CAMERA.to_json()).encode()
OTHERS = [
    [up("g3", -120, 70), flat("b1", -90, 75, 40)],
    [up("b2", 110, 60)],
    [flat("g2", 90, -70, 200), up("y3", 125, -80)],
]
MISREAD, TRUE = [up("y2", -20, 0), up("b1", 5, 0)], [up("r2", -20, 0), up("b1", 5, 0)]


def from_side(degrees=140, scale=1.15):
    """Makes koans as a second picture with no calibration has them: turned, at another scale, and a little skewed."""

    def moved(solid):
        turned = solid.turned(math.radians(degrees))
        x, y, _ = turned.centre
        return turned.moved(((scale - 1) * x + 0.05 * y + 12, (scale * 0.93 - 1) * y - 9, 0))

    return lambda *forms, **options: seen(*([moved(solid) for solid in form] for form in forms), **options)


def edit(master, draft, solids):
    master.do("build", koan=draft["id"], facts=koan_to_json(derive(solids)))


@pytest.fixture
def master(app):
    return Master.of(app)


@pytest.mark.parametrize("degrees", [0, 90, 180, 250])
@pytest.mark.parametrize("typed", [False, True], ids=["edited", "typed afresh"])
def test_an_edit_is_kept_in_each_later_picture_from_any_side(master, degrees, typed):
    draft, *_ = master.sees(seen(MISREAD), *map(seen, OTHERS))
    master.do("build", koan=draft["id"], notation="r2, b1") if typed else edit(master, draft, TRUE)
    for again in (from_side(degrees), from_side(degrees + 70, 0.85)):
        copy = [each.moved((0, 110, 0)) for each in MISREAD]
        master.sees(*map(again, OTHERS), again(copy), again(MISREAD))
        kept, overview = master.koans["r2, b1"], master.view()["master"]["overview"]
        assert (kept["verdict"], kept["trusted"], kept["picture"]) == ("white", True, overview["id"])
        assert kept["box_px"] == list(again(MISREAD).box_px)
        assert (len(master.drafts), master.koans["y2, b1"]["corrected"]) == (5, False)


@pytest.mark.parametrize("calibration", [None, CALIBRATION], ids=["by hand", "calibrated"])
def test_an_answer_is_kept_and_the_better_picture_takes_the_flaws_away(master, calibration):
    draft, *_ = master.sees(seen(MISREAD, TRUE, flaws=["It is blurred."]), *map(seen, OTHERS), calibration=calibration)
    master.do("answer", koan=draft["id"], fact=draft["question"]["fact"], answer="red")
    again = seen if calibration else from_side()
    master.sees(again(MISREAD[::-1], TRUE[::-1]), *map(again, OTHERS), calibration=calibration)
    assert [master.koans["b1, r2"][key] for key in ("verdict", "trusted", "flaws")] == ["white", False, []]
    assert len(master.drafts) == 4


@pytest.mark.parametrize("solids", [MISREAD, MISREAD[:1]], ids=["two pieces", "one piece"])
def test_a_confirmation_is_kept_when_one_koan_is_photographed_twice(master, solids):
    [draft] = master.sees(seen(solids, TRUE[: len(solids)]))
    master.do("confirm", koan=draft["id"])
    [kept] = master.sees(from_side()(TRUE[: len(solids)], solids))
    assert (kept["verdict"], kept["trusted"], kept["id"] != draft["id"]) == ("black", True, True)


@pytest.mark.parametrize(("degrees", "verdict"), [(2, "white"), (28, None)])
def test_a_confirmed_direction_is_not_kept_once_the_piece_is_turned(app, degrees, verdict):
    master = Master.of(app, "a red points the same way as a blue")
    red = flat("r2", -20, 0, 0)
    [draft] = master.sees(seen([red, flat("b2", -20, 45, 2)]), calibration=CALIBRATION)
    master.do("confirm", koan=draft["id"])
    [again] = master.sees(seen([red, flat("b2", -20, 45, degrees)]), calibration=CALIBRATION)
    assert again["verdict"] == verdict


def test_a_close_call_stays_one_when_a_regrouped_koan_has_no_place_in_the_picture(app):
    master = Master.of(app, "a red points the same way as a blue")
    pair = [flat("r2", -20, 0, 0), flat("b2", -20, 45, 14)]
    [draft] = master.sees(seen(pair))
    master.do(
        "regroup", replaced=[draft["id"]], koans=[koan_to_json(derive([each.moved((200, 0, 0)) for each in pair]))]
    )
    assert [(each["origin"], each["verdict"]) for each in master.drafts] == [("editor", None)]


def test_a_piece_that_the_master_added_is_kept_while_the_reader_misses_it(master):
    cover = up("b3", -20, 0)
    draft, *_ = master.sees(seen([cover]), *map(seen, OTHERS))
    edit(master, draft, tower([kind("r1"), kind("b3")], (-20, 0)))
    again = from_side()
    master.sees(again([cover]), *map(again, OTHERS))
    assert (master.koans["r1/b3"]["verdict"], len(master.drafts)) == ("white", 4)


def test_joins_partings_and_the_supply_taken_are_kept(master):
    left, right, spare = [up("r1", -30, -70)], [up("y1", 20, -70)], [up("b3", x, 110) for x in (-30, 0, 30)]

    def picture(read):
        return read(MISREAD), read(left, joins=2), read(right, joins=1), *map(read, OTHERS), read(spare, supply=True)

    master.sees(*picture(seen))
    master.do("part", koan=master.koans["y2, b1"]["id"], keys=[1])
    master.says(master.koans["r1"], "one")
    master.do("take-supply", koan=master.view()["master"]["supply"][0]["id"])
    before = {name: (draft["verdict"], draft["photo"]) for name, draft in master.koans.items()}
    assert {"y2", "b1", "r1, y1", "b3, b3, b3"} < before.keys()
    for degrees in (140, 300):
        master.sees(*picture(from_side(degrees)))
        assert {name: (draft["verdict"], draft["photo"]) for name, draft in master.koans.items()} == before
        assert all(draft["on_picture"] for draft in master.drafts)
        assert master.view()["master"]["supply"] == []


@pytest.mark.parametrize("as_one", [False, True])
def test_the_answer_two_is_kept_however_the_next_picture_groups_them(master, as_one):
    first, *_ = master.sees(seen(TRUE[:1], joins=1), seen(TRUE[1:], joins=0), *map(seen, OTHERS))
    master.says(first, "two")
    again = from_side()
    halves = [again(TRUE, parts=[1])] if as_one else [again(TRUE[:1], joins=1), again(TRUE[1:], joins=0)]
    master.sees(*halves, *map(again, OTHERS))
    assert [master.koans[name]["verdict"] for name in ("r2", "b1")] == ["white", "black"]


def test_a_piece_added_since_is_a_doubt_and_not_overruled(app):
    master = Master.of(app, "it has a green piece")
    draft, *_ = master.sees(seen(MISREAD), *map(seen, OTHERS))
    edit(master, draft, TRUE)
    again = from_side()
    master.sees(again([*MISREAD, up("g1", 0, 25)]), *map(again, OTHERS))
    grown = master.koans["r2, b1, g1"]
    assert (grown["verdict"], grown["trusted"], grown["question"]["text"]) == (
        None,
        False,
        "Is there a small green piece here?",
    )


@pytest.mark.parametrize("settle", ["answer", "confirm"])
def test_a_gap_that_the_master_settled_is_asked_again_if_the_pieces_now_plainly_touch(app, settle):
    master, red = Master.of(app, "a red piece touches a blue piece"), TRUE[0]
    near, touching = ([red, *beside(TRUE[1:], [red], 0, gap_mm)] for gap_mm in (2.5, 0))
    draft, *_ = master.sees(seen(near, touching), *map(seen, OTHERS), calibration=CALIBRATION)
    master.do(settle, koan=draft["id"], fact=draft["question"]["fact"], answer=False)
    kept, *_ = master.sees(seen(touching, near), *map(seen, OTHERS), calibration=CALIBRATION)
    assert kept["verdict"] == "black"
    asked, *_ = master.sees(
        replace(seen(touching), reading=Reading.certain(derive(touching))), *map(seen, OTHERS), calibration=CALIBRATION
    )
    assert (asked["verdict"], asked["checks"]) == (None, 1)


def test_a_corrected_koan_that_the_next_picture_lacks_stays_but_is_not_the_next_one_called(app, reader):
    party = Party.at(app)
    reader.will_see(seen(MISREAD))
    party.master.send_picture()
    edit(party.master, old := party.master.current, TRUE)
    reader.will_see(seen(OTHERS[0]))
    party.master.send_picture()
    party.first.do("call", kind="master")
    new, kept = party.master.view()["master"]["drafts"]
    assert (kept["id"], kept["verdict"], kept["on_picture"]) == (old["id"], "white", False)
    assert party.screen.view()["call"]["koan"]["id"] == new["id"]


def test_a_look_alike_after_a_stone_was_given_is_not_corrected(master):
    [draft] = master.sees(seen(MISREAD))
    edit(master, draft, TRUE)
    master.mark("g1", "black")
    master.sees(from_side()(MISREAD))
    assert {name: each["corrected"] for name, each in master.koans.items()} == {"y2, b1": False, "r2, b1": True}


def test_a_logged_koan_that_is_misread_as_before_is_known_again(master):
    [draft] = master.sees(seen(MISREAD))
    edit(master, draft, TRUE)
    master.do("mark", koan=draft["id"], stone="white")
    [again] = master.sees(from_side()(MISREAD, stone=Stone.WHITE))
    assert again["twin"] == 1


def test_the_reader_is_told_what_the_master_has_settled_but_not_for_a_student(app, reader):
    party = Party.at(app)
    master = party.master
    reader.will_see(seen(MISREAD), *map(seen, OTHERS))
    master.send_picture()
    corrected, logged, *_ = master.view()["master"]["drafts"]
    edit(master, corrected, TRUE)
    master.do("mark", koan=logged["id"], stone="black")
    for device in (party.first, master):
        reader.will_see("g1")
        device.send_picture()
    master.do("intervention", choice="resign")
    view = master.view()
    master.do("next-round", round=view["round"]["id"], mode="free", master=view["round"]["master"]["id"])
    reader.will_see("g1")
    master.send_picture()
    first, students, second, next_rounds = reader.earlier
    assert (students, first.koans, first.camera, next_rounds.koans, next_rounds.camera) == (None, (), None, (), None)
    assert [[piece.colour for piece in koan] for koan in second.koans] == [["green", "blue"], ["red", "blue"]]
    assert second.koans[1].solids[0].base == pytest.approx(TRUE[0].base)
    assert second.camera.eye_mm == pytest.approx(CAMERA.eye_mm)


def test_an_answer_that_the_next_picture_bears_out_leaves_the_students_their_drawing(master):
    draft, *_ = master.sees(seen(MISREAD, TRUE), *map(seen, OTHERS))
    master.do("answer", koan=draft["id"], fact=draft["question"]["fact"], answer="red")
    first, second = seen(TRUE, MISREAD).reading.alternatives
    sure = Reading((replace(first, probability=0.97), replace(second, probability=0.03)))
    kept, *_ = master.sees(replace(seen(TRUE), reading=sure), *map(seen, OTHERS))
    assert (kept["corrected"], kept["trusted"]) == (True, True)


def test_a_corrected_piece_that_was_swapped_since_is_asked_about(master):
    draft, *_ = master.sees(seen(MISREAD), *map(seen, OTHERS))
    edit(master, draft, TRUE)
    again = from_side()
    swapped, *_ = master.sees(again([up("g2", -20, 0), TRUE[1]]), *map(again, OTHERS))
    assert (swapped["verdict"], swapped["question"]["answers"]) == (None, ["red", "green"])

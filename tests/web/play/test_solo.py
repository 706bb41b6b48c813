"""Playing the app alone: the first game's coach, the hint and the score."""

import pytest

from tests.web.devices import Device, Party, against_the_app


@pytest.fixture
def newcomer(app):
    device = Device(app, role="student")
    device.code = device.post("/api/first-game").json["code"]
    return device


def ask(student, what):
    return student.get(f"{student.api}/student/{what}")


def play_to_the_guess(newcomer, tested):
    assert newcomer.view()["coach"]["step"] == "look"
    newcomer.do("call", kind="master", notation=tested)
    newcomer.do("call", kind="mondo", notation=newcomer.view()["coach"]["mondo"])
    view = newcomer.view()
    assert (view["coach"]["step"], bool(view["call"]["koan"]["drawing"])) == ("mondo", True)
    newcomer.vote("black")
    return newcomer.view()["coach"]["guess"]


@pytest.mark.parametrize("tested", ["small {other}", "large {other}", "small {own}", "medium {own}, medium {own}"])
def test_whatever_a_newcomer_tests_the_guess_on_offer_earns_a_counterexample(newcomer, tested):
    rule = newcomer.table.snapshot.game.round.rule.text
    own = rule.split()[-2]
    offered = play_to_the_guess(newcomer, tested.format(own=own, other="red" if own != "red" else "blue"))
    newcomer.do("guess", text=offered)
    view = newcomer.answered()
    assert (view["coach"]["step"], view["guesses"][0]["outcome"]) == ("counterexample", "countered")
    assert view["koans"][-1]["pieces"].count(",") <= 1
    assert rule not in newcomer.get(f"/t/{newcomer.code}/student").text

    newcomer.do("guess", text=rule)
    assert newcomer.answered()["coach"]["step"] == "win"
    newcomer.do("next-round", round=view["round"]["id"], mode="free", by_app=True, level="easy")
    assert newcomer.view()["coach"] is None


def test_a_hint_is_the_same_whatever_the_rule_and_its_koan_can_be_tested(app):
    one, other = (against_the_app(app, rule, mode="free") for rule in ("it has a red piece", "it has no blue piece"))
    hint = ask(one, "hint").json
    assert hint == ask(other, "hint").json
    assert len(hint["rules"]) == 3
    assert [ask(each, "score").status_code for each in (one, other)] == [409, 409]
    one.do("call", kind="master", notation=hint["koan"])
    assert ask(one, "hint").json != hint


def test_hints_and_scores_are_only_for_one_who_plays_the_app_alone(app):
    first = against_the_app(app, mode="free")
    assert ask(Device(app, first.code), "hint").status_code == 403
    Device(app).join(first.code, "Student 2")
    for student in (first, Party.at(app).first):
        assert not student.view()["alone"]
        assert "plays the app alone" in ask(student, "hint").json["error"]


def test_the_score_counts_koans_beside_a_careful_players_who_needs_more_for_a_harder_rule(app):
    def score_of(rule, openers, **settings):
        student = against_the_app(app, rule, openers, mode="free", **settings)
        for notation in openers[:2]:
            student.do("call", kind="master", notation=notation)
        student.do("give-up")
        assert ask(student, "hint").status_code == 409
        found = ask(student, "score").json
        assert found["took"] == 2
        return found["careful"], found["is_lower_bound"]

    easy = score_of("it has a red piece", ("r1", "b1"))
    medium = score_of("it has a red piece and no flat piece", ("r1", "b1"))
    beyond = score_of("it has a red piece, no flat piece, and no large green piece", ("r1", "b1"))
    assert 0 < easy[0] < medium[0] < beyond[0] < 30
    assert (easy[1], medium[1], beyond[1]) == (False, False, True)
    assert score_of("it has a red piece", ("b1", "g1", "y1", "r1"))[0] < easy[0]
    assert 0 < score_of("there is a circle", ("c1", "s1"), graphs=True)[0] < 15


def test_old_demo_tables_make_way_unless_somebody_has_played_on_them(make_app, store, monkeypatch):
    monkeypatch.setattr("companion.service.demo.MOST_DEMO_TABLES", 2)
    app = make_app(demo=True)

    def visit():
        visitor = Device(app, role="student")
        visitor.code = visitor.post("/api/demo/solo").json["code"]
        visitor.answered()
        return visitor

    (player := visit()).do("call", kind="master", notation="r1")
    player.answered()
    _, *newest = visit(), visit(), visit()
    assert {each.code for each in store.tables()} == {each.code for each in (player, *newest)}

import json
from dataclasses import replace

import pytest

from koan.errors import InputError
from koan.geometry import derive
from koan.posing import builders
from koan.reading import Reading
from koan.words import Colour, Size, Stone
from vision.evaluation.labels import labelled_pictures
from vision.evaluation.scoring import Scores, score
from vision.table import SeenKoan, Table, outline_px, table_to_json

RED, BLUE = (Colour.RED, Size.SMALL), (Colour.BLUE, Size.LARGE)
STACK = builders.tower([BLUE, RED], (-100, 0))
AIMED = [builders.upright(BLUE, (100, 0)), builders.flat(RED, (50, 0))]


def table(camera, *koans, marker=Stone.WHITE, flaws=()):
    readings = (replace(Reading.certain(derive(solids)), flaws=flaws) for solids in koans)
    return Table(tuple(SeenKoan(each, marker, outline_px(each.koan.solids, camera)) for each in readings), camera, True)


@pytest.fixture
def scored(tmp_path, camera):
    def scores(read, edit=lambda truth: None, rules=()):
        truth = table_to_json(table(camera, STACK, AIMED))
        edit(truth)
        (tmp_path / "a.JPG").touch()
        (tmp_path / "a.truth.json").write_text(json.dumps(truth))
        result = Scores()
        score(result, *labelled_pictures(tmp_path), read, rules)
        return {name: (result.hits[name], cases) for name, cases in result.cases.items()}, result.misses

    return scores


def test_a_right_reading_scores_in_any_order(scored, camera):
    figures, misses = scored(table(camera, AIMED[::-1], STACK[::-1]))
    assert not misses
    assert figures["koans exact: stack"] == figures["koans exact: plain"] == (1, 1)
    assert figures["koans sure and right"] == (2, 2)
    assert figures["sure koans that are wrong"] == (0, 2)


@pytest.mark.parametrize(
    ("second", "fault"),
    [
        ([AIMED[0], replace(AIMED[1], colour=Colour.GREEN)], "colour"),
        ([AIMED[0], AIMED[1].turned(0.5, AIMED[1].centre)], "points_at"),
        ([AIMED[0]], "pieces"),
        ([*AIMED, builders.upright(RED, (100, 40))], "pieces"),
    ],
)
def test_each_fault_spoils_its_koan_alone(scored, camera, second, fault):
    figures, [miss] = scored(table(camera, STACK, second))
    assert miss.endswith(f": {fault}")
    assert figures["koans exact"] == figures["sure koans that are wrong"] == (1, 2)


def test_a_fact_labelled_borderline_may_go_either_way(scored, camera):
    read = table(camera, STACK, [AIMED[0], AIMED[1].turned(0.5, AIMED[1].centre)])
    figures, _ = scored(read, lambda truth: truth["koans"][1]["pieces"][1].update(points_at_borderline=[0]))
    assert figures["koans exact"] == (2, 2)


def test_a_wrong_stone_is_not_sure_and_right(scored, camera):
    figures, _ = scored(table(camera, STACK, AIMED, marker=None))
    assert (figures["koans exact"], figures["koans sure and right"]) == ((2, 2), (0, 2))


def test_only_certain_verdicts_can_be_wrong(scored, camera):
    rules = [lambda koan: len(koan) == 2]
    figures, _ = scored(table(camera, STACK, AIMED[:1]), rules=rules)
    assert (figures["verdicts that need no question"], figures["such verdicts that are wrong"]) == ((2, 2), (1, 2))
    figures, _ = scored(table(camera, STACK, AIMED[:1], flaws=("It is blurred.",)), rules=rules)
    assert figures["verdicts that need no question"] == (0, 2)
    assert "such verdicts that are wrong" not in figures


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({}, "no labelled picture"),
        ({"a.truth.json": "{}"}, "no picture beside it"),
        ({"a.png": "", "a.truth.json": "[]"}, "not a label"),
        ({"a.png": "", "a.truth.json": '{"koans": [{"pieces": [{"colour": "pink"}]}]}'}, "a.truth.json: .*pink"),
    ],
)
def test_a_bad_folder_is_refused_with_the_cause(tmp_path, files, complaint):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=complaint):
        labelled_pictures(tmp_path)

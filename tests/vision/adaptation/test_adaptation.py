import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from companion.cli import main
from koan.errors import InputError
from koan.words import CLASSIC_COLOURS, Colour
from vision.adaptation import guide
from vision.adaptation.folder import LearningFolder
from vision.adaptation.refit import Refit, Score, refit
from vision.evaluation.labels import labelled_pictures
from vision.pictures import decode_picture
from vision.table import looks_foreign

FOUND = "pieces found with the right colour and size"


def zendo(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def found(*arguments):
    return json.loads(zendo("evaluate", *arguments, "--json").stdout)["figures"][FOUND]


@pytest.mark.parametrize("count", range(1, 11))
def test_every_step_can_be_built_from_three_pieces_of_a_kind_and_repeats_nothing(count):
    colours = tuple(Colour)[:count]
    for step in guide.steps(colours):
        pieces = Counter(kind for shape, hues in step.things for kind in zip(shape.sizes, hues, strict=True))
        assert max(pieces.values()) <= (3 if count > 2 else 5)
        assert len(set(step.things)) == len(step.things) <= 20
    assert {thing.colours[0] for thing in guide.steps(colours)[0].things} == set(colours)


def test_the_wrong_layout_is_refused_with_the_count(odd_set, reader, camera):
    picture = decode_picture((odd_set / "step-3.jpg").read_bytes())
    with pytest.raises(InputError, match="has 12 things and the picture shows 6"):
        guide.examples_of(guide.steps(CLASSIC_COLOURS)[0], reader, picture, camera, CLASSIC_COLOURS)


def test_pieces_lying_down_are_not_taken_for_those_standing(odd_set, reader, camera):
    picture = decode_picture((odd_set / "step-2.jpg").read_bytes())
    with pytest.raises(InputError, match="look as this step shows"):
        guide.examples_of(guide.steps(CLASSIC_COLOURS)[0], reader, picture, camera, CLASSIC_COLOURS)


def test_a_learnt_set_is_read_better_in_games_and_a_reset_forgets_it(odd_set, laid_out, tmp_path):
    LearningFolder(tmp_path / "elsewhere").add(laid_out)
    examples = LearningFolder(tmp_path / "elsewhere").examples_path
    assert found(examples)["cases"] == sum(len(example.koan) for example in laid_out.values())

    assert "it is kept" in zendo("learn", examples, "--data", tmp_path).output
    before, after = found(odd_set), found(odd_set, "--learnt", tmp_path)
    assert after["hits"] - before["hits"] > before["cases"] / 4

    assert zendo("learn", "--reset", "--data", tmp_path).exit_code == 0
    assert "run `zendo learn` first" in zendo("evaluate", odd_set, "--learnt", tmp_path).output
    assert "needs 15 examples and has 0" in zendo("learn", "--data", tmp_path).output


def test_a_learnt_sets_pieces_are_no_longer_said_to_have_colours_that_are_not_in_play(odd_set, laid_out, reader):
    def foreign():
        tables = (reader.read(*each.load(), each.colours) for each in labelled_pictures(odd_set))
        return sum(looks_foreign(seen.reading) for table in tables for seen in table.koans)

    assert foreign() >= 6
    reader.adapt(refit(reader.shipped, list(laid_out.values())).correction)
    assert foreign() == 0


def test_labels_that_contradict_each_other_leave_a_good_recogniser_no_better(laid_out, reader):
    rng, muddled = np.random.default_rng(0), []
    for example in laid_out.values():
        pieces = tuple(replace(piece, colour=CLASSIC_COLOURS[rng.integers(4)]) for piece in example.koan)
        muddled.append(replace(example, koan=replace(example.koan, pieces=pieces)))
    outcome = refit(reader.shipped, muddled)
    assert outcome.after.right < outcome.axes / 2


@pytest.mark.parametrize(
    ("after", "is_better"),
    [((34, 0.7), True), ((34, 0.9), False), ((32, 0.5), False), ((30, 0.1), False), ((29, 0.1), False)],
)
def test_a_correction_is_kept_only_if_it_is_better_on_what_was_held_aside(after, is_better, reader, tmp_path):
    folder, correction = LearningFolder(tmp_path), np.zeros((404, 83))
    folder.keep(Refit(correction, 36, Score(20, 1.0), Score(30, 0.5)), reader)
    folder.keep(Refit(correction, 36, Score(30, 1.0), Score(*after)), reader)
    assert (folder.learnt() is not None) is (reader.network is not reader.shipped) is is_better


def test_a_folder_that_cannot_be_changed_is_named(reader, tmp_path):
    folder = LearningFolder(tmp_path)
    for name in ("learnt.npz", "examples/a.truth.json"):
        (folder.path / name).mkdir(parents=True)
    with pytest.raises(InputError, match=r"Cannot write in .*examples"):
        folder.remove("a")
    for after in (Score(30, 0.5), Score(10, 2.0)):
        with pytest.raises(InputError, match=r"Cannot write in .*learning"):
            folder.keep(Refit(np.zeros((404, 83)), 36, Score(20, 1.0), after), reader)


def test_a_correction_for_another_network_is_not_used_and_a_damaged_one_is_named(reader, tmp_path):
    folder = LearningFolder(tmp_path)
    folder.keep(Refit(np.zeros((404, 83)), 36, Score(20, 1.0), Score(30, 0.5)), reader)
    reader.shipped.digest = "another"
    assert folder.correction_for(reader) is None
    for content in (b"", b"PK\x03\x04", (folder.path / "learnt.npz").read_bytes()[:200]):
        (folder.path / "learnt.npz").write_bytes(content)
        with pytest.raises(InputError, match="learn again, or reset"):
            folder.learnt()

"""Tables on which the networks go wrong, and the reading must say so.

`python -m training tables FOLDER --kind KIND --seed 30` made those in data/tall and data/coins.
"""

from dataclasses import replace
from pathlib import Path

import pytest

from koan.questions import weigh
from vision.evaluation.labels import labelled_pictures
from vision.evaluation.scoring import Scores, score
from vision.pipeline.doubt.quality import TALL
from vision.pipeline.doubt.tints import ODD_TINTS
from vision.reader import Reader
from vision.table import Earlier, Followed, looks_foreign

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def reader():
    return Reader()


def read(reader, labelled, **how):
    return reader.read(*labelled.load(), labelled.colours, **how).koans


@pytest.mark.parametrize("labelled", labelled_pictures(HERE / "data/tall"), ids=lambda each: each.picture.stem)
def test_no_verdict_on_a_tall_stack_is_certain(reader, labelled):
    koans = read(reader, labelled)
    assert len(koans) >= len(labelled.koans)
    assert not any(weigh(seen.reading, lambda koan: len(koan) > 5).certain for seen in koans)
    assert sum(TALL in seen.reading.flaws for seen in koans) >= len(labelled.koans) - 1


def test_usual_stacks_and_tints_raise_neither_doubt(reader):
    [labelled, *_] = labelled_pictures(HERE.parents[1] / "benchmarks/tables")
    koans = read(reader, labelled)
    assert any(piece.stacked_on is not None for seen in koans for piece in seen.reading.koan)
    assert not {TALL, ODD_TINTS} & {flaw for seen in koans for flaw in seen.reading.flaws}


def test_where_many_koans_look_foreign_the_colours_of_the_rest_are_in_doubt_too(reader):
    [labelled, *_] = labelled_pictures(HERE / "adaptation/odd-set")
    koans = read(reader, labelled)
    assert all(ODD_TINTS in seen.reading.flaws for seen in koans)

    newest, *others = koans
    followed = [Followed(each.reading.koan, looks_foreign=looks_foreign(each.reading)) for each in others]
    [alone] = read(reader, labelled, within=[newest.box_px], earlier=Earlier(followed=tuple(followed)))
    assert ODD_TINTS in alone.reading.flaws
    usual = tuple(replace(each, looks_foreign=False) for each in followed)
    [alone] = read(reader, labelled, within=[newest.box_px], earlier=Earlier(followed=usual))
    assert ODD_TINTS not in alone.reading.flaws


def test_most_coins_beside_koans_are_not_taken_for_their_stones(reader):
    """Thirteen of the 18 koans have a coin, and four of those pass for stones."""
    scores = Scores()
    for labelled in labelled_pictures(HERE / "data/coins"):
        score(scores, labelled, reader.read(*labelled.load(), labelled.colours))
    assert scores.hits["stones right"] >= 13

"""Measures "learn my set" on rendered sets: `python -m benchmarks.pictures.learning [--sets N] [--usual]`.

Each set is laid out as the guide asks, and then read in games that the fit has not seen, before and after.
"""

from pathlib import Path

import click
import numpy as np

from koan.errors import InputError
from training.datasets.tables import truth_of
from training.fixtures.odd_sets import COLOURS, OddSet, laid_out
from vision.adaptation import guide
from vision.adaptation.refit import refit
from vision.evaluation.labels import Labelled, true_koan
from vision.evaluation.scoring import Scores, score
from vision.reader import Reader

FIGURES = ("pieces found with the right colour and size", "koans exact", "sure koans that are wrong")


@click.command()
@click.option("--sets", default=8, show_default=True)
@click.option("--games", default=4, show_default=True, help="Pictures of six koans for each set.")
@click.option("--seed", default=100, show_default=True, help="The first set's. The constants were chosen on 0 to 9.")
@click.option("--usual", is_flag=True, help="Use tints and lamps from within the range of training.")
def main(sets: int, games: int, seed: int, usual: bool) -> None:
    reader, before, after, kept = Reader(), Scores(), Scores(), 0
    for number in range(seed, seed + sets):
        odd, rng, examples = OddSet.of(number, not usual), np.random.default_rng(number), []
        reader.adapt(None)
        for step in guide.steps(COLOURS):
            try:
                picture = odd.picture(rng, laid_out(rng, step.things))
                examples += guide.examples_of(step, reader, picture, odd.camera, COLOURS)
            except InputError as error:
                click.echo(f"Set {number}: {error}")
        try:
            outcome = refit(reader.shipped, examples)
        except InputError:
            outcome = None
        correction = outcome.correction if outcome and outcome.is_better else None
        kept += correction is not None
        for _ in range(games):
            picture = odd.picture(rng, scene := odd.game(rng))
            truth = Labelled(Path(), None, COLOURS, False, tuple(map(true_koan, truth_of(scene, odd.camera)["koans"])))
            for scores, used in ((before, None), (after, correction)):
                reader.adapt(used)
                score(scores, truth, reader.read(picture, odd.camera, COLOURS))
    click.echo(f"The correction was kept for {kept} of {sets} sets.")
    for figure in FIGURES:
        click.echo(f"{figure}: " + " → ".join(f"{s.hits[figure]} of {s.cases[figure]}" for s in (before, after)))


if __name__ == "__main__":
    main()

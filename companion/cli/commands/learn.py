"""`zendo learn`"""

import hashlib
import sys
from pathlib import Path

import click

from companion.cli.data import data_option
from vision.adaptation.examples import read_examples
from vision.adaptation.folder import LearningFolder
from vision.adaptation.refit import refit
from vision.reader import Reader


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
@data_option
@click.option("--reset", is_flag=True, help="Forget what was learnt, and delete the examples.")
def learn(folder: Path | None, data: Path, reset: bool) -> None:
    """Adapt the recogniser to your own pieces, table and light.

    It learns from the examples that the host's "Learn my set" page has gathered, and from the labelled pictures in
    DIR, which join them. A server takes up the result when it next starts.
    """
    kept = LearningFolder(data)
    if reset:
        kept.reset()
        click.echo("The recogniser is as it came.")
    if reset and not folder:
        return
    # Named by content, so that the same picture given twice is not tested against itself.
    known = {example.jpeg for example in kept.examples().values()}
    given = [example for example in read_examples(folder).values() if example.jpeg not in known] if folder else []
    kept.add({f"given-{hashlib.sha256(example.jpeg).hexdigest()[:12]}": example for example in given})
    examples = list(kept.examples().values())
    reader = Reader()
    with click.progressbar(
        length=len(examples), label="Learning", file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        outcome = refit(reader.shipped, examples, lambda: bar.update(1))
    kept.keep(outcome, reader)
    click.echo(f"Of {outcome.axes} held aside, {outcome.after.right} are right, against {outcome.before.right} before.")
    click.echo("That is better, so it is kept." if outcome.is_better else "That is no better, so it is not kept.")

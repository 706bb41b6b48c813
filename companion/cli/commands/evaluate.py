"""`zendo evaluate`"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import click

from companion.cli.koan_files import file_start
from companion.cli.pictures import learnt_option, make_reader, read_file
from companion.rules import RuleError, parse_rule
from companion.rules.decks.rule_files import rule_lines
from koan.core import Koan
from koan.errors import InputError
from vision.evaluation.labels import labelled_pictures
from vision.evaluation.scoring import Scores, score


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--rules", type=click.Path(path_type=Path), help="Also score the verdicts of these rules, one a line.")
@click.option("--uncalibrated", is_flag=True, help="Estimate each view, even where there is a calibration.")
@click.option("--misses", is_flag=True, help="List each koan that was read wrongly.")
@learnt_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(
    folder: Path, rules: Path | None, uncalibrated: bool, misses: bool, learnt: Path | None, as_json: bool
) -> None:
    """Score the reading of labelled pictures.

    DIR holds NAME.jpg (or any other kind of picture), NAME.truth.json in the form that `zendo read --json` prints,
    and optionally NAME.camera.json.
    """
    pictures = labelled_pictures(folder)
    reader = make_reader(learnt)
    scores = Scores()
    judges = _judges(rules) if rules else []
    with click.progressbar(pictures, label="Reading", file=sys.stderr, hidden=not sys.stderr.isatty()) as progress:
        for labelled in progress:
            try:
                calibration = None if uncalibrated else labelled.calibration
                _, table = read_file(reader, labelled.picture, calibration, labelled.colours)
            except InputError as error:
                raise InputError(f"{labelled.picture}: {error}") from None
            score(scores, labelled, table, judges)
    figures = {name: {"hits": scores.hits[name], "cases": cases} for name, cases in sorted(scores.cases.items())}
    if as_json:
        click.echo(json.dumps({"pictures": len(pictures), "figures": figures, "misses": scores.misses}))
        return
    for miss in scores.misses if misses else ():
        click.echo(miss)
    for name, figure in figures.items():
        click.echo(f"{name:46}{figure['hits'] / figure['cases']:8.2%}  {figure['hits']} of {figure['cases']}")


def _judges(path: Path) -> list[Callable[[Koan], bool]]:
    judges: list[Callable[[Koan], bool]] = []
    for number, text in rule_lines(file_start(path)):
        try:
            judges.append(parse_rule(text).holds)
        except RuleError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return judges

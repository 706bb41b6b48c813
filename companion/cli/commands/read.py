"""`zendo read`"""

import json
import math
from pathlib import Path

import click
from PIL import Image

from companion.cli.pictures import learnt_option, make_reader, read_file
from koan.errors import InputError
from koan.notation import koan_notation
from koan.questions import doubts
from koan.reading import Reading
from koan.words import parse_colours
from vision import annotate as annotation
from vision.table import SeenKoan, Table, table_to_json

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("image", type=_FILE)
@click.option("--calibration", type=_FILE, help="The camera's calibration. Without one, the view is estimated.")
@click.option("--colours", "--colors", help="The colours in play, such as red,yellow,green,blue. By default, all ten.")
@click.option("--annotate", type=_FILE, help="Also draw the reading on the picture, and save it as this file.")
@learnt_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def read(
    image: Path,
    calibration: Path | None,
    colours: str | None,
    annotate: Path | None,
    learnt: Path | None,
    as_json: bool,
) -> None:
    """Read the koans in a picture of the table."""
    palette = None if colours is None else parse_colours(colours)
    picture, table = read_file(make_reader(learnt), image, calibration, palette)
    if annotate and annotate.exists() and any(annotate.samefile(given) for given in (image, calibration) if given):
        raise InputError(f"Saving the drawing as {annotate} would overwrite what was given; choose another name.")
    if annotate:
        try:
            Image.fromarray(annotation.annotate(picture, table)).save(annotate, quality=92)
        except (OSError, ValueError, KeyError):
            raise InputError(f"Cannot save {annotate}; give a .jpg or .png name in a folder that exists.") from None
    click.echo(json.dumps(table_to_json(table)) if as_json else _for_people(table))


def _reasons(reading: Reading) -> list[str]:
    """Why a reading is not sure. Slight doubts can add up to that, with none worth a question."""
    found = [*(f"  ! {flaw}" for flaw in reading.flaws), *(f"  ? {question.text}" for question in doubts(reading))]
    chance = math.floor(100 * reading.alternatives[0].probability)
    return found if found or reading.sure else [f"  ? This is only {chance}% likely. Are the pieces as listed?"]


def _for_people(table: Table) -> str:
    lines = []
    for number, seen in enumerate((each for each in table.koans if not each.is_supply), 1):
        stone = f"{seen.marker} stone" if seen.marker else "no stone"
        stone += "" if seen.marker_is_sure else " (hard to tell)"
        certainty = "sure" if seen.sure else "check it"
        lines.append(f"Koan {number} at {_middle(seen)}, {stone}, {certainty}")
        lines.append(f"  {koan_notation(seen.reading.koan)}")
        lines += _reasons(seen.reading)
    lines = lines or ["No koans were found. Use a sharp, well-lit picture, taken from above the pieces."]
    lines += [
        f"Spare pieces at {_middle(seen)}, not a koan: {koan_notation(seen.reading.koan)}"
        for seen in table.koans
        if seen.is_supply
    ]
    return "\n".join(lines)


def _middle(seen: SeenKoan) -> str:
    left, top, right, bottom = seen.box_px
    return f"({(left + right) // 2}, {(top + bottom) // 2})"

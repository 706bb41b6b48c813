"""Reading a picture named on the command line."""

from pathlib import Path

import click

from calibration.camera import Camera
from koan.errors import InputError
from koan.words import parse_colours
from vision.adaptation.folder import LearningFolder
from vision.pictures import Picture, decode_picture
from vision.reader import Reader
from vision.table import Table

# An uncompressed 50-megapixel TIFF of 16 bits is 300 MB.
_MAX_BYTES = 320_000_000

learnt_option = click.option(
    "--learnt",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Use what “learn my set” keeps in this data folder.",
)


def file_content(path: Path) -> bytes:
    """Raises `InputError` if the file cannot be read."""
    try:
        with path.open("rb") as file:
            content = file.read(min(path.stat().st_size or _MAX_BYTES, _MAX_BYTES) + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); check the file's name.") from None
    if len(content) > _MAX_BYTES:
        raise InputError(f"{path} is too large to be a picture or a calibration; check the file's name.")
    return content


def load(image: Path, calibration: Path | None) -> tuple[Picture, Camera | None]:
    camera = Camera.parse(file_content(calibration)) if calibration else None
    return decode_picture(file_content(image)), camera


def make_reader(learnt: Path | None) -> Reader:
    """The shipped recogniser, with what has been learnt in the data folder `learnt` if one is given."""
    reader = Reader()
    if learnt:
        if (correction := LearningFolder(learnt).correction_for(reader)) is None:
            raise InputError(f"Nothing has been learnt in {learnt} with this recogniser; run `zendo learn` first.")
        reader.adapt(correction)
    return reader


def read_table(image: Path, calibration: Path | None, colours: str | None) -> Table:
    """The koans in a picture file. `colours` is a list such as "red,green". Raises `InputError`."""
    palette = None if colours is None else parse_colours(colours)
    return Reader().read(*load(image, calibration), palette)

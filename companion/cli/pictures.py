"""Reading a picture named on the command line."""

from collections.abc import Sequence
from pathlib import Path

import click

from calibration.setup import Setup
from koan.errors import InputError
from koan.files import file_errors
from koan.words import Colour
from vision.adaptation.folder import LearningFolder
from vision.pictures import Picture, decode_picture
from vision.reader import Reader, read_as_set_up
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
    """The bytes of a picture or a calibration. Raises `InputError` if the file cannot be read."""
    with file_errors(f"read {path}", "check the file's name"), path.open("rb") as file:
        size = path.stat().st_size  # A pipe has none.
        content = file.read((size or _MAX_BYTES) + 1) if size <= _MAX_BYTES else b""
    if max(size, len(content)) > _MAX_BYTES:
        raise InputError(
            f"{path} is over {_MAX_BYTES // 10**6} MB, too large for a picture or a calibration; check the file's name."
        )
    return content


def make_reader(learnt: Path | None) -> Reader:
    """The shipped recogniser, with what has been learnt in the data folder `learnt` if one is given."""
    reader = Reader()
    if learnt:
        if (correction := LearningFolder(learnt).correction_for(reader)) is None:
            raise InputError(f"Nothing has been learnt in {learnt} with this recogniser; run `zendo learn` first.")
        reader.adapt(correction)
    return reader


def read_file(
    reader: Reader, image: Path, calibration: Path | None, colours: Sequence[Colour] | None
) -> tuple[Picture, Table]:
    """A picture and its koans. A calibration's white reference, ignored areas and stones count, as for the camera."""
    setup = Setup.parse(file_content(calibration)) if calibration else None
    picture = decode_picture(file_content(image))
    return picture, read_as_set_up(reader, picture, setup, colours)

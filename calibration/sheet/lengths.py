"""Lengths as people type them, checked against what they can be."""

import re

from calibration.sheet import printing
from calibration.sheet.bundle import Known
from koan.errors import InputError

_MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "inch": 25.4, "inches": 25.4, '"': 25.4, "”": 25.4}
_LENGTH = re.compile(r"(\d{1,5}(?:[.,]\d{1,6})?)(?:[ -](\d{1,2})/([1-9]\d?))? ?(\D*)", re.ASCII)
# "Fit to page" shrinks a print by a tenth at most. A3 is 1.41 times A4, and two to a page 0.71.
_PRINT_SCALES = (0.65, 1.45)
_MOST_STRETCH = 0.03
_HEIGHTS_MM = (150, 3000)


def length_mm(text: str, what: str, least_mm: float, most_mm: float) -> float:
    """A length such as 178 (millimetres), 17,8 cm or 7 1/16 in. Raises `InputError`, which names `what`."""
    match = _LENGTH.fullmatch(" ".join(text.lower().split()))
    if not match or (unit := match[4].rstrip(".") or "mm") not in _MM_PER_UNIT:
        raise InputError(f"“{text[:40]}” is not a length; give {what} as a number with mm, cm or in.")
    length = (float(match[1].replace(",", ".")) + int(match[2] or 0) / int(match[3] or 1)) * _MM_PER_UNIT[unit]
    if not least_mm <= length <= most_mm:
        raise InputError(
            f"{length:g} mm cannot be {what}, which is between {least_mm:g} and {most_mm:g} mm; "
            "measure again, and give the unit: mm, cm or in."
        )
    return length


def measured(across: str | None, down: str | None, height: str | None, focal_px: float | None = None) -> Known:
    """What a person measured. One of the sheet's lines alone gives the scale of both. Raises `InputError`."""
    lines = (
        (across, "the line across the sheet", printing.ACROSS_MM),
        (down, "the line down the sheet", printing.DOWN_MM),
    )
    scales = [
        length_mm(text, what, *(round(each * nominal) for each in _PRINT_SCALES)) / nominal
        for text, what, nominal in lines
        if text
    ] or [1.0]
    if abs(scales[0] / scales[-1] - 1) > _MOST_STRETCH:
        raise InputError(
            "The sheet’s two lines disagree about its scale; check that the lengths are not swapped "
            f"({printing.ACROSS_MM:g} mm across, {printing.DOWN_MM:g} mm down), or print it again at 100%."
        )
    height_mm = length_mm(height, "the lens’s height above the table", *_HEIGHTS_MM) if height else None
    return Known(focal_px, height_mm, scales[0] * printing.ACROSS_MM, scales[-1] * printing.DOWN_MM)

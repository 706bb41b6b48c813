"""Notices a set whose tints the reader does not know. Where some pass for colours not in play, others may pass for
ones that are, and nothing about those pieces themselves would show it.
"""

from collections.abc import Mapping
from dataclasses import replace

from calibration.camera import Camera
from vision.table import Earlier, SeenKoan, looks_foreign, outline_px, overlap

ODD_TINTS = (
    "Several koans seem to have colours that are not in play; "
    "check this one’s colours, and add those or use Learn my set."
)
# The fewest koans that must look foreign, and the least share of the table's.
_FEWEST, _LEAST_SHARE = 2, 0.25


def with_odd_tints(koans: Mapping[int, SeenKoan], earlier: Earlier, camera: Camera) -> dict[int, SeenKoan]:
    """The koans, each with a flaw if many look foreign. Those that a fixed camera has not read again count too."""
    signs = [looks_foreign(each.reading) for each in koans.values()]
    for followed in earlier.followed or ():
        box = outline_px(followed.koan.solids or (), camera)
        if followed.is_untouched and not any(overlap(box, each.box_px) for each in koans.values()):
            signs.append(followed.looks_foreign)
    if sum(signs) < max(_FEWEST, _LEAST_SHARE * len(signs)):
        return dict(koans)
    return {
        number: replace(each, reading=replace(each.reading, flaws=(*each.reading.flaws, ODD_TINTS)))
        for number, each in koans.items()
    }

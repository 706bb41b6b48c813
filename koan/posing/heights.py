"""The heights of a koan's pieces, at the places that its facts give them."""

from koan.core import Koan
from koan.geometry.heights import higher_than, partly_inside
from koan.posing.stated import solids_as_stated


def lower_than(koan: Koan) -> list[set[int]]:
    return higher_than(solids_as_stated(koan))


def around_tips(koan: Koan) -> list[set[int]]:
    return partly_inside(koan, solids_as_stated(koan))

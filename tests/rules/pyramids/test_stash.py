import pytest

from koan.errors import InputError
from koan.notation import parse_koan
from koan.stash import ARCADE, CLASSIC, Stash
from koan.words import Colour, Size


def test_the_boxed_sets():
    assert (len(CLASSIC), len(ARCADE)) == (60, 90)


def test_free_pieces_leave_out_what_has_run_out():
    free = Stash(copies=2).free([parse_koan("r1, r1, r1, g3", posed=False)])
    assert (Colour.RED, Size.SMALL) not in free and free[Colour.GREEN, Size.LARGE] == 1 and free.total() == 21


def test_a_set_can_build_only_what_it_has():
    four = parse_koan("r1, r1, r1, r1", posed=False)
    assert CLASSIC.can_build(four) and not ARCADE.can_build(four)


@pytest.mark.parametrize(("colours", "copies"), [((), 5), ((Colour.RED, Colour.RED), 5), ((Colour.RED,), 0)])
def test_an_unusable_set_is_refused(colours, copies):
    with pytest.raises(InputError, match="Give the set"):
        Stash(colours, copies)

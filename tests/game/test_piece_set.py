"""A koan that is given by hand has only the pieces of the table's set."""

import pytest

from companion.game.moves import drafts, submissions
from koan.errors import InputError
from koan.notation import parse_koan
from tests.game.playing import Play, reading, sighting

SIX_REDS = ", ".join(["r1"] * 6)


@pytest.mark.parametrize(("notation", "why"), [("p1", "no purple pieces"), (SIX_REDS, "only 5 of the small red")])
def test_neither_master_nor_student_builds_beyond_the_set(notation, why):
    play = Play().opened()
    koan = parse_koan(notation, posed=False)
    draft = play.build("g1")
    play.do(submissions.build, "a", None, parse_koan("g1"))
    for move in (
        (drafts.add, [koan]),
        (drafts.restate, draft, koan),
        (submissions.build, "a", None, koan),
        (submissions.build, "a", play.round.uncalled("a")[0].id, koan),
    ):
        with pytest.raises(InputError, match=why):
            play.do(*move)


def test_the_pieces_of_a_photographed_koan_are_not_counted():
    play = Play().opened()
    seen = play.see(sighting(reading("r1, r1, r1, r1, r1, y1")))
    play.do(drafts.restate, seen, parse_koan(SIX_REDS, posed=False))
    assert play.round.drafts[seen].facts.summary == ", ".join(["small red"] * 6)
    with pytest.raises(InputError, match="no purple pieces"):
        play.do(drafts.restate, seen, parse_koan("p1"))

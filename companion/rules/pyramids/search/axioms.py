"""What holds of every real koan. A proof may assume these and nothing else, so each is tested on built scenes."""

from collections.abc import Set
from functools import cache

from companion.rules.english.parsing import try_parse
from companion.rules.logic import Formula, Link, primitives
from companion.rules.pyramids.english import PyramidEnglish
from companion.rules.pyramids.space_words import MEASURED
from companion.rules.pyramids.words import SPATIAL
from koan.stash import CLASSIC

#: The links and the measure that are about direction or distance.
OF_SPACE: tuple[Link | str, ...] = (*MEASURED, "line")

AXIOMS = (
    "there is a grounded piece",
    "if there is a weird piece, then there are at least 2 pieces",
    "every ungrounded piece touches a piece",
    "every weird piece rests on a piece",
    "every ungrounded upright piece rests on a piece",
    "no grounded non-weird piece rests on a piece",
    "no piece X rests on a piece that does not touch X",
    "no piece X is stacked on a piece that does not touch X",
    "no piece is stacked on at least 2 pieces",
    "no piece is stacked under at least 2 pieces",
    "every piece that is stacked on a piece belongs to a stack",
    "every piece that touches a piece belongs to a cluster",
    "no piece X is stacked on a piece that is not the same orientation as X",
    "no piece X is stacked on a piece that does not point at X",
    "no grounded upright piece is stacked on a piece",
    "no non-flat piece X is stacked on a piece that does not support X",
    "no upright piece X rests on a piece that is distinct from a piece that is stacked under X",
    "no flat piece (that is stacked on a piece) rests on a piece",
    "no piece X is inside a piece that is not larger than X",
    "no piece X is inside a piece that is not pointed at by X",
    "no piece X is inside a piece that is inside a piece that does not cover X",
    "no upright piece X points at a grounded upright piece that does not cover X",
    "no upright piece X points at an upright piece that points at X",
    "no piece X is stacked on a piece that is not at least partly inside X",
    "no piece X is inside a piece that is not over the tip of X",
    "no piece X is at least partly inside a piece that is not pointed at by X",
    "no piece X is higher than a piece that is higher than X",
    "no piece X is higher than a piece that is higher than a piece that is not lower than X",
    "no upright piece X is stacked on a piece that is not lower than X",
)
#: These are read only for a rule about direction or distance.
SPACE_AXIOMS = (
    "no upright piece X is distinct from an upright piece that does not point the same way as X",
    "no upright piece points the same way as a flat piece",
    "no upright piece points the opposite way to a non-weird piece",
    "no upright piece is at right angles to a non-weird piece",
    "no piece X is stacked on a piece that does not point the same way as X",
    "no piece X points the same way as a piece that points the opposite way to X",
    "no piece X points the same way as a piece that is at right angles to X",
    "no piece X points the opposite way to a piece that is at right angles to X",
    "no upright piece is tip to tip with an upright piece",
    "no upright piece is tip to tip with a grounded flat piece",
    "no piece X is stacked on a piece that is tip to tip with X",
    "no piece X touches a piece that is not among the pieces closest to X",
    "every piece that is distinct from a piece has as a closest piece a piece",
    "every piece that is distinct from a piece has as a furthest piece a piece",
    "if a piece is between two others, then three pieces are in a line",
    "if (a piece is stacked on a piece, and there are at least 3 pieces), then three pieces are in a line",
    "there is no piece X such that (there is a piece Y such that (there is a piece Z such that (there is a piece U such"
    " that (X is closer to Y than Z is to U, and Z is closer to U than X is to Y))))",
)
#: These set counts against each other, which slows the solver, so they are tried last.
COUNTING_AXIOMS = (
    "the number of stacks equals the number of pieces that (are stacked on a piece and are stacked under no piece)",
    "the number of pieces that are stacked on a piece equals the number of pieces that are stacked under a piece",
)


@cache
def _parsed(text: str) -> tuple[Formula, frozenset[object]]:
    """An axiom's one meaning, and the spatial relations that it uses."""
    [meaning] = try_parse(text, PyramidEnglish(CLASSIC)).meanings
    return meaning.formula, primitives(meaning.formula) & {*SPATIAL, *OF_SPACE}


def axioms_within(links: Set[Link | str], texts: tuple[str, ...] = AXIOMS) -> list[Formula]:
    """The axioms that use no spatial relation but these."""
    return [formula for formula, used in map(_parsed, texts) if used <= links]

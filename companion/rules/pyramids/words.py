"""The vocabulary of pyramid koans. Derived words are defined in the logic, so judging and proving share them."""

from collections.abc import Sequence

from companion.rules.logic import SAME, Formula, Is, Link, Rel, Sort, Trait, Var
from companion.rules.logic.base_vocabulary import BEFORE, A, B, C, family, groups
from companion.rules.logic.base_vocabulary import PIECE as PIECE
from companion.rules.logic.normal import conj, disj, exists, negate
from koan.stash import Stash
from koan.words import Colour, Orientation, Size

COLOUR, SIZE, ORIENTATION = family("colour", Colour), family("size", Size), family("orientation", Orientation)
ASPECTS = (SIZE, ORIENTATION, COLOUR)
GROUNDED = Trait("grounded")
#: Every trait that a koan states, by name.
TRAITS = {trait.name: trait for aspect in ASPECTS for trait in aspect.values} | {"grounded": GROUNDED}
SMALL, MEDIUM, LARGE = SIZE.values
UPRIGHT, FLAT, WEIRD = ORIENTATION.values

ALIKE = {aspect: aspect.alike for aspect in ASPECTS if aspect.alike}
ASPECT_OF = {link: aspect for aspect, link in ALIKE.items()}
LARGER = Link("larger")
TOUCHES = Link("touches", symmetric=True)
POINTS_AT = Link("points_at")
STACKED_ON = Link("stacked_on")
RESTS_ON = Link("rests_on")
INSIDE = Link("inside")
PARTLY_INSIDE = Link("partly_inside")
HIGHER = Link("higher")
#: The links that depend on where pieces are, and that the world supplies.
SPATIAL = (TOUCHES, POINTS_AT, STACKED_ON, RESTS_ON, INSIDE, PARTLY_INSIDE, HIGHER)
ABOVE = Link("above", closure=Link("just_above", definition=disj(Rel(RESTS_ON, A, B), Rel(INSIDE, B, A))))
CONNECTED = Link("connected", symmetric=True, closure=TOUCHES)
_UP_THE_STACK = Link("up_the_stack", closure=STACKED_ON)


def values_in(stash: Stash) -> dict[Sort, Sequence[Trait]]:
    """The colours, sizes and orientations that a set's pieces can have."""
    return {COLOUR: [TRAITS[colour] for colour in stash.colours], SIZE: SIZE.values, ORIENTATION: ORIENTATION.values}


def _trios(name: str, link: Link) -> Sort:
    """A small linked to a medium linked to a large."""

    def chain(small: Var, medium: Var, large: Var) -> Formula:
        return conj(Is(SMALL, small), Is(MEDIUM, medium), Rel(link, small, medium), Rel(link, medium, large))

    whole = conj(Is(LARGE, A), exists(B, exists(C, chain(C, B, A))))
    return groups(name, whole, exists(C, disj(chain(A, C, B), chain(C, A, B))))


STACK = groups(
    "stack",
    conj(exists(B, Rel(STACKED_ON, B, A)), negate(exists(B, Rel(STACKED_ON, A, B)))),
    Rel(_UP_THE_STACK, A, B),
)
CLUSTER = groups(
    "cluster",
    conj(exists(B, Rel(TOUCHES, A, B)), negate(exists(B, conj(Rel(BEFORE, B, A), Rel(CONNECTED, A, B))))),
    Rel(CONNECTED, A, B),
)
TREE, NEST = _trios("tree", STACKED_ON), _trios("nest", INSIDE)
STRUCTURES = (STACK, TREE, NEST, CLUSTER)

TOP_OF = Link("top_of", definition=conj(Rel(_UP_THE_STACK, A, B), negate(exists(C, Rel(STACKED_ON, C, A)))))
BOTTOM_OF = Link("bottom_of", definition=Rel(SAME, A, B))

#: What the words mean, to show to players.
DEFINITIONS = {
    "upright": "Its tip points straight up, whether it is on the table or not.",
    "flat": "It lies with a side level, whether it is on the table or not.",
    "weird": "Neither upright nor flat: hooked on a tip, say, or leaning.",
    "grounded": "It touches the table. “On the table” means this. All the pieces of a nest are grounded.",
    "touches": "It is in contact with another piece. The table is not a piece, and nested pieces do not touch.",
    "points at": "A ray from its tip meets the other. The ray goes through pieces, and runs on along the table.",
    "stacked on": "It is seated over the other's tip, upright or lying down.",
    "stack, tower": "Two or more pieces, each stacked on the last, taken as a whole.",
    "on top of, rests on": "The other holds it up: it is stacked upright on it, hooked on it or leaning on it.",
    "above, below": "It is on top of the other or covers it, directly or by way of other pieces.",
    "inside, covers": "One piece is wholly within the other.",
    "partly inside": "At least its tip is within the other.",
    "tree": "A small stacked on a medium stacked on a large.",
    "nest": "A large over a medium over a small.",
    "cluster": "Two or more pieces that are connected by touching, taken as a whole.",
    "higher, highest": "Its highest point is more than 2 mm above the other's. Several pieces can tie for highest.",
    "tallest, shortest": "Of stacks: those with the most, or the fewest, pieces.",
    "pips": "1 for a small, 2 for a medium, 3 for a large. A group has the sum of its pieces' pips, or 0 if empty.",
    "largest, smallest": "All the pieces of the biggest, or least, size present.",
    "every, all": "Also true when there are none.",
    "or": "One, the other, or both.",
    "even": "0 is even.",
}

"""The vocabulary of pyramid koans. Derived words are defined in the logic, so judging and proving share them."""

from companion.rules.logic import SAME, Formula, Is, Link, Rel, Sort, Trait, Var
from companion.rules.normal import conj, disj, exists, negate
from koan.words import Colour, Orientation, Size

PIECE = Sort("piece", Trait("piece"))


def _values(name: str, words: type[Colour | Size | Orientation]) -> Sort:
    return Sort(name, Trait(name), Link(f"has_{name}"), tuple(Trait(word.value, name) for word in words))


COLOUR, SIZE, ORIENTATION = _values("colour", Colour), _values("size", Size), _values("orientation", Orientation)
ASPECTS = (SIZE, ORIENTATION, COLOUR)
GROUNDED = Trait("grounded")
#: Every trait that a koan states, by name.
TRAITS = {trait.name: trait for aspect in ASPECTS for trait in aspect.values} | {"grounded": GROUNDED}
SMALL, MEDIUM, LARGE = SIZE.values
UPRIGHT, FLAT, WEIRD = ORIENTATION.values

ALIKE = {aspect: Link(f"same_{aspect}", symmetric=True, reflexive=True) for aspect in ASPECTS}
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
#: An arbitrary order on pieces, by which a group picks the one that stands for it.
BEFORE = Link("before")

_A, _B, _C = (Var(number, PIECE) for number in range(3))

ABOVE = Link("above", closure=Link("just_above", definition=disj(Rel(RESTS_ON, _A, _B), Rel(INSIDE, _B, _A))))
CONNECTED = Link("connected", symmetric=True, closure=TOUCHES)
_UP_THE_STACK = Link("up_the_stack", closure=STACKED_ON)


def _groups(name: str, stands_for_one: Formula, member: Formula) -> Sort:
    """Groups, each stood for by a piece A. `member` says when a piece A is in the group that B stands for."""
    return Sort(
        name, Trait(name, definition=stands_for_one), Link(f"in_{name}", definition=disj(Rel(SAME, _A, _B), member))
    )


def _trios(name: str, link: Link) -> Sort:
    """A small linked to a medium linked to a large."""

    def chain(small: Var, medium: Var, large: Var) -> Formula:
        return conj(Is(SMALL, small), Is(MEDIUM, medium), Rel(link, small, medium), Rel(link, medium, large))

    whole = conj(Is(LARGE, _A), exists(_B, exists(_C, chain(_C, _B, _A))))
    return _groups(name, whole, exists(_C, disj(chain(_A, _C, _B), chain(_C, _A, _B))))


STACK = _groups(
    "stack",
    conj(exists(_B, Rel(STACKED_ON, _B, _A)), negate(exists(_B, Rel(STACKED_ON, _A, _B)))),
    Rel(_UP_THE_STACK, _A, _B),
)
CLUSTER = _groups(
    "cluster",
    conj(exists(_B, Rel(TOUCHES, _A, _B)), negate(exists(_B, conj(Rel(BEFORE, _B, _A), Rel(CONNECTED, _A, _B))))),
    Rel(CONNECTED, _A, _B),
)
TREE, NEST = _trios("tree", STACKED_ON), _trios("nest", INSIDE)
STRUCTURES = (STACK, TREE, NEST, CLUSTER)

TOP_OF = Link("top_of", definition=conj(Rel(_UP_THE_STACK, _A, _B), negate(exists(_C, Rel(STACKED_ON, _C, _A)))))
BOTTOM_OF = Link("bottom_of", definition=Rel(SAME, _A, _B))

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
    "pips": "1 for a small, 2 for a medium, 3 for a large. A group has the sum of its pieces' pips, or 0 if empty.",
    "largest, smallest": "All the pieces of the biggest, or least, size present.",
    "every, all": "Also true when there are none.",
    "or": "One, the other, or both.",
    "even": "0 is even.",
}

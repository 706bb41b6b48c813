"""The vocabulary of direction and distance, and of how a stack's sizes run. `koan.space` has the facts."""

from companion.rules.logic import SAME, Formula, Link, Rel, Trait, Var
from companion.rules.logic.base_vocabulary import A, B, C, D
from companion.rules.logic.normal import conj, disj, exists, multi_rel, negate
from companion.rules.pyramids.words import LARGER, STACK, STACKED_ON
from koan.core import SpaceWord

SAME_WAY, OPPOSITE_WAYS, RIGHT_ANGLES, TIP_TO_TIP = (
    Link(word, symmetric=True, measured=True)
    for word in (SpaceWord.SAME_WAY, SpaceWord.OPPOSITE_WAYS, SpaceWord.RIGHT_ANGLES, SpaceWord.TIP_TO_TIP)
)
BETWEEN = Link(SpaceWord.BETWEEN, measured=True, apart=((0, 1), (0, 2), (1, 2)), swappable=((1, 2),))
CLOSER = Link(SpaceWord.CLOSER, measured=True, apart=((0, 1), (2, 3)), swappable=((0, 1), (2, 3)))
#: The links that the world measures.
MEASURED = (SAME_WAY, OPPOSITE_WAYS, RIGHT_ANGLES, TIP_TO_TIP, BETWEEN, CLOSER)
PARALLEL = Link("parallel", symmetric=True, definition=disj(Rel(SAME_WAY, A, B), Rel(OPPOSITE_WAYS, A, B)))
DIFFERENT_WAYS = Link(
    "different_ways",
    symmetric=True,
    definition=conj(Rel(SAME, A, B, positive=False), Rel(SAME_WAY, A, B, positive=False)),
)


def closer(near: tuple[Var, Var], far: tuple[Var, Var]) -> Formula:
    return multi_rel(CLOSER, *near, *far)


def _unbeaten(name: str, beaten: Formula, symmetric: bool = False) -> Link:
    return Link(name, symmetric, definition=conj(Rel(SAME, A, B, positive=False), negate(beaten)))


#: A is among the pieces that are closest to B, or furthest from it.
CLOSEST = _unbeaten("closest", exists(C, closer((B, C), (B, A))))
FURTHEST = _unbeaten("furthest", exists(C, closer((B, A), (B, C))))
#: No two pieces are closer than A and B are, or further apart.
CLOSEST_PAIR = _unbeaten("closest_pair", exists(C, exists(D, closer((C, D), (A, B)))), symmetric=True)
FURTHEST_PAIR = _unbeaten("furthest_pair", exists(C, exists(D, closer((A, B), (C, D)))), symmetric=True)


def _steps(size: str, every: bool) -> Trait:
    """That each piece of the stack A, or some piece, is of this `size` beside the one that it is stacked on."""
    assert STACK.member
    changes = Rel(LARGER, B, C) if size == "larger" else Rel(LARGER, C, B)
    step = exists(
        B, conj(Rel(STACK.member, B, A), exists(C, conj(Rel(STACKED_ON, B, C), negate(changes) if every else changes)))
    )
    return Trait(f"{size} at {'each' if every else 'some'} step going up", definition=negate(step) if every else step)


#: By "smaller" or "larger", and by whether it is at every step.
GOING_UP = {(size, every): _steps(size, every) for size in ("smaller", "larger") for every in (True, False)}

#: What the words mean, to show to players.
SPACE_DEFINITIONS = {
    "same way, opposite ways, at right angles": (
        "Said of two pieces' axes, within 15°, and of two flat pieces as seen from above. All upright pieces point the"
        " same way. An upright and a flat piece are none of the three, since a flat piece's axis dips."
    ),
    "parallel": "They point the same way, or opposite ways.",
    "tip to tip": "Their tips are within 4 mm of each other.",
    "closer, closest, furthest": "By the gap between the pieces. Gaps within 3 mm tie, so several can be closest.",
    "between": (
        "Seen from above, the line from one piece's centre to the other's passes through it on the way. No piece is"
        " between others of its own stack."
    ),
    "in a line": "Seen from above, one straight line passes through them all, as it does any two pieces, or any stack.",
    "top, bottom of a stack": "The piece over all the others, and the one under them. A lying stack's top is its tip.",
    "smaller, larger going up": (
        "Each piece of the stack is smaller, or larger, than the one that it is stacked on. Only a lying stack can get"
        " larger at each step: upright, those pieces make a nest."
    ),
}

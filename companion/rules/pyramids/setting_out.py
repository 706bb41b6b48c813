"""How a koan is set out for students: by its facts and its stones, and by nothing else about the rule.

A close call that was let through would show that the rule does not hang on it, and pieces that were turned and spaced
only for a rule about space would show that it is one.
"""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from random import Random

from companion.rules.pyramids.arranging import arrangements
from companion.rules.pyramids.building import ARRANGEMENTS, build, can_stand, close_calls, is_clear
from koan.core import Koan
from koan.posing.blueprint import Blueprint, blueprint_of
from koan.posing.layout import without_poses
from koan.space.doubts import space_checks
from koan.variants import AnyKoan

#: Of a dozen koans of five pieces, one came clear of every close call in a hundred arrangements.
_MOST_SPACED = 4


def has_close_call(koan: AnyKoan) -> bool:
    """Whether some rule's verdict on a posed koan could hang on one."""
    return isinstance(koan, Koan) and bool(koan.solids) and bool(space_checks(koan) or any(close_calls(koan)))


def built_for_any_rule(blueprint: Blueprint) -> Koan | None:
    """The koan with no close call, or if no such layout is found, with none but of direction and distance."""
    plain = build(blueprint, without_poses)
    return plain and (_without_close_calls(plain, lambda _: True) or plain)


def set_out(koan: Koan, verdicts: Callable[[Koan], object]) -> Koan:
    """A koan that was built for its `verdicts`, laid out afresh with the same facts and verdicts.

    Every rule goes through the same layouts, and takes the first with those verdicts and no close call. Failing that,
    it takes the first with none that could change them.
    """
    expected = verdicts(koan)

    def fits(each: Koan) -> bool:
        return verdicts(each) == expected

    plain = build(blueprint_of(koan), without_poses)
    start = plain if plain and without_poses(plain) == without_poses(koan) else koan
    clear_enough = (each for each in _layouts(start) if fits(each) and is_clear(each, verdicts))
    return _without_close_calls(start, fits) or next(clear_enough, koan)


def _without_close_calls(koan: Koan, fits: Callable[[Koan], bool]) -> Koan | None:
    return next((each for each in _layouts(koan) if not has_close_call(each) and fits(each)), None)


def _layouts(koan: Koan) -> Iterator[Koan]:
    """The koan, and if it is small, other ways to set out the same facts. They are always the same ones."""
    others = islice(arrangements(koan, Random(0)), ARRANGEMENTS if len(koan) <= _MOST_SPACED else 0)
    facts = without_poses(koan)
    return chain([koan], (each for each in others if without_poses(each) == facts and can_stand(each)))

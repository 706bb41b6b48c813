"""What the logic's numeric words mean on plain integers."""

import math
import operator
from collections.abc import Callable
from functools import lru_cache

from companion.rules.errors import TooCostlyError
from companion.rules.logic import Comparison, NumberKind, Operator

COMPARISONS: dict[Comparison, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPERATORS: dict[Operator, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "apart": lambda a, b: abs(a - b),
}

# Enough to factorise any number up to a million.
_LARGEST_DIVISOR = 1000


@lru_cache(maxsize=4096)
def prime_factors(number: int) -> tuple[int, ...]:
    """Least first, with repeats. Numbers below 2 have none. Raises `TooCostlyError` if it has very large ones."""
    factors = []
    divisor = 2
    while number > 1 and divisor * divisor <= number:
        if divisor > _LARGEST_DIVISOR:
            raise TooCostlyError
        if number % divisor:
            divisor += 1
        else:
            factors.append(divisor)
            number //= divisor
    return (*factors, number) if number > 1 else tuple(factors)


def factor_count(number: int, distinct: bool) -> int:
    factors = prime_factors(number)
    return len(set(factors) if distinct else factors)


def number_is(kind: NumberKind, number: int, divisor: int) -> bool:
    if kind == "multiple":
        return number % divisor == 0 if divisor else number == 0
    if kind == "prime":
        return len(prime_factors(number)) == 1
    return number >= 0 and math.isqrt(number) ** 2 == number

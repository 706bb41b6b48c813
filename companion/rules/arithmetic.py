"""What the logic's numeric words mean on plain integers."""

import math
import operator
from collections.abc import Callable
from functools import lru_cache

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


@lru_cache(maxsize=4096)
def prime_factors(number: int) -> tuple[int, ...]:
    """Least first, with repeats. Numbers below 2 have none."""
    factors, divisor = [], 2
    while number > 1 and divisor * divisor <= number:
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

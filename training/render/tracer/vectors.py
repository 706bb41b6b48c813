"""Three-number tuples, which Numba keeps in registers."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

from numba import njit

from koan.solid import Floats

Vector: TypeAlias = tuple[float, float, float]
_Function = TypeVar("_Function", bound=Callable[..., object])


def compiled(function: _Function) -> _Function:
    """Compiles a function. Numba caches by file, so delete `__pycache__` after changing what another file calls."""
    return cast(_Function, njit(function, cache=True, fastmath=True, error_model="numpy"))


def inlined(function: _Function) -> _Function:
    return cast(_Function, njit(function, cache=True, fastmath=True, error_model="numpy", inline="always"))


@inlined
def dot(a: Any, b: Any) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]  # type: ignore[no-any-return]


@inlined
def step(a: Any, b: Any, t: float) -> Vector:
    return a[0] + b[0] * t, a[1] + b[1] * t, a[2] + b[2] * t


@inlined
def times(a: Any, b: Any) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def scaled(a: Any, t: float) -> Vector:
    return a[0] * t, a[1] * t, a[2] * t


@inlined
def unit(a: Vector) -> Vector:
    return scaled(a, 1 / math.sqrt(dot(a, a) + 1e-18))


@inlined
def row_of(rows: Floats, index: int) -> Vector:
    return rows[index, 0], rows[index, 1], rows[index, 2]


@inlined
def mapped(matrix: Floats, a: Vector) -> Vector:
    return dot(row_of(matrix, 0), a), dot(row_of(matrix, 1), a), dot(row_of(matrix, 2), a)

"""The Muon optimiser for convolutions, in 32-bit floats.

PyTorch's own takes only matrices and works in bfloat16, which most processors emulate slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix, which is no taller than wide, with its singular values brought near 1 by Newton-Schulz steps."""
    gram = matrix @ matrix.T
    norm = gram.norm().sqrt() + 1e-12
    gram, factor = gram / norm**2, torch.eye(len(matrix))
    # Each step multiplies by a polynomial in the small Gram matrix, so the wide one is touched only at the end.
    for _ in range(4):
        step = 3.4445 * torch.eye(len(matrix)) - 4.775 * gram + 2.0315 * gram @ gram
        gram, factor = step @ gram @ step, step @ factor
    return torch.div(factor @ matrix, norm)


class Muon:
    """Momentum whose every step moves a layer equally in all of its directions."""

    def __init__(self, weights: Iterable[Tensor], momentum: float = 0.9, decay: float = 0.03) -> None:
        self._weights, self._momentum, self._decay = list(weights), momentum, decay
        self._velocities = [torch.zeros_like(weight) for weight in self._weights]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, velocity in zip(self._weights, self._velocities, strict=True):
            assert weight.grad is not None
            velocity.mul_(self._momentum).add_(weight.grad)
            matrix = (weight.grad + self._momentum * velocity).flatten(1)
            update = _orthogonalised(matrix) if len(matrix) <= matrix.shape[1] else _orthogonalised(matrix.T).T
            weight.mul_(1 - rate * self._decay).sub_(update.reshape(weight.shape), alpha=rate)

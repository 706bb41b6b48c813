"""The Muon optimiser for convolutions.

PyTorch's own takes only matrices and always works in bfloat16, which most processors emulate slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
_DECAY = 0.03


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix, which is no taller than wide, with its singular values brought near 1 by Newton-Schulz steps."""
    matrix = (matrix / (matrix.norm() + 1e-12)).to(torch.bfloat16 if has_bfloat16(matrix.device) else torch.float32)
    for step in range(4):
        gram = matrix @ matrix.T
        if step == 0:  # A tighter bound on the largest singular value, which saves a step.
            norm = gram.float().norm().sqrt() + 1e-12
            matrix, gram = matrix / norm, gram / norm**2
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix.float()


class Muon:
    """Momentum whose every step moves a layer equally in all of its directions."""

    def __init__(self, weights: Iterable[Tensor]) -> None:
        self._weights = list(weights)
        self._velocities = [torch.zeros_like(weight) for weight in self._weights]

    @torch.no_grad()
    def step(self, rate: Tensor) -> None:
        kept = 1 - rate * _DECAY
        for weight, velocity in zip(self._weights, self._velocities, strict=True):
            assert weight.grad is not None
            velocity.mul_(_MOMENTUM).add_(weight.grad)
            matrix = (weight.grad + _MOMENTUM * velocity).flatten(1)
            update = _orthogonalised(matrix) if len(matrix) <= matrix.shape[1] else _orthogonalised(matrix.T).T
            weight.mul_(kept).addcmul_(update.reshape(weight.shape), rate, value=-1)

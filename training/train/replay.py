"""Runs a step of training as one CUDA graph. Otherwise a fast card waits on Python for its thousands of small tasks."""

from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor

from training.train.losses import Batch

Figures: TypeAlias = dict[str, Tensor]

# Libraries choose their methods and set up their state in the first steps, which a graph must not record.
_PLAIN_STEPS = 3


class Replayed:
    """A step whose batches all have one shape. The figures that it returns are overwritten by the next call."""

    def __init__(self, step: Callable[[Batch], Figures]) -> None:
        self._step = step
        self._calls = 0
        self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._graph = torch.cuda.CUDAGraph()
        self._batch: Batch = {}
        self._figures: Figures = {}

    def __call__(self, batch: Batch) -> Figures:
        self._calls += 1
        if self._calls <= _PLAIN_STEPS:
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                self._figures = self._step(batch)
            torch.cuda.synchronize()
            return self._figures
        if not self._batch:
            self._batch = {name: each.clone() for name, each in batch.items()}
            with torch.cuda.graph(self._graph, stream=self._stream, capture_error_mode="thread_local"):
                self._figures = self._step(self._batch)
        for name, each in batch.items():
            self._batch[name].copy_(each)
        self._graph.replay()
        return self._figures

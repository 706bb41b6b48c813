"""Trains one network on the rendered tiles. A stopped run goes on from its checkpoint."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from tqdm import tqdm

from training.datasets.finder_examples import finder_examples
from training.datasets.reader_examples import Sample, reader_examples
from training.datasets.tiles import Tile, TileSet
from training.train.losses import Batch, Loss, finder_loss, reader_loss
from training.train.muon import Muon
from training.train.networks import FinderNetwork, ReaderNetwork

_SAVE_EVERY = 100
_WARM_UP_STEPS = 40


@dataclass(frozen=True)
class Recipe:
    network: Callable[[], nn.Module]
    examples: Callable[[Generator, Tile], Iterable[Sample]]
    loss: Callable[[nn.Module, Batch], Loss]
    batch_size: int


RECIPES = {
    "finder": Recipe(FinderNetwork, finder_examples, finder_loss, 24),
    "reader": Recipe(ReaderNetwork, reader_examples, reader_loss, 64),
}


def batches(recipe: Recipe, tiles: TileSet, rng: Generator) -> Iterator[Batch]:
    examples = (example for tile in tiles.draw(rng) for example in recipe.examples(rng, tile))
    while True:
        chosen = list(itertools.islice(examples, recipe.batch_size))
        yield {key: torch.from_numpy(np.stack([example[key] for example in chosen])) for key in chosen[0]}


def _pace(step: int, steps: int) -> float:
    """The share of the full learning rate: a short climb, a plateau, then a straight fall over the last 60%."""
    return min((step + 1) / _WARM_UP_STEPS, 1.0, 0.01 + (1 - step / steps) / 0.6)


def train(name: str, network: nn.Module, tiles: TileSet, checkpoint: Path, steps: int, rate: float, seed: int) -> None:
    """Brings `network` to `steps` steps, from the checkpoint if there is one. Tiles rendered meanwhile are taken in."""
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    recipe = RECIPES[name]
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["weights"])
        done = saved["steps"]
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    hidden = {
        key: weight
        for key, weight in network.named_parameters()
        if weight.ndim > 1 and not key.startswith(("head", "place", "view"))
    }
    muon = Muon(hidden.values())
    adam = torch.optim.AdamW([w for key, w in network.named_parameters() if key not in hidden], betas=(0.9, 0.98))
    feed = batches(recipe, tiles, np.random.default_rng([seed, done]))
    recent = []
    progress = tqdm(range(done, steps), name, total=steps, initial=done, mininterval=5)
    for step in progress:
        loss, figures = recipe.loss(network, next(feed))
        network.zero_grad()
        torch.autograd.backward(loss)
        pace = rate * _pace(step, steps) * min(1.0, (step - done + 1) / 10)
        adam.param_groups[0]["lr"] = pace / 5
        adam.step()
        muon.step(pace)
        recent.append(figures)
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
            progress.set_postfix({key: np.mean([each[key] for each in recent]) for key in figures})
            recent.clear()
            partial = checkpoint.with_suffix(".part")
            torch.save({"weights": network.state_dict(), "steps": step + 1}, partial)
            partial.replace(checkpoint)
            tiles.refresh()

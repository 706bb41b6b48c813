"""Trains networks on tiles that are rendered as it goes. A stopped run goes on from its checkpoints."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from numpy.random import Generator
from torch import nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from training.datasets.face_examples import face_examples
from training.datasets.finder_examples import finder_examples
from training.datasets.pool import TilePool
from training.datasets.reader_examples import reader_examples
from training.datasets.reader_questions import with_finder_marks
from training.datasets.rendering import Layouts, rendered
from training.datasets.stone_examples import stone_examples
from training.datasets.tiles import Tiles
from training.scenes.arrangements import Scene, tile_scene
from training.scenes.misleading import stone_scene
from training.scenes.stacks import lying_scene, stack_scene
from training.train.axis_checker import FacesNetwork
from training.train.export import load_weights
from training.train.losses import Batch, Loss, face_loss, finder_loss, reader_loss, stone_loss
from training.train.muon import Muon
from training.train.networks import FinderNetwork, ReaderNetwork, StoneNetwork
from training.train.replay import Figures, Replayed
from vision.networks.axis import Posture
from vision.networks.runner import SHIPPED

_SAVE_EVERY_ROUNDS = 50
_WARM_UP_STEPS = 100
# Muon suits only the hidden layers.
_BY_ADAM = ("head", "place", "view", "pose.head")


@dataclass(frozen=True)
class Recipe:
    network: Callable[[], nn.Module]
    examples: Callable[[TilePool, int], Batch]
    loss: Callable[[nn.Module, Batch], Loss]
    #: Its batch, as a share of the reader's.
    batch_share: float
    #: What its tiles show, if it is trained alone.
    random_scene: Callable[[Generator], Scene] = tile_scene


RECIPES = {
    "finder": Recipe(FinderNetwork, finder_examples, finder_loss, 0.25),
    "reader": Recipe(ReaderNetwork, reader_examples, reader_loss, 1),
    "stones": Recipe(StoneNetwork, stone_examples, stone_loss, 4, stone_scene),
    "upright": Recipe(FacesNetwork, partial(face_examples, posture=Posture.UPRIGHT), face_loss, 1.5, stack_scene),
    "weird": Recipe(FacesNetwork, partial(face_examples, posture=Posture.LEANING), face_loss, 1.5, lying_scene),
    "flat": Recipe(FacesNetwork, partial(face_examples, posture=Posture.FLAT), face_loss, 1.5, lying_scene),
}


@dataclass(frozen=True)
class Round:
    """Training goes in rounds: some scenes are rendered into the pool, and then every network takes some steps."""

    scenes: int
    tiles_per_scene: int
    pool_size: int
    steps: int
    batch_size: int


ROUNDS = {"cpu": Round(1, 4, 400, 5, 64), "cuda": Round(5, 12, 4800, 8, 1024)}


def _pace(step: int, start: int, steps: int) -> float:
    """The share of the full learning rate: a short climb, a plateau, then a straight fall over the last 60%."""
    return min((step - start + 1) / min(_WARM_UP_STEPS, steps), 1.0, 0.01 + (1 - step / steps) / 0.6)


class Learner:
    """One network with its optimisers. It is as its checkpoint left it, if there is one."""

    def __init__(self, recipe: Recipe, network: nn.Module, checkpoint: Path, device: torch.device) -> None:
        self.recipe, self._network, self._checkpoint = recipe, network, checkpoint
        self.steps = 0
        if checkpoint.exists():
            saved = torch.load(checkpoint, "cpu")
            network.load_state_dict(saved["weights"])
            self.steps = saved["steps"]
        self._start = self.steps
        network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        weights = dict(network.named_parameters())
        hidden = [key for key in weights if weights[key].ndim > 1 and not key.startswith(_BY_ADAM)]
        self._muon = Muon(weights.pop(key) for key in hidden)
        # The rates are tensors, so that a replayed step sees them change.
        self._rate, self._adam_rate = torch.zeros((), device=device), torch.zeros((), device=device)
        is_card = device.type == "cuda"
        self._adam = torch.optim.AdamW(weights.values(), self._adam_rate, (0.9, 0.98), capturable=is_card)
        self._loss = torch.compile(recipe.loss, dynamic=False) if is_card else recipe.loss
        self._take_step = Replayed(self._step) if is_card else self._step
        self._recent: list[Figures] = []

    def _step(self, batch: Batch) -> Figures:
        self._network.zero_grad()
        loss, figures = self._loss(self._network, batch)
        torch.autograd.backward(loss)
        self._adam.step()
        self._muon.step(self._rate)
        return {name: value.detach() for name, value in figures.items()}

    def learn(self, pool: TilePool, sizes: Round, steps: int, rate: float) -> None:
        """Takes one round's steps, but none past `steps`."""
        if (count := min(sizes.steps, steps - self.steps)) <= 0:
            return
        size = int(sizes.batch_size * self.recipe.batch_share)
        examples = self.recipe.examples(pool, count * size)
        for start in range(0, count * size, size):
            pace = rate * _pace(self.steps, self._start, steps)
            self._rate.fill_(pace)
            self._adam_rate.fill_(pace / 5)
            figures = self._take_step({name: each[start : start + size] for name, each in examples.items()})
            self.steps += 1
        self._recent.append({name: value.clone() for name, value in figures.items()})

    def save(self) -> dict[str, float]:
        """Writes the checkpoint, and returns the mean figures since the last."""
        unfinished = self._checkpoint.with_suffix(".part")
        torch.save({"weights": self._network.state_dict(), "steps": self.steps}, unfinished)
        unfinished.replace(self._checkpoint)
        recent, self._recent = self._recent, []
        return {name: torch.stack([each[name] for each in recent]).mean().item() for name in (*recent, {})[0]}


def train(learners: Sequence[Learner], own: Tiles, steps: int, rate: float, seed: int, device: torch.device) -> None:
    """Brings networks to `steps` steps. `own` are tiles to draw from beside the rendered ones, if any."""
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    sizes = ROUNDS[device.type]
    finder = FinderNetwork()
    load_weights(finder, SHIPPED / "finder.onnx")
    finder.to(device).eval()
    own = {name: each.to(device) for name, each in own.items()}
    pool = TilePool(sizes.pool_size, own and with_finder_marks(own, finder))
    rounds = range(min(each.steps for each in learners) // sizes.steps, -(-steps // sizes.steps))
    random_scene = learners[0].recipe.random_scene if len(learners) == 1 else tile_scene
    layouts = iter(
        DataLoader(
            Layouts(seed, sizes.tiles_per_scene, random_scene),
            batch_size=None,
            sampler=range(rounds.start * sizes.scenes, rounds.stop * sizes.scenes),
            num_workers=(os.cpu_count() or 1) - 1 if device.type == "cuda" else 0,
            pin_memory=device.type == "cuda",
        )
    )
    progress = tqdm(rounds, total=rounds.stop, initial=rounds.start, unit_scale=sizes.steps, mininterval=5)
    for number in progress:
        pool.add(with_finder_marks(rendered(list(islice(layouts, sizes.scenes)), device), finder))
        for learner in learners:
            learner.learn(pool, sizes, steps, rate)
        if (number + 1) % _SAVE_EVERY_ROUNDS == 0 or number + 1 == rounds.stop:
            progress.set_postfix(
                {f"{n} {key}": value for n, each in enumerate(learners) for key, value in each.save().items()}
            )

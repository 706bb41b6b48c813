"""How wrong each network is on a batch. Each function returns the loss and some figures to show."""

from typing import TypeAlias

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.datasets.reader_examples import IGNORED
from training.train.muon import has_bfloat16
from vision.networks import encoding as enc
from vision.networks.axis import Posture

Batch: TypeAlias = dict[str, Tensor]
Loss: TypeAlias = tuple[Tensor, dict[str, Tensor]]

_READER_WEIGHTS = {
    "sizes": 1.5,
    "colours": 1.4,
    "points": 4.0,
    "direction": 3.0,
    "lines": 50.0,
    "cover": 25.0,
    "marks": 0.4,
}
_POSE_WEIGHT = 0.25


def _run(network: nn.Module, batch: Batch, *others: str) -> list[Tensor]:
    """The network's outputs. A device that has 16-bit arithmetic gets them in half the time."""
    device = batch["image"].device
    with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device), cache_enabled=False):
        outputs = network(batch["image"].permute(0, 3, 1, 2).float(), *(batch[name] for name in others))
    return [each.float() for each in (outputs if isinstance(outputs, tuple) else [outputs])]


def _focal(logits: Tensor, heat: Tensor) -> Tensor:
    """Quality focal loss, summed: cells that are already right, which is nearly all of them, count for little."""
    focus = (logits.sigmoid() - heat) ** 2
    return (functional.binary_cross_entropy_with_logits(logits, heat, reduction="none") * focus).sum()


def finder_loss(network: nn.Module, batch: Batch) -> Loss:
    [maps] = _run(network, batch)
    weight = batch["weight"]
    logits, values = maps[:, : len(enc.Mark)], maps[:, len(enc.Mark) : enc.FINDER_OBSTACLE]
    marks = _focal(logits, batch["heat"]) / weight.sum()
    weights = weight[:, None].repeat(1, values.shape[1], 1, 1)
    weights[:, enc.FINDER_LOG_SCALE - len(enc.Mark)] *= batch["rarity"][:, None, None]
    errors = ((values - batch["values"]).abs() * weights).sum((0, 2, 3)) / weights.sum((0, 2, 3))
    obstacles = functional.binary_cross_entropy_with_logits(
        maps[:, enc.FINDER_OBSTACLE], batch["obstacle"], batch["on_table"]
    )
    loss = 3 * marks + 1.5 * obstacles + (errors.sum() + errors[2]) / 2
    figures = {"finder marks": marks, "offset": errors[:2].mean(), "scale": errors[2], "up": errors[3:].mean()}
    return loss, figures | {"obstacles": obstacles}


def _drawn(segments: Tensor, cells: int) -> Tensor:
    """(n, lines, cells, cells) soft lines from (n, lines, 4, 2, 2) segments, measured in cells from the centre."""
    across = torch.arange(cells, device=segments.device) - (cells - 1) / 2
    start, way = segments[..., 0, :, None, None], (segments[..., 1, :] - segments[..., 0, :])[..., None, None]
    x, y = across[None, :] - start[:, :, :, 0], across[:, None] - start[:, :, :, 1]
    dx, dy = way[:, :, :, 0], way[:, :, :, 1]
    length = dx**2 + dy**2 + 1e-6
    along = (x * (dx / length) + y * (dy / length)).clamp_(0, 1)
    squared = (x - along * dx).square_().add_((y - along * dy).square_()).amin(2)
    return squared.clamp_(max=20).mul_(-0.5 / enc.LINE_WIDTH**2).exp_()


def _is_right(facts: Tensor, batch: Batch) -> Tensor:
    """For each crop, whether its posture and all of its sizes and colours are read rightly."""
    right = facts[:, enc.POSTURE].argmax(1) == batch["posture"]
    for part, name in ((enc.SLOT_SIZES, "sizes"), (enc.SLOT_COLOURS, "colours")):
        read = torch.unflatten(facts[:, part], 1, (enc.SLOTS, -1)).argmax(2)
        right &= ((read == batch[name]) | (batch[name] == IGNORED)).all(1)
    return right


def _slot_terms(facts: Tensor, batch: Batch) -> dict[str, Tensor]:
    """For the sizes and for the colours, the surprise at all of an axis's slots."""
    count, terms = len(facts), {}
    for part, name in ((enc.SLOT_SIZES, "sizes"), (enc.SLOT_COLOURS, "colours")):
        logits = facts[:, part].reshape(count, enc.SLOTS, -1).transpose(1, 2)
        terms[name] = functional.cross_entropy(logits, batch[name], reduction="sum") / count
    return terms


def reader_loss(network: nn.Module, batch: Batch) -> Loss:
    facts, lines, _, cover, marks = _run(network, batch, "view")
    count = len(facts)
    present = (batch["posture"] != Posture.NONE.value)[:, None]
    with torch.no_grad():
        drawn = _drawn(batch["segments"], lines.shape[-1])
    terms = {
        "posture": functional.cross_entropy(facts[:, enc.POSTURE], batch["posture"]),
        "carries": functional.binary_cross_entropy_with_logits(facts[:, enc.CARRIES], batch["carries"]),
        **_slot_terms(facts, batch),
        "points": ((facts[:, enc.POINTS] - batch["points"]).abs() * present).mean() / present.float().mean(),
        "direction": ((facts[:, enc.DIRECTION] - batch["direction"]).abs() * present).mean() / present.float().mean(),
        "lines": functional.binary_cross_entropy_with_logits(lines, drawn),
        "cover": functional.binary_cross_entropy_with_logits(cover, batch["cover"]),
        "marks": _focal(marks, batch["marks"]) / count,
    }
    loss = torch.stack([term * _READER_WEIGHTS.get(name, 1.0) for name, term in terms.items()]).sum()
    return loss, {"exact": _is_right(facts, batch).float().mean(), **terms}


def stone_loss(network: nn.Module, batch: Batch) -> Loss:
    [logits] = _run(network, batch)
    loss = functional.cross_entropy(logits, batch["stone"])
    return loss, {"stones": loss, "stones right": (logits.argmax(1) == batch["stone"]).float().mean()}


def face_loss(network: nn.Module, batch: Batch) -> Loss:
    """Beside the slots and the posture, the surprise at each error of pose, were it to fall off exponentially."""
    slots, pose = _run(network, batch, "view")
    terms = _slot_terms(functional.pad(slots, (enc.SLOT_CLASSES.start, 0)), batch)
    is_known, is_level = batch["is_known"].float(), batch["is_level"].float()
    terms["level"] = functional.binary_cross_entropy_with_logits(pose[:, enc.POSE_IS_LEVEL], is_level, is_known)
    turn, up = pose[:, enc.POSE_TURN] - batch["turn"], batch["view"][:, 0, 3:]
    heading = (turn * up).sum(1, keepdim=True)
    misses = (heading, turn - heading * up, pose[:, enc.POSE_SHIFT] - batch["shift"])
    errors = torch.stack([(each.square().sum(1) + 1e-8).sqrt() for each in misses], 1)
    logs = pose[:, enc.POSE_ERRORS]
    terms["pose"] = ((errors / logs.exp() + logs).sum(1) * is_known).mean()
    loss = terms["sizes"] + terms["colours"] + terms["level"] + _POSE_WEIGHT * terms["pose"]
    return loss, terms

"""The finder, the reader and the stone checker: small plain convolutional networks that two processor cores train."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.train.layers import Residual, centred, conv
from vision.networks import encoding as enc

_MOMENTS = 6


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="nearest")


def _density(image: Tensor) -> Tensor:
    """At half the size, the log of each colour over that of the crop's border. Tints add in this, on any table."""
    logs = functional.avg_pool2d(image + 8, 2).log()
    border = functional.pad(torch.zeros([enc.CROP_PX // 2 - 12] * 2, device=image.device), (6, 6, 6, 6), value=1.0)
    return 3 * (logs - (logs * (border / border.sum())).sum((2, 3), keepdim=True))


def _along(drawn: Tensor, features: Tensor) -> Tensor:
    """(n, lines, channels): the mean of the features under each line map."""
    weights = drawn.flatten(2)
    return weights / (weights.sum(2, keepdim=True) + 0.01) @ features.flatten(2).transpose(1, 2)


def _moments(drawn: Tensor) -> Tensor:
    """(n, lines, _MOMENTS): how much of each line map there is, where it is centred, and how it is spread."""
    across = torch.linspace(-1, 1, enc.CROP_PX // 4, device=drawn.device)
    y, x = torch.meshgrid(across, across, indexing="ij")
    means = _along(drawn, torch.stack([x, y, x * x, y * y, x * y])[None])
    mean_x, mean_y, xx, yy, xy = means.unbind(2)
    spreads = [(xx - mean_x**2 + 1e-4).sqrt(), (yy - mean_y**2 + 1e-4).sqrt(), xy - mean_x * mean_y]
    return torch.stack([drawn.mean((2, 3)), mean_x, mean_y, *spreads], 2)


class FinderNetwork(nn.Module):
    """(n, 3, h, w) → (n, FINDER_CHANNELS, h / 4, w / 4)."""

    def __init__(self) -> None:
        super().__init__()
        self.at4 = nn.Sequential(conv(3, 32, 4, 8), conv(32, 32))
        self.at8 = nn.Sequential(conv(32, 56, 2, 4), Residual(56))
        self.at16 = nn.Sequential(conv(56, 80, 2, 4), Residual(80), conv(80, 56, kernel=1))
        self.back8 = nn.Sequential(conv(56, 56), conv(56, 32, kernel=1))
        self.back4 = conv(32, 32)
        self.head = nn.Conv2d(32, enc.FINDER_CHANNELS, 1)
        with torch.no_grad():
            self.head.get_parameter("bias")[: len(enc.Mark)] = -4
            self.head.get_parameter("bias")[enc.FINDER_OBSTACLE] = -3

    def forward(self, image: Tensor) -> Tensor:
        at4 = self.at4(centred(image))
        at8 = self.at8(at4)
        back8 = self.back8(at8 + _doubled(self.at16(at8)))
        maps: Tensor = self.head(self.back4(at4 + _doubled(back8)))
        return maps


class ReaderNetwork(nn.Module):
    """(n, 3, 112, 112), (n, VIEW_CHANNELS) → `facts`, `lines`, the `embedding` behind `facts`, `cover`, `marks`.

    It first draws the axis's edges, and then describes it from the features along them.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, 48, 8, 4, 2, bias=False)
        self.tint = nn.Conv2d(3, 48, 2, 2, bias=False)
        self.at4 = nn.Sequential(nn.BatchNorm2d(48), nn.ReLU(inplace=True), Residual(48))
        self.to8 = conv(48, 96, 2)
        # Convolutions know neither where the crop's centre is nor how it is viewed, so both are added in.
        self.place = nn.Parameter(torch.zeros(1, 96, enc.CROP_PX // 8, enc.CROP_PX // 8))
        self.view = nn.Linear(enc.VIEW_CHANNELS, 96)
        self.at8 = Residual(96)
        self.at16 = nn.Sequential(conv(96, 128, 2), Residual(128), Residual(128))
        self.whole = nn.Sequential(
            conv(128, 128, 2), nn.Flatten(), nn.Linear(128 * 16, 320, bias=False), nn.BatchNorm1d(320), nn.ReLU()
        )
        self.mix = nn.Sequential(nn.Linear(320, 320, bias=False), nn.BatchNorm1d(320), nn.ReLU())
        self.head = nn.Linear(320, enc.FACT_CHANNELS)
        self.recall = nn.Linear(320, 128)
        self.back16 = conv(128, 96, kernel=1)
        self.back8 = conv(96, 48)
        self.back4 = conv(48, 32)
        self.head_cover = nn.Conv2d(96, enc.COVER_CHANNELS, 1)
        self.mark8 = conv(96, 64, kernel=1)
        self.head_marks = nn.Conv2d(64, len(enc.READER_MARKS) * 4, 3, padding=1)
        self.describe8 = conv(96, 96, kernel=1)
        gathered = len(enc.Line) * (96 + 48 + _MOMENTS)
        self.gather = nn.Sequential(
            nn.BatchNorm1d(gathered), nn.Linear(gathered, 320, bias=False), nn.BatchNorm1d(320), nn.ReLU()
        )
        self.head_lines = nn.Conv2d(32, len(enc.Line) * 4, 1)
        with torch.no_grad():
            self.head_lines.get_parameter("bias").fill_(-3.5)
            self.head_cover.get_parameter("bias").fill_(-3.0)
            self.head_marks.get_parameter("bias").fill_(-4.0)
            across = torch.linspace(-1, 1, enc.CROP_PX // 8)
            self.place[0, :8], self.place[0, 8:16] = across[None], across[:, None]
            self.place[0, 16:32] = 2 * torch.exp(-6 * (across[None] ** 2 + across[:, None] ** 2))

    def forward(self, image: Tensor, view: Tensor) -> tuple[Tensor, ...]:
        image = image * (150 / (image.mean((1, 2, 3), keepdim=True) + 20))
        at4 = self.at4(self.stem(centred(image)) + self.tint(_density(image)))
        at8 = self.at8(self.to8(at4) + self.place + self.view(view)[:, :, None, None])
        at16 = self.at16(at8)
        whole = self.whole(at16)
        both8 = at8 + _doubled(self.back16(at16 + self.recall(whole)[:, :, None, None]))
        both4 = at4 + _doubled(self.back8(both8))
        lines = functional.pixel_shuffle(self.head_lines(self.back4(both4)), 2)
        cells = self.describe8(both8)
        drawn = functional.avg_pool2d(lines.detach().sigmoid() ** 2, 2)
        with torch.autocast(image.device.type, enabled=False):  # A spread is a small difference, which 16 bits lose.
            moments = _moments(drawn.float())
        along = [_along(functional.avg_pool2d(drawn, 2), cells), _along(drawn, both4), moments]
        known = whole + self.gather(torch.cat(along, 2).flatten(1))
        embedding = known + self.mix(known)
        marks = functional.pixel_shuffle(self.head_marks(self.mark8(both8)), 2)
        return self.head(embedding), lines, embedding, self.head_cover(cells), marks


class StoneNetwork(nn.Module):
    """(n, 3, 48, 48) → (n, STONE_ANSWERS) logits."""

    def __init__(self) -> None:
        super().__init__()
        self.at4 = nn.Sequential(conv(3, 16, 2, 4), conv(16, 32, 2, 4), Residual(32))
        self.at16 = nn.Sequential(conv(32, 48, 2, 4), conv(48, 48), conv(48, 64, 2, 4))
        self.whole = nn.Sequential(nn.Flatten(), nn.Linear(64 * 9, 64, bias=False), nn.BatchNorm1d(64), nn.ReLU())
        self.head = nn.Linear(64, len(enc.STONE_ANSWERS))

    def forward(self, image: Tensor) -> Tensor:
        logits: Tensor = self.head(self.whole(self.at16(self.at4(centred(image)))))
        return logits

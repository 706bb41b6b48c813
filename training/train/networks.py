"""The finder, the reader and the two checkers: small plain convolutional networks that two processor cores train."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.networks import encoding as enc
from vision.networks import faces

_MOMENTS = 6


def _conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(_conv(width, width), *list(_conv(width, width))[:2])
        nn.init.constant_(self.branch.get_parameter("2.weight"), 0.4)

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.branch(features), inplace=True)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="nearest")


def _centred(image: Tensor) -> Tensor:
    return (image - 128) / 64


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
        self.at4 = nn.Sequential(_conv(3, 32, 4, 8), _conv(32, 32))
        self.at8 = nn.Sequential(_conv(32, 56, 2, 4), _Residual(56))
        self.at16 = nn.Sequential(_conv(56, 80, 2, 4), _Residual(80), _conv(80, 56, kernel=1))
        self.back8 = nn.Sequential(_conv(56, 56), _conv(56, 32, kernel=1))
        self.back4 = _conv(32, 32)
        self.head = nn.Conv2d(32, enc.FINDER_CHANNELS, 1)
        with torch.no_grad():
            self.head.get_parameter("bias")[: len(enc.Mark)] = -4
            self.head.get_parameter("bias")[enc.FINDER_OBSTACLE] = -3

    def forward(self, image: Tensor) -> Tensor:
        at4 = self.at4(_centred(image))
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
        self.at4 = nn.Sequential(nn.BatchNorm2d(48), nn.ReLU(inplace=True), _Residual(48))
        self.to8 = _conv(48, 96, 2)
        # Convolutions know neither where the crop's centre is nor how it is viewed, so both are added in.
        self.place = nn.Parameter(torch.zeros(1, 96, enc.CROP_PX // 8, enc.CROP_PX // 8))
        self.view = nn.Linear(enc.VIEW_CHANNELS, 96)
        self.at8 = _Residual(96)
        self.at16 = nn.Sequential(_conv(96, 128, 2), _Residual(128), _Residual(128))
        self.whole = nn.Sequential(
            _conv(128, 128, 2), nn.Flatten(), nn.Linear(128 * 16, 320, bias=False), nn.BatchNorm1d(320), nn.ReLU()
        )
        self.mix = nn.Sequential(nn.Linear(320, 320, bias=False), nn.BatchNorm1d(320), nn.ReLU())
        self.head = nn.Linear(320, enc.FACT_CHANNELS)
        self.recall = nn.Linear(320, 128)
        self.back16 = _conv(128, 96, kernel=1)
        self.back8 = _conv(96, 48)
        self.back4 = _conv(48, 32)
        self.head_cover = nn.Conv2d(96, enc.COVER_CHANNELS, 1)
        self.mark8 = _conv(96, 64, kernel=1)
        self.head_marks = nn.Conv2d(64, len(enc.READER_MARKS) * 4, 3, padding=1)
        self.describe8 = _conv(96, 96, kernel=1)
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
        at4 = self.at4(self.stem(_centred(image)) + self.tint(_density(image)))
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
        self.at4 = nn.Sequential(_conv(3, 16, 2, 4), _conv(16, 32, 2, 4), _Residual(32))
        self.at16 = nn.Sequential(_conv(32, 48, 2, 4), _conv(48, 48), _conv(48, 64, 2, 4))
        self.whole = nn.Sequential(nn.Flatten(), nn.Linear(64 * 9, 64, bias=False), nn.BatchNorm1d(64), nn.ReLU())
        self.head = nn.Linear(64, len(enc.STONE_ANSWERS))

    def forward(self, image: Tensor) -> Tensor:
        logits: Tensor = self.head(self.whole(self.at16(self.at4(_centred(image)))))
        return logits


def _strip_conv(inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int] = (1, 1)) -> nn.Sequential:
    rows, columns = ((size - step + 1) // 2 for size, step in zip(kernel, stride, strict=True))
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (rows, columns), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class StackNetwork(nn.Module):
    """(n, 3, ROWS, 4 * COLUMNS), (n, 4, 3) → (n, STACK_CHANNELS) logits.

    Each face is read alike, down to one column of features. The faces are then pooled, as far as each shows a row.
    """

    def __init__(self) -> None:
        super().__init__()
        self.at4 = nn.Sequential(_strip_conv(6, 32, (4, 6), (2, 4)), _strip_conv(32, 48, (4, 3), (2, 1)))
        self.place = nn.Parameter(torch.zeros(1, 48, faces.ROWS // 4, faces.COLUMNS // 4))
        self.view = nn.Sequential(nn.Linear(3, 32), nn.ReLU(), nn.Linear(32, 2 * 48))
        self.face = _Residual(48)
        self.across = _conv(48 * faces.COLUMNS // 4, 96, kernel=1)
        self.down = _strip_conv(96, 96, (3, 1))
        self.shown = nn.Conv2d(96, 96, 1)
        self.to8 = _strip_conv(96, 128, (4, 1), (2, 1))
        self.at8 = nn.Sequential(_strip_conv(128, 128, (3, 1)), _strip_conv(128, 128, (3, 1)))
        self.whole = nn.Sequential(
            _conv(128, 64, kernel=1),
            nn.Flatten(),
            nn.Linear(64 * faces.ROWS // 8, 256, bias=False),
            nn.BatchNorm1d(256),
            nn.ReLU(),
        )
        self.mix = nn.Sequential(nn.Linear(256, 256, bias=False), nn.BatchNorm1d(256), nn.ReLU())
        self.head = nn.Linear(256, enc.STACK_CHANNELS)
        with torch.no_grad():
            self.place[0, :6] = torch.linspace(-1, 1, faces.ROWS // 4)[:, None]

    def forward(self, image: Tensor, view: Tensor) -> Tensor:
        image = image * (130 / (image.mean((1, 2, 3), keepdim=True) + 20))
        logs = (image + 8).log()
        # The last rows mostly show the table.
        both = torch.cat([_centred(image), 1.5 * (logs - logs[:, :, -8:].mean((2, 3), keepdim=True))], 1)
        strips = both.reshape(-1, 6, faces.ROWS, 4, faces.COLUMNS).permute(0, 3, 2, 4, 1).flatten(0, 1)
        at4 = self.at4(strips.permute(0, 3, 1, 2))
        gain, offset = self.view(view.flatten(0, 1))[:, :, None, None].chunk(2, 1)
        at4 = self.face(at4 * (1 + gain) + (self.place.to(at4.dtype) + offset))
        rows = self.across(at4.permute(0, 2, 3, 1).flatten(2)[:, :, None].permute(0, 3, 1, 2))
        rows = rows + self.down(rows)
        rows, shown = (each.reshape(-1, 4, 96, faces.ROWS // 4, 1) for each in (rows, self.shown(rows)))
        at8 = self.to8((rows * shown.softmax(1)).sum(1))
        whole = self.whole(at8 + self.at8(at8))
        logits: Tensor = self.head(whole + self.mix(whole))
        return logits

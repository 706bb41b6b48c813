"""The network of the three axis checkers."""

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor, nn

from training.train.layers import Residual, centred, conv, dense, strip_conv
from vision.networks import encoding as enc
from vision.networks import faces

# The last layer gives turns in tenths of a radian, which brings them near its other outputs in size.
_POSE_UNITS = (*[0.1] * 3, *[1.0] * 6, 2.0)


class _PoseHead(nn.Module):
    """(4 n, 96, ROWS / 4, 1) → (n, POSE_CHANNELS). Each face answers in its own frame, knowing the three others."""

    def __init__(self) -> None:
        super().__init__()
        self.face = nn.Sequential(strip_conv(96, 48, (2, 1), (2, 1)), nn.Flatten(), dense(48 * faces.ROWS // 8, 96))
        self.ring = nn.Sequential(dense(4 * 96, 128), dense(128, 128))
        self.head = nn.Linear(128, enc.POSE_CHANNELS)
        to_piece = np.vstack([block_diag(turn.T, turn.T, np.eye(4)) for turn in faces.TURNS])
        self.to_piece = nn.Buffer(torch.tensor(to_piece * _POSE_UNITS / 4).float())

    def forward(self, rows: Tensor) -> Tensor:
        own = self.face(rows).reshape(-1, 4, 96)
        in_turn = own[:, [(face + step) % 4 for face in range(4) for step in range(4)]].reshape(-1, 4 * 96)
        answers: Tensor = self.head(self.ring(in_turn))
        return answers.reshape(-1, 4 * enc.POSE_CHANNELS) @ self.to_piece


class FacesNetwork(nn.Module):
    """An axis checker: (n, 3, ROWS, 4 * COLUMNS), (n, 4, 6) → (n, SLOT_CHANNELS), (n, POSE_CHANNELS).

    Each face is read alike, down to one column of features. The faces are then pooled, as far as each shows a row.
    """

    def __init__(self) -> None:
        super().__init__()
        self.at4 = nn.Sequential(strip_conv(6, 32, (4, 6), (2, 4)), strip_conv(32, 48, (4, 3), (2, 1)))
        self.place = nn.Parameter(torch.zeros(1, 48, faces.ROWS // 4, faces.COLUMNS // 4))
        self.view = nn.Sequential(nn.Linear(6, 32), nn.ReLU(), nn.Linear(32, 2 * 48))
        self.face = Residual(48)
        self.across = conv(48 * faces.COLUMNS // 4, 96, kernel=1)
        self.down = strip_conv(96, 96, (3, 1))
        self.shown = nn.Conv2d(96, 96, 1)
        self.to8 = strip_conv(96, 128, (4, 1), (2, 1))
        self.at8 = nn.Sequential(strip_conv(128, 128, (3, 1)), strip_conv(128, 128, (3, 1)))
        self.whole = nn.Sequential(
            conv(128, 64, kernel=1),
            nn.Flatten(),
            nn.Linear(64 * faces.ROWS // 8, 256, bias=False),
            nn.BatchNorm1d(256),
            nn.ReLU(),
        )
        self.mix = dense(256, 256)
        self.head = nn.Linear(256, enc.SLOT_CHANNELS)
        self.pose = _PoseHead()
        with torch.no_grad():
            self.place[0, :6] = torch.linspace(-1, 1, faces.ROWS // 4)[:, None]

    def forward(self, image: Tensor, view: Tensor) -> tuple[Tensor, Tensor]:
        image = image * (130 / (image.mean((1, 2, 3), keepdim=True) + 20))
        logs = (image + 8).log()
        # The last rows mostly show the table.
        both = torch.cat([centred(image), 1.5 * (logs - logs[:, :, -8:].mean((2, 3), keepdim=True))], 1)
        strips = both.reshape(-1, 6, faces.ROWS, 4, faces.COLUMNS).permute(0, 3, 2, 4, 1).flatten(0, 1)
        at4 = self.at4(strips.permute(0, 3, 1, 2))
        gain, offset = self.view(view.flatten(0, 1))[:, :, None, None].chunk(2, 1)
        at4 = self.face(at4 * (1 + gain) + (self.place.to(at4.dtype) + offset))
        rows = self.across(at4.permute(0, 2, 3, 1).flatten(2)[:, :, None].permute(0, 3, 1, 2))
        rows = rows + self.down(rows)
        pose = self.pose(rows)
        rows, shown = (each.reshape(-1, 4, 96, faces.ROWS // 4, 1) for each in (rows, self.shown(rows)))
        at8 = self.to8((rows * shown.softmax(1)).sum(1))
        whole = self.whole(at8 + self.at8(at8))
        return self.head(whole + self.mix(whole)), pose

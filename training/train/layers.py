"""The parts that the networks share."""

from torch import Tensor, nn
from torch.nn import functional


def strip_conv(inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int] = (1, 1)) -> nn.Sequential:
    rows, columns = ((size - step + 1) // 2 for size, step in zip(kernel, stride, strict=True))
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (rows, columns), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return strip_conv(inputs, outputs, (kernel, kernel), (stride, stride))


def dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU())


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(conv(width, width), *list(conv(width, width))[:2])
        nn.init.constant_(self.branch.get_parameter("2.weight"), 0.4)

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.branch(features), inplace=True)


def centred(image: Tensor) -> Tensor:
    return (image - 128) / 64

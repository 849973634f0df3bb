"""Defines the layers that both networks use."""

from torch import nn


def convolution(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1), size: int = 3) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )

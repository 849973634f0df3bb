"""Defines the network: seven convolutions that say what lies at each cell of 8 x 8 pixels, and how large it is."""

import torch
from torch import Tensor, nn

from common.layers import convolution
from controls.canvas import Kind

CELL = 8


class Network(nn.Module):
    OUTPUTS = ("cells",)

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(convolution(4, 16, (2, 2), 4), convolution(16, 32, (2, 2)))
        self.strokes = convolution(32, 32)
        self.shrink = convolution(32, 64, (2, 2))
        self.shapes = nn.ModuleList(convolution(64, 64) for _ in range(3))
        self.cells = nn.Conv2d(64, len(Kind) + 4, 1)

    def forward(self, pictures: Tensor) -> Tensor:
        """Takes [batch, RGB, height, width] from 0 to 1. For each cell it gives the logits of the kinds, the way to the
        part's centre in cells, and the logarithms of the part's width and height in cells."""
        grey = pictures.mean(1, keepdim=True)
        detail = grey - nn.functional.avg_pool2d(grey, 5, 1, 2, count_include_pad=False)
        # The outline of an empty box may be a hundred times fainter than a text. This gives both a similar strength.
        features = self.stem(torch.cat([2 * pictures - 1, 2 * detail / (detail.abs() + 0.04)], 1))
        features = self.shrink(features + self.strokes(features))
        for layer in self.shapes:
            features = features + layer(features)
        return self.cells(features).float()

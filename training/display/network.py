"""Defines the network: five convolutions and one LSTM, with one output for characters and one for the kind of line."""

import torch
from torch import Tensor, nn

from common.layers import convolution
from display.camera import HEIGHT
from display.drawing import ALPHABET, Kind


class Network(nn.Module):
    OUTPUTS = ("characters", "kinds")

    def __init__(self, strokes: int, shapes: int, features: int) -> None:
        """The arguments are the numbers of channels, from the first layers to the last."""
        super().__init__()
        self.stem = nn.Sequential(convolution(4, 32, (2, 2), 4), convolution(32, strokes, (2, 2)))
        self.strokes = convolution(strokes, strokes)
        self.shrink = convolution(strokes, shapes, (2, 1))
        self.shapes = convolution(shapes, shapes)
        self.columns = nn.Linear(shapes * HEIGHT // 8, features)
        self.context = nn.LSTM(features, features // 2, bidirectional=True)
        self.mix = nn.Linear(2 * features, features)
        self.characters = nn.Linear(features, len(ALPHABET) + 1)
        self.kinds = nn.Linear(features, len(Kind))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Takes [batch, RGB, 32, width] from 0 to 1. Gives logarithms: [step, batch, class] and [batch, kind]."""
        centred = pictures - pictures.mean((2, 3), keepdim=True)
        spread = (centred * centred).mean((1, 2, 3), keepdim=True).sqrt() + 0.008
        # The plain brightness helps to tell a dim display from one that is switched off.
        brightness = (pictures[:, :1] + pictures[:, 1:2] + pictures[:, 2:]) - 1.5
        features = self.stem(torch.cat([centred / spread, brightness], 1))
        features = self.shrink(features + self.strokes(features))
        features = features + self.shapes(features)
        columns = self.columns(features.permute(3, 0, 2, 1).flatten(2)).relu()
        steps = self.mix(torch.cat([columns, self.context(columns)[0]], 2)).relu()
        return self.characters(steps).float().log_softmax(2), self.kinds(steps.mean(0)).float().log_softmax(1)

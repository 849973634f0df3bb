"""Trains the display model on generated pictures."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from common.export import write_model
from common.learning import main
from display.camera import HEIGHT, WIDTHS, Sample
from display.drawing import ALPHABET
from display.network import Network
from display.samples import samples

# A batch has about this many columns of pixels, whatever the width of its pictures.
BATCH_COLUMNS = 4400
# To generate a picture costs more than to learn from it, so each one is used several times.
NEW_PER_STEP = 12
POOL_AT_START, POOL_PER_WIDTH = 12000, 16000


def batches(stream: Iterator[Sample], seed: int) -> Iterator[list[Sample]]:
    random = Random(seed)
    pools: dict[int, deque[Sample]] = {width: deque(maxlen=POOL_PER_WIDTH) for width in WIDTHS}
    columns = dict.fromkeys(WIDTHS, 0)
    count = POOL_AT_START
    while True:
        for sample in islice(stream, count):
            width = sample.picture.shape[1]
            pools[width].append(sample)
            columns[width] += width
        # Generating in bursts keeps each kind of work in the processor's cache.
        count = 50 * NEW_PER_STEP
        for width in random.choices(WIDTHS, list(columns.values()), k=50):
            yield random.choices(pools[width], k=BATCH_COLUMNS // width)


def loss_of(network: Network, batch: list[Sample]) -> tuple[Tensor, Tensor]:
    colours = torch.randperm(3).tolist()
    pixels = np.ascontiguousarray(np.stack([sample.picture for sample in batch])[..., colours])
    with torch.autocast("cpu", torch.bfloat16):
        steps, kinds = network(torch.from_numpy(pixels).permute(0, 3, 1, 2) / 255)
    labels = torch.tensor(
        [ALPHABET.index(character) + 1 for sample in batch for character in sample.text], dtype=torch.long
    )
    lengths = [len(sample.text) for sample in batch]
    reading = nn.functional.ctc_loss(
        steps, labels, [len(steps)] * len(batch), lengths, reduction="sum", zero_infinity=True
    )
    kind = nn.functional.nll_loss(kinds, torch.tensor([sample.kind for sample in batch]), reduction="sum")
    return reading / len(batch), kind / len(batch)


def losses(network: Network, stream: Iterator[Sample], seed: int) -> Iterator[tuple[Tensor, ...]]:
    return (loss_of(network, batch) for batch in batches(stream, seed))


def export(network: Network, name: str) -> None:
    write_model(network, (HEIGHT, 64), {3: "width"}, {"steps": {0: "steps"}, "kinds": {}}, name)


if __name__ == "__main__":
    main(
        lambda: Network(strokes=48, shapes=64, features=128),
        lambda network, seed: losses(network, samples(seed), seed),
        lambda network: export(network, "display/display.onnx"),
    )

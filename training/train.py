"""Trains the network on generated pictures, on one thread, and saves a checkpoint."""

import argparse
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from camera import WIDTHS, Sample
from drawing import ALPHABET
from network import Network
from samples import samples

# A batch has about this many columns of pixels, whatever the width of its pictures.
BATCH_COLUMNS = 4400
# To generate a picture costs more than to learn from it, so each one is used several times.
NEW_PER_STEP = 12
POOL_AT_START, POOL_PER_WIDTH = 12000, 16000
# Batches of one width have statistics of their own, so the last part of the training uses the stored ones.
FROZEN_NORMS_FROM = 0.8


def batches(seed: int) -> Iterator[list[Sample]]:
    random, stream = Random(seed), samples(seed)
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


class Muon:
    """Steps each weight matrix along its orthogonalised momentum, which needs far fewer steps than Adam."""

    def __init__(self, weights: list[Tensor]) -> None:
        self.weights = weights
        self.momenta = [torch.zeros_like(weight) for weight in weights]

    def step(self, rate: float) -> None:
        for weight, momentum in zip(self.weights, self.momenta, strict=True):
            momentum.lerp_(weight.grad, 0.08)
            update = weight.grad.lerp(momentum, 0.92).flatten(1).bfloat16()
            is_tall = update.shape[0] > update.shape[1]
            update = (update.T if is_tall else update) / (update.norm() + 1e-7)
            for _ in range(4):  # Newton-Schulz iteration
                gram = update @ update.T
                update = torch.addmm(
                    update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445
                )
            weight.data.mul_(1 - 0.03 * rate).sub_((update.T if is_tall else update).reshape(weight.shape), alpha=rate)


def train(network: Network, steps: int, rate: float, seed: int, checkpoint: Path) -> None:
    named = dict(network.named_parameters())
    hidden = [
        name for name, weight in named.items() if weight.dim() > 1 and not name.startswith(("characters", "kinds"))
    ]
    muon = Muon([named[name] for name in hidden])
    adam = torch.optim.Adam([weight for name, weight in named.items() if name not in hidden], fused=True)
    recent: deque[tuple[float, float]] = deque(maxlen=500)
    for step, batch in enumerate(islice(batches(seed), steps), 1):
        pace = rate * min(step / 60, 1, 1.4 * (1 - step / steps) + 0.01)
        for module in network.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.momentum, module.training = 0.01, step < FROZEN_NORMS_FROM * steps
        network.zero_grad()
        reading, kind = loss_of(network, batch)
        (reading + kind).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 10, foreach=True)
        adam.param_groups[0]["lr"] = 0.2 * pace
        adam.step()
        muon.step(pace)
        recent.append((reading.item(), kind.item()))
        if step % 500 == 0 or step == steps:
            print(f"step {step}: losses {np.mean(recent, axis=0).round(3)}, {time.process_time():.0f} s", flush=True)
            torch.save(network.state_dict(), checkpoint)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="the file to write")
    parser.add_argument("--start", type=Path, help="a checkpoint to go on from")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--rate", type=float, default=0.015)
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(args.seed)
    network = Network().to(memory_format=torch.channels_last)
    if args.start:
        network.load_state_dict(torch.load(args.start))
    train(network, args.steps, args.rate, args.seed, args.checkpoint)


if __name__ == "__main__":
    main()

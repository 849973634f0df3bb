"""Trains a network on one thread, saves its checkpoint, and writes the model that the program embeds."""

import argparse
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

# The last part of the training uses the stored statistics of the batches, as the program does.
FROZEN_NORMS_FROM = 0.8
# Gives the losses of one batch after another, for a network and a seed.
Losses = Callable[[nn.Module, int], Iterator[tuple[Tensor, ...]]]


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


def train(network: nn.Module, batches: Iterator[tuple[Tensor, ...]], args: argparse.Namespace) -> None:
    named = dict(network.named_parameters())
    hidden = [name for name, weight in named.items() if weight.dim() > 1 and not name.startswith(network.OUTPUTS)]
    muon = Muon([named[name] for name in hidden])
    adam = torch.optim.Adam([weight for name, weight in named.items() if name not in hidden], fused=True)
    recent: deque[list[float]] = deque(maxlen=500)
    for step, losses in enumerate(islice(batches, args.steps), 1):
        pace = args.rate * min(step / 60, 1, 1.4 * (1 - step / args.steps) + 0.01)
        network.zero_grad()
        torch.stack(losses).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 10, foreach=True)
        adam.param_groups[0]["lr"] = 0.2 * pace
        adam.step()
        muon.step(pace)
        for module in network.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.momentum, module.training = 0.01, step < FROZEN_NORMS_FROM * args.steps
        recent.append([loss.item() for loss in losses])
        if step % 500 == 0 or step == args.steps:
            print(f"step {step}: losses {np.mean(recent, axis=0).round(3)}, {time.process_time():.0f} s", flush=True)
            torch.save(network.state_dict(), args.checkpoint)


def main(new_network: Callable[[], nn.Module], losses: Losses, export: Callable[[nn.Module], None]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="the file to write")
    parser.add_argument("--start", type=Path, help="a checkpoint to go on from")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--rate", type=float, default=0.015)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--export", action="store_true", help="replace the model in src/ at the end")
    args = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(args.seed)
    network = new_network().to(memory_format=torch.channels_last)
    if args.start:
        network.load_state_dict(torch.load(args.start))
    train(network, losses(network, args.seed), args)
    if args.export:
        export(network.eval())

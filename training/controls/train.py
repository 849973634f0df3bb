"""Trains the model for controls on generated pictures."""

import math
from collections import deque
from collections.abc import Iterator
from random import Random

import numpy as np
import torch
from torch import Tensor

from common.export import write_model
from common.learning import main
from controls.canvas import Kind, Part, Plane
from controls.network import CELL, Network
from controls.scenes import SIDE, scene

BATCH = 24
# To generate a picture costs more than to learn from it, so each one is used several times.
NEW_PER_STEP, POOL_AT_START, POOL = 6, 6000, 60000
CELLS = SIDE // CELL
CENTRES = (np.arange(CELLS, dtype=np.float32) + 0.5) * CELL
KINDS = len(Kind)


def targets(parts: list[Part]) -> Plane:
    """For each cell, the share of each kind and the four figures of its part. A cell with no shares is left out."""
    cells = np.zeros((CELLS, CELLS, KINDS + 4), np.float32)
    cells[:, :, Kind.NOTHING] = 1
    for part in parts:
        shape = part.shape
        across, down = np.meshgrid(shape.x - CENTRES, shape.y - CENTRES)
        reach = np.maximum(np.abs(across), np.abs(down))
        inner = max(4.5, 0.22 * shape.height)
        cells[reach < inner + 5] = 0
        if min(shape.x, SIDE - shape.x) > 0.45 * shape.width and min(shape.y, SIDE - shape.y) > 0.45 * shape.height:
            own = reach < inner
            for kind in part.kinds:
                cells[own, kind] = 1 / len(part.kinds)
            cells[own, KINDS], cells[own, KINDS + 1] = across[own] / CELL, down[own] / CELL
            cells[own, KINDS + 2 :] = math.log(shape.width / CELL), math.log(shape.height / CELL)
    return cells


def losses(network: Network, seed: int) -> Iterator[tuple[Tensor, ...]]:
    random = Random(seed)
    pool: deque[tuple[Plane, Plane]] = deque(maxlen=POOL)
    count = POOL_AT_START
    while True:
        pool.extend((new.picture, targets(new.parts)) for new in (scene(random) for _ in range(count)))
        count = 50 * NEW_PER_STEP
        for _ in range(50):
            pictures, wanted = map(np.stack, zip(*random.choices(pool, k=BATCH), strict=True))
            pixels = torch.from_numpy(np.ascontiguousarray(pictures[..., torch.randperm(3).tolist()]))
            with torch.autocast("cpu", torch.bfloat16):
                seen = network(pixels.permute(0, 3, 1, 2) / 255).permute(0, 2, 3, 1)
            shares, figures = torch.from_numpy(wanted).split([KINDS, 4], 3)
            own = shares[..., 1:].sum(3)
            kind = -(seen[..., :KINDS].log_softmax(3) * shares).sum()
            place = ((seen[..., KINDS:] - figures).abs().sum(3) * own).sum()
            yield kind / own.sum(), 0.3 * place / own.sum()


def export(network: Network) -> None:
    free = {2: "height", 3: "width"}
    write_model(network, (SIDE, SIDE), free, {"cells": {2: "rows", 3: "columns"}}, "controls/controls.onnx")


if __name__ == "__main__":
    main(Network, losses, export)

"""Defines what the generators draw, and the characters that the model knows."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.uint8]

# Ink that is no character of a display: an ordinary font, an icon, a broken or hidden glyph.
UNKNOWN = "\ufffd"
# Class 0 is the CTC blank, and these follow. src/vision/display/network.rs has the same order.
ALPHABET = "".join(map(chr, range(32, 127))) + "°" + UNKNOWN
# The height of a full glyph in a drawing, in pixels.
GLYPH_HEIGHT = 56


class Kind(IntEnum):
    EMPTY = 0
    SEGMENTS = 1
    DOTS = 2
    OTHER = 3


@dataclass
class Glyph:
    label: str
    left: float
    right: float


@dataclass
class Drawing:
    """One line, upright and with no light on it yet."""

    kind: Kind
    lit: Mask
    # Segments or dots that are off, which a real display still shows faintly.
    unlit: Mask
    glyphs: list[Glyph]
    top: float
    bottom: float


def blank(height: float, width: float) -> Mask:
    return np.zeros((int(height), max(1, int(width))), np.uint8)


def paste(canvas: Mask, piece: Mask, x: float, y: float) -> None:
    left, top = max(0, int(x)), max(0, int(y))
    target = canvas[top : top + piece.shape[0], left : left + piece.shape[1]]
    np.maximum(target, piece[: target.shape[0], : target.shape[1]], out=target)

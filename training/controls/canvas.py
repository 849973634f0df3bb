"""Paints smooth shapes on a picture, and holds the colours of a theme."""

import colorsys
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

Plane = NDArray[Any]
Colour = NDArray[Any]
Point = tuple[float, float]
WHITE, BLACK = np.ones(3, np.float32), np.zeros(3, np.float32)


class Kind(IntEnum):
    """src/vision/controls/detector.rs has the same order."""

    NOTHING = 0
    BOX_OFF = 1
    BOX_ON = 2
    BOX_MIXED = 3
    RADIO_OFF = 4
    RADIO_ON = 5
    SWITCH_OFF = 6
    SWITCH_ON = 7
    KNOB = 8
    ARROW_DOWN = 9
    ARROW_RIGHT = 10


@dataclass
class Shape:
    """A rectangle about a point, with round corners."""

    x: float
    y: float
    width: float
    height: float
    radius: float = 0

    def grown(self, by: float) -> "Shape":
        radius = max(0, self.radius + by) if self.radius else 0
        return Shape(self.x, self.y, self.width + 2 * by, self.height + 2 * by, radius)

    def scaled(self, by: float) -> "Shape":
        return Shape(self.x, self.y, self.width * by, self.height * by, self.radius * by)

    def moved(self, right: float, down: float) -> "Shape":
        return Shape(self.x + right, self.y + down, self.width, self.height, self.radius)


@dataclass
class Part:
    """What the model is to find. With several kinds, the picture does not tell which is right."""

    kinds: tuple[Kind, ...]
    shape: Shape


def mix(a: Colour, b: Colour, share: float) -> Colour:
    return a + (b - a) * np.float32(share)


def brightness(colour: Colour) -> float:
    return float(0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2])


def hsv(hue: float, saturation: float, value: float) -> Colour:
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value), np.float32)


@dataclass
class Theme:
    page: Colour
    ink: Colour
    accent: Colour

    def grey(self, share: float) -> Colour:
        return mix(self.page, self.ink, share)


def visible_on(random: Random, ground: Colour, wishes: list[Colour], least: float = 0.2) -> Colour:
    """One of the colours that stand out from the ground."""
    fitting = [colour for colour in wishes if abs(brightness(colour) - brightness(ground)) >= least]
    return random.choice(fitting) if fitting else WHITE if brightness(ground) < 0.55 else BLACK


def random_theme(random: Random) -> Theme:
    hue, uniform = random.choice([random.random(), random.gauss(0.6, 0.06)]), random.uniform
    pages = [
        WHITE,
        hsv(hue, uniform(0, 0.08), uniform(0.9, 1)),
        hsv(random.random(), random.choice([0, 0.1, 0.3]) * random.random(), uniform(0.66, 0.92)),
        hsv(hue, random.choice([0, 0.2, 0.55]) * random.random(), uniform(0, 0.3)),
        hsv(random.random(), random.random(), uniform(0.25, 0.85)),
    ]
    page = random.choices(pages, [22, 20, 12, 37, 9])[0]
    is_dark = brightness(page) < 0.5
    ink = hsv(hue, uniform(0, 0.12), uniform(0.8, 1)) if is_dark else hsv(hue, uniform(0, 0.5), uniform(0, 0.25))
    pastel = is_dark and random.random() < 0.35
    accent = hsv(hue, uniform(0.2, 0.5), uniform(0.85, 1)) if pastel else hsv(hue, uniform(0.5, 1), uniform(0.55, 1))
    is_plain = random.random() < 0.12 or np.abs(accent - page).max() < 0.3
    return Theme(page, ink, ink if is_plain else accent)


class Canvas:
    def __init__(self, size: int, page: Colour, smooth: bool) -> None:
        self.pixels: Plane = np.full((size, size, 3), page, np.float32)
        self.smooth = smooth
        self.centres = np.arange(size, dtype=np.float32) + 0.5

    def window(self, shape: Shape, room: float) -> tuple[slice, slice]:
        def span(middle: float, length: float) -> slice:
            return slice(max(0, int(middle - length / 2 - room)), max(0, int(middle + length / 2 + room) + 1))

        return span(shape.y, shape.height), span(shape.x, shape.width)

    def blend(self, window: tuple[slice, slice], cover: Plane, colour: Colour) -> None:
        target = self.pixels[window]
        target += (colour - target) * cover[:, :, None]

    def cover(self, distance: Plane, softness: float = 1) -> Plane:
        return np.clip(0.5 - distance / softness, 0, 1) if self.smooth or softness > 1 else distance < 0

    def offsets(self, shape: Shape, room: float) -> tuple[tuple[slice, slice], Plane, Plane]:
        rows, columns = self.window(shape, room)
        return (rows, columns), self.centres[None, columns] - shape.x, self.centres[rows, None] - shape.y

    def fill(
        self, shape: Shape, colour: Colour, alpha: float = 1, softness: float = 1, to: Colour | None = None
    ) -> None:
        """With `to`, the colour changes from the top to the bottom."""
        window, x, y = self.offsets(shape, softness)
        if to is not None:
            colour = colour + (to - colour) * np.clip(0.5 + y / shape.height, 0, 1)[:, :, None]
        self.blend(window, self.cover(distance_to(shape, x, y), softness) * np.float32(alpha), colour)

    def outline(self, shape: Shape, width: float, colour: Colour, lower: Colour | None = None) -> None:
        """With `lower`, the right and the bottom side have that colour."""
        window, x, y = self.offsets(shape, 1)
        if lower is not None:
            side = x / shape.width + y / shape.height > 0
            colour = np.where(side[:, :, None], lower, colour)
        self.blend(window, self.cover(np.abs(distance_to(shape, x, y) + width / 2) - width / 2), colour)

    def stroke(self, within: Shape, points: list[Point], width: float, colour: Colour) -> None:
        """The points run from -0.5 to 0.5 across the shape."""
        window, x, y = self.offsets(within.scaled(1.5), width)
        nearest = np.full_like(x + y, 1e6)
        for (ax, ay), (bx, by) in pairwise((u * within.width, v * within.height) for u, v in points):
            dx, dy = bx - ax, by - ay
            along = np.clip(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy + 1e-6), 0, 1)
            nearest = np.minimum(nearest, np.hypot(x - ax - along * dx, y - ay - along * dy))
        self.blend(window, self.cover(nearest - width / 2), colour)

    def triangle(self, within: Shape, down: bool, colour: Colour) -> None:
        """It points down, or else to the right."""
        window, x, y = self.offsets(within, 1)
        across, along = (x, y) if down else (y, x)
        base, length = (within.width, within.height) if down else (within.height, within.width)
        slope = (np.abs(across) - base / 2 * (0.5 - along / length)) * 0.75
        self.blend(window, self.cover(np.maximum(slope, -along - length / 2)), colour)

    def stamp(self, mask: Plane, left: float, middle: float, colour: Colour) -> None:
        x, y, size = int(left), int(middle - mask.shape[0] / 2), len(self.pixels)
        part = mask[max(0, -y) : max(0, size - y), max(0, -x) : max(0, size - x)] * np.float32(1 / 255)
        rows, columns = slice(max(0, y), max(0, y) + len(part)), slice(max(0, x), max(0, x) + part.shape[1])
        self.blend((rows, columns), part if self.smooth else part > 0.4, colour)


def distance_to(shape: Shape, x: Plane, y: Plane) -> Plane:
    radius = min(shape.radius, shape.width / 2, shape.height / 2)
    across, down = np.abs(x) - (shape.width / 2 - radius), np.abs(y) - (shape.height / 2 - radius)
    return np.hypot(np.maximum(across, 0), np.maximum(down, 0)) + np.minimum(np.maximum(across, down), 0) - radius

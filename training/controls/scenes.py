"""Lays out a piece of a screen, and shows it as a screenshot or through a camera."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from controls import marks, others
from controls.canvas import Canvas, Part, Plane, Shape, random_theme
from controls.marks import Painter

SIDE = 112
# The side of a checkbox in the picture that the model gets, in pixels.
MARK_SIZES = (13, 35)
NOISE = np.random.default_rng(0).standard_normal((512, 512, 3), np.float32)
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE].astype(np.float32)

Draw = Callable[[Painter, float, float], Part]
MARKS: dict[Draw, float] = {marks.checkbox: 5, marks.radio: 3, marks.switch: 4}
FILLERS: dict[Draw, float] = {
    others.text: 7,
    others.icon: 2,
    others.button: 1.5,
    others.lamp: 0.3,
    others.lone_arrow: 0.6,
}
# These reach across the whole piece.
LONG: dict[Draw, float] = {others.slider: 3, others.field_end: 2}


@dataclass
class Scene:
    picture: Plane
    parts: list[Part]


def draw_one(painter: Painter, choices: dict[Draw, float], left: float, middle: float) -> Part:
    """Some are disabled: they fade into the page, and may lose their colour."""
    random, theme = painter.random, painter.theme
    draw = random.choices(list(choices), list(choices.values()))[0]
    if painter.chance(0.82):
        return draw(painter, left, middle)
    before = painter.canvas.pixels.copy()
    if painter.chance(0.4):
        painter = replace(painter, theme=replace(theme, accent=theme.ink))
    part = draw(painter, left, middle)
    painter.canvas.pixels = cv2.addWeighted(
        painter.canvas.pixels, (seen := random.uniform(0.25, 0.65)), before, 1 - seen, 0
    )
    return part


def lay_out(painter: Painter) -> list[Part]:
    random, uniform, unit, size = painter.random, painter.random.uniform, painter.unit, len(painter.canvas.pixels)
    if painter.chance(0.25):  # the edge of a card or a bar
        card = Shape(size * uniform(0.2, 0.8), size * uniform(-0.5, 1.5), size * uniform(1, 2), size, unit * 0.4)
        painter.canvas.fill(card, painter.theme.grey(uniform(0.03, 0.12)))
    parts, pitch = [], unit * random.choice([uniform(1.25, 1.8), uniform(1.5, 2.8)])
    middle, margin = uniform(0.2, 1.6) * unit, size * uniform(0, 0.55)
    if painter.chance(0.04):
        return [others.slider(painter, margin, size * uniform(0.2, 0.8), upright=True)]
    while middle < size:
        if painter.chance(0.14):
            room = 0.5 * unit
            part = draw_one(painter, LONG, margin, middle + room)
            parts.append(part)
            middle += pitch + 2 * room
            continue
        if painter.chance(0.15):
            painter.canvas.fill(Shape(size / 2, middle - pitch / 2, size, 1), painter.theme.grey(uniform(0.1, 0.5)))
        left = margin if painter.chance(0.6) else uniform(-2, 1) * unit
        choices = MARKS if left == margin else FILLERS
        while left < size:
            part = draw_one(painter, choices, left, middle)
            parts.append(part)
            left = part.shape.x + part.shape.width / 2 + unit * random.choice([uniform(0.05, 0.7), uniform(0.3, 2)])
            choices = MARKS if painter.chance(0.15 if choices is MARKS else 0.6) else FILLERS
        middle += pitch
    return parts


def photograph(random: Random, scene: Plane, zoom: float) -> Plane:
    uniform = random.uniform
    blur = uniform(0.3, min(2.0, 0.5 + 1.1 * zoom))
    # A lens mixes light, which makes light shapes larger.
    is_true_lens = random.random() < 0.6
    scene = cv2.GaussianBlur(scene * scene if is_true_lens else scene, (0, 0), blur)
    scene = np.sqrt(scene) if is_true_lens else scene
    if random.random() < 0.2:  # the camera sharpens
        scene = cv2.addWeighted(scene, 1.8, cv2.GaussianBlur(scene, (0, 0), 1.8), -0.8, 0)
    light = 1 + COLUMNS * random.gauss(0, 0.0005) + ROWS * random.gauss(0, 0.0005)
    if random.random() < 0.3:  # moiré
        angle, pace = uniform(0, math.pi), uniform(0.3, 1.8)
        light += np.sin((COLUMNS * math.cos(angle) + ROWS * math.sin(angle)) * pace) * uniform(0, 0.05)
    gain = uniform(0.5, 1.05)
    cast = np.array([gain * uniform(0.9, 1.08) for _ in "rgb"], np.float32)
    scene = scene * light[:, :, None] * cast + np.float32(uniform(0, max(0.02, 0.6 * (1 - gain))))
    grain = round(SIDE / uniform(1, max(1, 1.5 * zoom)))
    top, left = random.randrange(512 - grain), random.randrange(512 - grain)
    noise = cv2.resize(NOISE[top : top + grain, left : left + grain], (SIDE, SIDE))
    scene += noise * np.float32(random.choice([0.01, 0.02, 0.04]) * random.random())
    picture = cv2.convertScaleAbs(np.maximum(scene, 0), alpha=255)
    if random.random() < 0.5:
        return picture
    encoded = cv2.imencode(
        ".jpg", cv2.resize(picture, (grain, grain)), [cv2.IMWRITE_JPEG_QUALITY, random.randint(60, 95)]
    )
    return cv2.resize(cv2.imdecode(encoded[1], cv2.IMREAD_COLOR), (SIDE, SIDE))


def scene(random: Random) -> Scene:
    seen = math.exp(random.uniform(*map(math.log, MARK_SIZES)))
    unit = max(11, round(seen / random.choice([1, random.uniform(0.8, 2)])))
    theme, size = random_theme(random), round(SIDE * unit / seen)
    painter = Painter(random, Canvas(size, theme.page, smooth=random.random() > 0.08), theme, unit)
    parts, zoom = lay_out(painter), SIDE / size
    pixels = cv2.resize(
        painter.canvas.pixels, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR if zoom > 1 else cv2.INTER_AREA
    )
    picture = photograph(random, pixels, zoom) if random.random() < 0.65 else cv2.convertScaleAbs(pixels, alpha=255)
    shapes = (replace(part.shape.scaled(zoom), x=part.shape.x * zoom, y=part.shape.y * zoom) for part in parts)
    return Scene(picture, [Part(part.kinds, shape) for part, shape in zip(parts, shapes, strict=True) if part.kinds])

"""Turns a drawing into what a camera sees in a tester's box: framing, light, reflections, blur and noise."""

import colorsys
import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from display.drawing import UNKNOWN, Drawing, Kind, Mask

Plane = NDArray[Any]

HEIGHT = 32
# A picture is stretched to one of these widths, so that a batch needs no padding.
WIDTHS = (32, 48, 64, 88, 120, 160, 216, 288)
# The model takes one step for every 4 columns, and a character needs two steps.
COLUMNS_PER_CHARACTER = 8
NOISE = np.random.default_rng(0).standard_normal((256, 1024, 3), np.float32)


@dataclass
class Sample:
    picture: Mask
    text: str
    kind: Kind


@dataclass
class Framed:
    """How much of each pixel is covered by each layer, from 0 to 1."""

    lit: Plane
    unlit: Plane
    bezel: Plane
    text: str


def margin(random: Random, loosest: float) -> float:
    return random.choices(
        [random.uniform(-0.02, 0.08), random.uniform(0.04, 0.28), random.uniform(0.1, loosest)], [4, 6, 1.5]
    )[0]


def frame(random: Random, drawing: Drawing) -> Framed:
    """Chooses the box and the viewpoint. A glyph that the box cuts or something hides is labelled as unknown."""
    glyphs, lit = [replace(glyph) for glyph in drawing.glyphs], drawing.lit
    size = drawing.bottom - drawing.top
    left, right = glyphs[0].left, glyphs[-1].right
    margins = [size * margin(random, loosest) for loosest in (1.2, 0.6, 1.2, 0.6)]
    solid = [glyph for glyph in glyphs if glyph.label.isalnum() and glyph.right - glyph.left > 0.3 * size]
    damage = random.random() if len(solid) > 1 else 1
    if damage < 0.012 and solid[0] is glyphs[0]:
        margins[0], glyphs[0].label = -random.uniform(0.35, 0.7) * (glyphs[0].right - left), UNKNOWN
    elif damage < 0.024 and solid[-1] is glyphs[-1]:
        margins[2], glyphs[-1].label = -random.uniform(0.35, 0.7) * (right - glyphs[-1].left), UNKNOWN
    elif damage < 0.036:
        margins[random.choice([1, 3])] = -random.uniform(0.25, 0.5) * size
        glyphs = [replace(glyphs[0], label=UNKNOWN)]
    elif damage < 0.05:
        hidden, lit = random.choice(solid), lit.copy()
        centre = (int((hidden.left + hidden.right) / 2), int(drawing.top + size * random.uniform(0.2, 0.8)))
        cv2.ellipse(lit, centre, (int(0.6 * (hidden.right - hidden.left)), int(0.35 * size)), 0, 0, 360, (255,), -1)
        hidden.label = UNKNOWN
    text = re.sub(f"([ {UNKNOWN}])\\1+", r"\1", "".join(glyph.label for glyph in glyphs)).strip()

    is_segments = drawing.kind == Kind.SEGMENTS
    slant = random.choice([0, random.uniform(0, 0.22), random.gauss(0.12, 0.2)]) if is_segments else 0
    rise = random.gauss(0, random.choice([0.01, 0.05, 0.1, 0.22])) * min(size, right - left) / (right - left)
    taper = random.gauss(0, 0.05) / (right - left)
    view = np.array([[1, -slant - random.gauss(0, 0.04), 0], [rise, 1, 0], [taper, 0, 1]])
    view = view @ np.array([[1, 0, -(left + right) / 2], [0, 1, -(drawing.top + drawing.bottom) / 2], [0, 0, 1]])
    corners = np.array([[(x, y) for x in (left, right) for y in (drawing.top, drawing.bottom)]], np.float64)
    seen = cv2.perspectiveTransform(corners, view)[0]
    start, end = seen.min(axis=0) - margins[:2], seen.max(axis=0) + margins[2:]
    extent = np.maximum(end - start, 4)
    stretch = random.uniform(0.8, 1.25) * (random.uniform(1.2, 2.5) if is_segments and random.random() < 0.27 else 1)
    natural = HEIGHT * stretch * extent[0] / extent[1]
    roomy = [width for width in WIDTHS if width >= COLUMNS_PER_CHARACTER * len(text)]
    width = min(roomy, key=lambda width: max(width / natural, natural / width))
    scale = (2 * width, 2 * HEIGHT) / extent
    view = np.array([[scale[0], 0, -scale[0] * start[0]], [0, scale[1], -scale[1] * start[1]], [0, 0, 1]]) @ view

    def placed(mask: Mask, right: float = 0, down: float = 0) -> Plane:
        moved = view @ np.array([[1, 0, right], [0, 1, down], [0, 0, 1]])
        return cv2.warpPerspective(mask, moved, (2 * width, 2 * HEIGHT))

    ink, unlit = placed(lit), placed(drawing.unlit)
    for side, room in ((-1, margins[1]), (1, margins[3])):
        if random.random() < 0.15:  # the edge of a neighbouring line
            gap = max(0.14 * size, room - random.uniform(0, 0.25) * size)
            ink = cv2.max(ink, placed(drawing.lit, random.uniform(-2, 2) * size, side * (size + gap)))
    if random.random() < (0.3 if drawing.kind == Kind.DOTS else 0.12):
        ink = cv2.dilate(ink, np.ones((random.randint(1, 3), random.randint(1, 3)), np.uint8))
    far = 3 * size
    gaps = [max(0.04 * size, room * random.uniform(0.4, 1)) if random.random() < 0.22 else far for room in margins]
    x0, y0, x1, y1 = left - gaps[0], drawing.top - gaps[1], right + gaps[2], drawing.bottom + gaps[3]
    lean = slant * size / 2
    window = [(x0 - lean, y0), (x1 + lean, y0), (x1 + lean, y1), (x0 - lean, y1)]
    upright = np.array([[(x + slant * (y - (drawing.top + drawing.bottom) / 2), y) for x, y in window]])
    outline, bezel = cv2.perspectiveTransform(upright, view).astype(np.int32), np.full_like(ink, 255)
    if random.random() < 0.25:
        bezel[:] = 0
        cv2.polylines(bezel, list(outline), True, (255,), random.randint(1, 3))
    else:
        cv2.fillPoly(bezel, list(outline), (0,))
    layers = (cv2.resize(layer, (width, HEIGHT), interpolation=cv2.INTER_AREA) for layer in (ink, unlit, bezel))
    ink, unlit, bezel = (layer * np.float32(1 / 255) for layer in layers)
    return Framed(ink, unlit, bezel, text)


def colour(random: Random, saturation: float, value: float) -> Plane:
    return np.array(colorsys.hsv_to_rgb(random.random(), saturation, value), np.float32)


def noise(random: Random, height: int, width: int) -> Plane:
    y, x = random.randrange(NOISE.shape[0] - height), random.randrange(NOISE.shape[1] - width)
    return NOISE[y : y + height, x : x + width]


def field(random: Random, width: int, grain: int) -> Plane:
    """Smooth noise whose features are about `grain` pixels wide."""
    coarse = noise(random, HEIGHT // grain + 2, width // grain + 2)[:, :, 0]
    return cv2.resize(coarse, (width, HEIGHT), interpolation=cv2.INTER_CUBIC)


def blurred(plane: Plane, sigma: float) -> Plane:
    return cv2.GaussianBlur(plane, (2 * int(2 * sigma + 0.5) + 1,) * 2, sigma)


def light(random: Random, framed: Framed) -> Plane:
    """The colours of the scene, where 1 is the brightest that the camera records."""
    lit, width, form = framed.lit, framed.lit.shape[1], random.random()
    if random.random() < 0.4:
        lit = lit * np.clip(1 + field(random, width, random.choice([8, 16, 32])) * random.uniform(0.05, 0.22), 0.5, 1.4)
    ghost = random.choice([0, random.uniform(0, 0.1), random.uniform(0, 0.25)])
    if form < 0.55:  # an LCD with dark segments, which may cast a shadow
        ground = colour(random, random.choice([0.2, 1]) * random.random() ** 0.5, random.uniform(0.35, 1.15))
        ink = -ground * random.uniform(0.3, 0.95) + colour(random, 1, random.uniform(0, 0.12)) * ground.max()
        unlit, halo = ink * ghost, ink * random.choice([0, 0, random.uniform(0, 0.3)])
        around = np.roll(blurred(lit, 0.8), (random.randint(0, 2), random.randint(-1, 1)), (0, 1)) * (1 - lit)
    elif form < 0.72:  # a backlit LCD with light segments
        ground = colour(random, random.random() ** 0.3, random.uniform(0.1, 1.1))
        ink = (colour(random, random.uniform(0, 0.3), 1.1) - ground) * random.uniform(0.35, 1.1)
        unlit, halo, around = ink * ghost * random.choice([1, -0.6]), ink * random.uniform(0, 0.2), blurred(lit, 2)
    else:  # LEDs or a VFD: lit segments bloom and are overexposed, and the others are grey plastic
        ground = colour(random, random.random(), random.uniform(0, 0.25))
        ink = colour(
            random, random.uniform(0, 1) ** 0.3, random.choice([random.uniform(0.5, 1.2), random.uniform(1, 3)])
        )
        grey = colour(
            random, random.uniform(0, 0.3), random.uniform(0, 0.5) * min(1, 0.7 * ink.max() + 0.5 * ink.mean())
        )
        unlit = np.minimum(ink, 1) * ghost * 0.7 + grey * (random.random() < 0.5)
        halo, around = ink * random.uniform(0, 0.55), blurred(lit, random.uniform(0.8, 3))
        ink = ink + max(0, ink.max() - 1) * random.uniform(0, 0.5)
    outside = random.choice([ground * random.uniform(0, 0.6), colour(random, 0.2, random.random())])
    layers = cv2.merge([lit, framed.unlit, around, framed.bezel])
    return cv2.transform(layers, np.stack([ink, unlit, halo, outside - ground, ground], axis=1))


def spoil(random: Random, scene: Plane, contrast: float) -> Plane:
    """Adds uneven light, reflections in the cover, scratches and dust."""
    width = scene.shape[1]
    shade = field(random, width, random.choice([16, 32, 64])) * random.uniform(0, 0.3)
    if random.random() < 0.15:  # a shadow with a sharp edge
        shade -= np.clip(field(random, width, 40) * 6, 0, 1) * random.uniform(0.2, 0.7)
    scene = scene * cv2.merge([np.exp(shade)] * 3)
    for _ in range(random.choice([0, 0, 0, 0, 0, 1, 1, 2])):
        patches = field(random, width, random.choice([10, 16, 24, 24, 40, 40])) - random.uniform(0, 1.2)
        patches = np.clip(patches * random.choice([0.7, 2, 8]), 0, 1)
        tint = colour(random, random.random(), contrast * random.uniform(0.1, 1.2))
        scene += cv2.merge([patches * part for part in tint])
    if random.random() < 0.25:
        marks = np.zeros((HEIGHT, width), np.uint8)
        for _ in range(random.randint(1, 5)):
            x, y, length = random.randrange(width), random.randrange(HEIGHT), random.choice([0, 1, 8, 25])
            end = (x + round(random.gauss(0, length)), y + round(random.gauss(0, length / 2)))
            cv2.line(marks, (x, y), end, (random.randint(60, 255),), 1, cv2.LINE_AA)
        scene += cv2.merge([marks * np.float32(contrast * random.uniform(-0.45, 0.7) / 255)] * 3)
    return scene


def photograph(random: Random, drawing: Drawing, is_small_print: bool = False) -> Sample:
    """Small print covers few pixels, and so is seldom hidden by a reflection too."""
    framed = frame(random, drawing)
    scene, width = light(random, framed), framed.lit.shape[1]
    kind = drawing.kind if framed.text else Kind.EMPTY
    # Dots are finer than segments, so the same blur would leave nothing to read.
    softest, fewest_rows = (1.0, 18) if kind == Kind.DOTS else (1.35, 14)
    rows = random.choice([HEIGHT, HEIGHT, HEIGHT, random.randint(22, 31), random.randint(fewest_rows, 26)])
    rows = random.randint(10, 19) if is_small_print else rows
    size = (width * rows // HEIGHT, rows)
    if random.random() < (0.3 if kind == Kind.OTHER else 0.07):  # a screenshot
        scene = cv2.resize(cv2.resize(scene, size, interpolation=cv2.INTER_AREA), (width, HEIGHT))
        return Sample(np.asarray(np.clip(scene * 255, 0, 255), np.uint8), framed.text, kind)
    contrast = min(1, max(0.15, 3 * float(cv2.meanStdDev(scene)[1].max())))
    blur = random.choice([0.3, random.uniform(0.3, 0.8), random.uniform(0.4, softest)])
    scene = blurred(scene if is_small_print and random.random() < 0.7 else spoil(random, scene, contrast), blur)
    if random.random() < 0.06:  # the camera moved
        scene = cv2.blur(scene, (random.randint(1, 4), random.randint(1, 3)))
    if random.random() < 0.25:  # the camera sharpens
        scene = cv2.addWeighted(scene, 1.8, blurred(scene, 1.5), -0.8, 0)
    exposure = random.choice([1, 1, 1, random.uniform(0.15, 1)])
    veil = random.choice([0, random.uniform(0, 0.8)]) * (1 - exposure)
    scene = cv2.resize(scene, size, interpolation=cv2.INTER_AREA)
    scene += noise(random, *scene.shape[:2]) * (contrast * random.choice([0.02, 0.04, 0.1]) * random.random())
    picture = cv2.convertScaleAbs(np.maximum(scene, 0), alpha=255 * exposure, beta=255 * veil)
    if random.random() < 0.45:
        encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, random.randint(45, 95)])[1]
        picture = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return Sample(np.asarray(cv2.resize(picture, (width, HEIGHT)), np.uint8), framed.text, kind)

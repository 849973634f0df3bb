"""Draws character LCDs and dot-matrix displays."""

from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from common.fonts import installed
from display import texts
from display.drawing import UNKNOWN, Drawing, Glyph, Kind, Mask, blank

# X11 bitmap fonts, and their sizes.
SMALL_FONTS = {"4x6": 6, "5x7": 7, "5x8": 8, "6x9": 9, "6x10": 10, "clR6x8": 8, "clR5x8": 8, "clB8x8": 8}
LARGE_FONTS = {"6x13": 13, "7x13B": 13, "7x14": 14, "8x13": 13, "8x16": 16, "9x15B": 15, "10x20": 20, "clR8x14": 14}
DOT = 8


@cache
def five_by_seven() -> dict[str, list[Mask]]:
    """Each line of the file has a character and its shapes, first that of most character LCDs.

    A shape is five columns in hexadecimal, with the top row in the lowest bit.
    """
    font = {" ": [blank(8, 5)]}
    for line in Path(__file__).with_name("font5x7.txt").read_text(encoding="utf-8").splitlines():
        character, *shapes = line.split()
        columns = [np.frombuffer(bytes.fromhex(shape), np.uint8) for shape in shapes]
        font[character] = [np.unpackbits(shape[None], axis=0, bitorder="little") for shape in columns]
    return font


@cache
def bitmap(name: str, character: str) -> Mask:
    size = (SMALL_FONTS | LARGE_FONTS)[name]
    font = ImageFont.truetype(installed(f"X11/misc/{name}.pcf.gz")[0], size)
    image = Image.new("1", (max(1, int(font.getlength("8"))), size))
    ImageDraw.Draw(image).text((0, 0), character, 1, font)
    return np.asarray(image).astype(np.uint8)


def trimmed(cell: Mask) -> Mask:
    inked = np.flatnonzero(cell.any(axis=0))
    return cell[:, inked[0] : inked[-1] + 1] if inked.size else cell[:, :3]


def matrix(cells: list[Mask], labels: list[str], dot: Mask, space: int, kind: Kind) -> Drawing:
    size = dot.shape[0]
    lit = blank(cells[0].shape[0], sum(cell.shape[1] + space for cell in cells))
    present, glyphs, x = lit.copy(), [], 0
    for cell, label in zip(cells, labels, strict=True):
        end = x + cell.shape[1]
        lit[:, x:end], present[:, x:end] = cell, 1
        glyphs.append(Glyph(label, x * size, end * size))
        x = end + space
    rows = np.flatnonzero(lit.any(axis=1))
    top, bottom = (rows[0], rows[-1] + 1) if rows.size and rows[-1] - rows[0] > 3 else (0, lit.shape[0])
    pattern = np.tile(dot, lit.shape)
    lit, unlit = (dots.repeat(size, 0).repeat(size, 1) * pattern for dots in (lit, present - lit))
    return Drawing(kind, lit, unlit, glyphs, top * size, bottom * size)


def dot_shape(random: Random, is_round: bool) -> Mask:
    dot = blank(DOT, DOT)
    if is_round:
        cv2.circle(dot, (14, 14), random.randint(8, 15), (255,), -1, cv2.LINE_AA, shift=2)
    else:
        side = DOT - random.choice([0, 1, 1, 1, 2])
        dot[:side, :side] = 255
    return dot


def character_lcd(random: Random) -> Drawing:
    text = texts.phrase(random) if random.random() > 0.02 else " " * random.randint(2, 9)
    text = " " * random.choice([0] * 8 + [1, 2]) + text + " " * random.choice([0] * 8 + [1, 2])
    variant = random.choice([0, 0, 0, 0, 1, None])
    shapes = [five_by_seven()[character] for character in text]
    cells = [random.choice(own) if variant is None else own[min(variant, len(own) - 1)] for own in shapes]
    labels = list(text)
    if random.random() < 0.05:  # a custom character, or a block cursor
        index, density = random.randrange(len(text)), random.choice([0.4, 0.6, 1])
        cells[index] = np.array([random.random() < density for _ in range(40)], np.uint8).reshape(8, 5)
        labels[index] = UNKNOWN
    if variant != 0 and random.random() < 0.3:
        cells = [trimmed(cell) for cell in cells]
    return matrix(cells, labels, dot_shape(random, random.random() < 0.15), 1, Kind.DOTS)


def led_matrix(random: Random) -> Drawing:
    text = texts.number(random, 4) if random.random() < 0.6 else texts.phrase(random)
    font = random.choice(list(SMALL_FONTS))
    cells = [trimmed(bitmap(font, character)) for character in text]
    drawing = matrix(cells, list(text), dot_shape(random, True), 1, Kind.DOTS)
    drawing.unlit = np.asarray(np.maximum(drawing.unlit, drawing.lit), np.uint8)
    return drawing


def pixel_font(random: Random) -> Drawing:
    """Larger bitmap fonts are left to the general recogniser."""
    text = texts.number(random, 5) if random.random() < 0.5 else texts.phrase(random)
    font = random.choice(list(LARGE_FONTS))
    drawing = matrix([bitmap(font, character) for character in text], list(text), blank(5, 5) + 255, 0, Kind.OTHER)
    drawing.glyphs, drawing.unlit = [Glyph(UNKNOWN, 0, drawing.lit.shape[1])], np.zeros_like(drawing.lit)
    return drawing

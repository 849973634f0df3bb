"""Draws lines in the fonts that Debian installs, and clutter such as icons. Most of it is no display."""

from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from common.fonts import installed, ordinary_font
from display import texts
from display.drawing import GLYPH_HEIGHT, UNKNOWN, Drawing, Glyph, Kind, Mask, blank, paste

LINE_HEIGHT, BASELINE = 96, 72


@cache
def opened(font: Path) -> ImageFont.FreeTypeFont:
    top = ImageFont.truetype(font, 100).getbbox("8", anchor="ls")[1]
    return ImageFont.truetype(font, round(100 * GLYPH_HEIGHT / -top))


@cache
def rendered(font: Path, character: str) -> tuple[Mask, float]:
    """A glyph with a margin of 16 pixels at each side, and its advance."""
    advance = opened(font).getlength(character)
    image = Image.new("L", (int(advance) + 32, LINE_HEIGHT))
    ImageDraw.Draw(image).text((16, BASELINE), character, 255, opened(font), anchor="ls")
    return np.asarray(image), advance


def typeset(font: Path, text: str, spacing: float = 0) -> tuple[Mask, list[Glyph]]:
    pieces = [rendered(font, character) for character in text]
    canvas, glyphs, x = blank(LINE_HEIGHT, sum(advance + spacing for _, advance in pieces) + 32), [], 0.0
    for character, (piece, advance) in zip(text, pieces, strict=True):
        paste(canvas, piece, x, 0)
        glyphs.append(Glyph(character, x + 16, x + 16 + advance))
        x += advance + (spacing if advance else 0)
    return canvas, glyphs


def ordinary_text(random: Random) -> Drawing:
    text = texts.number(random, 5) if random.random() < 0.5 else texts.phrase(random)
    font = ordinary_font(random)
    if random.random() < 0.1:
        font = installed("*/wqy/*.ttc")[0]
        first, count = random.choice([(0x4E00, 3000), (0xAC00, 3000), (0x30A1, 80), (0x410, 64)])
        text = "".join(chr(first + random.randrange(0, count, 7)) for _ in range(random.randint(1, 5)))
    elif random.random() < 0.06:
        text = random.choice("÷×±+=<>/%€£#?!«»") + random.choice(["", "", texts.digits(random, 1)])
    lit, glyphs = typeset(font, text, random.choice([0, 0, 0, 4, 10]))
    line = Glyph(UNKNOWN, glyphs[0].left, glyphs[-1].right)
    return Drawing(
        Kind.OTHER, lit, np.zeros_like(lit), [line], BASELINE - GLYPH_HEIGHT, BASELINE + random.choice([0, 12])
    )


def fourteen_segments(random: Random) -> Drawing:
    font = random.choice(installed("*/dseg/DSEG14*"))
    text = texts.word(random).upper() + random.choice(["", "", texts.digits(random, 2)])
    spacing = random.uniform(0, 10)
    lit, glyphs = typeset(font, text, spacing)
    unlit, _ = typeset(font, "~" * len(text), spacing)
    return Drawing(Kind.SEGMENTS, lit, unlit, glyphs, BASELINE - GLYPH_HEIGHT, BASELINE)


def icon(random: Random) -> Mask:
    if random.random() < 0.6:
        symbol = chr(random.choice([0x2190, 0x25A0, 0x2600, 0x2650, 0x2710]) + random.randrange(80))
        return rendered(installed("*/dejavu/DejaVuSans.ttf")[0], symbol)[0][12:80, 14:-14]
    width = random.choice([GLYPH_HEIGHT, GLYPH_HEIGHT, 100, 160])
    canvas, thickness = blank(GLYPH_HEIGHT + 8, width + 8), random.choice([-1, 2, 4, 7])
    if random.random() < 0.6:
        cv2.rectangle(canvas, (4, 4), (width + 4, GLYPH_HEIGHT + 4), (255,), thickness)
    else:
        cv2.circle(canvas, (32, 32), 27, (255,), thickness)
    for _ in range(random.randrange(4)):
        start, end = ((random.randrange(width), random.randrange(GLYPH_HEIGHT)) for _ in range(2))
        cv2.line(canvas, start, end, (255,), random.randint(2, 9))
    return canvas


def icons(random: Random) -> Drawing:
    lit = icon(random)
    return Drawing(Kind.OTHER, lit, np.zeros_like(lit), [Glyph(UNKNOWN, 0, lit.shape[1])], 0, lit.shape[0])


def nothing(random: Random) -> Drawing:
    canvas = blank(GLYPH_HEIGHT, random.uniform(40, 300))
    return Drawing(Kind.EMPTY, canvas, canvas, [Glyph(" ", 0, canvas.shape[1])], 0, GLYPH_HEIGHT)

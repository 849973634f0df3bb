"""Chooses a typeface, and draws its glyphs: smooth, or as the coarse pixels of a small display."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from common.fonts import installed
from display.drawing import Mask

NESTED_FOLDERS = "roboto roboto liberation2 liberation2 open-sans inter lato"
FLAT_FOLDERS = """
    cantarell crosextra oxygen paratype freefont b612 play jura dosis quicksand league-spartan yanone-kaffeesatz
    firacode hack agave jetbrains-mono inconsolata mononoki monoid 3270
"""
# A family is chosen first, so that one with many weights does not come up more often.
FAMILIES = [
    *(f"*/{name}/**/*.[ot]tf" for name in NESTED_FOLDERS.split()),
    *(f"*/{name}/*.[ot]tf" for name in FLAT_FOLDERS.split()),
    "*/dejavu/DejaVuS*",
    "*/ipafont-*/*.ttf",
    "opentype/urw-base35/[CNPU]*",
    "opentype/urw-base35/NimbusSans*",
]
BITMAP_FAMILIES = [
    "X11/misc/[5-9]x[0-9].pcf.gz",
    "X11/misc/[6-9]x1[0-9].pcf.gz",
    "X11/misc/[6-9]x1[0-9]B.pcf.gz",
    "X11/misc/1[02]x2[04].pcf.gz",
    "X11/misc/[18]*x[12][64].pcf.gz",
    "X11/misc/cl[BR][5-9]x1[0-9].pcf.gz",
    "X11/misc/cl[BR][5-9]x8.pcf.gz",
    "X11/misc/ter-u*_unicode.pcf.gz",
    "X11/misc/spleen-*[846].pcf.gz",
    "X11/75dpi/helv[BR][12][0-9].pcf.gz",
    "X11/75dpi/[cnt][oci][uem]*[BR][12][0-9].pcf.gz",
]
SMOOTH_SIZE = 64
# Of a character that no font has.
MISSING = "\U000e0fff"


@dataclass(frozen=True)
class Face:
    font: Path
    # In pixels.
    size: int
    is_smooth: bool


def chosen(random: Random) -> Face:
    form = random.random()
    if form < 0.2:
        font = random.choice(installed(random.choice(BITMAP_FAMILIES)))
        return Face(font, native_size(font), False)
    font = random.choice(installed(random.choice(FAMILIES)))
    if re.search("Thin|Hairline|Italic|Oblique", font.name) and random.random() < 0.8:
        return chosen(random)
    if form < 0.42 and not re.search("Thin|Hairline|ExtraLight", font.name):
        return Face(font, random.choice([10, 11, 12, 13, 14, 16, 19, 24]), False)
    return Face(font, SMOOTH_SIZE, True)


@cache
def native_size(font: Path) -> int:
    """A bitmap font opens at one size only."""
    for size in range(6, 70):
        try:
            return int(ImageFont.truetype(font, size).size)
        except OSError:
            continue
    raise SystemExit(f"{font} has no usable size")


@lru_cache(maxsize=800)
def opened(face: Face) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face.font, face.size, layout_engine=ImageFont.Layout.BASIC)


@cache
def glyph(face: Face, character: str) -> tuple[Mask, float]:
    """A glyph with a margin of a quarter of the size at each side, and its advance."""
    advance = opened(face).getlength(character, mode="L" if face.is_smooth else "1")
    image = Image.new("L", (int(advance) + face.size // 2 + 1, face.size * 3 // 2))
    draw = ImageDraw.Draw(image)
    draw.fontmode = "L" if face.is_smooth else "1"
    draw.text((face.size // 4, face.size * 9 // 8), character, 255, opened(face), anchor="ls")
    return np.asarray(image), advance


def has(face: Face, character: str) -> bool:
    own = glyph(face, character)[0]
    return character == " " or bool(own.any()) and not np.array_equal(own, glyph(face, MISSING)[0])

"""Draws words and icons, which stand beside controls and must not be taken for them."""

import re
import string
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from common.fonts import installed, ordinary_font
from controls.canvas import Plane

SIZE = 40
# Icons with such a name are pictures of controls, or plain boxes and rings.
CONTROLS = re.compile(
    r"check|done|radio|toggle|caret|chevron|angle|arrow_?drop|expand_|keyboard_arrow|sort|verified|task_alt|unfold"
    r"|^(circle|square|dot|minus_s|stop|crop_|lens|panorama_fish|trip_or|adjust|play|navigate|arrow_r|brightness_1)"
    r"|^(rectangle|remove_circle|do_.*_on|do_.*_total|fiber_manual|disabled_by|cancel|arrow_forward_ios)"
)


@cache
def rendered(font: Path, text: str) -> Plane:
    face = ImageFont.truetype(font, SIZE)
    image = Image.new("L", (int(face.getlength(text)) + 4, SIZE * 5 // 4))
    ImageDraw.Draw(image).text((2, image.height / 2), text, 255, face, anchor="lm")
    return np.asarray(image)


def sized(mask: Plane, size: float) -> Plane:
    return cv2.resize(mask, None, fx=max(size, 6) / SIZE, fy=max(size, 6) / SIZE, interpolation=cv2.INTER_AREA)


@cache
def words() -> list[Plane]:
    random, masks = Random(0), []
    for _ in range(2500):
        font, letters = ordinary_font(random), "aeooodnbpv" + string.ascii_lowercase
        word = "".join(random.choices(letters, k=random.randint(1, 9)))
        forms = [word, word.title(), word.upper(), str(random.randrange(1100)), random.choice("oDQC8vV-")]
        word = random.choices(forms, [3, 6, 2, 2, 0.5])[0]
        if random.random() < 0.08:
            font = installed("*/wqy/*.ttc")[0]
            word = "".join(
                random.choice(["回", "日", *(chr(0x4E00 + random.randrange(3000)) for _ in "1234")]) for _ in "123"
            )
        masks.append(rendered(font, word))
    return masks


def icon_names(font: TTFont) -> dict[int, list[str]]:
    """A font names its icons in its glyph table, or by the words that it draws as ligatures."""
    codes = {glyph: code for code, glyph in font.getBestCmap().items()}
    names = {code: [glyph] for glyph, code in codes.items() if code >= 0xE000}
    for lookup in font["GSUB"].table.LookupList.Lookup if "GSUB" in font else []:
        for table in lookup.SubTable:
            for first, ligatures in getattr(table, "ExtSubTable", table).ligatures.items():
                for ligature in ligatures:
                    name = "".join(chr(codes[glyph]) for glyph in [first, *ligature.Component])
                    names.get(codes.get(ligature.LigGlyph, 0), []).append(name.lower())
    return names


@cache
def icons() -> list[Plane]:
    fonts = installed("*/font-awesome/*.ttf", "*/material-design-icons-iconfont/*.ttf")
    named = ((font, code, names) for font in fonts for code, names in icon_names(TTFont(font)).items())
    return [rendered(font, chr(code)) for font, code, names in named if not any(map(CONTROLS.search, names))]


def word(random: Random, size: float) -> Plane:
    return sized(random.choice(words()), size)


def icon(random: Random, size: float) -> Plane:
    return sized(random.choice(icons()), size)


def state_word(random: Random, is_on: bool, size: float) -> Plane:
    text = random.choice(["ON", "On", "I", "Yes"] if is_on else ["OFF", "Off", "O", "No"])
    return sized(rendered(ordinary_font(random), text), size)

"""Makes up lines of ordinary text, draws them, and shows them through a camera."""

import string
import unicodedata
from collections.abc import Iterator
from random import Random

import cv2
import numpy as np

from display import dots, fonts, texts
from display.camera import Sample, photograph
from display.drawing import ALPHABET, GLYPH_HEIGHT, UNKNOWN, Drawing, Glyph, Kind, blank, paste
from text import faces

ACCENTED = "äöüÄÖÜéèêáàâåíóôúñçěščřžýőąęÉÅ"
OTHER_SIGNS = "€£¥ßµΩ×÷±·•½øłæ«»©→✓дЖλπ"
LONGEST = 18


def made_up(random: Random) -> str:
    form = random.random()
    if form < 0.22:
        text = texts.number(random, 5) + random.choice(["", "", random.choice(["", " "]) + random.choice(texts.UNITS)])
    elif form < 0.32:  # with no order that could help to guess a glyph
        pool = random.choice([string.ascii_uppercase + 2 * string.digits, string.ascii_letters + string.digits])
        text = "".join(random.choices(pool + "-./:%", k=random.randint(1, 9)))
    else:
        text = " ".join(texts.phrase(random) for _ in range(random.choice([1, 1, 2])))
    characters = list(text[:LONGEST])
    for pool, share in ((ACCENTED, 0.12), (OTHER_SIGNS, 0.04)):
        if random.random() < share:
            characters.insert(random.randint(0, len(characters)), random.choice(pool))
    return " ".join("".join(characters).split())


def label(character: str) -> str:
    """The model ignores accents. It has one label for all other signs that are not ASCII."""
    plain = unicodedata.normalize("NFD", character)[0]
    return plain if plain in ALPHABET else UNKNOWN


def typeset(random: Random) -> Drawing:
    face = faces.chosen(random)
    text = "".join(character for character in made_up(random) if faces.has(face, character)).strip() or "0"
    pieces = [faces.glyph(face, character) for character in text]
    spacing = random.choice([0, 0, 0, random.uniform(-3, 8) if face.is_smooth else 1])
    margin, has_slash = face.size // 4, face.is_smooth and random.random() < 0.06
    lit = blank(len(pieces[0][0]), sum(advance + spacing for _, advance in pieces) + face.size)
    glyphs, x = [], 0.0
    for character, (piece, advance) in zip(text, pieces, strict=True):
        paste(lit, piece, x, 0)
        left, _, width, _ = cv2.boundingRect(piece) if piece.any() else (margin, 0, advance, 0)
        glyphs.append(Glyph(label(character), int(x) + left, int(x) + left + width))
        if character == "0" and has_slash:
            ends = (int(x) + left + 5, face.size - 2), (int(x) + left + int(width) - 5, face.size * 9 // 16)
            cv2.line(lit, *ends, (255,), 4, cv2.LINE_AA)
        x += advance + spacing
    if not face.is_smooth and random.random() < 0.15:  # as small libraries make a bold font
        lit = np.maximum(lit, np.roll(lit, 1, axis=1))
    down = 1 if face.is_smooth else max(2, round(1.3 * GLYPH_HEIGHT / face.size))
    across = down * random.choice([1, 1, 1, random.uniform(0.7, 1.3)])
    lit = np.asarray(cv2.resize(lit, None, fx=across, fy=down, interpolation=cv2.INTER_NEAREST), np.uint8)
    if down > 3 and random.random() < 0.25:  # the camera resolves the display's grid
        lit[::down] //= 3
    _, top, _, height = cv2.boundingRect(lit)
    # A dash alone has no height to go by.
    lacking = max(0, 0.5 * face.size * down - height) / 2
    placed = [Glyph(own.label, own.left * across, own.right * across) for own in glyphs]
    return Drawing(Kind.OTHER, lit, np.zeros_like(lit), placed, top - lacking, top + height + lacking)


def samples(seed: int) -> Iterator[Sample]:
    random = Random(seed)
    while True:
        draw = random.choices([typeset, dots.character_lcd, fonts.icons, fonts.nothing], [92, 6, 1.5, 0.5])[0]
        yield photograph(random, draw(random), is_small_print=draw is typeset and random.random() < 0.5)

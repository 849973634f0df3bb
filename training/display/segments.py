"""Draws seven-segment displays of random shapes and proportions."""

from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from common.fonts import ordinary_font
from display import fonts, texts
from display.drawing import GLYPH_HEIGHT, UNKNOWN, Drawing, Glyph, Kind, Mask, blank, paste

Polygon = NDArray[np.float64]

# Segments run clockwise from a at the top, and g is the middle one. O, S and I are drawn as 0, 5 and 1.
PATTERNS = {
    "0": ["abcdef"], "1": ["bc"], "2": ["abdeg"], "3": ["abcdg"], "4": ["bcfg"], "5": ["acdfg"], "6": ["acdefg"],
    "7": ["abc", "abc", "abcf"], "8": ["abcdefg"], "9": ["abcdfg", "abcdfg", "abcdfg", "abcfg"], "-": ["g"], " ": [""],
    "A": ["abcefg"], "b": ["cdefg"], "C": ["adef"], "c": ["deg"], "d": ["bcdeg"], "E": ["adefg"], "F": ["aefg"],
    "G": ["acdef"], "H": ["bcefg"], "h": ["cefg"], "i": ["c", "e"], "J": ["bcde", "bcd"], "L": ["def"], "n": ["ceg"],
    "N": ["abcef"], "o": ["cdeg"], "P": ["abefg"], "r": ["eg"], "t": ["defg"], "U": ["bcdef"], "u": ["cde"],
    "y": ["bcdfg"], "°": ["abfg"], "_": ["d"],
}  # fmt: skip
LETTERS = "AbCcdEFGHhiJLnNoPrtUuyAbCdEEFHLoPr05_-"
TAKEN = {pattern for patterns in PATTERNS.values() for pattern in patterns} | {"ef"}
TOP = 8
BOTTOM = TOP + GLYPH_HEIGHT


def shown_text(random: Random) -> str:
    form = random.random()
    if form < 0.74:
        return texts.number(random, random.choice([4, 4, 6, 8]))
    if form < 0.78:
        return random.choice(texts.SEGMENT_WORDS.split()).replace("I", "1")
    if form < 0.81:
        return texts.number(random, 3) + random.choice(["°C", "°F", "°", "C", "F", "c", "h", "A", "U"])
    if form < 0.83:
        return random.choice(["--", "---", "----", "--:--", "--.-", "88", "888", "88:88", "8.8.8.8."])
    letters = "".join(random.choices(LETTERS, k=random.randint(1, 4)))
    return letters + random.choice(["", "", random.choice(["", "", " ", "-", ".", ":"]) + texts.digits(random, 2)])


def broken_pattern(random: Random) -> str:
    """A digit with one segment wrong, which must not be read as that digit."""
    while True:
        pattern = "".join(sorted(set(PATTERNS[random.choice("023456789")][0]) ^ {random.choice("abcdefg")}))
        if pattern not in TAKEN:
            return pattern


def segment_shapes(random: Random, width: float, stroke: float) -> dict[str, Polygon]:
    """The outline of each segment of a digit whose top left corner is at the origin."""
    bar = min(12, stroke * random.choice([1, 1, random.uniform(0.55, 1.2)]))
    gap = random.choice([0, random.uniform(0, 1.2), random.uniform(0.5, 2.4)])
    middle = GLYPH_HEIGHT * random.uniform(0.47, 0.51)
    # Where across a segment its tip lies: 0 gives mitred corners, and 0.5 gives hexagons.
    tip = random.choice([0, 0.5, random.uniform(0, 0.5), random.uniform(0.2, 0.5)])
    x, y, half = tip * stroke, tip * bar, bar / 2
    cut_x, cut_y = 2 * x, 2 * y
    top = [(x + gap, y), (cut_x + gap, 0), (stroke + gap, bar)]
    centre = [(stroke + gap, middle - half), (stroke / 2 + gap, middle), (stroke + gap, middle + half)]
    side = [(stroke, bar + gap), (x, y + gap), (0, cut_y + gap)]
    waist = [(0, -2 * tip * half - gap), (stroke / 2, -gap), (stroke, -half - gap)]
    if random.random() < 0.15:  # plain rectangles
        top = [(stroke + gap, y), (stroke + gap, 0), (stroke + gap, bar)]
        centre = [(stroke + gap, middle + down) for down in (-half, 0, half)]
        side = [(across, cut_y + gap) for across in (stroke, x, 0)]
        waist = [(across, -y - gap) for across in (0, x, stroke)]

    def mirrored(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
        return [(width - across, down) for across, down in reversed(points)]

    def flipped(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
        return [(across, GLYPH_HEIGHT - down) for across, down in points]

    top = [top[2], top[0], top[1]]
    upper = side + [(across, middle + down) for across, down in waist]
    lower = flipped(side) + [(across, middle - down) for across, down in waist]
    outlines = {"a": top + mirrored(top), "d": flipped(top + mirrored(top)), "g": centre + mirrored(centre)}
    outlines |= {"f": upper, "b": mirrored(upper), "e": lower, "c": mirrored(lower)}
    return {name: np.array(points) for name, points in outlines.items()}


class Panel:
    """A display of one random design, which is drawn from left to right."""

    def __init__(self, random: Random, cells: int) -> None:
        self.random = random
        self.width = GLYPH_HEIGHT * random.uniform(0.38, 0.64)
        self.stroke = min(0.33 * self.width, random.triangular(2.5, 12, 5))
        self.space = self.width * random.triangular(0.1, 0.7, 0.25)
        self.shapes = segment_shapes(random, self.width, self.stroke)
        self.names = list(self.shapes)
        self.outlines = np.stack(list(self.shapes.values()))
        self.dot = max(2.8, self.stroke * random.triangular(0.42, 1.4, 0.8))
        self.dot_is_round = random.random() < 0.5
        self.dot_row = BOTTOM - self.dot / 2 + random.choice([0, 0, random.uniform(-1, 4)])
        self.unlit_points = random.random() < 0.5
        self.lit = blank(BOTTOM + 16, (cells + 1) * (self.width + self.space + 12) + 220)
        self.unlit = self.lit.copy()
        self.glyphs: list[Glyph] = []
        self.x = 4.0

    def draw_dot(self, canvas: Mask, x: float, y: float) -> None:
        radius = self.dot / 2
        if self.dot_is_round:
            cv2.circle(canvas, (round(x * 4), round(y * 4)), round(radius * 4), (255,), -1, shift=2)
        else:
            canvas[round(y - radius) : round(y + radius), max(0, round(x - radius)) : round(x + radius)] = 255

    def digit(self, label: str, pattern: str, scale: float = 1) -> None:
        outlines = ((self.outlines * scale + (self.x, BOTTOM - GLYPH_HEIGHT * scale)) * 8).astype(np.int32)
        for name, outline in zip(self.names, outlines, strict=True):
            cv2.fillConvexPoly(self.lit if name in pattern else self.unlit, outline, (255,), shift=3)
        right = self.x + self.width * scale
        self.glyphs.append(Glyph(label, right - self.stroke if label == "1" else self.x, right))
        self.x = right + self.space
        if self.unlit_points and self.space > self.dot:
            self.draw_dot(self.unlit, right + self.space / 2, self.dot_row)

    def mark(self, label: str, canvas: Mask) -> None:
        """A point, a comma or a colon. It often has no more room than the gap between two digits."""
        room = max(self.space, self.dot * self.random.uniform(0.7, 1.5))
        if self.random.random() < (0.5 if label == ":" else 0.15):
            room += self.width * self.random.uniform(0.1, 0.5)
        left = self.x - self.space
        centre = left + room / 2 + self.random.uniform(-0.3, 0.3) * max(0, room - self.dot)
        if label == ":":
            apart = GLYPH_HEIGHT * self.random.uniform(0.11, 0.26)
            for side in (-apart, apart):
                self.draw_dot(canvas, centre, TOP + GLYPH_HEIGHT / 2 + side)
        else:
            self.draw_dot(canvas, centre, self.dot_row)
        if label == ",":
            row = int(self.dot_row)
            cv2.line(canvas, (int(centre) + 1, row), (int(centre) - 2, row + 10), (255,), max(2, int(self.dot / 2)))
        if canvas is self.lit:
            self.glyphs.append(Glyph(label, centre - self.dot / 2, centre + self.dot / 2))
        self.x = left + room

    def short_minus(self) -> None:
        length, row = self.width * self.random.uniform(0.4, 0.8), TOP + GLYPH_HEIGHT / 2
        self.lit[int(row - self.stroke / 2) : int(row + self.stroke / 2), int(self.x) : int(self.x + length)] = 255
        self.glyphs.append(Glyph("-", self.x, self.x + length))
        self.x += length + self.space * self.random.uniform(0.4, 1)

    def beside(self, label: str, piece: Mask, scale: float) -> None:
        """A unit or an icon after the digits."""
        piece = np.asarray(cv2.resize(piece, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
        at_top = label.startswith("°") or self.random.random() < 0.2
        paste(self.lit, piece, self.x, TOP if at_top else BOTTOM + 4 - piece.shape[0])
        self.glyphs.append(Glyph(label, self.x, self.x + piece.shape[1]))
        self.x += piece.shape[1]


def seven_segments(random: Random) -> Drawing:
    text = shown_text(random)
    is_off = random.random() < 0.025
    text = " " * random.randint(2, 5) if is_off else " " * random.choice([0, 0, 0, 0, 0, 1, 1, 2]) + text
    panel = Panel(random, len(text))
    broken = random.randrange(len(text)) if random.random() < 0.04 and not is_off else None
    small_from = len(text) - random.choice([1, 2]) if len(text) > 2 and random.random() < 0.1 else len(text)
    small = random.uniform(0.5, 0.85)
    unlit_colon = len(text) - 2 if len(text) > 2 and text[-3:].isalnum() and random.random() < 0.15 else None
    for index, character in enumerate(text):
        if index == unlit_colon:
            panel.mark(":", panel.unlit)
        if character in ".,:":
            panel.mark(character, panel.lit)
        elif character == "-" and random.random() < 0.35:
            panel.short_minus()
        elif index == broken:
            panel.digit(UNKNOWN, broken_pattern(random))
        else:
            scale = small if index >= small_from and character.isdigit() else 1
            panel.digit(character, random.choice(PATTERNS[character]), scale)
    extra = random.random() if text[-1].isdigit() else 1
    if extra < 0.1:
        unit = random.choice([*texts.UNITS, "°C", "°C", "%", "V"])
        piece = fonts.typeset(ordinary_font(random), unit)[0][12:82, 14:-14]
        panel.beside(unit, piece, random.uniform(0.35, 0.8))
    elif extra < 0.12:
        panel.beside(UNKNOWN, fonts.icon(random), random.uniform(0.4, 0.8))
    end = int(panel.x) + 8
    return Drawing(Kind.SEGMENTS, panel.lit[:, :end], panel.unlit[:, :end], panel.glyphs, TOP, BOTTOM)

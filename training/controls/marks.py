"""Draws checkboxes, radio buttons and switches in the manners of many toolkits."""

from dataclasses import dataclass
from random import Random

from controls import lettering
from controls.canvas import BLACK, WHITE, Canvas, Colour, Kind, Part, Shape, Theme, brightness, hsv, mix, visible_on


@dataclass
class Painter:
    random: Random
    canvas: Canvas
    theme: Theme
    # The side of a checkbox, in the device's pixels.
    unit: float

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def line(self, boldest: float = 0.13) -> float:
        return self.random.choice([1, max(1, round(self.unit * self.random.uniform(0.04, boldest)))])

    def placed(self, left: float, middle: float, width: float, height: float, radius: float) -> Shape:
        """A shape whose edges lie between pixels."""
        width, height = round(width), round(height)
        return Shape(round(left) + width / 2, round(middle - height / 2) + height / 2, width, height, radius)

    def shadow(self, shape: Shape) -> None:
        depth = self.unit * self.random.uniform(0.03, 0.1)
        self.canvas.fill(shape.moved(0, depth), BLACK, self.random.uniform(0.12, 0.45), 1.5 + 3 * depth)

    def focus(self, shape: Shape) -> None:
        """Sometimes draws what a toolkit puts around a control that has the focus or the pointer."""
        uniform, theme = self.random.uniform, self.theme
        if self.chance(0.07):
            size = shape.height * uniform(1.7, 2.4)
            colour = self.random.choice([theme.ink, theme.accent])
            self.canvas.fill(Shape(shape.x, shape.y, size, size, size), colour, uniform(0.06, 0.3))
        elif self.chance(0.06):
            self.canvas.fill(shape.grown(self.unit * uniform(0.1, 0.28)), theme.accent, uniform(0.15, 0.4))
        elif self.chance(0.03):
            self.canvas.outline(shape.grown(uniform(2, 4)), self.line(0.1), theme.accent)

    def well(self, shape: Shape, is_on: bool = False) -> Colour:
        """Draws an empty box, and gives the colour inside it."""
        random, theme, uniform = self.random, self.theme, self.random.uniform
        sunken = mix(theme.page, BLACK, uniform(0.05, 0.7 if brightness(theme.page) < 0.5 else 0.15))
        fill = random.choices([theme.page, WHITE, theme.grey(uniform(0.03, 0.3)), sunken], [8, 3, 4, 2])[0]
        self.canvas.fill(shape, fill, to=mix(fill, random.choice([WHITE, BLACK]), 0.15) if self.chance(0.15) else None)
        if self.chance(0.1):
            dark, light = mix(theme.page, BLACK, uniform(0.3, 0.5)), mix(theme.page, WHITE, uniform(0.4, 1))
            width = self.line(0.09)
            self.canvas.outline(shape, width, dark, light)
            if self.chance(0.7):
                self.canvas.outline(shape.grown(-width), width, mix(dark, BLACK, uniform(0.4, 1)), theme.page)
        elif abs(brightness(fill) - brightness(theme.page)) < 0.08 or self.chance(0.65):
            grey = theme.grey(random.choice([uniform(0.11, 0.3), uniform(0.2, 1)]))
            darker = mix(theme.page, BLACK, uniform(0.3, 0.9))
            grey = random.choices([grey, theme.ink, darker], [7, 1.5, 1.5 * (brightness(theme.page) > 0.13)])[0]
            self.canvas.outline(shape, self.line(0.15), theme.accent if self.chance(0.5 if is_on else 0.1) else grey)
            if self.chance(0.12):  # a shaded floor, a little apart from the outline
                floor, shade = shape.grown(-self.unit * uniform(0.1, 0.17)), mix(fill, theme.ink, uniform(0.1, 0.3))
                self.canvas.fill(floor, shade, to=fill)
                self.canvas.outline(floor, 1, mix(shade, theme.ink, uniform(0, 0.25)), fill)
        return fill

    def marked_box(self, shape: Shape) -> tuple[Colour, Colour]:
        """Draws a box that is on, and gives the colours of its inside and of its mark."""
        random, theme = self.random, self.theme
        if self.chance(0.45):
            fill = self.well(shape, True)
            return fill, visible_on(random, fill, [theme.ink, theme.accent, theme.accent, mix(fill, theme.ink, 0.55)])
        fill = theme.accent
        self.canvas.fill(shape, fill, to=mix(fill, WHITE, 0.25) if self.chance(0.15) else None)
        if self.chance(0.2):
            self.canvas.outline(shape, self.line(0.08), mix(fill, random.choice([BLACK, WHITE]), 0.35))
        return fill, visible_on(random, fill, [WHITE, WHITE, theme.page, mix(fill, BLACK, 0.75)])

    def tick(self, shape: Shape, colour: Colour) -> None:
        uniform = self.random.uniform
        points = [(-0.5, uniform(-0.1, 0.12)), (uniform(-0.22, -0.08), uniform(0.3, 0.45)), (0.5, uniform(-0.5, -0.3))]
        self.canvas.stroke(shape, points, max(1.1, shape.width * uniform(0.12, 0.28)), colour)


def checkbox(painter: Painter, left: float, middle: float) -> Part:
    random, uniform, unit, canvas = painter.random, painter.random.uniform, painter.unit, painter.canvas
    kind = random.choices([Kind.BOX_OFF, Kind.BOX_ON, Kind.BOX_MIXED], [4, 4, 2.5])[0]
    is_round = kind != Kind.BOX_OFF and painter.chance(0.14)
    radius = unit if is_round else random.choice([0, unit * uniform(0.08, 0.18), unit * uniform(0.1, 0.32)])
    shape = painter.placed(left, middle, unit, unit, radius)
    if kind == Kind.BOX_ON and painter.chance(0.08):
        painter.tick(shape.scaled(uniform(0.7, 1)), random.choice([painter.theme.accent, painter.theme.ink]))
        return Part((kind,), shape)
    painter.focus(shape)
    if kind == Kind.BOX_OFF:
        painter.well(shape)
        return Part((kind,), shape)
    _, colour = painter.marked_box(shape)
    if kind == Kind.BOX_MIXED and not is_round and painter.chance(0.25):
        canvas.fill(shape.scaled(uniform(0.36, 0.62)), colour)
    elif kind == Kind.BOX_MIXED:
        canvas.fill(Shape(shape.x, shape.y, unit * uniform(0.38, 0.7), max(1.2, unit * uniform(0.07, 0.22))), colour)
    elif painter.chance(0.07) and not is_round:
        cross, width = shape.scaled(uniform(0.45, 0.85)), max(1, unit * uniform(0.06, 0.15))
        canvas.stroke(cross, [(-0.5, -0.5), (0.5, 0.5)], width, colour)
        canvas.stroke(cross, [(-0.5, 0.5), (0.5, -0.5)], width, colour)
    elif painter.chance(0.1):
        painter.tick(shape.scaled(uniform(0.75, 1)).moved(unit * 0.14, -unit * 0.12), colour)
    else:
        painter.tick(shape.scaled(uniform(0.36, 0.55) if is_round else uniform(0.42, 0.72)), colour)
    return Part((kind,), shape)


def radio(painter: Painter, left: float, middle: float) -> Part:
    uniform, unit = painter.random.uniform, painter.unit
    shape = painter.placed(left, middle, unit, unit, unit)
    painter.focus(shape)
    if painter.chance(0.5):
        painter.well(shape)
        return Part((Kind.RADIO_OFF,), shape)
    fill, colour = painter.marked_box(shape)
    is_filled = fill is painter.theme.accent
    if is_filled and painter.chance(0.2):
        painter.canvas.outline(shape.scaled(uniform(0.72, 0.88)), max(1, unit * uniform(0.06, 0.14)), colour)
    else:
        painter.canvas.fill(shape.scaled(uniform(0.27, 0.6) if is_filled else uniform(0.28, 0.68)), colour)
    return Part((Kind.RADIO_ON,), shape)


def switch(painter: Painter, left: float, middle: float) -> Part:
    random, uniform, theme, canvas = painter.random, painter.random.uniform, painter.theme, painter.canvas
    is_on, overhangs, is_square = painter.chance(0.5), painter.chance(0.25), painter.chance(0.13)
    height = painter.unit * uniform(0.85, 1.2)
    radius = random.choice([0, 0.2 * height]) if is_square else height
    whole = painter.placed(left, middle, height * uniform(1.55, random.choice([2, 2.7])), height, radius)
    track = Shape(whole.x, whole.y, whole.width - 0.2 * height, height * uniform(0.4, 0.8), radius)
    track = track if overhangs else whole
    size = whole.height * (1 if overhangs else random.choice([uniform(0.7, 1), uniform(0.5, 0.9)]))
    length = whole.width / 2 - (whole.height - size) if is_square and painter.chance(0.6) else size
    # A screen that reads from right to left has its switches the other way round. Their colour then contradicts them.
    is_mirrored = is_on and theme.accent is not theme.ink and painter.chance(0.04)
    side = 1 if is_on != is_mirrored else -1
    reach = side * (whole.width - (whole.height - size) - length) / 2
    knob = Shape(whole.x + reach, whole.y, length, size, radius)
    painter.focus(knob if overhangs else whole)
    if is_on and (is_mirrored or painter.chance(0.88)):
        fill = mix(theme.page, theme.accent, uniform(0.3, 0.6) if painter.chance(0.7 if overhangs else 0.08) else 1)
        canvas.fill(track, fill)
        wishes = [WHITE, WHITE, WHITE, theme.page, mix(fill, BLACK, 0.7), *[theme.accent] * (9 if overhangs else 1)]
    elif overhangs or painter.chance(0.55):
        tint = mix(theme.grey(uniform(0.07, 0.6)), theme.accent, random.choice([0, 0, 0.12]))
        fill = hsv(0, uniform(0.5, 0.9), 0.85) if not is_on and painter.chance(0.03) else tint
        canvas.fill(track, fill)
        wishes = [WHITE, WHITE, WHITE, theme.page, theme.grey(uniform(0.5, 1))]
    else:
        fill = painter.well(track, is_on)
        wishes = [WHITE, theme.grey(uniform(0.2, 0.6)), theme.grey(uniform(0.4, 1)), *[theme.accent] * (4 * is_on)]
    colour = visible_on(random, fill, wishes, 0.06)
    if painter.chance(0.6 if overhangs else 0.3):
        painter.shadow(knob)
    canvas.fill(knob, colour)
    if painter.chance(0.15):
        canvas.outline(knob, 1, theme.grey(uniform(0.15, 0.6)))
    free = Shape(whole.x - side * length / 2, whole.y, height * 0.4, height * 0.4)
    if painter.chance(0.12) and not overhangs:
        word = lettering.state_word(random, is_on, min(height * 0.55, (whole.width - length) * 0.42))
        canvas.stamp(word, free.x - word.shape[1] / 2, free.y, visible_on(random, fill, [WHITE, theme.ink]))
    elif painter.chance(0.15):
        sign, ground = (knob.scaled(0.45), colour) if overhangs or painter.chance(0.7) else (free, fill)
        ink = visible_on(random, ground, [fill, theme.ink, WHITE])
        if is_on:
            painter.tick(sign, ink)
        else:
            canvas.stroke(sign, random.choice([[(-0.5, 0), (0.5, 0)], [(-0.4, -0.4), (0.4, 0.4)]]), 1.5, ink)
    kinds = (Kind.SWITCH_ON, Kind.SWITCH_OFF) if is_mirrored else (Kind.SWITCH_ON if is_on else Kind.SWITCH_OFF,)
    return Part(kinds, whole)

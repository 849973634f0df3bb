"""Draws sliders and arrows, and what is no control with a state: texts, icons, buttons, fields and lamps."""

from controls import lettering
from controls.canvas import WHITE, Colour, Kind, Part, Shape, hsv, visible_on
from controls.marks import Painter


def slider(painter: Painter, left: float, middle: float, upright: bool = False) -> Part:
    """Without a knob it is a progress bar."""
    random, uniform, theme, canvas = painter.random, painter.random.uniform, painter.theme, painter.canvas
    unit = painter.unit
    x = left + unit * random.choice([0.5, uniform(0.5, 3)])
    before, after = random.choice([(0.2, 9), (9, 0.2), (9, 9), (9, 9), (uniform(0.5, 3), 9), (9, uniform(0.5, 3))])

    def along(start: float, end: float, thickness: float, radius: float) -> Shape:
        centre, length = (start + end) / 2, end - start
        if upright:
            return Shape(x, middle - centre, thickness, length, radius)
        return Shape(x + centre, middle, length, thickness, radius)

    thickness = max(1.5, unit * random.choice([uniform(0.06, 0.3), uniform(0.1, 0.75)]))
    radius = random.choice([0, unit, unit])
    track = along(-before * unit, after * unit, thickness, radius)
    if thickness > 4 and painter.chance(0.3):
        painter.well(track)
    else:
        canvas.fill(track, random.choice([theme.grey(uniform(0.1, 0.7)), (theme.page * 2 + theme.accent) / 3]))
    if painter.chance(0.75):
        canvas.fill(along(-before * unit, 0, thickness * random.choice([1, 1, 1.2]), radius), theme.accent)
    if painter.chance(0.15):
        pitch, aside = unit * uniform(0.7, 3), random.choice([0, 0.6, 0.8]) * unit
        for step in range(-4, 5):
            tick = along(step * pitch, step * pitch + 1.5, unit * 0.2, 0)
            canvas.fill(tick.moved(aside * upright, aside * (not upright)), theme.grey(0.5))
    if painter.chance(0.2):
        return Part((), track)
    length = unit * random.choices([1, uniform(0.4, 0.7), uniform(0.15, 0.3), uniform(1.2, 1.8)], [7, 2, 0.6, 0.5])[0]
    knob = along(-length / 2, length / 2, unit, random.choice([unit, unit, unit, 0.15 * unit, 0]))
    painter.focus(knob)
    if painter.chance(0.15):
        canvas.fill(Shape(x, middle, 2.2 * unit, 2.2 * unit, 2 * unit), theme.accent, uniform(0.1, 0.3))
    if painter.chance(0.3):
        painter.shadow(knob)
    if painter.chance(0.4):
        fill = painter.well(knob, True)
    else:
        fill = visible_on(random, theme.page, [theme.accent, theme.accent, theme.accent, WHITE, theme.ink], 0.1)
        canvas.fill(knob, fill)
    if length < 0.7 * unit and not upright and painter.chance(0.3):
        canvas.triangle(Shape(x, middle + 0.62 * unit, length, 0.3 * unit), True, fill)
    if painter.chance(0.15):
        canvas.fill(knob.scaled(uniform(0.35, 0.7)), visible_on(random, fill, [theme.accent, WHITE]))
    return Part((Kind.KNOB,), knob)


def arrow(painter: Painter, x: float, middle: float, ground: Colour) -> Part:
    random, uniform, unit, canvas = painter.random, painter.random.uniform, painter.unit, painter.canvas
    colour = visible_on(random, ground, [painter.theme.ink, painter.theme.grey(uniform(0.3, 0.8)), WHITE])
    down, base = painter.chance(0.7), unit * uniform(0.4, 0.85)
    depth, width = base * uniform(0.45, 0.7), max(1, unit * uniform(0.05, 0.16))
    shape = Shape(x, middle, base, depth) if down else Shape(x, middle, depth, base)
    if down and painter.chance(0.12):
        for side in (1, -1):
            points = [(-0.4, -0.4 * side), (0, 0.4 * side), (0.4, -0.4 * side)]
            canvas.stroke(shape.moved(0, side * depth * 0.8), points, width, colour)
    elif painter.chance(0.45 if down else 0.1):
        canvas.triangle(shape, down, colour)
    else:
        points = [(-0.5, -0.5), (0, 0.5), (0.5, -0.5)] if down else [(-0.5, -0.5), (0.5, 0), (-0.5, 0.5)]
        canvas.stroke(shape, points, width, colour)
    return Part((Kind.ARROW_DOWN if down else Kind.ARROW_RIGHT,), Shape(x, middle, unit * 0.8, unit * 0.8))


def lone_arrow(painter: Painter, left: float, middle: float) -> Part:
    return arrow(painter, left + painter.unit / 2, middle, painter.theme.page)


def field_end(painter: Painter, left: float, middle: float) -> Part:
    """The right end of a field or a dropdown."""
    uniform, unit = painter.random.uniform, painter.unit
    height, right = unit * uniform(1.2, 2.4), left + unit * uniform(1.5, 3.5)
    radius = painter.random.choice([0, 0.25 * unit, 0.25 * unit, height])
    shape = painter.placed(right - 9 * unit, middle, 9 * unit, height, radius)
    fill = painter.well(shape)
    if painter.chance(0.25):
        return Part((), shape)
    if painter.chance(0.3):
        side = min(height - 4, 1.4 * unit)
        return arrow(
            painter, right - 2 - side / 2, middle, painter.well(Shape(right - 2 - side / 2, middle, side, side))
        )
    return arrow(painter, right - unit * uniform(0.6, 1.3), middle, fill)


def text(painter: Painter, left: float, middle: float) -> Part:
    random, theme = painter.random, painter.theme
    word = lettering.word(random, painter.unit * random.choice([random.uniform(0.6, 1.1), random.uniform(0.6, 1.7)]))
    painter.canvas.stamp(word, left, middle, random.choice([theme.ink, theme.ink, theme.grey(0.5), theme.accent]))
    return Part((), Shape(left + word.shape[1] / 2, middle, word.shape[1], word.shape[0]))


def icon(painter: Painter, left: float, middle: float) -> Part:
    mask = lettering.icon(painter.random, painter.unit * painter.random.uniform(0.8, 1.4))
    painter.canvas.stamp(mask, left, middle, painter.random.choice([painter.theme.ink, painter.theme.accent]))
    return Part((), Shape(left + mask.shape[1] / 2, middle, mask.shape[1], mask.shape[0]))


def button(painter: Painter, left: float, middle: float) -> Part:
    random, uniform, unit = painter.random, painter.random.uniform, painter.unit
    mask = random.choice([lettering.word, lettering.icon])(random, unit * uniform(0.55, 0.95))
    height = unit * uniform(1.05, 1.9)
    width = max(height, mask.shape[1] + unit * uniform(0.2, 1.6))
    shape = painter.placed(left, middle, width, height, random.choice([0, 0.25 * unit, height]))
    painter.canvas.stamp(mask, shape.x - mask.shape[1] / 2, shape.y, painter.marked_box(shape)[1])
    return Part((), shape)


def lamp(painter: Painter, left: float, middle: float) -> Part:
    random, size = painter.random, painter.unit * painter.random.uniform(0.3, 1.2)
    shape = painter.placed(left, middle, size, size, random.choice([size, size, 0.15 * size]))
    painter.canvas.fill(shape, hsv(random.random(), random.uniform(0.6, 1), random.uniform(0.6, 1)))
    return Part((), shape)

"""Mixes the generators into one stream of labelled pictures."""

from collections.abc import Callable, Iterator
from random import Random

from display import dots, fonts, segments
from display.camera import Sample, photograph
from display.drawing import Drawing

SHARES: dict[Callable[[Random], Drawing], float] = {
    segments.seven_segments: 50,
    fonts.fourteen_segments: 2,
    dots.character_lcd: 29,
    dots.led_matrix: 4,
    fonts.ordinary_text: 9,
    dots.pixel_font: 2,
    fonts.icons: 1.5,
    fonts.nothing: 1.5,
}


def samples(seed: int) -> Iterator[Sample]:
    random = Random(seed)
    while True:
        draw = random.choices(list(SHARES), list(SHARES.values()))[0]
        yield photograph(random, draw(random))

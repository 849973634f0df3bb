"""Finds the fonts that Debian installs."""

from functools import cache
from pathlib import Path
from random import Random

FONTS = Path("/usr/share/fonts")


@cache
def installed(*patterns: str) -> list[Path]:
    found = [sorted(FONTS.glob(pattern)) for pattern in patterns]
    if not all(found):
        raise SystemExit(f"some of the fonts {patterns} are missing: install the packages in training/README.md")
    return [path for paths in found for path in paths]


def ordinary_font(random: Random) -> Path:
    return random.choice(installed("*/dejavu/DejaVuS*", "*/liberation2/*", "*/roboto/**/*.ttf"))

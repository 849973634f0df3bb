"""Finds the fonts that Debian installs."""

import os
from functools import cache
from pathlib import Path
from random import Random

# The variable names another folder, for packages that were unpacked and not installed.
FONTS = Path(os.environ.get("FONTS", "/usr/share/fonts"))


@cache
def installed(*patterns: str) -> list[Path]:
    found = [sorted(FONTS.glob(pattern)) for pattern in patterns]
    if not all(found):
        raise SystemExit(f"some of the fonts {patterns} are missing: install the packages in training/README.md")
    return [path for paths in found for path in paths]


def ordinary_font(random: Random) -> Path:
    return random.choice(installed("*/dejavu/DejaVuS*", "*/liberation2/*", "*/roboto/**/*.ttf"))

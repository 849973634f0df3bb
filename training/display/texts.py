"""Makes up the texts that the generated displays show."""

import string
from random import Random

UNITS = ["V", "A", "W", "mA", "mV", "°C", "°F", "°", "%", "kWh", "kg", "g", "Hz", "h", "s", "AM", "PM", "C", "F", "m"]
SEGMENT_WORDS = "Err Err0r 0FF oFF on 0n End HI Lo L0 Hi 5Et PA55 HELL0 run 5toP 0PEn door C00L HEAt Auto CAL FULL no"
# Roughly as frequent as in English, with every letter present. Real words would teach the model to guess.
LETTERS = "eeeettaaooiinnsrrhldcumfppggwyybvkxjqz"


def digits(random: Random, count: int) -> str:
    return "".join(random.choices("0001123456789", k=count))


def number(random: Random, longest: int) -> str:
    """A reading, a time or a counter."""
    text, form = digits(random, random.randint(1, longest)), random.random()
    if form < 0.48 and len(text) > 1:
        point = len(text) - min(len(text) - 1, random.choice([1, 1, 1, 2, 2, 3, 4]))
        text = text[:point] + ("," if form < 0.02 else ".") + text[point:]
    elif 0.48 < form < 0.62:
        groups = [
            digits(random, random.choice([1, 2, 2])),
            *(digits(random, 2) for _ in range(random.choice([1, 1, 2]))),
        ]
        return random.choice([*"::::::-. ", ""]).join(groups)
    elif 0.62 < form < 0.65:
        text += "."
    return "-" + text if random.random() < 0.12 else text


def word(random: Random) -> str:
    letters = "".join(random.choices(LETTERS, k=random.randint(1, 6)))
    capitals = "".join(random.choices(string.ascii_uppercase, k=random.randint(1, 4)))
    return random.choice([letters, letters.capitalize(), letters.capitalize(), letters.upper(), capitals])


def phrase(random: Random) -> str:
    """A line of a character display: words, numbers, units and punctuation."""
    text, length = "", random.choice([1, 1, 2, 3, 4, 5, 6, 8, 10, 12])
    while len(text) < length:
        form = random.random()
        if form < 0.55:
            text += word(random) + random.choice(["", "", "", "", "", ":", random.choice(":.,==-!?/")])
        elif form < 0.85:
            text += number(random, 4) + random.choice(["", random.choice(UNITS)])
        else:
            text += random.choice(string.punctuation + "()[]<>%/+=&*")
        text += random.choice(["", " ", " ", " ", "  "])
    return text[:16].strip()

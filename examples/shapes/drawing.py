"""Draws the pictures that the shape classifier learns from."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Outline = NDArray[np.complex128]  # Corners as x + iy, within the unit circle.


def ring(corners: int, radii: tuple[float, ...] = (1.0,)) -> Outline:
    return np.asarray(np.resize(radii, corners) * np.exp(2j * np.pi * np.arange(corners) / corners))


def heart() -> Outline:
    t = np.linspace(0, 2 * np.pi, 96)
    y = 13 * np.cos(t) - 5 * np.cos(2 * t) - 2 * np.cos(3 * t) - np.cos(4 * t)
    return np.asarray((16 * np.sin(t) ** 3 + 1j * y) / 17)


def crescent() -> Outline:
    arc = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 48))
    return np.concatenate([arc - 0.4, (0.4 * arc.real + 1j * arc.imag)[::-1] - 0.4])


def cross() -> Outline:
    arm = np.array([0.95 - 0.3j, 0.95 + 0.3j, 0.3 + 0.3j])
    return np.concatenate([arm * 1j**turn for turn in range(4)])


def arrow() -> Outline:
    half = np.array([1, 0.2 + 0.7j, 0.2 + 0.25j, -0.95 + 0.25j])
    return np.concatenate([half, half[::-1].conj()])


OUTLINES = {
    "circle": ring(96),
    "triangle": ring(3),
    "square": ring(4),
    "star": ring(10, (1.0, 0.42)),
    "heart": heart(),
    "crescent": crescent(),
    "cross": cross(),
    "arrow": arrow(),
}


def draw(shape: str, size: int, random: np.random.Generator) -> Image.Image:
    """One shape at a random place, size, angle and colour, on a blotchy background."""
    background, colour = random.uniform(0, 255, (2, 3))
    while np.abs(background - colour).sum() < 200:
        colour = random.uniform(0, 255, 3)
    blotches = np.clip(background + random.normal(0, random.uniform(0, 25), (4, 4, 3)), 0, 255).astype(np.uint8)
    canvas = 3 * size  # Drawn large and then shrunk, for smooth edges.
    picture = Image.fromarray(blotches).resize((canvas, canvas), Image.Resampling.BILINEAR)

    radius = random.uniform(0.26, 0.48)
    centre = complex(*random.uniform(radius, 1 - radius, 2))
    corners = canvas * (centre + radius * np.exp(2j * np.pi * random.random()) * OUTLINES[shape])
    ImageDraw.Draw(picture).polygon([(z.real, z.imag) for z in corners], fill=tuple(int(c) for c in colour))
    return picture.resize((size, size), Image.Resampling.BILINEAR)

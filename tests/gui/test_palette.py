"""Colours that share a plot stay apart under the three common deficiencies of colour vision."""

from itertools import combinations

import numpy as np
import pytest

from gui.theme import _COLOURS

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
DEFICIENCIES = {
    "none": np.eye(3),
    "protanopia": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deuteranopia": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.01182, 0.04294, 0.968881],
    ],
    "tritanopia": [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.3039],
    ],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
# Marks that only their colours tell apart. Others differ in dashes or shape as well.
TOGETHER = {
    "classes": ("positive", "negative"),
    "parts of the error": ("bias", "variance", "test"),
    "ROC curves": ("positive", "model 2", "model 8"),
    "intervals": ("model 2", "variance", "test"),
    "models": ("model 1", "model 2", "model 3", "model 4"),
    "validation": ("estimate", "test", "warning"),
}


def cielab(colour, deficiency):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = TO_XYZ @ np.clip(DEFICIENCIES[deficiency] @ linear, 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def distance(one, other, deficiency):
    return np.linalg.norm(cielab(one, deficiency) - cielab(other, deficiency))


def test_the_simulation_merges_red_and_green():
    assert distance("#D02020", "#508000", "deuteranopia") < 12 < 80 < distance("#D02020", "#508000", "none")


@pytest.mark.parametrize("is_dark", [False, True])
@pytest.mark.parametrize("roles", TOGETHER.values(), ids=TOGETHER)
def test_colours_stay_apart(roles, is_dark):
    close = {
        (one, other, deficiency): round(gap)
        for one, other in combinations(roles, 2)
        for deficiency in DEFICIENCIES
        if (gap := distance(_COLOURS[one][is_dark], _COLOURS[other][is_dark], deficiency)) < 20
    }
    assert not close

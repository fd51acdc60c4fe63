"""Reading data back from the pixels of a plot."""

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.image import imread


def ink(file, colour):
    """The (x, y) of each pixel in `colour` or a tint of it. y runs upwards."""
    darkness, wanted = 1 - imread(file)[::-1, :, :3], 1 - np.array(to_rgb(colour))
    strength = darkness @ wanted / (wanted @ wanted)
    off = np.linalg.norm(darkness - strength[..., None] * wanted, axis=-1)
    return np.argwhere((strength > 0.3) & (off < 0.03))[:, ::-1]


def has_data(file):
    """Whether it has more of the first series' colour than a legend's key could explain.

    Axes, grids and text are grey, so they count for nothing.
    """
    points = ink(file, "C0")
    return len(points) > 0 and np.ptp(points, axis=0).max() > 60

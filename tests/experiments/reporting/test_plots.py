from pathlib import Path

import numpy as np
import pytest

from experiments.reporting.overview import SeedPlot
from experiments.reporting.plots import LearningCurves
from experiments.reporting.tables import Score
from tests.pictures import has_data, ink


def drawn(**curves):
    panel = {m: {x: Score(ys) for x, ys in enumerate(curve)} for m, curve in curves.items()}
    LearningCurves("title", "x", "y", {"panel": panel}).plot(Path("plot.png"))
    return "plot.png"


def test_axes_text_and_a_legend_are_not_data():
    assert not has_data(drawn(ssd=[[], []]))
    assert not ink("plot.png", "C0").size


def test_each_curve_goes_the_way_of_its_scores():
    file = drawn(rising=[[10], [20], [30]], falling=[[30], [20], [10]])
    assert has_data(file)
    assert np.corrcoef(ink(file, "C0").T)[0, 1] > 0.8
    assert np.corrcoef(ink(file, "C1").T)[0, 1] < -0.8


def test_a_bar_is_the_95_percent_interval(monkeypatch):
    monkeypatch.setattr("matplotlib.axes.Axes.legend", lambda *_, **__: None)  # It has a bar too.
    points = ink(drawn(ssd=[[49, 50, 51], [48, 50, 52], [60]]), "C0")
    left, right = (
        points[abs(points[:, 0] - x) < 7, 1] for x in np.percentile(points[:, 0], [0, 100])
    )
    pixels_a_point = (np.median(right) - np.median(left)) / 10
    assert np.ptp(left) / 2 / pixels_a_point == pytest.approx(4.303 / 3**0.5, abs=0.15)


def test_each_seed_is_a_dot_at_its_score():
    SeedPlot("title", {"panel": {"ssd": Score([10, 12, 20])}}).plot(Path("plot.png"))
    points = ink("plot.png", "C0")
    xs = np.unique(points[points[:, 1] > points[:, 1].max() - 12, 0])  # The legend is below.
    first, second, third = map(np.mean, np.split(xs, np.flatnonzero(np.diff(xs) > 5) + 1))
    assert (second - first) / (third - first) == pytest.approx(0.2, abs=0.01)


def test_the_bars_of_two_methods_at_one_amount_do_not_overlap(monkeypatch):
    monkeypatch.setattr("matplotlib.axes.Axes.legend", lambda *_, **__: None)
    file = drawn(first=[[40, 50, 60]] * 2, second=[[40, 50, 60]] * 2)
    tops = [each[each[:, 1] > each[:, 1].max() - 30] for each in (ink(file, "C0"), ink(file, "C1"))]
    assert all(map(len, tops))
    assert not set(tops[0][:, 0]) & set(tops[1][:, 0])
    assert np.ptp(tops[0][:, 1]) == np.ptp(tops[1][:, 1]) > 25

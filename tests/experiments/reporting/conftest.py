import pytest

from experiments.reporting.overview import SeedPlot
from experiments.reporting.plots import LearningCurves


@pytest.fixture
def tables_only(monkeypatch):
    """Skips the drawing, which is most of a small report's time."""
    for figure in (LearningCurves, SeedPlot):
        monkeypatch.setattr(figure, "plot", lambda self, file: None)

"""The two papers' experiments: their runs, grids and published figures."""

"""From result files to the papers' tables and figures."""

"""Ways of making one tagger out of several training runs: stages, ensembles, folds and search."""

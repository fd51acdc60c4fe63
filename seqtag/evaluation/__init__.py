"""How good a tagger is: scores, significance tests and error analysis."""

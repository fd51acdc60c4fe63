"""The method `spans`: a primed encoder, and a score for every stretch of words."""

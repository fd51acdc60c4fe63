"""Documents and their entities, their view as tagged sentences, and how text becomes tokens."""

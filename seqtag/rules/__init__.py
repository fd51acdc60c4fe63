"""What is found with no model: patterns, listed names, repeated mentions, and what to hide."""

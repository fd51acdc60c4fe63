"""Training a small, fast student on what an accurate teacher makes of unlabelled text."""

"""A tagger as an HTTP service: its routes, the batching of requests, and the front page."""

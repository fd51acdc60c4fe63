"""What the CRF reads of each token: word features, hidden states and projections."""

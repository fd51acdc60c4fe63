"""What every tagger shares: its interface, decoding, its model folder and its training job."""

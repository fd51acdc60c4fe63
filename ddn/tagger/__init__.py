"""The CRFsuite tagger and its training."""

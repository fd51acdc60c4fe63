"""Contextual features from a Hugging Face encoder, with no PyTorch. It needs the extra."""

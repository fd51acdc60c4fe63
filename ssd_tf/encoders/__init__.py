"""Pretrained encoders: their files, word pieces, transformer and cached features."""

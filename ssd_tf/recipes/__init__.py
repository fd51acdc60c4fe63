"""What is built on `train` and `load`."""

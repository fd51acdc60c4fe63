"""What the product needs of the machine: errors, limits, safe files, threads and checkpoints."""

"""From corpora to a trained network: the losses, the steps and Algorithm 1's loop."""

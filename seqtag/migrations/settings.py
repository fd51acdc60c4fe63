"""What keeps released runs' fingerprints, which name their folders and guard their checkpoints."""

# Settings that the first release lacked, with the value that does what it did. A fingerprint leaves
# such a value out.
ADDED = {"em_steps": 1, "ensemble": 1, "int8_features": False, "primed": False}

# The first release put these in the fingerprint of every run, whether or not its method used them.
ALWAYS_COUNTED = frozenset(
    """
    max_vectors heads head_size residual source_weight domain_weight reconstruction_weight mi_weight
    hidden_size mi_tokens source_batch_size critic_steps critic_batches critic_learning_rate
    n_states n_iter tol init min_count word_classes smoothing l2 newton_steps state_labels
    posteriors word_posteriors state_window
    """.split()  # noqa: SIM905
)

"""What the DDN's hidden states gain from the label layer and from unlabelled text, on dev sets."""

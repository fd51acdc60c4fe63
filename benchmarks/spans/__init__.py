"""The default method beside the others, with few labels and with none."""

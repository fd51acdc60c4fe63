"""Help with labelling: what to label next, which labels are wrong, and whether more would help."""

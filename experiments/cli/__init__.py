"""What the commands share: the console, tables, opening a model and worker processes."""

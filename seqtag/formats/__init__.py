"""One module a file format, and the registry that reading and writing consult."""

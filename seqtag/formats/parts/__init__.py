"""What several formats are built from: records, spans by offset, columns and sheets."""

"""From the glyphs on a PDF's pages to its running text."""

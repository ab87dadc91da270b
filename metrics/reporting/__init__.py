"""Reports and comparisons, and the files that they are written to."""

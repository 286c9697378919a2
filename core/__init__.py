"""Arrays in, numbers out. Knows nothing of cells or files."""

"""Excel on Windows: an .xlam whose VBA wrappers call xlwings' COM server."""

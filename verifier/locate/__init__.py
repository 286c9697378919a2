"""Finding the parts of a workbook: by given ranges, by our own names, or by its headers and labels."""

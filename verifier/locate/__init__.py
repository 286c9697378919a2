"""Finding the parts of a workbook: by the ranges given, by our own names, or by reading it as a person would."""

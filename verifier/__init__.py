"""Reads a workbook, compares it with statsmodels, names mistakes and marks."""

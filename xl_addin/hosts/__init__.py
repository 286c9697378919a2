"""Delivers the worksheet functions to each spreadsheet program that can call Python."""

from enum import StrEnum


class Host(StrEnum):
    classic = "classic"  # xlwings in Excel on Windows
    lite = "lite"  # xlwings Lite in Excel on a Mac, Windows or the web
    calc = "calc"  # LibreOffice Calc

"""xlwings Lite: the functions as one main.py that lives in the workbook and runs in Pyodide."""

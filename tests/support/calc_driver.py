"""Works a running LibreOffice for tests/support/calc.py. It runs in the Python that has `uno`.

Each line in is [action, *arguments] in JSON, and each line out is that action's result.
"""

import json
import sys
import time

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(1200):
        try:
            return resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ServiceManager")
        except NoConnectException:
            time.sleep(0.1)
    raise TimeoutError("LibreOffice did not start")


class Driver:
    def __init__(self, pipe):
        self.services = connect(pipe)
        self.desktop = self.services.createInstance("com.sun.star.frame.Desktop")
        self.book = None

    def open(self, url="private:factory/scalc"):
        if self.book:
            self.book.close(True)
        hidden = PropertyValue(Name="Hidden", Value=True)
        self.book = self.desktop.loadComponentFromURL(url, "_blank", 0, (hidden,))

    def save(self, url):
        self.book.storeToURL(url, (PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML"),))

    def cells(self, where):
        """A defined name, `Sheet!A1:B2`, or `A1:B2` on the first sheet."""
        if self.book.NamedRanges.hasByName(where):
            return self.book.NamedRanges.getByName(where).ReferredCells
        sheet, _, address = where.rpartition("!")
        sheets = self.book.Sheets
        return (sheets.getByName(sheet) if sheet else sheets.getByIndex(0)).getCellRangeByName(address)

    def put(self, where, rows):
        self.cells(where).setDataArray(rows)

    def enter(self, where, formula):
        self.cells(where).setArrayFormula(formula)

    def get(self, where):
        """Rows of values, with an error as the text that its cell shows."""
        cells = self.cells(where)
        return [
            [cells.getCellByPosition(x, y).String if value is None else value for x, value in enumerate(row)]
            for y, row in enumerate(cells.getDataArray())
        ]

    def recalculate(self):
        start = time.perf_counter()
        self.book.calculateAll()
        return time.perf_counter() - start

    def wizard(self, name):
        """What the Function Wizard shows: the description, and each argument's name and help."""
        descriptions = self.services.createInstance("com.sun.star.sheet.FunctionDescriptions")
        entry = {item.Name: item.Value for item in descriptions.getByName(name)}
        return entry["Description"], [[a.Name, a.Description] for a in entry["Arguments"]]

    def quit(self):
        if self.book:
            self.book.close(True)
        self.desktop.terminate()


if __name__ == "__main__":
    driver = Driver(sys.argv[1])
    for line in sys.stdin:
        action, *arguments = json.loads(line)
        print(json.dumps(getattr(driver, action)(*arguments)), flush=True)

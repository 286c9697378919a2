"""Builds logitsheet.oxt: the component, and the files that tell Calc what it offers."""

import io
from importlib import metadata, resources
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from xl_addin import functions  # noqa: F401  (fills the catalog)
from xl_addin.catalog import CATALOG, Function

NAME = "logitsheet.oxt"
IDENTIFIER = "org.logitsheet"
SERVICE = "org.logitsheet.Functions"  # saved workbooks hold this name, so it must never change

MANIFEST = """<manifest:manifest xmlns:manifest="http://openoffice.org/2001/manifest">
<manifest:file-entry manifest:full-path="XFunctions.idl"
  manifest:media-type="application/vnd.sun.star.uno-typelibrary;type=RDB"/>
<manifest:file-entry manifest:full-path="logitsheet.components"
  manifest:media-type="application/vnd.sun.star.uno-components"/>
<manifest:file-entry manifest:full-path="CalcAddIns.xcu"
  manifest:media-type="application/vnd.sun.star.configuration-data"/>
</manifest:manifest>"""

DESCRIPTION = """<description xmlns="http://openoffice.org/extensions/description/2006">
<identifier value="{identifier}"/><version value="{version}"/>
<display-name><name lang="en">logitsheet</name></display-name>
</description>"""

# Not listed as a com.sun.star.sheet.AddIn: Calc would then start Python for every spreadsheet.
# It finds the functions in the .xcu file, and loads the component when one is first used.
COMPONENTS = f"""<components xmlns="http://openoffice.org/2010/uno-components">
<component loader="com.sun.star.loader.Python" uri="./logitsheet_component.py">
<implementation name="{SERVICE}"><service name="{SERVICE}"/></implementation>
</component></components>"""

ADDINS = """<oor:component-data xmlns:oor="http://openoffice.org/2001/registry"
  oor:name="CalcAddIns" oor:package="org.openoffice.Office">
<node oor:name="AddInInfo"><node oor:name="{service}" oor:op="replace"><node oor:name="AddInFunctions">
{functions}
</node></node></node></oor:component-data>"""


def build_oxt(python: Path) -> bytes:
    """The extension, which will hand its calls to `python`."""
    source = resources.files(__package__)
    stored = io.BytesIO()
    parts = {
        "META-INF/manifest.xml": MANIFEST,
        "description.xml": DESCRIPTION.format(identifier=IDENTIFIER, version=metadata.version("logitsheet")),
        "logitsheet.components": COMPONENTS,
        "XFunctions.idl": interface(),
        "CalcAddIns.xcu": ADDINS.format(service=SERVICE, functions="\n".join(map(entry, CATALOG.values()))),
        "logitsheet_component.py": source.joinpath("component.py").read_text(encoding="utf-8"),
        "pythonpath/logitsheet_pipe.py": source.joinpath("pipe.py").read_text(encoding="utf-8"),
        "pythonpath/logitsheet_settings.py": settings(python),
    }
    with ZipFile(stored, "w") as extension:
        for name, text in parts.items():
            extension.writestr(ZipInfo(name), text, ZIP_DEFLATED)
    return stored.getvalue()


def settings(python: Path) -> str:
    return f"SERVICE = {SERVICE!a}\nCOMMAND = {worker_command(python)!a}\nFUNCTIONS = {list(CATALOG)!a}\n"


def worker_command(python: Path) -> list[str]:
    # -P keeps LibreOffice's current folder, and whatever .py files lie there, off the import path.
    return [str(python), "-P", "-m", "xl_addin.hosts.calc.worker"]


def interface() -> str:
    """The type library, as source. An `any` argument takes a value or a range, and may be left out."""
    methods = "".join(
        f"  sequence< sequence< any > > {name}("
        + ", ".join(f"[in] any argument{place}" for place in range(len(function.arguments)))
        + ");\n"
        for name, function in CATALOG.items()
    )
    return f"module org {{ module logitsheet {{ interface XFunctions {{\n{methods}}}; }}; }};\n"


def entry(function: Function) -> str:
    """What the Function Wizard shows."""
    arguments = "".join(
        node(f"argument{place}", DisplayName=argument.name, Description=argument.help)
        for place, argument in enumerate(function.arguments)
    )
    inner = (
        '<prop oor:name="Category"><value>Statistical</value></prop>'
        f'<node oor:name="Parameters">{arguments}</node>'
    )
    return node(function.name, inner, DisplayName=function.name, Description=function.summary)


def node(name: str, inner: str = "", **texts: str) -> str:
    properties = "".join(
        f'<prop oor:name="{key}"><value xml:lang="en">{escape(text)}</value></prop>'
        for key, text in texts.items()
    )
    return f'<node oor:name="{name}" oor:op="replace">{properties}{inner}</node>'

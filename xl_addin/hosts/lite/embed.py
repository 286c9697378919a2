"""Stores the code in a workbook the way xlwings Lite does. The form is read from files it saved."""

import json
import uuid
from collections.abc import Iterable
from xml.sax.saxutils import quoteattr

from xl_addin.hosts.lite.bundle import NAME, build_main
from xl_addin.hosts.package import OFFICE_RELATIONSHIPS, RELATIONSHIP_ID, Package, Part

PREFIX = "_xldudf_"  # how Excel stores a call to any Office.js function
STORE_ID = "wa200008175"
# One set of versions that Lite itself saved together. It keeps each workbook on the versions named in it.
VERSIONS = {"pyodideVersion": "0.27.5", "addinVersion": "1.0.0.0-18"}
REQUIRED = ("xlwings==0.33.15", "python-dotenv==1.1.1", "pyodide-http", "black")

SCHEMAS = "http://schemas.microsoft.com/office"
TASKPANES = Part(
    "xl/webextensions/taskpanes.xml",
    "application/vnd.ms-office.webextensiontaskpanes+xml",
    f"{SCHEMAS}/2011/relationships/webextensiontaskpanes",
    f'<wetp:taskpanes xmlns:wetp="{SCHEMAS}/webextensions/taskpanes/2010/11">'
    '<wetp:taskpane dockstate="right" visibility="0" width="438" row="2">'
    f'<wetp:webextensionref xmlns:r="{OFFICE_RELATIONSHIPS}" r:id="{RELATIONSHIP_ID}"/>'
    "</wetp:taskpane></wetp:taskpanes>",
)

EXTENSION = """<we:webextension xmlns:we="{schemas}/webextensions/webextension/2010/11" \
xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" id="{{{guid}}}">\
<we:reference id="{store_id}" version="1.0.0.0" store="en-US" storeType="OMEX"/>\
<we:alternateReferences><we:reference id="{store_id}" version="1.0.0.0" store="{store}" storeType="OMEX"/>\
</we:alternateReferences><we:properties>{properties}</we:properties><we:bindings/><we:snapshot/><we:extLst>\
<a:ext uri="{{D87F86FE-615C-45B5-9D79-34F1136793EB}}"><we:containsCustomFunctions/></a:ext>\
<a:ext uri="{{7C84B067-C214-45C3-A712-C9D94CD141B2}}"><we:customFunctionIdList>{ids}\
</we:customFunctionIdList></a:ext></we:extLst></we:webextension>"""


def embed(package: Package, called: Iterable[str], scikit_learn: bool) -> None:
    """scikit-learn is a large download at every first start, so it is listed only where it is used."""
    requirements = [f"{name}  # required" for name in REQUIRED] + ["numpy"] + ["scikit-learn"] * scikit_learn
    settings = {NAME: build_main(), "requirements.txt": "\n".join(requirements) + "\n", **VERSIONS}
    xml = EXTENSION.format(
        schemas=SCHEMAS,
        guid=str(uuid.uuid4()).upper(),
        store_id=STORE_ID,
        store=STORE_ID.upper(),
        properties="".join(
            f'<we:property name="{name}" value={quoteattr(json.dumps(value))}/>'
            for name, value in settings.items()
        ),
        ids="".join(f"<we:customFunctionIds>{PREFIX}{name}</we:customFunctionIds>" for name in called),
    )
    extension = Part(
        "xl/webextensions/webextension1.xml",
        "application/vnd.ms-office.webextension+xml",
        f"{SCHEMAS}/2011/relationships/webextension",
        xml,
    )
    package.add(TASKPANES, owner="")
    package.add(extension, owner=TASKPANES.name)

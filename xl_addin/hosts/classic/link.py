"""Links a workbook to the .xlam, which is how Excel stores calls to an add-in's functions."""

from collections.abc import Iterable

from xl_addin.hosts.package import OFFICE_RELATIONSHIPS, RELATIONSHIP_ID, Package, Part

ADDIN = "logitsheet.xlam"
PREFIX = "[1]!"  # the workbook's first link
# Relative to XLSTART, so that the link holds on every computer. A plain path would start at the workbook.
IN_STARTUP_FOLDER = "http://schemas.microsoft.com/office/2006/relationships/xlExternalLinkPath/xlStartup"
REFERENCE = f'xmlns:r="{OFFICE_RELATIONSHIPS}" r:id="{RELATIONSHIP_ID}"'
WORKBOOK = "xl/workbook.xml"


def link(package: Package, called: Iterable[str]) -> None:
    names = "".join(f'<definedName name="{name}"/>' for name in called)
    part = Part(
        "xl/externalLinks/externalLink1.xml",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.externalLink+xml",
        f"{OFFICE_RELATIONSHIPS}/externalLink",
        '<externalLink xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f'<externalBook {REFERENCE}><sheetNames><sheetName val="Sheet1"/></sheetNames>'
        f"<definedNames>{names}</definedNames>"
        '<sheetDataSet><sheetData sheetId="0"/></sheetDataSet></externalBook></externalLink>',
    )
    package.add(part, owner=WORKBOOK)
    package.relate(part.name, IN_STARTUP_FOLDER, ADDIN, mode="External")
    references = f"<externalReferences><externalReference {REFERENCE}/></externalReferences>"
    package.insert(WORKBOOK, references, before="<definedNames")

"""Adds parts to a saved .xlsx. openpyxl would drop them, so this comes after it has written."""

import io
import posixpath
from typing import NamedTuple
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

OFFICE_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
NO_RELATIONSHIPS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"></Relationships>'
)
RELATIONSHIP_ID = "rIdLogitsheet"  # no part gets more than one relationship from us


class Part(NamedTuple):
    name: str
    content_type: str
    relationship: str  # how its owner refers to it
    xml: str


class Package:
    def __init__(self, stored: bytes) -> None:
        self.original = ZipFile(io.BytesIO(stored))
        self.changed: dict[str, str] = {}

    def text(self, name: str) -> str:
        return self.changed.get(name) or self.original.read(name).decode("utf-8")

    def insert(self, name: str, xml: str, before: str) -> None:
        head, found, tail = self.text(name).partition(before)
        if not found:
            raise ValueError(f"{name} has no {before}")
        self.changed[name] = head + xml + found + tail

    def add(self, part: Part, owner: str) -> None:
        """`owner` is another part's name, or "" for the package itself."""
        self.changed[part.name] = DECLARATION + part.xml
        override = f'<Override PartName="/{part.name}" ContentType="{part.content_type}"/>'
        self.insert("[Content_Types].xml", override, before="</Types>")
        self.relate(owner, part.relationship, part.name.removeprefix(posixpath.dirname(owner)).lstrip("/"))

    def relate(self, owner: str, kind: str, target: str, mode: str = "Internal") -> None:
        folder, file = posixpath.split(owner)
        name = posixpath.join(folder, "_rels", f"{file}.rels")
        if name not in self.original.namelist():
            self.changed[name] = DECLARATION + NO_RELATIONSHIPS
        attributes = f'Id="{RELATIONSHIP_ID}" Type="{kind}" Target={quoteattr(target)} TargetMode="{mode}"'
        self.insert(name, f"<Relationship {attributes}/>", before="</Relationships>")

    def to_bytes(self) -> bytes:
        stored = io.BytesIO()
        with ZipFile(stored, "w", ZIP_DEFLATED, compresslevel=1) as result:
            for name in dict.fromkeys([*self.original.namelist(), *self.changed]):
                result.writestr(name, self.changed.get(name) or self.original.read(name))
        return stored.getvalue()

"""Writing files safely: never half written, and never over someone's work unasked."""

import contextlib
import csv
import hashlib
import io
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from core.errors import InputError

# A spreadsheet runs a CSV cell that starts with one of these. The apostrophe is here so that
# the guard can be told from text that had an apostrophe of its own.
GUARDED = ("=", "+", "-", "@", "\t", "\r", "'")


def refuse_overwrite(paths: Iterable[Path], force: bool) -> None:
    """Stop before any work is done if one of these files is already there."""
    taken = [path for path in paths if path.exists()]
    for path in taken:
        if path.is_dir():
            raise InputError(f"{path} is a folder, so no file can be written there. Choose another --out.")
    if taken and not force:
        more = f" (and {len(taken) - 1} more)" if len(taken) > 1 else ""
        raise InputError(f"{taken[0]} already exists{more}. Choose another --out, or add --force to replace.")


@contextlib.contextmanager
def replacing_all(paths: Iterable[Path]) -> Iterator[list[Path]]:
    """Yields a draft path for each file. They take their real names only when all are written."""
    drafts = {path: path.with_name(f".{secrets.token_hex(6)}.part{path.suffix}") for path in paths}
    try:
        for path in drafts:
            path.parent.mkdir(parents=True, exist_ok=True)
        yield list(drafts.values())
        for path in drafts:
            refuse_if_locked(path)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft path, which becomes `path` if the block ends well."""
    with replacing_all([path]) as (draft,):
        yield draft


def write_file(path: Path, content: str | bytes) -> None:
    """Write whole or not at all. Text is UTF-8, with its line ends as given."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)


def refuse_if_locked(path: Path) -> None:
    """Windows will not replace a file that Excel has open; find that out before replacing any."""
    try:
        path.open("r+b").close()
    except FileNotFoundError:
        pass
    except PermissionError:
        raise InputError(
            f"{path} cannot be replaced: it is read-only, or open in another program. Close it and run again."
        ) from None


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def csv_text(text: str) -> str:
    """The CSV cell that a spreadsheet will take as text, whatever it starts with."""
    return f"'{text}" if text.startswith(GUARDED) else text


def csv_bytes(rows: Iterable[Iterable[str]], for_excel: bool = True) -> bytes:
    """UTF-8. Excel takes accents for Windows text, unless there is a byte-order mark."""
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    text = out.getvalue()
    return text.encode("utf-8-sig" if for_excel and not text.isascii() else "utf-8", errors="replace")

"""What `doctor` reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """One known cause of failure: what was found, and if it is a fault, how to mend it."""

    found: str
    mend: str | None = None

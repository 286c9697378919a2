"""Every way of seeding a mistake. Each is one function that edits a student's work, in either layout."""

from tests.corpus.slips import files, modelling, thresholds
from tests.corpus.slips.registry import NUMBERLESS, REMARKS, SLIPS, STAGE_OF, STAGES

__all__ = ["NUMBERLESS", "REMARKS", "SLIPS", "STAGES", "STAGE_OF", "files", "modelling", "thresholds"]

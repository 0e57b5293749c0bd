"""The learner's saved state, in .callcheck/, and the claim codes that go with it."""

from callcheck.progress.codes import claim_code
from callcheck.progress.store import Progress

__all__ = ["Progress", "claim_code"]

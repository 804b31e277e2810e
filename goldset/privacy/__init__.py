"""Find personal data in JSON documents, and replace it with surrogates that keep a case meaningful."""

from goldset.privacy.results import Hit, Scrubbed
from goldset.privacy.scrubber import Scrubber
from goldset.privacy.spans import KINDS

__all__ = ["KINDS", "Hit", "Scrubbed", "Scrubber"]

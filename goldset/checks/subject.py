"""What the checks look at."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from goldset.model.entry import Entry
from goldset.model.facts import Facts
from goldset.model.settings import DatasetSettings
from goldset.model.tools import Toolbox

if TYPE_CHECKING:
    from goldset.privacy import Scrubber


@dataclass(frozen=True)
class Subject:
    entries: list[Entry]
    open: list[Facts]
    sealed: list[Facts]
    settings: DatasetSettings
    toolbox: Toolbox
    scrubber: "Scrubber"
    rescan: bool = False
    """Scan all entries for personal data, not only those that changed."""

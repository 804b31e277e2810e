"""promptfoo's configs and test files."""

from goldset.exchange.formats.promptfoo.reader import READER
from goldset.exchange.formats.promptfoo.writer import WRITER

__all__ = ["READER", "WRITER"]

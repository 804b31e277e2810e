"""Google ADK's eval sets."""

from goldset.exchange.formats.adk.reader import READER
from goldset.exchange.formats.adk.writer import WRITER

__all__ = ["READER", "WRITER"]

"""Reads traces of any format. A container holds spans, a convention says what a span means, a dialect spells messages.

Each of the three is a package with one file per format and one table, and they combine freely.
"""

from goldset.traces.reading import read_traces

__all__ = ["read_traces"]

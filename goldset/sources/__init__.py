"""Input files: finding them, opening them and streaming the JSON values in them."""

from goldset.sources.files import Source, find_sources
from goldset.sources.records import EMPTY, Record, read_json, read_records, read_stream

__all__ = ["EMPTY", "Record", "Source", "find_sources", "read_json", "read_records", "read_stream"]

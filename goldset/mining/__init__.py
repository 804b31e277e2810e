"""Streams an archive of traces and keeps the few that a dataset lacks. No model sees the archive."""

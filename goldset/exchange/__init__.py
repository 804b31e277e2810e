"""Datasets in files. An import goes through container, layout or format, and column mapping, in any combination."""

"""Datasets in files: one module per format, in and out."""

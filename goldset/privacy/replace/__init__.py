"""Invent surrogates of the same kind and format."""

"""Datasets in other people's files, in and out.

    importing/    from files to cases with ids, and from those to changes of entries
    exporting/    from entries to a file's bytes, with an account of what the format can't say

An import passes these in order, in any combination. An export uses `formats` and `containers`.

    containers/   bytes and tables or JSON values: CSV, XLSX, JSON, YAML
    layouts/      where the cases stand in a table or a value
    formats/      what another tool means by its keys, one file for each tool
    mapping/      which field a column fills, and how people spell its values

They share `rows` (what one step hands to the next), `dotted` (the names of a case's fields) and `limits`.
"""

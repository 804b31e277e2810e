"""An export: `filters` chooses the cases, `writing` gives the bytes, and `sheet` is goldset's own table."""

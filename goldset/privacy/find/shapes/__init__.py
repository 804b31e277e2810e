"""Values that their shape or checksum gives away, with no label."""

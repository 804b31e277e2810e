"""Values that a label gives away: a key, a heading, the words before them, or a question."""

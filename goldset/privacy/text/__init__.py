"""Reading and editing text and JSON. Nothing here knows what personal data looks like."""

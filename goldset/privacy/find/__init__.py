"""Say where a document's personal data is. `document_scan` gathers the evidence of the three packages here."""

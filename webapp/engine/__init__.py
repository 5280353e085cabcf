"""Finds duplicates and clusters them, for any kind of record. No files, no SQL and no kind by name."""

"""Reads and writes files. Formats are told apart by content, never by extension."""

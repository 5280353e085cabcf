"""Reads papers from whatever a database or a reference manager exported."""

from webapp.formats.papers.detection import read, recognises

__all__ = ["read", "recognises"]

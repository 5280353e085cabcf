"""Reads papers from whatever a database or a reference manager exported."""

from webapp.kinds.papers.reading.detection import read

__all__ = ["read"]

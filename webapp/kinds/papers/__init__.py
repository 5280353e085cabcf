"""Bibliographic records from literature searches."""

from webapp.kinds.papers.kind import KIND

__all__ = ["KIND"]

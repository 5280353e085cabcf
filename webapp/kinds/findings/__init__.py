"""The findings of a document review, read from a `.review` folder."""

from webapp.kinds.findings.kind import KIND

__all__ = ["KIND"]

"""Bibliographic records from literature searches."""

from webapp.kinds.papers.kind import Papers

KIND = Papers()

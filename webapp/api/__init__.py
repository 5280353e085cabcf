"""The public Python API, which the package `twinsift` re-exports. It hands out plain values, never internals."""

from webapp.api.library import Library, read
from webapp.api.result import Result, deduplicate

__all__ = ["Library", "Result", "deduplicate", "read"]

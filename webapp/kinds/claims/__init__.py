"""Claims: sentences that state a fact. They are duplicates when they state the same one, however worded."""

from webapp.kinds.claims.kind import KIND

__all__ = ["KIND"]

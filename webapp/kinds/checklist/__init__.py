"""Items of a verification checklist, merged by signature or by place and claim."""

from webapp.kinds.checklist.kind import KIND

__all__ = ["KIND"]

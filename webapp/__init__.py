"""Twinsift's implementation. Nothing here is public: programs use the `twinsift` package."""

__version__ = "1.2.0"

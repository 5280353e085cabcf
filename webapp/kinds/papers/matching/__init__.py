"""Decides which paper records describe one publication. `docs/matching.md` explains the rules."""

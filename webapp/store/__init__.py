"""Projects in SQLite. Judgements are stored, and clusters are derived from them."""

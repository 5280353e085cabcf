"""What people did: actions, their overrides and edits, and undoing them."""

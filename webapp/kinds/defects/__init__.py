"""What checklist items and review findings share: terms, their rarity, and places. It is no kind of its own."""

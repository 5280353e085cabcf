"""The dashboard. `pages` has one blueprint a noun; the other modules serve them all."""

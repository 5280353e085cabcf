"""Writes merged papers and the report on them."""

"""Puts pairs to a language model or an outside agent, for any kind. Importing it loads no provider's SDK."""

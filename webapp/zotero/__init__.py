"""Sends papers to the Zotero app on this computer."""

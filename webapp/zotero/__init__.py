"""Sends papers to the Zotero app on this computer, and reads its library."""

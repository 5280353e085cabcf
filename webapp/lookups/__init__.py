"""Asks Crossref, PubMed and OpenAlex about papers, and writes their replies to a file of references."""

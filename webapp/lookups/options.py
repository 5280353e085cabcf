"""What a user says of a look-up, and is told before it."""

import re
from dataclasses import dataclass

from webapp.common.errors import InputError
from webapp.kinds.papers.references.needs import Scope
from webapp.kinds.papers.references.results import scope_of
from webapp.kinds.papers.references.types import OPENALEX, PUBMED

KEYS = {PUBMED: "NCBI_API_KEY", OPENALEX: "OPENALEX_API_KEY"}
"""The environment variables that may hold a key. It is read from there for each look-up, and stored nowhere."""
_ADDRESS = re.compile(r"[!-?A-~]{1,100}@[!-?A-~]{1,150}")


@dataclass(frozen=True)
class LookUpOptions:
    citations: bool = False
    recheck: bool = False
    contact: str = ""
    """An email address, for which Crossref allows more requests."""

    def __post_init__(self) -> None:
        if self.contact and not _ADDRESS.fullmatch(self.contact):
            raise InputError(f"The contact must be an email address, not “{self.contact[:60]}”.")

    @property
    def scope(self) -> Scope:
        return scope_of(self.citations, self.recheck)

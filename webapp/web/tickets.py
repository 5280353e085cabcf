"""Tickets that let a browser in once.

Other accounts can read a browser's command line, so the address that it is started with must not hold the access token.
A ticket is an empty file in the data folder, where a second start of Twinsift can leave one for the running server.
"""

import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from webapp.store.folder import Store

VALID_SECONDS = 300
_PREFIX = "ticket-"
_TICKET = re.compile(r"[0-9a-f]{48}")


def issue(store: Store) -> str:
    ticket = secrets.token_hex(24)
    # On a full disk the ticket is void, and the browser needs its cookie or the printed address.
    with suppress(OSError):
        for unused in filter(_has_expired, store.scratch.glob(f"{_PREFIX}*")):
            unused.unlink()
    with suppress(OSError):
        _file(store, ticket).touch(0o600)
    return ticket


def redeem(store: Store, ticket: str) -> bool:
    """Whether the ticket is valid. After this call it no longer is."""
    if not _TICKET.fullmatch(ticket):
        return False
    file = _file(store, ticket)
    try:
        has_expired = _has_expired(file)
        file.unlink()
    except OSError:
        return False
    return not has_expired


def _file(store: Store, ticket: str) -> Path:
    return store.scratch / f"{_PREFIX}{ticket}"


def _has_expired(file: Path) -> bool:
    return time.time() - file.stat().st_mtime > VALID_SECONDS

"""Keeps results between runs, in the user's cache folder, so that no model is asked the same thing twice."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import orjson
import platformdirs


class CacheFile:
    """A file of JSON Lines that only grows. A kill or a second process can cost a line, but cannot spoil another."""

    def __init__(self, folder: str, identity: object) -> None:
        """The `identity` is all that the results depend on. Its hash names the file."""
        root = os.environ.get("TWINSIFT_CACHE_DIR") or platformdirs.user_cache_path("twinsift")
        name = blake2b(orjson.dumps(identity), digest_size=16).hexdigest()
        self.path = Path(root, folder, f"{name}.jsonl")

    def entries(self) -> Iterator[Any]:
        """Yield the entries, oldest first, and pass over damaged lines. A file that cannot be read has none."""
        with suppress(OSError), self.path.open("rb") as stream:
            for line in stream:
                with suppress(orjson.JSONDecodeError):
                    yield orjson.loads(line)

    def append(self, entries: Iterable[object]) -> str:
        """Add the entries. Return why they could not be written, or "" if they were."""
        # Each line starts with its line break, which closes any line that a killed process left unfinished.
        lines = b"".join(b"\n" + orjson.dumps(entry) for entry in entries)
        if not lines:
            return ""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self.path.open("ab") as stream:
                stream.write(lines)
        except OSError as error:
            return f"{self.path.parent}: {error.strerror}"
        return ""

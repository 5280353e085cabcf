"""Keeps a model's results between runs, in flat files.

A file is written whole under a new name and never changed, so a kill or a second process can cost a result but
never spoil one. Files hold hashes and numbers, and none of the claims' text.
"""

import os
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import numpy as np
import numpy.typing as npt
import platformdirs

Vector = npt.NDArray[np.float32]

_MOST_FILES = 64
_SMALL_BYTES = 4 << 20
_DIGEST_BYTES = 16


def key(*texts: str) -> bytes:
    return blake2b("\0".join(texts).encode(), digest_size=_DIGEST_BYTES).digest()


class Cache:
    def __init__(self, model: str) -> None:
        root = os.environ.get("TWINSIFT_CACHE_DIR") or platformdirs.user_cache_path("twinsift")
        self.folder = Path(root) / "claims" / key(model).hex()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Vector]:
        wanted = set(keys)
        found: dict[bytes, Vector] = {}
        small: dict[Path, dict[bytes, Vector]] = {}
        for path in self.folder.glob("*.results") if wanted else ():
            results = _read(path)
            found |= {name: results[name].copy() for name in wanted.intersection(results)}
            if sum(vector.nbytes for vector in results.values()) < _SMALL_BYTES:
                small[path] = results
        if len(small) > _MOST_FILES and self.put({k: v for results in small.values() for k, v in results.items()}):
            for path in small:
                with suppress(OSError):
                    path.unlink()
        return found

    def put(self, results: Mapping[bytes, Vector]) -> bool:
        """Whether they were saved. A cache that cannot be written only makes the next run slower."""
        if not results:
            return True
        count = len(results).to_bytes(4, "little")
        content = count + b"".join(results) + np.array(list(results.values()), dtype="<f4").tobytes()
        scratch = self.folder / f"{uuid.uuid4().hex}.partial"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(content)
            scratch.replace(self.folder / _name(content))
        except OSError:
            return False
        return True


def _name(content: bytes) -> str:
    return blake2b(content, digest_size=_DIGEST_BYTES).hexdigest() + ".results"


def _read(path: Path) -> dict[bytes, Vector]:
    """A file is named by the hash of its content, so one that a power cut damaged is known, and passed over."""
    try:
        content = path.read_bytes()
    except OSError:
        return {}
    if path.name != _name(content):
        return {}
    count = int.from_bytes(content[:4], "little")
    end = 4 + count * _DIGEST_BYTES
    vectors = np.frombuffer(content, dtype="<f4", offset=end).reshape(count, -1)
    return dict(zip((content[at : at + _DIGEST_BYTES] for at in range(4, end, _DIGEST_BYTES)), vectors, strict=True))

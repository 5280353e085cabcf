"""Finds migrations/, templates/ and static/, which a wheel puts inside the package and a checkout beside it."""

from pathlib import Path


def folder(name: str) -> Path:
    package = Path(__file__).resolve().parents[1]
    return package / name if (package / name).is_dir() else package.parent / name

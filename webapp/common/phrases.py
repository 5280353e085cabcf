"""Counts, shares and lists in sentences."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def percent(share: float) -> str:
    """Never rounded to all or to none when it is neither."""
    if 0 < share < 0.005:
        return "<1%"
    return f"{share:.1%}" if 0.995 <= share < 0.9995 else "99.9%" if 0.9995 <= share < 1 else f"{share:.0%}"

"""Counts, shares and lists in sentences."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 record" and "2,000 records"."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def listed(names: Sequence[str]) -> str:
    """The names as a sentence lists them: "A, B and C"."""
    if len(names) <= 1:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def shortened(text: str, most: int) -> str:
    """The text or, if it has more characters than that, its start and an ellipsis."""
    return text if len(text) <= most else text[:most] + "…"


def percent(share: float, decimals: int = 0) -> str:
    """A share as a percentage. It is never rounded to all or to none when it is neither."""
    step = 1 / 10 ** (decimals + 2)
    if 0 < share < step / 2:
        return f"<{step:.{decimals}%}"
    rounds_to_all = 1 - step / 2 <= share < 1
    if not rounds_to_all:
        return f"{share:.{decimals}%}"
    if decimals == 0:
        # A decimal shows how little is missing.
        return percent(min(share, 0.999), decimals=1)
    return f">{1 - step:.{decimals}%}"

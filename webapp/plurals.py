"""Counts and shares in sentences."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(share: float) -> str:
    """Never rounded to all or to none when it is neither."""
    if 0 < share < 0.005:
        return "<1%"
    return f"{share:.1%}" if 0.995 <= share < 0.9995 else "99.9%" if 0.9995 <= share < 1 else f"{share:.0%}"

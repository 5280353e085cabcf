"""The false-merge rate that a random sample of merges supports."""

from math import ceil, exp, lgamma, log
from typing import NamedTuple


class SpotCheck(NamedTuple):
    seed: int
    population: int
    size: int
    judged: int
    wrong: int
    earlier_run: bool = False
    """Whether the files or the settings have changed since it was drawn."""
    replaced: int = 0
    """How many samples before it were judged, in whole or in part."""

    @property
    def rate(self) -> float:
        return self.wrong / self.judged if self.judged else 0.0

    @property
    def upper_bound(self) -> float:
        """The one-sided 95% Clopper-Pearson bound: the rate at which so few errors have a 5% chance."""
        if self.wrong >= self.judged:
            return 1.0
        low, high = self.rate, 1.0
        for _ in range(50):
            middle = (low + high) / 2
            if _chance_of_at_most(self.wrong, self.judged, middle) > 0.05:
                low = middle
            else:
                high = middle
        return high

    @property
    def stated_bound(self) -> str:
        """Rounded up, so that it never claims more than the sample shows."""
        return f"{ceil(round(self.upper_bound * 1000, 6)) / 1000:.1%}"


def _chance_of_at_most(errors: int, trials: int, rate: float) -> float:
    return sum(
        exp(lgamma(trials + 1) - lgamma(k + 1) - lgamma(trials - k + 1) + k * log(rate) + (trials - k) * log(1 - rate))
        for k in range(errors + 1)
    )

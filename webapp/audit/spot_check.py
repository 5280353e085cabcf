"""The false-merge rate that a random sample of merges supports."""

from math import ceil, exp, lgamma, log
from typing import NamedTuple

from webapp.common.phrases import percent

_SIGNIFICANCE = 0.05
_HALVINGS = 50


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
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if _chance_of_at_most(self.wrong, self.judged, middle) > _SIGNIFICANCE:
                low = middle
            else:
                high = middle
        return high

    @property
    def stated_bound(self) -> str:
        """The upper bound as a percentage. It is rounded up, so that it never claims more than the sample shows."""
        thousandths = ceil(round(self.upper_bound * 1000, 6))
        return percent(thousandths / 1000, decimals=1)


def _chance_of_at_most(errors: int, trials: int, rate: float) -> float:
    return sum(_chance_of_exactly(number, trials, rate) for number in range(errors + 1))


def _chance_of_exactly(errors: int, trials: int, rate: float) -> float:
    """Return the binomial probability. It goes through logarithms, since the number of ways can overflow."""
    log_of_ways = lgamma(trials + 1) - lgamma(errors + 1) - lgamma(trials - errors + 1)
    return exp(log_of_ways + errors * log(rate) + (trials - errors) * log(1 - rate))

"""Computes the sizes of a mailing and its control group, and the lift that they can detect."""

from dataclasses import dataclass
from decimal import Decimal
from math import isfinite, sqrt
from statistics import NormalDist

from scoring.errors import AlmonerError

POWER = 0.8
CONFIDENCE = 0.95


@dataclass(frozen=True)
class MailingLimits:
    """The size options of `select`."""

    letter_limit: int | None
    budget: float | None
    cost_per_letter: float
    control_fraction: float
    seed_count: int

    def __post_init__(self) -> None:
        options = {"--letters": self.letter_limit, "--budget": self.budget, "--cost": self.cost_per_letter}
        for option, value in options.items():
            if value is not None and not (isfinite(value) and value >= 0):
                raise AlmonerError(f"{option} must be a finite number of at least 0; got {value:g}.")
        if not 0 <= self.control_fraction < 1:
            raise AlmonerError(
                f"--control must be at least 0 and less than 1; got {self.control_fraction:g}. "
                "For 10%, pass --control 0.1."
            )
        if self.budget is not None and not self.cost_per_letter:
            raise AlmonerError("--budget needs a cost above 0, but the cost per letter is 0. Pass --cost.")

    @property
    def max_letters(self) -> int | None:
        """The most letters that both limits allow after paying for the seed addresses, or None if there is no limit."""
        if self.budget is None:
            return self.letter_limit
        # Decimal, because 0.3 / 0.1 is less than 3 in floating point.
        affordable_count = max(int(Decimal(str(self.budget)) / Decimal(str(self.cost_per_letter))) - self.seed_count, 0)
        return affordable_count if self.letter_limit is None else min(affordable_count, self.letter_limit)

    def allocate_households(self, eligible_count: int, recommended_count: int) -> tuple[int, int]:
        """Return the numbers of mailed and control households. Controls cost nothing, so the limit excludes them."""
        max_letters = self.max_letters
        if max_letters is None:
            control_count = round(recommended_count * self.control_fraction)
            return recommended_count - control_count, control_count
        household_count = round(min(max_letters, eligible_count) / (1 - self.control_fraction))
        if household_count < eligible_count:
            return max_letters, household_count - max_letters
        letter_count = min(eligible_count - round(eligible_count * self.control_fraction), max_letters)
        return letter_count, eligible_count - letter_count


def compute_detectable_lift(letter_count: int, control_count: int, base_rate: float) -> float:
    """Return the minimum increase over `base_rate` that a two-sided z-test detects at POWER and CONFIDENCE."""
    z_confidence, z_power = map(NormalDist().inv_cdf, ((1 + CONFIDENCE) / 2, POWER))
    lift = 0.0
    for _ in range(50):  # Fixed-point iteration: the variance of the mailed group depends on the lift.
        mailed_rate = min(base_rate + lift, 1)
        pooled_rate = (mailed_rate * letter_count + base_rate * control_count) / (letter_count + control_count)
        null_error = sqrt(pooled_rate * (1 - pooled_rate) * (1 / letter_count + 1 / control_count))
        alternative_error = sqrt(
            mailed_rate * (1 - mailed_rate) / letter_count + base_rate * (1 - base_rate) / control_count
        )
        lift = z_confidence * null_error + z_power * alternative_error
    return min(lift, 1 - base_rate)

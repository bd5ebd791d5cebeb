"""A power analysis says how many replicates would decide a claim."""

from bisect import bisect_left

import numpy as np
from scipy import special

from situspace.analysis.claims import TRUTH_VALUE_SCORES, Claim

POWER = 0.8
USUAL_EFFECT = 0.05  # about half of the 2026 paper's main effects on the advantage
MOST_REPLICATES = 1_000_000


def usual_effect(response: str) -> float:
    """Return the effect to assume, which is half as large where a perfect score is 1 and not 2."""
    return USUAL_EFFECT / 2 if response in TRUTH_VALUE_SCORES else USUAL_EFFECT


def effect_worth_finding(claim: Claim) -> float:
    """Return how far from a bound the true contrast is assumed to lie.

    That is the claim's `effect` if it has one. Otherwise a claim with two bounds is assumed to be
    true in their middle, and a claim with one at the paper's value, or the usual effect away.
    """
    low, high = claim.limits
    if claim.effect:
        return claim.effect
    if np.isfinite(high - low):
        return (high - low) / 2
    bound = low if np.isfinite(low) else high
    return (claim.paper is not None and abs(claim.paper - bound)) or usual_effect(claim.response)


def replicates_needed(claim: Claim, sd: float) -> int | None:
    """Return the fewest replicates whose 95% t interval decides the claim four times in five.

    `sd` is the standard deviation of the contrast over replicates. A single one gives none.
    """
    if not sd > 0:
        return None
    low, high = claim.limits
    near = effect_worth_finding(claim)
    distances = [near, high - low - near] if np.isfinite(high - low) else [near]

    def has_power(count: int) -> bool:
        shifts = np.minimum(np.array(distances) / sd * np.sqrt(count), 30)
        misses = special.nctdtr(count - 1, shifts, special.stdtrit(count - 1, 0.975))
        return bool(1 - np.nansum(misses) >= POWER)  # far in its tail, the t distribution gives NaN

    needed = bisect_left(range(MOST_REPLICATES), True, lo=2, key=has_power)
    return needed if needed < MOST_REPLICATES else None

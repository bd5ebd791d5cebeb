"""This module finds the distribution that meets a world's stated probabilities.

Of all that do, it is the p with the least KL(p ‖ q), where q is the soft constraints' distribution.
Statement j says that some fⱼ has the mean 0, so p ∝ q · exp(Σ λⱼ fⱼ), where λ minimises the convex
function ln Σ q · exp(Σ λⱼ fⱼ). Each λⱼ fⱼ is a few more soft constraints.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import optimize, sparse, special

from situspace.errors import SituspaceError
from situspace.world.contradictions import require_compatible
from situspace.world.formulas import FALSE, TRUE
from situspace.world.model import World

Sampler = Callable[[World, int, bool], np.ndarray]
"""A sampler takes a world, the number of the round, and whether it is the last and longest one."""

_PRECISION = 1e-7
_SMALL_CHANCE = 1e-6  # a situation's probability, relative to the one that it had before the fit
_LARGEST_MULTIPLIER = 200.0  # so that every factor is a finite number
_LARGEST_STEP = 1.5  # of a multiplier in one round; samples say little about worlds further away
_MOST_ROUNDS = 25


def _with_multipliers(world: World, multipliers: np.ndarray) -> World:
    """Return a world whose soft constraints alone give the distribution with these multipliers."""
    factors = [
        (event, float(np.exp(np.clip(multiplier * weight, -700, 700))))
        for multiplier, statement in zip(multipliers, world.statements, strict=True)
        for weight, event in statement.events
        if event not in (TRUE, FALSE)
    ]
    return replace(world, soft=[*world.soft, *factors], statements=[])


class _Dual:
    """This class holds the convex function of the multipliers, over some weighted situations."""

    def __init__(self, world: World, situations: np.ndarray, log_weights: np.ndarray) -> None:
        columns, self._log_weights = world.columns(situations), log_weights
        self._sides = np.array([statement.side for statement in world.statements])
        # The constant of an unconditional statement is kept apart, so that the matrix stays sparse.
        self._constants = np.array([s.value * (s.given == TRUE) for s in world.statements])
        rows = (
            sparse.csr_array([statement.excess(columns) + constant])
            for statement, constant in zip(world.statements, self._constants, strict=True)
        )
        self._features = sparse.vstack(list(rows), "csr")  # statements × situations

    def _distribution(self, multipliers: np.ndarray) -> tuple[float, np.ndarray]:
        logits = self._log_weights + multipliers @ self._features
        total = special.logsumexp(logits)
        return total - multipliers @ self._constants, np.exp(logits - total)

    def minimum(self, start: np.ndarray, step: float) -> np.ndarray:
        """Return the best change to the multipliers `start`, which the weights already include."""
        low = np.where(self._sides > 0, np.maximum(-start, -step), -step)
        high = np.where(self._sides < 0, np.minimum(-start, step), step)
        # A statement with a rare condition would otherwise hardly move the function.
        weights = self._distribution(np.zeros(len(start)))[1]
        scale = 1 / np.sqrt(np.maximum(self._features.power(2) @ weights, 1e-12))

        def value_and_slope(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            value, weights = self._distribution(scaled * scale)
            return value, (self._features @ weights - self._constants) * scale

        found = optimize.minimize(
            value_and_slope,
            np.zeros(len(start)),
            jac=True,
            method="L-BFGS-B",
            bounds=optimize.Bounds(low / scale, high / scale),
            options={"ftol": 0, "gtol": 1e-12, "maxiter": 500, "maxcor": 30},
        )
        return found.x * scale


def _fit_exactly(world: World, pool: np.ndarray) -> World:
    columns, multipliers = world.columns(pool), np.zeros(len(world.statements))
    before = special.log_softmax(_with_multipliers(world, multipliers).log_weights(pool))
    log_weights = before
    for attempt in range(6):  # each starts afresh, at the scale of the weights found so far
        multipliers += _Dual(world, pool, log_weights).minimum(multipliers, _LARGEST_MULTIPLIER)
        fitted = _with_multipliers(world, multipliers)
        weights = np.exp(log_weights := special.log_softmax(fitted.log_weights(pool)))
        errors = [s.error(s.measured(columns, weights)) for s in world.statements]
        met = all(error < _PRECISION for error in errors)
        chances = np.exp(np.minimum(log_weights - before, 0))
        # A conditional statement is also met if its condition is made impossible.
        if not attempt and (not met or chances.min() < _SMALL_CHANCE):
            require_compatible(world, pool)
        if met:
            break
    if not np.max(errors) < 1000 * _PRECISION:
        worst = world.statements[int(np.argmax(errors))]
        raise SituspaceError(f"{worst.place}: no distribution was found that meets {worst.text}")
    return fitted


def _fit_by_sampling(world: World, sample: Sampler) -> World:
    """Sample the present fit, and move to the best one nearby by reweighting those samples."""
    multipliers, last = np.zeros(len(world.statements)), False
    for number in range(_MOST_ROUNDS):
        last = last or number == _MOST_ROUNDS - 1
        samples = sample(_with_multipliers(world, multipliers), number, last)
        if not number:
            require_compatible(world, samples)
        change = _Dual(world, samples, np.zeros(len(samples))).minimum(multipliers, _LARGEST_STEP)
        multipliers += change
        if last:
            break
        last = bool(abs(change).max() < _LARGEST_STEP / 2)
    return _with_multipliers(world, multipliers)


def fitted_world(world: World, pool: np.ndarray | None, sample: Sampler | None = None) -> World:
    """Return the world with its statements turned into soft constraints that meet them.

    The fit is exact if there is a `pool` of all situations. Otherwise it rests on samples.
    """
    if not world.statements:
        return world
    if pool is not None:
        return _fit_exactly(world, pool)
    assert sample, "a world without a pool needs a sampler"
    return _fit_by_sampling(world, sample)

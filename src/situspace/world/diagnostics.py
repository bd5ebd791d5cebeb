"""Split R-hat and effective sample size show whether chains mixed (Gelman et al., BDA3 §11)."""

import numpy as np
import pandas as pd
from scipy import fft

MAX_R_HAT = 1.02
MIN_EFFECTIVE_SIZE = 400
MAX_ERROR = 0.02


def convergence(series: np.ndarray) -> tuple[float, float]:
    """Return R-hat and the effective sample size of one quantity, given as chains × draws.

    Both are NaN if the quantity is constant.
    """
    n = series.shape[1] // 2
    if n < 2:  # too short to tell, so each chain counts as one draw
        return np.nan, float(len(series))
    if series.min() == series.max():
        return np.nan, np.nan
    halves = np.vstack([series[:, :n], series[:, -n:]]).astype(float)
    means = halves.mean(axis=1, keepdims=True)
    within = halves.var(axis=1, ddof=1).mean()
    if within == 0:
        return np.inf, float(len(halves))
    pooled = within * (n - 1) / n + means.var(ddof=1)
    size = fft.next_fast_len(2 * n, real=True)
    power = (np.abs(fft.rfft(halves - means, size)) ** 2).mean(axis=0)
    correlation = 1 - (within - fft.irfft(power, size)[:n] / (n - 1)) / pooled
    # Geyer's initial monotone sequence sums pairs of autocorrelations while they are positive,
    # and never lets them rise.
    pairs = correlation[: n - n % 2].reshape(-1, 2).sum(axis=1)
    time = 2 * np.minimum.accumulate(pairs).clip(min=0).sum() - 1
    return float(np.sqrt(pooled / within)), halves.size / max(time, 1.0)


def diagnose(draws: np.ndarray, atoms: tuple[str, ...], exact: np.ndarray | None) -> pd.DataFrame:
    """Return a row of diagnostics for each atom. `exact` holds true probabilities, if known."""
    rows = [convergence(draws[:, :, index]) for index in range(len(atoms))]
    table = pd.DataFrame(rows, columns=["r_hat", "effective_size"])
    table.insert(0, "atom", atoms)
    table["frequency"] = draws.mean(axis=(0, 1))
    table["exact"] = np.nan if exact is None else exact
    table["error"] = (table["frequency"] - table["exact"]).abs()
    return table


def mixing_problems(table: pd.DataFrame) -> list[str]:
    """Describe each convergence criterion that some atom fails."""
    checks = [
        (table["r_hat"] > MAX_R_HAT, f"R-hat is above {MAX_R_HAT}"),
        (
            table["effective_size"] < MIN_EFFECTIVE_SIZE,
            f"effective size is under {MIN_EFFECTIVE_SIZE}",
        ),
        (table["error"] > MAX_ERROR, f"the frequency is off by more than {MAX_ERROR}"),
    ]
    return [
        f"{what} for {failed.sum()} atom(s), such as {table['atom'][failed].iloc[0]}"
        for failed, what in checks
        if failed.any()
    ]

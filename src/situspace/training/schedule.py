"""The paper's adaptive learning rate warms up, and then alternates between plateaus and cycles.

The paper leaves out the details. Given the losses in the authors' logs, the constants and rules
here reproduce the learning rates in those logs.
"""

from dataclasses import dataclass, field

import numpy as np

RISING_SHARE = 0.3  # the share of the warm-up in which the rate rises, as in torch's OneCycleLR
DIVERGENCE = 1.5  # A loss above this multiple of the best loss ends the warm-up early.
EARLIEST_EXIT = 20  # Divergence cannot end the warm-up before this step.
REDUCTION = 0.7
MAX_REDUCTIONS = 3
STEADY_SPREAD = 1e-4  # The loss has stalled only if its recent standard deviation is below this.
CYCLE_RANGE = (0.85, 2.0)  # in multiples of the rate at which the cycles began
MAX_CYCLING_EPOCHS = 8
RETURN_FACTOR = 2.0  # The plateau after the cycles starts at this multiple of their last rate.


@dataclass
class Schedule:
    """A schedule sets the learning rate from the training losses so far.

    The warm-up rises to `peak` and falls again. On a plateau the rate is constant, and it is
    reduced when the loss stalls. After MAX_REDUCTIONS reductions, the next stall starts triangular
    cycles, which last until the loss improves or for MAX_CYCLING_EPOCHS epochs.
    """

    peak: float
    minimum: float
    warmup_steps: int
    steps_per_epoch: int
    patience: int
    phase: str = "warmup"
    position: int = 0  # steps into the warm-up or the cycles
    rate: float = 0.0  # the plateau's rate, or the rate at which the cycles began
    best: float = float("inf")
    bad_epochs: int = 0
    reductions: int = 0
    recent: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.minimum = min(self.minimum, self.peak)
        if self.phase == "warmup" and self.warmup_steps == 0:
            self._enter("plateau", self.peak)

    def rates(self, steps: int) -> np.ndarray:
        """Return the rates of the next steps. During the warm-up, ask for one step at a time."""
        at = self.position + np.arange(steps)
        if self.phase == "warmup":
            top = max(RISING_SHARE * self.warmup_steps - 1, 1)
            turn = np.interp(at, (0, top, max(self.warmup_steps - 1, top + 1)), (0, np.pi, 0))
            return self.minimum + (self.peak - self.minimum) * (1 - np.cos(turn)) / 2
        if self.phase == "cycles":  # triangular2, with an epoch up and an epoch down
            low = max(CYCLE_RANGE[0] * self.rate, self.minimum)
            high = CYCLE_RANGE[1] * self.rate
            cycle, part = np.divmod(at / self.steps_per_epoch, 2)
            return low + (high - low) * (1 - np.abs(part - 1)) / 2**cycle
        return np.full(steps, self.rate)

    def after_warmup_step(self, loss: float) -> None:
        self.position += 1
        self.best = min(self.best, loss)
        diverged = loss > DIVERGENCE * self.best and self.position >= EARLIEST_EXIT
        if diverged or self.position > self.warmup_steps:
            self._enter("plateau", self.peak)

    def after_epoch(self, loss: float) -> None:
        self.recent = [*self.recent, loss][-self.patience :]
        if self.phase == "warmup":
            return
        improved = loss < self.best
        self.best = min(self.best, loss)
        self.bad_epochs = 0 if improved else self.bad_epochs + 1
        if self.phase == "cycles":
            self.position += self.steps_per_epoch
            if improved or self.bad_epochs >= MAX_CYCLING_EPOCHS:
                self._enter("plateau", min(RETURN_FACTOR * float(self.rates(1)[0]), self.peak))
        elif self.bad_epochs >= self.patience and np.std(self.recent) < STEADY_SPREAD:
            if self.reductions == MAX_REDUCTIONS:
                self._enter("cycles", self.rate)
            else:
                self.rate = max(REDUCTION * self.rate, self.minimum)
                self.reductions += 1
                self.bad_epochs = 0

    def _enter(self, phase: str, rate: float) -> None:
        self.phase, self.rate = phase, rate
        self.position = self.bad_epochs = self.reductions = 0

"""A design is the set of probabilities that a space of chosen situations must keep.

Each is kept if the space has it to within 0.02, and to within a tenth of its value. The second
bound holds a surprisal to about 0.1 nats.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from situspace.io.files import read_metadata, read_table
from situspace.space.vectors import Space
from situspace.world.formulas import Formula, conjunction, evaluate
from situspace.world.model import World

TOLERANCE = 0.02
_RELATIVE_TOLERANCE = 0.1
_NEGLIGIBLE = 1e-7  # a fit leaves no more than this of a probability that should be 0


@dataclass(frozen=True)
class Distribution:
    """This class holds all of a world's situations with their probabilities, or else samples."""

    situations: np.ndarray  # situations × atoms
    weights: np.ndarray
    exact: bool

    @classmethod
    def of(
        cls, world: World, situations: pd.DataFrame, samples: pd.DataFrame, imported: bool
    ) -> "Distribution":
        """Take the enumerated situations if there are any.

        Samples that were `imported` stand for the world, whatever its soft constraints say.
        """
        if len(situations) and not imported:
            rows = situations[list(world.atoms)].to_numpy()
            return cls(rows, situations["probability"].to_numpy(), exact=True)
        weights = np.full(len(samples), 1 / len(samples))
        return cls(samples[list(world.atoms)].to_numpy(), weights, exact=False)


def read_distribution(world: World, situations: Path, samples: Path) -> Distribution:
    imported = read_metadata(samples)["method"] == "file"
    return Distribution.of(world, read_table(situations), read_table(samples), imported)


@dataclass(frozen=True)
class Target:
    """A target says that P(joint) / P(given) should be `value`. `joint` entails `given`."""

    joint: Formula
    given: Formula
    value: float
    tolerance: float
    prior: float  # P(given) in the world


def design_targets(
    world: World, distribution: Distribution, further: Iterable[tuple[Formula, Formula]] = ()
) -> list[Target]:
    """Return the stated probabilities, and those of `further` pairs of joint and given events."""
    wanted: list[tuple[Formula, Formula, float | None, float]] = []
    for statement in world.statements:
        (first, _), *others = statement.terms
        # The errors of a statement's terms may add up.
        tolerance = TOLERANCE / max(sum(abs(weight) for weight, _ in statement.terms), 1)
        stated = None if others or statement.side or not first else statement.value / first
        wanted += [
            (conjunction([statement.given, formula]), statement.given, stated, tolerance)
            for _, formula in statement.terms
        ]
    wanted += [(joint, given, None, TOLERANCE) for joint, given in further]
    columns, targets = world.columns(distribution.situations), []
    for joint, given, stated, tolerance in dict.fromkeys(wanted):
        both, prior = (float(distribution.weights @ evaluate(f, columns)) for f in (joint, given))
        # Samples may miss a rare event, which is no reason to keep it out of the space.
        if prior > _NEGLIGIBLE and (both or stated is not None or distribution.exact):
            value = both / prior if stated is None else stated
            relative = _RELATIVE_TOLERANCE * value if value > _NEGLIGIBLE else tolerance
            targets.append(Target(joint, given, value, min(tolerance, relative), prior))
    return targets


def statement_table(
    world: World, distribution: Distribution, spaces: Sequence[Space]
) -> pd.DataFrame:
    """Return a row for each statement and `space`, with its value in the world and there."""
    columns, rows = world.columns(distribution.situations), []
    for statement in sorted(world.statements, key=lambda statement: statement.number):
        *joint, (_, given) = statement.events
        in_world = statement.measured(columns, distribution.weights)
        for index, space in enumerate(spaces):
            total = sum(weight * space.vector(event).sum() for weight, event in joint)
            in_space = total / mass if (mass := space.vector(given).sum()) else np.nan
            rows.append(
                {"statement": statement.text, "asked": statement.value, "space": index}
                | {"in_world": in_world, "world_error": statement.error(in_world)}
                | {"in_space": in_space, "space_error": statement.error(in_space)}
            )
    return pd.DataFrame(rows).assign(exact=distribution.exact)


def statement_warnings(table: pd.DataFrame) -> Iterator[str]:
    """Warn of the statements that the samples or a space miss by more than the tolerance."""
    remedies = {
        "world": ("The samples miss", "Raise `sampling.steps`, or check `sampling.source`."),
        "space": ("The space misses", "Set `space: {kind: situations, units: auto}`."),
    }
    for where, (subject, remedy) in remedies.items():
        missed = table[~(table[f"{where}_error"] <= TOLERANCE + 1e-9)]
        if len(missed):
            worst = missed.sort_values(f"{where}_error").iloc[-1]
            value = worst[f"in_{where}"]
            found = "its condition is never true" if np.isnan(value) else f"it is {value:.3f}"
            yield (
                f"{subject} {missed['statement'].nunique()} of the stated probabilities by more "
                f"than {TOLERANCE}, such as {worst['statement']}, where {found}. {remedy}"
            )

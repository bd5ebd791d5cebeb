"""A world with its language, to put questions to."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from situspace.api.check import WorldCheck, check_world
from situspace.api.default_space import DefaultSpace
from situspace.errors import SituspaceError, suggestion
from situspace.language.competitors import Competitors
from situspace.language.load import load_language
from situspace.language.queries import Queries
from situspace.space.fidelity import CURE, is_lost, negation_warnings
from situspace.space.vectors import Space, belief, comprehension, inference
from situspace.world.files import WorldFiles, read_world_files
from situspace.world.formulas import Formula, evaluate, from_smtlib, negation, to_text
from situspace.world.solver import Solver

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)
KINDS = ("competitive", "situations")


@dataclass(frozen=True)
class Meaning:
    sentence: str
    event: str
    form: str
    consistent: bool
    probability: float
    exact: bool  # False if the probabilities come from samples
    competitors: list[str]
    atoms: pd.DataFrame  # atom, before, after: its probability, most raised first
    warnings: list[str] = field(default_factory=list)  # where the space misleads about it
    other_forms: list[str] = field(default_factory=list)  # if it is ambiguous; training uses `form`


@dataclass(frozen=True)
class Entailment:
    entails: bool
    premise_possible: bool
    compatible: bool  # both can be true together
    counter_example: list[str] | None  # the atoms that are true in it
    before: float  # P(conclusion), from the vectors
    after: float  # P(conclusion | premise)
    score: float  # the comprehension score of that change
    warnings: list[str] = field(default_factory=list)  # where the space misleads about them


class Microworld:
    """Made by `open_world`, or found as a run's `world`. A formula may also be a sentence."""

    def __init__(self, files: WorldFiles, space: Space | str | None = None) -> None:
        self._language, self._design = load_language(files)
        self._world, self._given_space = self._language.world, space
        self._solver = Solver(self._world)
        self._solver.require_consistent()
        self._said: set[str] = set()
        self._default_space, self._queries = (
            DefaultSpace(files, self._language),
            Queries(self._language),
        )

    @property
    def atoms(self) -> list[str]:
        return list(self._world.atoms)

    @property
    def sentences(self) -> list[str]:
        return list(self._language.readings)

    @cached_property
    def _space(self) -> Space:
        given = self._given_space
        return given if isinstance(given, Space) else Space(self._default_space.vectors(given))

    def _form(self, text: str) -> Formula:
        known = self._default_space.unambiguous_forms.get(text)
        return self._queries.form(text) if known is None else from_smtlib(known)

    def _warnings(self, forms: dict[str, Formula]) -> list[str]:
        doubts, self._queries.notes = self._queries.notes, []
        cure = CURE if not self._space.binary else "Raise `space.units`, or set `space.witnesses`."
        lost = [
            f"“{text}” can be true, but has no weight in any unit of the space. {cure}"
            for text, form in forms.items()
            if is_lost(self._space, form) and self._solver.satisfiable(form)
        ]
        return [*doubts, *negation_warnings([self._space], forms.values()), *lost]

    def _vectors(self, *texts: str) -> list[np.ndarray]:
        forms = {text: self._form(text) for text in texts}
        for warning in (own for own in self._warnings(forms) if own not in self._said):
            self._said.add(warning)
            log.warning("Warning: %s", warning)
        return [self._space.vector(forms[text]).copy() for text in texts]

    def check(self) -> WorldCheck:
        situations = None if self._default_space.pool is None else len(self._default_space.pool)
        return check_world(self._language, self._design, self._solver, situations)

    def meaning(self, sentence: str) -> Meaning:
        sentence, reading = self._language.interpret(sentence)
        consistent = self._solver.satisfiable(reading.formula)
        situations, weights = self._default_space.distribution
        true = weights * evaluate(reading.formula, self._world.columns(situations))
        after = true @ situations / true.sum() if true.any() else np.nan
        atoms = pd.DataFrame({"atom": self.atoms, "before": weights @ situations, "after": after})
        rivals = Competitors(self._language, self._design, self._solver)
        return Meaning(
            sentence,
            str(reading.event),
            to_text(reading.formula),
            consistent,
            float(true.sum()),
            self._default_space.pool is not None,
            rivals.of(reading) if consistent else [],
            atoms.iloc[np.argsort(atoms["before"] - after, kind="stable")].reset_index(drop=True),
            self._warnings({sentence: reading.formula}),
            [to_text(other.formula) for other in self._language.readings[sentence][1:]],
        )

    def entails(self, premise: str, conclusion: str) -> Entailment:
        a, b = self._form(premise), self._form(conclusion)
        example = self._solver.example(a, negation(b))
        state, vector = self._space.vector(a), self._space.vector(b)
        return Entailment(
            example is None,
            self._solver.satisfiable(a),
            self._solver.satisfiable(a, b),
            None if example is None else np.array(self.atoms)[example].tolist(),
            float(vector.mean()),
            float(belief(vector, state)),
            float(comprehension(vector, state)),
            self._warnings({premise: a, conclusion: b}),
        )

    def vector(self, formula: str) -> np.ndarray:
        """A value for each unit of the space."""
        return self._vectors(formula)[0]

    def probability(self, formula: str, given: str | None = None) -> float:
        """In the space: P(a) is the mean of a, and P(a | b) = Σ a·b / Σ b."""
        if given is None:
            return float(self.vector(formula).mean())
        a, b = self._vectors(formula, given)
        return float(belief(a, b)) if b.any() else np.nan

    def world_probability(self, formula: str, given: str | None = None) -> float | None:
        """Return the world's own probability, or None if the world is too large to enumerate."""
        if self._default_space.pool is None:
            return None
        situations, weights = self._default_space.distribution
        columns = self._world.columns(situations)
        if given is not None:
            weights = weights * evaluate(self._form(given), columns)
        true = weights * evaluate(self._form(formula), columns)
        return float(true.sum() / weights.sum()) if weights.any() else np.nan

    def inference(self, formula: str, given: str) -> float:
        """From −1, if `given` rules the formula out, to 1, if it entails it."""
        return float(inference(*self._vectors(formula, given)))

    def inferences(self, formulas: Sequence[str] = ()) -> pd.DataFrame:
        """The inference score of each column from each row. By default they are the atoms."""
        names = [formulas] if isinstance(formulas, str) else list(formulas)
        vectors = np.array(
            self._vectors(*names) if names else [*map(self._space.vector, self.atoms)]
        )
        scores = [inference(vectors, given) for given in vectors]
        return pd.DataFrame(
            scores, pd.Index(names or self.atoms, name="given"), names or self.atoms
        )

    def heat_map(self, formulas: Sequence[str] = ()) -> "Figure":
        from situspace.api.plots import plot_inferences  # matplotlib is slow to import

        return plot_inferences(self.inferences(formulas))


def open_world(world: str | Path = "frank2009", space: str | None = None) -> Microworld:
    """A world by its name under data/worlds/, or by its folder. `space` is a `space.kind`: by
    default `situations` for a language with negation, and else `competitive`."""
    if space not in (None, *KINDS):
        raise SituspaceError(f"unknown kind of space '{space}'{suggestion(str(space), KINDS)}")
    return Microworld(read_world_files(world), space)

"""This module answers questions about a world, its language and its vector space."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from situspace.api.cache import cached_table
from situspace.api.check import WorldCheck, check_world
from situspace.api.default_study import DefaultStudy
from situspace.errors import SituspaceError, suggestion
from situspace.language.competitors import Competitors
from situspace.language.load import load_language
from situspace.language.queries import Queries
from situspace.space.design import Distribution, statement_table, statement_warnings
from situspace.space.fidelity import CURE, is_lost, negation_warnings
from situspace.space.vectors import Space, belief, comprehension, inference
from situspace.world.files import WorldFiles, read_world_files
from situspace.world.fitting import fitted_world
from situspace.world.formulas import Formula, evaluate, from_smtlib, negation, to_smtlib, to_text
from situspace.world.limits import POOL_LIMIT
from situspace.world.pool import enumerate_pool, exact_distribution
from situspace.world.solver import Solver

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)
KINDS = ("situations", "competitive")


@dataclass(frozen=True)
class Meaning:
    """A `Meaning` describes what one sentence says about the world.

    `Microworld.meaning` returns it. Its probabilities are the world's, and not those of a space.

    Attributes:
        sentence: The sentence, as the language spells it.
        event: The event that the sentence describes, with the filler of each role.
        form: The sentence's logical form.
        consistent: Whether the sentence is true in any situation.
        probability: The probability that the sentence is true.
        exact: Whether the probabilities are exact. They are estimated from samples if the world has
            too many situations to enumerate.
        competitors: The sentence's competitors, which are atoms that could be true, but not
            together with the sentence.
        atoms: A table with each `atom`, its probability `before` the sentence is heard, and its
            probability `after`. The atom whose probability rises most comes first.
        warnings: Messages about any way in which the space misrepresents the sentence.
        other_forms: The further logical forms of an ambiguous sentence. Training uses `form`.

    Example:
        >>> meaning = world.meaning("ann cooks")
        >>> meaning.event
        'act(agent=ann, action=cooking)'
        >>> meaning.atoms.head(2).round(2)
                         atom  before  after
        0   does(ann,cooking)    0.12    1.0
        1  is_in(ann,kitchen)    0.34    1.0
    """

    sentence: str
    event: str
    form: str
    consistent: bool
    probability: float
    exact: bool
    competitors: list[str]
    atoms: pd.DataFrame
    warnings: list[str] = field(default_factory=list)
    other_forms: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Entailment:
    """An `Entailment` says whether a premise entails a conclusion, in logic and in the vectors.

    `Microworld.entails` returns it. The first four attributes come from the theorem prover Z3, and
    are exact. `before`, `after` and `score` come from the space, which approximates the world.

    Attributes:
        entails: Whether the conclusion is true in every situation in which the premise is true.
        premise_possible: Whether the premise can be true. If it cannot, it entails everything.
        compatible: Whether the premise and the conclusion can be true together.
        counter_example: The atoms that are true in one situation in which the premise is true and
            the conclusion is false, or None if there is no such situation.
        before: P(conclusion), according to the vectors.
        after: P(conclusion | premise), according to the vectors.
        score: The comprehension score of the change from `before` to `after`. It is 1 if the
            conclusion becomes certain, −1 if it is ruled out, and 0 if nothing changes.
        warnings: Messages about any way in which the space misrepresents the two sentences.

    Example:
        >>> result = world.entails("ann is indoors", "ann is in the kitchen")
        >>> result.entails, result.compatible
        (False, True)
        >>> "is_in(ann,library)" in result.counter_example
        True
    """

    entails: bool
    premise_possible: bool
    compatible: bool
    counter_example: list[str] | None
    before: float
    after: float
    score: float
    warnings: list[str] = field(default_factory=list)


class Microworld:
    """A `Microworld` is a world together with its language and a vector space for its meanings.

    `open_world` makes one, and every `Run` has one as its `world`. Wherever a method takes a
    formula, such as "does(ann,cooking) | does(bob,cooking)", it also takes a sentence of the
    language, such as "ann cooks", or a formula in SMT-LIB, as `Study.sentences` returns them.

    Example:
        The other examples use this small world, in which three people do things in four rooms.

        >>> world = situspace.open_world("template")
        >>> len(world.atoms), len(world.sentences)
        (24, 550)
    """

    def __init__(
        self,
        files: WorldFiles,
        vectors: Callable[[], pd.DataFrame],
        samples: Callable[[], pd.DataFrame],
        each_reading: bool = False,
    ) -> None:
        self._language, self._design = load_language(files, each_reading)
        self._world = self._language.world
        self._make_vectors, self._make_samples = vectors, samples
        self._solver = Solver(self._world)
        self._solver.require_consistent()
        self._logged_warnings: set[str] = set()
        self._queries = Queries(self._language)

    @property
    def atoms(self) -> list[str]:
        """Return the world's atoms, which are its basic propositions.

        Returns:
            The name of each atom, as it is written in a formula.

        Example:
            >>> world.atoms[:2]
            ['does(ann,reading)', 'does(ann,singing)']
        """
        return list(self._world.atoms)

    @property
    def sentences(self) -> list[str]:
        """Return every sentence that the grammar generates.

        Returns:
            The sentences, including those that can never be true.

        Example:
            >>> world.sentences[:3]
            ['ann cooks', 'ann cooks in the garden', 'ann cooks in the kitchen']
        """
        return list(self._language.readings)

    @cached_property
    def _space(self) -> Space:
        return Space(self._make_vectors())

    @cached_property
    def _pool(self) -> np.ndarray | None:
        """Return every situation of the world, or None if there are too many to enumerate."""
        return enumerate_pool(self._world, POOL_LIMIT)

    @cached_property
    def _distribution(self) -> Distribution:
        if self._pool is None:
            return Distribution.of(self._world, pd.DataFrame(), self._make_samples(), False)
        weights = exact_distribution(fitted_world(self._world, self._pool), self._pool)
        return Distribution(self._pool, weights, exact=True)

    @cached_property
    def _known_forms(self) -> pd.Series:
        """Return the form of each unambiguous sentence, which spares generating the language."""
        language = self._language

        def make() -> pd.DataFrame:
            readings = language.readings.items()
            rows = [
                (text, to_smtlib(found[0].formula)) for text, found in readings if not found[1:]
            ]
            return pd.DataFrame(rows, columns=["sentence", "formula"])

        forms = cached_table("forms", language.files, language.each_reading, make)
        return forms.set_index("sentence")["formula"]

    def _form(self, text: str) -> Formula:
        known = self._known_forms.get(text)
        return self._queries.form(text) if known is None else from_smtlib(known)

    def _warnings(self, forms: dict[str, Formula]) -> list[str]:
        """Return the pending notes about the user's input, and where the space misleads."""
        notes = self._queries.notes
        self._queries.notes = []
        cure = "A study can raise `space.units`." if self._space.binary else CURE
        lost = [
            f"“{text}” can be true, but has no weight in any unit of the space. {cure}"
            for text, form in forms.items()
            if is_lost(self._space, form) and self._solver.satisfiable(form)
        ]
        return [*notes, *negation_warnings([self._space], forms.values()), *lost]

    def _vectors(self, *texts: str) -> list[np.ndarray]:
        """Return the vector of each formula or sentence, and log each new warning once."""
        forms = {text: self._form(text) for text in texts}
        for warning in self._warnings(forms):
            if warning not in self._logged_warnings:
                self._logged_warnings.add(warning)
                log.warning("Warning: %s", warning)
        return [self._space.vector(forms[text]).copy() for text in texts]

    def check(self) -> WorldCheck:
        """Count the world's atoms, situations and sentences, and look for mistakes in its files.

        Returns:
            A `WorldCheck` with the counts and the probable mistakes.

        Example:
            >>> check = world.check()
            >>> check.situations, check.never_true
            (4529, [])
        """
        situations = None if self._pool is None else len(self._pool)
        found = check_world(self._language, self._design, self._solver, situations)
        if not self._world.statements:
            return found
        table = statement_table(self._world, self._distribution, [self._space])
        stated = table[["statement", "asked", "in_world", "in_space"]]
        return replace(
            found, probabilities=stated, notes=[*found.notes, *statement_warnings(table)]
        )

    def meaning(self, sentence: str) -> Meaning:
        """Work out a sentence's logical form, its probability and what it makes more likely.

        Args:
            sentence: A whole sentence of the language.

        Returns:
            The sentence's `Meaning`.

        Raises:
            SituspaceError: The grammar does not generate the sentence.

        Example:
            >>> meaning = world.meaning("ann cooks")
            >>> meaning.form, round(meaning.probability, 3)
            ('does(ann,cooking)', 0.117)
            >>> meaning.competitors
            ['does(ann,reading)', 'does(ann,singing)', 'does(ann,resting)']
        """
        sentence, reading = self._language.interpret(sentence)
        consistent = self._solver.satisfiable(reading.formula)
        known = self._distribution
        situations, weights = known.situations, known.weights
        true = weights * evaluate(reading.formula, self._world.columns(situations))
        after = true @ situations / true.sum() if true.any() else np.nan
        atoms = pd.DataFrame({"atom": self.atoms, "before": weights @ situations, "after": after})
        competitors = Competitors(self._language, self._design, self._solver)
        return Meaning(
            sentence,
            str(reading.event),
            to_text(reading.formula),
            consistent,
            float(true.sum()),
            self._pool is not None,
            competitors.of(reading) if consistent else [],
            atoms.iloc[np.argsort(atoms["before"] - after, kind="stable")].reset_index(drop=True),
            self._warnings({sentence: reading.formula}),
            [to_text(other.formula) for other in self._language.readings[sentence][1:]],
        )

    def entails(self, premise: str, conclusion: str) -> Entailment:
        """Decide whether a premise entails a conclusion, and show whether the vectors agree.

        Args:
            premise: The sentence or formula that is taken to be true.
            conclusion: The sentence or formula that may follow from it.

        Returns:
            An `Entailment` with the logical verdict and the vectors' score.

        Raises:
            SituspaceError: An argument is neither a sentence of the language nor a valid formula.

        Example:
            In this world, cooking is possible only in the kitchen.

            >>> result = world.entails("ann cooks", "ann is in the kitchen")
            >>> result.entails, result.score
            (True, 1.0)
        """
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
        """Return the vector that represents a formula in the space.

        Args:
            formula: A formula or a sentence.

        Returns:
            An array with a value from 0 to 1 for each unit of the space. In a space of chosen
            situations, the value is 1 where the formula is true and 0 where it is false.

        Raises:
            SituspaceError: The text is neither a sentence of the language nor a valid formula.

        Example:
            >>> vector = world.vector("ann cooks")
            >>> vector.shape, sorted(set(vector.tolist()))
            ((150,), [0.0, 1.0])
        """
        return self._vectors(formula)[0]

    def probability(self, formula: str, given: str | None = None) -> float:
        """Return the probability of a formula according to the vectors.

        For vectors a and b, P(a) is the mean of a, and P(a | b) = Σ a·b / Σ b. These values
        approximate those of `world_probability`.

        Args:
            formula: A formula or a sentence.
            given: A formula or a sentence on which to condition the probability.

        Returns:
            The probability, or NaN if the vector of `given` is 0 in every unit.

        Raises:
            SituspaceError: An argument is neither a sentence of the language nor a valid formula.

        Example:
            >>> world.probability("ann is in the kitchen", given="ann cooks")
            1.0
        """
        if given is None:
            return float(self.vector(formula).mean())
        a, b = self._vectors(formula, given)
        return float(belief(a, b)) if b.any() else np.nan

    def world_probability(self, formula: str, given: str | None = None) -> float | None:
        """Return the exact probability of a formula in the world, without using the vectors.

        Args:
            formula: A formula or a sentence.
            given: A formula or a sentence on which to condition the probability.

        Returns:
            The probability. It is NaN if `given` can never be true, and None if the world has too
            many situations to enumerate.

        Raises:
            SituspaceError: An argument is neither a sentence of the language nor a valid formula.

        Example:
            >>> round(world.world_probability("ann cooks"), 3)
            0.117
            >>> round(world.world_probability("ann cooks", given="is_in(ann,kitchen)"), 3)
            0.35
        """
        if self._pool is None:
            return None
        known = self._distribution
        situations, weights = known.situations, known.weights
        columns = self._world.columns(situations)
        if given is not None:
            weights = weights * evaluate(self._form(given), columns)
        true = weights * evaluate(self._form(formula), columns)
        return float(true.sum() / weights.sum()) if weights.any() else np.nan

    def inference(self, formula: str, given: str) -> float:
        """Return the inference score, which says how far one formula changes belief in another.

        The score is P(formula | given) − P(formula) in the vectors, divided by the largest change
        that is possible in that direction.

        Args:
            formula: The formula or sentence that may be inferred.
            given: The formula or sentence that is taken to be true.

        Returns:
            A score that is 1 if `given` entails the formula, −1 if it rules the formula out, and 0
            if it changes nothing. It is NaN if either vector is 0 in every unit.

        Raises:
            SituspaceError: An argument is neither a sentence of the language nor a valid formula.

        Example:
            >>> world.inference("ann sings", given="ann cooks")
            -1.0
        """
        return float(inference(*self._vectors(formula, given)))

    def inferences(self, formulas: Sequence[str] = ()) -> pd.DataFrame:
        """Return the inference score between every two of some formulas.

        Args:
            formulas: Formulas or sentences. By default, all the world's atoms are used.

        Returns:
            A square table. Each cell holds the `inference` score of its column's formula, given its
            row's.

        Raises:
            SituspaceError: A text is neither a sentence of the language nor a valid formula.

        Example:
            >>> world.inferences(["ann cooks", "ann sings"])
                       ann cooks  ann sings
            given
            ann cooks        1.0       -1.0
            ann sings       -1.0        1.0
        """
        names = [formulas] if isinstance(formulas, str) else list(formulas)
        vectors = np.array(
            self._vectors(*names) if names else [*map(self._space.vector, self.atoms)]
        )
        scores = [inference(vectors, given) for given in vectors]
        return pd.DataFrame(
            scores, pd.Index(names or self.atoms, name="given"), names or self.atoms
        )

    def heat_map(self, formulas: Sequence[str] = ()) -> "Figure":
        """Plot the table of `inferences` as a heat map.

        Args:
            formulas: Formulas or sentences. By default, all the world's atoms are used.

        Returns:
            A matplotlib figure in which positive scores are blue and negative ones are red. Call
            its `savefig` to save it.

        Raises:
            SituspaceError: A text is neither a sentence of the language nor a valid formula.

        Example:
            >>> panel = world.heat_map(["ann cooks", "ann sings"]).axes[0]
            >>> panel.get_ylabel(), panel.get_xlabel()
            ('given', 'inferred')
        """
        from situspace.api.plots import plot_inferences  # matplotlib is slow to import

        return plot_inferences(self.inferences(formulas))


def open_world(world: str | Path = "frank2009", space: str | None = None) -> Microworld:
    """Open a world and its language, so that you can ask what sentences and formulas mean.

    No study needs to have been run. The vectors are those of the first space of a study that sets
    only `world`. They are made when they are first needed, and are then cached.

    Args:
        world: The name of a world under data/worlds/, or the path of its folder.
        space: The kind of vector space, as in the setting `space.kind`. With "situations", the
            default, each unit is one real situation, so vectors are binary. With "competitive",
            each unit blends many situations, so vectors are fuzzy.

    Returns:
        The `Microworld`.

    Raises:
        SituspaceError: The world or the kind of space is unknown, the world's files have a mistake,
            or its hard constraints contradict each other.

    Example:
        >>> situspace.open_world("template").meaning("robert sings").form
        'does(bob,singing)'
    """
    if space not in (None, *KINDS):
        raise SituspaceError(f"unknown kind of space '{space}'{suggestion(str(space), KINDS)}")
    files = read_world_files(world)
    study = DefaultStudy(files, space)
    return Microworld(files, study.vectors, study.samples)

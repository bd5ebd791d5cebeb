"""This module finds all entailments among many formulas without asking Z3 about each pair.

A formula is a disjunction of cases, and a case is a conjunction of conditions. A formula entails
whatever all of its cases entail. A case can entail only the few formulas that are true in every
situation found for it so far. Z3 either proves those entailments or finds a counter-example, which
rules out more of them. Each formula thus needs only a few queries.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from situspace.world.formulas import Compound, Formula, threshold
from situspace.world.model import World
from situspace.world.solver import Solver

_CONCLUSIONS_PER_QUERY = 8  # the most conclusions that one query to Z3 tests
_DUAL = {"and": "or", "or": "and"}


def entailments(world: World, formulas: Sequence[Formula]) -> Iterator[np.ndarray]:
    """Yield, for each formula in turn, the sorted positions of all formulas that it entails."""
    search = _Search(world, formulas)
    search.decide()
    for cases in search.cases_of:
        if possible := [case.entailed for case in cases if case.entailed is not None]:
            positions, counts = np.unique(np.concatenate(possible), return_counts=True)
            yield positions[counts == len(possible)]
        else:
            yield np.arange(len(formulas))


@dataclass(eq=False, slots=True)
class _Case:
    """A case is a node of a trie, and the path from the root lists its conditions."""

    conditions: tuple[int, ...] = ()
    longer: dict[int, "_Case"] = field(default_factory=dict)
    formulas: list[int] = field(default_factory=list)  # the formulas that have this case
    entailed: np.ndarray | None = None  # formulas not yet refuted; None until it has a situation
    implied: set[int] = field(default_factory=set)  # conditions not yet refuted
    settled: bool = False

    def within(self, conditions: set[int]) -> list["_Case"]:
        """Return the cases below this node whose conditions are a subset of the given ones."""
        reached = [self]
        for case in reached:
            reached += [case.longer[condition] for condition in case.longer.keys() & conditions]
        return [case for case in reached if case.formulas]


class _Search:
    """The search refutes candidate entailments with situations, and proves those that remain."""

    def __init__(self, world: World, formulas: Sequence[Formula]) -> None:
        self._world = world
        self._formulas = formulas
        # A situation with fewer true atoms refutes more entailments.
        self._solver = Solver(world, prefer_false=True)
        self._root = _Case()
        self._numbers = dict[Formula, int]()
        self.cases_of = [[self._case(part) for part in _parts(f, "or")] for f in formulas]
        for position, cases in enumerate(self.cases_of):
            for case in cases:
                case.formulas.append(position)
        self._conditions = list(self._numbers)

    def _case(self, formula: Formula) -> _Case:
        """Return the trie's node for a conjunction, and add the node if it is new."""
        numbers = {self._numbers.setdefault(c, len(self._numbers)) for c in _parts(formula, "and")}
        case = self._root
        for number in sorted(numbers):
            if number not in case.longer:
                case.longer[number] = _Case((*case.conditions, number))
            case = case.longer[number]
        return case

    def decide(self) -> None:
        """Work out which formulas each case entails."""
        cases = list(dict.fromkeys(case for disjuncts in self.cases_of for case in disjuncts))
        cases.sort(key=lambda case: len(case.conditions))
        # A situation for a long case also satisfies its subsets, so examples go from long to
        # short. What a subset entails also follows from the long case, so proofs go the other way.
        for case in reversed(cases):
            if case.entailed is None:
                self._learn(self._solver.example(*self._premises(case)))
        for case in cases:
            self._settle(case)

    def _premises(self, case: _Case) -> list[Formula]:
        return [self._conditions[number] for number in case.conditions]

    def _settle(self, case: _Case) -> None:
        """Prove or refute each formula that the case may still entail."""
        if case.entailed is None:  # the case is unsatisfiable
            return
        # Single conditions are cheap to prove, and most formulas follow from them.
        while self._refute(case, [self._conditions[n] for n in case.implied - {*case.conditions}]):
            pass
        proved = set[int]()
        for weaker in self._root.within(case.implied):
            known = weaker.entailed if weaker.settled else None
            proved.update(weaker.formulas if known is None else known.tolist())
        while unproved := [n for n in case.entailed.tolist() if n not in proved]:
            # Long formulas are costly, and a short one's counter-example often refutes them too.
            asked = sorted(unproved, key=lambda n: len(self.cases_of[n]))[:_CONCLUSIONS_PER_QUERY]
            if not self._refute(case, [self._formulas[n] for n in asked]):
                proved.update(asked)
        case.settled = True

    def _refute(self, case: _Case, conclusions: list[Formula]) -> bool:
        """Look for a counter-example to the conclusions, and tell whether there is one."""
        situation = self._solver.counter_example(self._premises(case), conclusions)
        self._learn(situation)
        return situation is not None

    def _learn(self, situation: np.ndarray | None) -> None:
        """Record that no case true in the situation entails a formula that is false in it."""
        if situation is None:
            return
        atoms = {self._world.atoms[index] for index in np.flatnonzero(situation).tolist()}
        met = {n for n, condition in enumerate(self._conditions) if _holds(condition, atoms)}
        cases = self._root.within(met)
        true = np.zeros(len(self._formulas), bool)
        true[[position for case in cases for position in case.formulas]] = True
        positions = np.flatnonzero(true)
        for case in cases:
            if not case.settled:
                known = case.entailed
                case.implied = met if known is None else case.implied & met
                case.entailed = positions if known is None else known[true[known]]


def _parts(formula: Formula, operator: str) -> Iterator[Formula]:
    """Yield the operands that the operator joins, once negations are moved inwards."""
    match formula:
        case Compound("not", (Compound("not", (inner,)),)):
            yield from _parts(inner, operator)
        case Compound("not", (Compound(other, parts),)) if other == _DUAL[operator]:
            for part in parts:
                yield from _parts(Compound("not", (part,)), operator)
        case Compound(connective, parts) if connective == operator:
            for part in parts:
                yield from _parts(part, operator)
        case _:
            yield formula


def _holds(formula: Formula, atoms: set[str]) -> bool:
    if isinstance(formula, str):
        return formula in atoms
    if formula.operator == "not":
        return not _holds(formula.parts[0], atoms)
    count = sum(_holds(part, atoms) for part in formula.parts)
    return count % 2 == 1 if formula.operator == "xor" else count >= threshold(formula)

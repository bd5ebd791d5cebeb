"""Which of many formulas entail which, with a few questions to Z3 for each and none for a pair.

A formula is a disjunction of cases, and a case a conjunction of conditions. The formula entails
what each of its cases does. A case can entail only what is true in every situation found for it,
which is little, and Z3 either proves that or finds one more situation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from situspace.world.formulas import Compound, Formula, threshold
from situspace.world.model import World
from situspace.world.solver import Solver

_AT_ONCE = 8  # conclusions in one question
_DUAL = {"and": "or", "or": "and"}


def entailments(world: World, formulas: Sequence[Formula]) -> Iterator[np.ndarray]:
    """For each formula in turn, the sorted positions of all those that it entails."""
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
    """A node of a trie, whose path spells the conditions."""

    conditions: tuple[int, ...] = ()
    longer: dict[int, "_Case"] = field(default_factory=dict)
    formulas: list[int] = field(default_factory=list)  # those of which it is a case
    entailed: np.ndarray | None = None  # not yet refuted; None until a situation is found
    implied: set[int] = field(default_factory=set)  # likewise, the conditions
    settled: bool = False

    def within(self, conditions: set[int]) -> list["_Case"]:
        """The cases below this node that ask for no more than these conditions."""
        found = [self]
        for case in found:
            found += [case.longer[condition] for condition in case.longer.keys() & conditions]
        return [case for case in found if case.formulas]


class _Search:
    def __init__(self, world: World, formulas: Sequence[Formula]) -> None:
        self._world, self._formulas = world, formulas
        self._solver = Solver(world, sparing=True)  # the fewer atoms are true, the more is refuted
        self._root, self._numbers = _Case(), dict[Formula, int]()
        self.cases_of = [[self._case(part) for part in _parts(f, "or")] for f in formulas]
        for position, cases in enumerate(self.cases_of):
            for case in cases:
                case.formulas.append(position)
        self._conditions = list(self._numbers)

    def _case(self, formula: Formula) -> _Case:
        numbers = {self._numbers.setdefault(c, len(self._numbers)) for c in _parts(formula, "and")}
        case = self._root
        for number in sorted(numbers):
            if number not in case.longer:
                case.longer[number] = _Case((*case.conditions, number))
            case = case.longer[number]
        return case

    def decide(self) -> None:
        cases = list(dict.fromkeys(case for own in self.cases_of for case in own))
        cases.sort(key=lambda case: len(case.conditions))
        # A longer case's situation serves the shorter ones too, and their proofs serve it.
        for case in reversed(cases):
            if case.entailed is None:
                self._learn(self._solver.example(*self._premises(case)))
        for case in cases:
            self._settle(case)

    def _premises(self, case: _Case) -> list[Formula]:
        return [self._conditions[number] for number in case.conditions]

    def _settle(self, case: _Case) -> None:
        if case.entailed is None:  # it can never hold
            return
        # Single conditions are cheap to prove, and most formulas follow from them.
        while self._refute(case, [self._conditions[n] for n in case.implied - {*case.conditions}]):
            pass
        proved = set[int]()
        for weaker in self._root.within(case.implied):
            known = weaker.entailed if weaker.settled else None
            proved.update(weaker.formulas if known is None else known.tolist())
        while doubtful := [n for n in case.entailed.tolist() if n not in proved]:
            # Long formulas are dear to ask about, and often fall with a short one.
            asked = sorted(doubtful, key=lambda n: len(self.cases_of[n]))[:_AT_ONCE]
            if not self._refute(case, [self._formulas[n] for n in asked]):
                proved.update(asked)
        case.settled = True

    def _refute(self, case: _Case, conclusions: list[Formula]) -> bool:
        situation = self._solver.counter_example(self._premises(case), conclusions)
        self._learn(situation)
        return situation is not None

    def _learn(self, situation: np.ndarray | None) -> None:
        """No case that holds in the situation entails a formula that is false in it."""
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
    """What the operator joins, once negations are moved inwards."""
    match formula:
        case Compound("not", (Compound("not", (inner,)),)):
            yield from _parts(inner, operator)
        case Compound("not", (Compound(other, parts),)) if other == _DUAL[operator]:
            for part in parts:
                yield from _parts(Compound("not", (part,)), operator)
        case Compound(own, parts) if own == operator:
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

"""Z3's answers about formulas, given a world's hard constraints."""

import numpy as np
import z3

from situspace.errors import SituspaceError
from situspace.world.formulas import Formula, conjunction, negation
from situspace.world.model import World


class Solver:
    def __init__(self, world: World) -> None:
        self._world = world
        # Its own context, so that answers do not depend on what else the process has asked.
        self._context = z3.Context()
        self._terms: dict[Formula, z3.BoolRef] = {}
        self._answers: dict[tuple[Formula, ...], bool] = {}
        self._solver = z3.SolverFor("QF_FD", ctx=self._context)
        self._solver.add([self.term(clause) for clause in world.clauses])

    def term(self, formula: Formula) -> z3.BoolRef:
        if formula not in self._terms:
            self._terms[formula] = self._translate(formula)
        return self._terms[formula]

    def _translate(self, formula: Formula) -> z3.BoolRef:
        if isinstance(formula, str):
            return z3.Bool(formula, self._context)
        parts = [self.term(part) for part in formula.parts]
        if formula.operator == "not":
            return z3.Not(parts[0])
        if formula.operator == "at-least":
            return z3.AtLeast(*parts, formula.least)
        return (z3.And if formula.operator == "and" else z3.Or)(*parts, self._context)

    def satisfiable(self, *formulas: Formula) -> bool:
        if formulas not in self._answers:
            self._answers[formulas] = self._check(formulas, read_model=False) is not None
        return self._answers[formulas]

    def entails(self, premise: Formula, conclusion: Formula) -> bool:
        return not self.satisfiable(premise, negation(conclusion))

    def example(self, *formulas: Formula) -> np.ndarray | None:
        """A situation in which all the formulas hold, if there is one."""
        return self._check(formulas, read_model=True)

    def _check(self, formulas: tuple[Formula, ...], read_model: bool) -> np.ndarray | None:
        self._solver.push()
        try:
            self._solver.add([self.term(formula) for formula in formulas])
            verdict = self._solver.check()
            if verdict == z3.unknown:
                raise SituspaceError(f"Z3 gave no answer: {self._solver.reason_unknown()}")
            if verdict == z3.unsat:
                return None
            if not read_model:
                return np.empty(0, bool)
            model = self._solver.model()
            return np.array([z3.is_true(model[self.term(atom)]) for atom in self._world.atoms])
        finally:
            self._solver.pop()

    def random_situation(self, rng: np.random.Generator) -> np.ndarray:
        """A valid situation, from coin flips wherever the constraints leave a choice."""
        chosen: list[z3.BoolRef] = []
        situation = np.zeros(len(self._world.atoms), bool)
        for index in rng.permutation(len(situation)):
            atom = self.term(self._world.atoms[index])
            value = bool(rng.integers(2))
            if self._solver.check([*chosen, atom if value else z3.Not(atom)]) != z3.sat:
                value = not value
            chosen.append(atom if value else z3.Not(atom))
            situation[index] = value
        return situation

    def contradiction(self) -> list[str]:
        """A minimal set of named constraints that no situation meets; empty if there is none."""
        if self.satisfiable():
            return []
        terms = {name: self.term(conjunction(ground)) for name, ground in self._world.hard.items()}
        core = list(terms)
        for name in terms:
            solver = z3.Solver(ctx=self._context)
            solver.add([terms[other] for other in core if other != name])
            if solver.check() == z3.unsat:
                core.remove(name)
        return core

    def require_consistent(self) -> None:
        if core := self.contradiction():
            places = "\n".join(f"- {self._world.document.place('hard', name)}" for name in core)
            raise SituspaceError(
                f"No situation meets these hard constraints together; change one of them:\n{places}"
            )

"""Z3 decides satisfiability and entailment relative to a world's hard constraints."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import z3

from situspace.errors import SituspaceError
from situspace.world.formulas import Formula, conjunction, join_in_halves, negation
from situspace.world.model import World


class UndecidedError(SituspaceError):
    """Z3 gave up on a query."""


class Solver:
    """A solver answers queries about formulas under one world's hard constraints.

    With `prefer_false`, its examples make atoms false wherever that is easy to do. With
    `most_steps`, it gives up after that much work on one query, however fast the machine is.
    """

    def __init__(self, world: World, prefer_false: bool = False, most_steps: int = 0) -> None:
        self._world = world
        # A separate context keeps the answers independent of the process's other queries.
        self._context = z3.Context()
        self._terms: dict[Formula, z3.BoolRef] = {}
        self._answers: dict[tuple[Formula, ...], bool] = {}
        self._solver = z3.SolverFor("QF_FD", ctx=self._context)
        if prefer_false:
            self._solver.set("phase", "always_false")
        self.assume(world.clauses)
        if most_steps:
            self.satisfiable()  # Reading the constraints is not charged to the first query.
            self._solver.set("rlimit", most_steps)

    def assume(self, clauses: list[Formula]) -> None:
        """Add hard constraints, which hold for all further queries."""
        self._solver.add([self.term(clause) for clause in clauses])
        self._answers.clear()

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
        if formula.operator == "xor":
            return join_in_halves(z3.Xor, parts)
        if formula.operator == "at-least":
            return z3.AtLeast(*parts, formula.least)
        return self._join(formula.operator, parts)

    def _join(self, operator: str, parts: list[z3.BoolRef]) -> z3.BoolRef:
        # `z3.And` and `z3.Or` check every part's sort, which costs more than solving.
        make = z3.Z3_mk_and if operator == "and" else z3.Z3_mk_or
        terms = (z3.Ast * len(parts))(*(part.as_ast() for part in parts))
        return z3.BoolRef(make(self._context.ref(), len(parts), terms), self._context)

    def satisfiable(self, *formulas: Formula) -> bool:
        if formulas not in self._answers:
            situation = self._check(map(self.term, formulas), read_model=False)
            self._answers[formulas] = situation is not None
        return self._answers[formulas]

    def entails(self, premise: Formula, conclusion: Formula) -> bool:
        return not self.satisfiable(premise, negation(conclusion))

    def equivalent(self, first: Formula, second: Formula) -> bool:
        return first == second or (self.entails(first, second) and self.entails(second, first))

    def example(self, *formulas: Formula) -> np.ndarray | None:
        """Return a situation in which all the formulas hold, or None if there is none."""
        return self._check(map(self.term, formulas), read_model=True)

    def counter_example(
        self, premises: list[Formula], conclusions: list[Formula]
    ) -> np.ndarray | None:
        """Return a situation in which the premises hold and some conclusion fails, or None."""
        if not conclusions:
            return None
        # This bypasses `term`, whose cache would keep every group of conclusions for ever.
        every = self._join("and", list(map(self.term, conclusions)))
        return self._check([*map(self.term, premises), z3.Not(every)], read_model=True)

    def _check(self, terms: Iterable[z3.BoolRef], read_model: bool) -> np.ndarray | None:
        """Return a situation that satisfies the terms, or None if they are unsatisfiable.

        Without `read_model`, an empty array stands for the situation.
        """
        self._solver.push()
        try:
            for term in terms:
                z3.Z3_solver_assert(self._context.ref(), self._solver.solver, term.as_ast())
            verdict = self._solver.check()
            if verdict == z3.unknown:
                raise UndecidedError(f"Z3 gave no answer: {self._solver.reason_unknown()}")
            if verdict == z3.unsat:
                return None
            if not read_model:
                return np.empty(0, bool)
            return self._situation(self._solver.model())
        finally:
            self._solver.pop()

    @cached_property
    def _declarations(self) -> list[z3.FuncDeclRef]:
        return [self.term(atom).decl() for atom in self._world.atoms]

    def _situation(self, model: z3.ModelRef) -> np.ndarray:
        # This uses Z3's C interface, since a Python object for each value costs more than solving.
        context = self._context.ref()
        true = z3.BoolVal(True, self._context)
        values = (
            z3.Z3_model_get_const_interp(context, model.model, declaration.ast)
            for declaration in self._declarations
        )
        return np.array([value.value == true.ast.value for value in values])

    def random_situation(self, rng: np.random.Generator) -> np.ndarray:
        """Return a valid situation, flipping a coin wherever the constraints leave a choice."""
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

    def granting(self, wishes: list[Formula]) -> np.ndarray:
        """Return a valid situation in which each wish holds, unless earlier ones rule it out."""
        self._solver.push()
        for wish in map(self.term, wishes):
            if self._check([wish], read_model=False) is not None:
                self._solver.add(wish)
        situation = self.example()
        self._solver.pop()
        assert situation is not None, "the hard constraints are consistent"
        return situation

    def contradiction(self) -> list[str]:
        """Return a minimal unsatisfiable set of named constraints, or [] if there is none."""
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

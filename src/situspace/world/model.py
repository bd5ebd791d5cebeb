"""A world: its signature, with its hard and soft constraints grounded."""

from dataclasses import dataclass

import numpy as np

from situspace.documents import Document
from situspace.errors import raise_all
from situspace.limits import MAX_GROUND_CLAUSES
from situspace.world.files import WorldFiles
from situspace.world.formulas import FALSE, TRUE, Formula, evaluate, to_smtlib
from situspace.world.grounding import FormulaError, Grounder, parse_formula
from situspace.world.signature import Signature, WorldFile, build_signature


@dataclass(frozen=True)
class World:
    signature: Signature
    hard: dict[str, list[Formula]]  # the ground clauses of each named constraint
    soft: list[tuple[Formula, float]]
    file: WorldFile
    document: Document

    @property
    def atoms(self) -> tuple[str, ...]:
        return self.signature.atoms

    @property
    def clauses(self) -> list[Formula]:
        return list(dict.fromkeys(clause for ground in self.hard.values() for clause in ground))

    def columns(self, situations: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.atoms, np.ascontiguousarray(situations.T), strict=True))

    def log_weights(self, situations: np.ndarray) -> np.ndarray:
        """For each row, the sum of ln(factor) over the soft constraints that it meets."""
        columns, total = self.columns(situations), np.zeros(len(situations))
        for condition, factor in self.soft:
            total += np.log(factor) * evaluate(condition, columns)
        return total

    def to_smtlib(self) -> str:
        lines = ["; situspace format_version 1"]
        lines += [f"(declare-const {to_smtlib(atom)} Bool)" for atom in self.atoms]
        for name, clauses in self.hard.items():
            lines += [f"; {' '.join(name.split())}", *(f"(assert {to_smtlib(c)})" for c in clauses)]
        return "\n".join(lines) + "\n"


def build_world(files: WorldFiles) -> World:
    document = files.document("world.yaml")
    file = document.validate(WorldFile)
    signature = build_signature(file, document)
    grounder, faults, total = Grounder(signature), [], 0

    def ground(text: str, *key: str) -> list[Formula]:
        nonlocal total
        if total > MAX_GROUND_CLAUSES:
            return []
        try:
            instances = grounder.instances(parse_formula(text))
            total += len(instances)
            if total > MAX_GROUND_CLAUSES:
                raise FormulaError(f"more than the limit of {MAX_GROUND_CLAUSES:,} ground clauses")
        except FormulaError as error:
            faults.append(f"{document.place(*key)}: {error}")
            return []
        return instances

    hard = {
        name: [clause for clause in dict.fromkeys(ground(text, "hard", name)) if clause != TRUE]
        for name, text in file.hard.items()
        if text is not None  # how a world drops a constraint of the one it extends
    }
    soft = [
        (condition, factor)
        for text, factor in file.soft.items()
        for condition in ground(text, "soft", text)
        if condition not in (TRUE, FALSE)
    ]
    raise_all(faults)
    return World(signature, hard, soft, file, document)

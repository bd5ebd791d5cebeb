"""A world: its signature, with its hard and soft constraints grounded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import z3

from situspace.errors import raise_all, suggestion
from situspace.io.documents import Document, parse_yaml
from situspace.world.files import WorldFiles
from situspace.world.formulas import FALSE, TRUE, Formula, evaluate, to_smtlib
from situspace.world.grounding import Grounder
from situspace.world.limits import MAX_GROUND_CLAUSES
from situspace.world.notation import FormulaError, parse_formula
from situspace.world.signature import Signature, WorldFile, build_signature


@dataclass(frozen=True)
class World:
    signature: Signature
    hard: dict[str, list[Formula]]  # the ground clauses of each named constraint
    soft: list[tuple[Formula, float]]
    file: WorldFile
    document: Document
    notes: list[str] = field(default_factory=list)  # what may not be read as its writer meant

    @property
    def atoms(self) -> tuple[str, ...]:
        return self.signature.atoms

    @cached_property
    def clauses(self) -> list[Formula]:
        """Return the ground hard constraints, sorted so that their order in the file is moot."""
        return sorted({clause for ground in self.hard.values() for clause in ground}, key=to_smtlib)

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
        text = "\n".join(lines) + "\n"
        for atom in _built_into_z3(atom for atom in self.atoms if "(" not in atom):
            text = text.replace(to_smtlib(atom), to_smtlib(f"{atom}()"))
        return text


def _built_into_z3(names: Iterable[str]) -> Iterator[str]:
    """Bars do not make a name such as `distinct` one's own."""
    context = z3.Context()
    for name in names:
        text = f"(declare-const |{name}| Bool) (assert |{name}|)"
        try:
            own = z3.parse_smt2_string(text, ctx=context)[0].decl().kind() == z3.Z3_OP_UNINTERPRETED
        except z3.Z3Exception:
            own, context = False, z3.Context()  # a context repeats its error ever after
        if not own:
            yield name


def _idle_drops(files: WorldFiles) -> list[str]:
    """Empty hard constraints that drop none of an extended world: a formula may have been lost."""
    notes, inherited = [], set[str]()
    for layer in files.layers["world.yaml"]:
        document = parse_yaml(*layer)
        hard = document.data.get("hard")
        for name, text in hard.items() if isinstance(hard, dict) else ():
            if text is None and name not in inherited:
                notes.append(
                    f"{document.place('hard', name)}: no formula is given, and no extended world "
                    f"has a constraint of this name to drop{suggestion(name, sorted(inherited))}"
                )
        inherited.update(hard if isinstance(hard, dict) else ())
    return notes


def build_world(files: WorldFiles) -> World:
    document = files.document("world.yaml")
    file = document.validate(WorldFile)
    signature = build_signature(file, document)
    grounder, faults, total = Grounder(signature, classical=True), [], 0
    notes = document.notes + (_idle_drops(files) if None in file.hard.values() else [])

    def ground(text: str, *key: str) -> list[Formula]:
        nonlocal total
        if total > MAX_GROUND_CLAUSES:
            return []
        try:
            doubts: list[str] = []
            expression = parse_formula(text, doubts)
            instances = grounder.instances(expression)
            total += len(instances)
            if total > MAX_GROUND_CLAUSES:
                raise FormulaError(f"more than the limit of {MAX_GROUND_CLAUSES:,} ground clauses")
        except FormulaError as error:
            faults.append(f"{document.place(*key)}: {error}")
            return []
        doubts += map(str, grounder.narrowings(expression, counted=key[0] == "soft"))
        idle = (TRUE, FALSE) if key[0] == "soft" else (TRUE,)
        if all(instance in idle for instance in instances):
            doubts.append("this has no effect: the sorts and facts alone decide it")
        notes.extend(f"{document.place(*key)}: {doubt}" for doubt in doubts)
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
    soft.sort(key=lambda pair: (to_smtlib(pair[0]), pair[1]))  # as the hard ones are
    return World(signature, hard, soft, file, document, notes)

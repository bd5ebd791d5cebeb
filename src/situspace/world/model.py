"""A world consists of a signature, ground hard and soft constraints, and stated probabilities."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np
import z3

from situspace.errors import SituspaceError, raise_all, suggestion
from situspace.io.documents import Document, Key, as_list, parse_yaml
from situspace.world.files import WorldFiles
from situspace.world.formulas import FALSE, TRUE, Formula, evaluate, to_smtlib
from situspace.world.grounding import Grounder
from situspace.world.limits import MAX_GROUND_CLAUSES, MAX_STATEMENTS, MAX_TOTAL_SIZE
from situspace.world.notation import FormulaError, parse_formula
from situspace.world.signature import Signature, WorldFile, build_signature
from situspace.world.statements import Statement, ground_statement, refuse_disguised_probability


@dataclass(frozen=True)
class World:
    signature: Signature
    hard: dict[str, list[Formula]]  # the ground clauses of each named constraint
    soft: list[tuple[Formula, float]]  # each ground condition, with its factor on the weight
    file: WorldFile
    document: Document
    notes: list[str] = field(default_factory=list)  # warnings about likely misreadings
    statements: list[Statement] = field(default_factory=list)  # fitting.py turns them into `soft`
    # These clauses rule out what the statements in their key leave no chance; see certainties.py.
    implied: dict[str, list[Formula]] = field(default_factory=dict)

    @property
    def constraints(self) -> dict[str, list[Formula]]:
        return self.hard | self.implied

    @property
    def atoms(self) -> tuple[str, ...]:
        return self.signature.atoms

    @cached_property
    def clauses(self) -> list[Formula]:
        """Return the ground hard constraints, sorted so that their order in the file is ignored."""
        return sorted(set(chain(*self.constraints.values())), key=to_smtlib)

    def columns(self, situations: np.ndarray) -> dict[str, np.ndarray]:
        """Map each atom to its truth values in the situations, given as situations × atoms."""
        return dict(zip(self.atoms, np.ascontiguousarray(situations.T), strict=True))

    def log_weights(self, situations: np.ndarray) -> np.ndarray:
        """Return each situation's sum of ln(factor) over the soft constraints that it meets."""
        assert not self.statements, "fit the stated probabilities first"
        columns = self.columns(situations)
        total = np.zeros(len(situations))
        for condition, factor in self.soft:
            total += np.log(factor) * evaluate(condition, columns)
        return total

    def to_smtlib(self) -> str:
        """Write the atoms and the hard constraints as an SMT-LIB script."""
        lines = ["; situspace format_version 1"]
        lines += [f"(declare-const {to_smtlib(atom)} Bool)" for atom in self.atoms]
        for name, clauses in self.constraints.items():
            lines += [f"; {' '.join(name.split())}", *(f"(assert {to_smtlib(c)})" for c in clauses)]
        text = "\n".join(lines) + "\n"
        for atom in _built_into_z3(atom for atom in self.atoms if "(" not in atom):
            text = text.replace(to_smtlib(atom), to_smtlib(f"{atom}()"))
        return text


def _built_into_z3(names: Iterable[str]) -> Iterator[str]:
    """Yield the names, such as `distinct`, that Z3 reads as built-in even between bars."""
    context = z3.Context()
    for name in names:
        text = f"(declare-const |{name}| Bool) (assert |{name}|)"
        try:
            declaration = z3.parse_smt2_string(text, ctx=context)[0].decl()
            uninterpreted = declaration.kind() == z3.Z3_OP_UNINTERPRETED
        except z3.Z3Exception:
            uninterpreted = False
            context = z3.Context()  # after one error, a context keeps repeating it
        if not uninterpreted:
            yield name


def _empty_constraint_notes(files: WorldFiles) -> list[str]:
    """Return a note for each empty hard constraint that drops no inherited constraint.

    Such an entry has no effect, so its formula may have been lost.
    """
    notes = []
    inherited = set[str]()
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


def _statement_keys(document: Document) -> Iterator[Key]:
    """Yield the key of each statement. They may be written as a list, as a mapping, or as both."""
    entries = document.data.get("probabilities")
    for position, entry in enumerate(as_list(entries)):
        key: Key = ("probabilities", position) if isinstance(entries, list) else ("probabilities",)
        yield from ((*key, name) for name in entry) if isinstance(entry, dict) else [key]


def _check_size(texts: list[str], grounder: Grounder, document: Document) -> None:
    """Refuse constraints that are too large together, before any is ground."""
    size = 0
    for text in texts:
        with suppress(FormulaError):  # grounding reports it, with its place
            size += grounder.size(parse_formula(text, as_nltk=True))
        if size > MAX_TOTAL_SIZE:
            raise SituspaceError(
                f"{document.name}: the constraints are too large to ground: the limit is "
                f"{MAX_TOTAL_SIZE:,} subformulas in all; use fewer variables or entities"
            )


def build_world(files: WorldFiles) -> World:
    """Validate world.yaml and ground its constraints, reporting all their faults at once."""
    document = files.document("world.yaml")
    file = document.validate(WorldFile)
    signature = build_signature(file, document)
    grounder = Grounder(signature, classical=True)
    _check_size([*filter(None, file.hard.values()), *file.soft], grounder, document)
    faults = []
    total = 0
    notes = document.notes + (_empty_constraint_notes(files) if None in file.hard.values() else [])

    def ground(text: str, *key: str) -> list[Formula]:
        nonlocal total
        if total > MAX_GROUND_CLAUSES:
            return []
        try:
            if re.match(r"P ?\(", text):  # no predicate has a name of one letter
                raise FormulaError("a probability belongs under `probabilities`")
            warnings: list[str] = []
            expression = parse_formula(text, warnings, files.first_edition)
            if key[0] == "soft" and not files.first_edition:
                refuse_disguised_probability(text, expression, file.soft[text])
            instances = grounder.instances(expression)
            total += len(instances)
            if total > MAX_GROUND_CLAUSES:
                raise FormulaError(f"more than the limit of {MAX_GROUND_CLAUSES:,} ground clauses")
        except FormulaError as error:
            faults.append(f"{document.place(*key)}: {error}")
            return []
        warnings += map(str, grounder.narrowings(expression, counted=key[0] == "soft"))
        trivial = (TRUE, FALSE) if key[0] == "soft" else (TRUE,)
        if all(instance in trivial for instance in instances):
            warnings.append("this has no effect: the sorts and facts alone decide it")
        notes.extend(f"{document.place(*key)}: {warning}" for warning in warnings)
        return instances

    hard = {
        name: [clause for clause in dict.fromkeys(ground(text, "hard", name)) if clause != TRUE]
        for name, text in file.hard.items()
        if text is not None  # an empty entry drops a constraint of the extended world
    }
    soft = [
        (condition, factor)
        for text, factor in file.soft.items()
        for condition in ground(text, "soft", text)
        if condition not in (TRUE, FALSE)
    ]
    statements: list[Statement] = []
    for text, key in zip(file.probabilities, _statement_keys(document), strict=True):
        place, warnings = document.place(*key), list[str]()
        try:
            statements += ground_statement(text, place, grounder, warnings, files.first_edition)
        except FormulaError as error:
            faults.append(f"{place}: {error}")
        notes += (f"{place}: {warning}" for warning in warnings)
        if len(statements) > MAX_STATEMENTS:
            faults.append(f"{place}: more than the limit of {MAX_STATEMENTS:,} ground statements")
            break
    raise_all(faults)
    # As with the hard constraints, the order in the file must not matter.
    soft.sort(key=lambda pair: (to_smtlib(pair[0]), pair[1]))
    statements = [replace(statement, number=n) for n, statement in enumerate(statements)]
    distinct = {str(statement.describe()): statement for statement in reversed(statements)}
    in_order = [statement for _, statement in sorted(distinct.items(), key=lambda pair: pair[0])]
    world = World(signature, hard, soft, file, document, notes, in_order)
    if files.first_edition or not statements:
        return world
    from situspace.world.certainties import with_certainties  # SciPy is slow to import

    return with_certainties(world)

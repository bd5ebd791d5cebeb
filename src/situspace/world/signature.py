"""A signature declares a world's entities, their sorts and sets, its predicates and its facts."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from situspace.errors import SituspaceError, raise_all
from situspace.io.documents import Document, ListOf, MapOf, Schema, as_list
from situspace.world.formulas import atom_name
from situspace.world.limits import MAX_ARGUMENTS, MAX_ATOMS, MAX_ENTITIES, MAX_SETS

VARIABLE = re.compile(r"[A-Za-z]\d*")
_RESERVED = {
    *("all", "exists", "exist", "some", "forall", "iota", "and", "or", "not", "implies", "iff"),
    *("true", "false", "exactly", "at_most", "at_least", "absent", "present", "single"),
    *("chain", "draw", "probability"),  # tables have these columns beside those of the atoms
}


def check_name(name: str) -> str:
    """Return the name, or raise a ValueError if a formula could not use it as a constant."""
    # An identifier can also hold the vowel signs of scripts such as Devanagari.
    if not (re.fullmatch(r"[^\W\d]\w*", name) or name.isidentifier()):
        raise ValueError(f"'{name}' is not a name: use letters, digits and _, a letter first")
    if VARIABLE.fullmatch(name):
        raise ValueError(
            f"'{name}' would be read as a variable, which is one letter with or without digits: "
            f"choose a name such as '{name[0]}_{name[1:] or 1}'"
        )
    if name in _RESERVED:
        raise ValueError(f"'{name}' is a reserved word: choose another name")
    return name


Name = Annotated[str, AfterValidator(check_name)]


def _rejoin(pieces: list[str]) -> list[str]:
    """Rejoin the atoms of a list such as `[on(a,b), at(c)]`, which YAML cuts at every comma."""
    whole: list[str] = []
    for piece in pieces:
        if whole and whole[-1].count("(") > whole[-1].count(")") and "(" not in piece:
            whole[-1] += f",{piece}"
        else:
            whole.append(piece)
    return whole


Atoms = Annotated[ListOf[str], AfterValidator(_rejoin)]


def _as_statements(entries: object) -> list[object]:
    """Accept `P(…): 0.8`, as a soft constraint is written, for `P(…) = 0.8`."""
    return [
        statement
        for entry in as_list(entries)
        for statement in (
            [f"{k} = {v}" for k, v in entry.items()] if isinstance(entry, dict) else [entry]
        )
    ]


class EventType(Schema):
    asserts: Atoms = Field(min_length=1)
    distinct: ListOf[str] = []


class WorldFile(Schema):
    """This schema describes world.yaml."""

    format_version: int = Field(1, ge=1, le=1)
    extends: str | None = None
    sorts: MapOf[Annotated[ListOf[Name], Field(min_length=1)]] = Field(min_length=1)
    sets: MapOf[Annotated[ListOf[Name], Field(min_length=1)]] = Field({}, max_length=MAX_SETS)
    predicates: MapOf[Annotated[ListOf[str], Field(max_length=MAX_ARGUMENTS)]] = Field(min_length=1)
    facts: MapOf[Annotated[ListOf[ListOf[str]], Field(min_length=1)]] = {}
    hard: MapOf[str | None] = {}
    soft: MapOf[Annotated[float, Field(gt=0)]] = {}
    probabilities: Annotated[ListOf[str], BeforeValidator(_as_statements)] = []
    roles: ListOf[Name] = []
    pooled_roles: ListOf[str] = []
    events: MapOf[EventType] = {}
    describe: MapOf[str | None] = {}  # checked by language/descriptions.py
    max_words: int | None = Field(None, ge=1)


@dataclass(frozen=True)
class Signature:
    sort_of: dict[str, str]
    denotations: dict[str, tuple[str, ...]]  # the entities that each entity, sort or set denotes
    predicates: dict[str, tuple[str, ...]]
    facts: dict[str, frozenset[tuple[str, ...]]]  # sorts and sets are one-place facts

    @property
    def entities(self) -> tuple[str, ...]:
        return tuple(self.sort_of)

    @cached_property
    def atoms(self) -> tuple[str, ...]:
        return tuple(
            atom_name(predicate, arguments)
            for predicate, sorts in self.predicates.items()
            for arguments in product(*(self.denotations[sort] for sort in sorts))
        )

    @cached_property
    def index(self) -> dict[str, int]:
        return {atom: position for position, atom in enumerate(self.atoms)}


def build_signature(file: WorldFile, document: Document) -> Signature:
    """Build the signature that world.yaml declares, reporting all faulty names at once."""
    if (count := sum(map(len, file.sorts.values()))) > MAX_ENTITIES:
        raise SituspaceError(
            f"{document.place('sorts')}: {count:,} entities, and the limit is {MAX_ENTITIES:,}"
        )
    faults: list[str] = []
    sort_of: dict[str, str] = {}
    denotations: dict[str, tuple[str, ...]] = {}
    taken: set[str] = set()

    def declare(name: str, *key: str | int) -> None:
        try:
            check_name(name)
        except ValueError as error:
            faults.append(f"{document.place(*key)}: {error}")
        if name in taken:
            faults.append(f"{document.place(*key)}: the name '{name}' is declared twice")
        taken.add(name)

    for sort, entities in file.sorts.items():
        declare(sort, "sorts", sort)
        denotations[sort] = tuple(entities)
        for position, entity in enumerate(entities):
            declare(entity, "sorts", sort, position)
            sort_of[entity] = sort
            denotations[entity] = (entity,)
    for name, members in file.sets.items():
        declare(name, "sets", name)
        faults += document.unknown(members, "entity", denotations, "sets", name)
        denotations[name] = tuple(dict.fromkeys(e for m in members for e in denotations.get(m, ())))
    facts = {name: frozenset((e,) for e in denotations[name]) for name in file.sorts | file.sets}
    facts_of_any_arity: dict[str, frozenset[tuple[str, ...]]] = dict(facts)
    for name, sorts in file.predicates.items():
        declare(name, "predicates", name)
        faults += document.unknown(sorts, "sort", facts, "predicates", name)
    for name, rows in file.facts.items():
        declare(name, "facts", name)
        faults += document.unknown(chain(*rows), "entity", sort_of, "facts", name)
        if len({len(row) for row in rows}) > 1:
            faults.append(f"{document.place('facts', name)}: its rows differ in length")
        facts_of_any_arity[name] = frozenset(map(tuple, rows))
    faults.extend(
        f"{document.place('roles')}: '{role}' is also an entity; give the role another name"
        for role in file.roles
        if role in sort_of
    )
    faults += document.unknown(file.pooled_roles, "role", file.roles, "pooled_roles")
    raise_all(faults)

    count = sum(math.prod(len(denotations[s]) for s in sorts) for sorts in file.predicates.values())
    if count > MAX_ATOMS:
        raise SituspaceError(
            f"{document.place('predicates')}: {count:,} atoms, and the limit is {MAX_ATOMS:,}"
        )
    predicates = {name: tuple(sorts) for name, sorts in file.predicates.items()}
    return Signature(sort_of, denotations, predicates, facts_of_any_arity)

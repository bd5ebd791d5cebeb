"""An event has a type and role fillers, and these determine a sentence's logical form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

from nltk.sem.logic import NegatedExpression

from situspace.errors import raise_all, suggestion
from situspace.world.formulas import (
    Compound,
    Formula,
    atom_name,
    conjunction,
    disjunction,
    split_atom,
)
from situspace.world.grounding import check_arity
from situspace.world.limits import MAX_DISJUNCTS
from situspace.world.model import World
from situspace.world.notation import FormulaError, application, parse_formula, variable_name

_Template = tuple[str, tuple[str, ...]]  # a predicate, and a role or entity for each argument


@dataclass(frozen=True)
class Event:
    """An event has a type, and pairs each filled role with an entity, a set or a sort."""

    type: str | None
    roles: tuple[tuple[str, str], ...]

    def with_role(self, role: str, value: str) -> "Event":
        return Event(self.type, tuple((r, value if r == role else v) for r, v in self.roles))

    def __str__(self) -> str:
        return f"{self.type or 'event'}({', '.join(f'{r}={v}' for r, v in self.roles)})"


class EventSemantics:
    """This class translates events into logical forms, by the event types of world.yaml."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._templates: dict[str | None, list[_Template]] = {}
        faults = []
        for name, event in world.file.events.items():
            for position, text in enumerate(event.asserts):
                try:
                    self._templates.setdefault(name, []).append(self._read_template(text))
                except FormulaError as error:
                    place = world.document.place("events", name, "asserts", position)
                    faults.append(f"{place}: {error}")
            key = "events", name, "distinct"
            faults += world.document.unknown(event.distinct, "role", world.file.roles, *key)
        raise_all(faults)

    def _read_template(self, text: str) -> _Template:
        signature = self._world.signature
        atomic = application(expression := parse_formula(text))
        if isinstance(expression, NegatedExpression):
            raise FormulaError(
                f"`{text}`: an event asserts only atoms; define the opposite by a constraint such "
                "as `awake(x) <-> -sleep(x)`, or use a SEM λ-term in the grammar"
            )
        if not atomic or atomic[0] in signature.facts:
            raise FormulaError(f"`{text}` should be one atom, such as predicate(role,role)")
        check_arity(signature, atomic[0], len(atomic[1]))
        known = [*self._world.file.roles, *signature.entities]
        for name, sort in zip(map(str, atomic[1]), signature.predicates[atomic[0]], strict=True):
            if name not in known:
                raise FormulaError(f"unknown role '{name}'{suggestion(name, known)}")
            if name in signature.sort_of and name not in signature.denotations[sort]:
                raise FormulaError(f"wrong sort: '{name}' is not of sort {sort}")
        return atomic[0], tuple(map(str, atomic[1]))

    def choices(self, event: Event) -> Iterator[dict[str, str]]:
        """Yield each way to pick one entity for every role, keeping `distinct` roles apart."""
        options = [self._world.signature.denotations[value] for _, value in event.roles]
        if prod(map(len, options)) > MAX_DISJUNCTS:
            raise FormulaError(f"{event} has more than the limit of {MAX_DISJUNCTS:,} disjuncts")
        distinct = self._world.file.events[event.type or ""].distinct
        for entities in product(*options):
            choice = dict(zip(dict(event.roles), entities, strict=True))
            apart = [choice[role] for role in distinct if role in choice]
            if len(set(apart)) == len(apart):
                yield choice

    def assertions(
        self, event: Event, choice: Mapping[str, str]
    ) -> list[tuple[str, tuple[str, ...]]]:
        """Return the atoms asserted under one choice, each with the roles that it mentions."""
        atoms = (
            (atom_name(predicate, (choice.get(a, a) for a in arguments)), arguments)
            for predicate, arguments in self._templates[event.type]
        )
        return [(atom, roles) for atom, roles in atoms if atom in self._world.signature.index]

    def form(self, event: Event) -> Formula | None:
        """Return the event's logical form, a disjunction with one conjunction for each choice.

        Return None if `distinct` leaves no choice.
        """
        disjuncts = []
        for choice in self.choices(event):
            asserted = self.assertions(event, choice)
            for role, entity in choice.items():
                if not any(role in roles for _, roles in asserted):
                    raise FormulaError(
                        f"wrong sort: no atom under events.{event.type}.asserts takes "
                        f"{role}={entity} (of sort {self._world.signature.sort_of[entity]}) "
                        f"in {event}"
                    )
            disjuncts.append(conjunction(atom for atom, _ in asserted))
        return disjunction(disjuncts) if disjuncts else None

    def quantified_form(self, event: Event) -> str:
        """Write what `form` returns, with a quantifier for each role that several may fill.

        Fillers that fit different atoms, such as games and toys, get a disjunct each.
        """
        kinds: dict[object, list[dict[str, str]]] = {}
        for choice in self.choices(event):
            kinds.setdefault(tuple(map(self._places_for, choice.values())), []).append(choice)
        return " | ".join(self._quantified(event, choices) for choices in kinds.values())

    def _places_for(self, entity: str) -> frozenset[str]:
        """Return the sorts and sets of the predicates' arguments that have the entity."""
        signature = self._world.signature
        sorts = (sort for sorts in signature.predicates.values() for sort in sorts)
        return frozenset(sort for sort in sorts if (entity,) in signature.facts[sort])

    def _quantified(self, event: Event, choices: list[dict[str, str]]) -> str:
        """Write the form for choices that all assert the same predicates."""
        signature, first = self._world.signature, choices[0]
        variables: dict[str, str] = {}
        parts = []
        for role, value in event.roles:
            if (fillers := list(dict.fromkeys(choice[role] for choice in choices)))[1:]:
                variables[role] = x = variable_name(len(variables))
                names = (value, *signature.denotations)
                name = next((n for n in names if {*signature.denotations[n]} == {*fillers}), None)
                listed = " | ".join(f"({x} = {filler})" for filler in fillers)
                parts.append(f"{name}({x})" if name else f"({listed})")
        apart = [r for r in self._world.file.events[event.type or ""].distinct if r in variables]
        parts += [f"({variables[a]} != {variables[b]})" for a, b in combinations(apart, 2)]
        for atom, roles in self.assertions(event, first):
            terms = ((first | variables).get(role, role) for role in roles)
            parts.append(atom_name(split_atom(atom)[0], terms))
        body = " & ".join(dict.fromkeys(parts)) or "true"
        return (
            "".join(f"exists {x}." for x in variables.values()) + f"({body})" if variables else body
        )

    def entity_form(self, event: Event) -> Formula:
        """Return a formula whose leaves are the entities that the event is about.

        It is a disjunction with a conjunction for each choice of entities. A pooled role adds no
        choices: it is one conjunct, the disjunction of its entities.
        """
        pooled = self._world.file.pooled_roles
        denotations = self._world.signature.denotations
        pools = [disjunction(denotations[value]) for role, value in event.roles if role in pooled]
        chosen = Event(event.type, tuple(pair for pair in event.roles if pair[0] not in pooled))
        # `conjunction` would merge two roles with the same filler, but each must give a factor.
        products = (Compound("and", (*pools, *choice.values())) for choice in self.choices(chosen))
        return Compound("or", tuple(products))

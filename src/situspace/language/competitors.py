"""A sentence's competitors are atoms that could be true, but not along with what it describes."""

from collections.abc import Iterable, Iterator

import pandas as pd

from situspace.language.corpus import first_group
from situspace.language.design import (
    CANONICAL,
    WHOLE_LANGUAGE,
    CompetitorRule,
    Design,
    listed_atoms,
)
from situspace.language.events import Event
from situspace.language.sentences import Language, Reading
from situspace.world.formulas import Formula, atom_name, atoms_in, split_atom
from situspace.world.notation import FormulaError
from situspace.world.solver import Solver


class Competitors:
    """This class finds the competitors of each reading, by the rules of tests.yaml.

    The rule `change_event` asks only that the changed event is ruled out. If that event is a
    disjunction, its atom may still be true along with the sentence. `strict` drops such atoms.
    """

    def __init__(
        self, language: Language, design: Design, solver: Solver, strict: bool = False
    ) -> None:
        self._strict = strict
        self._language = language
        self._semantics = language.semantics
        self._signature = language.world.signature
        self._design = design
        self._solver = solver
        self._listed = {
            kind: [atom for text in rule.atoms for atom in listed_atoms(text, self._signature)]
            for kind, rule in design.competitors.items()
        }
        self._cache: dict[Reading, list[str]] = {}

    def of(self, reading: Reading) -> list[str]:
        """Return the reading's competitors, in the order of the world's atoms."""
        if reading not in self._cache:
            self._cache[reading] = self._find(reading)
        return list(self._cache[reading])

    def table(self, sentences: Iterable[str]) -> pd.DataFrame:
        """Return a row for each `competitor` of each of these consistent sentences."""
        readings = self._language.readings
        pairs = [(text, atom) for text in sentences for atom in self.of(readings[text][0])]
        return pd.DataFrame(pairs, columns=["sentence", "competitor"], dtype=str)

    def _find(self, reading: Reading) -> list[str]:
        rule = self._design.competitors.get(reading.event.type or "")
        if rule is None or reading.compositional:
            candidates = self._neighbours(reading.formula)
        else:
            candidates = self._candidates_by_rule(reading.event, rule)
        kept = {
            atom
            for atom, claim in candidates
            if self._solver.satisfiable(claim)
            and not self._solver.satisfiable(claim, reading.formula)
            and not (self._strict and self._solver.satisfiable(atom, reading.formula))
        }
        return sorted(kept, key=self._signature.index.__getitem__)

    def _candidates_by_rule(
        self, event: Event, rule: CompetitorRule
    ) -> Iterator[tuple[str, Formula]]:
        """Yield each candidate atom with a claim that must be satisfiable but ruled out."""
        yield from ((str(atom), atom) for atom in self._listed[event.type or ""])
        for role, changed, form in self._changed_events(event, rule.change_event):
            for atoms in self._atoms_with_role(changed, role):
                yield atoms[0], form
        for role, changed, _ in self._changed_events(event, rule.change_atom):
            for atoms in self._atoms_with_role(changed, role):
                yield from ((atom, atom) for atom in atoms)

    def _atoms_with_role(self, event: Event, role: str) -> Iterator[list[str]]:
        """Yield, for each choice of entities, the asserted atoms that mention the role."""
        for choice in self._semantics.choices(event):
            yield [a for a, roles in self._semantics.assertions(event, choice) if role in roles]

    def _changed_events(
        self, event: Event, roles: list[str]
    ) -> Iterator[tuple[str, Event, Formula]]:
        """Yield (role, event, logical form) for each way to give one of the roles a new filler."""
        for role, value in event.roles:
            for other in self._alternatives(value) if role in roles else []:
                changed = event.with_role(role, other)
                try:
                    form = self._semantics.form(changed)
                except FormulaError:  # the alternative does not fit the predicate
                    continue
                if form is not None:
                    yield role, changed, form

    def _alternatives(self, value: str) -> list[str]:
        """Return the entities that can replace a filler: its opposites, or the rest of its sort."""
        denotations, sort_of = self._signature.denotations, self._signature.sort_of
        members = set(denotations[value])
        for pair in self._design.opposites:
            for side, opposite in (pair, pair[::-1]):
                if members <= set(denotations[side]):
                    return list(denotations[opposite])
        sorts = {sort_of[entity] for entity in members}
        return [e for e, sort in sort_of.items() if sort in sorts and e not in members]

    def _neighbours(self, formula: Formula) -> Iterator[tuple[str, Formula]]:
        """Yield the formula's atoms, and every atom that differs from one in a single argument."""
        for atom in set(atoms_in(formula)):
            yield atom, atom
            predicate, arguments = split_atom(atom)
            for place, sort in enumerate(self._signature.predicates[predicate]):
                for entity in self._signature.denotations[sort]:
                    near = atom_name(
                        predicate, (*arguments[:place], entity, *arguments[place + 1 :])
                    )
                    yield near, near


def select_evaluation(
    corpus: pd.DataFrame, language: Language, design: Design, solver: Solver
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Label the sentences that are evaluated, and list their competitors in a second table.

    The corpus gains the columns `pattern`, `group` and `modifiers`. `pattern` names the group whose
    description a sentence fits. The sentence is evaluated in that `group` if it is also consistent
    and has a competitor. If there are no groups, every consistent sentence is evaluated.
    """
    if not design.groups:
        return _as_one_group(corpus), pd.DataFrame(columns=["sentence", "competitor"], dtype=str)
    competitors = Competitors(language, design, solver)
    patterns = {name: group.evaluated for name, group in design.groups.items()}
    labels: list[tuple[str | None, str | None, str | None]] = []
    pairs = []
    for sentence, consistent in zip(corpus["sentence"], corpus["consistent"], strict=True):
        reading = language.readings[sentence][0]
        group = first_group(patterns, sentence, reading.event, language.world.signature)
        if group is None:
            labels.append((None, None, None))
            continue
        competing_atoms = competitors.of(reading) if consistent else []
        stated = [
            role for role in design.groups[group].modifiers if role in dict(reading.event.roles)
        ]
        labels.append((group, group if competing_atoms else None, "+".join(stated) or CANONICAL))
        pairs += [(sentence, atom) for atom in competing_atoms]
    columns = pd.DataFrame(labels, columns=["pattern", "group", "modifiers"])
    return corpus.join(columns), pd.DataFrame(pairs, columns=["sentence", "competitor"])


def select_drawn_evaluation(
    corpus: pd.DataFrame, language: Language, design: Design, solver: Solver, splits: Iterable[int]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Do as `select_evaluation` does, for splits that each have their own column of groups.

    A sentence without a competitor is taken out of those columns. The column `group` covers every
    consistent sentence, since a further draw might score any of them.
    """
    columns = [f"group_{split}" for split in splits]
    competitors = Competitors(language, design, solver, strict=True)
    pairs = competitors.table(corpus["sentence"][corpus[columns].notna().any(axis=1)])
    has_competitor = corpus["sentence"].isin(pairs["sentence"])
    scored = {column: corpus[column].where(has_competitor) for column in columns}
    return _as_one_group(corpus.assign(**scored)), pairs


def _as_one_group(corpus: pd.DataFrame) -> pd.DataFrame:
    whole = corpus["consistent"].map({True: WHOLE_LANGUAGE, False: None})
    return corpus.assign(pattern=whole, group=whole, modifiers=CANONICAL)

"""A sentence's competitors are atoms that could be true, but not along with what it describes."""

from collections.abc import Iterable, Iterator, Sequence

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
from situspace.world.formulas import Formula, atom_name, atoms_in, negation, split_atom
from situspace.world.notation import FormulaError
from situspace.world.solver import Solver

ALWAYS_FALSE = "it is always false"
ALWAYS_TRUE = "it is always true"
NO_COMPETITOR = "it has no competitor"


class Competitors:
    """This class finds the competitors of each reading, by the rules of tests.yaml.

    A changed event may be a disjunction, which is ruled out although its atom is not. Archives
    before format version 4 counted that atom in fixed splits, so reading them takes `as_archived`.
    """

    def __init__(
        self, language: Language, design: Design, solver: Solver, as_archived: bool = False
    ) -> None:
        self._as_archived = as_archived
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
            and (self._as_archived or not self._solver.satisfiable(atom, reading.formula))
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
    corpus: pd.DataFrame,
    language: Language,
    design: Design,
    solver: Solver,
    drawn: Sequence[int] = (),
    needs_competitor: bool = True,
    as_archived: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Label the sentences that are scored, and list their competitors in a second table.

    The corpus gains the columns `pattern`, `group`, `modifiers` and `unscored`. `pattern` names the
    group whose description a sentence fits. It is scored in that `group`, unless `unscored` gives a
    reason. If the splits are `drawn`, each has its own column of groups. Then, and in a world
    without groups, `group` covers every consistent sentence, since a draw might score any of them.
    """
    if drawn or not design.groups:
        whole = corpus["consistent"].map({True: WHOLE_LANGUAGE, False: None})
        table = corpus.assign(pattern=whole, group=whole, modifiers=CANONICAL)
        columns = [f"group_{split}" for split in drawn]
    else:
        table, columns = corpus.join(_labels(corpus, language, design)), ["group"]
    selected = table["sentence"][table[columns].notna().any(axis=1) & table["consistent"]]
    competitors = Competitors(language, design, solver, as_archived).table(selected)
    reasons = dict.fromkeys(table["sentence"][~table["consistent"]], ALWAYS_FALSE)
    for sentence in selected[~selected.isin(competitors["sentence"])]:
        if not solver.satisfiable(negation(language.readings[sentence][0].formula)):
            reasons[sentence] = ALWAYS_TRUE
        elif needs_competitor:
            reasons[sentence] = NO_COMPETITOR
    table["unscored"] = table["sentence"].map(reasons).astype("str")
    table[columns] = table[columns].where(table["unscored"].isna(), axis=0)
    return table, competitors


def _labels(corpus: pd.DataFrame, language: Language, design: Design) -> pd.DataFrame:
    """Return the group whose description each sentence fits, and the modifiers that it states."""
    patterns = {name: group.evaluated for name, group in design.groups.items()}
    excluded = {name: design.excluded(name) for name in design.groups}
    labels: list[tuple[str | None, ...]] = []
    for sentence in corpus["sentence"]:
        event = language.readings[sentence][0].event
        group = first_group(patterns, sentence, language)
        if group and not any(other.matches(sentence, language) for other in excluded[group]):
            stated = [role for role in design.groups[group].modifiers if role in dict(event.roles)]
            labels.append((group, group, "+".join(stated) or CANONICAL))
        else:
            labels.append((None, None, None))
    return pd.DataFrame(labels, columns=["pattern", "group", "modifiers"], dtype="str")

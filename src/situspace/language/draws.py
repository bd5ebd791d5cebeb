"""A drawn split holds out sentences that are chosen by chance, so that nobody picks the test.

A group draws atoms, words in roles, or a share of the sentences. Every draw leaves each word in
some training sentence, and the atoms and words together leave at least half of the sentences.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from situspace.errors import SituspaceError
from situspace.io.digests import derive_seed
from situspace.language.design import DrawnGroup
from situspace.language.sentences import Language
from situspace.world.entailment import entailments
from situspace.world.formulas import from_smtlib, split_atom
from situspace.world.limits import MAX_SELECTIONS

_ATTEMPTS = 50
_NO_SENTENCE = "in no sentence"
_LOSES_WORD = "would take a word out of training"
_TOO_MANY = "would hold out over half of the sentences"


class Draws(NamedTuple):
    """A study draws the splits 1 to `number`, each from `seed` and its own number alone."""

    seed: int
    number: int


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A candidate is an atom, or a word in a role, with the sentences that it would hold out."""

    name: str
    subject: str  # the atom or the word, which a split draws at most once
    kind: str  # the predicate or the role
    holds_out: np.ndarray


_Chosen = list[tuple[str, _Candidate]]  # each with the name of its group


def with_draws(
    corpus: pd.DataFrame, language: Language, groups: dict[str, DrawnGroup], draws: Draws
) -> pd.DataFrame:
    """Replace the corpus's numbered splits by drawn ones, each of which has three columns.

    `held_out_N` names the group that holds a sentence out of split N, and `drawn_N` names the atom
    or the word for which it does. `group_N` names the group in which the sentence is scored.
    """
    if len(corpus) * draws.number > MAX_SELECTIONS:
        raise SituspaceError(
            f"{draws.number:,} drawn splits × {len(corpus):,} sentences is over the limit of "
            f"{MAX_SELECTIONS:,}: lower `seeds`"
        )
    corpus = corpus.drop(columns=corpus.filter(regex=r"^held_out_\d+$").columns)
    drawer = _Drawer(corpus, language, groups)
    splits = (drawer.split(draws.seed, number) for number in range(1, draws.number + 1))
    return pd.concat([corpus, *splits], axis=1)


class _Drawer:
    """This class draws splits from the consistent sentences, over which all its masks range."""

    def __init__(
        self, corpus: pd.DataFrame, language: Language, groups: dict[str, DrawnGroup]
    ) -> None:
        self._corpus, self._language, self._groups = corpus, language, groups
        self._consistent = corpus["consistent"].to_numpy()
        self._size = int(self._consistent.sum())
        words = corpus["sentence"].reset_index(drop=True).str.split().explode()
        codes, self._vocabulary = pd.factorize(words, sort=True)
        self._has_word = sparse.csr_array((np.ones(len(codes)), (words.index, codes))) > 0
        self._words = self._has_word[self._consistent].astype(np.int32)  # sentences × words
        self._usable = {
            name: [c for c in self._candidates(group) if not self._obstacle(c.holds_out)]
            for name, group in groups.items()
            if not group.share
        }

    @cached_property
    def _atoms(self) -> list[_Candidate]:
        """Return each atom with the sentences that assert it, which cannot be true without it."""
        atoms = self._language.world.atoms
        form_of, texts = pd.factorize(self._corpus["formula"][self._consistent])
        formulas = [*atoms, *map(from_smtlib, texts)]
        entailed = np.zeros((len(formulas), len(atoms)), bool)
        for row, weaker in enumerate(entailments(self._language.world, formulas)):
            entailed[row, weaker[weaker < len(atoms)]] = True
        asserting = entailed[len(atoms) + form_of].T
        return [
            _Candidate(atom, atom, split_atom(atom)[0], sentences)
            for atom, sentences in sorted(zip(atoms, asserting, strict=True), key=lambda p: p[0])
        ]

    @cached_property
    def _words_in_roles(self) -> list[_Candidate]:
        """Return each word in each role that it fills.

        A word names a filler if every sentence with the word has that filler in some role.
        """
        roles = sorted(self._language.world.file.roles)
        fillers = self._corpus[[f"role_{role}" for role in roles]]
        found = []
        for index, word in enumerate(self._vocabulary):
            has_word = self._has_word[:, [index]].toarray().ravel()
            rows = fillers[has_word]
            named = [name for name in rows.iloc[0].dropna() if rows.eq(name).any(axis=1).all()]
            for role in roles:
                fills = (has_word & fillers[f"role_{role}"].isin(named).to_numpy())[
                    self._consistent
                ]
                if fills.any():
                    found.append(_Candidate(f"{word} as {role}", word, role, fills))
        return found

    def _candidates(self, group: DrawnGroup) -> list[_Candidate]:
        candidates = self._atoms if group.atoms else self._words_in_roles
        return [c for c in candidates if c.kind in group.among or not group.among]

    def _obstacle(self, held_out: np.ndarray) -> str:
        """Say why these sentences cannot be held out together, or return "" if they can."""
        if not held_out.any():
            return _NO_SENTENCE
        if ((held_out @ self._words > 0) & (~held_out @ self._words == 0)).any():
            return _LOSES_WORD
        return _TOO_MANY if 2 * held_out.sum() > self._size else ""

    def _fit_together(self, candidates: list[_Candidate]) -> bool:
        """Tell whether all can be held out, each with some sentence that no other holds out."""
        holders = np.sum([candidate.holds_out for candidate in candidates], axis=0)
        return (
            len({candidate.subject for candidate in candidates}) == len(candidates)
            and all((holders[candidate.holds_out] == 1).any() for candidate in candidates)
            and not self._obstacle(holders > 0)
        )

    def _choose(self, rng: np.random.Generator) -> _Chosen:
        """Take each group's candidates in a random order, and skip those that do not fit."""
        furthest: tuple[int, str, int] = (-1, "", 0)
        for _ in range(_ATTEMPTS):
            chosen: _Chosen = []
            for name, usable in self._usable.items():
                wanted, taken = self._groups[name].count, 0
                for candidate in (usable[index] for index in rng.permutation(len(usable))):
                    earlier = [other for _, other in chosen]
                    if taken < wanted and self._fit_together([*earlier, candidate]):
                        chosen.append((name, candidate))
                        taken += 1
                if taken < wanted:
                    furthest = max(furthest, (len(chosen), name, taken))
                    break
            else:
                return chosen
        raise self._error(furthest[1], self._shortage(*furthest[1:]))

    def _error(self, group: str, cause: str) -> SituspaceError:
        place = self._language.files.document("tests.yaml").place("drawn", group)
        return SituspaceError(f"{place}: cannot be drawn: {cause}")

    def _shortage(self, name: str, taken: int) -> str:
        """Explain why a group got only so many of its atoms or words."""
        group = self._groups[name]
        noun = "atoms" if group.atoms else "words in roles"
        obstacles = [self._obstacle(c.holds_out) for c in self._candidates(group)]
        if not obstacles:
            return "no word names the filler of one of its roles"
        counts = [
            f"{obstacles.count(obstacle)} {text}"
            for obstacle, text in (
                (_NO_SENTENCE, "are asserted by no sentence"),
                (_LOSES_WORD, _LOSES_WORD),
                (_TOO_MANY, _TOO_MANY),
                ("", "can be held out alone"),
            )
            if obstacle in obstacles
        ]
        cause = (
            f"it asks for {group.count}, and of the {len(obstacles)} {noun}, {', '.join(counts)}"
        )
        if obstacles.count("") >= group.count:
            cause += (
                f". In {_ATTEMPTS} attempts, at most {taken} fitted together with the rest of the "
                "draw, since each needs sentences of its own, and training needs every word and "
                "half of the sentences"
            )
        return cause

    def _share(self, name: str, free: np.ndarray, rng: np.random.Generator) -> list[int]:
        """Draw a group's share of the sentences, but never the last one that has some word."""
        wanted = max(round((self._groups[name].share or 0) * self._size), 1)
        left, rows = free @ self._words, list[int]()
        for row in rng.permutation(np.flatnonzero(free)):
            words = self._words.indices[self._words.indptr[row] : self._words.indptr[row + 1]]
            if (left[words] > 1).all():
                left[words] -= 1
                rows.append(row)
            if len(rows) == wanted:
                return rows
        raise self._error(
            name,
            f"it asks for {wanted:,} sentences, but after {len(rows):,}, each that was left was "
            "the last with one of its words",
        )

    def split(self, seed: int, number: int) -> pd.DataFrame:
        """Return the three columns of one split."""
        rng = np.random.default_rng(derive_seed(seed, "draw", number))
        held_out, drawn = np.full((2, self._size), None, object)
        chosen = self._choose(rng)
        for name, candidate in reversed(chosen):  # so that the first to hold a sentence out counts
            held_out[candidate.holds_out], drawn[candidate.holds_out] = name, candidate.name
        for name in (name for name in self._groups if name not in self._usable):
            held_out[self._share(name, pd.isna(held_out), rng)] = name
        scored = np.full(self._size, None, object)
        for name, parts in self._scored_parts(chosen, held_out, rng):
            rows = _evenly([part & pd.isna(scored) for part in parts], rng)
            scored[rows[: min(self._groups[name].scored, (held_out == name).sum())]] = name
        columns = {"held_out": held_out, "drawn": drawn, "group": scored}
        index = self._corpus.index[self._consistent]
        return pd.DataFrame(columns, index, dtype="str").add_suffix(f"_{number}")

    def _scored_parts(
        self, chosen: _Chosen, held_out: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[str, list[np.ndarray]]]:
        """Yield each group with the held-out sentences to sample from, and then with training ones.

        A sentence that is held out for two reasons tests neither alone, so it is not scored. The
        training sentences are those of a second draw of the same kind, so they are comparable.
        """
        trained, alone = pd.isna(held_out), sum(c.holds_out for _, c in chosen) == 1
        for name, usable in self._usable.items():
            yield name, [c.holds_out & alone for group, c in chosen if group == name]
            others = (usable[index].holds_out & trained for index in rng.permutation(len(usable)))
            yield name, [part for part in others if part.any()][: self._groups[name].count]
        for name in (name for name in self._groups if name not in self._usable):
            yield name, [held_out == name]
            yield name, [trained]


def _evenly(parts: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Return the rows of all the masks in a random order that takes from each mask in turn."""
    shuffled = [rng.permutation(np.flatnonzero(part)) for part in parts]
    turns = sorted((turn, row) for rows in shuffled for turn, row in enumerate(rows))
    return np.array(list(dict.fromkeys(row for _, row in turns)), int)

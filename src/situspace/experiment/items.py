"""This module reads the items of a word-by-word experiment from a spreadsheet."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from situspace.errors import SituspaceError, raise_all
from situspace.io.digests import digest
from situspace.io.spreadsheets import read_sheet
from situspace.language.queries import Queries
from situspace.language.sentences import Language
from situspace.language.spelling import folded
from situspace.versions import VERSIONS
from situspace.world.formulas import to_smtlib

LANGUAGE_MEASURES = (
    "syntactic_surprisal",
    "syntactic_entropy_reduction",
    "semantic_surprisal",
    "semantic_entropy_reduction",
    "exact_surprisal",
)
NETWORK_MEASURES = ("online_surprisal", "online_entropy_reduction", "hidden_change")
WORD_MEASURES = (*LANGUAGE_MEASURES, *NETWORK_MEASURES, "online_entropy")
_DESIGN = ("item", "condition", "experiment")
_INPUT_COLUMNS = {"sentence", "probes", *_DESIGN}
_RESULT_COLUMNS = {
    *("architecture", "entities", "objective", "split", "seed", "space", "row", "experiment"),
    *("item", "condition", "sentence", "position", "word", "critical", "learnt", *WORD_MEASURES),
}


@dataclass(frozen=True)
class Item:
    """An item is a sentence or its beginning, with its critical words and its probes."""

    row: int  # the item's number in its file, from 1
    experiment: str  # Conditions are compared only within an experiment.
    item: str
    condition: str
    words: list[str]
    critical: list[int]  # the positions of the critical words, from 1
    probes: dict[str, str]  # each formula in SMT-LIB, by the name of its column
    others: dict[str, str]  # the file's further columns

    @property
    def sentence(self) -> str:
        return " ".join(self.words)


def read_items(
    path: Path, language: Language, notes: list[str], state_measures: Sequence[str] = ()
) -> list[Item]:
    """Read an items file, and append any warnings to `notes`.

    `state_measures` are the further columns that the study's networks add to the results.
    The errors of all rows are raised together, so that the user can correct them at once.
    """
    rows = read_sheet(path, ("sentence",), (*_DESIGN, "probes"), notes).rows
    used = [name for name in _DESIGN if any(row.get(name) for row in rows.values())]
    queries = Queries(language)
    items, errors, results = [], [], _RESULT_COLUMNS.union(state_measures)
    formula = cache(lambda text: to_smtlib(queries.formula(text)))
    for count, (number, row) in enumerate(rows.items(), 1):
        try:
            for name in (name for name in used if not row[name]):
                raise SituspaceError(f"`{name}` is empty here, but not in other rows")
            words, critical = _parse_starred_sentence(row["sentence"], queries, language)
            probes = _parse_probes(row.get("probes", ""), formula, results)
            others = {name: value for name, value in row.items() if name not in _INPUT_COLUMNS}
            experiment = row.get("experiment", "")
            label = row.get("item") or str(count)
            condition = row.get("condition") or "all"
            items.append(Item(count, experiment, label, condition, words, critical, probes, others))
        except SituspaceError as error:
            errors.append(f"{path}, row {number}: {error}")
        notes += [f"{path}, row {number}: {note}" for note in queries.notes]
        queries.notes.clear()
    raise_all(errors)
    numbered = dict(zip(rows, items, strict=True))
    unstarred = [number for number, row in rows.items() if "*" not in row["sentence"]]
    raise_all(f"{path}, {fault}" for fault in _design_faults(numbered, unstarred, used))
    if len(unstarred) == len(rows) and items[0].others:
        notes.append(
            f"{path}: each sentence is measured at its last word; if one of the further columns "
            f"({', '.join(items[0].others)}) gives another critical word, write that as *word*"
        )
    notes += [f"{path}: {warning}" for warning in _ungrammatical_warnings(numbered, queries)]
    taken = results.union(*(item.probes for item in items))
    return [replace(item, others=_rename_clashing_columns(item.others, taken)) for item in items]


def items_identity(items: Sequence[Item]) -> str:
    """Return a digest of the items, and of the version of what is measured on them."""
    return digest([vars(item) for item in items], VERSIONS["word_measures"])


def _rename_clashing_columns(others: dict[str, str], taken: set[str]) -> dict[str, str]:
    """Add `_given` to the name of a user's column if a result column or a probe has that name."""
    return {f"{name}_given" if name in taken else name: value for name, value in others.items()}


def _design_faults(items: dict[int, Item], unstarred: list[int], used: list[str]) -> Iterator[str]:
    """Refuse what would split or pool conditions, or measure another word, against the intent."""
    for column in used:
        labels = {number: getattr(item, column) for number, item in items.items()}
        for number, cause in look_alikes(labels.items(), column):
            yield f"row {number}: {cause}"
    first: dict[tuple[str, str], int] = {}
    for number, item in () if "condition" in used else items.items():
        if (other := first.setdefault((item.experiment, item.item), number)) != number:
            yield f"row {number}: has the `item` of row {other}, so it needs a column `condition`"
            break
    early = {item.experiment for item in items.values() if item.critical[-1] < len(item.words)}
    for number in (number for number in unstarred if items[number].experiment in early):
        yield f"row {number}: no word is starred, unlike in other rows: mark one as *word*"


def plain(label: str) -> str:
    """Return a label without what programs change in it: capitals, and the zeros of 01 and 1.0."""
    text = "".join(folded(label).replace("−", "-").split())
    return re.sub(r"^(-?)0*(\d+)(?:[.,]0*)?$", r"\1\2", text)


def look_alikes(labels: Iterable[tuple[Any, str]], column: str) -> Iterator[tuple[Any, str]]:
    """Yield the place of each label that is a second spelling of another, with a message."""
    first: dict[str, str] = {}
    for place, label in labels:
        if (other := first.setdefault(plain(label), label)) != label:
            cause = f"'{other}' and '{label}' would be two values of `{column}`"
            yield place, f"{cause}: spell them alike, or give one another name"


def _ungrammatical_warnings(items: dict[int, Item], queries: Queries) -> Iterator[str]:
    """Warn for each condition by itself, so that a typo stands out from intended violations."""
    sizes = Counter((item.experiment, item.condition) for item in items.values())
    found: dict[tuple[str, str], list[int]] = {}
    for number, item in items.items():
        if not queries.begins_sentence(item.sentence):
            found.setdefault((item.experiment, item.condition), []).append(number)
    for key, numbers in found.items():
        rows = ", ".join(map(str, numbers[:8])) + (", …" if numbers[8:] else "")
        yield (
            f"{len(numbers):,} of the {sizes[key]:,} sentences of the condition '{key[1]}' are "
            f"ungrammatical (row {rows}), and get the network's measures only. "
            "Check them for typos. The first is "
            + queries.why_ungrammatical(items[numbers[0]].sentence)
        )


def _parse_probes(value: str, formula: Callable[[str], str], taken: set[str]) -> dict[str, str]:
    """Parse probes of the form `formula` or `name: formula`, separated by `;` or line breaks."""
    probes: dict[str, str] = {}
    for text in filter(None, map(str.strip, value.replace("\n", ";").split(";"))):
        named = re.fullmatch(r"(\w[\w ]*?) *:(.+)", text)
        name, written = named.groups() if named else (text, text)
        if name in taken:
            name = f"({name})"
        form = formula(written.strip())
        if probes.setdefault(name, form) != form:
            raise SituspaceError(f"two probes are called '{name}'")
    return probes


def _parse_starred_sentence(
    text: str, queries: Queries, language: Language
) -> tuple[list[str], list[int]]:
    """Return the words of a text such as `beth ordered *popcorn*`, and the critical positions.

    Positions count from 1. Without stars, the last word is the critical one.
    """
    spelling = language.spelling
    if "*" not in text or all(map(spelling.knows, text.split())):
        words = queries.words(text)
        return words, [len(words)]
    before, inside, *after = text.split("*")
    if len(after) != 1 or not inside.strip():
        raise SituspaceError(f'"{text}": put one pair of stars around the critical word or words')
    words = queries.words(before + inside + after[0])
    # Punctuation that is attached to a starred word, as in *menu.*, is not part of the region.
    region = spelling.split(inside)
    if re.search(r"\w[^\w\s]+$", inside.strip()):
        while region[1:] and not re.search(r"\w", region[-1]):
            region.pop()
    first = len(spelling.split(before))
    starred = words[first : first + len(region)]
    if not starred or list(map(folded, starred)) != list(map(folded, region[: len(starred)])):
        raise SituspaceError(f'"{text}": put one pair of stars around whole words')
    return words, list(range(first + 1, first + len(starred) + 1))

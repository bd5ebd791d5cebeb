"""The items of a word-by-word experiment: sentences or their beginnings, with what to measure."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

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
)
NETWORK_MEASURES = ("online_surprisal", "online_entropy_reduction", "hidden_change")
WORD_MEASURES = (*LANGUAGE_MEASURES, *NETWORK_MEASURES, "online_entropy")
_DESIGN = ("item", "condition", "experiment")
_READ = {"sentence", "probes", *_DESIGN}
_OWN_COLUMNS = {
    *("architecture", "entities", "objective", "split", "seed", "space", "row", "experiment"),
    *("item", "condition", "sentence", "position", "word", "critical", *WORD_MEASURES),
}


@dataclass(frozen=True)
class Item:
    row: int  # among the file's items, from 1
    experiment: str  # conditions are compared within one
    item: str
    condition: str
    words: list[str]
    critical: list[int]  # positions, from 1
    probes: dict[str, str]  # each formula in SMT-LIB, by the name of its column
    others: dict[str, str]  # the file's further columns

    @property
    def sentence(self) -> str:
        return " ".join(self.words)


def read_items(path: Path, language: Language, notes: list[str]) -> list[Item]:
    rows = read_sheet(path, ("sentence",), (*_DESIGN, "probes"), notes).rows
    used = [name for name in _DESIGN if any(row.get(name) for row in rows.values())]
    queries, items, faults = Queries(language), [], []
    formula = cache(lambda text: to_smtlib(queries.formula(text)))
    for count, (number, row) in enumerate(rows.items(), 1):
        try:
            for name in (name for name in used if not row[name]):
                raise SituspaceError(f"`{name}` is empty here, but not in other rows")
            words, critical = _starred(row["sentence"], queries, language)
            probes = _probes(row.get("probes", ""), formula)
            others = {name: cell for name, cell in row.items() if name not in _READ}
            design = row.get("experiment", ""), row.get("item") or str(count)
            condition = row.get("condition") or "all"
            items.append(Item(count, *design, condition, words, critical, probes, others))
        except SituspaceError as error:
            faults.append(f"{path}, row {number}: {error}")
        notes += [f"{path}, row {number}: {note}" for note in queries.notes]
        queries.notes.clear()
    raise_all(faults)
    warnings = [*_near_duplicates(items), *_unmarked(items, rows, "condition" in used)]
    notes += [f"{path}: {warning}" for warning in warnings]
    taken = _OWN_COLUMNS.union(*(item.probes for item in items))
    return [replace(item, others=_renamed(item.others, taken)) for item in items]


def items_identity(items: Sequence[Item]) -> str:
    """Return a digest of the items, and of the version of what is measured on them."""
    return digest([vars(item) for item in items], VERSIONS["word_measures"])


def _renamed(others: dict[str, str], taken: set[str]) -> dict[str, str]:
    """Keep a further column from taking the place of a measure or a probe."""
    return {f"{name}_given" if name in taken else name: cell for name, cell in others.items()}


def _unmarked(
    items: list[Item], rows: dict[int, dict[str, str]], has_conditions: bool
) -> Iterator[str]:
    """Warn of defaults that were probably not meant, as when a column has another name."""
    further = f"; the further columns ({', '.join(items[0].others)}) are only carried along"
    further = further if items[0].others else ""
    versions = Counter((item.experiment, item.item) for item in items)
    if not has_conditions and max(versions.values()) > 1:
        yield (
            "some rows share an `item` and have no `condition`, so all rows count as one "
            f"condition{further}"
        )
    starless = [number for number, row in rows.items() if "*" not in row["sentence"]]
    if len(starless) == len(rows):
        yield (
            "no word is starred, so each sentence is measured at its last word: write the critical "
            f"word as *word*{further}"
        )
    elif starless:
        yield (
            f"no word is starred in {len(starless):,} of the rows, such as row {starless[0]}, so "
            "those are measured at their last word"
        )


def _near_duplicates(items: list[Item]) -> Iterator[str]:
    for column in ("experiment", "condition", "item"):
        first: dict[str, str] = {}
        for name in dict.fromkeys(getattr(item, column) for item in items):
            plain = re.sub(r"\.0*$|\s", "", unicodedata.normalize("NFKC", name).casefold())
            if first.setdefault(plain, name) != name:
                yield f"'{first[plain]}' and '{name}' count as two values of `{column}`"


def _probes(cell: str, formula: Callable[[str], str]) -> dict[str, str]:
    probes: dict[str, str] = {}
    for text in filter(None, map(str.strip, cell.replace("\n", ";").split(";"))):
        named = re.fullmatch(r"(\w[\w ]*?) *:(.+)", text)
        name, written = named.groups() if named else (text, text)
        name, form = f"({name})" if name in _OWN_COLUMNS else name, formula(written.strip())
        if probes.setdefault(name, form) != form:
            raise SituspaceError(f"two probes are called '{name}'")
    return probes


def _starred(text: str, queries: Queries, language: Language) -> tuple[list[str], list[int]]:
    """Read `beth ordered *popcorn*`. Without stars, the last word is the critical one."""
    spelling = language.spelling
    if "*" not in text or all(map(spelling.knows, text.split())):
        words = queries.prefix(text)
        return words, [len(words)]
    before, inside, *after = text.split("*")
    if len(after) != 1 or not inside.strip():
        raise SituspaceError(f'"{text}": put one pair of stars around the critical word or words')
    words = queries.prefix(before + inside + after[0])
    # A sign that is attached to a starred word, as in *menu.*, is not starred with it.
    region = spelling.split(inside)
    if re.search(r"\w[^\w\s]+$", inside.strip()):
        while region[1:] and not re.search(r"\w", region[-1]):
            region.pop()
    first = len(spelling.split(before))
    starred = words[first : first + len(region)]
    if not starred or list(map(folded, starred)) != list(map(folded, region[: len(starred)])):
        raise SituspaceError(f'"{text}": put one pair of stars around whole words')
    return words, list(range(first + 1, first + len(starred) + 1))

"""The items of a word-by-word experiment: sentences or their beginnings, with what to measure."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from situspace.errors import SituspaceError, raise_all
from situspace.language.queries import Queries
from situspace.language.sentences import Language
from situspace.spreadsheets import read_sheet
from situspace.world.formulas import to_smtlib

LANGUAGE_MEASURES = (
    "syntactic_surprisal",
    "syntactic_entropy_reduction",
    "semantic_surprisal",
    "semantic_entropy_reduction",
)
NETWORK_MEASURES = ("online_surprisal", "online_entropy_reduction", "hidden_change")
WORD_MEASURES = (*LANGUAGE_MEASURES, *NETWORK_MEASURES, "online_entropy")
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
    rows = read_sheet(path, ("sentence",), ("item", "condition", "probes", "experiment"), notes)
    queries, items, faults = Queries(language), [], []
    for count, (number, row) in enumerate(rows.items(), 1):
        try:
            for name in ("item", "condition", "experiment"):
                if row.get(name) == "" and any(other[name] for other in rows.values()):
                    raise SituspaceError(f"`{name}` is empty here, but not in other rows")
            items.append(_item(count, dict(row), queries, language))
        except SituspaceError as error:
            faults.append(f"{path}, row {number}: {error}")
        notes += [f"{path}, row {number}: {note}" for note in queries.notes]
        queries.notes.clear()
    raise_all(faults[:20])
    notes += [f"{path}: {doubt}" for doubt in _near_duplicates(items)]
    return items


def _near_duplicates(items: list[Item]) -> Iterator[str]:
    for column in ("experiment", "condition", "item"):
        first: dict[str, str] = {}
        for name in dict.fromkeys(getattr(item, column) for item in items):
            plain = re.sub(r"\.0*$|\s", "", unicodedata.normalize("NFKC", name).casefold())
            if first.setdefault(plain, name) != name:
                yield f"'{first[plain]}' and '{name}' count as two values of `{column}`"


def _item(count: int, row: dict[str, str], queries: Queries, language: Language) -> Item:
    words, critical = _starred(row.pop("sentence"), queries, language)
    texts = filter(None, map(str.strip, row.pop("probes", "").replace("\n", ";").split(";")))
    probes: dict[str, str] = {}
    for text in texts:
        named = re.fullmatch(r"(\w[\w ]*?) *:(.+)", text)
        name, formula = named.groups() if named else (text, text)
        name = f"({name})" if name in _OWN_COLUMNS else name
        form = to_smtlib(queries.formula(formula.strip()))
        if probes.setdefault(name, form) != form:
            raise SituspaceError(f"two probes are called '{name}'")
    experiment, item, condition = (
        row.pop(name, "") for name in ("experiment", "item", "condition")
    )
    others = {f"{name}_given" if name in _OWN_COLUMNS else name: cell for name, cell in row.items()}
    return Item(
        count, experiment, item or str(count), condition or "all", words, critical, probes, others
    )


def _starred(text: str, queries: Queries, language: Language) -> tuple[list[str], list[int]]:
    """`beth ordered *popcorn*`. Without stars, the last word is the critical one."""
    if "*" not in text or set(text.split()) <= set(language.grammar.words):
        words = queries.prefix(text)
        return words, [len(words)]
    parts = text.split("*")
    before, inside = parts[:2]
    split_word = len(parts) == 3 and (before[-1:].strip() or parts[2][:1].isalnum())
    if len(parts) != 3 or split_word or not inside.strip():
        raise SituspaceError(f'"{text}": put one pair of stars around the critical word or words')
    words, first = queries.prefix("".join(parts)), len(before.split()) + 1
    critical = list(range(first, min(first + len(inside.split()), len(words) + 1)))
    if not critical:
        raise SituspaceError(f'"{text}": the stars hold no word of the language')
    return words, critical

"""A word's vector stands for its meaning. It is derived from the language, or read from a file."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from situspace.errors import SituspaceError, raise_all
from situspace.io.numbers import read_numbers
from situspace.io.spreadsheets import read_sheet
from situspace.language.spelling import folded


def coals(sentences: Iterable[tuple[str, float]], vocabulary: Sequence[str]) -> np.ndarray:
    """Return binary COALS vectors (Rohde, Gonnerman & Plaut 2009) from sentences and frequencies.

    Bit j of word i is on if the two words are neighbours more often than chance would have it.
    """
    index = {word: place for place, word in enumerate(vocabulary)}
    counts = np.zeros((len(index), len(index)))
    for sentence, frequency in sentences:
        for left, right in pairwise(sentence.split()):
            counts[index[left], index[right]] += frequency
    counts = counts + counts.T
    return counts.sum() * counts > np.outer(counts.sum(axis=1), counts.sum(axis=0))


def with_identifiers(bits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Append two random bits to each vector, so that none is contained in another.

    Two words share neither bit if one's vector is a subset of the other's.
    """
    contains = (bits[:, None] >= bits).all(axis=2)
    identifiers = np.zeros((len(bits), 2 * contains.sum(axis=1).max()), bool)
    # Subsets come first, so a word finds at most two bits taken for each word that it contains.
    for word in np.argsort(bits.sum(axis=1), kind="stable"):
        free = np.flatnonzero(~identifiers[contains[word]].any(axis=0))
        identifiers[word, rng.choice(free, 2, replace=False)] = True
    return np.hstack([bits, identifiers])


def read_word_vectors(path: Path, vocabulary: Sequence[str], notes: list[str]) -> np.ndarray:
    """Return the words' rows of a CSV file, divided by the largest absolute value among them."""
    sheet = read_sheet(path, ("word",), (), notes)
    listed: dict[str, list[int]] = {}
    for number, row in sheet.rows.items():
        listed.setdefault(row["word"], []).append(number)
    by_folded: dict[str, list[int]] = {}
    for word, numbers in listed.items():
        by_folded.setdefault(folded(word), []).extend(numbers)
    found = {word: listed.get(word) or by_folded.get(folded(word), []) for word in vocabulary}
    if missing := [word for word, numbers in found.items() if not numbers]:
        raise SituspaceError(f"{path}: has no row for the words {', '.join(map(repr, missing))}")
    raise_all(
        f"{path}:{numbers[1]}: '{word}' is also in row {numbers[0]}"
        for word, numbers in found.items()
        if numbers[1:]
    )
    cells = sheet.table.drop(columns="word").loc[[f"{path}:{row}" for (row,) in found.values()]]
    if cells.empty:
        raise SituspaceError(f"{path}: needs a column for each dimension, beside `word`")
    vectors = cells.apply(read_numbers, separator=sheet.separator).to_numpy()
    for row, column in np.argwhere(np.isnan(vectors)):
        text = cells.iloc[row, column]
        cause = f"should be a number, not '{text}'" if text else "has no value"
        raise SituspaceError(f"{cells.index[row]}: `{cells.columns[column]}` {cause}")
    first: dict[bytes, str] = {}
    for word, vector in zip(vocabulary, vectors, strict=True):
        if (same := first.setdefault(vector.tobytes(), word)) != word:
            notes.append(f"{path}: '{same}' and '{word}' have one vector, and so one meaning")
    return vectors / (np.abs(vectors).max() or 1)

"""Every file, command and function splits typed text into a grammar's words by these rules."""

import re
import unicodedata
from collections.abc import Sequence

_PIECE = re.compile(r"\w+|\W")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def folded(text: str) -> str:
    """Return the text without what a word processor changes: capitals, quotes and ligatures."""
    return unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES).lower()


class Spelling:
    """This class splits text into a grammar's words.

    A punctuation mark that is a word of the grammar may be attached to its neighbour, as in
    `library,`. A final full stop is left out if the grammar has none. Text that is not a word of
    the grammar stays as it was typed.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._words = set(words)
        self._by_folded = {folded(word): word for word in reversed(words)}

    def knows(self, word: str) -> bool:
        return word in self._words

    def split(self, text: str) -> list[str]:
        chunks = unicodedata.normalize("NFC", text).split()
        words = [word for chunk in chunks for word in self._split_chunk(chunk)]
        while words[-1:] == ["."] and not self.knows("."):
            words.pop()
        return words

    def _word(self, typed: str) -> str | None:
        return typed if typed in self._words else self._by_folded.get(folded(typed))

    def _split_chunk(self, chunk: str) -> list[str]:
        """Take the longest word that begins the chunk, and go on after it."""
        pieces = _PIECE.findall(chunk)
        for end in range(len(pieces), 0, -1):
            if word := self._word("".join(pieces[:end])):
                return [word, *self._split_chunk("".join(pieces[end:]))]
        # An unknown word stays whole for the error message, but loses its trailing punctuation.
        stem = chunk.rstrip(".,;:!?")
        if stem and stem != chunk:
            return [stem, *self._split_chunk(chunk[len(stem) :])]
        return [stem] if stem else list(chunk)

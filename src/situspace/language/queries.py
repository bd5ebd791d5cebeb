"""Users ask questions by typing a formula, a sentence or the beginning of a sentence."""

from bisect import bisect_left
from functools import cached_property

from situspace.errors import SituspaceError
from situspace.language.sentences import Language
from situspace.language.spelling import folded
from situspace.world.closed_formulas import SMTLIB, read_formula
from situspace.world.formulas import Formula, to_text
from situspace.world.notation import FormulaError


class Queries:
    """This class interprets typed queries, and collects warnings about them in `notes`."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self.notes: list[str] = []  # warnings about likely misreadings
        self._beginnings: dict[str, list[str]] = {}

    def formula(self, text: str) -> Formula:
        """Parse and ground a formula, which must have no free variables."""
        try:
            return read_formula(text, self._language.world.signature, self.notes)
        except FormulaError as error:
            raise SituspaceError(f"the formula `{text}`: {error}") from None

    def form(self, text: str) -> Formula:
        """Return the logical form of the text, which is a formula or a sentence of the language."""
        language = self._language
        signs = any(sign in text for sign in ("(", "&", "|", "->", *"¬∧∨→↔"))
        atom = text.strip().lstrip("-") in language.world.atoms
        if (atom or SMTLIB.fullmatch(text)) and text.strip() not in language.readings:
            return self.formula(text)
        if signs and not all(map(language.spelling.knows, language.spelling.split(text))):
            return self.formula(text)
        sentence, reading = language.interpret(text)
        if language.readings[sentence][1:]:
            self.notes.append(
                f'"{sentence}" is ambiguous, and is read as {to_text(reading.formula)}'
            )
        return reading.formula

    @cached_property
    def _sentences(self) -> list[tuple[str, str]]:
        return sorted((f"{folded(text)} ", text) for text in self._language.readings)

    def _as_beginning(self, text: str) -> list[str]:
        """Return the words as some sentence begins with them, or [] if none does."""
        typed = " ".join(self._language.spelling.split(text))
        if not typed:
            raise SituspaceError("the sentence is empty")
        for spelling in (typed, typed.removesuffix(" .")):
            if spelling not in self._beginnings:
                self._beginnings[spelling] = self._beginning(spelling)
            if beginning := self._beginnings[spelling]:
                return list(beginning)
        return []

    def begins_sentence(self, text: str) -> bool:
        return bool(self._as_beginning(text))

    def why_ungrammatical(self, text: str) -> str:
        """Quote a text that begins no sentence, and say where it goes wrong."""
        return str(self._language.non_sentence_error(text))

    @cached_property
    def _vocabulary(self) -> set[str]:
        return {word for sentence in self._language.readings for word in sentence.split()}

    def words(self, text: str) -> list[str]:
        """Return the text's words as the language spells them. They need not be grammatical."""
        if beginning := self._as_beginning(text):
            return beginning
        words = self._language.spelling.split(text)
        if not all(map(self._language.spelling.knows, words)):
            raise self._language.non_sentence_error(text)
        for word in (word for word in words if word not in self._vocabulary):
            raise SituspaceError(f"\"{text}\": no sentence has '{word}', so no network knows it")
        return words

    def _beginning(self, spelling: str) -> list[str]:
        """Return the words as some sentence begins with them, or [] if none does.

        A sentence with exactly the typed capitalisation is preferred.
        """
        start, stop = (
            bisect_left(self._sentences, (f"{folded(spelling)} {end}",))
            for end in ("", "\U0010ffff")
        )
        matches = [sentence for _, sentence in self._sentences[start:stop]]
        words = spelling.split()
        if any(f"{sentence} ".startswith(f"{spelling} ") for sentence in matches):
            return words
        return matches[0].split()[: len(words)] if matches else []

"""What users type to ask a question: a formula, or the beginning of a sentence."""

import unicodedata
from bisect import bisect_left
from functools import cached_property

from situspace.errors import SituspaceError
from situspace.language.sentences import Language
from situspace.world.formulas import Formula
from situspace.world.grounding import Grounder
from situspace.world.notation import FormulaError, parse_formula


class Queries:
    def __init__(self, language: Language) -> None:
        self._language = language
        self.notes: list[str] = []  # what may not be read as its writer meant

    def formula(self, text: str) -> Formula:
        grounder = Grounder(self._language.world.signature)
        try:
            expression = parse_formula(text, self.notes)
            for name in sorted(map(str, expression.free())):
                raise FormulaError(f"the variable '{name}' is not bound: add `exists {name}.`")
            self.notes += [f"in `{text}`, {own}" for own in grounder.narrowings(expression)]
            return grounder.instances(expression)[0]
        except FormulaError as error:
            raise SituspaceError(f"the formula `{text}`: {error}") from None

    def form(self, text: str) -> Formula:
        """Of a formula, or of a sentence of the language."""
        words, atoms = text.split(), self._language.world.atoms
        signs = any(sign in text for sign in ("(", "&", "|", "->", *"¬∧∨→↔"))
        bare = text.strip().lstrip("-") in atoms and text.strip() not in self._language.readings
        if bare or (signs and not set(words) <= set(self._language.grammar.words)):
            return self.formula(text)
        return self._language.interpret(text)[1].formula

    @cached_property
    def _sentences(self) -> list[tuple[str, str]]:
        return sorted((f"{own.lower()} ", f"{own} ") for own in self._language.readings)

    def prefix(self, text: str) -> list[str]:
        """The words as the language spells them, whatever the capitals and the final stop."""
        typed = " ".join(unicodedata.normalize("NFC", text).split())
        if not typed:
            raise SituspaceError("the sentence is empty")
        stops = [] if typed[-1].isalnum() else [f"{typed[:-1]} {typed[-1]}"]
        for spelling in (f"{own} " for own in (typed, *stops, typed.rstrip(". "))):
            start, stop = (
                bisect_left(self._sentences, (spelling.lower() + end,))
                for end in ("", "\U0010ffff")
            )
            if matches := [sentence for _, sentence in self._sentences[start:stop]]:
                exact = any(sentence.startswith(spelling) for sentence in matches)
                return spelling.split() if exact else matches[0].split()[: len(spelling.split())]
        return self._language.interpret(text)[0].split()  # which says where it goes wrong

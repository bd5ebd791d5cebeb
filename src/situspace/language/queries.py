"""Users ask questions by typing a formula, a sentence or the beginning of a sentence."""

import re
from bisect import bisect_left
from functools import cached_property

from situspace.errors import SituspaceError, suggestion
from situspace.language.sentences import Language
from situspace.language.spelling import folded
from situspace.world.formulas import TRUE, Formula, atoms_in, from_smtlib, to_smtlib, to_text
from situspace.world.grounding import Grounder
from situspace.world.notation import FormulaError, parse_formula

# In SMT-LIB every atom stands between bars, so no formula of world.yaml's notation looks like this.
_SMTLIB = re.compile(
    r"(?:\s*(?:\|[^|\s]+\||\(\(_ at-least \d+\)|\((?:and|or|not)\b|\)|true|false))+\s*"
)


def _is_whole(formula: Formula) -> bool:
    """Tell whether every negation in the formula has exactly one part."""
    return isinstance(formula, str) or (
        (formula.operator != "not" or len(formula.parts) == 1)
        and all(map(_is_whole, formula.parts))
    )


class Queries:
    """This class interprets typed queries, and collects warnings about them in `notes`."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self.notes: list[str] = []  # warnings about likely misreadings
        self._beginnings: dict[str, list[str]] = {}

    def formula(self, text: str) -> Formula:
        """Parse and ground a formula, which must have no free variables."""
        if _SMTLIB.fullmatch(text) and text.strip() not in self._language.world.atoms:
            return self._from_smtlib(text)
        grounder = Grounder(self._language.world.signature)
        try:
            expression = parse_formula(text, self.notes)
            for name in sorted(map(str, expression.free())):
                raise FormulaError(f"the variable '{name}' is not bound: add `exists {name}.`")
            for narrowing in grounder.narrowings(expression):
                if narrowing.named:
                    raise FormulaError(str(narrowing))
                self.notes.append(f"in `{text}`, {narrowing}")
            return grounder.instances(expression)[0]
        except FormulaError as error:
            raise SituspaceError(f"the formula `{text}`: {error}") from None

    def _from_smtlib(self, text: str) -> Formula:
        """Read a formula as the tables of sentences have it."""
        try:
            formula = from_smtlib(text)
        except (KeyError, StopIteration):
            formula = TRUE
        if "".join(to_smtlib(formula).split()) != "".join(text.split()) or not _is_whole(formula):
            raise SituspaceError(f"the formula `{text}`: not a whole formula in SMT-LIB")
        atoms = self._language.world.atoms
        for atom in (atom for atom in atoms_in(formula) if atom not in atoms):
            hint = suggestion(atom, atoms)
            raise SituspaceError(f"the formula `{text}`: unknown atom '{atom}'{hint}")
        return formula

    def form(self, text: str) -> Formula:
        """Return the logical form of the text, which is a formula or a sentence of the language."""
        language = self._language
        signs = any(sign in text for sign in ("(", "&", "|", "->", *"¬∧∨→↔"))
        atom = text.strip().lstrip("-") in language.world.atoms
        if (atom or _SMTLIB.fullmatch(text)) and text.strip() not in language.readings:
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

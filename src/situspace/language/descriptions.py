"""This module puts situations into words, for a model that is prompted."""

import re
from collections.abc import Iterable, Iterator

from situspace.errors import raise_all
from situspace.language.sentences import Language
from situspace.language.unification import variables_in
from situspace.world.formulas import atom_name, split_atom

_PLACE = re.compile(r"\{([^{}]*)\}")
_FURTHER = "further instructions"  # a key of `describe` that cannot be a name
_INSTRUCTIONS = (
    "Decide whether a sentence is true in a situation. The situation lists all that is the case, "
    "and what it does not list is false."
)


class Describer:
    """A describer words atoms by the `describe` of world.yaml, or else in their own notation.

    `describe` is checked only here, since a world may inherit one that does not fit it.
    """

    def __init__(self, language: Language) -> None:
        self._language, self._signature = language, language.world.signature
        described = language.world.file.describe.items()
        self._wording = {name: " ".join(text.split()) for name, text in described if text}
        opening = f"{_INSTRUCTIONS} {self._wording.pop(_FURTHER, '')}".strip()
        raise_all(self._faults())
        self.instructions = "\n".join([opening, *dict.fromkeys(self._glossary())])

    def _faults(self) -> Iterator[str]:
        signature, document = self._signature, self._language.world.document
        arities = dict.fromkeys(signature.entities, 0)
        arities |= {name: len(sorts) for name, sorts in signature.predicates.items()}
        arities |= {name: len(min(rows)) for name, rows in signature.facts.items()}
        first: dict[str, str] = {}
        for name, text in self._wording.items():
            places = [str(number + 1) for number in range(arities.get(name, 0))]
            if name not in arities:
                yield from document.unknown([name], "name", arities, "describe", name)
            elif set(_PLACE.findall(text)) != set(places):
                wanted = " and ".join(f"{{{place}}}" for place in places) or "nothing"
                yield f"{document.place('describe', name)}: should have {wanted} in braces"
        for atom in () if self._wording.keys() - arities else signature.atoms:
            if (other := first.setdefault(self._fact(atom), atom)) != atom:
                yield f"{document.place('describe')}: {other} and {atom} get the same words"
                break

    def _name(self, entity: str) -> str:
        return self._wording.get(entity, entity)

    def _fact(self, atom: str) -> str:
        predicate, arguments = split_atom(atom)
        if predicate not in self._wording:
            return atom
        names = {str(number): self._name(entity) for number, entity in enumerate(arguments, 1)}
        return _PLACE.sub(lambda place: names.get(place[1], ""), self._wording[predicate])

    def situation(self, atoms: Iterable[str]) -> str:
        return " ".join(f"{self._fact(atom)}." for atom in atoms) or "Nothing is the case."

    def _meaningful(self) -> set[tuple[str, str]]:
        """Return the categories' features that reach a meaning, unlike those for agreement."""
        grammar, roles = self._language.grammar, self._language.world.file.roles
        pending = {(grammar.start, name.upper()) for name in ("sem", *roles)}
        found: set[tuple[str, str]] = set()
        while pending:
            found.add(key := pending.pop())
            for rule in (rule for rule in grammar.rules if rule.left.name == key[0]):
                passed = set(variables_in(dict(rule.left.features).get(key[1])))
                for child, features in (part for part in rule.right if not isinstance(part, str)):
                    pending |= {(child, f) for f, v in features if passed & {*variables_in(v)}}
            pending -= found
        return found

    def _glossary(self) -> Iterator[str]:
        """Say what the general words and the synonyms cover, and list the facts that forms use."""
        signature, grammar = self._signature, self._language.grammar
        explained, meaningful = set(), self._meaningful()
        for rule in grammar.rules:
            category, features = rule.left
            values = {str(value) for name, value in features if (category, name) in meaningful}
            named = sorted(values & signature.denotations.keys())
            if len(named) == 1 and rule.right and all(isinstance(w, str) for w in rule.right):
                words = " ".join(map(str, rule.right))
                covered = " or ".join(map(self._name, signature.denotations[named[0]]))
                if not f" {covered}".endswith(f" {words}"):
                    yield f'"{words}" means {covered}.'
                explained.add(named[0])
        used = set(re.findall(r"\w+", grammar.text)) - explained
        for name in (name for name in signature.facts if name in used):
            if name in signature.denotations:
                yield f'"{name}" covers {", ".join(map(self._name, signature.denotations[name]))}.'
            else:
                facts = (atom_name(name, row) for row in sorted(signature.facts[name]))
                yield f"In every situation: {self.situation(facts)}"

    def prompt(self, situation: str, sentence: str) -> str:
        """Return the instructions and, after the only empty line, the question."""
        return (
            f"{self.instructions}\n\nSituation: {situation}\nSentence: {sentence}\n"
            "Is the sentence true in the situation? Answer yes or no.\nAnswer:"
        )

"""A world's language: every sentence with its event and its logical form."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from nltk.sem.logic import Expression

from situspace.errors import SituspaceError, raise_all, suggestion
from situspace.language.events import Event, EventSemantics
from situspace.language.generation import generate
from situspace.language.grammar import Rule, read_feature_grammar
from situspace.language.grammar_lint import grammar_notes, narrows_in_nltk, unfilled_roles
from situspace.language.spelling import Spelling, folded
from situspace.language.unification import Label
from situspace.world.files import WorldFiles
from situspace.world.formulas import Formula
from situspace.world.grounding import Grounder
from situspace.world.model import World
from situspace.world.notation import FormulaError, UnknownNameError


@dataclass(frozen=True)
class Reading:
    event: Event
    formula: Formula
    compositional: bool  # the form comes from a λ-term, and the event only describes the sentence


class Language:
    def __init__(self, world: World, files: WorldFiles) -> None:
        self.world = world
        self.grammar = read_feature_grammar(files.layers["grammar.fcfg"])
        self.spelling = Spelling(self.grammar.words)
        self.semantics = EventSemantics(world)
        self.files = files
        self._grounder = Grounder(world.signature)
        self._narrowings: dict[str, str] = {}  # one for each rule is enough
        raise_all(unfilled_roles(self.grammar, world.file.roles))

    @property
    def notes(self) -> list[str]:
        """What in the world's files may not be read as their writer meant, each with its place."""
        tests = (
            self.files.document("tests.yaml").notes if self.files.layers.get("tests.yaml") else []
        )
        notes = [*self.files.notes, *self.world.notes, *grammar_notes(self.grammar), *tests]
        # What a quantifier leaves out shows only in whole sentences, which take time to generate.
        if self.grammar.has_terms and self.readings:
            notes += self._narrowings.values()
        return list(dict.fromkeys(notes))

    @cached_property
    def readings(self) -> dict[str, list[Reading]]:
        """Sentences in sorted order. An ambiguous one has several readings; the first is used."""
        meanings: dict[Label, Reading | None] = {}
        faults: dict[str, str] = {}  # one for each rule is enough
        rank = {rule: index for index, rule in enumerate(self.grammar.rules)}
        readings = {}
        for sentence, parses in self._parses.items():
            found: dict[Formula, Reading] = {}
            for label, rule in sorted(parses, key=lambda parse: rank[parse[1]]):
                if label not in meanings:
                    place = rule.place
                    doubts: list[str] = []
                    try:
                        meanings[label] = self._interpret(label.features, doubts)
                    except FormulaError as error:
                        place = self._origin(error) or place
                        faults.setdefault(place, f'{place}: in "{sentence}": {error}')
                        meanings[label] = None
                    for doubt in doubts:
                        self._narrowings.setdefault(place, f'{place}: in "{sentence}": {doubt}')
                if reading := meanings[label]:
                    found.setdefault(reading.formula, reading)
            if found:
                readings[sentence] = list(found.values())
        raise_all(faults.values())
        if not readings:
            place = self.grammar.rules[0].place
            raise SituspaceError(f"{place}: the grammar gives no sentence")
        return readings

    def _interpret(self, features: dict[str, object], doubts: list[str]) -> Reading | None:
        file, denotations = self.world.file, self.world.signature.denotations
        kind, term = features.get("EVENT"), features.get("SEM")
        roles = tuple((r, str(features[r.upper()])) for r in file.roles if r.upper() in features)
        event = Event(None if kind is None else str(kind), roles)
        for role, value in roles:
            if value not in denotations:
                hint = suggestion(value, denotations)
                raise FormulaError(f"{role} is '{value}', which world.yaml does not declare{hint}")
        if isinstance(term, Expression):
            return Reading(event, self._ground(term, doubts), compositional=True)
        if kind is None and term is not None:
            raise FormulaError(f"SEM should be one λ-term in < >, not {term!r}")
        if kind is None:
            raise FormulaError("the sentence has neither an EVENT nor a SEM=<λ-term>")
        if event.type not in file.events:
            raise UnknownNameError("event type", str(kind), file.events)
        known = [role.upper() for role in file.roles]
        for name, stray in features.items():
            # A misspelt role would otherwise drop part of the meaning without a word.
            if name not in (*known, "EVENT") and isinstance(stray, str) and stray in denotations:
                raise FormulaError(f"'{name}' is not a role of world.yaml{suggestion(name, known)}")
        formula = self.semantics.form(event)
        return None if formula is None else Reading(event, formula, compositional=False)

    def _ground(self, term: Expression, doubts: list[str]) -> Formula:
        for name in sorted(map(str, term.variables())):
            if name.startswith("?"):
                raise FormulaError(f"{name} in <{term}> gets no value from any phrase")
            raise FormulaError(f"the variable '{name}' is not bound in <{term}>")
        formula = self._grounder.instances(term)[0]
        for narrowing in self._grounder.narrowings(term):
            if narrowing.named:
                raise FormulaError(f"in <{term}>, {narrowing}")
            doubts.append(f"in <{term}>, {narrowing}")
        return formula

    def interpret(self, text: str) -> tuple[str, Reading]:
        """Return the sentence as the language spells it, and its first reading.

        A final full stop may be left out, or added, if the language has the sentence only so.
        """
        words = self.spelling.split(text)
        typed = " ".join(words)
        for spelling in (typed, typed.removesuffix(" ."), f"{typed} ."):
            known = spelling in self.readings
            if sentence := spelling if known else self._by_folded.get(folded(spelling)):
                return sentence, self.readings[sentence][0]
        raise self._refusal(text, words)

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {folded(sentence): sentence for sentence in reversed(self.readings)}

    @cached_property
    def _parses(self) -> dict[str, list[tuple[Label, Rule]]]:
        return generate(self.grammar, self.world.file.max_words)

    @cached_property
    def canonical_grammar(self) -> str:
        """Return the text that stands for the grammar in identities.

        Without `% start` it names the first rule's own left side, as NLTK does, wherever that gives
        the same language. Models that were stored under that text then stay current.
        """
        grammar = self.grammar
        as_nltk = replace(grammar, goal=grammar.nltk_goal)
        if narrows_in_nltk(grammar):
            parses = generate(as_nltk, self.world.file.max_words), self._parses
            if len({sum(map(len, found.values())) for found in parses}) > 1:
                return grammar.text
        return as_nltk.text

    def _origin(self, error: FormulaError) -> str | None:
        """The first rule that has the name which the world does not know."""
        if not isinstance(error, UnknownNameError):
            return None
        name = re.compile(rf"\b{re.escape(error.name)}\b")
        return next(
            (r.place for r in self.grammar.rules if name.search(str(r.left.features))), None
        )

    def _refusal(self, text: str, words: list[str]) -> SituspaceError:
        place = f'"{text}" in {self.grammar.rules[-1].place.rpartition(":")[0]}'
        for position, word in enumerate(words, 1):
            if not self.spelling.knows(word):
                hint = suggestion(word, self.grammar.words)
                return SituspaceError(f"{place}, word {position}: unknown word '{word}'{hint}")
        if " ".join(words) in self._parses:
            return SituspaceError(f"{place}: dropped, because its roles must be `distinct`")
        return SituspaceError(f"{place}, {self._where_it_breaks(words)}")

    def _where_it_breaks(self, words: list[str]) -> str:
        candidates = [sentence.split() for sentence in self.readings]
        position = 0
        for word in words:
            if not (going_on := [c for c in candidates if c[position : position + 1] == [word]]):
                break
            candidates, position = going_on, position + 1
        following = sorted({c[position] for c in candidates if len(c) > position})
        cause = f"'{words[position]}' cannot stand here" if words[position:] else "it ends too soon"
        hint = f"try {', '.join(following[:12])}" if following else "end the sentence before it"
        return f"word {position + 1}: not a sentence of the language: {cause}; {hint}"

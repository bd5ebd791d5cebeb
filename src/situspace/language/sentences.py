"""A world's language: every sentence with its event and its logical form."""

from dataclasses import dataclass
from functools import cached_property

from nltk.sem.logic import Expression

from situspace.errors import SituspaceError, raise_all, suggestion
from situspace.language.events import Event, EventSemantics
from situspace.language.generation import generate
from situspace.language.grammar import Features, read_feature_grammar
from situspace.world.files import WorldFiles
from situspace.world.formulas import Formula
from situspace.world.grounding import FormulaError, Grounder
from situspace.world.model import World


@dataclass(frozen=True)
class Reading:
    event: Event
    formula: Formula
    compositional: bool  # the form comes from a λ-term, and the event only describes the sentence


class Language:
    def __init__(self, world: World, files: WorldFiles) -> None:
        self.world = world
        self.grammar = read_feature_grammar(files.layers["grammar.fcfg"])
        self.semantics = EventSemantics(world)
        self._grounder = Grounder(world.signature)

    @cached_property
    def readings(self) -> dict[str, list[Reading]]:
        """Sentences in sorted order. An ambiguous one has several readings; the first is used."""
        meanings: dict[Features, Reading | None] = {}
        faults: dict[str, str] = {}  # one for each rule is enough
        rank = {rule.place: index for index, rule in enumerate(self.grammar.rules)}
        readings = {}
        for sentence, parses in generate(self.grammar, self.world.file.max_words).items():
            found: dict[Formula, Reading] = {}
            for features, place in sorted(parses, key=lambda parse: rank[parse[1]]):
                if features not in meanings:
                    try:
                        meanings[features] = self._interpret(dict(features))
                    except FormulaError as error:
                        faults.setdefault(place, f'{place}: in "{sentence}": {error}')
                        meanings[features] = None
                if reading := meanings[features]:
                    found.setdefault(reading.formula, reading)
            if found:
                readings[sentence] = list(found.values())
        raise_all(faults.values())
        if not readings:
            raise SituspaceError(f"{self.grammar.rules[0].place}: the grammar gives no sentence")
        return readings

    def _interpret(self, features: dict[str, object]) -> Reading | None:
        file, denotations = self.world.file, self.world.signature.denotations
        kind, term = features.get("EVENT"), features.get("SEM")
        roles = tuple((r, str(features[r.upper()])) for r in file.roles if r.upper() in features)
        event = Event(None if kind is None else str(kind), roles)
        for role, value in roles:
            if value not in denotations:
                hint = suggestion(value, denotations)
                raise FormulaError(f"{role} is '{value}', which world.yaml does not declare{hint}")
        if isinstance(term, Expression):
            if free := sorted(map(str, term.free())):
                raise FormulaError(f"the variable '{free[0]}' is not bound in <{term}>")
            return Reading(event, self._grounder.instances(term)[0], compositional=True)
        if kind is None:
            raise FormulaError("the sentence has neither an EVENT nor a SEM=<λ-term>")
        if event.type not in file.events:
            raise FormulaError(f"unknown event type '{kind}'{suggestion(str(kind), file.events)}")
        known = [role.upper() for role in file.roles]
        for name, stray in features.items():
            # A misspelt role would otherwise drop part of the meaning without a word.
            if name not in (*known, "EVENT") and isinstance(stray, str) and stray in denotations:
                raise FormulaError(f"'{name}' is not a role of world.yaml{suggestion(name, known)}")
        formula = self.semantics.form(event)
        return None if formula is None else Reading(event, formula, compositional=False)

    def interpret(self, text: str) -> tuple[str, Reading]:
        """The sentence as the language spells it, and its reading."""
        spelling = {word.lower(): word for word in self.grammar.words}
        words, place = [], f'"{text}" in {self.grammar.rules[-1].place.rpartition(":")[0]}'
        for position, typed in enumerate(text.strip().rstrip(".").split(), 1):
            if typed.lower() not in spelling:
                hint = suggestion(typed, self.grammar.words)
                raise SituspaceError(f"{place}, word {position}: unknown word '{typed}'{hint}")
            words.append(typed if typed in self.grammar.words else spelling[typed.lower()])
        sentence = " ".join(words)
        if sentence not in self.readings:
            if sentence in generate(self.grammar, self.world.file.max_words):
                raise SituspaceError(f"{place}: dropped, because its roles must be `distinct`")
            raise SituspaceError(f"{place}, {self._where_it_breaks(words)}")
        return sentence, self.readings[sentence][0]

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

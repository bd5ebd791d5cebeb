"""A world's language pairs every sentence with its event and its logical form."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod

from nltk.sem.logic import Expression

from situspace.errors import SituspaceError, raise_all, suggestion
from situspace.language.events import Event, EventSemantics
from situspace.language.generation import generate, nesting_depths
from situspace.language.grammar import Rule, read_feature_grammar
from situspace.language.grammar_lint import grammar_notes, narrows_in_nltk, unfilled_roles
from situspace.language.spelling import Spelling, folded
from situspace.language.unification import Label
from situspace.world.files import WorldFiles
from situspace.world.formulas import Formula, disjunction
from situspace.world.grounding import Grounder
from situspace.world.limits import MAX_DISJUNCTS, MAX_TOTAL_SIZE
from situspace.world.model import World
from situspace.world.notation import FormulaError, UnknownNameError, to_notation
from situspace.world.solver import Solver

_SAMPLED_MEANINGS = 200


@dataclass(frozen=True)
class Reading:
    event: Event
    formula: Formula
    compositional: bool  # the form comes from a λ-term, and the event only describes the sentence
    term: Expression | None = field(default=None, compare=False)  # that λ-term


class Language:
    """A language holds the sentences that a world's grammar generates, and their readings."""

    def __init__(self, world: World, files: WorldFiles, each_reading: bool = False) -> None:
        self.world, self.each_reading = world, each_reading
        self.grammar = read_feature_grammar(files.layers["grammar.fcfg"], files.first_edition)
        self.spelling = Spelling(self.grammar.words)
        self.semantics = EventSemantics(world)
        self.files = files
        self._depths: dict[str, dict[str, int]] = {}
        self._grounder = Grounder(world.signature)
        self._narrowings: dict[str, str] = {}  # keeps one warning for each rule
        raise_all(unfilled_roles(self.grammar, world.file.roles))

    def depths(self, category: str) -> dict[str, int]:
        """Return how deeply each sentence nests phrases of this category."""
        if category not in self._depths:
            max_words = self.world.file.max_words
            self._depths[category] = nesting_depths(self.grammar, max_words, category)
        return self._depths[category]

    @property
    def notes(self) -> list[str]:
        """Return a warning, with its place, for each likely misreading of the world's files."""
        tests = (
            self.files.document("tests.yaml").notes if self.files.layers.get("tests.yaml") else []
        )
        notes = [*self.files.notes, *self.world.notes, *grammar_notes(self.grammar), *tests]
        # A quantifier's range is known only in whole sentences. Generating them is slow, so it is
        # done here only if the grammar has λ-terms.
        if self.grammar.has_terms and self.readings:
            notes += self._narrowings.values()
        return list(dict.fromkeys(notes))

    @cached_property
    def readings(self) -> dict[str, list[Reading]]:
        """Map each sentence, in sorted order, to its readings.

        An ambiguous sentence has several readings, of which the first consistent one comes first
        and is used. With `each_reading`, their disjunction comes before them all.
        """
        readings = {
            sentence: self._in_order(found, self._first_consistent(found))
            for sentence, found in self._by_rule(self._parses).items()
        }
        if not readings:
            place = self.grammar.rules[0].place
            raise SituspaceError(f"{place}: the grammar gives no sentence")
        return readings

    def quantified_form(self, sentence: str) -> str:
        """Write a sentence's form in the notation of world.yaml, with its quantifiers."""
        first, *others = self.readings[sentence]
        readings = others if self.each_reading and others else [first]
        return " | ".join(
            to_notation(r.term) if r.term else self.semantics.quantified_form(r.event)
            for r in readings
        )

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self.world)

    def _first_consistent(self, readings: list[Reading]) -> int:
        if self.files.first_edition or not readings[1:]:
            return 0
        return next((n for n, r in enumerate(readings) if self._solver.satisfiable(r.formula)), 0)

    def _in_order(self, readings: list[Reading], first: int) -> list[Reading]:
        ordered = [readings[first], *readings[:first], *readings[first + 1 :]]
        if not (self.each_reading and readings[1:]):
            return ordered
        return [Reading(ordered[0].event, disjunction(r.formula for r in readings), True), *ordered]

    def _by_rule(self, sentences: dict[str, list[tuple[Label, Rule]]]) -> dict[str, list[Reading]]:
        """Return the distinct readings of each of these sentences, in the order of their rules."""
        self._check_size(list({label: None for found in sentences.values() for label, _ in found}))
        meanings: dict[Label, Reading | None] = {}
        faults: dict[str, str] = {}  # keeps one fault for each rule
        rank = {rule: index for index, rule in enumerate(self.grammar.rules)}
        readings = {}
        for sentence, parses in sentences.items():
            by_formula: dict[Formula, Reading] = {}
            for label, rule in sorted(parses, key=lambda parse: rank[parse[1]]):
                if label not in meanings:
                    place = rule.place
                    warnings: list[str] = []
                    try:
                        meanings[label] = self._interpret(label.features, warnings)
                    except FormulaError as error:
                        place = self._place_of_unknown_name(error) or place
                        faults.setdefault(place, f'{place}: in "{sentence}": {error}')
                        meanings[label] = None
                    for warning in warnings:
                        self._narrowings.setdefault(place, f'{place}: in "{sentence}": {warning}')
                if reading := meanings[label]:
                    by_formula.setdefault(reading.formula, reading)
            if by_formula:
                readings[sentence] = list(by_formula.values())
        raise_all(faults.values())
        return readings

    def _check_size(self, labels: list[Label]) -> None:
        """Refuse meanings that are too large together, as judged from a sample of them."""
        denotations, roles = self.world.signature.denotations, self.world.file.roles
        sizes = []
        for label in labels[:: len(labels) // _SAMPLED_MEANINGS + 1]:
            if isinstance(term := label.features.get("SEM"), Expression):
                sizes.append(self._grounder.size(term))
            else:
                fillers = (str(label.features.get(role.upper())) for role in roles)
                choices = prod(len(denotations.get(filler, [filler])) for filler in fillers)
                sizes.append(min(choices, MAX_DISJUNCTS))
        if sum(sizes) * len(labels) > MAX_TOTAL_SIZE * len(sizes):
            raise SituspaceError(
                f"{self.grammar.rules[0].place}: the {len(labels):,} meanings are too large to "
                f"ground: the limit is {MAX_TOTAL_SIZE:,} subformulas in all; narrow the grammar"
            )

    def _interpret(self, features: dict[str, object], warnings: list[str]) -> Reading | None:
        """Return the reading that a sentence's features give, or None if `distinct` excludes it."""
        file = self.world.file
        denotations = self.world.signature.denotations
        kind, term = features.get("EVENT"), features.get("SEM")
        roles = tuple((r, str(features[r.upper()])) for r in file.roles if r.upper() in features)
        event = Event(None if kind is None else str(kind), roles)
        for role, value in roles:
            if value not in denotations:
                hint = suggestion(value, denotations)
                raise FormulaError(f"{role} is '{value}', which world.yaml does not declare{hint}")
        if isinstance(term, Expression):
            return Reading(event, self._ground(term, warnings), compositional=True, term=term)
        if kind is None and term is not None:
            raise FormulaError(f"SEM should be one λ-term in < >, not {term!r}")
        if kind is None:
            raise FormulaError("the sentence has neither an EVENT nor a SEM=<λ-term>")
        if event.type not in file.events:
            raise UnknownNameError("event type", str(kind), file.events)
        known = [role.upper() for role in file.roles]
        for name, stray in features.items():
            # A misspelt role would otherwise silently drop part of the meaning.
            if name not in (*known, "EVENT") and isinstance(stray, str) and stray in denotations:
                raise FormulaError(f"'{name}' is not a role of world.yaml{suggestion(name, known)}")
        formula = self.semantics.form(event)
        return None if formula is None else Reading(event, formula, compositional=False)

    def _ground(self, term: Expression, warnings: list[str]) -> Formula:
        """Ground a sentence's λ-term, which must be closed."""
        for name in sorted(map(str, term.variables())):
            if name.startswith("?"):
                raise FormulaError(f"{name} in <{term}> gets no value from any phrase")
            raise FormulaError(f"the variable '{name}' is not bound in <{term}>")
        formula = self._grounder.instances(term)[0]
        for narrowing in self._grounder.narrowings(term):
            if narrowing.named:
                raise FormulaError(f"in <{term}>, {narrowing}")
            warnings.append(f"in <{term}>, {narrowing}")
        return formula

    def interpret(self, text: str) -> tuple[str, Reading]:
        """Return the sentence as the language spells it, and its first reading.

        A final full stop is dropped or added if the language has the sentence only in that form.
        """
        words = self.spelling.split(text)
        typed = " ".join(words)
        for spelling in (typed, typed.removesuffix(" ."), f"{typed} ."):
            known = spelling in self.readings
            if sentence := spelling if known else self._by_folded.get(folded(spelling)):
                return sentence, self.readings[sentence][0]
        raise self.non_sentence_error(text)

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {folded(sentence): sentence for sentence in reversed(self.readings)}

    @cached_property
    def _parses(self) -> dict[str, list[tuple[Label, Rule]]]:
        return generate(self.grammar, self.world.file.max_words)

    @cached_property
    def canonical_grammar(self) -> str:
        """Return the text that stands for the grammar in identities.

        It also lists the sentences that do not have the reading of their first rule, because models
        that were trained on that reading are not current.
        """
        ambiguous = {sentence: parses for sentence, parses in self._parses.items() if parses[1:]}
        moved = [
            sentence
            for sentence, found in self._by_rule(ambiguous).items()
            if self._in_order(found, self._first_consistent(found))[0]
            != self._in_order(found, 0)[0]
        ]
        return "\n".join([self._canonical_rules(), *moved])

    def _canonical_rules(self) -> str:
        """Return the canonical text of the start category and the rules.

        Without `% start` it names the first rule's own left side, as NLTK does, wherever that gives
        the same language. Models that were stored under that text then stay current.
        """
        grammar = self.grammar
        as_nltk = replace(grammar, goal=grammar.nltk_goal)
        if narrows_in_nltk(grammar):
            parses = generate(as_nltk, self.world.file.max_words), self._parses
            if len({sum(map(len, by_sentence.values())) for by_sentence in parses}) > 1:
                return grammar.text
        return as_nltk.text

    def _place_of_unknown_name(self, error: FormulaError) -> str | None:
        """Return the place of the first rule that uses the unknown name, if the error has one."""
        if not isinstance(error, UnknownNameError):
            return None
        name = re.compile(rf"\b{re.escape(error.name)}\b")
        return next(
            (r.place for r in self.grammar.rules if name.search(str(r.left.features))), None
        )

    def non_sentence_error(self, text: str) -> SituspaceError:
        """Return an error that explains why the text is not a sentence of the language."""
        words = self.spelling.split(text)
        place = f'"{text}" in {self.grammar.rules[-1].place.rpartition(":")[0]}'
        for position, word in enumerate(words, 1):
            if not self.spelling.knows(word):
                hint = suggestion(word, self.grammar.words)
                return SituspaceError(f"{place}, word {position}: unknown word '{word}'{hint}")
        if " ".join(words) in self._parses:
            return SituspaceError(f"{place}: dropped, because its roles must be `distinct`")
        return SituspaceError(f"{place}, {self._first_mismatch(words)}")

    def _first_mismatch(self, words: list[str]) -> str:
        """Describe the first position at which no sentence continues as the words do."""
        candidates = [sentence.split() for sentence in self.readings]
        position = 0
        for word in words:
            if not (continuing := [c for c in candidates if c[position : position + 1] == [word]]):
                break
            candidates, position = continuing, position + 1
        following = sorted({c[position] for c in candidates if len(c) > position})
        cause = f"'{words[position]}' cannot stand here" if words[position:] else "it ends too soon"
        hint = f"try {', '.join(following[:12])}" if following else "end the sentence before it"
        return f"word {position + 1}: not a sentence of the language: {cause}; {hint}"

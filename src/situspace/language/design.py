"""The design in tests.yaml says what each split holds out, what is evaluated and what competes."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PrivateAttr,
    TypeAdapter,
    model_validator,
)

from situspace.errors import raise_all
from situspace.io.digests import derive_seed, digest
from situspace.io.documents import Document, Key, ListOf, MapOf, Schema, as_list
from situspace.io.field_types import Count
from situspace.language.sentence_lists import listed_sentences
from situspace.language.sentences import Language
from situspace.world.formulas import Formula
from situspace.world.grounding import Grounder
from situspace.world.limits import FREQUENCY_RANGE
from situspace.world.notation import FormulaError, parse_formula
from situspace.world.signature import Atoms, Signature

CANONICAL = "canonical"
WHOLE_LANGUAGE = "all"  # the name of the only group when a world defines no groups


def _alternatives(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split("|")]
    return as_list(value)


AnyOf = Annotated[list[str], BeforeValidator(_alternatives)]


class Pattern(Schema):
    """A pattern selects sentences by their words and their event. Any other key names a role."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, AnyOf] = Field(init=False)

    words: ListOf[AnyOf] = []
    without: ListOf[AnyOf] = []
    event: AnyOf = []
    longer_than: Count | None = None  # in words
    deeper_than: dict[str, NonNegativeInt] = {}  # in phrases of a category within one another
    random_share: float = Field(1, gt=0, le=1)
    listed_in: str | None = None  # a file of sentences, beside tests.yaml
    _listed: frozenset[str] = PrivateAttr(frozenset())

    def describe(self) -> dict[str, Any]:
        """Return what stands for the pattern in identities. A list counts, but not its name."""
        listed = {"listed_in": digest(sorted(self._listed))} if self.listed_in else {}
        return self.model_dump(exclude_defaults=True) | listed

    def matches(self, sentence: str, language: Language) -> bool:
        words, event = sentence.split(), language.readings[sentence][0].event
        signature = language.world.signature
        if len(words) <= (self.longer_than or 0):
            return False
        if any(language.depths(name)[sentence] <= n for name, n in self.deeper_than.items()):
            return False
        if self.random_share < 1 and derive_seed(sentence) / 2**63 >= self.random_share:
            return False
        if self.listed_in and sentence not in self._listed:
            return False
        if not all(any(word in words for word in options) for options in self.words):
            return False
        if any(word in words for options in self.without for word in options):
            return False
        if self.event and event.type not in self.event:
            return False
        return all(
            _descriptions(dict(event.roles).get(role), signature).intersection(options)
            for role, options in self.__pydantic_extra__.items()
        )


def _descriptions(value: str | None, signature: Signature) -> set[str]:
    """Return the words by which a pattern can match this filler of a role."""
    if value is None:
        return {"absent"}
    if len(signature.denotations[value]) == 1:
        return {value, "present", "single"}
    return {value, "present"}


def _frequency(value: object) -> float:
    least, most = FREQUENCY_RANGE
    if not least <= (number := TypeAdapter(float).validate_python(value)) <= most:
        raise ValueError(f"should be greater than 0, from {least:g} to {most:g}, not {value!r}")
    return int(number) if number.is_integer() else number


class Repeat(Pattern):
    times: Annotated[int | float, BeforeValidator(_frequency)]


class _Described(Schema):
    label: str | None = None
    description: str | None = None


class Group(_Described):
    hold_out: MapOf[ListOf[Pattern]]
    evaluate: ListOf[Pattern] = []
    modifiers: ListOf[str] = []
    exclusive: bool = False  # whether to leave unscored what another group holds out

    @property
    def held_out(self) -> list[Pattern]:
        return [pattern for patterns in self.hold_out.values() for pattern in patterns]

    @property
    def evaluated(self) -> list[Pattern]:
        """Return the patterns to evaluate, which default to all that some split holds out."""
        return self.evaluate or self.held_out


class DrawnGroup(_Described):
    """A drawn group says what each split holds out by chance; see draws.py."""

    atoms: Count | None = None
    words_in_roles: Count | None = None
    share: float | None = Field(None, gt=0, le=0.5)
    among: ListOf[str] = []  # the predicates of the atoms, or the roles of the words
    scored: Count = 200  # the most held-out sentences to score, and the most training ones

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [self.atoms, self.words_in_roles, self.share].count(None) != 2:
            raise ValueError("give one of `atoms`, `words_in_roles` and `share`")
        if self.share and self.among:
            raise ValueError("`among` is for `atoms` and `words_in_roles`")
        return self

    @property
    def count(self) -> int:
        return self.atoms or self.words_in_roles or 0

    @property
    def modifiers(self) -> list[str]:
        return []


def _without_empty(groups: object) -> object:
    return {k: g for k, g in groups.items() if g} if isinstance(groups, dict) else groups


class CompetitorRule(Schema):
    change_event: ListOf[str] = []
    change_atom: ListOf[str] = []
    atoms: Atoms = []


class Design(Schema):
    """This schema describes tests.yaml. A world drops an inherited group by leaving it empty."""

    format_version: int = Field(1, ge=1, le=1)
    groups: Annotated[MapOf[Group], BeforeValidator(_without_empty)] = {}
    drawn: Annotated[MapOf[DrawnGroup], BeforeValidator(_without_empty)] = {}
    repeat: MapOf[Repeat] = {}
    opposites: ListOf[Annotated[list[str], Field(min_length=2, max_length=2)]] = []
    competitors: MapOf[CompetitorRule] = {}

    @property
    def splits(self) -> list[int]:
        return sorted({int(split) for group in self.groups.values() for split in group.hold_out})

    @property
    def patterns(self) -> int:
        """Return how many patterns are tried on each sentence, counting each split as one."""
        in_groups = sum(len(group.held_out + group.evaluate) for group in self.groups.values())
        return len(self.repeat) + in_groups + len(self.splits)

    def excluded(self, name: str) -> list[Pattern]:
        """Return the patterns of what a group does not score, since other groups hold it out."""
        others = self.groups.items() if self.groups[name].exclusive else ()
        return [pattern for other, group in others if other != name for pattern in group.held_out]

    def tests(self, drawn: bool) -> Mapping[str, Group | DrawnGroup]:
        """Return a study's test groups, which are either all drawn or all fixed."""
        return self.drawn if drawn else self.groups


def listed_atoms(text: str, signature: Signature) -> list[Formula]:
    """Return the ground instances of an atom that may contain variables."""
    atoms = Grounder(signature).instances(parse_formula(text))
    if not all(isinstance(atom, str) for atom in atoms):
        raise FormulaError(f"`{text}` should be one atom, with variables or entities")
    return atoms


def read_design(document: Document, language: Language) -> Design:
    """Validate tests.yaml, and check every name in it against the world and the grammar."""
    design = document.validate(Design)
    file = language.world.file
    signature = language.world.signature
    categories = list(dict.fromkeys(rule.left.name for rule in language.grammar.rules))
    kinds = [
        *file.events,
        *(str(dict(r.left.features).get("EVENT")) for r in language.grammar.rules),
    ]
    faults: list[str] = []

    def check(names: list[str], kind: str, known: list[str], key: Key) -> None:
        faults.extend(document.unknown(names, kind, known, *key))

    def check_pattern(pattern: Pattern, key: Key) -> None:
        words = [word for options in pattern.words + pattern.without for word in options]
        check(words, "word", language.grammar.words, key)
        check(pattern.event, "event type", [k for k in kinds if k != "None" and k[0] != "?"], key)
        check(list(pattern.deeper_than), "category", categories, key)
        if pattern.listed_in:
            pattern._listed = listed_sentences(pattern.listed_in, language)
        for role, values in pattern.__pydantic_extra__.items():
            check([role], "key", [*file.roles, *type(pattern).model_fields], key)
            if role in file.roles:
                check(
                    values, "entity", [*signature.denotations, "absent", "present", "single"], key
                )

    faults += [
        f"{document.place(section, name)}: a group's name has letters, digits and _ only"
        for section in ("groups", "drawn")
        for name in getattr(design, section)
        if not re.fullmatch(r"[^\W\d]\w*", name)
    ]
    for name, group in design.groups.items():
        key: Key = ("groups", name)
        for split, patterns in group.hold_out.items():
            if not re.fullmatch(r"[1-9][0-9]{0,8}", split):
                faults.append(f"{document.place(*key, 'hold_out', split)}: splits are 1, 2, ...")
            for position, pattern in enumerate(patterns):
                check_pattern(pattern, (*key, "hold_out", split, position))
        for position, pattern in enumerate(group.evaluate):
            check_pattern(pattern, (*key, "evaluate", position))
        check(group.modifiers, "role", file.roles, (*key, "modifiers"))
    for name, drawn in design.drawn.items():
        kind, known = ("predicate", signature.predicates) if drawn.atoms else ("role", file.roles)
        check(drawn.among, kind, list(known), ("drawn", name, "among"))
    for name, repeat in design.repeat.items():
        check_pattern(repeat, ("repeat", name))
    opposed = [name for pair in design.opposites for name in pair]
    check(opposed, "set", list(signature.denotations), ("opposites",))
    for name, rule in design.competitors.items():
        check([name], "event type", list(file.events), ("competitors", name))
        check(rule.change_event + rule.change_atom, "role", file.roles, ("competitors", name))
        for text in rule.atoms:
            try:
                listed_atoms(text, signature)
            except FormulaError as error:
                faults.append(f"{document.place('competitors', name, 'atoms')}: {error}")
    raise_all(faults)
    return design

"""This module reads the YAML that people write, and records the line of each value.

Every scalar stays text until a schema gives its type, so `1e-5` can be a number and `no` a word.
Where YAML itself would drop or change part of a value, the reader raises an error or adds a note.
"""

import logging
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Annotated, Any, TypeVar

import charset_normalizer
import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, field_validator

from situspace.errors import SituspaceError, raise_all, suggestion

log = logging.getLogger(__name__)
Key = tuple[str | int, ...]
Item = TypeVar("Item")
Model = TypeVar("Model", bound=BaseModel)
MAX_VALUES = 200_000  # stops aliases that expand without end
MAX_CHARACTERS = 5_000_000
_NULL_WORDS = {"null", "Null", "NULL"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_EXPONENT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)[eE][+-]?\d{1,2}")
_HARMLESS_TAGS = {("!!", name) for name in ("str", "int", "float", "bool", "seq", "map")}
# In double quotes, the backslash of a λ-term or of a Windows path can start a control character.
_LOST_BACKSLASH = re.compile(r"(?<!\\)(?:\\\\)*(\\[abefvLNP_0]|\\r(?!\\n)|\\[nt](?=[\w ]*\.))")
_TIGHT_COMMENT = re.compile(r" +(#[^\s#].*)")
_COLLECTION_STARTS = (
    *(yaml.BlockMappingStartToken, yaml.BlockSequenceStartToken, yaml.BlockEntryToken),
    *(yaml.FlowMappingStartToken, yaml.FlowSequenceStartToken),
)
_QUOTE_IT = "put the whole value in single quotes"


def as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


ListOf = Annotated[list[Item], BeforeValidator(as_list)]
"""This type is a list, but a single value is accepted as a list of one."""

MapOf = Annotated[dict[str, Item], BeforeValidator(lambda value: {} if value is None else value)]
"""This type is a mapping, but a key without a value is accepted as an empty one."""


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @field_validator("*", mode="wrap")
    @classmethod
    def _accept_exponents(cls, value: Any, validate: Callable[[Any], Any]) -> Any:
        """Accept exponent notation, such as `6e4`, wherever an integer is expected."""
        try:
            return validate(value)
        except ValidationError as invalid:
            refused = {e["input"] for e in invalid.errors() if e["type"] == "int_parsing"}
            if not refused:
                raise
        return validate(_expand_exponents(value, refused))


def _expand_exponents(value: Any, texts: set[str]) -> Any:
    """Replace each of `texts` inside the value by the integer that it denotes, if any."""
    if isinstance(value, dict):
        return {key: _expand_exponents(item, texts) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_expand_exponents(item, texts) for item in value]
    if isinstance(value, str) and value in texts and _EXPONENT.fullmatch(value):
        number = Decimal(value)
        return int(number) if number == int(number) else value
    return value


def read_text(path: Path, notes: list[str] | None = None) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252, with any line ending."""
    try:
        return decode(str(path), path.read_bytes(), notes)
    except OSError as error:
        raise SituspaceError(f"{path}: cannot be read ({error.strerror})") from None


def decode(name: str, raw: bytes, notes: list[str] | None = None) -> str:
    """Decode a file's bytes, and normalise its Unicode characters and line endings.

    Windows-1252 adds a note, or without `notes` a warning, because other 8-bit encodings also
    decode as it, with wrong letters.
    """
    # The library's statistics take formulas in UTF-8 for noise. With no text to sample, it goes by
    # the byte order mark and by which encoding is valid.
    match = charset_normalizer.from_bytes(
        raw, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise SituspaceError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    text = unicodedata.normalize("NFC", str(match)).replace("\N{NO-BREAK SPACE}", " ")
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if match.encoding == "cp1252" and (word := re.search(r"\w*[^\0-\x7f]\w*", text)):
        line = text.count("\n", 0, word.start()) + 1
        tell = log.warning if notes is None else notes.append
        tell(
            f"{name}:{line}: the file is not UTF-8, and was read as Windows-1252, which gives "
            f"'{word[0]}' here: save it as UTF-8"
        )
    return text


@dataclass
class Document:
    """A document holds the data of a YAML file, together with the file and line of each value."""

    name: str
    data: dict[str, Any]
    places: dict[Key, str] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # warnings about likely misreadings
    name_keys: str = ""  # see `parse_yaml`

    def place(self, *key: str | int) -> str:
        """Return the file, line and dotted key with which a message about this key begins."""
        known = (self.places.get(key[:end]) for end in range(len(key), 0, -1))
        path = ".".join(str(part) for part in key if isinstance(part, str))
        return next(filter(None, known), self.name) + (f": {path}" if path else "")

    def unknown(
        self, names: Iterable[str], kind: str, known: Collection[str], *key: str | int
    ) -> list[str]:
        """Return a fault, at this key, for each of the names that is not a known one."""
        return [
            f"{self.place(*key)}: unknown {kind} '{name}'{suggestion(name, known)}"
            for name in names
            if name not in known
        ]

    def under(self, other: "Document") -> "Document":
        """Return this document overlaid by `other`: mappings merge, other values are replaced."""
        emptied = [
            f"{other.place(key)}: this is empty, and so drops all of {self.place(key)}; "
            "delete the line to keep that"
            for key, value in other.data.items()
            if value is None and self.data.get(key) and isinstance(self.data[key], dict)
        ]
        return Document(
            other.name,
            merge(self.data, other.data),
            self.places | other.places,
            self.faults + other.faults,
            self.notes + other.notes + emptied,
        )

    def schema_faults(self, schema: type[BaseModel]) -> list[tuple[Key, str]]:
        """Return the key and a message for each violation of the schema."""
        try:
            schema.model_validate(self.data)
        except ValidationError as invalid:
            return [(e["loc"], self._describe(schema, e)) for e in invalid.errors()]
        return []

    def validate(self, schema: type[Model]) -> Model:
        """Return the data as an instance of the schema, or raise all of its faults at once."""
        raise_all(self.faults + [message for _, message in self.schema_faults(schema)])
        return schema.model_validate(self.data)

    def _describe(self, schema: type[BaseModel], error: Any) -> str:
        """Turn one of pydantic's errors into a message that gives its place and cause."""
        key = tuple(part for part in error["loc"] if part != "[key]")
        if error["type"] == "extra_forbidden":
            sections = [
                k for k, body in self.data.items() if isinstance(body, dict) and key[0] in body
            ]
            cause = "unknown key" + suggestion(str(key[-1]), _sibling_keys(schema, key))
            if sections and not key[1:]:
                cause = f"unknown key; it belongs under {' or '.join(f'`{k}`' for k in sections)}"
        elif error["type"] == "missing":
            cause = "this key is required"
        elif error["type"] == "value_error":
            cause = str(error["ctx"]["error"])
        elif error["type"] == "too_long":
            limit, length = error["ctx"]["max_length"], error["ctx"]["actual_length"]
            cause = f"should have at most {limit:,} items, not {length or 'more'}"
        elif error["type"] == "less_than_equal":
            cause = (
                f"should be less than or equal to {error['ctx']['le']:,}, not {error['input']!r}"
            )
        elif error["type"] in ("model_type", "dict_type"):
            cause = f"should be a mapping of keys to values, not {error['input']!r}"
        else:
            actual = "empty" if error["input"] is None else repr(error["input"])
            cause = f"{error['msg'].removeprefix('Input ')}, not {actual}"
        return f"{self.place(*key)}: {cause}"


def parse_scalar(value: Any) -> Any:
    """Convert text to the number or truth value that it spells, where no schema gives a type."""
    if isinstance(value, dict):
        return {key: parse_scalar(item) for key, item in value.items()}
    if isinstance(value, list):
        return [parse_scalar(item) for item in value]
    if isinstance(value, str) and not re.fullmatch(r"0\d+", value):  # 007 is a name
        for number in (int, float):
            with suppress(ValueError):
                return number(value)
        return {"true": True, "false": False}.get(value.lower(), value)
    return value


def merge(base: Any, over: Any) -> Any:
    """Merge two mappings recursively. Wherever either side is not a mapping, `over` wins."""
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: merge(base.get(key), value) for key, value in over.items()}


def _sibling_keys(schema: type[BaseModel], key: Key) -> list[str]:
    """Return the keys that the schema allows in the mapping that contains `key`."""
    root = schema.model_json_schema()

    def resolved(node: dict[str, Any]) -> dict[str, Any]:
        node = node.get("anyOf", [node])[0]
        return root["$defs"][node["$ref"].split("/")[-1]] if "$ref" in node else node

    node = root
    for part in key[:-1]:
        patterns = list(node.get("patternProperties", {}).values())
        inner = node.get("properties", {}).get(part) or node.get("additionalProperties")
        node = resolved(inner or node.get("items") or (patterns or [{}])[0])
    return list(node.get("properties", {}))


def parse_yaml(name: str, text: str, name_keys: str = "") -> Document:
    """Parse the text of a YAML file into a document.

    The word `null` is an ordinary name in a list, and under any key whose dotted path matches the
    regular expression `name_keys`. Anywhere else it means that there is no value.
    """
    return deepcopy(_parsed(name, text, name_keys))  # callers change their copy


@lru_cache  # a run reads its world's files many times
def _parsed(name: str, text: str, name_keys: str) -> Document:
    if len(text) > MAX_CHARACTERS:
        raise SituspaceError(f"{name}: longer than the limit of {MAX_CHARACTERS:,} characters")
    document = Document(name, {}, name_keys=name_keys)
    try:
        _check_tokens(text, document)
        root = yaml.compose(text, Loader=yaml.BaseLoader)
        data = None if root is None else _convert(root, (), document, count())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SituspaceError(
            f"{name}:{line}: not valid YAML: {error.problem}{_syntax_hint(error)}"
        ) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise SituspaceError(f"{name}: not valid YAML: {str(error).splitlines()[0]}") from None
    if not isinstance(data, dict | None):
        raise SituspaceError(f"{name}:1: should hold `key: value` lines")
    document.data = data or {}
    return document


def _syntax_hint(error: yaml.MarkedYAMLError) -> str:
    if "'\\t'" in str(error.problem):
        return "; indent with spaces, not tabs"
    signs = r"\b(tag|anchor|alias|escape|block scalar|cannot start|not allowed here)\b"
    return f"; {_QUOTE_IT}" if re.search(signs, f"{error.context} {error.problem}") else ""


def _check_tokens(text: str, document: Document) -> None:
    """Report the characters that YAML takes for its own syntax and so leaves out of a value."""
    # An anchor on a scalar counts as an accident until an alias refers to it.
    anchors: dict[str, str] = {}
    previous = None
    for token in yaml.scan(text, Loader=yaml.BaseLoader):
        here = f"{document.name}:{token.start_mark.line + 1}"
        written = text[token.start_mark.index : token.end_mark.index]
        if isinstance(token, yaml.TagToken) and token.value not in _HARMLESS_TAGS:
            raise SituspaceError(
                f"{here}: YAML takes `{written}` for a tag, and drops it: {_QUOTE_IT}, "
                "or write - for a negation"
            )
        if isinstance(token, yaml.AliasToken):
            anchors.pop(token.value, None)
        if isinstance(previous, yaml.AnchorToken) and not isinstance(token, _COLLECTION_STARTS):
            anchors[previous.value] = f"{document.name}:{previous.start_mark.line + 1}"
        quoted = isinstance(token, yaml.ScalarToken) and token.style == '"'
        if quoted and (escape := _LOST_BACKSLASH.search(written)):
            raise SituspaceError(
                f"{here}: in double quotes, YAML turns `{escape[1]}` into another character: "
                + _QUOTE_IT
            )
        document.notes += (f"{here}: {note}" for note in _comment_notes(token, text))
        previous = token
    document.notes += (
        f"{place}: YAML takes `&{name}` for an anchor, which nothing uses, and drops it: "
        f"delete it, or {_QUOTE_IT}"
        for name, place in anchors.items()
    )


def _comment_notes(token: Any, text: str) -> Iterator[str]:
    """Yield a note if a `#` cuts a value short, as in `label: Model #2`.

    A `#` that is followed by a space is taken for an intended comment.
    """
    plain = isinstance(token, yaml.ScalarToken) and token.plain
    may_go_on = isinstance(token, yaml.ValueToken | yaml.BlockEntryToken | yaml.FlowEntryToken) or (
        plain and isinstance(parse_scalar(token.value), str)
    )
    if may_go_on and (comment := _TIGHT_COMMENT.match(text, token.end_mark.index)):
        yield (
            f"YAML takes `{comment[1]}` for a comment, and drops it: {_QUOTE_IT}, "
            "or put a space after the # if it is a comment"
        )


def _holds_name(key: Key, document: Document) -> bool:
    """Tell whether the value at this key is a name that the user chose."""
    path = ".".join(part for part in key if isinstance(part, str))
    # Lists under `options` belong to a user's module, where `null` keeps its usual meaning.
    in_list = bool(key) and isinstance(key[-1], int) and "options" not in key
    return in_list or bool(path and re.fullmatch(document.name_keys, path))


def _convert(node: yaml.Node, key: Key, document: Document, values: Iterator[int]) -> Any:
    """Convert a YAML node to plain data, and record the place of each value in the document."""
    here = f"{document.name}:{node.start_mark.line + 1}"
    document.places.setdefault(key, here)
    if next(values) > MAX_VALUES:
        raise SituspaceError(
            f"{here}: more than the limit of {MAX_VALUES:,} values, with every `*name` spelt out"
        )
    if isinstance(node, yaml.ScalarNode):
        empty = node.value in ("", "~") or (
            node.value in _NULL_WORDS and not _holds_name(key, document)
        )
        return None if empty and not node.style else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_convert(item, (*key, i), document, values) for i, item in enumerate(node.value)]
    mapping: dict[str, Any] = {}
    in_braces = isinstance(node, yaml.MappingNode) and node.flow_style
    merged: list[dict[str, Any]] = []
    for key_node, value_node in node.value:
        name, place = key_node.value, f"{document.name}:{key_node.start_mark.line + 1}"
        if not isinstance(name, str):
            raise SituspaceError(f"{place}: a key should be a word, not a list or a mapping")
        if in_braces and not value_node.value and name.count("(") != name.count(")"):
            raise SituspaceError(
                f"{place}: inside {{ }}, YAML cuts at every comma, which leaves `{name}`: "
                "put the formula in single quotes"
            )
        if name in mapping:
            first = document.places[*key, name].rpartition(":")[2]
            document.faults.append(f"{place}: duplicate key '{name}', first given on line {first}")
        document.places[*key, name] = place
        mapping[name] = _convert(value_node, (*key, name), document, values)
        if name == "<<" and not key_node.style:
            sources = as_list(mapping.pop(name))
            if not sources or not all(isinstance(source, dict) for source in sources):
                raise SituspaceError(f"{place}: `<<` takes a mapping, or a list of mappings")
            merged += sources[::-1]  # earlier mappings in the list take precedence
    return {name: value for source in [*merged, mapping] for name, value in source.items()}

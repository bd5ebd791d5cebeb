"""Reads the YAML that people write, and remembers the line that each value came from.

Every scalar stays text until a schema says what it is, so `1e-5` can be a number and `no` a word.
"""

import codecs
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from situspace.errors import SituspaceError, raise_all, suggestion

Key = tuple[str | int, ...]
Item = TypeVar("Item")
Model = TypeVar("Model", bound=BaseModel)
MAX_VALUES = 200_000  # stops aliases that expand without end
_NULLS = {"", "~", "null", "Null", "NULL"}


def as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


ListOf = Annotated[list[Item], BeforeValidator(as_list)]
"""A list, for which a single value may stand."""

MapOf = Annotated[dict[str, Item], BeforeValidator(lambda value: {} if value is None else value)]
"""A mapping, which may be left empty."""


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


def read_text(path: Path) -> str:
    """The text of a file as editors save it: UTF-8, UTF-16 or Windows-1252, any line ending."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise SituspaceError(f"{path}: cannot be read ({error.strerror})") from None
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    text = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


@dataclass
class Document:
    name: str
    data: dict[str, Any]
    places: dict[Key, str] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    def place(self, *key: str | int) -> str:
        """File, line and key, for the start of a message."""
        known = (self.places.get(key[:end]) for end in range(len(key), 0, -1))
        path = ".".join(str(part) for part in key if isinstance(part, str))
        return next(filter(None, known), self.name) + (f": {path}" if path else "")

    def under(self, other: "Document") -> "Document":
        """This document with `other` laid over it: mappings merge, anything else is replaced."""
        return Document(
            other.name,
            merge(self.data, other.data),
            self.places | other.places,
            self.faults + other.faults,
        )

    def schema_faults(self, schema: type[BaseModel]) -> list[tuple[Key, str]]:
        try:
            schema.model_validate(self.data)
        except ValidationError as invalid:
            return [(e["loc"], self._describe(schema, e)) for e in invalid.errors()]
        return []

    def validate(self, schema: type[Model]) -> Model:
        raise_all(self.faults + [message for _, message in self.schema_faults(schema)])
        return schema.model_validate(self.data)

    def _describe(self, schema: type[BaseModel], error: Any) -> str:
        key = tuple(part for part in error["loc"] if part != "[key]")
        if error["type"] == "extra_forbidden":
            cause = "unknown key" + suggestion(str(key[-1]), _keys_beside(schema, key))
        elif error["type"] == "missing":
            cause = "this key is required"
        elif error["type"] == "value_error":
            cause = str(error["ctx"]["error"])
        elif error["type"] in ("model_type", "dict_type"):
            cause = f"should be a mapping of keys to values, not {error['input']!r}"
        else:
            given = "empty" if error["input"] is None else repr(error["input"])
            cause = f"{error['msg'].removeprefix('Input ')}, not {given}"
        return f"{self.place(*key)}: {cause}"


def parse_scalar(value: Any) -> Any:
    """For values that no schema describes: text becomes the number or truth value it spells."""
    if isinstance(value, dict):
        return {key: parse_scalar(item) for key, item in value.items()}
    if isinstance(value, list):
        return [parse_scalar(item) for item in value]
    if isinstance(value, str):
        for number in (int, float):
            with suppress(ValueError):
                return number(value)
        return {"true": True, "false": False}.get(value.lower(), value)
    return value


def merge(base: Any, over: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: merge(base.get(key), value) for key, value in over.items()}


def _keys_beside(schema: type[BaseModel], key: Key) -> list[str]:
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


def parse_yaml(name: str, text: str) -> Document:
    document = Document(name, {})
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
        data = None if root is None else _convert(root, (), document)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        raise SituspaceError(f"{name}:{line}: not valid YAML: {error.problem}{hint}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise SituspaceError(f"{name}: not valid YAML: {str(error).splitlines()[0]}") from None
    if not isinstance(data, dict | None):
        raise SituspaceError(f"{name}:1: should hold `key: value` lines")
    document.data = data or {}
    return document


def _convert(node: yaml.Node, key: Key, document: Document) -> Any:
    here = f"{document.name}:{node.start_mark.line + 1}"
    document.places.setdefault(key, here)
    if len(document.places) > MAX_VALUES:
        raise SituspaceError(f"{here}: more than {MAX_VALUES:,} values")
    if isinstance(node, yaml.ScalarNode):
        return None if node.value in _NULLS and not node.style else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_convert(item, (*key, i), document) for i, item in enumerate(node.value)]
    inherited: dict[str, Any] = {}
    mapping: dict[str, Any] = {}
    for key_node, value_node in node.value:
        name, place = key_node.value, f"{document.name}:{key_node.start_mark.line + 1}"
        if not isinstance(name, str):
            raise SituspaceError(f"{place}: a key should be a word, not a list or a mapping")
        if name == "<<" and isinstance(value_node, yaml.MappingNode):
            inherited |= _convert(value_node, (*key, name), document)
            continue
        if name in mapping:
            first = document.places[*key, name].rpartition(":")[2]
            document.faults.append(f"{place}: duplicate key '{name}', first given on line {first}")
        document.places[*key, name] = place
        mapping[name] = _convert(value_node, (*key, name), document)
    return inherited | mapping

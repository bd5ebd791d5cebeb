"""This gives the JSON schema of a study's file, for editors.

`./run python tests/config_schema.py > rules/config.schema.json` writes it. The workflow checks its
settings by settings.py itself, which also knows the world, and accepts more spellings.
"""

import json
from typing import Any

from situspace.study.settings import DRAWN, EACH, Settings

_FROM_OTHER_LAYERS = ("required", "default")  # a study's file gives only what it changes


def _loosened(node: dict[str, Any]) -> dict[str, Any]:
    schema = {
        key: value for key, value in node.items() if key not in (*_FROM_OTHER_LAYERS, "title")
    }
    for key, value in schema.items():
        if key in ("$defs", "properties"):
            schema[key] = {name: _loosened(part) for name, part in value.items()}
        elif key == "anyOf":
            schema[key] = [*map(_loosened, value)]
        elif isinstance(value, dict):
            schema[key] = _loosened(value)
    # One value may stand for a list.
    return {"anyOf": [schema, schema["items"]]} if schema.get("type") == "array" else schema


def config_schema() -> dict[str, Any]:
    schema = _loosened(Settings.model_json_schema())
    properties = schema["properties"]
    properties["splits"]["anyOf"].append({"enum": ["all", DRAWN]})
    properties["spaces"] = {"anyOf": [properties["spaces"], {"enum": [EACH]}]}
    properties["study"] = {"type": ["string", "null"]}
    properties["extends"] = {"type": "string"}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A situspace study",
        "description": "workflow_config.yaml has each setting's default and meaning.",
        **schema,
    }


if __name__ == "__main__":
    print(json.dumps(config_schema(), indent=1))

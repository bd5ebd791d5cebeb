"""The published schema is the settings', as another validator reads it."""

import json
import re

import jsonschema
import pytest
import yaml

from config_schema import config_schema
from helpers import ROOT

SCHEMA = json.loads((ROOT / "rules/config.schema.json").read_text())


def validate(text):
    # Editors read YAML 1.2, where 1e-4 is a number. PyYAML needs a point in it.
    jsonschema.validate(yaml.safe_load(re.sub(r"(?<![\w.])(\d+)e-", r"\1.0e-", text)), SCHEMA)


def test_the_file_is_current():
    assert config_schema() == SCHEMA, "see tests/config_schema.py"


def test_shipped_studies_pass_and_faults_do_not():
    for path in [ROOT / "workflow_config.yaml", *ROOT.glob("data/studies/*.yaml")]:
        validate(path.read_text())
    validate("{architectures: gru, splits: all, networks: {gru: {peak_rate: [1e-3, 0.1]}}}")
    for fault in ("training: {epocs: 3}", "seeds: 0", "space: {kind: real}", "splits: some"):
        with pytest.raises(jsonschema.ValidationError):
            validate(fault)

"""A component's version changes when its mathematics does, and identities stay what they were."""

import json

import pytest

import golden
from helpers import ROOT
from situspace import open_study


@pytest.mark.parametrize("name", golden.COMPONENTS)
def test_results_and_version_change_together(name):
    (version, probe), record = golden.COMPONENTS[name], json.loads(golden.RECORD.read_text())
    assert str(version) in record.get(name, {}), "record this version: python tests/golden.py"
    assert golden.same(probe(), record[name][str(version)]), "other results need a new version"
    before = record[name].get(str(version - 1))
    assert not (before and golden.same(before, record[name][str(version)])), "a needless version"


@pytest.mark.parametrize(
    ("study", "first", "last"),
    [
        ("data/studies/paper.yaml", "1c8f23db2c4f03a7", "0d41006ac245efa3"),
        ("data/studies/template.yaml", "7127dcab26486312", "be8764656a01d327"),
        ("data/studies/exact.yaml", "3f4691b9669f8006", "71f80705169f82b3"),
        ("data/studies/dss2019.yaml", "e78cd690680cf96e", "fe98e571e9947e27"),
    ],
)
def test_stored_models_keep_their_identities(study, first, last, monkeypatch):
    """These may change only along with a version, or with the study or its world."""
    monkeypatch.chdir(ROOT)
    trials = open_study(study).trials
    assert (trials[0].identity, trials[-1].identity) == (first, last)


def test_extending_the_paper_gives_the_identities_of_the_earlier_defaults(monkeypatch):
    monkeypatch.chdir(ROOT)
    study = open_study("data/studies/template.yaml", extends="paper", sampling={"chains": 4})
    identities = study.trials[0].identity, study.trials[-1].identity
    assert identities == ("155f49b1edbffded", "04136f94406970b9")

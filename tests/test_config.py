"""What people type works, and what is wrong is refused by name."""

import pytest

from situspace import SituspaceError
from situspace.study.config import load_study


def load(folder, text="", encoding="utf-8", **overrides):
    path = folder / "my étude.yaml"
    path.write_bytes(text.encode(encoding))
    return load_study([path], overrides).settings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_what_people_type(folder, encoding):
    text = (
        "study: étude 1\r\nentities: no\r\nsplits: 2\r\narchitectures: GRU\r\nsampling:\r\n"
        "networks: {GRU: {peak_rate: 1e-5}}\r\ntraining: {engine: Torch, batch_size: 8}\r\n"
    )
    settings = load(folder, text, encoding, training={"epochs": "3"}, release="None")
    assert [str(model) for model in settings.models][-1:] == ["gru_truth_split2_seed4"]
    assert (settings.study, settings.release) == ("étude 1", None)
    assert (settings.networks["gru"].peak_rate, settings.networks["gru"].width) == ([1e-5], 90)
    training = settings.training
    assert (training.epochs, training.batch_size, training.engine) == (3, 8, "torch")


def test_all_faults_are_listed_at_once(folder):
    text = (
        "study: ../out\nseeds: 2\nseeds: 3\narchitectures: [gur]\ntrainig: {}\n"
        "training: {epochs: 0}\nnetworks: {rope: {heads: 5}}\nsampling: {burn_in: 70000}\nsplits: 3"
    )
    with pytest.raises(SituspaceError) as raised:
        load(folder, text)
    for expected in (
        "8 faults",
        "étude.yaml:1: study: '../out' must be one folder's name",
        ":3: duplicate key 'seeds', first given on line 2",
        ":4: architectures: unknown architecture 'gur'; did you mean 'gru'?",
        ":5: trainig: unknown key; did you mean 'training'?",
        ":6: training.epochs: should be greater than or equal to 1",
        ":7: networks.rope: 5 heads do not divide the width 48",
        ":8: sampling: burn_in (70000) must be less than steps (60000)",
        ":9: splits: the world has splits [1, 2], not 3",
    ):
        assert expected in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("world: frank2008", "did you mean 'frank2009'"),
        ("entities: [true, yes]", "listed twice"),
        ("training: 5", "should be a mapping"),
        ("networks: {gru: {widht: 5}}", "did you mean 'width'"),
        ("training: {engine: compiled, device: cuda}", "CPU only"),
        ("space: {source: gone.txt}", "no such file"),
        ("statistics: {formulas: {test: {word: 'system(1) + (1|sentence)'}}}", "unknown term"),
        ("statistics: {formulas: {test: {word: 'arch(1) + (1|sentence)'}}}", "should be a sum"),
        ("statistics: {formulas: {test: {wrod: '(1|sentence)'}}}", "did you mean 'word'"),
        ("networks: {srn: {label: GRU}}", "could not tell it from srn"),
        ("seeds: [1", r"yaml:\d: not valid YAML"),
    ],
)
def test_refusals(folder, text, message):
    with pytest.raises(SituspaceError, match=message):
        load(folder, text)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("import missing_package", r"net.py:1: ModuleNotFoundError"),
        ("class Other: pass", "no class 'Net'"),
        (
            "def Net(**_): return lambda tokens, lengths: tokens",
            r"should return sentences × outputs",
        ),
    ],
)
def test_a_faulty_module_is_refused_before_any_job(folder, body, message):
    folder.write("net.py", body)
    network = "{module: 'net.py:Net', width: 4}"
    with pytest.raises(SituspaceError, match=message):
        load(folder, f"world: template\narchitectures: own\nnetworks: {{own: {network}}}")

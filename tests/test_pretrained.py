"""A frozen language model with a readout is trained and scored like any network."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch

from situspace import SituspaceError, open_run, open_study, open_world
from situspace.networks.language_model import LanguageModel
from situspace.networks.model_files import find_revision
from situspace.networks.spec import Structure

pytestmark = pytest.mark.xdist_group("pretrained")  # so that one worker imports transformers
NETWORK = {"family": "pretrained", "model": "./bert", "width": 16}
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def saved_model(tmp_path_factory):
    transformers = pytest.importorskip("transformers", reason="transformers is not installed")
    folder = tmp_path_factory.mktemp("bert")
    words = sorted(set(" ".join(open_world("template").sentences).split()) - {"library"})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    transformers.BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 32}
    config = transformers.BertConfig(
        vocab_size=len(tokens), num_hidden_layers=2, num_attention_heads=2, **sizes
    )
    torch.manual_seed(1)
    model = transformers.BertModel(config).eval()
    for weights in model.parameters():
        weights.data += 0.3 * torch.randn_like(weights)
    model.save_pretrained(folder)
    return folder, model, tokens


@pytest.fixture
def bert(saved_model, small):
    return shutil.copytree(saved_model[0], small / "bert")


def language_model(model="./bert", **keys):
    revision = find_revision(model, None)
    return LanguageModel(Structure(family="pretrained", model=model, revision=revision, **keys))


def config(*more, **networks):
    entries = {name: NETWORK | keys for name, keys in networks.items()}
    names = ", ".join(networks)
    return ["--config", f"networks={json.dumps(entries)}", f"architectures=[{names}]", *more]


@pytest.mark.parametrize(("layer", "pooling"), [(-1, "mean"), (1, "first"), (0, "last")])
def test_embeddings_are_the_models_own_states(saved_model, bert, layer, pooling):
    _, model, tokens = saved_model
    texts = ["ann cooks in the garden", "bob reads", "cleo sings"]
    for text, found in zip(
        texts, language_model(layer=layer, pooling=pooling).embed(texts), strict=True
    ):
        ids = torch.tensor([[tokens.index(word) for word in f"[CLS] {text} [SEP]".split()]])
        states = model(ids, output_hidden_states=True).hidden_states[layer][0].detach()
        expected = {"mean": states.mean(0), "first": states[0], "last": states[-1]}[pooling]
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_random_control_repeats_itself_and_ignores_the_weights(bert):
    trained, control = (
        language_model(random_weights=r).embed(["bob reads"]) for r in (False, True)
    )
    (bert / "model.safetensors").unlink()
    torch.manual_seed(7)
    assert (language_model(random_weights=True).embed(["bob reads"]) == control).all()
    assert abs(trained - control).max() > 0.1


def test_the_corpus_is_embedded_once_and_the_readout_alone_is_stored(bert, small):
    networks = {
        "a": {},
        "b": {"layers": 0, "preprocessing": "whiten"},
        "c": {"random_weights": True},
    }
    assert small.planned("scores", *config("spaces=2", **networks))["embed"] == 2
    assert "does not know 1 of the words, such as 'library'" in small.make("scores", *config(a={}))
    more = small.planned("scores", *config("seeds=3", "splits=drawn", a={}, b=networks["b"]))
    assert (more["embed"], more["train"]) == (0, 6)

    name = "a_truth_split1_seed1"
    weights = torch.load(small.run / "models" / name / "checkpoint.pt")["weights"]
    assert sum(map(torch.numel, weights.values())) == 3 * 8 + (8 + 1) * 16 + (16 + 1) * 20
    study = open_study("tiny.yaml", networks={"a": NETWORK}, architectures="a")
    model = study.train(name)
    stored = small.table("scores").query("seed == 1").reset_index(drop=True)
    pd.testing.assert_frame_equal(model.scores(), stored, check_exact=True)

    # The model is run anew here, and its statistics are those of the training sentences alone.
    training = list(model.trial.trained_on(study.sentences())["sentence"])
    embedded = language_model().embed(training)
    np.testing.assert_allclose(weights["centre"], embedded.mean(0), atol=1e-5)
    inputs = (embedded[0] - embedded.mean(0)) / embedded.std(0)
    hidden = np.maximum(
        model.weights["hidden.0.weight"] @ inputs + model.weights["hidden.0.bias"], 0
    )
    states = open_run("tiny").hidden_states(name, training[:1])
    np.testing.assert_allclose(states[0, -1], hidden, atol=2e-3)

    bert.rename("moved")
    assert "train" not in small.planned("scores", *config(a={"model": "moved"}))
    small.edit("moved/config.json", '"gelu"', '"relu"')
    assert small.planned("scores", *config(a={"model": "moved"}))["train"] == 2


def test_whitening_decorrelates_and_every_word_can_be_taught(bert):
    network = NETWORK | {"preprocessing": "whiten", "layers": 0, "targets_at": "every_word"}
    study = open_study("tiny.yaml", networks={"a": network}, architectures="a")
    model = study.train(study.trials[0])
    training = list(model.trial.trained_on(study.sentences())["sentence"])
    states = model.hidden_states(training)
    last = states[np.arange(len(training)), [text.count(" ") for text in training]]
    variances = np.linalg.eigvalsh(np.cov(last.T, bias=True))
    np.testing.assert_allclose(variances[1:], 1, atol=0.05)  # layer norm leaves one direction empty


def test_a_readout_refuses_other_embeddings(bert, small, monkeypatch):
    small.make("scores", *config("seeds=1", a={"random_weights": True}))
    embed = LanguageModel.embed
    monkeypatch.setattr(LanguageModel, "embed", lambda *given: embed(*given)[:, ::-1].copy())
    with pytest.raises(SituspaceError, match="other embeddings than the readout was trained on"):
        open_run("tiny").trace("a_truth_split1_seed0", "ann cooks")


@pytest.mark.parametrize(
    ("lacking", "keys", "cause"),
    [
        ("", {"model": "./absent"}, "no such folder: ./absent"),
        ("", {"model": "not a name"}, "cannot be fetched from the Hugging Face hub"),
        ("", {"layer": 3}, "has the layers 0 (its input) to 2, not 3"),
        ("", {"layers": 2}, "`layer` chooses the model's"),
        ("", {"family": "gru"}, "`model` is for `family: pretrained`"),
        ("*.safetensors", {}, "pickled weights are not read"),
        ("config.json", {}, "has no config.json"),
        ("tokenizer*", {}, "lacks the files of its tokenizer"),
    ],
)
def test_a_model_that_cannot_be_had_stops_the_run_before_any_job(bert, small, lacking, keys, cause):
    for path in bert.glob(lacking) if lacking else ():
        path.unlink()
    (line,) = small.make("scores", *config(a=keys), fails=True).strip().splitlines()
    assert cause in line and "networks.a" in line and not small.run.exists()


def test_another_models_commit_does_not_bring_back_its_results(bert, small, monkeypatch):
    online = {"someone/bert"}

    def download(model, *_, **__):
        if model not in online:
            raise OSError("no such revision")
        return str(bert)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    own = {"model": "someone/bert", "revision": "a" * 40}
    small.make("archive", "methods", *config("seeds=1", "splits=1", a=own))
    assert "and Transformers " in (small / "reports/tiny/methods.md").read_text()
    online.clear()
    for source in ("archive=null", "archive=reports/tiny/archive"):
        settings = "seeds=1", "splits=1", source
        assert "train" not in small.planned("scores", *config(*settings, a=own))
        other = config(*settings, a=own | {"model": "someone/large"})
        assert "someone/large is not a folder" in small.make("scores", *other, fails=True)
        shutil.rmtree(small.run, ignore_errors=True)


def test_missing_weights_and_remote_code_are_refused(bert, small):
    small.edit("bert/config.json", '"num_hidden_layers": 2', '"num_hidden_layers": 3')
    with pytest.raises(SituspaceError, match=r"lacks weights, such as encoder\.layer\.2"):
        language_model().embed(["bob reads"])
    small.write("bert/own.py", "open('ran', 'w')")
    own = '"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}'
    small.edit("bert/config.json", '"model_type": "bert"', own)
    with pytest.raises(SituspaceError, match="without code of its own"):
        language_model()
    assert not (small / "ran").exists()


@pytest.mark.long
def test_snakemake_trains_a_readout_of_a_model_from_the_hub(small):
    try:
        revision = find_revision(MINILM, None)
    except SituspaceError as error:
        pytest.skip(f"the hub cannot be reached: {error}")
    network = {"model": MINILM, "width": 64, "epochs": 30, "loss": "cross_entropy"}
    binary = "space={kind: situations, units: 60}"
    assert "[embedding]" in small.launch(*config("splits=drawn", binary, a=network))
    assert revision in (small.run / "config.yaml").read_text()
    scores = small.table("scores").query("phase == 'test' and group == 'random'")
    assert scores["advantage"].mean() > 0.8 * scores["ceiling"].mean() > 1

"""A frozen language model with a readout is trained and scored like any network."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import torch

from helpers import write_world
from situspace import SituspaceError, open_run, open_study, open_world
from situspace.networks.language_model import LanguageModel
from situspace.networks.model_files import find_revision
from situspace.networks.spec import Structure
from situspace.training.embedding import require_distinct

pytestmark = pytest.mark.xdist_group("pretrained")  # so that one worker imports transformers
NETWORK = {"family": "pretrained", "model": "./bert", "width": 16}
TEXTS = ["ann cooks in the garden"]
SIZES = {"vocab_size": 32, "hidden_size": 8, "num_hidden_layers": 3}
HEADS = {"num_attention_heads": 2, "intermediate_size": 8}
T5 = {"vocab_size": 64, "d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 2, "num_heads": 2}
BINARY = {"kind": "situations", "units": 40}
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def saved_model(tmp_path_factory):
    transformers = pytest.importorskip("transformers", reason="transformers is not installed")
    folder = tmp_path_factory.mktemp("bert")
    words = sorted(set(" ".join(open_world("template").sentences).split()))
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


@pytest.mark.long
def test_a_pretrained_model_can_be_a_readers_encoder(bert):
    reader = {"bert": NETWORK | {"readout": "situations"}}
    study = open_study("tiny.yaml", networks=reader, architectures="bert", space=BINARY)
    model = study.train(study.trials[0])
    assert model.history["train_loss"].is_monotonic_decreasing
    assert model.scores()["world_mcc"].notna().all()


def language_model(model="./bert", **keys):
    revision = find_revision(model, None)
    return LanguageModel(Structure(family="pretrained", model=model, revision=revision, **keys))


def config(*more, **networks):
    entries = {name: NETWORK | keys for name, keys in networks.items()}
    names = ", ".join(networks)
    return ["--config", f"networks={json.dumps(entries)}", f"architectures=[{names}]", *more]


def embedded(texts=TEXTS, seed=0, **keys):
    """The embeddings that a study's network gets."""
    study = open_study("tiny.yaml", networks={"a": NETWORK | keys}, architectures="a")
    return LanguageModel(study.trials[seed].structure).embed(texts)


def states(model, tokens, text):
    ids = torch.tensor([[tokens.index(word) for word in f"[CLS] {text} [SEP]".split()]])
    return ids, model(ids, output_hidden_states=True).hidden_states


def save_other(bert, kind, settings):
    """Put another tiny model in the place of BERT, with the same tokenizer."""
    import transformers

    torch.manual_seed(2)
    built = getattr(transformers, kind)
    model = built(built.config_class(**settings)).eval()
    for weights in model.parameters():
        weights.data += 0.3 * torch.randn_like(weights)
    model.save_pretrained(bert)
    return model


def declare(folder, pooling):
    kinds = {"": "Transformer", "pool": "Pooling", "norm": "Normalize"}
    modules = [{"path": p, "type": f"sentence_transformers.models.{k}"} for p, k in kinds.items()]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "pool").mkdir(exist_ok=True)
    (folder / "pool/config.json").write_text(json.dumps(pooling))


def as_of_format_3(*records):
    """Take from the records of a run or an archive what that format did not have."""

    def older(entry):
        return {
            key: value for key, value in entry.items() if key not in ("settled", "weights_seed")
        }

    for path in records:
        path.write_text(json.dumps(json.loads(path.read_text(), object_hook=older)))


@pytest.fixture
def hub(bert, monkeypatch):
    """A hub that serves the tiny BERT, and maps each of its branches to a commit."""
    branches = {"main": "a" * 40, "early": "e" * 40}

    def download(model, *_, revision, **__):
        if not branches:
            raise OSError("offline")
        return str(bert.parent / branches.get(revision or "main", revision) / "config.json")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda *a, **k: download(*a, **k) and bert
    )
    return branches


@pytest.mark.parametrize(("layer", "pooling"), [(-1, "mean"), (1, "first"), (0, "last")])
def test_embeddings_are_the_models_own_states(saved_model, bert, layer, pooling):
    _, model, tokens = saved_model
    texts = ["ann cooks in the garden", "bob reads", "cleo sings"]
    for text, found in zip(
        texts, language_model(layer=layer, pooling=pooling).embed(texts), strict=True
    ):
        own = states(model, tokens, text)[1][layer][0].detach()
        expected = {"mean": own.mean(0), "first": own[0], "last": own[-1]}[pooling]
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_random_control_repeats_itself_and_ignores_the_weights(bert):
    trained, control = (
        language_model(random_weights=r).embed(["bob reads"]) for r in (False, True)
    )
    (bert / "model.safetensors").unlink()
    torch.manual_seed(7)
    assert (language_model(random_weights=True).embed(["bob reads"]) == control).all()
    assert abs(trained - control).max() > 0.1


@pytest.mark.long
def test_the_corpus_is_embedded_once_and_the_readout_alone_is_stored(bert, small):
    networks = {
        "a": {},
        "b": {"layers": 0, "preprocessing": "whiten"},
        "c": {"random_weights": True, "weights_seed": 5},
    }
    assert small.planned("scores", *config("spaces=2", **networks))["embed"] == 2
    small.make("scores", *config(a={}))
    (table,) = small.run.glob("embeddings/*")
    stored = (kept := small.run / "store" / table.stem / table.name).stat().st_mtime_ns
    more = config("seeds=3", "splits=drawn", a={}, b=networks["b"])
    planned = small.planned("scores", *more)
    assert (planned["embed"], planned["train"]) == (1, 6)
    small.make(str(table.relative_to(small.path)), *more)
    assert kept.stat().st_mtime_ns == stored
    small.make("scores", *config(a={}))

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
        ("", {"weights_seed": 1}, "`weights_seed` is for `random_weights: true`"),
        ("", {"random_weights": True, "weights_seed": -1}, "should be a whole number from 0 to"),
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


@pytest.mark.long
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


@pytest.mark.parametrize(
    ("declared", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode": "lasttoken"}, lambda x: x[-1]),
        ({"pooling_mode": ["max"]}, lambda x: x.max(0)),
        ({"pooling_mode_weightedmean_tokens": True}, lambda x: np.average(x, 0, range(1, 8))),
        ({"pooling_mode": "mean_sqrt_len_tokens"}, lambda x: x.sum(0) / 7**0.5),
    ],
)
def test_a_models_own_pooling_is_the_default(saved_model, bert, declared, pool):
    declare(bert, declared)
    own = states(*saved_model[1:], *TEXTS)[1][-1][0].detach().numpy()
    np.testing.assert_allclose(embedded()[0], pool(own), atol=1e-5)
    np.testing.assert_allclose(embedded(pooling="mean")[0], own.mean(0), atol=1e-5)


@pytest.mark.parametrize(
    ("declared", "cause"),
    [({"pooling_mode": ["cls", "mean"]}, "the pooling cls with mean"), ([], "cannot be read")],
)
def test_a_declared_pooling_is_never_replaced_by_the_mean(bert, declared, cause):
    declare(bert, declared)
    with pytest.raises(SituspaceError, match=cause):
        embedded()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("'schon' | 'schön'", "cannot tell 'schon' from 'schön'"),
        ("'schon' | 'warbles'", "does not know the word 'warbles'"),
    ],
)
def test_words_that_the_tokenizer_confuses_stop_the_run_before_any_job(bert, small, words, cause):
    small.edit("bert/tokenizer.json", '"sings"', '"schon"')
    grammar = write_world(small) / "grammar.fcfg"
    (rule,) = (line for line in grammar.read_text().splitlines() if "'sings'" in line)
    rules = [rule.replace("'sings'", word) for word in words.split(" | ")]
    small.edit("own/grammar.fcfg", rule, "\n".join(rules))
    (small / "own/tests.yaml").unlink()
    assert cause in small.make("scores", *config("world=./own", "splits=0", a={}), fails=True)
    assert not small.run.exists()


def test_sentences_with_one_embedding_are_refused(bert, small):
    save_other(bert, "LlamaModel", SIZES | HEADS)
    said = small.make("scores", *config(a={"pooling": "first"}), fails=True)
    assert re.search(r'gives "ann .*" and "ann .*" the same embedding', said)
    assert not small.run.exists()
    study = open_study(
        "tiny.yaml", networks={"a": NETWORK | {"layer": 0, "pooling": "last"}}, architectures="a"
    )
    with pytest.raises(SituspaceError, match="the same embedding"):
        study.train(study.trials[0])


def test_one_pair_among_thousands_is_found_if_it_differs_by_rounding_alone():
    vectors = 100 + np.random.default_rng(0).normal(size=(5000, 16)).astype(np.float32)
    given = Structure(family="pretrained", model="m"), [*map(str, range(5000))], vectors
    vectors[4321] = vectors[12] + 0.01
    require_distinct(*given)
    vectors[4321] = np.nextafter(vectors[12], np.float32(0))
    with pytest.raises(SituspaceError, match='"12" and "4321"'):
        require_distinct(*given)


def test_each_seed_has_its_own_random_weights_unless_the_study_names_a_draw(
    saved_model, bert, small
):
    draws = [embedded(seed=seed, random_weights=True) for seed in (0, 1)]
    small.write("tiny.yaml", (small / "tiny.yaml").read_text() + "seed: 1\n")
    draws.append(embedded(random_weights=True))
    assert len({draw.tobytes() for draw in draws}) == 3
    _, trained, tokens = saved_model
    for number in (0, 7):
        torch.manual_seed(number)
        expected = states(type(trained)(trained.config).eval(), tokens, *TEXTS)[1][-1].mean(1)
        found = embedded(seed=1, random_weights=True, weights_seed=number)
        np.testing.assert_allclose(found, expected.detach(), atol=1e-5)


@pytest.mark.parametrize("asked", [{}, {"revision": "main"}])
@pytest.mark.long
def test_a_run_keeps_the_revision_that_it_began_with(hub, bert, small, asked):
    declare(bert, {"pooling_mode": "cls"})
    own = {"model": "someone/bert", "layer": 1} | asked
    small.make("archive", *config("seeds=1", a=own))
    hub["main"] = "b" * 40
    assert "train" not in small.planned("scores", *config("seeds=1", a=own))
    early = config("seeds=1", a=own | {"revision": "early"})
    assert small.planned("scores", *early)["train"] == 1
    # Another network has the run for a while, and then the hub goes out of reach.
    small.make("scores", *config("seeds=1", a=own)[:2], "seeds=1")
    assert "train" not in small.planned("scores", *config("seeds=1", a=own))
    hub.clear()
    shutil.rmtree(small.run)
    archived = config("seeds=1", "archive=reports/tiny/archive", a=own)
    assert "train" not in small.planned("scores", *archived)


def test_a_network_without_a_revision_does_not_take_that_of_an_earlier_checkpoint(hub, small):
    early = {"model": "someone/bert", "revision": "early"}
    small.make("scores", *config("seeds=1", a=early))
    networks = {"a": NETWORK | early, "b": NETWORK | {"model": "someone/bert"}}
    study = open_study("tiny.yaml", networks=networks, architectures=["a", "b"], seeds=1)
    assert [trial.structure.revision for trial in study.trials] == [hub["early"], hub["main"]]


def test_a_gated_model_gives_the_whole_cause(bert, small, monkeypatch):
    cause = f"401 Client Error. {'Cannot access the gated repo. ' * 12}\n\nPlease log in."

    def refuse(*_, **__):
        raise OSError("The file cannot be located.") from PermissionError(cause)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    assert "Please log in.)" in small.make("scores", *config(a={"model": "a/b"}), fails=True)


GEMMA = SIZES | HEADS | {"num_key_value_heads": 1, "head_dim": 4}
VISION = {"hidden_size": 8, "num_hidden_layers": 1, "image_size": 8, "patch_size": 4} | HEADS


@pytest.mark.parametrize(
    ("kind", "settings", "part"),
    [
        ("T5EncoderModel", T5, "encoder"),
        ("T5ForConditionalGeneration", T5, "encoder"),
        ("LongT5EncoderModel", T5, "encoder"),
        (
            "Gemma3ForConditionalGeneration",
            {"text_config": GEMMA, "vision_config": VISION, "mm_tokens_per_image": 4},
            "model.language_model",
        ),
    ],
)
def test_the_part_of_a_model_that_reads_text_is_used(saved_model, bert, kind, settings, part):
    reader = save_other(bert, kind, settings).get_submodule(part)
    for layer in (1, -1):
        expected = states(reader, saved_model[2], *TEXTS)[1][layer].mean(1).detach()
        np.testing.assert_allclose(embedded(layer=layer), expected, atol=1e-4)
    assert embedded(random_weights=True).shape == (1, 8)


def test_a_tokenizer_that_is_only_a_sentencepiece_model(bert):
    pieces = pytest.importorskip("sentencepiece", reason="sentencepiece is not installed")
    model = save_other(bert, "T5EncoderModel", T5)
    for path in bert.glob("tokenizer*"):
        path.unlink()
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    sentences = iter(open_world("template").sentences)
    pieces.SentencePieceTrainer.train(
        sentence_iterator=sentences, model_prefix=bert / "spiece", vocab_size=32, **ids
    )
    tokens = pieces.SentencePieceProcessor(str(bert / "spiece.model")).encode(TEXTS, add_eos=True)
    expected = model(torch.tensor(tokens)).last_hidden_state.mean(1).detach()
    np.testing.assert_allclose(embedded(), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("MambaModel", SIZES),
        ("FalconMambaModel", SIZES),
        ("RwkvModel", SIZES | {"attention_hidden_size": 8, "intermediate_size": 8}),
        ("Mamba2Model", SIZES | {"num_heads": 2, "head_dim": 8, "n_groups": 1, "chunk_size": 8}),
    ],
)
def test_layer_0_is_the_input_in_models_that_count_otherwise(saved_model, bert, kind, settings):
    model, layers = save_other(bert, kind, settings), []
    for block in model.blocks if kind == "RwkvModel" else model.layers:
        block.register_forward_pre_hook(lambda _, inputs: layers.append(inputs[0]))
    last = states(model, saved_model[2], *TEXTS)[1][-1]
    for layer, expected in enumerate([*layers, last]):
        for number in (layer, layer - 4):
            np.testing.assert_allclose(embedded(layer=number), expected.mean(1).detach(), atol=1e-4)
    with pytest.raises(SituspaceError, match="to 3, not -5"):
        embedded(layer=-5)


@pytest.mark.long
def test_stored_models_stop_a_study_whose_entries_now_mean_others(bert, small):
    save_other(bert, "MambaModel", SIZES)
    declare(bert, {"pooling_mode": "lasttoken"})
    before = {"random_weights": True, "layer": 0}
    kept = {"random_weights": True, "layer": 1, "pooling": "mean", "weights_seed": 0}
    small.make("archive", *config("seeds=1", a=kept))
    records = [small.run / "run.json", *small.path.glob("reports/tiny/archive/manifest.*.json")]
    as_of_format_3(*records)
    for path in records:
        path.write_text(path.read_text().replace('"layer": 1,', '"layer": 0,'))
    for source in ("archive=null", "archive=reports/tiny/archive"):
        said = small.make("scores", *config("seeds=1", source, a=before), fails=True)
        steps = re.findall(r"To keep them, give the network `(.*?)`", said)
        assert steps == ["pooling: mean", "weights_seed: 0", "layer: 1"]
        assert "train" not in small.planned("scores", *config("seeds=1", source, a=kept))
        if source == "archive=null":
            anew = kept | {"pooling": "last", "weights_seed": "each"}
            assert small.planned("scores", *config("seeds=1", a=anew))["train"] == 1
            shutil.rmtree(small.run)


@pytest.mark.long
def test_snakemake_trains_a_readout_of_a_model_from_the_hub(small):
    try:
        revision = find_revision(MINILM, None)
    except SituspaceError as error:
        pytest.skip(f"the hub cannot be reached: {error}")
    network = {"model": MINILM, "width": 64, "epochs": 30, "loss": "cross_entropy"}
    binary = "space={kind: situations, units: 60}"
    assert "[embed" in small.launch("scores", *config("splits=drawn", binary, a=network))
    assert revision in (small.run / "config.yaml").read_text()
    scores = small.table("scores").query("phase == 'test' and group == 'random'")
    assert scores["advantage"].mean() > 0.8 * scores["ceiling"].mean() > 1

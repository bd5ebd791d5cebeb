"""A user's module is checked as it will be used, and all its files count."""

import shutil

import pytest

from helpers import CASES
from situspace import SituspaceError, open_study

MODEL = "mine_truth_split1_seed0"
LIMITS = {"width": 4096, "layers": 64, "heads": 256, "feed_forward": 16384, "parameters": 10**8}
LIMITS |= {"retrieval_width": 4096}
BAG = """\
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, words, outputs, width, **_):
        super().__init__()
        self.words = nn.EmbeddingBag(words + 1, width, mode="sum", padding_idx=words)
        self.output = nn.Linear(width, outputs)

    def forward(self, tokens, lengths):
        return self.output(self.words(tokens)).sigmoid()
"""


def open_case(folder, name):
    shutil.copytree(CASES / "modules" / name, folder.path, dirs_exist_ok=True)
    return open_study("study.yaml", networks={"mine": {"module": "net.py:Net"}})


def open_own(**entry):
    networks = {"mine": {"module": "net.py:Net", "width": 4, **entry}}
    return open_study("tiny.yaml", networks=networks, architectures="mine")


def test_a_tensor_that_is_not_saved(folder):
    with pytest.raises(SituspaceError, match=r"net\.py:Net: .*register_buffer"):
        open_case(folder, "unsaved-random-tensor")


def test_a_last_batch_of_one_sentence(folder):
    with pytest.raises(SituspaceError, match=r"net\.py:12: ValueError.*another `batch_size`"):
        open_case(folder, "batchnorm-lone-sentence")


def test_the_last_batch_is_counted_with_the_listed_frequencies(folder):
    shutil.copytree(CASES / "modules/batchnorm-lone-sentence", folder.path, dirs_exist_ok=True)
    folder.write("twice/world.yaml", "extends: template")
    folder.write("twice/tests.yaml", "repeat: {one: {listed_in: one.txt, times: 2}}")
    folder.write("twice/one.txt", "ann reads")
    study = {"world": "twice", "networks": {"mine": {"module": "net.py:Net"}}}
    open_study("study.yaml", **study)  # The repeat joins the lone sentence in its batch.
    folder.write("counts.csv", "sentence,frequency\nann reads,2\n*,1")
    with pytest.raises(SituspaceError, match="another `batch_size`"):
        open_study("study.yaml", **study, frequencies="counts.csv")


@pytest.mark.long
def test_a_budget_gives_the_nearest_width_that_the_module_accepts(folder):
    weights = open_case(folder, "budget-with-heads").train(MODEL).weights
    words, width = weights["embedding.weight"].shape
    counts = {w: words * w + 6 * w * w + 10 * w + 150 * (w + 1) for w in range(4, 200, 4)}
    assert sum(own.size for own in weights.values()) == counts[width]
    assert width == min(counts, key=lambda w: abs(counts[w] - 20_000))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", padding_idx=words", "", "another answer alone than in a padded batch"),
        ("self.words(tokens)", "torch.dropout(self.words(tokens), 0.5, True)", "each time"),
        (".sigmoid()", "", r"must lie in \[0, 1\]"),
        ("self.words(tokens)", "self.words(tokens) / missing", r"net\.py:11: NameError"),
        ("import torch\n", "import torch(\n", r"net\.py:1: SyntaxError"),
    ],
)
def test_a_fault_is_the_files_own(small, old, new, message):
    small.write("net.py", BAG.replace(old, new))
    with pytest.raises(SituspaceError, match=message):
        open_own()


def test_a_module_can_ask_for_the_vocabulary(small):
    check = "assert vocabulary[:2] == ['ann', 'bob'] and len(vocabulary) == words"
    start = f"vocabulary, **_):\n        {check}"
    small.write("net.py", BAG.replace("**_):", start))
    model = open_own().train(MODEL)
    assert model.interpret("ann sings").shape == (1, 20)
    with pytest.raises(SituspaceError, match="give it a method `states"):
        model.hidden_states("ann sings")


@pytest.mark.parametrize(
    "line",
    ["from parts import bag", "import importlib; bag = importlib.import_module('parts.bag')"],
)
def test_the_identity_covers_imported_and_named_files_but_no_comments(small, line):
    small.write("net.py", f"{line}\nNet = bag.Net")
    small.write("parts/__init__.py", "")
    small.write("parts/bag.py", BAG)
    small.write("vectors.txt", "1 2")

    def identity():
        return open_own(options={"table": "vectors.txt"}).trials[0].identity

    first = identity()
    small.edit("parts/bag.py", "import torch", "# A note\nimport torch")
    assert identity() == first
    small.edit("parts/bag.py", '"sum"', '"mean"')
    second = identity()
    small.write("vectors.txt", "1 3")
    assert len({first, second, identity()}) == 3


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        *(
            ({"family": "attention", "width": 8, key: "1e9"}, f"{key}: .* or equal to {limit:,},")
            for key, limit in LIMITS.items()
        ),
        # 64 layers of 8,192 × 16,384 weights and 16,384 biases; 23 embeddings; 20 outputs
        ({"family": "lstm", "width": 4096, "layers": 64}, "8,591,159,316 .* limit is 200,000,000"),
        (
            {"family": "dual", "width": 512, "layers": 64, "feed_forward": 16384},
            "limit is 200,000,000",
        ),
        ({"family": "srn", "parameters": "1e8"}, "the nearest is 4,096"),
        ({"family": "gru", "parameters": 5}, "the nearest is 1, with"),
        ({"module": "bag.py:Bag", "parameters": 5}, "the nearest is 1, with"),
    ],
)
def test_every_size_has_a_limit(small, network, cause):
    with pytest.raises(SituspaceError, match=rf"networks\.big.*{cause}"):
        open_study("tiny.yaml", networks={"big": network}, architectures="big")


def test_the_largest_batch_size_is_one_batch(small):
    studies = (open_study("tiny.yaml", training={"batch_size": n}) for n in (10**9, "all"))
    huge, whole = (study.train(study.trials[0]).history["train_loss"] for study in studies)
    assert huge.tolist() == whole.tolist()

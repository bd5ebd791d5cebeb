"""On a GPU every family trains, repeats itself, resumes, and agrees with the CPU."""

import os
import shutil

import numpy as np
import pytest
import torch

from direct_training import train_directly
from helpers import model_bytes
from situspace.io.files import remove
from test_pretrained import saved_model  # noqa: F401

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")
ATTENTION = {"family": "attention", "width": 16, "heads": 2, "layers": 2}
FAMILIES = {
    **{f: {"family": f, "width": 24} for f in ("srn", "elman", "gru", "mgu", "lstm")},
    "bag_of_words": {"family": "bag_of_words", "width": 24},
    "absolute": ATTENTION,
    "rotary": ATTENTION | {"positions": "rotary"},
    "dual": ATTENTION | {"family": "dual"},
    "every_word": ATTENTION | {"causal": True, "targets_at": "every_word", "loss": "cross_entropy"},
    "retrieval_integration": {"family": "retrieval_integration", "targets_at": "every_word"},
    "pretrained": {"family": "pretrained", "model": "./bert", "width": 16},
    "module": {"module": "bag.py:Bag", "width": 16},
}
MODEL = "own_truth_split1_seed0"


def train(scored, network, afresh=True, **training):
    """Return the model's weights and history, and its training loss in each epoch."""
    if afresh:
        remove(scored.run / "state")
    settings = {"networks": {"own": network}, "architectures": ["own"], "training": training}
    made, history = train_directly(scored, MODEL, **settings)
    return made, history["train_loss"].to_numpy()


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_on_a_gpu(scored, request, caplog, name):
    if name == "pretrained":
        shutil.copytree(request.getfixturevalue("saved_model")[0], scored / "bert")
    network = FAMILIES[name]
    noisy = network if name == "module" else network | {"dropout": 0.1}
    generator = torch.cuda.get_rng_state()
    files, losses = train(scored, noisy, epochs=4, device="cuda")
    assert losses[3] < losses[0]
    assert train(scored, noisy, epochs=4, device="cuda")[0] == files
    train(scored, noisy, epochs=2, device="cuda")
    caplog.set_level("INFO", "situspace")
    assert train(scored, noisy, afresh=False, epochs=4, device="cuda")[0] == files
    assert "Going on from epoch 2" in caplog.text
    assert torch.cuda.get_rng_state().equal(generator)
    assert not torch.are_deterministic_algorithms_enabled()

    # The two devices draw different dropout masks.
    quiet = network if name == "module" else network | {"dropout": 0}
    on_cpu = train(scored, quiet, epochs=2, engine="torch")[1]
    np.testing.assert_allclose(train(scored, quiet, epochs=2, device="cuda")[1], on_cpu, rtol=1e-3)


def test_the_workflow_repeats_itself_on_a_gpu(scored):
    settings = "training={device: cuda}", "architectures=[gru, rope]", "entities=[false, true]"
    made = []
    for _ in range(2):
        for name in ("models", "store", "state", "stages"):
            remove(scored.run / name)
        scored.launch("scores", f"--cores={os.cpu_count()}", "--config", *settings)
        made.append(model_bytes(scored.run))
    assert len(made[0]) == 8 * 3 and made[0] == made[1]

"""The schedule, the loop and its files."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

from situspace import SituspaceError
from situspace.experiment.examples import make_examples, vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.splits import partition
from situspace.networks.build import build_network
from situspace.networks.spec import Structure
from situspace.space.vectors import Space
from situspace.training.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from situspace.training.engines import select_engine
from situspace.training.engines.compiler import CompilerError
from situspace.training.engines.engine import Optimisation
from situspace.training.loop import Trainer
from situspace.training.schedule import Schedule
from situspace.training.state import State, load_state, save_state
from situspace.world.pool import exact_distribution
from test_engines import ALL, PAPER, WORDS, prepare


@pytest.mark.filterwarnings("ignore:Detected call of")
def test_warm_up_is_torchs_one_cycle():
    optimiser = torch.optim.SGD([torch.zeros(1, requires_grad=True)], 1)
    theirs = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, 234, div_factor=50, final_div_factor=1
    )
    ours = Schedule(5e-3, 1e-4, 234, 117, 4)
    for _ in range(233):
        assert ours.rates(1)[0] == pytest.approx(theirs.get_last_lr()[0])
        ours.after_warmup_step(1.0)
        theirs.step()
    ours.after_warmup_step(1.6)
    assert (ours.phase, ours.rates(2).tolist()) == ("plateau", [5e-3, 5e-3])


def replay(log):
    """Yields our rate and the logged one for each epoch, given the logged losses."""
    history, start = log["training_history"], log["scheduler_history"]["phase_history"][0]
    steps = 117 if "_s1_" in log["model_name"] else 125
    schedule = Schedule(start["lr"], 1e-4, 0, steps, 4 if "attn" in log["model_name"] else 2)
    schedule.best = start["best_loss"]
    for epoch, (loss, rate) in enumerate(
        zip(history["train_loss"], history["learning_rate"], strict=True), 1
    ):
        if epoch * steps < start["step"]:
            continue
        schedule.after_epoch(loss)
        if schedule.phase == "cycles" and schedule.position == 0:
            continue  # the authors log 1e-4 for the first step of the cycles
        if schedule.phase == "cycles" and schedule.bad_epochs == 7:
            return  # they sometimes leave here and sometimes an epoch later
        yield schedule.rates(1)[0], rate


def test_the_schedule_gives_the_authors_rates_from_their_losses(shared):
    logs = sorted(shared.glob("release/training_trajectories/*/*.json"))
    pairs = [np.array(list(replay(json.loads(path.read_text())))) for path in logs]
    exact = [np.allclose(*own.T, rtol=1e-3) for own in pairs]
    assert len(logs) == 140
    assert sum(exact) >= 130
    assert np.median([len(own) for own in pairs]) > 100


@pytest.fixture(scope="module")
def task(paper):
    rng = np.random.default_rng(0)
    situations = rng.choice(paper.pool, 150, p=exact_distribution(paper.world, paper.pool))
    entities = {name: rng.random(150) for name in paper.world.signature.entities}
    space = Space(pd.DataFrame(paper.world.columns(situations) | entities))
    sentences = paper.sentences[paper.sentences["consistent"]]
    vocabulary = vocabulary_of(sentences["sentence"])
    objectives = OBJECTIVES["truth"], OBJECTIVES["roles"]
    return sentences, [make_examples(sentences, vocabulary, space, own) for own in objectives]


def train(task, name, epochs, entities=False, engine="compiled", seed=0, validation="held_out"):
    examples, structure = task[1][entities], Structure(**ALL[name])
    rows = partition(task[0], 1, 0.1 * (validation == "training_share"), 0)
    torch.manual_seed(seed)
    network = build_network(structure, WORDS, examples.targets.shape[1])
    made = select_engine.make_engine(
        engine, "cpu", network, structure, examples, Optimisation(), seed
    )
    state = State("test", Schedule(5e-3, 1e-4, 117, 117, 2))
    Trainer(made, examples, rows, 64, validation, seed).run(state, epochs, lambda _: None, 99)
    return state


@pytest.mark.parametrize("entities", [pytest.param(False, marks=pytest.mark.long), True])
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in ("lstm", "rope") else pytest.mark.long)
        for name in [*PAPER, "mgu", "dual"]
    ],
)
def test_every_network_learns(task, name, entities):
    losses = [epoch["train_loss"] for epoch in train(task, name, 3, entities).history]
    assert losses[0] > losses[1] > losses[2]


@pytest.mark.long
@pytest.mark.parametrize("name", ["gru", "rope"])
def test_engines_differ_no_more_than_seeds(task, name):
    def log_losses(engine, seeds):
        runs = (train(task, name, 30, engine=engine, seed=seed) for seed in range(seeds))
        return np.log([[epoch["train_loss"] for epoch in run.history] for run in runs])

    ours, theirs = log_losses("compiled", 10), log_losses("torch", 3)
    assert stats.ttest_ind(ours.mean(axis=1), theirs.mean(axis=1)).pvalue > 0.01
    # The engines' dropout differs, so one seed's two runs drift apart nearly as far as two seeds.
    between_engines = np.abs(ours[:3] - theirs).mean()
    between_seeds = np.mean([np.abs(a - b).mean() for a, b in combinations(ours, 2)])
    print(f"{name}: engines {between_engines:.3f}, seeds {between_seeds:.3f}")
    assert between_engines < 1.5 * between_seeds


def test_validation_choices(task):
    rows = partition(task[0], 1, 0.1, 0)
    parts = [set(rows.training), set(rows.share), *map(set, rows.held_out.values())]
    assert sum(map(len, parts)) == len(set().union(*parts)) == 9119
    assert len(rows.share) == 628
    paper, last, share = (
        train(task, "odd_gru", 4, validation=way)
        for way in ("held_out", "last_epoch", "training_share")
    )
    assert paper.history == last.history
    assert last.best_epoch == 4
    for state, by_groups in ((paper, True), (share, False)):
        history = pd.DataFrame(state.history)
        assert state.best_epoch == history["validation_score"].idxmax() + 1
        groups = history.filter(like="held_out").mean(axis=1)
        assert np.allclose(history["validation_score"], groups) == by_groups


def test_auto_falls_back_to_torch_and_says_so(monkeypatch, caplog):
    def no_compiler(*_):
        raise CompilerError("no C++ compiler was found")

    network, examples, _ = prepare("odd_gru")
    monkeypatch.setattr(select_engine, "CompiledEngine", no_compiler)
    arguments = "cpu", network, Structure(**ALL["odd_gru"]), examples, Optimisation(), 0
    assert select_engine.make_engine("auto", *arguments).name == "torch"
    assert "no C++ compiler" in caplog.text
    with pytest.raises(SituspaceError, match="use 'auto'"):
        select_engine.make_engine("compiled", *arguments)


def test_damaged_or_foreign_files_are_named(task, tmp_path):
    state, path, model = train(task, "odd_gru", 1), tmp_path / "state.npz", tmp_path / "model.pt"
    save_state(path, state)
    weights = {name: torch.tensor(array) for name, array in state.weights.items()}
    checkpoint = Checkpoint(Structure(**ALL["odd_gru"]), ["w"] * 40, 150, 1, weights, "test")
    save_checkpoint(model, checkpoint)
    assert load_state(path, "test").history == state.history
    assert load_checkpoint(model).interpret(["w w"]).shape == (1, 150)
    with pytest.raises(SituspaceError, match="other settings"):
        load_state(path, "another")
    for file, load in (
        (path, lambda: load_state(path, "test")),
        (model, lambda: load_checkpoint(model)),
    ):
        whole = file.read_bytes()
        middle = len(whole) // 2
        for broken in (b"", whole[:middle], whole[:middle] + b"\xff" * 600 + whole[middle + 600 :]):
            file.write_bytes(broken)
            with pytest.raises(SituspaceError, match=f"{file.name}: damaged"):
                load()


def test_a_full_disk_keeps_the_last_state(task, tmp_path, monkeypatch):
    def full(file, **_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    state, path = train(task, "odd_gru", 1), tmp_path / "state.npz"
    save_state(path, state)
    monkeypatch.setattr(np, "savez", full)
    with pytest.raises(SituspaceError, match="No space left"):
        save_state(path, state)
    assert list(tmp_path.iterdir()) == [path]
    assert load_state(path, "test").epochs == 1

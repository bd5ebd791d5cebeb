"""From the authors' checkpoints to their scores and the paper's tables."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch

from helpers import ROOT, Folder, papers_cell_means
from situspace.analysis.summaries import over_seeds
from situspace.experiment.examples import encode
from situspace.experiment.objectives import OBJECTIVES
from situspace.report.catalogue import catalogue
from situspace.report.results import Results
from situspace.report.writing import write_item
from situspace.space.vectors import Space
from situspace.study.stored_run import last_run
from situspace.training.checkpoint import load_checkpoint, plain_torch

pytestmark = pytest.mark.xdist_group("published")


def convert(shared, folder, *settings, run=Folder.make):
    folder = Folder(folder, str(ROOT / "data/studies/published.yaml"))
    run(folder, "scores", "--config", f"release={shared / 'release'}", *settings)
    return folder / "data/runs/published"


@pytest.fixture(scope="module")
def sample(shared, tmp_path_factory):
    """One of the authors' models of each kind."""
    return convert(shared, tmp_path_factory.mktemp("published"), "seeds=1", "splits=1")


@pytest.fixture(scope="module")
def run(shared, tmp_path_factory):
    """All 140 of the authors' models, converted by Snakemake itself."""
    return convert(shared, tmp_path_factory.mktemp("published"), run=Folder.launch)


@pytest.mark.parametrize(
    ("name", "models"), [("sample", 14), pytest.param("run", 140, marks=pytest.mark.long)]
)
def test_every_score_is_the_published_one(request, shared, name, models):
    run = request.getfixturevalue(name)
    theirs, measures = (
        pd.read_parquet(shared / "published/scores.parquet"),
        ["described", "competing", "advantage"],
    )
    ours = pd.read_parquet(run / "scores.parquet")
    both = theirs.merge(ours, on=list(theirs.columns.drop(measures)))
    assert len(both) == len(ours) == 776 * models
    assert max((both[f"{m}_x"] - both[f"{m}_y"]).abs().max() for m in measures) < 0.001


@pytest.mark.long
def test_the_ceilings(run):
    scores = pd.read_parquet(run / "scores.parquet").query("phase == 'test'")
    by_group = scores.groupby("group")["ceiling"].mean()
    groups = ["word", "sentence", "complex_event", "basic_event"]
    assert by_group[groups].round(3).tolist() == [1.759, 1.268, 1.459, 0.913]
    by_modifier = scores.query("group == 'sentence'").groupby("modifiers")["ceiling"].mean()
    modifiers = ["canonical", "location", "manner", "location+manner"]
    assert by_modifier[modifiers].round(3).tolist() == [1.832, 1.404, 1.270, 1.051]
    assert round((scores["shortfall"] < 0).mean(), 3) == 0.084


@cache
def targets(run, objective):
    """Of the sentences that split 1 trains on."""
    sentences = pd.read_parquet(run / "sentences.parquet").query("consistent")
    seen = sentences[sentences["held_out_1"].isna()]
    distinct, rows = OBJECTIVES[objective].targets(
        seen, Space(pd.read_parquet(run / "space.parquet"))
    )
    return seen["sentence"].tolist(), distinct[rows]


@pytest.mark.parametrize("name", ["srn", "gru", "lstm", "abspe", "rope", "abspe_h80", "rope_h80"])
@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.long)])
def test_the_authors_networks_fit_both_halves_of_our_targets(request, name, whole):
    run = request.getfixturevalue("run" if whole else "sample")
    (sentences, by_roles), (_, by_atoms) = targets(run, "roles"), targets(run, "atoms")
    for seed in range(5 if name == "gru" and whole else 1):
        checkpoint = load_checkpoint(
            run / f"models/{name}_entities_split1_seed{seed}/checkpoint.pt"
        )
        outputs = checkpoint.interpret(sentences)
        truth, entities = (half.mean() for half in np.hsplit((outputs - by_roles) ** 2, 2))
        assert truth / 4 < entities < truth < 5e-4
        assert entities < 3e-5 or name != "gru"
        assert ((outputs - by_atoms)[:, 150:] ** 2).mean() > 10 * entities


def loss_over_logged(run, names, change=lambda network: None):
    """With dropout on, of the checkpoints kept at a rate so low that the weights hardly move."""
    sentences, wanted = targets(run, "roles")
    repeats = pd.read_parquet(run / "sentences.parquet").set_index("sentence")["repeats"]
    rows = np.repeat(range(len(sentences)), repeats[sentences])
    ratios = []
    for name, objective, seed in product(sorted(names), ("entities", "truth"), range(5)):
        folder = run / f"models/{name}_{objective}_split1_seed{seed}"
        checkpoint = load_checkpoint(folder / "checkpoint.pt")
        history = pd.read_parquet(folder / "history.parquet")
        near = history[abs(history["epoch"] - checkpoint.epoch) <= 2]
        if near["learning_rate"].max() < 3e-4:
            words = encode(sentences, checkpoint.vocabulary)
            change(network := checkpoint.network().train())
            with plain_torch(), torch.no_grad():
                torch.manual_seed(len(ratios))
                outputs = network(*(torch.from_numpy(a[rows]).long() for a in words)).numpy()
            errors = outputs - wanted[rows, : checkpoint.outputs]
            ratios.append((errors**2).mean() / near["train_loss"].mean())
    assert len(ratios) >= 10
    return np.mean(ratios)


@pytest.mark.long
def test_the_authors_recurrent_networks_have_our_dropout(run):
    assert loss_over_logged(run, ["srn", "gru", "lstm"]) == pytest.approx(1, abs=0.03)


@pytest.mark.long
def test_the_authors_attention_drops_out_its_output_twice(run):
    def drop_twice(network):
        for layer in network.layers:
            layer.attention.merge = torch.nn.Sequential(layer.attention.merge, layer.dropout)

    assert loss_over_logged(run, ["abspe", "rope"]) == pytest.approx(0.89, abs=0.03)
    assert loss_over_logged(run, ["abspe", "rope"], drop_twice) == pytest.approx(1, abs=0.03)


def test_the_entity_halfs_means(sample):
    sentences = pd.read_parquet(sample / "sentences.parquet").query("consistent")
    space = Space(pd.read_parquet(sample / "space.parquet"))
    distinct, rows = OBJECTIVES["roles"].targets(sentences, space)
    means = pd.Series(distinct[:, 150:].mean(axis=1)[rows], sentences["sentence"])
    expected = {
        "charlie plays chess": 0.1844,
        "someone plays chess": 0.1844,
        "girl plays with toy outside": 0.4724,
        "sophia plays well": 0.7905,
        "sophia beats charlie": 1,
    }
    assert means[list(expected)].round(4).to_dict() == expected
    assert round(means.mean(), 4) == 0.3043


def make(run, name):
    study = last_run(run).study
    results = Results(study, {path: path for path in run.glob("*.parquet")})
    return write_item(catalogue(study)[name], results, [run / f"{name}.csv"])


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5, 6, 9, 10, *range(11, 19)])
@pytest.mark.long
def test_each_cell_is_printed_as_in_the_paper(run, number):
    table = make(run, f"table_{number:02}")
    compared = [
        (row[:3], ours, *paper)
        for row, papers in zip(table["cells"], table["paper"], strict=True)
        for ours, paper in zip(row, papers, strict=True)
        if paper
    ]
    assert compared and table["only_paper"] == []
    assert [cell for cell in compared if not cell[-1]] == []


@pytest.mark.long
def test_the_reference_figures_are_the_published_ones(run):
    scores = pd.read_parquet(run / "scores.parquet").query("phase == 'test'")
    cell = ["group", "architecture", "objective"]
    ceilings = over_seeds(scores, cell, "ceiling")["mean"]
    both = papers_cell_means().merge(over_seeds(scores, cell, "advantage").assign(ceiling=ceilings))
    assert len(both) == 56
    for measure in ("mean", "sd", "ceiling"):
        np.testing.assert_allclose(both[measure], both[f"paper_{measure}"], atol=1e-4)
    make(run, "table_findings")
    findings = pd.read_csv(run / "table_findings.csv")
    np.testing.assert_allclose(findings["Ours"], findings["Paper's"], atol=6e-4)

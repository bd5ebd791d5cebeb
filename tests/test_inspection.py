"""The public API and the commands that look inside."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

import situspace
from helpers import CASES, write_world
from situspace.api import microworld
from situspace.cli import main
from situspace.report.formats import to_csv, to_markdown
from situspace.report.table import Table, agrees


def test_meaning_against_the_enumerated_situations(finished):
    situations = pd.read_parquet(finished.run / "situations.parquet")
    true = situations[situations["does(bob,cooking)"]]
    meaning = situspace.open_world("template").meaning("Robert is cooking.")
    assert (meaning.form, meaning.exact) == ("does(bob,cooking)", True)
    assert meaning.probability == pytest.approx(true["probability"].sum())
    assert meaning.competitors == ["does(bob,reading)", "does(bob,singing)", "does(bob,resting)"]
    after = meaning.atoms.set_index("atom")["after"]
    assert after["is_in(bob,kitchen)"] == pytest.approx(1)
    expected = np.average(true["is_in(ann,kitchen)"], weights=true["probability"])
    assert after["is_in(ann,kitchen)"] == pytest.approx(expected)


def test_entailment(finished):
    world = situspace.open_run(finished.run).world
    forward = world.entails("ann cooks", "ann is indoors")
    assert forward.entails and forward.counter_example is None and forward.score > 0.5
    back = world.entails("ann is indoors", "ann cooks")
    assert not back.entails and "does(ann,cooking)" not in back.counter_example
    assert {"is_in(ann,kitchen)", "is_in(ann,library)"} & set(back.counter_example)
    assert not world.entails("ann cooks outdoors", "bob sings").premise_possible


def test_a_trace_ends_at_the_models_score(finished):
    run, sentence = situspace.open_run(finished.run), "bob reads in the library"
    trace = run.trace("rope_entities_split1_seed1", sentence)
    scored = (
        run.scores()
        .query("architecture == 'rope' and entities and seed == 1")
        .set_index("sentence")
    )
    assert trace["described"].iloc[-1] == pytest.approx(scored.loc[sentence, "described"], abs=1e-5)
    assert trace["word"].tolist() == ["", *sentence.split()]
    assert trace["entropy"][0] == pytest.approx(np.log(60))
    assert (trace["surprisal"][1:] > 0).all()
    with pytest.raises(situspace.SituspaceError, match="did you mean 'gru_truth_split1_seed0'"):
        run.trace("gru_truth_split_seed0", sentence)


def test_the_mesh_set(finished, tmp_path):
    situspace.open_run(finished.run).export(tmp_path)
    words = (tmp_path / "words.txt").read_text().split()
    header, *items = (tmp_path / "split1_test.set").read_text().split("\n\n")
    assert (header, len(items)) == (f"Dimensions {len(words)} 60", 39)
    item = next(item for item in items if 'Name "ann sings"' in item).splitlines()
    assert item[:3] + item[5:] == [
        "BeginItem",
        'Name "ann sings"',
        'Meta "does(ann,singing)"',
        "EndItem",
    ]
    inputs, target = (np.array(part.split(), float) for part in item[4][6:].split("Target"))
    assert (words[inputs.argmax()], inputs.sum()) == ("sings", 1)
    space = pd.read_parquet(finished.run / "space.parquet")
    np.testing.assert_allclose(target, space["does(ann,singing)"], atol=1e-6)


def test_commands_never_overwrite_and_fail_in_one_line(folder, capsys):
    assert main(["init", "."]) == main(["new-world", "mine"]) == 0
    folder.write("data/worlds/mine/world.yaml", "precious")
    for arguments in (
        ["init", "."],
        ["new-world", "mine"],
        ["new-world", "../x"],
        ["status"],
        ["check", "mien"],
    ):
        capsys.readouterr()
        assert main(arguments) == 1
        assert len(capsys.readouterr().err.splitlines()) == 1
    assert (folder / "data/worlds/mine/world.yaml").read_text() == "precious"


def test_run_passes_its_words_on_untouched(folder, monkeypatch):
    started = []
    monkeypatch.setattr(os, "execv", lambda _, command: started.append(command))
    words = ["-n", "-c1", "--config", "a=-f(x)", "-g(x)", " b ", "", "\udce9", "--", "--help", "--"]
    assert main(["run", *words]) == main(["run"]) == 0
    assert started[0][started[0].index("--snakefile") + 2 :] == words
    assert started[1][-4:-1] == ["--cores", "all", "--snakefile"]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["entails", "a"], 2, "conclusion"),
        (["entails", "a", "b", "--world", "a", "--study", "b"], 2, "--world cannot be combined"),
        (["formula", "a", "--space", "[/b]"], 1, "unknown kind of space '[/b]'"),
        (["heatmap", "--plot", "[b]a.jpg"], 1, "[b]a.jpg: the name should end in .png, .pdf or"),
        (["states", "model", "a", "--to", "a.txt"], 1, "--to a.txt: the name should end in .npy"),
    ],
)
def test_a_mistyped_command_ends_in_one_plain_line(capsys, words, status, cause):
    assert main(words) == status
    *usage, line = capsys.readouterr().err.splitlines()
    assert line.startswith("Error: ") and cause in line
    assert bool(usage) == (status == 2) and "".join(usage).isascii()


def test_a_formula_may_begin_with_a_minus(folder, capsys):
    world = write_world(folder, world=("predicates:\n", "predicates:\n  rain: []\n"))
    assert main(["entails", "-rain & rain", "-does(ann,cooking)", "--world", str(world)]) == 0
    assert "the premise can never be true" in capsys.readouterr().out


def test_help_imports_no_large_library():
    script = (
        "import sys, situspace.cli as c; c.main([]); c.main(['trace', '-h']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "Commands:" in loaded
    assert not {"numpy", "pandas", "nltk", "torch", "matplotlib", "rich"} & {*loaded}


def test_cells_stay_text_and_compare_by_printed_digits():
    table = Table([{"Name": "=1+1|x", "Value": -0.001}], keys=1)
    assert to_csv(table) == "Name,Value\n'=1+1|x,-0.001\n"
    assert r"| =1+1\|x | 0.00 |" in " ".join(to_markdown(table, "Title", "Caption").split())
    assert agrees(1.654, "1.65") and agrees(0.0004, "<.001") and agrees(None, "–")
    assert not (agrees(1.656, "1.65") or agrees(0.002, "<.001") or agrees(0.1, "–"))


def test_formulas_in_a_runs_space(finished, capsys, folder):
    world, space = situspace.open_run(finished.run).world, finished.table("space")
    a, b, c = (space[f"does({name},singing)"].to_numpy() for name in ("ann", "bob", "cleo"))
    either = "does(ann,singing) ∨ does(bob,singing)"
    vector = 1 - (1 - a) * (1 - b)
    before, after = vector.mean(), vector @ c / c.sum()
    np.testing.assert_allclose(world.vector(either), vector)
    assert [world.probability(either), world.probability(either, "cleo sings")] == pytest.approx(
        [before, after]
    )
    score = (after - before) / (1 - before if after > before else before)
    assert world.inference(either, "cleo sings") == pytest.approx(score)
    pair = "does(ann,cooking)", "is_in(ann,kitchen)"
    assert world.inferences().loc[pair] == pytest.approx(world.inference(*pair[::-1]))
    assert np.isnan(world.inference(either, "(ann = bob)"))
    assert main(["formula", either, "--given", "cleo sings", "--study", str(finished.run)]) == 0
    situations = finished.table("situations").query("`does(cleo,singing)`")
    sings = situations["does(ann,singing)"] | situations["does(bob,singing)"]
    exact = np.average(sings, weights=situations["probability"])
    assert capsys.readouterr().out.splitlines()[-2:] == [
        f"P(F given G):  {after:.4g} in the space; {exact:.4g} in the world",
        f"Inference:     {score:+.3f} in the space",
    ]
    assert main(["formula", "-does(ann,singing)", "--study", str(finished.run)]) == 0
    assert f"{1 - a.mean():.4g}" in capsys.readouterr().out


def test_prefixes_paths_and_hidden_states(finished):
    run, model = situspace.open_run(finished.run), "gru_truth_split1_seed0"
    whole, prefix = (run.trace(model, text, "ann cooks") for text in ("ann is cooking", "Ann is"))
    assert prefix["described"].isna().all()
    np.testing.assert_allclose(prefix["ann cooks"], whole["described"][:3], atol=1e-6)
    states = run.hidden_states(model, ["ann is cooking", "ann is"])
    assert states.shape == (2, 3, 32) and np.isnan(states[1, 2]).all()
    weights = torch.load(finished.run / f"models/{model}/checkpoint.pt")["weights"]
    output = torch.sigmoid(
        weights["output.weight"] @ torch.tensor(states[0, 2]).float() + weights["output.bias"]
    )
    assert stats.entropy(output.numpy()) == pytest.approx(whole["entropy"][3], abs=1e-5)
    # Three points lie in a plane, so their distances are kept.
    path, space = run.path(model, "ann", "ann cooks"), finished.table("space")["does(ann,cooking)"]
    chord = np.linalg.norm(np.full(60, 60**-0.5) - space / np.linalg.norm(space))
    assert np.linalg.norm(path.loc[0, ["x", "y"]] - path.loc[2, ["x", "y"]]) == pytest.approx(chord)


def test_the_commands_use_a_space_of_situations_unless_asked(capsys, caplog):
    both = "formula", "does(ann,reading) & -does(ann,reading)", "--world", "template"
    assert main([*both]) == 0
    assert "0 in the space" in capsys.readouterr().out and not caplog.text
    assert main([*both, "--space", "competitive"]) == 0
    assert "Negation misleads" in caplog.text


@pytest.mark.parametrize(
    ("world", "kind", "defaults"),
    [
        ("template", None, ""),
        (CASES / "items/restaurant/stated", None, ""),
        ("template", "competitive", ""),
        ("template", None, "seed: 3"),
        pytest.param("template", None, "space: {witnesses: sentences}", marks=pytest.mark.long),
    ],
)
def test_an_opened_world_has_the_first_space_of_a_default_study(folder, world, kind, defaults):
    if defaults:
        folder.write("workflow_config.yaml", defaults)
    chosen = f"space: {{kind: {kind}}}" if kind else ""
    folder.write("tiny.yaml", f"world: '{world}'\n{chosen}")
    folder.make("data/runs/tiny/space.parquet")
    stored = folder.table("space")
    for _ in ("made", "cached"):
        opened = situspace.open_world(world, kind)
        vectors = np.transpose([opened.vector(atom) for atom in opened.atoms])
        np.testing.assert_array_equal(vectors, stored[opened.atoms])


def test_a_world_whose_test_groups_and_claims_are_faulty_still_has_its_space(folder):
    world = write_world(folder)
    folder.write("own/tests.yaml", "groups: {all: {hold_out: {1: {words: [robert, bob]}}}}")
    with pytest.raises(situspace.SituspaceError, match=r"tests\.yaml"):
        situspace.open_study(world=world).sentences()
    folder.write("own/reference/claims.yaml", "not: [claims]")
    expected = situspace.open_world("template").vector("ann cooks")
    np.testing.assert_array_equal(situspace.open_world(world).vector("ann cooks"), expected)


def test_the_large_world_of_a_run_has_that_runs_samples(finished, monkeypatch):
    monkeypatch.setattr(microworld, "POOL_LIMIT", 9)
    meaning = situspace.open_run(finished.run).world.meaning("ann cooks")
    sampled = finished.table("samples")["does(ann,cooking)"].mean()
    assert not meaning.exact and meaning.probability == pytest.approx(sampled)


def test_a_study_can_be_sent_to_another_process():
    study = situspace.open_study(world="template", sampling={"chains": 2})
    vectors = study.vectors()
    assert pickle.loads(pickle.dumps(study)).vectors().equals(vectors)


def test_a_large_world_whose_chains_do_not_mix_gives_no_probability(folder, monkeypatch):
    world = situspace.open_world(CASES / "worlds/two-modes")
    assert world.probability("lit") == pytest.approx(0.821, abs=0.02)
    short = "{chains: 4, steps: 500, burn_in: 0, thin: 1, fixed_atoms: 0, pool_limit: 9}"
    folder.write("workflow_config.yaml", f"sampling: {short}")
    monkeypatch.setattr(microworld, "POOL_LIMIT", 9)
    with pytest.raises(situspace.SituspaceError, match=r"have not mixed.*that study's run"):
        situspace.open_world(CASES / "worlds/two-modes").meaning("lit")


@pytest.mark.long
def test_the_cache_of_a_world_follows_its_files(folder, monkeypatch):
    monkeypatch.setenv("SITUSPACE_CACHE", str(folder / "cache"))
    world = write_world(folder)
    first = situspace.open_world(world).probability("ann cooks")
    for path in folder.path.glob("cache/worlds/*/*"):
        path.write_bytes(b"damaged")
    assert situspace.open_world(world).probability("ann cooks") == first
    folder.edit("own/world.yaml", "cooking): 2", "cooking): 20")
    assert situspace.open_world(world).probability("ann cooks") > 2 * first

"""Exactly the affected jobs rerun: each test changes a finished project and reads the plan."""

import os
import shutil
from collections import Counter

import pytest

from situspace.analysis import r_bridge
from situspace.versions import VERSIONS

EARLY = {"constraints", "samples", "corpus", "competitors", "train"}
WORLD = "data/worlds/template"


def early(jobs):
    return {rule: count for rule, count in jobs.items() if rule in EARLY}


def test_the_papers_study_has_140_training_jobs(project):
    project.write("tiny.yaml", "study: paper")
    assert project.planned("--cores", "8")["train"] == 140
    assert set(project.planned("table_07")) == {"make_table"}


def test_a_move_comments_docstrings_and_touches_rerun_nothing(checkout):
    checkout.edit("src/situspace/training/loop.py", '"""', '# Note\n"""Another docstring. ')
    checkout.edit(
        "src/situspace/training/engines/kernels/gru.hpp", "#pragma once", "// Note\n#pragma once"
    )
    checkout.edit("R/analysis.R", "as_factors <-", "# Note\nas_factors  <-")
    checkout.edit("rules/models.smk", "rule score:", "# Note\nrule score:")
    checkout.edit(f"{WORLD}/world.yaml", "sorts:", "# Note\nsorts:")
    checkout.edit(f"{WORLD}/grammar.fcfg", "% start S", "# Note\n% start S")
    checkout.edit(f"{WORLD}/tests.yaml", "groups:", "# Note\ngroups:")
    checkout.edit("tiny.yaml", "seeds: 2", "seeds: 2 # Note")
    for pattern in ("src/**/*", "rules/*", "R/*", f"{WORLD}/*", "*.yaml", "Snakefile"):
        for path in checkout.path.glob(pattern):
            os.utime(path)
    assert checkout.planned() == {}


def kept_results(project):
    """Changes whenever a space is built, or a model is scored."""
    kinds = {"space": "store/*/space.parquet", "score": "stages/score/*/kept/*/scores.parquet"}
    return {
        (kind, path, path.stat().st_mtime_ns)
        for kind, pattern in kinds.items()
        for path in project.run.glob(pattern)
    }


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("tiny.yaml", "seeds: 2", "seeds: 3", {"train": 4, "score": 4}),
        ("tiny.yaml", "width: 32", "width: 32, peak_rate: 1e-3", {"train": 4, "score": 4}),
        ("tiny.yaml", "[gru, rope]", "[rope, gru]", {}),
        (
            f"{WORLD}/world.yaml",
            "cooking): 2",
            "cooking): 3",
            {"samples": 1, "space": 1, "train": 8, "score": 8},
        ),
        (f"{WORLD}/tests.yaml", "[action, place]", "[action]", {"competitors": 1, "score": 8}),
    ],
)
def test_a_change_redoes_what_it_affects(project, file, old, new, expected):
    project.edit(file, old, new)
    before, planned = kept_results(project), early(project.planned())
    project.make("scores")
    assert planned | Counter(kind for kind, *_ in kept_results(project) - before) == expected


def test_a_components_new_version_retrains_its_models_and_says_so(project, monkeypatch):
    monkeypatch.setitem(VERSIONS, "gru", 2)
    assert early(project.planned()) == {"train": 4}
    target = "data/runs/tiny/models/gru_truth_split1_seed0/checkpoint.pt"
    assert "4 of the models were trained with another version" in project.make(target)


def test_a_new_split_family_or_message_retrains_nothing_unless_asked_to(checkout):
    split = "      2: {words"
    checkout.edit(f"{WORLD}/tests.yaml", split, f"      3: {{words: cooks}}\n{split}")
    checkout.edit("src/situspace/networks/spec.py", "KINDS = {", 'KINDS = {"new": Kind(),')
    checkout.edit("src/situspace/training/loop.py", "is not finite", "has diverged")
    before = checkout.trained()
    assert "another version" not in checkout.make("scores")
    assert checkout.trained() == before
    assert checkout.planned("--config", "retrain=true")["train"] == 8


def test_changes_to_r_and_to_a_figure_train_nothing(checkout):
    checkout.edit("src/situspace/report/paper2026/training_figures.py", "lw=1.8", "lw=2")
    report = {"make_table", "make_figure", "describe_methods", "make_explorer", "make_page"}
    assert set(checkout.planned()) == report
    checkout.edit("R/analysis.R", "type = 3", "type = 2")
    jobs = checkout.planned()
    assert (early(jobs), jobs["mixed_model"]) == ({}, 10)


def test_forcing_a_rule_reruns_what_follows_but_spares_what_is_stored(project):
    jobs = project.jobs("table_01", "--forcerun", "train")
    assert set(jobs) == {"train", "score", "gather_histories", "gather_scores", "make_table"}
    before = project.trained(), kept_results(project)
    project.make("table_01", "--forcerun", "space")
    assert (project.trained(), kept_results(project)) == before


def test_one_table_is_one_job(project):
    assert project.planned("table_19") == {"make_table": 1}
    (fits,) = project.run.glob("stages/statistics/*")
    shutil.rmtree(fits)
    assert project.planned("table_23") == {"mixed_model": 2, "make_table": 1}


def test_fits_to_the_same_data_are_taken_from_the_store(project, monkeypatch):
    anova = project.table("statistics/anova")
    for name in ("stages", "statistics"):
        shutil.rmtree(project.run / name)
    monkeypatch.setattr(r_bridge, "start_r", None)
    project.make("statistics")
    assert project.table("statistics/anova").equals(anova)


def test_a_figure_that_the_study_lacks_says_why(finished):
    assert "it shows srn" in finished.make("figure_03", fails=True)

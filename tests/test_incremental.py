"""Exactly the affected jobs rerun: each test changes a finished project and reads the plan."""

import os
import shutil

import pytest

EARLY = {"constraints", "samples", "space", "corpus", "competitors", "train", "score"}
WORLD = "data/worlds/template"


def early(jobs):
    return {rule: count for rule, count in jobs.items() if rule in EARLY}


def test_the_papers_study_has_140_training_jobs(project):
    project.write("tiny.yaml", "study: paper")
    assert project.planned("--cores", "8")["train"] == 140
    assert set(project.planned("table_07")) == {"start", "make_table", "table_07"}


def test_a_move_comments_docstrings_and_touches_rerun_nothing(project):
    project.edit("src/situspace/training/loop.py", '"""The training loop', '# Note\n"""The loop')
    project.edit(
        "src/situspace/training/engines/kernels/gru.hpp", "#pragma once", "// Note\n#pragma once"
    )
    project.edit("R/analysis.R", "as_factors <-", "# Note\nas_factors  <-")
    project.edit("rules/models.smk", "rule train:", "# Note\nrule train:")
    project.edit(f"{WORLD}/world.yaml", "sorts:", "# Note\nsorts:")
    project.edit(f"{WORLD}/grammar.fcfg", "% start S", "# Note\n% start S")
    project.edit(f"{WORLD}/tests.yaml", "groups:", "# Note\ngroups:")
    project.edit("tiny.yaml", "seeds: 2", "seeds: 2 # Note")
    for pattern in ("src/**/*", "rules/*", "R/*", f"{WORLD}/*", "*.yaml", "Snakefile"):
        for path in project.path.glob(pattern):
            os.utime(path)
    assert project.planned() == {}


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
        ("src/situspace/versions.py", '"gru": 1', '"gru": 2', {"train": 4, "score": 4}),
    ],
)
def test_a_change_reruns_what_it_affects(project, file, old, new, expected):
    project.edit(file, old, new)
    assert early(project.planned()) == expected


def test_a_new_split_family_or_message_retrains_nothing(project):
    project.edit(
        f"{WORLD}/tests.yaml", "      2: {words", "      3: {words: cooks}\n      2: {words"
    )
    project.edit(
        "src/situspace/networks/spec.py",
        '"bag_of_words", "custom"',
        '"bag_of_words", "new", "custom"',
    )
    project.edit("src/situspace/training/loop.py", "is not finite", "has diverged")
    before = project.trained()
    assert "8 of the models were trained by other code" in project.snakemake("--cores", "2")
    assert project.trained() == before
    assert "retrain=true" in (project / "reports/tiny/index.html").read_text()
    assert project.planned("--config", "retrain=true")["train"] == 8


def test_changes_to_r_and_to_a_figure_train_nothing(project):
    project.edit("src/situspace/report/paper2026/training_figures.py", "lw=1.8", "lw=2")
    assert project.planned() == {"start": 1, "make_figure": 3, "page": 1, "all": 1}
    project.edit("R/analysis.R", "type = 3", "type = 2")
    jobs = project.planned()
    assert (early(jobs), jobs["cell"]) == ({}, 6)


def test_forcing_a_rule_reruns_what_follows(project):
    assert early(project.planned("--forcerun", "train")) == {"train": 8, "score": 8}
    assert set(project.planned("table_01", "-R", "score")) >= {
        "score",
        "gather_scores",
        "make_table",
    }


def test_one_table_is_one_job(project):
    assert project.planned("table_19") == {"start": 1, "make_table": 1, "table_19": 1}
    shutil.rmtree(project.run / "statistics")
    assert project.planned("table_23") == {"start": 1, "cell": 2, "make_table": 1, "table_23": 1}


def test_a_figure_that_the_study_lacks_says_why(finished):
    assert "it shows srn" in finished.snakemake("figure_03", fails=True)
    assert "table_19 " in finished.snakemake("targets")

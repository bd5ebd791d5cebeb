"""A model from elsewhere is exported to, and scored, as any network is."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from helpers import CASES
from situspace import SituspaceError, open_study, open_world
from situspace.cli import main

pytestmark = pytest.mark.xdist_group("outside")
STUDY = CASES / "workflow/tiny.yaml"
BINARY = {"kind": "situations", "units": 40}
OWN = ["--config", "networks={mine: {outputs: mine}}"]


@pytest.fixture(scope="module")
def study():
    return open_study(STUDY, space=BINARY, spaces=2)


@pytest.fixture(scope="module")
def model(study):
    return study.train("gru_truth_split1_seed1")


@pytest.fixture
def outputs(study, model):
    sentences = study.targets().index
    return pd.DataFrame(model.interpret(list(sentences)), sentences)


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    text = STUDY.read_text().replace("units: 20", "kind: situations, units: 40")
    (folder / "study.yaml").write_text(f"{text}spaces: 2\n")
    main(["export", "--benchmark", f"--study={folder}/study.yaml", f"--to={folder}/benchmark"])
    return folder / "benchmark"


def listed(outputs):
    return pd.DataFrame({"sentence": outputs.index, "output": outputs.to_numpy().tolist()})


def test_outputs_give_a_networks_own_scores(study, model, outputs):
    own = model.scores().assign(architecture="outputs")
    shuffled = outputs.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(study.score(shuffled, split=1, space=1), own, atol=1e-6)
    held_out = own.query("phase == 'test'").reset_index(drop=True)
    only = study.score(outputs.loc[held_out["sentence"]], space=1)
    pd.testing.assert_frame_equal(only, held_out, atol=1e-6)


def test_the_targets_score_2_in_their_own_space_alone(study, caplog):
    for split in (1, 2):
        assert set(study.score(study.targets(1), split, 1)["advantage"]) == {2}
    assert not caplog.text
    assert study.score(study.targets(1))["advantage"].mean() < 1
    assert "the targets of another space" in caplog.text
    for arguments, cause in (({"split": 3}, "no split 3"), ({"space": 2}, "no space 2")):
        with pytest.raises(SituspaceError, match=cause):
            study.score(study.targets(), **arguments)


@pytest.mark.parametrize(
    "name", ["template", pytest.param("frank2009_logic", marks=pytest.mark.long)]
)
def test_the_formulas_of_the_sentences_are_accepted(name):
    world = open_world(name, "situations")
    sentences = open_study(world=name).sentences().drop_duplicates("formula")
    for row in sentences.itertuples():
        assert world.vector(row.formula).tolist() == world.vector(row.sentence).tolist()
    for text in ("(and |win(x)|)", "(and |a|", "(not)", "|a| |b|", ")"):
        with pytest.raises(SituspaceError, match=r"unknown atom|not a whole formula"):
            world.vector(text)


def test_the_export_holds_the_studys_sentences_and_targets(study, model, export):
    assert sorted(path.name for path in export.glob("split*")) == ["split1_space0", "split1_space1"]
    train, test = (
        pd.read_json(export / f"split1_space1/{name}.jsonl", lines=True).set_index("sentence")
        for name in ("train", "test")
    )
    assert list(train.index) == list(model.trial.trained_on(study.sentences())["sentence"])
    scored = model.scores().query("phase == 'test'")
    assert test["group"].to_dict() == dict(zip(scored["sentence"], scored["group"], strict=True))
    both = pd.concat([train, test])
    assert both["target"].tolist() == study.targets(1).loc[both.index].to_numpy().tolist()
    meaning = open_world("template").meaning("ann sings")
    assert test.loc["ann sings", ["form", "competitors"]].tolist() == [
        meaning.form,
        meaning.competitors,
    ]


def test_each_part_of_an_export_is_scored_on_its_own_split(folder):
    folder.write("study.yaml", STUDY.read_text().replace("splits: [1]", "splits: [1, 2]"))
    assert main(["export", "--benchmark", "--study=study.yaml", "--to=out"]) == 0
    test = folder / "out/split2_space0/test.jsonl"
    assert main(["score", str(test.parent), str(test), "--to", "scores.csv"]) == 0
    scores, held_out = pd.read_csv("scores.csv"), pd.read_json(test, lines=True)["sentence"]
    assert sorted(scores.query("phase == 'test'")["sentence"]) == sorted(held_out)


def test_datasets_loads_the_export(export, tmp_path):
    datasets = pytest.importorskip("datasets", reason="Hugging Face datasets is not installed")
    loaded = datasets.load_dataset(str(export), "split1_space1", cache_dir=str(tmp_path))
    lines = (export / "split1_space1/test.jsonl").read_text().splitlines()
    assert loaded["test"].to_list() == [*map(json.loads, lines)]


WRITERS = {
    "wide.parquet": lambda table, path: table.rename(columns=str).to_parquet(path),
    "list.parquet": lambda table, path: listed(table).assign(group="g").to_parquet(path),
    "wide.csv": lambda table, path: table.to_csv(path),
    "sorted.csv": lambda table, path: (
        table.add_prefix("V").assign(id=1).sort_index(axis=1).to_csv(path)
    ),
    "excel.csv": lambda table, path: table.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
    "list.csv": lambda table, path: listed(table).to_csv(path),
    "list.jsonl": lambda table, path: listed(table).to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_of_outputs_gives_the_networks_own_scores(
    name, model, outputs, export, folder, capsys
):
    WRITERS[name](outputs, folder / name)
    assert main(["score", f"{export}/split1_space1", name, "--to", "scores.csv"]) == 0
    found, own = pd.read_csv("scores.csv"), model.scores()
    pd.testing.assert_frame_equal(
        found[["sentence", "phase", "advantage"]],
        own[["sentence", "phase", "advantage"]],
        atol=1e-6,
    )
    mean = own.query("phase == 'test' and group == 'pairing'")["advantage"].mean()
    assert f"held out Pairing {mean:z.2f} 2.00" in " ".join(capsys.readouterr().out.split())


def changed(value):
    def change(table):
        table = table.astype(object)
        table.iloc[[2, 5], 7] = value
        return table

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (changed(np.nan), ":4: unit 7 is not a number, but empty (and likewise in 1 more"),
        (changed("high"), ":4: unit 7 is not a number, but high"),
        (changed(1.5), ":4: unit 7 is 1.5, outside [0, 1]"),
        (changed(-np.inf), ":4: unit 7 is -inf, outside [0, 1]"),
        (lambda t: t.iloc[:, 1:], ":2: has 39 values, but the space has 40 units"),
        (
            lambda t: pd.concat([t, t[:1]]),
            ':472: "ann cooks" is repeated; it is first at bad.csv:2',
        ),
        (lambda t: t.rename({"ann cooks": "ann bakes"}), ':2: "ann bakes" is not a sentence'),
        (
            lambda t: t.drop("ann sings"),
            ": has no row for 1 of the 39 held-out sentences that are ",
        ),
        (lambda t: t.drop("cleo rests"), ": has no row for 1 of the 39 training sentences"),
    ],
)
def test_each_fault_gets_one_message_with_its_row(change, message, outputs, export, folder, capsys):
    change(outputs).to_csv("bad.csv")
    assert main(["score", f"{export}/split1_space1", "bad.csv"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"Error: bad.csv{message}")


def test_files_are_matched_to_their_folders_by_name(study, export, folder, capsys):
    for space in (0, 1):
        (0.2 * space + 0.7 * study.targets(space)).to_csv(f"split1_space{space}.csv")
    assert main(["score", str(export), "."]) == 0
    assert "95% interval over 2 spaces" in capsys.readouterr().out
    shutil.copy("split1_space0.csv", "any.csv")
    for arguments, cause in (
        ([f"{export}/split1_space1", "split1_space0.csv"], "is named after split1_space0"),
        ([str(export), "any.csv"], "its name should begin with"),
        ([f"{export}/split1_space0", "any.csv", "split1_space0.csv"], "would count twice"),
        ([f"{export}/split1_space0", "any.csv", "--to", "any.csv"], "would overwrite"),
        ([".", "any.csv"], "not a folder that `situspace export --benchmark` wrote"),
    ):
        assert main(["score", *arguments]) == 1 and cause in capsys.readouterr().err
    assert main(["export", "--benchmark", "--study", str(STUDY), "--to", "."]) == 1
    assert "holds other files" in capsys.readouterr().err


def test_an_archive_exports_as_its_run_does(scored):
    scored.make("archive")
    assert main(["export", "--benchmark", "--to", "of_run"]) == 0
    shutil.rmtree(scored / "data")
    assert main(["export", "--benchmark", "--study", "reports/tiny"]) == 0
    for name in ("train", "test"):
        paths = [
            f"{top}/split1_space0/{name}.jsonl" for top in ("of_run", "reports/tiny/benchmark")
        ]
        assert (scored / paths[0]).read_bytes() == (scored / paths[1]).read_bytes()


def write_outputs_of_run(folder):
    """Give the outputs of the run's own networks, as if they came from elsewhere."""
    study = open_study("tiny.yaml")
    sentences = study.targets().index
    (folder / "mine").mkdir()
    for seed, name in enumerate(["split1_space0.csv", "split1_space0_seed1.csv"]):
        outputs = study.train(study.trials[seed]).interpret(list(sentences))
        pd.DataFrame(outputs, sentences).to_csv(folder / "mine" / name)


def test_outputs_enter_a_study_like_any_network(scored):
    both = [*OWN, "architectures=[gru, mine]"]
    assert "no such folder: mine" in scored.make("scores", *both, fails=True)
    write_outputs_of_run(scored)
    assert "train" not in scored.planned("scores", *both)
    scored.make("archive", "table_wins", "table_findings", "table_training", *both)
    scores = scored.table("scores").set_index("architecture")
    ours, theirs = (scores.loc[name].reset_index(drop=True) for name in ("gru", "mine"))
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-6)
    findings = (scored / "reports/tiny/tables/table_findings.md").read_text()
    assert "made elsewhere" in findings and "Recurrent networks" not in findings
    assert not scored.planned("scores", *both)
    archived = [*both, "archive=reports/tiny/archive", "study=again"]
    assert "outputs" not in scored.planned("scores", *archived)
    scored.make("scores", *archived)

    scored.edit("mine/split1_space0_seed1.csv", "\nann cooks,0.", "\nann cooks,7.")
    assert "outputs of mine have changed" in scored.make("scores", *archived, fails=True)
    said = scored.make("scores", *both, "training={epochs: 4}", fails=True)
    assert "split1_space0_seed1.csv:2: unit 0 is 7." in said and len(scored.trained()) == 2
    assert "has no split1_space0_seed2.parquet" in scored.make(*both, "seeds=3", fails=True)
    assert "set `entities: [false]`" in scored.make(*both, "entities=true", fails=True)


@pytest.mark.long
@pytest.mark.parametrize("networks", ["[mine]", "[gru, mine]"])
def test_snakemake_takes_outputs_to_the_whole_report(small, networks):
    write_outputs_of_run(small)
    small.launch(*OWN, f"architectures={networks}")
    assert "made elsewhere" in (small / "reports/tiny/index.html").read_text()
    small.launch("archive", *OWN, f"architectures={networks}")
    again = [*OWN, f"architectures={networks}", "archive=reports/tiny/archive", "study=again"]
    small.launch("scores", *again)

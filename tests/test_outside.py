"""A model from elsewhere is exported to, and scored, as any network is."""

import json
import resource
import shutil
import tarfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import CASES, ROOT
from situspace import SituspaceError, compare, open_run, open_study, open_world
from situspace.cli import main
from situspace.experiment.outputs import read_outputs
from test_old_formats import TRUTH, unpack

pytestmark = pytest.mark.xdist_group("outside")
STUDY = CASES / "workflow/tiny.yaml"
BINARY = {"kind": "situations", "units": 40}
OWN = ["--config", "networks={mine: {outputs: mine}}"]
AS_BEFORE = ["extends=paper"]
GRAMMAR = """\
S[SEM=?s] -> C[SEM=?s] | C[SEM=?s] 'now'
C[SEM=<sing(?p)>] -> N[SEM=?p] 'sings'
C[SEM=<dance(?p)>] -> N[SEM=?p] 'dances'
C[SEM=<-sing(?p)>] -> N[SEM=?p] 'rests'
C[SEM=<sing(?p) | -sing(?p)>] -> N[SEM=?p] 'lives'
N[SEM=<ann>] -> 'ann'
N[SEM=<bob>] -> 'bob'
"""


@pytest.fixture(scope="module")
def study():
    return open_study(STUDY, space=BINARY, spaces=2)


@pytest.fixture(scope="module")
def model(study):
    return study.train("gru_truth_split1_seed1")


@pytest.fixture(scope="module")
def rows(study):
    return pd.concat(study.benchmark(1, 1), ignore_index=True)


@pytest.fixture
def outputs(rows, model):
    index = pd.MultiIndex.from_frame(rows[["sentence", "task"]])
    return pd.DataFrame(model.interpret(list(rows["sentence"])), index)


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    text = STUDY.read_text().replace("units: 20", "kind: situations, units: 40")
    (folder / "study.yaml").write_text(f"{text}spaces: 2\n")
    main(["export", "--benchmark", f"--study={folder}/study.yaml", f"--to={folder}/benchmark"])
    return folder / "benchmark"


def listed(outputs):
    return outputs.index.to_frame(index=False).assign(output=outputs.to_numpy().tolist())


def perfect(part):
    """The sentences of an export's folder, with their targets as the outputs."""
    rows = pd.concat(pd.read_json(f"{part}/{name}.jsonl", lines=True) for name in ("train", "test"))
    return rows.assign(output=rows["target"]).reset_index(drop=True)


def fails(capsys, *arguments):
    capsys.readouterr()
    assert main(list(map(str, arguments))) == 1
    printed = capsys.readouterr()
    assert not printed.out
    (line,) = printed.err.splitlines()
    return line


def says(capsys, *arguments):
    capsys.readouterr()
    assert main(list(map(str, arguments))) == 0
    return " ".join(capsys.readouterr().out.split())


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_outputs_give_a_networks_own_scores(study, model, outputs):
    own = model.scores().assign(architecture="outputs")
    shuffled = outputs.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(study.score(shuffled, split=1, space=1), own, atol=1e-6)
    held_out = own.query("phase == 'test'").reset_index(drop=True)
    only = study.score(outputs.loc[held_out["sentence"]])
    pd.testing.assert_frame_equal(only, held_out, atol=1e-6)


def test_a_study_scores_only_the_outputs_that_were_made_for_it(study, rows):
    right = rows.assign(output=rows["target"])
    other = open_study(STUDY, space=BINARY, spaces=2, seed=1)
    mixed = right.assign(task=[*right["task"][1:], study.benchmark(1, 0)[0]["task"][0]])
    for scorer, table, arguments, cause in (
        (study, right, {"space": 0}, "made for split1_space1, so it cannot be scored on split1_sp"),
        (study, mixed, {}, "row 470: was made for split1_space0"),
        (study, right.assign(task="mine"), {}, "its `task` is 'mine', which no export gives"),
        (other, right, {}, "made for another split1_space1.*train the model again"),
    ):
        with pytest.raises(SituspaceError, match=cause):
            scorer.score(table, **arguments)
    longer = open_study(STUDY, space=BINARY, spaces=3, seeds=3, training={"epochs": 9})
    assert set(longer.score(right)["mcc"]) == {1}
    assert set(study.score(study.targets(1), space=1)["mcc"]) == {1}  # The call names the task.


@pytest.mark.parametrize("number", [7, 2, -1, 0.5, "0", True])
def test_a_study_refuses_the_numbers_that_it_lacks(number, study, outputs):
    for call in (study.vectors, study.targets, lambda n: study.score(outputs, space=n)):
        with pytest.raises(SituspaceError, match=f"has no space {number!r}; it has 0, 1"):
            call(number)
    for call in (study.benchmark, lambda n: study.score(outputs, n)):
        with pytest.raises(SituspaceError, match=f"has no split {number!r}; it has 1"):
            call(number)


@pytest.mark.long
def test_a_space_or_a_pair_that_no_model_has_is_refused(scored, capsys):
    drawn = open_study(STUDY, space=BINARY, splits="drawn", spaces=5)
    with pytest.raises(SituspaceError, match="no space 2"):
        drawn.vectors(2)
    with pytest.raises(SituspaceError, match="has split 2 with space 0; that split has space 1"):
        drawn.benchmark(2, 0)
    assert drawn.benchmark(2)[1]["task"][0].startswith("split2_space1-")
    for kind in ([], ["--benchmark"]):
        for option in ("--split=2", "--split=-1", "--space=1", "--space=-1"):
            cause = f"has no {option[2:].replace('=', ' ')};"
            assert cause in fails(capsys, "export", *kind, option)
    with pytest.raises(SituspaceError, match="no trained model"):
        open_run("tiny").trace("gru_truth_split1_seed2", "ann sings")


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
    pd.testing.assert_frame_equal(test.reset_index(), study.benchmark(1, 1)[1], check_dtype=False)
    assert both["target"].tolist() == study.targets(1).loc[both.index].to_numpy().tolist()
    meaning = open_world("template").meaning("ann sings")
    assert test.loc["ann sings", ["form", "competitors"]].tolist() == [
        meaning.form,
        meaning.competitors,
    ]


def test_the_targets_score_1_and_a_constant_0(export, folder, capsys, caplog):
    right = perfect(export / "split1_space0")
    right.to_parquet("right.parquet")
    printed = says(capsys, "score", export, "right.parquet")
    assert printed.startswith("Sentences Group MCC All right Advantage held out Synonym 1.00 100%")
    assert "No file was given for split1_space1," in printed and not caplog.text
    for value in (0, 0.5, 1):
        right.assign(output=[[value] * 40] * len(right)).to_parquet("same.parquet")
        printed = says(capsys, "score", export, "same.parquet", "--to=scores.csv")
        assert set(pd.read_csv("scores.csv")["mcc"]) == {0} and "Pairing 0.00 0%" in printed
    assert "has not learnt its training sentences: their `mcc` is 0.00" in caplog.text


def test_one_true_unit_has_the_whole_advantage_but_has_not_learnt(study, rows, caplog):
    first = np.eye(40)[np.stack(rows["target"]).argmax(axis=1)]
    assert set(study.score(rows.assign(output=list(first)))["advantage"]) == {2}
    assert "has not learnt" in caplog.text


def test_sentences_without_a_competitor_count_and_those_left_out_are_named(folder, capsys):
    folder.write(
        "own/world.yaml",
        "sorts: {person: [ann, bob]}\npredicates: {sing: [person], dance: [person]}\n",
    )
    folder.write("own/grammar.fcfg", GRAMMAR)
    folder.write("own/tests.yaml", "groups: {new: {hold_out: {1: {words: [ann, now]}}}}")
    folder.write("own.yaml", "world: own\nseeds: 1\nspace: {units: 16}\n")
    says(capsys, "export", "--benchmark", "--study=own.yaml", "--to=out")
    perfect("out/split1_space0").to_parquet("right.parquet")
    printed = says(capsys, "score", "out", "right.parquet", "--to=scores.csv")
    held_out = pd.read_csv("scores.csv").query("phase == 'test'")
    assert sorted(held_out["sentence"]) == ["ann dances now", "ann rests now", "ann sings now"]
    assert "held out new 1.00 100% 2.00" in printed and "the 67% of sentences that have" in printed
    for text in (printed, (folder / "out/README.md").read_text()):
        assert "Left out: 1 of 4 held-out sentences" in text and "it is always true (1)" in text


def test_outputs_for_other_tests_are_refused_alone_and_in_a_study(folder, capsys):
    shutil.copytree(ROOT / "data/worlds/template", "own")
    study = "world: own\nsplits: drawn\nseeds: 1\nspace: {units: 40}\nsampling: {chains: 2}\n"
    folder.write("tiny.yaml", f"{study}entities: [false]\narchitectures: [mine]\n")
    folder.edit("tiny.yaml", "seeds", "networks: {mine: {outputs: mine.parquet}}\nseeds")
    again = "export", "--benchmark", "--study=tiny.yaml", "--to=out"
    says(capsys, *again)
    perfect("out/split1_space0").to_parquet("mine.parquet")
    assert "Atoms 1.00" in says(capsys, "score", "out", "mine.parquet")
    folder.edit("own/tests.yaml", "atoms: 2", "atoms: 4")
    says(capsys, *again)
    cause = "mine.parquet: row 1: was made for another split1_space0"
    assert cause in fails(capsys, "score", "out", "mine.parquet")
    assert cause in folder.make("scores", fails=True)


def test_each_split_is_scored_with_its_own_outputs(folder, capsys):
    text = STUDY.read_text().replace("splits: [1]", "splits: [1, 2]")
    folder.write("study.yaml", text)
    says(capsys, "export", "--benchmark", "--study=study.yaml", "--to=out")
    first, second = (perfect(f"out/split{split}_space0") for split in (1, 2))
    first.to_parquet("split2_space0.parquet")
    cause = "was made for split1_space0, so it cannot be scored on split2_space0"
    assert cause in fails(capsys, "score", "out", "split2_space0.parquet")
    second.to_parquet("b.parquet")
    printed = says(capsys, "score", "out", "b.parquet", "--to", "scores.csv")
    assert "Group Advantage Perfect" in printed and "No file was given for split1_space0" in printed
    held_out = pd.read_json("out/split2_space0/test.jsonl", lines=True)["sentence"]
    assert sorted(pd.read_csv("scores.csv").query("phase == 'test'")["sentence"]) == sorted(
        held_out
    )
    first.to_parquet("a.parquet")
    first.assign(output=list(np.stack(first["target"]) / 2)).to_parquet("c.parquet")
    said = fails(capsys, "score", "out", "a.parquet", "b.parquet", "c.parquet")
    assert "split2_space0 has 1 of the files and split1_space0 has 2" in said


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
        table.add_prefix("output_").assign(id=1).sort_index(axis=1).to_csv(path)
    ),
    "r.csv": lambda table, path: table.rename(columns=lambda n: f"V{n + 1}").to_csv(path),
    "batch.parquet": lambda table, path: (
        listed(table).assign(output=table.to_numpy()[:, None].tolist()).to_parquet(path)
    ),
    "excel.csv": lambda table, path: table.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
    "list.csv": lambda table, path: listed(table).assign(id=range(len(table))).to_csv(path),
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
    mean = own.query("phase == 'test' and group == 'pairing'")["mcc"].mean()
    assert f"held out Pairing {mean:z.2f} " in " ".join(capsys.readouterr().out.split())


def test_a_cell_may_hold_7000_numbers(folder):
    values = np.random.default_rng(0).random(7000).tolist()
    pd.DataFrame({"sentence": ["a b"], "output": [values]}).to_csv("long.csv")
    assert list(map(float, read_outputs(folder / "long.csv").rows[0])) == values


def printed_as(form):
    return lambda t: listed(t).assign(output=list(map(form, t.to_numpy()))).set_index("sentence")


def beside_targets(table):
    return table.add_prefix("target_").assign(prediction=table.to_numpy().tolist())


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
        (changed("−0,5"), ":4: unit 7 is -0.5, outside [0, 1]"),
        (changed(-np.inf), ":4: unit 7 is -inf, outside [0, 1]"),
        (beside_targets, ": has no column `output` among `target_0`, `target_1`, `target_2`, …"),
        (lambda t: t.add_prefix("label"), ": has no column `output` among `label0`"),
        (lambda t: t.assign(guess="[0, 1]"), ": has no column `output` among `guess`."),
        (lambda t: listed(t).rename(columns={"output": "target"}), ": has no column `output`."),
        (lambda t: t.add_prefix("output_").assign(output="[0]"), ": has both `output` and"),
        (lambda t: t.rename(columns={7: 40}), ": has the column `8` where unit 7 is due"),
        (lambda t: t.droplevel("task"), ": has no column `task`"),
        (printed_as(lambda v: f"tensor({v.tolist()}, device='cuda:0')"), ":2: has `tensor(` among"),
        (printed_as(lambda v: str(list(v.astype("f4")))), ":2: has `np.float32("),
        (printed_as(lambda v: np.array2string(v, threshold=9)), ":2: has `...` among its numbers"),
        (lambda t: t.iloc[:, 1:], ":2: has 39 values, but the space has 40 units"),
        (
            lambda t: pd.concat([t, t[:1]]),
            ':472: "ann cooks" is repeated; it is first at bad.csv:2',
        ),
        (lambda t: t.rename({"ann cooks": "ann bakes"}), ':2: "ann bakes" is not a sentence'),
        (
            lambda t: t.drop("ann sings", level=0),
            ": has no row for 1 of the 39 held-out sentences that are ",
        ),
        (
            lambda t: t.drop("cleo rests", level=0),
            ": has no row for 1 of the 39 training sentences",
        ),
    ],
)
def test_each_fault_gets_one_message_with_its_row(change, message, outputs, export, folder, capsys):
    change(outputs).to_csv("bad.csv")
    assert main(["score", f"{export}/split1_space1", "bad.csv"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"Error: bad.csv{message}")


@pytest.mark.parametrize(
    "saved", [lambda t: t, lambda t: t.round(3), lambda t: t.round(), lambda t: t.astype("f2")]
)
def test_one_model_never_counts_as_two_runs(saved, outputs, export, folder, capsys):
    listed(outputs).to_parquet("a.parquet")
    listed(saved(outputs)[:-40:-1]).to_json("b.jsonl", orient="records", lines=True)
    assert "b.jsonl: has the outputs of a.parquet" in fails(capsys, "score", export, ".")


def test_several_runs_give_an_interval(outputs, export, folder, capsys):
    listed(outputs).to_csv("a.csv")
    listed(outputs * 0.99).to_csv("b.csv")
    assert "95% interval over 2 runs" in says(capsys, "score", export, ".")
    perfect(export / "split1_space0").to_csv("split1_space0.csv")
    assert "95% interval over 2 spaces" in says(capsys, "score", export, ".")
    for arguments, cause in (
        ([f"{export}/split1_space1", "split1_space0.csv"], "is for split1_space0"),
        ([f"{export}/split1_space0", "a.csv"], "is for split1_space1"),
        ([export, "a.csv", "a.csv"], "would count as two runs"),
        ([export, "a.csv", "--to", "a.csv"], "would overwrite"),
        ([".", "a.csv"], "not a folder that `situspace export --benchmark` wrote"),
    ):
        assert cause in fails(capsys, "score", *arguments)


def test_an_export_of_format_version_3_opens(folder, capsys):
    """Commit 558884e wrote it, from tests/cases/workflow/tiny.yaml with 20 situations."""
    with tarfile.open(CASES / "export_version_3.tar.gz") as files:
        files.extractall(".", filter="data")
    before, right = files_in(folder / "old"), perfect("old/split1_space0")
    right.to_parquet("right.parquet")
    task = fails(capsys, "score", "old", "right.parquet").split("`")[-2]
    right.assign(task=task).to_parquet("right.parquet")
    assert "held out Pairing 1.00 100% 2.00" in says(capsys, "score", "old", "right.parquet")
    assert "new folder" in fails(capsys, "export", "--benchmark", "--study", STUDY, "--to=old")
    assert files_in(folder / "old") == before


def test_a_second_export_loses_nothing_and_leaves_no_part_empty(folder, capsys):
    folder.write("study.yaml", STUDY.read_text().replace("splits: [1]", "splits: [1, 2]"))
    again = "export", "--benchmark", "--study=study.yaml", "--to=out"
    says(capsys, *again)
    mine = folder.write("out/split2_space0/mine.csv", "precious")
    before = files_in(folder / "out")
    says(capsys, *again, "--split=1")
    assert files_in(folder / "out") == before
    folder.edit("study.yaml", "[1, 2]", "[1]")
    assert "mine.csv: is in the export's way" in fails(capsys, *again)
    assert files_in(folder / "out") == before
    mine.unlink()
    says(capsys, *again)
    assert [path.name for path in folder.path.glob("out/split*")] == ["split1_space0"]
    folder.edit("out/README.md", "This benchmark", "My benchmark")
    assert "README.md: is in the export's way" in fails(capsys, *again)


def test_an_export_for_mesh_replaces_only_its_own_files(scored, capsys):
    words = scored.write("out/words.txt", "precious")
    assert "words.txt: is in the export's way" in fails(capsys, "export", "--to=out")
    assert files_in(scored / "out") == {words: b"precious"}
    words.rename(notes := scored / "out/notes.txt")
    for options, sets in (([], 2), (["--split=0"], 3), (["--split=0", "--entities"], 1)):
        says(capsys, "export", "--to=out", *options)
        assert len(list(scored.path.glob("out/*.set"))) == sets and notes.exists()


@pytest.mark.parametrize("command", [["init", "new/study"], ["init", "."], ["new-world", "mine"]])
def test_a_full_disk_leaves_nothing_behind(command, folder, capsys):
    folder.write("data/mine.txt", "precious")
    before = files_in(folder.path)
    with files_up_to(1000):
        said = fails(capsys, *command)
    assert "cannot be written (File too large). Earlier work is intact" in said
    assert files_in(folder.path) == before and main(command) == 0


def test_an_export_that_broke_off_scores_nothing_and_can_be_repeated(scored, capsys):
    again = "export", "--benchmark", "--to=out"
    with files_up_to(50_000):
        assert "cannot be written" in fails(capsys, *again)
    assert "broke off" in fails(capsys, "score", "out", "any.csv")
    says(capsys, *again)


@contextmanager
def files_up_to(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_model_is_traced_after_its_run_is_extended_from_an_archive(folder, capsys):
    old = unpack("format_version_1", folder)
    before = open_run("old").trace(TRUTH, "ann sings")
    old.make("scores", "--config", "archive=reports/old/archive", "seeds=2", *AS_BEFORE)
    assert len(open_run("old").models) == 4
    pd.testing.assert_frame_equal(open_run("old").trace(TRUTH, "ann sings"), before)
    assert "sings" in says(capsys, "trace", TRUTH, "ann", "sings")


def test_compare_leads_with_the_best_score_that_both_studies_have(scored, capsys):
    scored.make("scores", "--config", "study=new", "space={kind: situations}")
    scores = open_run("new").scores().query("phase == 'test' and group == 'synonym'")
    cell = compare("new", "new").cells.iloc[0]
    means = scores[["mcc", "all_right"]].mean().tolist()
    assert cell[["first_mean", "second_all_right"]].tolist() == pytest.approx(means)
    printed = says(capsys, "compare", "new", "new")
    assert all(part in printed for part in ("All right A", "of `mcc`", "All 39 held-out"))
    assert compare("tiny", "new").response == "advantage"
    unpack("format_version_2", scored)
    assert compare("old", "old").table().rows and compare("old", "new").response != "mcc"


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
    rows = pd.concat(study.benchmark())
    sentences = pd.MultiIndex.from_frame(rows[["sentence", "task"]])
    (folder / "mine").mkdir()
    for seed, name in enumerate(["split1_space0.csv", "split1_space0_seed1.csv"]):
        outputs = study.train(study.trials[seed]).interpret(list(rows["sentence"]))
        pd.DataFrame(outputs, sentences).to_csv(folder / "mine" / name)


@pytest.mark.long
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
    (file := scored.run / "models/mine_truth_split1_seed0/scores.parquet").write_text("stale")
    scored.make(str(file.relative_to(scored.path)), *both)
    assert len(pd.read_parquet(file)) == len(theirs) // 2
    archived = [*both, "archive=reports/tiny/archive", "study=again"]
    assert "score_outputs" not in scored.planned("scores", *archived)
    scored.make("scores", *archived)

    (scored / "mine").rename("away")
    scored.make("scores", *archived[:-1], "study=without")
    pd.testing.assert_frame_equal(open_run("without").scores(), open_run("tiny").scores())
    assert "no such folder: mine" in scored.make("scores", *archived, "seeds=3", fails=True)
    (scored / "away").rename("mine")
    copy = Path(shutil.copy("mine/split1_space0.csv", "mine/split1_space0_seed2.csv"))
    assert "is a copy of the file of seed 0" in scored.make(*archived, "seeds=3", fails=True)
    copy.unlink()

    second = scored / "mine/split1_space0_seed1.csv"
    pd.read_csv("mine/split1_space0.csv").round(4).to_csv(second, index=False)
    assert "would count as two runs" in scored.make("scores", *both, fails=True)
    scored.edit(second, ",0.", ",7.")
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

"""An archive only grows, merges with git, and says what is wrong with it."""

import json
import shutil
import subprocess
from importlib.metadata import version

import pandas as pd
import pytest

from helpers import CASES, ROOT, Folder
from situspace import SituspaceError
from situspace.analysis import baselines, r_bridge
from situspace.report.results import Results
from situspace.study.archives import archived_study, open_archive
from situspace.study.stored_run import last_run
from situspace.versions import VERSIONS

MODEL, ARCHIVE = "gru_truth_split1_seed0", "reports/tiny/archive"
ONE_SEED = "--config", "seeds=1"


def contents(folder):
    return {path.name: path.read_bytes() for path in (folder / ARCHIVE).iterdir()}


def git(folder, *arguments):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    subprocess.run(["git", *identity, *arguments], cwd=folder.path, check=True, capture_output=True)


def edit_addition(archive, change):
    (path,) = archive.glob("manifest.*.json")
    change(record := json.loads(path.read_text()))
    path.write_text(json.dumps(record))
    return record


@pytest.fixture(autouse=True)
def brief_baselines(monkeypatch):
    monkeypatch.setattr(baselines, "MAX_EPOCHS", 3)


@pytest.fixture
def archived(small):
    small.make("archive", *ONE_SEED)
    return small


def test_an_archive_keeps_each_models_identity(archived):
    before = contents(archived)
    longer = *ONE_SEED, "training={epochs: 5}"
    assert "`epochs` is 3 there and 5 here" in archived.make("archive", *longer, fails=True)
    archived.make("archive", *longer, "architectures=srn")
    assert before.items() < contents(archived).items()
    assert [own["trial"]["epochs"] for own in open_archive(ARCHIVE).models.values()] == [3, 5]
    both = f"archive={ARCHIVE}", "architectures=[gru, srn]"
    assert "is 3 there and 5 here, for gru" in archived.make(*longer, *both, fails=True)
    assert "train" not in archived.planned("scores", *longer, *both, "networks={gru: {epochs: 3}}")


@pytest.mark.long
def test_a_report_from_an_archive_trains_no_baseline(small, monkeypatch):
    settings = "--config", "spaces=2", "splits=[1, 2]"
    small.make("archive", "table_floors", *settings)
    floors, before = small.table("floors"), contents(small)
    expected = (table := small / "reports/tiny/tables/table_floors.csv").read_text()
    shutil.rmtree(small.run)
    table.unlink()
    monkeypatch.delattr(baselines, "_baselines")
    small.make("table_floors", "archive", *settings, f"archive={ARCHIVE}")
    pd.testing.assert_frame_equal(small.table("floors"), floors, check_exact=True)
    assert table.read_text() == expected and contents(small) == before


@pytest.mark.long
def test_only_the_baselines_that_an_archive_lacks_are_trained_and_added(archived, monkeypatch):
    def counted(sentences, space, index, split, seed):
        trained.append(split)
        return train(sentences, space, index, split, seed)

    def splits_trained(*settings):
        trained.clear()
        shutil.rmtree(archived.run)
        archived.make("archive", *ONE_SEED, f"archive={ARCHIVE}", *settings)
        return trained

    trained, train = [], baselines._baselines
    monkeypatch.setattr(baselines, "_baselines", counted)
    assert splits_trained("splits=[1, 2]") == [2]
    assert splits_trained("retrain=true") == [1]
    world = archived_study(ARCHIVE).files.layers
    monkeypatch.setitem(VERSIONS, "baselines", VERSIONS["baselines"] + 1)
    assert splits_trained() == [1]
    assert len(open_archive(ARCHIVE).baselines()) == 3
    assert archived_study(ARCHIVE).files.layers == world  # the last addition has no models


def test_all_that_decides_the_baselines_is_in_their_identity(scored):
    def identity(seed=0, **changed):
        sentences, competitors, space = (tables | changed).values()
        return baselines.baseline_identities(sentences, competitors, [space], [(0, 1)], seed)[0, 1]

    def edited(name, column, value):
        table = tables[name].copy()
        table.loc[table[column].notna().idxmax(), column] = value
        return identity(**{name: table})

    tables = {name: scored.table(name) for name in ("sentences", "competitors", "space")}
    atom = tables["space"].columns[0]
    edits = {"sentence": "ann", "formula": "true", "repeats": 9, "held_out_1": None, "group": None}
    others = [edited("sentences", *edit) for edit in edits.items()]
    others += [edited("competitors", "competitor", "p"), edited("space", atom, 0.125), identity(1)]
    assert len({identity(), *others}) == 1 + len(others)
    assert edited("sentences", "held_out_2", None) == identity()


@pytest.mark.long
def test_contrasts_and_regressions_come_from_an_archive_only_for_the_same_data(folder, monkeypatch):
    def no_r():
        raise SituspaceError("The statistics need R")

    def results():
        paths = (kiosk / "data/runs/kiosk/statistics").iterdir()
        return {
            path.name: pd.read_parquet(path).to_csv()
            if path.suffix == ".parquet"
            else path.read_text()
            for path in paths
            if path.suffix != ".json"
        }

    shutil.copytree(CASES / "items/kiosk", folder.path, dirs_exist_ok=True)
    kiosk, fits = Folder(folder.path, "study.yaml"), ("item_contrasts", "human_fits")
    kiosk.make(*fits, "--config", "seeds=2")
    kiosk.make("archive", "--config", "seeds=2")
    expected = results()
    shutil.rmtree(kiosk / "data/runs")
    monkeypatch.setattr(r_bridge, "start_r", no_r)
    source = "--config", "archive=reports/kiosk/archive", "seeds=2"
    kiosk.make(*fits, *source)
    assert results() == expected and len(expected) == 5
    assert "need R" in kiosk.make("item_contrasts", *source, "seeds=1", fails=True)
    assert "need R" in kiosk.make("human_fits", *source, "human={method: ml}", fails=True)
    times = pd.read_csv(kiosk / "times.csv")
    times.loc[0, "rt"] += 1
    times.to_csv(kiosk / "times.csv", index=False)
    assert "need R" in kiosk.make("human_fits", *source, fails=True)


@pytest.mark.long
def test_a_model_from_another_archive_keeps_the_record_of_what_trained_it(archived):
    shutil.move(archived / ARCHIVE, archived / "theirs")
    shutil.rmtree(archived / "data/runs")
    theirs = edit_addition(
        archived / "theirs", lambda record: record["studies"][0]["versions"].update(torch="1.0")
    )
    archived.make("archive", "--config", "archive=theirs")
    ours = open_archive(ARCHIVE)
    taken, trained = map(ours.study_of, ours.models)
    assert taken == theirs["studies"][0]
    assert (trained["settings"]["seeds"], trained["versions"]["torch"]) == (2, version("torch"))


@pytest.mark.parametrize("shared_start", [pytest.param(True, marks=pytest.mark.long), False])
def test_two_peoples_models_merge_with_git(small, tmp_path_factory, shared_start):
    if shared_start:
        small.make("archive", *ONE_SEED)
    small.write(".gitignore", "data\n.snakemake\n__pycache__\n")
    git(small, "init", "--initial-branch=main")
    git(small, "add", ".")
    git(small, "commit", "--message=start")
    other = Folder(tmp_path_factory.mktemp("colleague"))
    git(small, "clone", ".", other.path)
    for person, network in ((small, "srn"), (other, "lstm")):
        person.make("archive", *ONE_SEED, f"architectures={network}")
        git(person, "add", ".")
        git(person, "commit", f"--message={network}")
    expected = pd.concat([person.table("scores") for person in (small, other)], ignore_index=True)
    git(small, "pull", "--no-rebase", other.path, "main")
    shutil.rmtree(small.run)
    small.make("scores", *ONE_SEED, "architectures=[srn, lstm]", f"archive={ARCHIVE}")
    assert not small.trained()
    pd.testing.assert_frame_equal(small.table("scores"), expected)


def test_two_models_of_one_name_and_other_settings_are_never_mixed(archived):
    shutil.move(archived / ARCHIVE, archived / "theirs")
    archived.make("archive", *ONE_SEED, "training={epochs: 4}")
    shutil.copytree(archived / "theirs", archived / ARCHIVE, dirs_exist_ok=True)
    refusal = archived.make("scores", *ONE_SEED, f"archive={ARCHIVE}", fails=True)
    assert f"disagree about the settings of {MODEL}" in refusal


@pytest.mark.long
def test_models_are_archived_again_with_the_measures_of_edited_items(small):
    def run(target, *settings):
        small.make(target, "--config", "items=items.csv", *settings)
        return small.table("measures")

    small.write("items.csv", "sentence\nann *reads*")
    old = run("archive", "seeds=1")
    small.write("items.csv", "sentence\nbob *cooks*")
    new = run("archive")
    shutil.rmtree(small.run)
    pd.testing.assert_frame_equal(run("measures", f"archive={ARCHIVE}"), new)
    small.write("items.csv", "sentence\nann *reads*")
    pd.testing.assert_frame_equal(run("measures", f"archive={ARCHIVE}", "seeds=1"), old)
    both_seeds = "--config", "items=items.csv", f"archive={ARCHIVE}"
    assert "not measured on these `items`" in small.make("measures", *both_seeds, fails=True)
    assert not small.trained()


def test_neither_conflict_marks_nor_a_lost_manifest_cost_a_result(archived):
    manifest = archived / ARCHIVE / "manifest.json"
    manifest.write_text(f"<<<<<<< HEAD\n{manifest.read_text()}=======\n>>>>>>> theirs\n")
    before = contents(archived)
    assert "Delete nothing" in archived.make("archive", fails=True)
    manifest.unlink()
    assert "no manifest.json; restore it" in archived.make("archive", fails=True)
    assert contents(archived).items() == before.items() - {(manifest.name, before[manifest.name])}
    assert len(archived.trained()) == 1


def test_a_listed_model_without_rows_is_named_before_any_job(archived):
    absent = MODEL.replace("seed0", "seed1")

    def add_model(record):
        facts = record["models"][MODEL]
        record["models"][absent] = facts | {"trial": facts["trial"] | {"number": 1}}

    edit_addition(archived / ARCHIVE, add_model)
    shutil.rmtree(archived.run)
    refusal = archived.make("scores", "--config", f"archive={ARCHIVE}", fails=True)
    assert f"lists {absent}, but none of its files" in refusal and not archived.run.exists()


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("reports/*/archive")), ids=lambda p: p.parent.name
)
def test_every_committed_archive_opens_whole(path):
    archive = open_archive(path)
    archive.require_whole(archive.models)
    rows = pd.concat(map(pd.read_parquet, path.glob("scores*.parquet")))
    assert (
        len(archive.models) == rows.groupby(["architecture", "objective", "split", "seed"]).ngroups
    )


def test_a_folder_without_an_archive_says_so(folder):
    with pytest.raises(SituspaceError, match="not an archive"):
        open_archive(folder.path)


@pytest.mark.long
def test_a_thinned_history_gives_the_same_table_and_curves_of_all_the_models(small):
    settings = "--config", "training={epochs: 11}", "networks={gru: {peak_rate: 0.5}}"
    small.make("archive", "table_training", *settings, "archive_every=4")
    whole, table = small.table("histories"), small / "reports/tiny/tables/table_training.csv"
    expected = table.read_text()
    shutil.rmtree(small.run)
    small.make("table_training", *settings, f"archive={ARCHIVE}")
    kept = whole.query("epoch in (1, 4, 8, 11) or best").reset_index(drop=True)
    pd.testing.assert_frame_equal(small.table("histories"), kept)
    assert table.read_text() == expected and len(kept) > 8
    study = last_run("tiny").study
    histories = study.paths.table("histories")
    curves = Results(study, {histories: histories}).curves()
    assert set(curves["epoch"].value_counts()) == {2}

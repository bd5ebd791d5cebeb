"""A new study gets defaults that are right, its file's name, and whatever it extends."""

import pytest

from helpers import ROOT
from situspace import SituspaceError
from situspace.cli import main
from situspace.study.config import load_study


def load(folder, text, name="mine.yaml", **overrides):
    return load_study([folder.write(name, text)], overrides).settings


def method(settings):
    training, statistics = settings.training, settings.statistics
    return (
        *(settings.space.kind, len(settings.used_spaces), settings.sampling.exact),
        *(training.loss, training.validation, statistics.method, statistics.selection),
    )


PAPERS = ("competitive", 1, False, "mse", "held_out", "paper", True)
NEW = ("situations", 5, True, "cross_entropy", "last_epoch", "replicates", False)


@pytest.mark.parametrize("overrides", [{}, {"seed": 3}, {"extends": "paper"}])
def test_a_command_without_a_study_or_a_world_is_the_papers(folder, overrides):
    settings = load_study([], overrides).settings
    assert (settings.study, len(settings.models), method(settings)) == ("paper", 140, PAPERS)


def test_a_file_or_a_world_gets_the_new_defaults_and_gives_the_name(folder):
    from_file, named = load(folder, "seed: 0"), load_study([], {"world": "market"}).settings
    assert (from_file.study, method(from_file)) == ("mine", NEW)
    assert (named.study, named.splits, method(named)) == ("market", [1, 2, 3], NEW)
    by_path = {"world": ROOT / "data/worlds/market/world.yaml"}
    assert load_study([], by_path).settings.study == "market"


def test_a_fuzzy_space_can_be_asked_for_alone(folder):
    study = load_study([], {"world": "template", "space": {"kind": "competitive"}})
    assert (study.settings.space.units, study.headline) == (150, "advantage")


def test_quick_is_the_papers_method_with_the_last_epoch(folder):
    quick = load_study([ROOT / "data/studies/quick.yaml"]).settings
    assert method(quick) == (*PAPERS[:4], "last_epoch", "paper", False)


def test_a_study_takes_all_but_the_name_and_the_question_from_its_base(folder):
    folder.write("bases/small.yaml", "extends: quick\nstudy: other\ntraining: {batch_size: 8}")
    folder.write("bases/middle.yaml", "extends: small.yaml\nseeds: 4")
    settings = load(folder, "extends: bases/middle.yaml\ntraining: {epochs: 7}")
    assert (settings.study, settings.question, settings.seeds) == ("mine", None, 4)
    assert (settings.training.epochs, settings.training.batch_size) == (7, 8)
    assert (settings.architectures, settings.space.kind) == (["srn", "gru", "rope"], "competitive")


def test_a_base_overrides_none_of_the_files(folder):
    first = folder.write("first.yaml", "spaces: 2")
    settings = load_study([first, folder.write("second.yaml", "extends: paper")]).settings
    assert (settings.study, settings.spaces, settings.space.kind) == ("second", 2, "competitive")


def test_a_users_own_paper_yaml_may_extend_the_shipped_one(folder):
    assert method(load(folder, "extends: paper", "data/studies/paper.yaml")) == PAPERS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "mine.yaml: has no settings"),
        ("# world: market", "mine.yaml: has no settings"),
        ("extends: papr", "mine.yaml:1: extends: no study 'papr'.*did you mean 'paper'"),
        ("extends: [paper, quick]", "should be one study's name or path"),
        ("extends: mine.yaml", "mine.yaml:1: extends: the study extends itself"),
        ("extends: circle", "circle.yaml:1: extends: the study extends itself"),
        ("extends: faulty", "faulty.yaml:2: seeds: should be"),
        ("space: {units: 1e8}", "space.units: should be a whole number from 2 to 20,000"),
        ("space: {samples: 1e11}", "space.samples: should be less than or equal to"),
        ("space: {kind: competitive, samples: 1e7, epochs: 1e4}", "should be at most 100,000"),
    ],
)
def test_refusals(folder, text, message):
    folder.write("circle.yaml", "extends: mine")
    folder.write("faulty.yaml", "seed: 1\nseeds: 0")
    with pytest.raises(SituspaceError, match=message):
        load(folder, text)


def test_two_files_of_one_name_do_not_share_their_results(small):
    text = (small / "tiny.yaml").read_text()
    small.make("data/runs/tiny/corpus.parquet")
    small.write("other/tiny.yaml", text.replace("seeds: 2", "seeds: 1"))
    small.config = "other/tiny.yaml"
    assert "the name 'tiny' is taken" in small.make("scores", fails=True)
    assert small.planned("scores", "--config", "study=tiny")["train"] == 1
    (small / "tiny.yaml").unlink()  # Now the file has only been moved.
    assert small.planned("scores")["train"] == 1


def test_the_defaults_of_an_earlier_release_are_not_followed_in_silence(folder):
    folder.write("workflow_config.yaml", "study: paper\ntraining: {validation: held_out}")
    with pytest.raises(SituspaceError, match=r"workflow_config.yaml:1: .* add `extends: paper`"):
        load(folder, "world: template")


def test_a_study_of_items_alone_teaches_every_word(folder):
    folder.write("items.csv", "sentence\nann *reads*")
    taught = [
        load(folder, f"world: template\nitems: items.csv\n{text}").training.targets_at
        for text in ("splits: 0", "splits: 1", "splits: 0\ntraining: {targets_at: last_word}")
    ]
    assert taught == ["every_word", "last_word", "last_word"]


def test_a_network_of_another_family_does_not_inherit_a_label(folder):
    settings = load(folder, "networks: {gru: {family: bag_of_words}, srn: {family: SRN, width: 9}}")
    assert (settings.label("gru"), settings.label("srn")) == ("gru", "SRN")


def test_the_command_names_an_empty_file_before_snakemake_reads_it(folder, capsys):
    assert main(["run", "--configfile", folder.write("empty.yaml", "").name]) == 1
    assert "empty.yaml: has no settings" in capsys.readouterr().err

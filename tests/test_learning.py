"""A network has learnt if it gives its training sentences their truth values."""

import numpy as np
import pandas as pd
import pytest

from situspace import open_study
from situspace.analysis.learning import judge_learning, learning_warnings, training_mcc
from situspace.experiment.interpreter import FunctionInterpreter
from situspace.io.files import read_metadata
from situspace.space.vectors import Space


@pytest.fixture(scope="module")
def study():
    return open_study(world="template", architectures="gru")


def history(scores, best=-1):
    return pd.DataFrame(
        {"train_score": scores, "best": np.arange(len(scores)) == best % len(scores)}
    )


def test_an_output_with_one_true_unit_has_not_learnt(study):
    targets, trial, space = study.targets(), study.trials[0], Space(study.vectors())

    def judged(output):
        network = FunctionInterpreter("", lambda texts: output(targets.loc[texts].to_numpy()))
        mcc = training_mcc(network, trial, study.sentences(), space)
        return judge_learning(trial, history([1.0] * 20), 1, mcc)

    right = judged(lambda rows: rows)
    narrow = judged(lambda rows: np.eye(space.units)[rows.argmax(axis=1)])
    assert (right["learnt"], right["score"], narrow["learnt"]) == (True, 1, False)
    trained = targets.loc[trial.trained_on(study.sentences())["sentence"]]
    true = trained.sum(axis=1).to_numpy()
    expected = np.sqrt(
        (space.units - true[true < space.units]) / true[true < space.units] / (space.units - 1)
    )
    assert narrow["score"] == pytest.approx(expected.mean())


def test_the_beginning_of_a_longer_sentence_does_not_count_if_every_word_is_taught(study):
    targets, asked = study.targets(), []
    regime = study.trials[0].regime.model_copy(update={"targets_at": "every_word"})
    trial = study.trials[0].model_copy(update={"regime": regime})
    network = FunctionInterpreter("", lambda s: asked.extend(s) or targets.loc[s].to_numpy())
    assert training_mcc(network, trial, study.sentences(), Space(study.vectors())) == 1
    assert "ann cooks in the kitchen" in asked and "ann cooks" not in asked


@pytest.mark.parametrize(
    ("curve", "advice"),
    [
        (history(np.linspace(0, 0.3, 20)), "raise `training.epochs`"),
        (history([0.1] * 20), "smaller `training.batch_size`"),
        (history(np.linspace(0.1, 0.5, 20), best=0), "`training.validation: last_epoch`"),
    ],
)
def test_the_warning_says_what_to_try(study, curve, advice):
    judged = [judge_learning(study.trials[0], own, 0.5, None) for own in (curve, history([0.41]))]
    (warning,) = learning_warnings(pd.DataFrame(judged))
    assert warning.startswith("1 of the 2 gru models have not learnt") and advice in warning


def test_a_bag_of_words_is_told_that_no_setting_may_help(study):
    (bag, *_) = open_study(
        world="template",
        networks={"bag": {"family": "bag_of_words", "width": 8}},
        architectures="bag",
    ).trials
    said = [judge_learning(t, history([0.1]), 0.5, None)["advice"] for t in (bag, study.trials[0])]
    assert ["word order" in advice for advice in said] == [True, False]


@pytest.mark.long
def test_a_run_and_its_archive_judge_by_mcc(folder):
    text = "world: template\narchitectures: [gru, srn]\nentities: false\nsplits: 1\nseeds: 1\n"
    folder.write(
        "tiny.yaml", text + "training: {batch_size: 8, epochs: 25}\nnetworks: {srn: {epochs: 1}}"
    )
    said = folder.make("archive")
    assert "srn models have not learnt" in said and "gru models have not" not in said
    facts = read_metadata(folder.run / "histories.parquet")
    assert facts["unlearnt"] == ["srn_truth_split1_seed0"]
    assert facts["models"]["gru_truth_split1_seed0"]["training_mcc"] > 0.9
    scores = folder.table("scores")
    folder.make("scores", "--config", "study=copy", "archive=reports/tiny")
    assert read_metadata(folder / "data/runs/copy/histories.parquet")["models"] == facts["models"]
    pd.testing.assert_frame_equal(pd.read_parquet(folder / "data/runs/copy/scores.parquet"), scores)

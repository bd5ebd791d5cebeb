"""Real stimuli may be ungrammatical or ambiguous."""

import numpy as np
import pytest

from helpers import CASES, ROOT
from situspace import SituspaceError, open_run, open_study, open_world
from situspace.experiment.items import LANGUAGE_MEASURES, NETWORK_MEASURES

TINY = CASES / "workflow/tiny.yaml"


def test_an_ungrammatical_item_gets_the_networks_measures_and_a_note(folder, caplog):
    rows = ["1,good,ann *cooks*", "1,bad,Ann *the* cooks.", "2,good,bob *reads*", "2,bad,bob *bob*"]
    folder.write("items.csv", "\n".join(["item,condition,sentence", *rows]))
    model = open_study(TINY, items="items.csv").train("gru_truth_split1_seed0")
    (note,) = (text for text in caplog.messages if "ungrammatical" in text)
    assert "2 of the 2 sentences of the condition 'bad' are ungrammatical (row 3, 5)" in note
    assert "word 2: not a sentence of the language: 'the' cannot stand here" in note
    measures = model.measures().set_index("condition")
    assert measures.loc["bad", [*LANGUAGE_MEASURES]].isna().all(axis=None)
    assert np.isfinite(measures.loc["good", [*LANGUAGE_MEASURES]]).all(axis=None)
    assert np.isfinite(measures.query("critical")[[*NETWORK_MEASURES]]).all(axis=None)

    caplog.clear()
    trace = model.trace("ann the cooks")
    expected = measures.query("sentence == 'ann the cooks'")["online_surprisal"]
    np.testing.assert_allclose(trace["surprisal"][1:], expected, atol=1e-6)
    assert trace["described"].isna().all() and "ungrammatical" in caplog.text
    assert np.isfinite(model.hidden_states(["cooks ann"])).all()
    with pytest.raises(SituspaceError, match="unknown word 'cokos'; did you mean 'cooks'"):
        model.trace("ann the cokos")


def test_an_ambiguous_sentence_is_trained_on_each_reading():
    def train(readings):
        study = open_study(
            ROOT / "data/studies/word_by_word.yaml",
            world=CASES / "worlds/two-readings",
            sampling={"chains": 1, "steps": 4000, "burn_in": 100},
            space={"units": 40},
            seeds=1,
            readings=readings,
        )
        return study.vectors(), study.targets(), study.train(study.trials[0])

    sentence = "tom saw ann with binoculars"
    assert len(open_world(CASES / "worlds/two-readings").meaning(sentence).other_forms) == 1
    for readings, shares in (("first", [1, 0]), ("each", [0.5, 0.5])):
        vectors, targets, model = train(readings)
        scopes = vectors[["boy_scope(tom)", "girl_scope(ann)"]] @ shares
        expected = vectors["see(tom,ann)"] * scopes
        np.testing.assert_allclose(model.interpret([sentence])[0], expected, atol=0.15)
        np.testing.assert_array_equal(targets.loc[sentence], expected)
    assert set(expected) == {0, 0.5, 1}


def test_a_runs_world_reads_an_ambiguous_sentence_as_its_study_does(small):
    world = f"world={CASES / 'worlds/two-readings'}"
    small.make("scores", "--config", world, "splits=0", "seeds=1", "readings=each")
    texts = "tom saw ann with binoculars", "boy_scope(tom)"
    assert not open_run("tiny").world.entails(*texts).entails
    assert open_world(CASES / "worlds/two-readings").entails(*texts).entails

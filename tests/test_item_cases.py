"""Items, frequencies and claims as people and programs write them, each with its right result."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from helpers import CASES, Folder
from situspace import SituspaceError, open_study
from situspace.analysis.item_contrasts import item_contrasts
from situspace.cli import main
from situspace.space.vectors import Space
from situspace.study.claims import effects_of
from situspace.study.config import load_study
from situspace.world.formulas import from_smtlib

ITEMS = CASES / "items"
RESTAURANT = {"world": ITEMS / "restaurant/by-factors", "splits": 0}


def load(**settings):
    return load_study(overrides={"world": "template"} | settings)


def test_items_that_share_their_beginning(folder):
    shutil.copytree(ITEMS / "shared-beginning", folder.path, dirs_exist_ok=True)
    smaller = "training={epochs: 5}", "sampling={chains: 2, steps: 4000, burn_in: 500}"
    Folder(folder.path, "study.yaml").make("table_contrasts", "--config", *smaller)
    table = pd.read_csv("reports/shared/tables/table_contrasts.csv")
    assert table["p"].isna().all() and table["Remarks"].str.contains("have learnt").all()
    measures = pd.read_parquet("data/runs/shared/measures.parquet").assign(learnt=True)
    rows = item_contrasts(measures).query("measure == 'online_surprisal'").set_index("experiment")
    one = measures.query("experiment == 'one item' and critical")
    sides = one.pivot_table("online_surprisal", "seed", "condition")
    test = stats.ttest_rel(sides["library"], sides["porch"])
    for name in ("three items", "one item"):
        found = rows.loc[name, ["lower", "upper", "df", "p"]].tolist()
        assert found == pytest.approx([*test.confidence_interval(), 4, test.pvalue])
    alike = rows.loc["no difference yet"]
    assert alike[["lower", "upper", "p"]].isna().all() and "still alike" in alike["reason"]


def test_two_seeds_and_two_items_get_no_test():
    case = ITEMS / "few-seeds"
    sampling = {"chains": 2, "steps": 4000, "burn_in": 500}
    study = open_study(case / "study.yaml", items=case / "items.csv", sampling=sampling)
    table = item_contrasts(pd.concat(study.train(trial).measures() for trial in study.trials))
    assert len(table) == 18 and table["p"].isna().all()
    assert table["reason"].str.contains("too few").all()


@pytest.mark.parametrize("ending", ["yaml", "yml"])
def test_a_condition_may_be_called_null(folder, ending):
    shutil.copy(ITEMS / "null-condition/items.csv", folder.path)
    shutil.copy(ITEMS / "null-condition/items.claims.yaml", f"items.claims.{ending}")
    study = load(items="items.csv")
    (effect,) = effects_of(study).values()
    assert effect.plus[0].condition == [study.items[0].condition] == ["null"]


def test_claims_under_another_name_are_pointed_out(folder):
    shutil.copy(ITEMS / "null-condition/items.csv", folder.path)
    folder.write("claims.yaml", "")
    (note,) = load(items="items.csv").notes
    assert note.endswith("is not read; if it holds claims, name it items.claims.yaml")


def test_a_point_among_decimal_commas_groups_thousands():
    found = load(frequencies=ITEMS / "counts/thousands.csv").frequencies
    assert found == {"ann reads": 1250, "bob reads": 980, "ann rests": 0.5}


def test_the_validation_loss_is_a_weighted_mean_over_held_out_sentences(small):
    small.write(
        "listed.csv", (ITEMS / "counts/frequencies.csv").read_text() + "robert reads,30\n*,1"
    )
    study = open_study("tiny.yaml", frequencies="listed.csv", training={"validation": "last_epoch"})
    model, sentences = study.train(study.trials[0]), study.sentences()
    held_out = sentences.query("consistent and held_out_1.notna()")
    space = Space(study.vectors())
    targets = [space.vector(from_smtlib(formula)) for formula in held_out["formula"]]
    errors = np.square(model.interpret(held_out["sentence"]) - targets).mean(axis=1)
    assert held_out["frequency"].max() == 30
    expected = np.average(errors, weights=held_out["frequency"])
    assert model.history["validation_loss"].iloc[-1] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("name", ["from_r.csv", "from_pandas.csv"])
def test_row_numbers_are_no_column(name):
    study = load(items=ITEMS / "row-numbers" / name)
    assert [(item.item, item.condition, item.others) for item in study.items] == [
        ("1", "usual", {}),
        ("1", "unusual", {}),
    ]
    assert study.notes == []


def test_frequencies_from_r():
    found = load(frequencies=ITEMS / "row-numbers/frequencies_from_r.csv").frequencies
    assert found == {"ann reads": 5, "bob reads": 2}


def test_conditions_under_another_name_are_refused(folder):
    with pytest.raises(SituspaceError, match=r"row 3: .* needs a column `condition`"):
        load(items=ITEMS / "other-headers/items.csv")
    text = (ITEMS / "other-headers/items.csv").read_text().replace("Cond", "condition")
    (note,) = load(items=folder.write("items.csv", text)).notes
    assert "at its last word" in note and "Critical" in note


def test_signs_may_be_attached_to_words(folder):
    case = ITEMS / "attached-comma"
    folder.write("listed.csv", 'sentence,frequency\n"In the library, Ann reads.",7\n*,1')
    study = load(world=case / "world", items=case / "items.csv", frequencies="listed.csv")
    assert [(item.sentence, item.critical) for item in study.items] == [
        ("in the library , ann reads .", [6]),
        ("in the library ann reads .", [5]),
    ]
    assert study.frequencies == {"in the library , ann reads .": 7}
    first = load(**RESTAURANT, items=ITEMS / "restaurant/items.csv").items[0]
    assert first.sentence == "John entered the restaurant . Before long he opened the menu ."
    assert first.critical == [11]


def test_every_bad_row_is_counted(folder):
    folder.write("items.csv", "sentence\n" + "ann flies\n" * 44)
    with pytest.raises(SituspaceError, match=r"(?s)^44 faults:.*and 14 more$"):
        load(items="items.csv")


def test_a_trace_has_the_typed_words_and_says_what_its_columns_are(small, capsys):
    settings = [f"{key}={value}" for key, value in RESTAURANT.items()]
    small.make("scores", "--config", "seeds=1", *settings)
    command = ["trace", "gru_truth_split0_seed0", "John entered the restaurant"]
    assert main(command) == 0
    header, *rows, _ = capsys.readouterr().out.splitlines()
    assert [row.split()[0] for row in rows[1:]] == command[-1].split()
    assert header.split()[-1].startswith("P(")
    assert main([*command, "--probe", "open(john,menu)"]) == 0
    assert "inference(open(john,menu))" in capsys.readouterr().out


def test_an_export_repeats_sentences_by_frequency_and_chooses_its_space(small, capsys):
    small.write("listed.csv", "sentence,frequency\nann reads,9\nann rests,0.4\n*,1")
    small.make("scores", "--config", "frequencies=listed.csv", "spaces=2")
    assert main(["export", "--to", "first"]) == 0
    assert "space 0 of the study's 2; --space" in capsys.readouterr().out
    items = (small / "first/split1_train.set").read_text()
    assert [items.count(f'Name "{text}"') for text in ("ann reads", "ann rests")] == [45, 2]
    assert main(["export", "--to", "second", "--space", "1"]) == 0
    vectors = pd.read_csv("second/vectors.txt", sep=" ")
    np.testing.assert_allclose(vectors, small.table("space_1")[list(vectors)])

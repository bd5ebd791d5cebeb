"""Tables 19 to 24, from fitted cells whose every number is written here."""

import pytest

from synthetic import Report, assert_rows, study, values


def effect(name, f, p):
    return {"effect": name, "F": f, "num_df": 2.0, "den_df": 30.5, "p": p, "test": "replicates"}


def pair(first, second, estimate, p, condition="all"):
    return {"condition": condition, "first": first, "second": second, "estimate": estimate, "p": p}


def gain(architecture, estimate, p, contrast="entities - truth"):
    return {"architecture": architecture, "contrast": contrast, "estimate": estimate, "p": p}


CELLS = {
    ("synonym", "test"): {
        "anova": [effect("arch", 9.0, 0.0002), effect("entity", 3.0, 0.05)],
        "pairwise": [
            pair("gru", "lstm", 0.1, 0.01),
            pair("gru", "rope", 0.3, 0.001),
            pair("lstm", "rope", 0.2, 0.06),
            pair("rope", "rope_h80", -0.4, 0.02),
            pair("lstm", "rope", 0.9, 0.001, "truth"),
        ],
        "entity_effects": [gain("all", 0.11, 0.01), gain("all", -0.5, 0.01, "atoms - entities")],
    },
    ("pairing", "test"): {
        "anova": [effect("entity", 7.0, 0.01), effect("arch:entity", 4.0, 0.049)],
        "pairwise": [
            pair("gru", "lstm", -0.1, 0.3),
            pair("gru", "rope", -0.2, 0.04),
            pair("gru", "rope", -0.6, 0.002, "truth"),
            pair("gru", "rope", 0.1, 0.7, "entities"),
            pair("gru", "rope", 0.2, 0.4, "atoms"),
            pair("rope", "rope_h80", 0.5, 0.01, "truth"),
        ],
        "entity_effects": [
            gain("all", 0.2, 0.001),
            gain("gru", 0.3, 0.01),
            gain("lstm", 0.1, 0.2),
            gain("rope", -0.4, 0.03),
            gain("rope_h80", 0.0, 1.0),
        ],
    },
    ("synonym", "train"): {
        "anova": [effect("split", 5.0, 0.03)],
        "pairwise": [pair("gru", "lstm", -0.7, 0.001)],
        "entity_effects": [gain("all", 0.6, 0.5)],
        "selection": [{"singular": True, "source": "pinned", "warnings": "flat"}],
    },
    ("pairing", "train"): {
        "selection": [{"fitted": False, "formula": "", "reason": "it is small"}]
    },
    ("synonym", "gap"): {"anova": [effect("phase", 80.0, 1e-9), effect("arch", 1.0, 0.4)]},
    ("pairing", "gap"): {},
}
UNFITTED = "Not fitted, because it is small: Pairing (train)."
LEVELS = (
    "Entity has a level for each objective: without entities; with entities; entities by atoms."
)
POOLED = (
    "Each architecture stands for the models without entities, with entities and taught entities "
    "by atoms, pooled."
)


def fitted(folder, **settings):
    settings["statistics"] = {"method": "paper"} | settings.get("statistics", {})
    report = Report(folder, study(**settings))
    for (group, phase), contents in CELLS.items():
        report.write_cell(group, phase, **contents)
        own = [effect("split", 6.0, 0.02)] * ((group, phase) == ("pairing", "train"))
        report.write_cell(group, phase, "shortfall", anova=own)
    return report


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("run"))


def test_the_anova_shows_the_significant_effects(report):
    assert_rows(
        report["table_19"],
        ["Phase", "Group", "Effect", "F", "df", "Error df", "p"],
        [
            ["Test", "Synonym", "Arch", 9, 2, 30.5, 0.0002],
            ["Test", "Pairing", "Entity", 7, 2, 30.5, 0.01],
            ["Test", "Pairing", "Arch × Entity", 4, 2, 30.5, 0.049],
            ["Train", "Synonym", "Split", 5, 2, 30.5, 0.03],
        ],
    )
    assert report["table_19"].cells()[0][3:] == ["9.00", "2", "30.5", "<.001"]
    assert report["table_19"].notes[1:] == [UNFITTED, LEVELS]
    assert values(report["table_19_shortfall"]) == [["Train", "Pairing", "Split", 6, 2, 30.5, 0.02]]
    assert values(report["table_gap"]) == [["Gap", "Synonym", "Phase", 80, 2, 30.5, 1e-9]]


def test_significance_follows_alpha(tmp_path):
    table = fitted(tmp_path, statistics={"alpha": 0.02})["table_19"]
    assert [row["p"] for row in table.rows] == [0.0002, 0.01]


def test_wins_and_losses(report):
    assert_rows(
        report["table_20"],
        ["Phase", "Architecture", "Synonym", "Pairing", "Total"],
        [
            ["Test", "GRU", "2–0", "0–1", "2–1"],
            ["Test", "LSTM", "0–1", "0–0", "0–1"],
            ["Test", "RoPE", "0–2", "1–0", "1–2"],
            ["Test", "RoPE H80", "1–0", "0–0", "1–0"],
            ["Train", "GRU", "0–1", None, "0–1"],
            ["Train", "LSTM", "1–0", None, "1–0"],
            ["Train", "RoPE", "0–0", None, "0–0"],
            ["Train", "RoPE H80", "0–0", None, "0–0"],
        ],
    )
    assert report["table_20"].notes[1:] == [UNFITTED, POOLED]


def test_contrasts_within_a_family(report):
    assert values(report["table_21"]) == [
        ["Test", "Synonym", "GRU − LSTM", 0.1, 0.01],
        ["Test", "Synonym", "RoPE − RoPE H80", -0.4, 0.02],
        ["Train", "Synonym", "GRU − LSTM", -0.7, 0.001],
    ]
    assert POOLED in report["table_21"].notes


def test_contrasts_by_objective(report, tmp_path):
    table = report["table_22"]
    names = ("without", "with", "entities by atoms")
    assert table.columns[1:] == [f"{kind} {name}" for name in names for kind in ("Estimate", "p")]
    assert table.cells() == [
        ["GRU − RoPE", "-0.600", "0.002", "+0.100", "0.700", "+0.200", "0.400"]
    ]
    assert table.notes[0] == "The group is Pairing."
    assert_rows(
        fitted(tmp_path, entities=[True], objectives=[])["table_22"],
        ["Contrast", "Estimate with", "p with"],
        [["GRU − LSTM", -0.1, 0.3], ["GRU − RoPE", -0.2, 0.04]],
    )


def test_the_main_effect_of_entities_is_shown_significant_or_not(report):
    assert values(report["table_23"]) == [
        ["Synonym", 3, 2, 30.5, 0.05],
        ["Pairing", 7, 2, 30.5, 0.01],
    ]
    assert report["table_23"].notes[1:] == [LEVELS]


def test_entity_effects_are_pooled_only_without_an_interaction(report):
    labels = ["GRU", "LSTM", "RoPE", "RoPE H80"]
    assert values(report["table_24"]) == [
        ["Test", "GRU", 0.11, 0.3],
        ["Test", "LSTM", 0.11, None],
        ["Test", "RoPE", 0.11, -0.4],
        ["Test", "RoPE H80", 0.11, None],
        *(["Test", f"{a} (entities by atoms − with entities)", -0.5, None] for a in labels),
        *(["Train", a, None, None] for a in labels),
    ]


@pytest.mark.parametrize(
    ("method", "f_test", "contrast", "entity"),
    [("paper", "Satterthwaite", "Tukey", "mvt"), ("replicates", "Geisser", "Holm", "Holm")],
)
def test_each_table_names_the_test_that_made_it(tmp_path, method, f_test, contrast, entity):
    report = fitted(tmp_path, statistics={"method": method})
    tests = {19: f_test, 20: contrast, 21: contrast, 22: contrast, 23: f_test, 24: entity}
    for number, test in tests.items():
        name = f"table_{number}"
        text = " ".join([report.items[name].caption, *report[name].notes])
        named = {word for word in ("Geisser", "Tukey", "Holm", "mvt", test) if word in text}
        assert named == {test}
    assert ("Test" in report["table_19"].columns) == (method == "replicates")


def test_a_difference_without_a_test_is_not_passed_off_as_a_tie(tmp_path):
    report = fitted(tmp_path, statistics={"method": "replicates"})
    report.write_cell("synonym", "train", pairwise=[pair("gru", "lstm", 1.0, float("nan"))])
    assert "do not vary between replicates: Synonym (train)." in " ".join(report["table_20"].notes)


@pytest.mark.parametrize("headline", ["mcc", "all_right"])
def test_the_tables_are_of_the_headline_score(report, tmp_path, headline):
    binary = Report(tmp_path, study(headline=headline, statistics={"method": "paper"}))
    for (group, phase), contents in CELLS.items():
        binary.write_cell(group, phase, headline, **contents)
    for name in (*(f"table_{number}" for number in range(19, 25)), "table_gap"):
        assert binary[name] == report[name]
        assert "advantage" not in binary.items[name].title + binary.items[name].caption


def test_formulas(report):
    assert values(report["table_formulas"])[1:4] == [
        ["Test", "Pairing", "arch", "selected", "no", None],
        ["Train", "Synonym", "arch", "pinned", "yes", "flat"],
        ["Train", "Pairing", None, "selected", None, "it is small"],
    ]

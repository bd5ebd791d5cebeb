"""The methods paragraph says what the run did, and nothing that it did not do."""

import re

from situspace.report.formats import markdown


def paragraph(folder):
    _, text, _, *references = (folder / "reports/tiny/methods.md").read_text().split("\n\n")
    cited = set(re.findall(r"([A-Z]\w+)(?: et al\.| & \w+)?(?:,| \() ?(?:19|20)\d\d", text))
    assert cited | {"The situspace authors. situspace: A workbench"} == {
        line.split(",")[0].split(" for ")[0] for line in references
    }
    return text


def test_a_study_of_held_out_sentences(finished):
    text = paragraph(finished)
    said = [
        *("24 atomic propositions", "the 470 that could be true", "60 units", "competitive layer"),
        *("with 1 layer and width 32", "rotary positions, 2 layers, 2 heads and width 16"),
        *("for 40 epochs, in batches of 16", "best score on the held-out test sentences"),
        *("0.007 for “GRU”", "8 models", "lme4 2.", markdown("R<b>&_$%#")),
        *("were scored by their advantage", "each test's advantage was analysed", "Tukey"),
    ]
    assert [part for part in said if part not in text] == []
    assert not re.search("surprisal|N400|People|archive|stated prob|mcc", text)
    assert "24 atomic propositions" in (finished / "reports/tiny/index.html").read_text()


def test_a_study_that_holds_nothing_out_and_tests_nothing(small):
    training = "loss: cross_entropy, targets_at: every_word, batch_size: all, fraction: 0.125"
    training = f"training={{{training}}}"
    settings = "--config", "splits=0", "seeds=1", "space={kind: situations, units: 30}", training
    small.make("methods", *settings, "readings=each")
    text = paragraph(small)
    assert "12.5% of the training" in text.replace("\\", "") and "ambiguous" not in text
    assert "full batches, on the cross-entropy at every word, keeping the last epoch" in text
    assert "30 units" in text and "learning was measured by the Matthews correlation" in text
    assert not re.search("competitive|advantage|lme4|interval|test sentences", text)


def test_a_study_in_a_binary_space_is_scored_by_mcc(small):
    small.make("methods", "--config", "seeds=1", "space={kind: situations, units: 30}")
    text = paragraph(small)
    assert "scored by the Matthews correlation (mcc)" in text and "their advantage" not in text

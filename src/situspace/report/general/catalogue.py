"""These lists give the title, caption, maker and inputs of each item that suits any world."""

from collections.abc import Iterator
from functools import partial

from situspace.report.general import (
    audit_tables,
    finding_tables,
    item_figures,
    item_tables,
    summary_figures,
    summary_tables,
)
from situspace.report.report_item import ReportItem
from situspace.report.requirements import Requirements

_WITH_MARGIN = "Means over seeds. After each, ± is half of its 95% interval."


def findings(needs: Requirements) -> Iterator[ReportItem]:
    """Yield what the study found. The first figure that a study has opens its page."""
    scores, measures = needs.tables("scores"), needs.tables("measures")
    finding = partial(ReportItem, first=True)
    item_finding = partial(finding, any_split=True, lacking=needs.no_items)
    yield finding(
        "figure_summary",
        "How well the networks understand sentences that they have never seen",
        "Means over seeds, with 95% intervals. At 0, a sentence changes no belief. The dashed line "
        "is an interpreter that outputs each sentence's truth conditions exactly.",
        summary_figures.summary,
        scores,
    )
    yield finding(
        "table_summary",
        "Held-out advantage, at a glance",
        "Scores are averaged within each model first.",
        summary_tables.summary,
        scores,
    )
    yield item_finding(
        "figure_conditions",
        "The conditions at the critical word",
        "Means with 95% intervals over seeds. Each tick is one model.",
        item_figures.conditions,
        measures,
    )
    yield finding(
        "table_learning",
        "How well the training sentences were learnt",
        "The comprehension score of each sentence's meaning from the output at its last word, "
        "weighted by frequency, with a 95% interval over seeds.",
        summary_tables.learning,
        needs.tables("scores", "sentences"),
        needs.no_split_0,
        any_split=True,
    )
    yield item_finding(
        "table_effects",
        "Effects, and the share of models that show each",
        "Each effect is a contrast within one model. It holds if the 95% interval over seeds lies "
        "wholly in the claimed range, and does not if it lies wholly outside. That is about these "
        "very items; the contrasts between conditions also allow for other items like them, and so "
        "are less certain.",
        item_tables.effects,
        measures + needs.spaces,
        lacking=needs.no_item_claims,
    )
    yield finding(
        "table_findings",
        "Claims and verdicts",
        "Each claim is a contrast of mean scores, with a 95% interval over seeds. It holds if the "
        "interval lies wholly in the claimed range, and does not if it lies wholly outside. Where "
        "a verdict pools several networks, “Not shown for” names those that do not show it by "
        "themselves.",
        finding_tables.findings,
        needs.tables("scores", "novelty"),
    )
    yield finding(
        "table_tests",
        "What each test can show",
        "Counts are for one split. A target is the vector that a network should output, and is "
        "novel if training has neither its meaning nor that vector. The baseline without word "
        "order is a bag of words with one hidden layer.",
        audit_tables.tests,
        needs.tables("scores", "novelty", "floors"),
    )
    yield item_finding(
        "table_conditions",
        "The network's measures at the critical word",
        _WITH_MARGIN,
        partial(item_tables.conditions, of_network=True),
        measures,
    )
    yield item_finding(
        "table_contrasts",
        "Contrasts between conditions",
        "At the critical word, from a mixed model of each pair of conditions. Where an experiment "
        "has several pairs, p is adjusted by Holm's method and the 95% limits by Bonferroni's.",
        item_tables.contrasts,
        needs.tables("statistics/item_contrasts"),
        lacking=needs.no_item_conditions,
    )
    yield item_finding(
        "figure_words",
        "Word by word",
        "Items are aligned at the critical word, which is shaded, and not at their start. Whiskers "
        "are 95% intervals over seeds.",
        item_figures.words,
        measures,
    )
    yield item_finding(
        "figure_probes",
        "What is inferred at each word",
        "A probe scores 1 where it is entailed, −1 where it is ruled out, and 0 where nothing has "
        "changed.",
        item_figures.probes,
        measures,
        lacking=needs.no_probes,
    )
    yield ReportItem(
        "table_probes",
        "The probes at the critical word",
        "Inference scores, with 95% intervals over seeds.",
        item_tables.probes,
        measures,
        needs.no_probes,
        any_split=True,
    )
    yield ReportItem(
        "table_conditions_language",
        "The language's measures at the critical word",
        _WITH_MARGIN,
        partial(item_tables.conditions, of_network=False),
        measures,
        needs.no_items,
        any_split=True,
    )
    yield finding(
        "table_truth_values",
        "Held-out truth values",
        "The share of situations in which the output has the right truth value, balanced between "
        "true and false, and the share of sentences that are right in all of them. ± is half of a "
        "95% interval.",
        summary_tables.truth_values,
        scores,
        needs.no_binary_space,
    )
    yield finding(
        "figure_learning_curve",
        "Learning curves",
        "Means with 95% intervals over seeds. Each line is named after its largest network.",
        summary_figures.learning_curve,
        scores,
        needs.no_fractions,
    )
    yield ReportItem(
        "table_fidelity",
        "How faithful the space is",
        "A lost sentence is consistent, but has no weight in any unit. Entailments from an "
        "evaluated meaning to a literal are false if only the space has them, and missed if only "
        "the world does. r compares the probabilities of atoms, and of pairs, with the world's.",
        summary_tables.fidelity,
        needs.tables("fidelity"),
        any_split=True,
    )
    yield ReportItem(
        "figure_course",
        "The course of training",
        "Means over seeds, in a band from the lowest model to the highest.",
        summary_figures.course,
        needs.tables("histories"),
        needs.no_split_0,
        any_split=True,
    )


def audits(needs: Requirements) -> Iterator[ReportItem]:
    """Yield the checks on what the held-out scores mean."""
    yield ReportItem(
        "table_floors",
        "Floors and ceiling",
        "Held-out advantage of three baselines, the networks, and the perfect interpreter, which "
        "outputs the target itself. A bag of words cannot see word order; the first is linear. "
        "Every scored sentence of every model counts once.",
        partial(audit_tables.floors, architectures=needs.main_networks),
        needs.tables("scores", "floors"),
    )
    yield ReportItem(
        "table_leakage",
        "Held-out sentences by what training holds",
        "Equivalent: training has a sentence with the same truth conditions. Entailed: it has a "
        "stronger one. Same vector: it has neither, but the space gives some training sentence the "
        "same vector. Novel: none of these. Counts are summed over splits, and averaged over "
        "spaces. A score is unstable when the sentence or its negation has less than one unit's "
        "weight in the space.",
        audit_tables.leakage,
        needs.tables("scores", "novelty"),
    )
    yield ReportItem(
        "table_spaces",
        "Variation between spaces",
        "Held-out means in each space, and their standard deviation.",
        audit_tables.spaces,
        needs.tables("scores"),
        needs.no_second_space,
    )
    yield ReportItem(
        "table_training",
        "How training ended",
        "Medians over models. A swept peak rate is given with the number of models that chose it.",
        audit_tables.training,
        needs.tables("histories"),
    )

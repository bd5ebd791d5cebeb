"""These lists give the title, caption, maker and inputs of each item that suits any world."""

from collections.abc import Iterator
from functools import partial

from situspace.report.general import (
    audit_tables,
    finding_tables,
    human_catalogue,
    item_figures,
    item_tables,
    summary_figures,
    summary_tables,
)
from situspace.report.report_item import ReportItem
from situspace.report.requirements import Requirements, unless
from situspace.report.scores import ADVANTAGE, ALL_RIGHT, IN_PLACE_OF_MCC, MCC
from situspace.report.wording import listed

_WITH_MARGIN = (
    "Each value is a mean over seeds. The ± column after it gives half of its 95% interval."
)

_UNSTABLE = (
    " A score is unstable when the sentence or its negation has less than one unit's weight in the "
    "space."
)


def findings(needs: Requirements) -> Iterator[ReportItem]:
    """Yield what the study found. The first figure that a study has opens its page."""
    scores = needs.tables("scores")
    measures = needs.tables("measures")
    finding = partial(ReportItem, first=True)
    headline, shown = needs.headline.name, listed(score.name for score in needs.shown)
    meaning = " ".join([score.meaning for score in needs.shown])
    if needs.headline == ALL_RIGHT:
        meaning += f" {IN_PLACE_OF_MCC}"
    item_finding = partial(finding, any_split=True, lacking=needs.no_items)
    yield finding(
        "figure_summary",
        "How well the networks understand sentences that they have never seen",
        f"The points are each network's mean {shown} over seeds, with 95% intervals. The dashed "
        "line marks the perfect interpreter, which outputs each sentence's vector exactly.",
        summary_figures.summary,
        scores,
    )
    yield finding(
        "table_summary",
        f"Held-out {shown}, at a glance",
        f"The value under a test's name is the mean {headline} on its held-out sentences. The "
        f"scores are averaged within each model first, and then over the models. {meaning}",
        summary_tables.summary,
        scores,
    )
    yield item_finding(
        "figure_conditions",
        "The conditions at the critical word",
        "Each point is a condition's mean at the critical word, with its 95% interval over seeds. "
        "Each tick is one model. Where the world's own probabilities are known, a diamond marks "
        "the exact surprisal.",
        item_figures.conditions,
        measures,
    )
    yield finding(
        "table_learning",
        "How well the training sentences were learnt",
        "“Score” is the comprehension score, which says how far a network's output at the last "
        "word makes it believe the sentence: 1 means certainty, and 0 means no change. “Lower” and "
        "“Upper” are the limits of its 95% interval over seeds. Sentences are weighted by their "
        "frequency." + f" {MCC.meaning} Its ± is half of its interval." * (needs.headline == MCC),
        summary_tables.learning,
        needs.tables("scores", "sentences"),
        needs.no_split_0,
        any_split=True,
    )
    yield item_finding(
        "table_effects",
        "Effects, and the share of models that show each",
        "Each effect is a contrast within one model. It holds if its 95% interval over seeds lies "
        "wholly in the claimed range, and does not hold if the interval lies wholly outside. These "
        "verdicts apply only to the items that were tested. The contrasts between conditions also "
        "allow for other items like them, and so are less certain.",
        item_tables.effects,
        measures + needs.spaces + ([] if needs.no_people else needs.tables("human_means")),
        lacking=needs.no_item_claims,
    )
    yield finding(
        "table_findings",
        "Claims and verdicts",
        "Each claim is a contrast of means of the score that “Response” names, with a 95% interval "
        "over seeds. It holds if the interval lies wholly in the claimed range, and does not if it "
        "lies wholly outside. Where a verdict pools several networks, “Not shown for” names those "
        "that do not show it by themselves. A generalisation gap is the score on trained sentences "
        "minus that on similar held-out ones.",
        finding_tables.findings,
        needs.tables("scores", "novelty"),
    )
    yield finding(
        "table_tests",
        "What each test can show",
        "The counts are for one split. A target is the vector that a network should output for a "
        "sentence. It is novel if no training sentence has the same meaning or the same vector. "
        f"The last three columns give the held-out {headline}. “Without word order” is a "
        "bag-of-words network with one hidden layer, which sees which words occur but not their "
        "order.",
        audit_tables.tests,
        needs.tables("scores", "novelty", "floors"),
    )
    yield finding(
        "table_left_out",
        "Which held-out sentences are scored",
        "The counts are for one split in one space. A range gives the fewest and the most.",
        summary_tables.left_out,
        needs.tables("scores", "left_out"),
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
        "Each row compares two conditions at the critical word, in a mixed-effects model of that "
        "pair. Where an experiment has several pairs, p is adjusted by Holm's method and the 95% "
        "limits by Bonferroni's.",
        item_tables.contrasts,
        needs.tables("statistics/item_contrasts"),
        lacking=needs.no_item_conditions,
    )
    yield from human_catalogue.people(needs)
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
        "A probe is a formula whose inference score is followed through a sentence. It scores 1 "
        "where the network takes it to be entailed, −1 where it is ruled out, and 0 where belief "
        "in it has not changed.",
        item_figures.probes,
        measures,
        lacking=needs.no_probes,
    )
    yield ReportItem(
        "table_probes",
        "The probes at the critical word",
        "Each row gives a probe's mean inference score, from −1 (ruled out) to 1 (entailed), with "
        "the limits of its 95% interval over seeds.",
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
        "“Situations right” is the share of situations in which the output has the right truth "
        "value, with equal weight for the true and the false ones. “Sentences all right” is the "
        "share of sentences whose output is right in every situation. Each ± column gives half of "
        "a 95% interval.",
        summary_tables.truth_values,
        scores,
        needs.no_binary_space,
    )
    yield ReportItem(
        "table_advantage",
        "Held-out advantage, where it is defined",
        f"This is the score of Brasoveanu & Dotlačil (2026). {ADVANTAGE.meaning} It is defined "
        "only for a sentence that has a competitor, an atom that it rules out. An output that is "
        "true in only one of the sentence's situations also gets a perfect score.",
        summary_tables.advantage,
        scores,
        unless(not needs.fuzzy, "table_summary has the advantage in a fuzzy space"),
    )
    yield finding(
        "figure_learning_curve",
        "Learning curves",
        f"The points are the mean {shown} of networks that were trained on that share of the "
        "training sentences, with 95% intervals over seeds. Each line is named after the "
        "network with the largest share.",
        summary_figures.learning_curve,
        scores,
        needs.no_fractions,
    )
    yield finding(
        "table_probabilities",
        "The stated probabilities",
        "Each row is a statement of world.yaml, with entities in place of its variables. Where it "
        "compares probabilities, the value is its left side minus its right side. With several "
        "spaces, the lowest and the highest values are shown.",
        summary_tables.probabilities,
        needs.tables("probabilities"),
        needs.no_statements,
        any_split=True,
    )
    yield ReportItem(
        "table_fidelity",
        "How faithful the space is",
        "A sentence is lost if it can be true, but its vector has no weight in any unit of the "
        "space. The entailments that are counted run from the meaning of an evaluated sentence to "
        "an atom or its negation. One is false if only the space has it, and missed if only the "
        "world has it. A space whose units blend situations misses many, because it makes them "
        "likely but not certain. r is the correlation between the space's probabilities and the "
        "world's, for single atoms and for pairs of atoms.",
        summary_tables.fidelity,
        needs.tables("fidelity"),
        any_split=True,
    )
    yield ReportItem(
        "figure_course",
        "The course of training",
        "Each line is a mean over seeds. Its band reaches from the lowest model to the highest.",
        summary_figures.course,
        needs.tables("histories"),
        needs.no_split_0 or needs.no_training,
        any_split=True,
    )


def audits(needs: Requirements) -> Iterator[ReportItem]:
    """Yield the checks on what the held-out scores mean."""
    shown = listed(score.name for score in needs.shown)
    yield ReportItem(
        "table_draws",
        "What each split holds out",
        "Each seed draws its own split. An atom is held out with every sentence that cannot be "
        "true without it, and a word with every sentence in which it has that role. The sentences "
        "that are scored are a sample of those that are held out for one reason alone.",
        audit_tables.draws,
        needs.tables("sentences"),
        needs.no_draws,
    )
    yield ReportItem(
        "table_floors",
        "Floors and ceiling",
        f"This compares the networks' held-out {shown} with three baselines (the floors) and with "
        "the perfect interpreter (the ceiling), which outputs each sentence's vector exactly. The "
        "constant prior ignores the sentence. A bag of words sees the words but not their order, "
        "and the first of the two is linear. Every scored sentence of every model counts once."
        + " The shortfall is the ceiling minus the networks' advantage."
        * needs.fuzzy,
        partial(audit_tables.floors, architectures=needs.main_networks),
        needs.tables("scores", "floors"),
    )
    yield ReportItem(
        "table_leakage",
        "Held-out sentences by what training holds",
        "A held-out sentence is “equivalent” if a training sentence has the same truth conditions, "
        "and “entailed” if a stronger training sentence entails it. It has the “same vector” if "
        "neither is so, but the space gives some training sentence the same vector. Otherwise it "
        "is “novel”. Counts are summed over splits, and averaged over spaces."
        + _UNSTABLE
        * needs.fuzzy,
        audit_tables.leakage,
        needs.tables("scores", "novelty"),
    )
    yield ReportItem(
        "table_spaces",
        "Variation between spaces",
        "Each row gives a held-out mean in each of the study's vector spaces. SD is the standard "
        f"deviation of those means. An entity effect is a difference in {needs.headline.name}.",
        audit_tables.spaces,
        needs.tables("scores"),
        needs.no_second_space,
    )
    yield ReportItem(
        "table_training",
        "How training ended",
        "The epoch, the loss and the score are medians over models. Where "
        "models chose different peak learning rates, the number of models that chose each rate is "
        "in brackets.",
        audit_tables.training,
        needs.tables("histories"),
        needs.no_training,
    )

"""These lists give the title, caption, maker and inputs of each of the paper's items."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from situspace.report.general import finding_tables
from situspace.report.paper2026 import (
    bar_figures,
    design_tables,
    overview_figures,
    score_tables,
    setup_tables,
    statistics_tables,
    training_figures,
)
from situspace.report.report_item import ReportItem
from situspace.report.requirements import PAPER_ARCHITECTURES, Requirements, unless

_BY_OBSERVATION = "Every scored sentence of every model counts once."
_BY_MODEL = "Scores are averaged within each model first."
_TYPE_III = "Type III tests with Satterthwaite's degrees of freedom."
_STANDARD_ERRORS = "Whiskers are standard errors over the models' means."


def tables(needs: Requirements) -> Iterator[ReportItem]:
    """Yield the paper's tables in their order, each followed by its variants."""
    for section in (_main_tables, _setup_tables, _appendix_tables, _statistics_tables):
        yield from section(needs)
    yield ReportItem(
        "table_comparison",
        "Cell means beside the paper's",
        "Held-out advantage, by model first. SD is over seeds, each averaged over the splits. The "
        "difference is ours minus the paper's, with Welch's 95% interval over seeds.",
        finding_tables.comparison,
        needs.tables("scores"),
        needs.no_reference,
    )


def _main_tables(needs: Requirements) -> Iterator[ReportItem]:
    of_scores = partial(ReportItem, inputs=needs.tables("scores"))
    by_group = partial(score_tables.by_group, architectures=needs.main_networks)
    by_modifier = partial(score_tables.by_modifier, architectures=needs.main_networks)
    yield of_scores("table_01", "Held-out advantage", _BY_OBSERVATION, by_group)
    yield of_scores(
        "table_01_shortfall",
        "Held-out shortfall from the perfect interpreter",
        _BY_OBSERVATION,
        partial(by_group, response="shortfall"),
    )
    yield of_scores(
        "table_02",
        "Held-out advantage by modifier",
        _BY_MODEL,
        partial(by_modifier, response="advantage"),
        general_name="table_modifiers",
    )
    yield of_scores(
        "table_02_shortfall",
        "Held-out shortfall by modifier",
        _BY_MODEL,
        partial(by_modifier, response="shortfall"),
    )


def _setup_tables(needs: Requirements) -> Iterator[ReportItem]:
    setup, corpus = partial(ReportItem, any_split=True), needs.tables("corpus")
    yield setup(
        "table_03",
        "Networks",
        "Parameters are counted without and with entity outputs.",
        setup_tables.networks,
        needs.tables("corpus", "space"),
        general_name="table_networks",
    )
    yield setup("table_04", "Learning rates", "Each network's schedule.", setup_tables.schedules)
    yield setup("table_05", "Training", "Settings that all networks share.", setup_tables.training)
    yield ReportItem(
        "table_06",
        "Sentences in each split",
        "Only consistent sentences are used. A network with a fraction sees that share of them.",
        setup_tables.datasets,
        corpus,
        general_name="table_splits",
    )
    yield setup(
        "table_07",
        "Vocabulary",
        "Words by the grammar's categories; = joins synonyms.",
        setup_tables.vocabulary,
    )
    yield setup(
        "table_08",
        "Modifiers by construction",
        "The sorts that may fill each modifier.",
        setup_tables.constructions,
        corpus,
    )
    yield setup(
        "table_09",
        "General words",
        "Each is true of any of these entities.",
        setup_tables.general_words,
        corpus,
    )
    yield ReportItem(
        "table_10",
        "Held-out test sentences",
        "The first split's, inconsistent ones included; then how many the splits evaluate.",
        setup_tables.test_sentences,
        needs.tables("sentences"),
    )


def _appendix_tables(needs: Requirements) -> Iterator[ReportItem]:
    of_scores, half = partial(ReportItem, inputs=needs.tables("scores")), -(-len(needs.groups) // 2)
    by_modifier = score_tables.by_architecture_and_modifier
    main, every = needs.main_networks, needs.settings.architectures
    yield of_scores(
        "table_11",
        "Held-out advantage by modifier, first groups",
        _BY_OBSERVATION,
        partial(by_modifier, architectures=main, groups=needs.groups[:half], by_model=False),
    )
    yield of_scores(
        "table_12",
        "Held-out advantage by modifier, other groups",
        _BY_MODEL,
        partial(by_modifier, architectures=every, groups=needs.groups[half:], by_model=True),
        lacking=unless(needs.groups[half:], "the world has one test group, which Table 11 shows"),
    )
    yield ReportItem(
        "table_13",
        "Evaluated sentences and models",
        "Each model scores every sentence.",
        design_tables.observations,
        needs.tables("sentences"),
    )
    for name, ending in (("table_14", ""), ("table_15", ", by phase")):
        yield ReportItem(
            name,
            f"Competitors for each sentence{ending}",
            "A competitor is an atom that could be true, but not together with the sentence.",
            partial(design_tables.competitor_counts, by_phase=bool(ending)),
            needs.tables("sentences", "competitors"),
        )
    yield of_scores(
        "table_16",
        "Held-out advantage, by model",
        _BY_MODEL,
        partial(score_tables.by_group, architectures=main, by_model=True),
    )
    for name, kind, phase in (("table_17", "held-out", "test"), ("table_18", "training", "train")):
        yield of_scores(
            name,
            f"Advantage on {kind} sentences",
            "Means over sentences and over models, without and with entities. SE is over models.",
            partial(score_tables.descriptives, phase=phase),
        )


def _statistics_tables(needs: Requirements) -> Iterator[ReportItem]:
    held_out, both = needs.fits("test"), needs.fits("test", "train")
    yield ReportItem(
        "table_19",
        "Significant effects on the advantage",
        _TYPE_III,
        statistics_tables.anova,
        both,
        general_name="table_anova",
    )
    yield ReportItem(
        "table_19_shortfall",
        "Significant effects on the shortfall, with the same formulas",
        _TYPE_III,
        partial(statistics_tables.anova, response="shortfall"),
        needs.fits("test", "train", response="shortfall"),
    )
    yield ReportItem(
        "table_20",
        "Wins and losses between architectures",
        "Significant Tukey contrasts, won–lost.",
        statistics_tables.dominance,
        both,
        needs.no_second_network,
        general_name="table_wins",
    )
    yield ReportItem(
        "table_21",
        "Contrasts within a family",
        "Significant Tukey contrasts among recurrent networks, and among the others.",
        statistics_tables.within_family,
        both,
        needs.no_second_network,
    )
    yield ReportItem(
        "table_22",
        "Contrasts on the last test group",
        "Held-out Tukey contrasts that involve a recurrent network, without and with entities.",
        statistics_tables.by_condition,
        held_out,
        needs.no_second_network,
    )
    yield ReportItem(
        "table_23",
        "Main effect of entities",
        "Held-out sentences, significant or not.",
        statistics_tables.entity_tests,
        held_out,
        needs.no_entity_contrast,
    )
    yield ReportItem(
        "table_24",
        "Entity effects by architecture",
        "Significant effects, with minus without entities, mvt-adjusted. A model without that "
        "interaction gives one pooled effect.",
        statistics_tables.entity_effects,
        both,
        needs.no_entity_contrast,
        general_name="table_entity_effects",
    )
    yield ReportItem(
        "table_gap",
        "Significant effects in the generalisation-gap models",
        _TYPE_III,
        partial(statistics_tables.anova, phases=["gap"]),
        needs.fits("gap"),
        papers_only=True,
    )
    yield ReportItem(
        "table_formulas",
        "The fitted models",
        "The formula of each mixed model, with what R said about it.",
        statistics_tables.formulas,
        needs.fits("test", "train", "gap"),
    )


def figures(needs: Requirements) -> Iterator[ReportItem]:
    """Yield the comparison with the paper, and then the paper's figures in their order."""
    scores, histories = needs.tables("scores"), needs.tables("histories")
    yield ReportItem(
        "figure_comparison",
        "This study against the paper",
        "Held-out advantage of each architecture, entity condition and group. Whiskers are "
        "standard deviations over seeds, and the band is 0.1 either side of equality.",
        overview_figures.comparison,
        scores,
        needs.no_reference,
        first=True,
    )
    yield from _figures_by_group(needs)
    caption = (
        "Means over models, with bands of one standard error. Group curves cover all held-out "
        "sentences."
    )
    curves = partial(training_figures.trajectories, architecture="")
    yield from _for_each_network(
        ReportItem("figure_training", "Training", caption, curves, histories), 3, needs
    )
    yield from _figures_by_modifier(needs)
    bars = partial(bar_figures.gap, architecture="")
    gap = ReportItem("figure_gap", "Generalisation gap", _STANDARD_ERRORS, bars, scores)
    yield from _for_each_network(replace(gap, papers_only=True), 13, needs)
    for name, ending in (("figure_20", ""), ("figure_21", ", by phase")):
        yield ReportItem(
            name,
            f"Competitors for each sentence{ending}",
            "Counts of evaluated sentences.",
            partial(overview_figures.competitors, by_phase=bool(ending)),
            needs.tables("sentences", "competitors"),
        )
    for number, kind, phase in ((22, "held-out", "test"), (23, "training", "train")):
        maker = partial(overview_figures.advantages, phase=phase)
        title = f"Advantage on {kind} sentences"
        yield ReportItem(f"figure_{number}", title, _BY_OBSERVATION, maker, scores)
    yield ReportItem(
        "figure_24",
        "Learning rates",
        "A thin line for each model, and their median.",
        training_figures.learning_rates,
        histories,
    )
    yield ReportItem(
        "figure_25",
        "Best epochs",
        "The epoch whose weights each model keeps.",
        training_figures.best_epochs,
        histories,
    )


def _figures_by_group(needs: Requirements) -> Iterator[ReportItem]:
    def figure(name: str, ending: str, networks: list[str], lacking: str) -> ReportItem:
        return ReportItem(
            name,
            f"Described and competing scores{ending}",
            f"Held-out sentences. {_STANDARD_ERRORS} Black lines mark the perfect interpreter, "
            "which falls short of ±1 where the vectors are fuzzy.",
            partial(bar_figures.by_group, architectures=networks),
            needs.tables("scores"),
            lacking,
        )

    yield replace(figure("figure_01", "", needs.main_networks, ""), general_name="figure_scores")
    yield figure("figure_02", ", follow-up networks", needs.follow_ups, needs.no_follow_ups)


def _figures_by_modifier(needs: Requirements) -> Iterator[ReportItem]:
    others = [name for name in needs.main_networks if name != "gru"]
    for name, ending, networks, lacking in (
        ("figure_10", "", others, unless(others, "Figure 11 shows the study's only main network")),
        ("figure_11", ", GRU", ["gru"], needs.no_network("gru")),
        ("figure_12", ", follow-up networks", needs.follow_ups, needs.no_follow_ups),
    ):
        yield ReportItem(
            name,
            f"Scores by modifier{ending}",
            "Held-out sentences: described scores point up, and competing ones down. "
            + _STANDARD_ERRORS,
            partial(bar_figures.by_modifier, architectures=networks),
            needs.tables("scores"),
            lacking,
        )


def _for_each_network(item: ReportItem, first: int, needs: Requirements) -> Iterator[ReportItem]:
    """Yield the figure for each network. The paper's seven are numbered from `first`."""
    numbers = {name: number for number, name in enumerate(PAPER_ARCHITECTURES, first)}
    for network in dict.fromkeys([*numbers, *needs.settings.architectures]):
        named = replace(
            item,
            name=f"{item.name}_{network}",
            title=f"{item.title}, {needs.settings.label(network)}",
            maker=partial(item.maker, architecture=network),  # type: ignore[call-arg]
            lacking=needs.no_network(network),
        )
        if network in numbers:
            named = replace(named, name=f"figure_{numbers[network]:02}", general_name=named.name)
        yield named

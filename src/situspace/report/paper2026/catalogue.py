"""These lists give the title, caption, maker and inputs of each of the paper's items."""

from collections.abc import Callable, Iterator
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
from situspace.report.wording import listed

_BY_OBSERVATION = "Every scored sentence of every model counts once."
_BY_MODEL = "Scores are averaged within each model first, and then over the models."
_EFFECTS = "Each row is a main effect or an interaction that is significant in one test group."
_SHORTFALL = "The shortfall is the perfect interpreter's advantage minus the network's."
_MODIFIERS = "A modifier is an optional phrase, such as a place. A canonical sentence has none."
_COMPETITOR = "A competitor is an atom that could be true, but not together with the sentence."
_DESCRIBED = (
    "The described score says how far a network comes to believe what a sentence says, and the "
    "competing score how far it comes to believe what the sentence rules out."
)
_STANDARD_ERRORS = "Whiskers show one standard error of the models' means."


def tables(needs: Requirements) -> Iterator[ReportItem]:
    """Yield the paper's tables in their order, each followed by its variants."""
    for section in (_main_tables, _setup_tables, _appendix_tables):
        yield from section(needs)
    statistics = needs.settings.statistics
    as_in_paper = statistics.method == "paper" and statistics.selection
    as_in_paper &= needs.pools_as_the_paper(needs.settings.architectures, PAPER_ARCHITECTURES)
    yield from (replace(item, as_in_paper=as_in_paper) for item in _statistics_tables(needs))
    yield ReportItem(
        "table_comparison",
        "Cell means beside the paper's",
        "Each value is a held-out advantage, averaged within each model first. SD is the standard "
        "deviation over seeds, each of which is averaged over the splits. The difference is this "
        "study's mean minus the paper's, with Welch's 95% interval over seeds.",
        finding_tables.comparison,
        needs.tables("scores"),
        needs.no_reference,
    )


def _main_tables(needs: Requirements) -> Iterator[ReportItem]:
    of_scores = partial(ReportItem, inputs=needs.tables("scores"))
    score, response = needs.headline.name, needs.headline.column
    shortfall = _SHORTFALL + " Only sentences that have a competitor have one." * (not needs.fuzzy)
    by_group = partial(score_tables.by_group, architectures=needs.main_networks)
    by_modifier = partial(score_tables.by_modifier, architectures=needs.main_networks)
    yield of_scores(
        "table_01", f"Held-out {score}", _BY_OBSERVATION, partial(by_group, response=response)
    )
    yield of_scores(
        "table_01_shortfall",
        "Held-out shortfall from the perfect interpreter",
        f"{shortfall} {_BY_OBSERVATION}",
        partial(by_group, response="shortfall"),
    )
    yield of_scores(
        "table_02",
        f"Held-out {score} by modifier",
        f"{_MODIFIERS} {_BY_MODEL}",
        partial(by_modifier, response=response),
        as_in_paper=needs.pools_as_the_paper(needs.main_networks, PAPER_ARCHITECTURES[:5]),
        general_name="table_modifiers",
    )
    yield of_scores(
        "table_02_shortfall",
        "Held-out shortfall by modifier",
        f"{shortfall} {_BY_MODEL}",
        partial(by_modifier, response="shortfall"),
    )


def _setup_tables(needs: Requirements) -> Iterator[ReportItem]:
    setup = partial(ReportItem, any_split=True)
    corpus = needs.tables("corpus")
    yield setup(
        "table_03",
        "Networks",
        "Each network's parameters are counted twice: without the outputs for entity vectors, and "
        "with them. A pretrained network has the width and the hidden layers of its readout.",
        setup_tables.networks,
        needs.tables("corpus", "space"),
        lacking=needs.no_training,
        general_name="table_networks",
    )
    yield setup(
        "table_04",
        "Learning rates",
        "The learning rate rises to its peak during the warm-up epochs. The patience is how many "
        "epochs the loss must stay level, without improving, before the rate is lowered.",
        setup_tables.schedules,
        lacking=needs.no_training,
    )
    yield setup(
        "table_05",
        "Training",
        "These settings apply to all the networks. Where networks differ, every value is listed.",
        setup_tables.training,
        lacking=needs.no_training,
    )
    yield ReportItem(
        "table_06",
        "Sentences in each split",
        "Only consistent sentences, which can be true, are used. A network that has the setting "
        "“fraction” is trained on only that share of the training sentences.",
        setup_tables.datasets,
        corpus,
        general_name="table_splits",
    )
    yield setup(
        "table_07",
        "Vocabulary",
        "The words are listed by their category in the grammar. Synonyms are joined by =.",
        setup_tables.vocabulary,
    )
    yield setup(
        "table_08",
        "Modifiers by construction",
        "Each row is one construction, with the sorts of entity that may fill each of its "
        "modifiers.",
        setup_tables.constructions,
        corpus,
    )
    yield setup(
        "table_09",
        "General words",
        "A general word stands for any one of the entities that are listed beside it.",
        setup_tables.general_words,
        corpus,
    )
    yield ReportItem(
        "table_10",
        "Held-out test sentences",
        "The first three counts are of the sentences that the first split holds out, including "
        "those that can never be true. The last two are the fewest and the most held-out sentences "
        "that any split evaluates.",
        setup_tables.test_sentences,
        needs.tables("sentences"),
        needs.no_fixed_groups,
    )


def _appendix_tables(needs: Requirements) -> Iterator[ReportItem]:
    of_scores = partial(ReportItem, inputs=needs.tables("scores"))
    half = -(-len(needs.groups) // 2)
    by_modifier = score_tables.by_architecture_and_modifier
    main, score = needs.main_networks, needs.headline.name
    every = needs.settings.architectures
    yield of_scores(
        "table_11",
        f"Held-out {score} by modifier, first groups",
        _BY_OBSERVATION,
        partial(by_modifier, architectures=main, groups=needs.groups[:half], by_model=False),
    )
    yield of_scores(
        "table_12",
        f"Held-out {score} by modifier, other groups",
        _BY_MODEL,
        partial(by_modifier, architectures=every, groups=needs.groups[half:], by_model=True),
        lacking=unless(needs.groups[half:], "the world has one test group, which Table 11 shows"),
    )
    yield ReportItem(
        "table_13",
        "Evaluated sentences and models",
        "The counts are of the training and the held-out sentences that are evaluated. Each model "
        "is scored on all of them.",
        design_tables.observations,
        needs.tables("sentences"),
        needs.no_fixed_groups,
    )
    for name, ending in (("table_14", ""), ("table_15", ", by phase")):
        yield ReportItem(
            name,
            f"Competitors for each sentence{ending}",
            _COMPETITOR,
            partial(design_tables.competitor_counts, by_phase=bool(ending)),
            needs.tables("sentences", "competitors"),
            needs.no_fixed_groups,
        )
    yield of_scores(
        "table_16",
        f"Held-out {score}, by model",
        _BY_MODEL,
        partial(
            score_tables.by_group, architectures=main, response=needs.headline.column, by_model=True
        ),
    )
    for name, kind, phase in (("table_17", "held-out", "test"), ("table_18", "training", "train")):
        yield of_scores(
            name,
            f"{needs.headline.title} on {kind} sentences",
            f"The {score} is averaged once over sentences and once over models, for networks "
            "without and with entities. Δ is the difference between those two kinds of network, "
            "and SE is the standard error over models.",
            partial(score_tables.descriptives, phase=phase),
        )


def _statistics_tables(needs: Requirements) -> Iterator[ReportItem]:
    score = needs.headline.name
    held_out = needs.fits("test")
    both = needs.fits("test", "train")
    yield ReportItem(
        "table_19",
        f"Significant effects on the {score}",
        _EFFECTS,
        statistics_tables.anova,
        both,
        general_name="table_anova",
    )
    yield ReportItem(
        "table_19_shortfall",
        "Significant effects on the shortfall, with the same formulas",
        _EFFECTS,
        partial(statistics_tables.anova, response="shortfall"),
        needs.fits("test", "train", response="shortfall"),
        needs.no_fuzzy_space,
    )
    yield ReportItem(
        "table_20",
        f"Wins and losses between architectures, by {score}",
        "Each cell counts the other architectures that this one beats significantly, and then "
        "those that significantly beat it.",
        statistics_tables.dominance,
        both,
        needs.no_second_network,
        general_name="table_wins",
    )
    yield ReportItem(
        "table_21",
        f"Contrasts in {score} within a family",
        "These are the significant contrasts between two recurrent networks, and between two "
        "networks that are not recurrent.",
        statistics_tables.within_family,
        both,
        needs.no_second_network,
    )
    yield ReportItem(
        "table_22",
        f"Contrasts in {score} on the last test group",
        "These are the contrasts on held-out sentences that involve a recurrent network, without "
        "and with entities.",
        statistics_tables.by_condition,
        held_out,
        needs.no_second_network,
    )
    yield ReportItem(
        "table_23",
        "Main effect of entities",
        f"Each row tests whether teaching entities changes the {score} on held-out sentences. "
        "Every test is shown, whether or not it is significant.",
        statistics_tables.entity_tests,
        held_out,
        needs.no_entity_contrast,
    )
    yield ReportItem(
        "table_24",
        "Entity effects by architecture",
        f"Each value is the {score} with entities minus the {score} without them. Only "
        "significant effects are shown.",
        statistics_tables.entity_effects,
        both,
        needs.no_entity_contrast,
        general_name="table_entity_effects",
    )
    yield ReportItem(
        "table_gap",
        f"Significant effects on the {score} in the generalisation-gap models",
        _EFFECTS,
        partial(statistics_tables.anova, phases=["gap"]),
        needs.fits("gap"),
        papers_only=True,
    )
    yield ReportItem(
        "table_formulas",
        "The fitted models",
        "Each row gives the formula of one mixed-effects model, with any warnings that R gave "
        "while fitting it.",
        statistics_tables.formulas,
        needs.fits("test", "train", "gap"),
    )


def figures(needs: Requirements) -> Iterator[ReportItem]:
    """Yield the comparison with the paper, and then the paper's figures in their order."""
    scores = needs.tables("scores")
    histories = needs.tables("histories")
    yield ReportItem(
        "figure_comparison",
        "This study against the paper",
        "Each point is the held-out advantage of one architecture in one test group, without or "
        "with entities. Whiskers are standard deviations over seeds. Within the grey band, this "
        "study and the paper differ by at most 0.1.",
        overview_figures.comparison,
        scores,
        needs.no_reference,
        first=True,
    )
    yield from _figures_by_group(needs)
    caption = (
        "Each line is a mean over models, with a band of one standard error. The curve of a test "
        "group covers all its held-out sentences. The described score says how far a network comes "
        "to believe what a sentence says."
    )
    curves = partial(training_figures.trajectories, architecture="")
    yield from _for_each_network(
        ReportItem("figure_training", "Training", caption, curves, histories),
        3,
        needs,
        needs.no_history,
    )
    yield from _figures_by_modifier(needs)
    caption = (
        "The gap is the difference between the scores on training and on held-out sentences. "
        + _STANDARD_ERRORS
    )
    bars = partial(bar_figures.gap, architecture="")
    gap = ReportItem("figure_gap", "Generalisation gap", caption, bars, scores)
    yield from _for_each_network(replace(gap, papers_only=True), 13, needs, needs.no_network)
    for name, ending in (("figure_20", ""), ("figure_21", ", by phase")):
        yield ReportItem(
            name,
            f"Competitors for each sentence{ending}",
            "The bars count the evaluated sentences that have each number of competitors. "
            f"{_COMPETITOR}",
            partial(overview_figures.competitors, by_phase=bool(ending)),
            needs.tables("sentences", "competitors"),
            needs.no_fixed_groups,
        )
    for number, kind, phase in ((22, "held-out", "test"), (23, "training", "train")):
        maker = partial(overview_figures.distributions, phase=phase)
        title = f"{needs.headline.title} on {kind} sentences"
        yield ReportItem(f"figure_{number}", title, _BY_OBSERVATION, maker, scores)
    yield ReportItem(
        "figure_24",
        "Learning rates",
        "Each thin line is one model's learning rate, and the thick line is their median.",
        training_figures.learning_rates,
        histories,
        lacking=needs.no_training,
    )
    yield ReportItem(
        "figure_25",
        "Chosen epochs",
        "The bars count the models by the epoch whose weights they keep.",
        training_figures.best_epochs,
        histories,
        lacking=needs.no_training,
    )


def _figures_by_group(needs: Requirements) -> Iterator[ReportItem]:
    title = f"Held-out {listed(score.name for score in needs.shown)}"
    caption = f"{_STANDARD_ERRORS} Black lines mark the perfect interpreter."
    if needs.fuzzy:
        title = "Described and competing scores"
        caption = (
            f"{_DESCRIBED} The bars show these scores on held-out sentences. {caption} It falls "
            "short of ±1, because the vectors have values between 0 and 1."
        )

    def figure(name: str, ending: str, networks: list[str], lacking: str) -> ReportItem:
        return ReportItem(
            name,
            title + ending,
            caption,
            partial(bar_figures.by_group, architectures=networks),
            needs.tables("scores"),
            lacking,
        )

    yield replace(figure("figure_01", "", needs.main_networks, ""), general_name="figure_scores")
    yield figure("figure_02", ", follow-up networks", needs.follow_ups, needs.no_follow_ups)


def _figures_by_modifier(needs: Requirements) -> Iterator[ReportItem]:
    bars = f"The bars show the {needs.headline.name} on held-out sentences."
    if needs.fuzzy:
        bars = (
            "The bars show scores on held-out sentences. Described scores point up, and competing "
            "scores point down."
        )
    others = [name for name in needs.main_networks if name != "gru"]
    for name, ending, networks, lacking in (
        ("figure_10", "", others, unless(others, "Figure 11 shows the study's only main network")),
        ("figure_11", ", GRU", ["gru"], needs.no_network("gru")),
        ("figure_12", ", follow-up networks", needs.follow_ups, needs.no_follow_ups),
    ):
        yield ReportItem(
            name,
            f"Scores by modifier{ending}",
            f"{bars} {_STANDARD_ERRORS}",
            partial(bar_figures.by_modifier, architectures=networks),
            needs.tables("scores"),
            lacking,
        )


def _for_each_network(
    item: ReportItem, first: int, needs: Requirements, lacking: Callable[[str], str]
) -> Iterator[ReportItem]:
    """Yield the figure for each network. The paper's seven are numbered from `first`."""
    numbers = {name: number for number, name in enumerate(PAPER_ARCHITECTURES, first)}
    for network in dict.fromkeys([*numbers, *needs.settings.architectures]):
        named = replace(
            item,
            name=f"{item.name}_{network}",
            title=f"{item.title}, {needs.settings.label(network)}",
            maker=partial(item.maker, architecture=network),  # type: ignore[call-arg]
            lacking=lacking(network),
        )
        if network in numbers:
            named = replace(named, name=f"figure_{numbers[network]:02}", general_name=named.name)
        yield named

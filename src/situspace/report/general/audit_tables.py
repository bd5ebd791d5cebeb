"""These tables check what the scores mean, in ways that the paper does not.

They show the baselines and the ceiling, leakage, variation between spaces, and how training ended.
"""

from itertools import product
from typing import Any

from situspace.analysis.leakage import STATUSES
from situspace.analysis.summaries import over_seeds
from situspace.report.claim_scope import contenders
from situspace.report.report_item import Entry
from situspace.report.results import ALL, MODEL, Results, modifier_order, select
from situspace.report.table import Table
from situspace.report.wording import listed, span_of

SOLVED = 0.9  # of the perfect interpreter's score
_FEW_TARGETS = 30
_LOSSES = {"mse": "MSE", "cross_entropy": "cross-entropy"}
_BASELINES = {
    "constant_prior": "Constant prior",
    "bag_of_words": "Bag of words",
    "bag_of_words_hidden": "Bag of words, hidden layer",
}
_BAGS = ["bag_of_words", "bag_of_words_hidden"]


@Entry(
    "table_draws",
    "What each split holds out",
    "Each seed draws its own split. An atom is held out with every sentence that cannot be true "
    "without it, and a word with every sentence in which it has that role. The sentences that are "
    "scored are a sample of those that are held out for one reason alone.",
    ["sentences"],
    needs=["draws"],
)
def draws(results: Results) -> Table:
    """Tabulate what was drawn for each group of each split, and how many sentences that is."""
    sentences = results.table("sentences")
    rows = []
    for split, (group, label) in product(results.settings.splits, results.groups.items()):
        held_out = sentences[sentences[f"held_out_{split}"] == group]
        rows.append(
            {
                "Split": split,
                "Group": label,
                "Drawn": "; ".join(sorted(held_out[f"drawn_{split}"].dropna().unique())) or None,
                "Held out": len(held_out),
                "Scored": int(held_out[f"group_{split}"].count()),
            }
        )
    return Table(rows, 2)


@Entry(
    "table_floors",
    "Floors and ceiling",
    "This compares the networks' held-out {{ shown_names }} with three baselines (the floors) and "
    "with the perfect interpreter (the ceiling), which outputs each sentence's vector exactly. The "
    "constant prior ignores the sentence. A bag of words sees the words but not their order, and "
    "the first of the two is linear. Every scored sentence of every model counts once."
    "{% if fuzzy %} The shortfall is the ceiling minus the networks' advantage.{% endif %}",
    ["scores", "floors"],
)
def floors(results: Results) -> Table:
    """Tabulate the networks' held-out scores beside the baselines' and the ceiling."""
    scores = results.scores(architecture=contenders(results.settings, results.main_networks))
    rows = []
    baselines = select(results.table("floors"), phase="test")
    for score, (label, group, objectives) in product(results.shown, results.pooled_groups()):
        pooled = score.where_defined(select(scores, objective=objectives))
        modifiers = modifier_order(select(pooled, group=group)["modifiers"])
        for name in [ALL, *modifiers]:
            chosen = {} if name == ALL else {"modifiers": name}
            network_scores = select(pooled, group=group, **chosen)
            baseline_scores = select(baselines, group=group, **chosen)
            means = baseline_scores.groupby("interpreter")[score.column].mean()
            row: dict[str, Any] = {"Score": score.name} if results.shown[1:] else {}
            row |= {
                "Group": label,
                "Modifiers": name,
                **{title: means.get(baseline) for baseline, title in _BASELINES.items()},
                "Networks": network_scores[score.column].mean(),
                "Ceiling": network_scores["perfect"].mean(),
            }
            if results.fuzzy:
                shortfall = network_scores["shortfall"]
                row |= {"Shortfall": shortfall.mean(), "Above ceiling": (shortfall < 0).mean()}
            rows.append(row)
    notes = results.pool_notes(results.main_networks)
    return Table(rows, 1 + len(results.shown), {"Above ceiling": ".1%"}, ".3f", notes)


@Entry(
    "table_tests",
    "What each test can show",
    "The counts are for one split. A target is the vector that a network should output for a "
    "sentence. It is novel if no training sentence has the same meaning, entails it, or has the "
    "same vector. The last three columns give the held-out {{ headline }}. “Without word order” is "
    "the best of the bags of words, which see which words occur but not their order. These are two "
    "baselines, and any such network of the study. “Best network” leaves out the bags of words and "
    "the untrained controls.",
    ["scores", "novelty", "floors"],
)
def tests(results: Results) -> Table:
    """Tabulate how many different targets each test has, and whether it needs word order."""
    headline = results.headline
    scores = headline.where_defined(results.scores()).merge(results.table("novelty"))
    baselines = select(results.table("floors"), phase="test", interpreter=_BAGS)
    networks = results.settings.networks
    bags = [name for name in networks if networks[name].family == "bag_of_words"]
    rows: list[dict[str, Any]] = []
    notes, counts, blind = [], [], []
    for group, label in results.groups.items():
        if (tested := select(scores, group=group)).empty:
            continue
        targets = tested.groupby(["split", "space"])["target"].nunique()
        novel = select(tested, status="novel").groupby(["split", "space"])["target"].nunique()
        means = over_seeds(tested, ["architecture", "objective"], headline.column)
        by_split = select(baselines, group=group).groupby(["interpreter", "space", "split"])
        floor = by_split[headline.column].mean().groupby("interpreter").mean()
        bag_of_words = max([*floor, *select(means, architecture=bags)["mean"]])
        ceiling = over_seeds(tested, ["group"], "perfect")["mean"].item()
        best = select(means, architecture=contenders(results.settings))["mean"].max()
        rows.append(
            {
                "Group": label,
                "Sentences": span_of(tested.groupby("split")["sentence"].nunique()),
                "Distinct targets": span_of(targets),
                "Novel targets": span_of(novel.reindex(targets.index, fill_value=0)),
                "Without word order": bag_of_words,
                "Best network": best,
                "Perfect interpreter": ceiling,
            }
        )
        if targets.min() < _FEW_TARGETS:
            counts.append(f"{label} {span_of(targets)}")
        mean = f"a mean {headline.name} of {bag_of_words:z.2f}"
        scored = f"a bag of words, which cannot see it, has {mean}"
        solved = ceiling > 0 and bag_of_words >= SOLVED * ceiling
        blind += [label] * bool(solved or bag_of_words >= best)
        if solved:
            notes.append(
                f"The {label} test does not need word order: {scored}, and a perfect interpreter "
                f"{ceiling:.2f}."
            )
        elif bag_of_words >= best:
            notes.append(
                f"The {label} test does not show that a network uses word order: {scored}. That "
                f"is short of perfect, but the best network gets no more ({best:z.2f})."
            )
    if counts and not results.settings.draws:
        notes.append(
            "Many sentences share a meaning, so in a split some tests rest on only a few "
            f"distinct target vectors: {listed(counts)}. A result on few of them may not carry "
            "over to other meanings, however many seeds are trained."
        )
    return Table(rows, 1, notes=notes, facts={"blind": blind})


@Entry(
    "table_leakage",
    "Held-out sentences by what training holds",
    "A held-out sentence is “equivalent” if a training sentence has the same truth conditions, and "
    "“entailed” if a stronger training sentence entails it. It has the “same vector” if neither "
    "is so, but the space gives some training sentence the same vector. Otherwise it is “novel”. "
    "Counts are summed over splits, and averaged over spaces.{% if fuzzy %} A score is unstable "
    "when the sentence or its negation has less than one unit's weight in the space.{% endif %}",
    ["scores", "novelty"],
)
def leakage(results: Results) -> Table:
    """Tabulate the held-out scores by how close a sentence's meaning is to one in training."""
    audit = results.table("novelty")
    scores = results.with_status(results.scores(architecture=contenders(results.settings)))
    spaces = audit.groupby("split")["space"].nunique().max()
    rows = []
    for label, group, objectives in results.pooled_groups():
        pooled = select(scores, objective=objectives)
        for status in STATUSES:
            scored = select(pooled, group=group, status=status)
            held_out = select(audit, group=group, status=status)
            evaluated = scored.drop_duplicates(["space", "split", "sentence"])
            if len(scored) or len(held_out):
                row = {
                    "Group": label,
                    "Status": status.replace("_", " "),
                    "Held out": round(len(held_out) / spaces),
                    "Evaluated": round(len(evaluated) / spaces),
                    **{score.title: scored[score.column].mean() for score in results.shown},
                }
                if results.fuzzy:
                    row |= {
                        "Ceiling": scored["ceiling"].mean(),
                        "Shortfall": scored["shortfall"].mean(),
                        "Unstable": scored["unstable"].mean(),
                        "Shortfall if stable": scored["shortfall"][~scored["unstable"]].mean(),
                    }
                rows.append(row)
    notes = results.pool_notes(results.settings.architectures)
    return Table(rows, 2, {"Unstable": ".0%"}, ".3f", notes)


@Entry(
    "table_spaces",
    "Variation between spaces",
    "Each row gives a held-out mean in each of the study's vector spaces. SD is the standard "
    "deviation of those means. An entity effect is a difference in {{ headline }}.",
    ["scores"],
    needs=["spaces"],
)
def spaces(results: Results) -> Table:
    """Tabulate the held-out means in each of the study's spaces."""
    rows: list[dict[str, Any]] = []
    columns = {score.title: score.column for score in results.shown}
    if results.fuzzy:
        columns = {"Ceiling": "ceiling", **columns, "Shortfall": "shortfall"}
    for label, group, objectives in results.pooled_groups():
        networks = contenders(results.settings)
        scores = results.scores(group=group, objective=objectives, architecture=networks)
        measures = {title: scores.groupby("space")[c].mean() for title, c in columns.items()}
        if {"truth", "entities"} <= set(objectives):
            without, with_ = (
                select(scores, objective=c).groupby("space")[results.headline.column].mean()
                for c in ("truth", "entities")
            )
            measures["Entity effect"] = with_ - without
        for name, means in measures.items():
            values = {f"Space {index}": mean for index, mean in means.items()}
            rows.append({"Group": label, "Measure": name, **values, "SD": means.std()})
    notes = results.pool_notes(results.settings.architectures)
    return Table(rows, 2, default_format=".3f", notes=notes)


@Entry(
    "table_training",
    "How training ended",
    "The epoch, the loss and the score are medians over models. Where models chose different peak "
    "learning rates, the number of models that chose each rate is in brackets.",
    ["histories"],
)
def training(results: Results) -> Table:
    """Tabulate each network's peak learning rate, chosen epoch and final loss."""
    settings = results.settings
    losses = {
        name: f"Final training {_LOSSES[settings.training_config(name).loss]}"
        for name in settings.trained_architectures
    }
    rows = []
    for (ending, objectives), name in product(
        results.pools.items(), settings.trained_architectures
    ):
        history = select(results.table("histories"), architecture=name, objective=objectives)
        last = history.groupby(MODEL).tail(1)
        best = history[history["best"]]
        rates = best["peak_rate"].round(9).value_counts().sort_index()
        rows.append(
            {
                "Architecture": settings.label(name) + ending,
                "Peak rate": ", ".join(
                    f"{r:g} ({n})" if len(rates) > 1 else f"{r:g}" for r, n in rates.items()
                ),
                "Epoch chosen by": settings.training_config(name).validation.replace("_", " "),
                "Chosen epoch": float(best["epoch"].median()),
                **dict.fromkeys(losses.values()),
                losses[name]: float(last["train_loss"].median()),
                "Held-out described score": float(
                    best.filter(like="held_out_").mean(axis=1).median()
                ),
            }
        )
    formats = {"Chosen epoch": ".0f"} | dict.fromkeys(losses.values(), ".1e")
    return Table(rows, 1, formats, ".3f", results.pool_notes())

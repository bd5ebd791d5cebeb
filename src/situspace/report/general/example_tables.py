"""These tables show one example, which a rule chooses, with what the networks made of it."""

from typing import Any

from situspace.analysis.claims import usual_objectives
from situspace.analysis.item_contrasts import NETWORK, at_critical_word, measures_of
from situspace.experiment.items import Item
from situspace.report.claim_scope import contenders
from situspace.report.general.item_tables import title_of
from situspace.report.report_item import Entry
from situspace.report.results import Results, select
from situspace.report.table import Table

_TRUTH_VALUES = {"balanced_accuracy": "Situations right", "all_right": "All right"}
_BELIEFS = {"described": "Belief in it", "competing": "In what it rules out"}
_MOST_CONDITIONS = 6


def _reads(results: Results) -> list[str]:
    if results.settings.tested_splits:
        return ["scores", "competitors"]
    return ["measures"] if results.study.items else ["scores"]


@Entry(
    "table_example",
    "{% if study.items and not settings.tested_splits %}An example: the first item"
    "{% else %}An example sentence{% endif %}",
    "{% if study.items and not settings.tested_splits %}"
    "Each value is a mean over seeds at the critical word, which stands in brackets."
    "{% elif fuzzy %}"
    "A belief is 1 if a network has become certain, 0 if it has not changed, and −1 if the network "
    "has ruled the thing out."
    "{% else %}"
    "“Situations right” is the share with the right truth value, with equal weight for the true "
    "and the false ones. “All right” is the share of models with no error."
    "{% endif %}",
    _reads,
    any_split=True,
)
def example(results: Results) -> Table:
    """Tabulate the example of the first figure: a scored sentence, or else an experiment's item."""
    networks = [*dict.fromkeys(filter(None, [results.deciding, *results.main_networks]))]
    if "measures" in _reads(results):
        return _item(results, networks[0])
    return _sentence(results, networks)


def _sentence(results: Results, networks: list[str]) -> Table:
    """Tabulate the scores of a typical sentence of the hardest test, in the first split.

    It is the shortest of the tenth whose scores are nearest to that test's median.
    """
    settings, fuzzy = results.settings, results.fuzzy
    split = min(settings.tested_splits or settings.splits)
    objectives = usual_objectives(results.conditions)
    scores = results.scores("test" if split else "train", split=split, objective=objectives)
    columns = _BELIEFS if fuzzy else _TRUTH_VALUES
    ranked = select(scores, architecture=contenders(settings, networks))
    ranked = results.headline.where_defined(ranked) if split else ranked
    score = results.headline.column if split and fuzzy else next(iter(columns))
    hardest = []
    if split:
        tests = ranked.groupby("group")[[results.headline.column, "perfect"]].mean()
        hardest = [*(tests.iloc[:, 0] / tests["perfect"]).nsmallest(1).index]
        ranked = select(ranked, group=hardest)
    means = ranked.groupby("sentence")[score].mean().dropna()
    means = means.sort_values(kind="stable")
    if means.empty:
        return Table([], 1)
    middle = means.index[int(0.45 * len(means)) : int(0.55 * len(means)) + 1]
    chosen = min(middle, key=lambda text: (text.count(" "), text))
    own = select(scores, sentence=chosen, architecture=networks)
    columns = {name: title for name, title in columns.items() if own[name].notna().any()}
    rows = [
        {"Network": settings.label(name)}
        | {title: select(own, architecture=name)[c].mean() for c, title in columns.items()}
        for name in networks
    ]
    if fuzzy:
        perfect = {title: own[f"ceiling_{c}"].mean() for c, title in columns.items()}
        rows.append({"Network": "Perfect interpreter"} | perfect)
    facts: dict[str, Any] = {"sentence": chosen, "split": split}
    facts["test"] = results.groups[hardest[0]] if split else None
    facts["models"] = own.groupby("architecture").size().max()
    if split and fuzzy:
        facts["ruled_out"] = [*select(results.table("competitors"), sentence=chosen)["competitor"]]
    return Table(rows, 1, {}, "+.2f" if fuzzy else ".0%", [f"The sentence is “{chosen}”."], facts)


def _item(results: Results, network: str) -> Table:
    """Tabulate one network's measures for the first item in each condition."""
    study = results.study
    first: dict[str, Item] = {}
    for own in (own for own in study.items if own.experiment == study.items[0].experiment):
        first.setdefault(own.condition, own)
    measures = select(results.table("measures"), architecture=network)
    key = measures[NETWORK].iloc[0]
    measures = select(measures, **key)
    names = measures_of(measures, study.state_measures)
    rows = []
    for own in [*first.values()][:_MOST_CONDITIONS]:
        words = (f"[{w}]" if n in own.critical else w for n, w in enumerate(own.words, 1))
        means = at_critical_word(select(measures, row=own.row), names)[names].mean(skipna=False)
        rows.append(
            {"Condition": own.condition, "Sentence": " ".join(words)}
            | {title_of(name).capitalize(): means[name] for name in names}
        )
    return Table(rows, 2, notes=[f"The network is “{results.network_name(*key)}”."])

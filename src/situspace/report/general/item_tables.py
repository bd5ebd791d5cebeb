"""These tables show an experiment's condition means, its contrasts and its claims."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from situspace.analysis.claims import NO_VERDICT, interval
from situspace.analysis.effects import Effect, effect_by_model, peoples_effect
from situspace.analysis.item_contrasts import (
    NETWORK,
    NOT_LEARNT,
    at_critical_word,
    measures_of,
    unlearnt,
)
from situspace.analysis.summaries import ALPHA, over_seeds
from situspace.experiment.items import LANGUAGE_MEASURES
from situspace.language.queries import Queries
from situspace.report.claim_scope import is_too_small, lacks
from situspace.report.general.finding_tables import claimed_range, verdict_table
from situspace.report.report_item import Entry
from situspace.report.results import Results, select
from situspace.report.table import Table
from situspace.report.wording import listed, replicate_note
from situspace.space.vectors import Space, inference
from situspace.study.claims import effects_of
from situspace.study.paths import space_name

_EXACT_NOTES = {
    True: "Exact surprisal follows from the world's own probabilities and the meanings of the "
    "training sentences, with no space or network.",
    False: "There is no exact surprisal, which needs a world whose situations can all be listed.",
}
N400_SIGN = (
    "A network's N400 is a distance, so a larger one is more positive. In people's EEG, a larger "
    "N400 is a more negative voltage, so the same effect points the opposite way."
)
_MEAN_SQUARES = (
    "A balanced design is solved from its mean squares. If a variance is then 0, the degrees of "
    "freedom can differ from those that lmerTest gives."
)
_WITH_MARGIN = (
    "Each value is a mean over seeds. The ± column after it gives half of its 95% interval."
)


def title_of(measure: str) -> str:
    titles = {"hidden_change": "hidden-state change", "n400": "N400", "p600": "P600"}
    return titles.get(measure, measure.replace("_", " "))


def sign_note(results: Results) -> list[str]:
    """Return a note on the N400's sign, if people's responses stand beside the networks' N400."""
    return [N400_SIGN] if results.settings.human and "n400" in results.study.state_measures else []


def probes_of(results: Results) -> list[str]:
    return list(dict.fromkeys(name for item in results.study.items for name in item.probes))


def _names(results: Results, row: Any) -> dict[str, str]:
    """Return the cells that name a row's network and experiment, where the study needs them."""
    names = {}
    if results.has_several_networks:
        names["Network"] = results.network_name(row.architecture, row.objective, row.split)
    if getattr(row, "experiment", ""):
        names["Experiment"] = row.experiment
    return names


def _keys(rows: list[dict[str, Any]], last: str) -> int:
    """Count the columns that name a row, of which `last` is the last."""
    return list(rows[0]).index(last) + 1 if rows else 1


@Entry(
    "table_conditions",
    "The network's measures at the critical word",
    _WITH_MARGIN,
    ["measures"],
)
@Entry(
    "table_conditions_language",
    "The language's measures at the critical word",
    _WITH_MARGIN,
    ["measures"],
    arguments={"of_network": False},
)
def conditions(results: Results, of_network: bool = True) -> Table:
    """Tabulate each condition's means at the critical word, of the network or of the language."""
    measures = results.table("measures")
    columns = measures_of(measures, results.study.state_measures)
    columns = columns if of_network else list(LANGUAGE_MEASURES)
    has_exact = measures["exact_surprisal"].notna().any()
    columns = [name for name in columns if name != "exact_surprisal"]
    critical = at_critical_word(measures, [*columns, "exact_surprisal"])
    keys = [*NETWORK, "experiment", "condition"]
    means = {column: over_seeds(critical, keys, column) for column in columns}
    exact = over_seeds(critical, keys, "exact_surprisal")["mean"]
    rows = []
    for index, first in enumerate(means[columns[0]].itertuples()):
        row: dict[str, Any] = _names(results, first) | {"Condition": first.condition}
        row |= {"Exact surprisal": exact[index]} if has_exact else {}
        for number, column in enumerate(columns, 1):
            mean, margin = means[column].loc[index, ["mean", "margin"]]
            row |= {title_of(column).capitalize(): mean, f"± ({number})": margin}
        rows.append(row)
    notes = [_EXACT_NOTES[bool(has_exact)], *replicate_note(results.settings)]
    return Table(rows, _keys(rows, "Condition"), {}, ".3f", notes)


@Entry(
    "table_probes",
    "The probes at the critical word",
    "Each row gives a probe's mean inference score, from −1 (ruled out) to 1 (entailed), with the "
    "limits of its 95% interval over seeds.",
    ["measures"],
    needs=["probes"],
)
def probes(results: Results) -> Table:
    """Tabulate each probe's inference score at the critical word, in each condition."""
    measures = results.table("measures")
    keys = [*NETWORK, "experiment", "condition"]
    rows = []
    for probe in probes_of(results):
        asked = measures["row"].isin(
            [item.row for item in results.study.items if probe in item.probes]
        )
        means = over_seeds(at_critical_word(measures[asked], [probe]), keys, probe)
        rows += [
            _names(results, row)
            | {"Condition": row.condition, "Probe": probe}
            | {"Inference": row.mean, "Lower": row.lower, "Upper": row.upper}
            for row in means.itertuples()
        ]
    order = list(dict.fromkeys((item.experiment, item.condition) for item in results.study.items))
    rows.sort(key=lambda row: order.index((row.get("Experiment", ""), row["Condition"])))
    return Table(rows, _keys(rows, "Probe"), {}, "+.3f", replicate_note(results.settings))


@Entry(
    "table_contrasts",
    "Contrasts between conditions",
    "Each row compares two conditions at the critical word, in a mixed-effects model of that pair. "
    "Where an experiment has several pairs, p is adjusted by Holm's method and the 95% limits by "
    "Bonferroni's.",
    ["statistics/item_contrasts"],
)
def contrasts(results: Results) -> Table:
    """Tabulate the mixed models' contrasts between pairs of conditions."""
    table = results.table("statistics/item_contrasts")
    rows = [
        _names(results, row)
        | {"Measure": title_of(row.measure), "Contrast": f"{row.first} − {row.second}"}
        | {"Estimate": row.estimate, "Lower": row.lower, "Upper": row.upper}
        | {"df": row.df, "p": row.p, "Items": float(row.items)}
        | {"Remarks": f"No test: {row.reason}." if row.reason else row.remarks}
        for row in table.itertuples()
    ]
    formulas = table.loc[table["reason"] == "", "formula"].unique()
    notes = [f"Fitted as {formula}." for formula in formulas]
    notes += [_MEAN_SQUARES] * bool(notes) + replicate_note(results.settings)
    formats = {"df": ".1f", "p": "p", "Items": ".0f"}
    answering = results.deciding or results.settings.architectures
    tested = [
        _names(results, row)
        | {"Measure": title_of(row.measure), "significant": row.p < ALPHA}
        | {"higher": row.first if row.estimate > 0 else row.second}
        | {"lower": row.second if row.estimate > 0 else row.first}
        for row in select(table, architecture=answering, reason="").itertuples()
    ]
    return Table(rows, _keys(rows, "Contrast"), formats, "+.3f", notes, {"tested": tested})


def _peoples_effects(results: Results, effect: Effect) -> str | None:
    """Return the same contrast in each of the responses that the effect names."""
    means = results.table("human_means")
    values = {name: peoples_effect(select(means, response=name), effect) for name in effect.people}
    shown = (f"{name}: {value:+z.2f}" for name, value in values.items() if np.isfinite(value))
    return "; ".join(shown) or (f"no data on {listed(effect.people)}" if effect.people else None)


def _effects_read(results: Results) -> list[str]:
    people = ["human_means"] if results.settings.human else []
    return ["measures", *map(space_name, results.settings.used_spaces), *people]


@Entry(
    "table_effects",
    "Effects, and the share of models that show each",
    "Each effect is a contrast within one model. It holds if its 95% interval over seeds lies "
    "wholly in the claimed range, and does not hold if the interval lies wholly outside. These "
    "verdicts apply only to the items that were tested. The contrasts between conditions also "
    "allow for other items like them, and so are less certain.",
    _effects_read,
    needs=["item claims"],
)
def effects(results: Results) -> Table:
    """Tabulate each claimed effect with its verdict, and the share of models that show it."""

    @cache
    def in_vectors(space: int, probe: str, given: str) -> float:
        vectors = Space(results.table(space_name(space)))
        queries = Queries(results.language[0])
        return float(inference(*(vectors.vector(queries.formula(text)) for text in (probe, given))))

    claims = effects_of(results.study)
    rows = []
    failed = unlearnt(results.table("measures"))
    for text, effect in claims.items():
        by_model = effect_by_model(results.table("measures"), effect, in_vectors)
        for key, values in by_model.groupby(NETWORK, sort=False):
            row: dict[str, Any] = {"Source": effect.source} if effect.source else {}
            row |= {"Claim": text} | _names(results, pd.Series(key, NETWORK))
            row |= {"Claimed": claimed_range(effect), "name": text, "needs": []}
            row |= {"decides": results.deciding in (None, key[0])}
            row |= {"small": is_too_small(results.settings, effect)}
            if results.paper.networks and any(c.paper is not None for c in claims.values()):
                row["Paper's"] = effect.paper if key[0] in results.paper.networks else None
            if results.settings.human and any(other.people for other in claims.values()):
                row["People's"] = _peoples_effects(results, effect)
            untested = key in failed and effect.is_about_networks
            if untested or not np.isfinite(values).all():
                blank = dict.fromkeys(("Ours", "Lower", "Upper", "Models that show it"))
                why = f"{NO_VERDICT}: {NOT_LEARNT}" if untested else "not defined for every model"
                rows.append(row | blank | {"Verdict": why})
                continue
            replicates = values.groupby("replicate").mean()
            lower, upper = interval(replicates)
            row["needs"] = missing = lacks(results.settings, effect, {key[0]})
            row |= {"Ours": replicates.mean(), "Lower": lower, "Upper": upper}
            row["Models that show it"] = values.between(*effect.limits, "neither").mean()
            rows.append(row | {"Verdict": NO_VERDICT if missing else effect.verdict(lower, upper)})
    formats = {"Models that show it": ".0%", "Paper's": "+.3g"}
    return verdict_table(rows, formats, sign_note(results) + replicate_note(results.settings))

"""A table or figure may need a study of a certain kind. This module says why a study lacks it."""

from collections.abc import Sequence

from situspace.report.report_item import Entry
from situspace.report.results import Results
from situspace.study.claims import ITEM_CLAIMS
from situspace.study.settings import Settings

PAPER_ARCHITECTURES = ("srn", "gru", "lstm", "abspe", "rope", "abspe_h80", "rope_h80")
Requirements = dict[str, tuple[object, str]]
# Only a study that meets the requirement has the table.
_NEEDED_FOR = {
    "histories": "training",
    "measures": "items",
    "probabilities": "statements",
    "human_means": "people",
    "human_rows": "people",
    "statistics/human_fits": "trials",
    "statistics/item_contrasts": "conditions",
}
_OF_TESTS = {"scores", "histories", "sentences"}  # whatever reads these is about held-out sentences


def learning_curves(settings: Settings) -> list[list[str]]:
    """Return the lists of networks that differ only in `fraction`, each sorted by it."""
    alike: dict[str, dict[float, str]] = {}
    for name in settings.trained_architectures:
        training = settings.training_config(name)
        rest = repr((settings.structure_of(name), training.model_dump(exclude={"fraction"})))
        alike.setdefault(rest, {})[training.fraction] = name
    return [[curve[key] for key in sorted(curve)] for curve in alike.values() if len(curve) > 1]


def pools_as_the_paper(results: Results, ours: list[str], theirs: Sequence[str]) -> bool:
    """Tell whether a table that pools these networks pools what the paper's does."""
    return (
        set(ours) == set(theirs)
        and set(map(results.label, ours)) <= results.paper.labels
        and results.settings.conditions == ["truth", "entities"]
    )


def requirements(results: Results) -> Requirements:
    """Return each requirement: whether the study meets it, and what to say if it does not."""
    study, settings, human = results.study, results.settings, results.settings.human
    conditions = {(item.experiment, item.condition) for item in study.items}
    several = len(conditions) > len({experiment for experiment, _ in conditions})
    comparable = (
        results.is_papers_world
        and results.fuzzy
        and set(results.paper.networks) & set(PAPER_ARCHITECTURES)
        and {"truth", "entities"} & set(settings.conditions)
    )
    stated = study.files.document("world.yaml").data.get("probabilities")
    found: Requirements = {
        "reference": (
            comparable,
            "there are no published figures for its world, networks and method",
        ),
        "held out": (settings.tested_splits, "it needs a split that holds sentences out"),
        "split 0": (0 in settings.splits, "it needs split 0"),
        "draws": (settings.draws, "it needs `splits: drawn`"),
        "fixed groups": (not settings.draws, "it needs splits that are not drawn"),
        "modifiers": (results.modified_groups, "none of its tests lists `modifiers`"),
        "groups": (len(results.groups) > 1, "the world has one test group, which Table 11 shows"),
        "binary space": (not results.fuzzy, "it needs `space: {kind: situations}`"),
        "fuzzy space": (results.fuzzy, "it needs a fuzzy space"),
        "other headline": (not results.fuzzy, "table_summary has the advantage in a fuzzy space"),
        "spaces": (settings.used_spaces[1:], "it needs `spaces` of 2 or more"),
        "statements": (stated, "its world states no `probabilities`"),
        "training": (settings.trained_architectures, "no network is trained here"),
        "readers": (settings.readers, "it needs a network with `readout: situations`"),
        "fractions": (learning_curves(settings), "no two networks differ in `fraction` alone"),
        "entities": (results.compares_entities, "it needs both entity conditions"),
        "networks": (
            settings.architectures[1:],
            "it compares architectures, and the study has one",
        ),
        "follow-ups": (results.follow_ups, "it shows follow-up networks, such as rope_h80"),
        "besides gru": (
            results.main_networks != ["gru"],
            "Figure 11 shows the study's only main network",
        ),
        "deciding": (results.deciding, "no network decides"),
        "items": (study.items, "it needs `items`"),
        "probes": (any(item.probes for item in study.items), "it needs `items` with probes"),
        "conditions": (several, "it needs `items` with two conditions or more"),
        "item claims": (ITEM_CLAIMS in study.references, "it needs claims beside the `items` file"),
        "people": (human, "it needs `human`"),
        "trials": (human and human.subject, "it needs `human` with a `subject`"),
        "parts": (human and (human.regions or human.by), "it needs `regions` or `by`"),
    }
    for name in (*PAPER_ARCHITECTURES, *settings.architectures):
        absent = f"it shows {name}, which is not in `architectures`"
        trained = name in settings.trained_architectures
        found[f"network {name}"] = name in settings.architectures, absent
        found[f"trained {name}"] = trained, f"{name} is not trained here"
    return found


def needs_of(entry: Entry, tables: Sequence[str]) -> list[str]:
    """Return the requirements of an entry that reads these tables."""
    of_tests = bool(entry.fits or _OF_TESTS & {*tables}) and not entry.any_split
    own = [need.format(**entry.arguments) for need in entry.needs]
    return ["held out"] * of_tests + own + [_NEEDED_FOR[t] for t in tables if t in _NEEDED_FOR]

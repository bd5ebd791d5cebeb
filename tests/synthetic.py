"""Small made-up results, and plain Python that says what their summaries should be."""

import statistics
from dataclasses import replace
from functools import cache
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from situspace.analysis.mixed_models import COLUMNS
from situspace.io.files import write_json, write_table
from situspace.report.catalogue import catalogue
from situspace.report.results import Results
from situspace.study.config import load_study
from situspace.study.paths import Paths
from situspace.study.settings import Statistics
from situspace.workflow.job import Job
from situspace.workflow.jobs import fits
from situspace.workflow.jobs import report as report_jobs

MODEL = ("architecture", "objective", "split", "seed")
MAIN = {"gru": "GRU", "lstm": "LSTM", "rope": "RoPE"}
NETWORKS = MAIN | {"rope_h80": "RoPE H80"}
OBJECTIVES = {"truth": "without", "entities": "with", "atoms": "entities by atoms"}
PAPER = ["truth", "entities"]
GROUPS = {"synonym": "Synonym", "pairing": "Pairing"}
# The splits hold out unequal numbers, so a mean by model is not the mean over observations.
HELD_OUT = {1: (0, 1), 2: (2, 3, 5, 7)}
STATUS = {0: "novel", 1: "entailed", 2: "novel", 3: "novel", 5: "equivalent", 7: "novel"}
BASELINES = {
    "constant_prior": "competing",
    "bag_of_words": "described",
    "bag_of_words_hidden": "ceiling_described",
}
TRUTH_VALUES = ("mcc", "all_right", "balanced_accuracy")
SENTENCES = [(group, index) for group in GROUPS for index in range(8)]
MODELS = [
    dict(zip(MODEL, key, strict=True)) for key in product(NETWORKS, OBJECTIVES, HELD_OUT, range(3))
]


@cache
def _study():
    return load_study(
        overrides={
            "extends": "paper",
            "world": "template",
            "architectures": list(NETWORKS),
            "objectives": ["atoms"],
            "splits": [1, 2],
            "seeds": 3,
            "spaces": 2,
            "training": {"epochs": 4},
        }
    )


def study(references=None, headline="advantage", **settings):
    own = _study()
    given = {name: (name, text) for name, text in (references or {}).items()}
    changed = type(own.settings).model_validate(own.settings.model_dump() | settings)
    return replace(own, settings=changed, references=given, headline=headline)


def with_control(name):
    """A study in which one network is a bag of words."""
    networks = _study().settings.model_dump()["networks"]
    return study(networks=networks | {name: {"label": "Bag", "family": "bag_of_words"}})


@cache
def scores():
    """Every score is its own random number, so no two sets of rows have the same mean."""
    rng, rows = np.random.default_rng(0), []
    for model, (group, index) in product(MODELS, SENTENCES):
        described, competing, best, worst = (rng.random(4) * [1, -1, 1, -1]).tolist()
        rows.append(
            model
            | {
                "entities": model["objective"] != "truth",
                "space": model["seed"] % 2,
                "group": group,
                "phase": "test" if index in HELD_OUT[model["split"]] else "train",
                "sentence": f"{group} {index}",
                "modifiers": "place" if index % 2 else "canonical",
                "described": described,
                "competing": competing,
                "advantage": described - competing,
                "ceiling_described": best,
                "ceiling_competing": worst,
                "ceiling": best - worst,
                "shortfall": best - worst - (described - competing),
                "unstable": index == 3,
            }
        )
    return rows


@cache
def binary_scores():
    """These have truth values too, and Pairing's odd sentences have no competitor."""
    rng, rows = np.random.default_rng(2), []
    needing_one = ("competing", "advantage", "ceiling_competing", "ceiling", "shortfall")
    for row in scores():
        row = row | dict(zip(TRUTH_VALUES, rng.random(3).tolist(), strict=True))
        alone = row["group"] == "pairing" and row["modifiers"] == "place"
        rows.append(row | dict.fromkeys(needing_one if alone else (), np.nan))
    return rows


@cache
def histories():
    rng = np.random.default_rng(1)
    curves = ["train_loss", "validation_loss", "train_score", "validation_score", "learning_rate"]
    curves += [f"held_out_{group}" for group in GROUPS]
    return [
        model
        | {"epoch": epoch, "best": epoch == (1, 2, 2)[model["seed"]] + (model["split"] == 2)}
        | {"peak_rate": 0.002 if model["architecture"] == "rope" and model["seed"] else 0.005}
        | dict(zip(curves, rng.uniform(0.1, 1, len(curves)).tolist(), strict=True))
        for model, epoch in product(MODELS, range(1, 5))
    ]


def sentences():
    return [
        {"sentence": f"{group} {index}", "group": group}
        | {f"held_out_{s}": group if index in own else None for s, own in HELD_OUT.items()}
        for group, index in SENTENCES
    ] + [{"sentence": "not evaluated", "held_out_1": "pairing"}]


def competitors():
    """A Synonym sentence has 2, and Pairing's number n has n + 1."""
    return [
        {"sentence": f"{group} {index}", "competitor": f"atom {k}"}
        for group, index in SENTENCES
        for k in range(2 if group == "synonym" else index + 1)
    ]


def floors():
    return [
        row
        | {"interpreter": name, "advantage": row[column]}
        | {"mcc": row[column] / 2, "all_right": abs(row[column]) / 3}
        for row in where(scores(), architecture="gru", objective="truth", seed=0)
        for name, column in BASELINES.items()
    ]


def novelty():
    """Sentences 2 and 3 have one target."""
    rows = [
        {"split": split, "group": group, "sentence": f"{group} {index}", "status": STATUS[index]}
        | {"target": 2 if index == 3 else index}
        for group, (split, own) in product(GROUPS, HELD_OUT.items())
        for index in own
    ]
    unscored = {"sentence": "not evaluated", "status": "novel", "target": 9}
    rows.append({"split": 1, "group": "pairing"} | unscored)
    return [row | {"space": space} for space in (0, 1) for row in rows]


def left_out():
    """Split 1 leaves a Pairing sentence out, and its second space loses two more."""
    lost = [(1, f"lost {n}", "it is true in no unit of the space") for n in range(2)]
    rows = [*((space, "not evaluated", "it is always true") for space in (0, 1)), *lost]
    return [
        {"space": space, "split": 1, "group": "pairing", "sentence": sentence, "reason": reason}
        for space, sentence, reason in rows
    ]


def fidelity():
    counts = {"lost_sentences": 1, "false_entailments": 2, "missed_entailments": 3}
    return [{"space": 0, **counts, "atom_r": 0.9, "pair_r": 0.8}]


def tables():
    makers = (scores, histories, sentences, competitors, floors, novelty, left_out, fidelity)
    return {maker.__name__: maker() for maker in makers}


def where(rows, **wanted):
    for key, value in wanted.items():
        allowed = value if isinstance(value, list) else [value]
        rows = [row for row in rows if row[key] in allowed]
    return rows


def held_out(**wanted):
    return where(scores(), phase="test", **wanted)


def mean(rows, column="advantage"):
    return statistics.fmean(row[column] for row in rows)


def model_means(rows, column="advantage"):
    models = {}
    for row in rows:
        models.setdefault(tuple(row[key] for key in MODEL), []).append(row)
    return [mean(own, column) for own in models.values()]


def by_model(rows, column="advantage"):
    return statistics.fmean(model_means(rows, column))


def space_means(rows, column="advantage"):
    """Seeds 0 and 2 share a space, so the study has two independent replicates."""
    return np.array([by_model(where(rows, space=space), column) for space in (0, 1)])


def by_space(rows, column="advantage"):
    return space_means(rows, column).mean()


def standard_error(values):
    return statistics.stdev(values) / len(values) ** 0.5


class Report:
    """A run's folder with these tables, from which the catalogue's items are made."""

    def __init__(self, folder, own_study=None, **contents):
        self.study = replace(own_study or study(), paths=Paths(folder, folder / "report"))
        self.items = catalogue(self.study)
        for name, rows in contents.items():
            write_table(self.study.paths.table(name), pd.DataFrame(rows))

    def write_cell(self, group, phase, response="advantage", **contents):
        fitted = {"fitted": True, "formula": "arch", "source": "selected", "singular": False}
        own = dict.fromkeys(COLUMNS, ()) | {"selection": [{}]} | contents
        own["selection"] = [fitted | {"warnings": "", "reason": ""} | own["selection"][0]]
        key = {"group": group, "phase": phase}
        write_json(
            self.study.paths.fit(response, group, phase),
            {name: [key | row for row in rows] for name, rows in own.items()},
        )

    def __getitem__(self, name):
        assert not self.items[name].lacking
        item = self.items[name]
        return item.maker(Results(self.study, {path: path for path in item.inputs}))


def binary_report(folder, headline="mcc", references=None, **settings):
    """A report of a study in a binary space. With `all_right`, it comes from an older archive."""
    space = _study().settings.space.model_dump() | {"kind": "situations"}
    rows = pd.DataFrame(binary_scores()).drop(columns=[] if headline == "mcc" else ["mcc"])
    own = study(references, headline, space=space, **settings)
    return Report(folder, own, **tables() | {"scores": rows})


def job(own_study, inputs, outputs, **plan):
    """A job of the workflow, with just these files."""
    plan = SimpleNamespace(study=own_study, identity_of=lambda file: "identity", **plan)
    return Job(plan, inputs, outputs)


def fit(report, group, phase, response="advantage", formula="", like=None, **changes):
    """Runs the workflow's job for one mixed model."""
    settings, paths = report.study.settings, report.study.paths
    chosen = Statistics(**{"selection": False} | changes)
    chosen.formulas = {phase: {group: formula}}
    own = replace(report.study, settings=settings.model_copy(update={"statistics": chosen}))
    inputs, output = (
        [paths.table("scores"), *filter(None, [like])],
        paths.fit(response, group, phase),
    )
    fits.mixed_model(job(own, inputs, [output]), response, phase, group)
    return output


def write(report, name):
    """Runs the workflow's job for one item, and returns its files by their suffixes."""
    item, paths = report.items[name], report.study.paths
    suffixes = ("pdf", "png") if item.kind == "figure" else ("csv", "md", "tex")
    files = {suffix: paths.report / f"{name}.{suffix}" for suffix in suffixes}
    part = paths.run / f"{name}.json"
    report_jobs.item(job(report.study, item.inputs, [part, *files.values()]), name)
    return files | {"json": part}


def values(table):
    return [[row.get(column) for column in table.columns] for row in table.rows]


def assert_rows(table, columns, expected):
    assert table.columns == columns
    assert values(table) == [pytest.approx(list(row), nan_ok=True) for row in expected]


def simulate(recurrent, objectives=PAPER, seeds=3, slope=0.0):
    """Scores from a mixed model: the last architecture gains 0.3, and each objective 0.2 more."""
    rng = np.random.default_rng(0)
    names = ["architecture", "objective", "split", "seed", "sentence"]
    levels = [recurrent, objectives, [1, 2], range(seeds), range(24)]
    rows = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    model, sentence = rows.index // 24, rows["sentence"]
    advantage = (
        0.3 * (rows["architecture"] == list(recurrent)[-1])
        + (0.2 + slope * rng.normal(size=24)[sentence]) * rows["objective"].map(objectives.index)
        + rng.normal(0, 0.3, 24)[sentence]
        + rng.normal(0, 0.05, len(rows))[model]
        + rng.normal(0, 0.1, len(rows))
    )
    phase = np.where(sentence % 2 == rows["split"] % 2, "test", "train")
    return rows.assign(advantage=advantage, group="g", phase=phase, space=rows["seed"] % 3)

"""This module computes every number that the explorer shows, so that the page only looks it up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from situspace.experiment.interpreter import Interpreter
from situspace.experiment.splits import held_out
from situspace.experiment.word_measures import entropy, surprisal
from situspace.report.explorer.prefix_tree import PrefixTree
from situspace.report.results import Results
from situspace.space.vectors import Space
from situspace.study.definition import StudyDefinition
from situspace.training.trial import Trial
from situspace.world.formulas import split_atom

MOST_PREFIXES = 40_000
MOST_BELIEFS = 6_000_000  # Each takes about a byte of the page.
_MOST_WRONG = 12


@dataclass(frozen=True)
class ShownModel:
    trial: Trial
    interpreter: Interpreter
    space: Space


def explorer_content(
    study: StudyDefinition, corpus: pd.DataFrame, atoms: Sequence[str], models: list[ShownModel]
) -> tuple[dict[str, Any], np.ndarray]:
    """Return the page's data, and its beliefs in per cent, as layers × prefixes × atoms.

    There is a layer for each model, and then one with the correct values in each of their spaces.
    """
    spaces = {model.trial.space_index: model.space for model in models}
    sentences = corpus[corpus["consistent"]]
    most = min(MOST_PREFIXES, MOST_BELIEFS // (len(atoms) * (len(models) + len(spaces))))
    items = [item.sentence for item in study.items]
    tree = PrefixTree(sentences, items, most)
    correct = {
        i: _beliefs(tree.correct_vectors(space), space, atoms) for i, space in spaces.items()
    }
    layers, networks = [], []
    for model in models:
        trial, units = model.trial, model.space.units
        outputs = model.interpreter.interpret(tree.texts[1:].tolist())[:, :units]
        states = np.vstack([np.ones(units), outputs])
        layers.append(_beliefs(states, model.space, atoms))
        errors = np.abs(layers[-1] - correct[trial.space_index]).sum(axis=1)
        networks.append(
            {
                "name": str(trial),
                "label": _label(study, trial, models),
                "correctLayer": len(models) + list(spaces).index(trial.space_index),
                "lastWordOnly": trial.regime.targets_at == "last_word",
                "surprisal": _rounded(surprisal(states[tree.parents], states)),
                "entropy": _rounded(entropy(states)),
                **_untrained(study, trial, corpus, tree, errors),
            }
        )
    first = models[0].trial
    content = {
        "parents": tree.parents.tolist(),
        "words": [text.rpartition(" ")[2] for text in tree.texts],
        "sentences": tree.nodes(tree.sentences).tolist(),
        "languageSize": len(sentences),
        "atoms": [{"name": atom, "predicate": split_atom(atom)[0]} for atom in atoms],
        "networks": networks,
        "example": _example(tree, items, layers[0], correct[first.space_index]),
    }
    return content, np.rint(100 * np.array([*layers, *correct.values()])).astype(np.uint8)


def _beliefs(states: np.ndarray, space: Space, atoms: Sequence[str]) -> np.ndarray:
    """Return P(atom | state) as states × atoms."""
    vectors = np.transpose([space.vector(atom) for atom in atoms])
    return states @ vectors / np.maximum(states.sum(axis=1, keepdims=True), 1e-300)


def _rounded(values: np.ndarray) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.round(2).tolist()]


def _label(study: StudyDefinition, trial: Trial, models: list[ShownModel]) -> str:
    """Return the network's label, with whatever else tells the shown models apart."""
    key, keys = trial.key, [model.trial.key for model in models]
    details = {"objective": Results(study, []).phrase(key.objective)}
    details |= {"split": f"split {key.split}", "seed": f"seed {key.seed}"}
    varying = (text for name, text in details.items() if len({getattr(k, name) for k in keys}) > 1)
    return ", ".join([study.settings.label(key.architecture), *varying])


def _untrained(
    study: StudyDefinition, trial: Trial, corpus: pd.DataFrame, tree: PrefixTree, errors: np.ndarray
) -> dict[str, Any]:
    """Return the sentences that the model was not trained on, and the worst held-out ones."""
    rows = tree.sentences.assign(node=tree.nodes(tree.sentences))
    rows = rows.drop(trial.trained_on(corpus).index, errors="ignore")
    groups = held_out(rows, trial.key.split)
    labels = {name: group.get("label") or name for name, group in study.groups.items()}
    tested = rows.assign(error=errors[rows["node"]])[groups.notna()]
    worst = tested.sort_values("error", ascending=False, kind="stable").drop_duplicates("formula")
    return {
        "untrained": dict(zip(rows["node"].tolist(), groups.map(labels).fillna(""), strict=True)),
        "mostWrong": worst["node"].head(_MOST_WRONG).tolist(),
    }


def _example(tree: PrefixTree, items: list[str], beliefs: np.ndarray, correct: np.ndarray) -> int:
    """Return the first item, or else a short sentence whose last word rightly changes much."""
    for item in (item for item in items if item in tree.texts):
        return int(tree.texts.get_loc(item))
    lengths = tree.sentences["sentence"].str.count(" ")
    nodes = tree.nodes(tree.sentences[lengths <= lengths.quantile(0.02)])
    parents, errors = tree.parents[nodes], np.abs(beliefs - correct).sum(axis=1)
    change = np.abs(correct[nodes] - correct[parents]).sum(axis=1)
    return int(nodes[(change - 2 * errors[nodes] - errors[parents]).argmax()])

"""This module computes every number that the explorer shows, so that the page only looks it up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from situspace.experiment.counterexamples import counterexamples
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.examples import frequencies
from situspace.experiment.interpreter import Interpreter, Reader
from situspace.experiment.measures import headline_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.situations import SAMPLE_SIZE, Situations
from situspace.experiment.splits import held_out
from situspace.experiment.word_measures import entropy, surprisal
from situspace.language.generation import generate
from situspace.language.grammar import read_feature_grammar
from situspace.report.explorer.prefix_tree import PrefixTree
from situspace.report.explorer.world_truth import FEWEST_SAMPLES, NO_NUMBER, world_truth
from situspace.report.results import Results
from situspace.space.design import Distribution
from situspace.space.vectors import Space
from situspace.study.definition import StudyDefinition
from situspace.training.trial import Trial
from situspace.world.model import World

MOST_PREFIXES = 40_000
MOST_BELIEFS = 8_000_000  # Each takes up to a byte of the page.
MOST_JUDGEMENTS = 500_000_000  # sentences × situations, for each reader
_MOST_WRONG = 12


@dataclass(frozen=True)
class ShownModel:
    trial: Trial
    interpreter: Interpreter
    space: Space


def explorer_content(
    study: StudyDefinition,
    world: World,
    distribution: Distribution,
    sentences: pd.DataFrame,
    competitors: pd.DataFrame,
    models: list[ShownModel],
) -> tuple[dict[str, Any], np.ndarray]:
    """Return the page's data, and its probabilities in per cent, as layers × prefixes × atoms.

    The first layer is the world's. The others hold the models' beliefs and their training targets.
    """
    atoms, possible = world.atoms, sentences[sentences["consistent"]]
    worst = [_most_wrong(model, sentences, competitors) for model in models]
    items = [item.sentence for item in study.items]
    most = min(MOST_PREFIXES, MOST_BELIEFS // (len(atoms) * (2 * len(models) + 1)))
    tree = PrefixTree(possible, [text for scores in worst for text in scores.index], items, most)
    layers, networks = [world_truth(tree, world, distribution).astype(np.uint8).tobytes()], []

    def layer(percents: np.ndarray) -> int:
        if (values := percents.astype(np.uint8).tobytes()) not in layers:
            layers.append(values)
        return layers.index(values)

    for model, scores in zip(models, worst, strict=True):
        trial, units = model.trial, model.space.units
        outputs = model.interpreter.interpret(tree.texts[1:].tolist())[:, :units]
        states = np.vstack([np.ones(units), outputs])
        beliefs, targets = _percents(states, model.space, atoms), _targets(model, tree)
        targets = np.where(
            targets.any(axis=1)[:, None], _percents(targets, model.space, atoms), NO_NUMBER
        )
        networks.append(
            {
                "name": str(trial),
                "label": _label(study, trial),
                "beliefs": layer(beliefs),
                "targets": layer(targets),
                "lastWordOnly": trial.regime.targets_at == "last_word",
                "surprisal": _rounded(surprisal(states[tree.parents], states)),
                "entropy": _rounded(entropy(states)),
                "untrained": _untrained(study, trial, tree),
                "score": scores.name,
                "mostWrong": list(scores.items()),
            }
        )
        if trial.structure.reads_situations:
            scored = Evaluation(sentences, competitors, model.space, trial.key.split).formulas
            networks[-1] |= _in_the_world(model, tree, Situations(world, distribution), scored)
        if model is models[0]:
            example = _example(tree, items, beliefs, targets)
    grammar = read_feature_grammar(study.files.layers["grammar.fcfg"], study.files.first_edition)
    content = {
        "parents": tree.parents.tolist(),
        "words": [text.rpartition(" ")[2] for text in tree.texts],
        "sentences": tree.nodes(tree.sentences).tolist(),
        "vocabulary": list(grammar.words),
        "others": {
            "absent": sorted({*possible["sentence"]} - {*tree.texts}),
            "impossible": sorted(sentences.loc[~sentences["consistent"], "sentence"]),
            "dropped": sorted(
                {*generate(grammar, world.file.max_words)} - {*sentences["sentence"]}
            ),
        },
        "samples": None if distribution.exact else [len(distribution.weights), FEWEST_SAMPLES],
        "atoms": list(atoms),
        "networks": networks,
        "example": example,
    }
    return content, np.frombuffer(b"".join(layers), np.uint8)


def _percents(states: np.ndarray, space: Space, atoms: Sequence[str]) -> np.ndarray:
    """Return P(atom | state) in per cent, as states × atoms."""
    vectors = np.transpose([space.vector(atom) for atom in atoms])
    return np.rint(100 * (states @ vectors) / np.maximum(states.sum(axis=1)[:, None], 1e-300))


def _targets(model: ShownModel, tree: PrefixTree) -> np.ndarray:
    """Return each node's target up to a factor, which is 0 in every unit if it has none.

    An unfinished sentence has one only if the model is taught at every word. It is then the mean
    of the targets of the completions that the model is trained on.
    """
    trial, language = model.trial, tree.language
    vectors, rows = OBJECTIVES[trial.objective].targets(language, model.space)
    taught = language.index.isin(trial.trained_on(language).index)
    weights = frequencies(language).to_numpy() * taught * (trial.regime.targets_at != "last_word")
    return tree.meant(rows, weights) @ vectors[:, : model.space.units]


def _rounded(values: np.ndarray) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.round(2).tolist()]


def _label(study: StudyDefinition, trial: Trial) -> str:
    key, several = trial.key, len({model.objective for model in study.settings.models}) > 1
    objective = [Results(study, {}).phrase(key.objective)] if several else []
    name = study.settings.label(key.architecture)
    return ", ".join([name, *objective, f"split {key.split}", f"seed {key.seed}"])


def _untrained(study: StudyDefinition, trial: Trial, tree: PrefixTree) -> dict[int, str]:
    """Return the node of each sentence that the model was not trained on, with its test or ""."""
    rows = tree.sentences.drop(trial.trained_on(tree.language).index, errors="ignore")
    labels = {name: group.get("label") or name for name, group in study.groups.items()}
    tests = held_out(rows, trial.key.split).map(labels).fillna("")
    return dict(zip(tree.nodes(rows).tolist(), tests, strict=True))


def _most_wrong(model: ShownModel, sentences: pd.DataFrame, competitors: pd.DataFrame) -> pd.Series:
    """Return the lowest headline scores of held-out sentences, with one sentence for a meaning."""
    split = model.trial.key.split
    tested = sentences[held_out(sentences, split).notna()]
    if (
        tested.empty
        or not (evaluation := Evaluation(tested, competitors, model.space, split)).sentences
    ):
        return pd.Series(dtype=float)
    scores = evaluation.score(model.interpreter).merge(tested[["sentence", "formula"]])
    score = headline_of(scores)
    wrong = scores[scores["all_right"] < 1] if "all_right" in scores else scores
    wrong = wrong.dropna(subset=score)
    worst = wrong.sort_values(score, kind="stable").drop_duplicates("formula")
    return worst.set_index("sentence")[score].head(_MOST_WRONG)


def _in_the_world(
    model: ShownModel, tree: PrefixTree, situations: Situations, scored: list[str]
) -> dict[str, Any]:
    """Return a reader's counterexamples, and its most wrong sentences in all the situations.

    If not all the page's sentences can be searched, the held-out ones come first.
    """
    assert isinstance(model.interpreter, Reader)
    known, table = situations.distribution, tree.sentences.sample(frac=1, random_state=0)
    table["tested"] = held_out(table, model.trial.key.split).notna()
    most = MOST_JUDGEMENTS // (len(known.weights) if known.exact else SAMPLE_SIZE)
    table = table.sort_values("tested", ascending=False, kind="stable").head(most)
    found = counterexamples(model.interpreter, table, situations, model.space, scored)
    table["mcc"] = [one.mcc if one.misjudged else np.nan for one in found]
    tested = table[table["tested"]].dropna(subset="mcc")
    worst = tested.sort_values("mcc", kind="stable").drop_duplicates("formula").head(_MOST_WRONG)
    return {
        "score": "world_mcc",
        "mostWrong": worst[["sentence", "mcc"]].to_numpy().tolist(),
        "searched": found[0].searched,
        "counterexamples": {
            node: [one.misjudged, one.facts, one.true, round(one.output or 0, 2)]
            for node, one in zip(tree.nodes(table).tolist(), found, strict=True)
        },
    }


def _example(tree: PrefixTree, items: list[str], beliefs: np.ndarray, targets: np.ndarray) -> int:
    """Return the first item, or else a short sentence whose last word rightly changes much."""
    for item in (item for item in items if item in tree.texts):
        return int(tree.texts.get_loc(item))
    lengths = tree.sentences["sentence"].str.count(" ")
    nodes = tree.nodes(tree.sentences[lengths <= lengths.quantile(0.02)])
    before, after = (
        np.abs(beliefs[at] - targets[nodes]).sum(axis=1) for at in (tree.parents[nodes], nodes)
    )
    return int(nodes[(before - 3 * after).argmax()])

"""The baselines show what can be scored without reading a sentence, or without its word order."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import optimize, sparse, special

from situspace.experiment.evaluation import Evaluation
from situspace.experiment.examples import encode, frequencies, vocabulary_of
from situspace.experiment.interpreter import FunctionInterpreter, Interpreter
from situspace.experiment.measures import MEASURES
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.splits import scored_groups
from situspace.io.digests import digest
from situspace.networks.spec import Structure
from situspace.space.vectors import Space
from situspace.training.config import TrainingConfig
from situspace.training.data_checksum import DataChecksum
from situspace.training.fit import fit
from situspace.training.trial import ModelKey, Trial
from situspace.versions import VERSIONS
from situspace.world.formulas import from_smtlib

ITERATIONS = 200
_BLOCK = 192  # The linear baseline works on this many sentences at a time, to stay in the cache.

# These settings train the baseline with a hidden layer.
STEPS = 10_000
BATCH_SIZE = 64
MAX_EPOCHS = 1_000


def score_baselines(
    sentences: pd.DataFrame,
    competitors: pd.DataFrame,
    spaces: list[Space],
    pairs: list[tuple[int, int]],
    seed: int = 0,
    stored: Mapping[tuple[int, int], pd.DataFrame] | None = None,
) -> pd.DataFrame:
    """Score each baseline, which `interpreter` names, in each pair of a space and a split.

    Nothing is trained for a pair whose measures are `stored`.
    """
    parts = []
    for index, split in pairs:
        evaluation = Evaluation(sentences, competitors, spaces[index], split)
        if stored and (index, split) in stored:
            measured = stored[index, split].set_index("interpreter").groupby(level=0, sort=False)
            scores = {name: evaluation.complete(rows) for name, rows in measured}
        else:
            baselines = _baselines(sentences, spaces[index], index, split, seed)
            scores = {name: evaluation.score(baseline) for name, baseline in baselines.items()}
        parts += [s.assign(interpreter=n, space=index, split=split) for n, s in scores.items()]
    return pd.concat(parts)


def baseline_identities(
    sentences: pd.DataFrame,
    competitors: pd.DataFrame,
    vectors: list[pd.DataFrame],
    pairs: list[tuple[int, int]],
    seed: int,
) -> dict[tuple[int, int], str]:
    """Return a digest of all that decides the baselines' measures, for each pair."""
    versions = [
        VERSIONS["baselines"],
        VERSIONS["training"],
        VERSIONS["bag_of_words"],
        OBJECTIVES["truth"].version,
    ]
    measures = {name: measure.version for name, measure in MEASURES.items()}
    data, identities = DataChecksum(sentences), {}
    for index, split in pairs:
        trial = _hidden_layer_trial(sentences, index, split, seed)
        scored = sentences["sentence"][scored_groups(sentences, split).notna()].tolist()
        rivals = competitors[competitors["sentence"].isin(scored)][["sentence", "competitor"]]
        given = data.checksum(trial, vectors[index]), scored, rivals.to_dict("list")
        identities[index, split] = digest(trial.identity, ITERATIONS, versions, measures, given)
    return identities


def _baselines(
    sentences: pd.DataFrame, space: Space, index: int, split: int, seed: int
) -> dict[str, Interpreter]:
    trial = _hidden_layer_trial(sentences, index, split, seed)
    linear = partial(linear_bag_of_words, sentences, split, space)
    return {
        "constant_prior": FunctionInterpreter("prior", lambda s: np.ones((len(s), space.units))),
        "bag_of_words": FunctionInterpreter("linear bag of words", linear),
        "bag_of_words_hidden": fit(trial, sentences, space).checkpoint,
    }


def _hidden_layer_trial(sentences: pd.DataFrame, index: int, split: int, seed: int) -> Trial:
    """Return the trial of the bag of words with a hidden layer.

    Its settings do not depend on the study's, and no held-out score is used to choose its epoch.
    """
    seen = sentences["consistent"] & sentences[f"held_out_{split}"].isna()
    steps_in_epoch = -(-sentences.loc[seen, "repeats"].sum() // BATCH_SIZE)
    regime = TrainingConfig(
        epochs=min(max(round(STEPS / steps_in_epoch), 10), MAX_EPOCHS),
        batch_size=BATCH_SIZE,
        loss="cross_entropy",
        peak_rate=[5e-3],
        minimum_rate=1e-4,
        warmup_epochs=1,
        patience=2,
        weight_decay=1e-5,
        clip_norm=3.0,
        validation="last_epoch",
        validation_share=0,
        engine="auto",
        device="cpu",
    )
    return Trial(
        key=ModelKey("bag", "truth", split, index),
        structure=Structure(family="bag_of_words"),
        regime=regime,
        objective="truth",
        study_seed=seed,
        task="",
        space="",
        space_index=index,
        versions={},
    )


def linear_bag_of_words(
    sentences: pd.DataFrame, split: int, space: Space, evaluated: Sequence[str]
) -> np.ndarray:
    """Fit σ(counts W + b), and return its outputs for the evaluated sentences.

    The fit minimises the squared error on the networks' training set.
    """
    vocabulary = vocabulary_of(sentences["sentence"].tolist())
    seen = sentences[sentences["consistent"] & sentences[f"held_out_{split}"].isna()]
    inputs = _word_counts(seen["sentence"].tolist(), vocabulary)
    meanings, forms = pd.factorize(seen["formula"])
    targets = np.array([space.vector(from_smtlib(f)) for f in forms]).round(12).astype(np.float32)
    weights = frequencies(seen).to_numpy(np.float32)[:, None]
    blocks = []
    for first in range(0, len(seen), _BLOCK):
        rows = slice(first, first + _BLOCK)
        words = np.unique(inputs[rows].indices)  # A block uses few words of a large vocabulary.
        bags = inputs[rows][:, words].toarray()
        blocks.append((words, bags, targets[meanings[rows]], weights[rows]))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        halved = (flat / 2).reshape(-1, space.units).astype(np.float32)
        total = 0.0
        gradient = np.zeros(halved.shape)
        for words, bags, block_targets, block_weights in blocks:
            outputs = 0.5 + 0.5 * np.tanh(bags @ halved[words])  # the sigmoid, in its fastest form
            errors = outputs - block_targets
            weighted = block_weights * errors
            gradient[words] += 2 * bags.T @ (weighted * outputs * (1 - outputs))
            total += float((weighted * errors).sum(dtype=float))
        return total, gradient.ravel()

    start = np.zeros(inputs.shape[1] * space.units)
    optimum = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}
    )
    return special.expit(_word_counts(evaluated, vocabulary) @ optimum.x.reshape(-1, space.units))


def _word_counts(texts: Sequence[str], vocabulary: list[str]) -> sparse.csr_array:
    """Return word counts as sentences × words, with a last column of ones for the bias."""
    tokens, lengths = encode(texts, vocabulary)
    tokens = np.pad(tokens, ((0, 0), (0, 1)), constant_values=len(vocabulary))
    rows, places = np.nonzero(np.arange(tokens.shape[1]) <= lengths[:, None])
    ones = np.ones(len(rows), np.float32)
    shape = (len(tokens), len(vocabulary) + 1)
    return sparse.csr_array((ones, (rows, tokens[rows, places])), shape)

"""This module writes a paper's methods paragraph from what a run did, and from nothing else."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from situspace.experiment.objectives import OBJECTIVES
from situspace.networks.spec import Structure
from situspace.report.general.human_tables import methods_sentences
from situspace.report.references import REFERENCES
from situspace.report.scores import SHOWN
from situspace.report.wording import counted, listed
from situspace.study.definition import StudyDefinition
from situspace.study.settings import Settings
from situspace.training.config import TrainingConfig
from situspace.world.model import World

_RECURRENT = {
    "srn": "a simple recurrent network (Elman, 1990)",
    "elman": "a simple recurrent network (Elman, 1990)",
    "gru": "a gated recurrent network (Cho et al., 2014)",
    "mgu": "a network of minimal gated units (Zhou et al., 2016)",
    "lstm": "a long short-term memory network (Gers et al., 2000)",
}
_KEPT_EPOCH = {
    "held_out": "the epoch with the best score on the held-out test sentences",
    "training_share": "the epoch with the best score on {:g}% of the training sentences, which "
    "were set aside",
    "last_epoch": "the last epoch",
}
_SCORED = {
    "advantage": "Those that had a competitor, an atom that they ruled out, were scored by their "
    "advantage (Brasoveanu & Dotlačil, 2026): the comprehension score of a sentence's meaning, "
    "minus the mean score of its competitors.",
    "mcc": "Outputs above 0.5 counted as true. Each sentence was scored by the Matthews "
    "correlation (mcc) between these truth values and the right ones over the units, and by "
    "whether all of them were right. Sentences true in every unit or in none were left out.",
    "all_right": "Outputs above 0.5 counted as true, and a sentence was all right if its output "
    "had the right truth value in every unit. The share of such sentences stood in for the "
    "Matthews correlation, which the archived results lacked, and covered only the sentences that "
    "had a competitor, an atom that they ruled out.",
}
_TESTED = {
    "paper": "Contrasts between networks were adjusted by Tukey's method.",
    "replicates": "An effect also had to be significant in a repeated-measures ANOVA over the "
    "replicates, with the Greenhouse–Geisser correction. Networks were compared by paired t tests "
    "over the replicates, adjusted by Holm's method.",
}
_SOFTWARE = {"situspace": "situspace", "python": "Python", "torch": "PyTorch"}
_SOFTWARE |= {
    "z3-solver": "Z3",
    "nltk": "NLTK",
    "snakemake": "Snakemake",
    "transformers": "Transformers",
}


@dataclass(frozen=True)
class RunFacts:
    """These facts follow from a run's results, and not from its settings."""

    world: World
    corpus: pd.DataFrame
    units: list[int]  # of each space
    versions: Mapping[str, str]  # as run.json records them
    archived: int  # how many models were taken from an archive
    analyses: set[str]  # which of "groups", "contrasts" and "trials" R has fitted
    r_versions: Mapping[str, str]


def methods(study: StudyDefinition, facts: RunFacts) -> tuple[str, list[str]]:
    """Return the paragraph, and the references that it cites."""
    settings = study.settings
    software = [
        f"{name} {facts.versions[k]}" for k, name in _SOFTWARE.items() if k in facts.versions
    ]
    software += [f"{name} {version}" for name, version in facts.r_versions.items()]
    text = " ".join(
        [
            *_world(study, facts),
            *_space(settings, facts),
            *(_network(settings, name) for name in settings.architectures),
            *_training(settings, facts),
            *_measures(study),
            *_statistics(study, facts),
            f"The results were compiled with {listed(software)}.",
        ]
    )
    return text, sorted(full for short, full in REFERENCES.items() if re.search(short, text))


def _world(study: StudyDefinition, facts: RunFacts) -> Iterator[str]:
    settings, world, corpus = study.settings, facts.world, facts.corpus
    kinds = {"hard constraints": world.hard, "soft constraints": world.soft}
    rules = [
        name for name, has in (kinds | {"stated probabilities": world.statements}).items() if has
    ]
    yield (
        f"The world “{settings.world}” had {counted(len(world.atoms), 'atomic proposition')}"
        f"{', related by ' + listed(rules) if rules else ''}."
    )
    consistent = corpus[corpus["consistent"]]
    yield (
        f"Its grammar generated {counted(len(corpus), 'sentence')}, "
        + (
            "all of which could be true."
            if len(consistent) == len(corpus)
            else f"and the {len(consistent):,} that could be true were used."
        )
    )
    if consistent["frequency"].nunique() > 1:
        yield "Some sentences were more frequent in training than others."
    if study.each_reading and consistent["readings"].notna().any():
        yield "The target of an ambiguous sentence was the mean of its readings."


def _space(settings: Settings, facts: RunFacts) -> Iterator[str]:
    space, least, most = settings.space, min(facts.units), max(facts.units)
    size = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    start = f"Meanings were vectors of {size} units (Frank et al., 2009)"
    if settings.release:
        yield f"{start}, as released by Brasoveanu & Dotlačil (2026)."
    elif space.source:
        yield f"{start}, which were read from a file."
    else:
        source = "read from a file" if settings.sampling.source else "sampled from the world"
        yield (
            f"{start}, each of which was one situation, chosen from situations {source} so as to "
            "approximate the world's probabilities (Venhuizen et al., 2019)."
            if space.kind == "situations"
            else f"{start}, which a competitive layer learnt from situations {source}."
        )


def _architecture(network: Structure) -> str:
    width, layers = network.width, counted(network.layers, "layer")
    size = f"about {network.parameters:,} parameters" if network.parameters else f"width {width}"
    if network.outputs:
        return "trained elsewhere, and only its outputs were scored"
    if network.module:
        return f"the PyTorch module {network.module}, with {size}"
    if network.model:
        draws = "for each seed" if network.weights_seed == "each" else "once for all seeds"
        weights = "with its pretrained weights"
        weights = f"with random weights, drawn {draws}" if network.random_weights else weights
        readout = f"a readout with {width} hidden units" if network.layers else "a linear readout"
        return (
            f"{readout} on the frozen model {network.model} (revision {network.revision}) {weights}"
            f" (layer: {network.layer}; pooling: {network.pooling}; preprocessing: "
            f"{network.preprocessing})"
        )
    if network.retrieves:
        words = "word vectors from a file" if network.word_vector_file else "binary COALS vectors"
        return (
            f"a retrieval–integration network (Brouwer et al., 2021) with {network.retrieval_width}"
            f" retrieval units, {width} integration units, {words}"
            f"{', logistic outputs' * network.logistic_output} and initial weights within "
            f"±{network.initial_range:g}"
            + ("" if network.context_gradient else ", which passed no gradient through its context")
        )
    if network.attends:
        kind = "dual-attention " if network.family == "dual" else ""
        return (
            f"a {'causal ' if network.causal else ''}{kind}transformer with {network.positions} "
            f"positions, {layers}, {counted(network.heads, 'head')} and {size}"
        )
    if network.family == "bag_of_words":
        return f"a bag of words with one hidden layer and {size}"
    return f"{_RECURRENT[network.family]} with {layers} and {size}"


def _network(settings: Settings, name: str) -> str:
    return f"The network “{settings.label(name)}” was {_architecture(settings.structure_of(name))}."


def _regime(regime: TrainingConfig, stages: int) -> str:
    """Say how a network was trained, apart from its learning rate."""
    loss = "cross-entropy" if regime.loss == "cross_entropy" else "mean squared error"
    where = "every word" if regime.targets_at == "every_word" else "the last word"
    radius = regime.zero_error_radius
    batches = "full batches" if regime.batch_size == "all" else f"batches of {regime.batch_size}"
    return (
        f"for {counted(regime.epochs, 'epoch')}"
        + (" in each of two stages (integration, then retrieval)" if stages == 2 else "")
        + f" on {100 * regime.fraction:g}% of the training sentences" * (regime.fraction < 1)
        + f", in {batches}, on the {loss} at {where}"
        + (f" with a zero-error radius of {radius:g}" if radius else "")
        + f", keeping {_KEPT_EPOCH[regime.validation].format(100 * regime.validation_share)}"
    )


def _training(settings: Settings, facts: RunFacts) -> Iterator[str]:
    if settings.uses_released_models:
        yield "The trained networks were those that Brasoveanu & Dotlačil (2026) released."
    elif settings.trained_architectures:
        yield from _regimes(settings)
    taught = [OBJECTIVES[settings.objective_of(name)].label for name in settings.conditions]
    if settings.conditions != ["truth"]:
        yield f"There were separate models for each kind of target: {listed(taught)}."
    spaces = len(settings.used_spaces)
    yield (
        f"Each network had {counted(settings.seeds, 'seed')}"
        + (f", in {spaces} different spaces" if spaces > 1 else ", in one space")
        + f", which made {counted(len(settings.models), 'model')} in all."
    )
    if facts.archived:
        yield f"The results of {facts.archived:,} of them were taken from an archive."


def _regimes(settings: Settings) -> Iterator[str]:
    alike: dict[str, list[str]] = {}
    rates: dict[str, list[str]] = {}
    for name in settings.trained_architectures:
        regime, label = settings.training_config(name), f"“{settings.label(name)}”"
        alike.setdefault(_regime(regime, settings.networks[name].stages), []).append(label)
        tried = listed(f"{rate:g}" for rate in regime.peak_rate)
        rates.setdefault(f"the best of {tried}" if regime.peak_rate[1:] else tried, []).append(
            label
        )
    for text, labels in alike.items():
        yield f"{listed(labels)} {'were' if labels[1:] else 'was'} trained {text}."
    peaks = (
        f"{rate} for {listed(names)}" if len(rates) > 1 else rate for rate, names in rates.items()
    )
    yield (
        "The optimiser was AdamW with gradient clipping, and with a learning-rate schedule after "
        f"Brasoveanu & Dotlačil (2026), whose peak was {'; '.join(peaks)}."
    )
    chosen = (settings.training_config(name).validation for name in settings.trained_architectures)
    if "held_out" in chosen and 0 in settings.splits:
        yield "Models for which nothing was held out had no test sentences to choose an epoch by."


def _measures(study: StudyDefinition) -> Iterator[str]:
    settings = study.settings
    if settings.tested_splits:
        groups = listed(group.get("label") or name for name, group in study.groups.items())
        splits = counted(len(settings.tested_splits), "split")
        splits = "a random split for each seed" if settings.draws else splits
        yield f"Sentences were held out for the tests {groups}, in {splits}."
        yield _SCORED[study.headline]
        if study.headline != "advantage":
            yield (
                "The advantage (Brasoveanu & Dotlačil, 2026) was also computed for the sentences "
                "that had a competitor."
            )
    else:
        mcc = "the Matthews correlation between the output above 0.5 and the truth, and by "
        yield (
            "No sentence was held out, and learning was measured by "
            f"{mcc * (study.headline == 'mcc')}the comprehension score."
        )
    if study.items:
        yield (
            f"The models read {counted(len(study.items), 'experimental sentence')} word by word. "
            "Online surprisal was the negative natural logarithm of the probability of the output "
            "after a word, given the output before it (Venhuizen et al., 2019)."
        )
        if any(settings.networks[name].retrieves for name in settings.architectures):
            yield (
                "The N400 and the P600 were 1 minus the cosine between successive states of the "
                "retrieval layer and of the integration layer, respectively."
            )


def _statistics(study: StudyDefinition, facts: RunFacts) -> Iterator[str]:
    settings = study.settings
    if settings.seeds > 1:
        shared = 1 < settings.spaces < settings.seeds
        yield f"Means are given with 95% t intervals over {'spaces' if shared else 'seeds'}."
    if "groups" in facts.analyses:
        yield (
            f"Where the data allowed it, each test's {SHOWN[study.headline][0].name} was analysed "
            "with linear mixed-effects models in lme4 (Bates et al., 2015), with Satterthwaite's "
            "degrees of freedom."
        )
        yield _TESTED[settings.statistics.method]
        if settings.statistics.selection:
            yield "Unless a formula was given, a model's effects were selected backwards."
    if "contrasts" in facts.analyses:
        yield (
            "Pairs of conditions were compared at the critical word in mixed-effects models with "
            "random effects for models and, where a condition had several, for items. Balanced "
            "designs were solved from their mean squares, and p-values were adjusted by Holm's "
            "method within each measure."
        )
    if settings.human:
        yield from methods_sentences(settings.human, "trials" in facts.analyses)

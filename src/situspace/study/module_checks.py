"""This tries a study's own modules on the study's own sentences."""

from collections.abc import Iterator

import numpy as np
import torch

from situspace.errors import SituspaceError
from situspace.experiment.examples import encode, vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.language.corpus import build_corpus
from situspace.language.draws import with_draws
from situspace.networks.build import require_size
from situspace.networks.custom import load_class
from situspace.networks.module_check import check_module, state_names
from situspace.networks.spec import change_measure
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.training.checkpoint import plain_torch
from situspace.world.solver import Solver

_SENTENCES = 6


def module_faults(
    study: StudyDefinition, architectures: list[str], measures: list[str]
) -> Iterator[tuple[str, str]]:
    """Yield each faulty network with the cause, and add those of its named states to `measures`."""
    settings, identities = study.settings, Identities(study)
    corpus = build_corpus(identities.language, identities.design, Solver(identities.world))
    if settings.draws:
        corpus = with_draws(corpus, identities.language, identities.design.drawn, settings.draws)
    vocabulary, sentences = vocabulary_of(corpus["sentence"]), corpus[corpus["consistent"]]
    tokens, lengths = encode(sentences["sentence"].tolist(), vocabulary)
    rows = np.argsort(lengths)[np.linspace(0, len(lengths) - 1, _SENTENCES).astype(int)]
    batch = torch.from_numpy(tokens[rows]).long(), torch.from_numpy(lengths[rows]).long()
    for name in architectures:
        try:
            load_class(settings.networks[name].module or "")
            trials = [identities.trial(m) for m in settings.models if m.architecture == name]
            lone = any(
                (rows - 1) % t.regime.batch(rows) == 0
                for t in trials
                for rows in [len(t.partition(sentences).training)]
            )
            units = settings.space.least_units
            with plain_torch():
                structure = require_size(trials[0].structure, vocabulary, units)
                for entities in {OBJECTIVES[trial.objective].entities for trial in trials}:
                    check_module(structure, vocabulary, units * (1 + entities), *batch, lone)
                states = state_names(structure, vocabulary, units, *batch) if settings.items else []
            measures += filter(None, (change_measure(structure, state) for state in states))
        except SituspaceError as error:
            yield name, str(error)

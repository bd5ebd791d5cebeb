"""This module runs a study in memory, with the workflow's steps but without Snakemake."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from situspace.analysis.outside_scores import Scorer
from situspace.api.benchmark import described, sentence_sets
from situspace.api.left_out import left_out_of
from situspace.api.materials import Materials
from situspace.api.model import TrainedModel
from situspace.errors import SituspaceError, suggestion
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.outputs import outputs_of
from situspace.experiment.tasks import Task, part_name
from situspace.space.vectors import Space
from situspace.study.choices import chosen_pairs
from situspace.study.config import load_study
from situspace.study.definition import StudyDefinition
from situspace.study.identities import Identities
from situspace.training.embedding import embed_corpus
from situspace.training.fit import fit
from situspace.training.trial import ModelKey, Trial

log = logging.getLogger(__name__)


class Study:
    """A `Study` trains and scores networks in memory, without writing a run folder.

    `open_study` makes it. The corpus, the samples and the vectors are each computed when they are
    first needed.

    Example:
        The other examples use this study. It is so small that it trains in a moment, but its
        networks learn next to nothing.

        >>> settings = {
        ...     "world": "template",
        ...     "architectures": ["gru"],
        ...     "entities": [False],
        ...     "splits": [1],
        ...     "seeds": 2,
        ...     "sampling": {"chains": 2, "steps": 4000, "burn_in": 500},
        ...     "space": {"units": 40},
        ...     "training": {"epochs": 3, "batch_size": 16},
        ... }
        >>> study = situspace.open_study(**settings)
        >>> len(study.trials)
        2
    """

    def __init__(self, study: StudyDefinition) -> None:
        self._study = study
        self._settings = study.settings
        self._materials = Materials(study)
        self._identities = self._materials.identities
        self._embeddings: dict[str, pd.DataFrame] = {}

    @property
    def trials(self) -> list[Trial]:
        """Return a trial for each model that the study can train.

        Returns:
            A `Trial` for each combination of a network, an objective, a split and a seed.
            `str(trial)` is the name of its model.

        Example:
            >>> [str(trial) for trial in study.trials]
            ['gru_truth_split1_seed0', 'gru_truth_split1_seed1']
        """
        return list(self._identities.trials.values())

    def sentences(self) -> pd.DataFrame:
        """Return every sentence of the language, with its meaning and its part in the study.

        Returns:
            The table that the workflow writes to sentences.parquet. It has each `sentence`, its
            logical `formula` in SMT-LIB, and whether it is `consistent`, that is, can be true.
            `held_out_1` names the group for which split 1 holds the sentence out, and likewise for
            other splits. `group` names the test group in which the sentence is scored, if any.
            With `splits: drawn`, each split has its own such column, such as `group_1`.

        Example:
            >>> study.sentences()[["sentence", "consistent"]].head(2)
                              sentence  consistent
            0                ann cooks        True
            1  ann cooks in the garden       False
        """
        return self._materials.evaluated[0].copy()

    def vectors(self, space: int = 0) -> pd.DataFrame:
        """Return the vectors of the atoms and the entities in one of the study's spaces.

        Args:
            space: The number of the space, counted from 0.

        Returns:
            The table that the workflow writes to space.parquet. It has a row for each unit of the
            space, and a column for each atom and each entity.

        Raises:
            SituspaceError: No model of the study has such a space.

        Example:
            This space has 40 units, and the world has 24 atoms and 11 entities.

            >>> study.vectors().shape
            (40, 35)
        """
        space = chosen_pairs(self._settings, space=space)[0][1]
        return self._materials.vectors(space).copy()

    def _task(self, split: int | None, space: int | None) -> Task:
        return self._materials.task(*chosen_pairs(self._settings, split, space)[0])

    def targets(self, space: int = 0) -> pd.DataFrame:
        """Return the vector that a model should output for each consistent sentence.

        Args:
            space: The number of the space, counted from 0.

        Returns:
            A table that is indexed by sentence, with a column for each unit of the space. It has
            the held-out sentences too, so train a model on what `benchmark` returns.

        Raises:
            SituspaceError: No model of the study has such a space.

        Example:
            >>> study.targets().shape
            (470, 40)
        """
        sentences = self._materials.corpus[self._materials.corpus["consistent"]]
        targets, rows = OBJECTIVES["truth"].targets(sentences, Space(self.vectors(space)))
        return pd.DataFrame(targets[rows], pd.Index(sentences["sentence"]))

    def benchmark(
        self, split: int | None = None, space: int | None = None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the sentences on which to train and to test a model of your own.

        Args:
            split: The number of one of the study's splits. The default is the first.
            space: The number of a space, from 0. The default is the first that the split has.

        Returns:
            The training sentences and the test sentences, as an export's train.jsonl and test.jsonl
            hold them. Each `sentence` has its `target`, and the `task` that `score` asks for.

        Raises:
            SituspaceError: No model of the study has that split and space.

        Example:
            >>> train, test = study.benchmark(split=1)
            >>> len(train), len(test), len(test["target"][0])
            (431, 39, 40)
        """
        task = self._task(split, space)
        sets = sentence_sets(described(self._materials), task)
        return sets["train"], sets["test"]

    def score(
        self, outputs: pd.DataFrame, split: int | None = None, space: int | None = None
    ) -> pd.DataFrame:
        """Score the outputs of a model that was trained elsewhere.

        Args:
            outputs: The test sentences of `benchmark`, and all or none of its training sentences,
                with the columns `sentence`, `task` and `output`. An output is a list of numbers
                from 0 to 1, one for each unit. A table like that of `targets` will also do, and
                then nothing can check that it was made for `split` and `space`. A parser gives a
                logical `form` in place of the `output`.
            split: The split that the model was trained on. By default it is the one that the
                outputs' `task` names, or else the first.
            space: The space whose targets it was taught, with the same default.

        Returns:
            The table that `TrainedModel.scores` returns, with "outputs" as the architecture. If
            some held-out sentences get no score, a note says how many, and why. Forms also get
            the world's scores, `equivalent`, and the `fault` of one that cannot be used.

        Raises:
            SituspaceError: The outputs were not made for a split and a space of this study, or a
                sentence is missing, repeated or unknown, or a row has the wrong width or a value
                outside [0, 1].

        Example:
            >>> train, test = study.benchmark()
            >>> scores = study.score(test.assign(output=test["target"]))
            >>> scores[["mcc", "all_right"]].mean().tolist()
            [1.0, 1.0]
            >>> scores = study.score(test.assign(form="does(ann,singing)"))
            >>> scores.query("equivalent == 1")["sentence"].tolist()
            ['ann is singing', 'ann sings']
        """
        pairs = {part_name(*pair): pair for pair in chosen_pairs(self._settings, split, space)}
        if not isinstance(outputs, pd.DataFrame):
            raise SituspaceError("outputs: should be a data frame, with a row for each sentence")
        given = outputs_of(outputs, "outputs")
        task = self._task(*pairs.get(given.part, (split, space)))
        given = replace(given, tasks=given.tasks or [task.id] * len(given.rows))
        scores = Scorer().score(given, task)
        if len(task.evaluation.left_out()):
            log.warning("%s", left_out_of([task]))
        seed = task.split - 1 if self._settings.draws else task.space
        key = ModelKey("outputs", "truth", task.split, seed)
        return key.labelled(scores, entities=False).assign(space=task.space)

    def _embedded(self, trial: Trial) -> pd.DataFrame | None:
        """Return a pretrained network's embeddings of the corpus, which are made only once."""
        if not trial.structure.model:
            return None
        if (identity := self._identities.embeddings(trial)) not in self._embeddings:
            with tqdm(desc=f"Embedding with {trial.structure.model}", disable=None) as bar:

                def report(done: int, texts: int) -> None:
                    bar.total = texts
                    bar.update(done - bar.n)

                self._embeddings[identity] = embed_corpus(trial, self._materials.corpus, report)
        return self._embeddings[identity]

    def train(self, trial: Trial | str) -> TrainedModel:
        """Train one of the study's models.

        The weights are the same, bit for bit, as those that the workflow gives on this machine.

        Args:
            trial: One of `trials`, or its name.

        Returns:
            The `TrainedModel`.

        Raises:
            SituspaceError: The study has no such model, the trial belongs to other settings, or the
                network's own module has changed since the study was opened.

        Example:
            >>> second = study.train(study.trials[1])
            >>> str(second.trial), len(second.history)
            ('gru_truth_split1_seed1', 3)
        """
        known = self._identities.trials
        if str(trial) not in known:
            raise SituspaceError(f"the study has no model '{trial}'{suggestion(str(trial), known)}")
        if known[str(trial)].structure.outputs:
            raise SituspaceError(f"{trial} was trained elsewhere; `score` takes its outputs")
        # A user's module may have been edited since the study was opened.
        current = Identities(self._study).trial(known[str(trial)].key)
        if current != known[str(trial)] or (isinstance(trial, Trial) and trial != current):
            raise SituspaceError(f"{trial} is of other settings or files; open the study again")
        space = Space(self.vectors(current.space_index))
        corpus, situations = self._materials.corpus, self._materials.situations(current)
        fitted = fit(current, corpus, space, None, self._embedded(current), situations=situations)
        return TrainedModel(current, fitted, self._materials)


def open_study(*files: str | Path, **settings: Any) -> Study:
    """Open a study, so that you can train its networks in memory.

    It is the study that `snakemake --configfile FILES --config SETTINGS` would run. Any setting
    that is not given comes from workflow_config.yaml.

    Args:
        *files: The paths of YAML files of settings. A later file overrides an earlier one.
        **settings: Settings that override the files, such as `seeds=2` or
            `training={"epochs": 20}`.

    Returns:
        The `Study`. Nothing has been trained yet.

    Raises:
        SituspaceError: A setting or one of the world's files has a mistake, or the world's hard
            constraints contradict each other.

    Example:
        This study has one network, two objectives, one split and two seeds.

        >>> file = "data/studies/template.yaml"
        >>> len(situspace.open_study(file, architectures="gru", splits=1).trials)
        4
    """
    study = load_study([Path(file) for file in files], settings)
    for note in study.notes:
        log.warning("Warning: %s", note)
    return Study(study)

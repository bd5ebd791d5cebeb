"""This module reads the stored results of a study that the workflow has run."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from situspace.api.cache import cached_table
from situspace.api.mesh import repeated_by_frequency, write_mesh_set
from situspace.api.microworld import Microworld
from situspace.errors import SituspaceError, suggestion
from situspace.experiment import splits
from situspace.experiment.counterexamples import Counterexample
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.examples import vocabulary_of
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.situations import Situations
from situspace.io.exports import exporting
from situspace.io.files import write_text
from situspace.space.design import Distribution, read_distribution
from situspace.space.matrices import write_matrix
from situspace.space.vectors import Space
from situspace.store.artifacts import ArtifactStore
from situspace.study.choices import chosen_pairs
from situspace.study.identities import Identities
from situspace.study.stages import samples_of
from situspace.study.stored_run import StoredRun, last_run
from situspace.training.data_checksum import DataChecksum
from situspace.training.trial import ModelKey

if TYPE_CHECKING:
    from torch import Tensor, nn

    from situspace.api.trace import Tracer
    from situspace.training.checkpoint import Checkpoint


class Run:
    """A `Run` gives access to the scores, spaces and trained networks that a study has stored.

    `open_run` makes it. It reads only results that match the settings with which the study was
    last started. The methods that look inside a network take the name of one of `models`, and then
    the arguments of the same method of `TrainedModel`.

    Example:
        The other examples use a study called `tiny`, which has been run in the current folder. It
        trains the networks gru (of width 32) and rope on split 1 of the world `template`, with and
        without entities, and with two seeds. Its space has 60 units.

        >>> run = situspace.open_run("tiny")
        >>> len(run.models)
        8
        >>> run.trace(run.models[0], "ann cooks")["word"].tolist()
        ['', 'ann', 'cooks']
    """

    def __init__(self, stored: StoredRun) -> None:
        self._stored = stored
        self._study = stored.study
        self._paths = stored.paths

    @property
    def models(self) -> list[str]:
        """Return the names of the models that have been trained with the study's last settings.

        Returns:
            The name of each model that has a checkpoint. A name consists of the network, the
            objective, the split and the seed.

        Example:
            >>> run.models[:2]
            ['gru_truth_split1_seed0', 'gru_truth_split1_seed1']
        """
        models = map(str, self._study.settings.models)
        return [name for name in models if self._checkpoint_file(name)]

    def _checkpoint_file(self, model: str) -> Path | None:
        """Find a model's weights. The store has those that have no readable copy, or none yet."""
        files = history, checkpoint = self._paths.trained(model)
        if self._stored.is_current(history):
            return checkpoint
        if not (identity := self._stored.identities.get(history)):
            return None
        stamp = ArtifactStore(self._paths.store).find(identity, files)
        kept = self._paths.store / identity / checkpoint.name
        return kept if stamp and self._has_its_data(model, stamp.get("material")) else None

    def _has_its_data(self, model: str, checksum: str | None) -> bool:
        """Tell whether the run's sentences and vectors are those that the model was trained on."""
        trial = self._identities.trial(ModelKey.parse(model))
        paths = self._paths.table("corpus"), self._paths.space(trial.space_index)
        if not all(map(self._stored.is_current, paths)):
            return False
        corpus, vectors = map(self._stored.read, paths)
        return checksum == DataChecksum(corpus).checksum(trial, vectors)

    @cached_property
    def _identities(self) -> Identities:
        return Identities(self._study)

    @cached_property
    def world(self) -> Microworld:
        """Return the world as it was when the study was run.

        Returns:
            A `Microworld` that uses the vectors of the run's first space.

        Raises:
            SituspaceError: The workflow has not yet made the space.

        Example:
            >>> run.world.vector("ann cooks").shape
            (60,)
        """
        vectors, study = self._stored.read(self._paths.space(0)), self._study

        def samples() -> pd.DataFrame:
            identity = self._identities.samples
            return cached_table("samples", study.files, identity, lambda: samples_of(study).samples)

        return Microworld(study.files, lambda: vectors, samples, study.each_reading)

    def scores(self) -> pd.DataFrame:
        """Return every model's scores on every sentence that the study evaluates.

        Returns:
            A table with a row for each model and `sentence`. Its main columns are these:

            - `architecture`, `objective`, `split` and `seed` identify the model.
            - `group` is the sentence's test group. `phase` is "test" if it was held out, "train"
              if it was trained on, "validation" if it was set aside to choose an epoch or a rate,
              and "unused" if the setting `fraction` left it out of training.
            - `mcc` is the headline in a binary space: the Matthews correlation between the output
              above ½ and the truth. `all_right` is 1 if every truth value is right. Scores that an
              earlier release stored have no `mcc`.
            - `described` is the comprehension score of the sentence's meaning, given the network's
              output. `competing` is the mean of that score over the sentence's competitors.
            - `advantage` is `described` minus `competing`, and runs from −2 to 2. It is the
              headline in a fuzzy space, and is NaN for a sentence that has no competitor.
            - `ceiling` is the advantage of a perfect interpreter, which outputs the sentence's
              vector exactly. `shortfall` is `ceiling` minus `advantage`.
            - A network that reads situations also has `world_mcc`, `world_all_right` and the other
              columns of docs/readers.md.

        Raises:
            SituspaceError: The workflow has not yet scored the models.

        Example:
            >>> held_out = run.scores().query("phase == 'test'")
            >>> held_out.groupby("group")["sentence"].nunique().to_dict()
            {'pairing': 26, 'synonym': 13}
        """
        return self._stored.read(self._paths.table("scores"))

    def measures(self) -> pd.DataFrame:
        """Return every model's surprisal and entropy at each word of the experimental items.

        Returns:
            A table with a row for each model, item and `word`, in which `critical` marks the
            critical words. `online_surprisal`, `online_entropy`, `online_entropy_reduction` and
            `hidden_change` come from the network. The columns that begin with `syntactic_` and
            `semantic_` come from the training sentences, and `exact_surprisal` also from the
            world's own probabilities. Each probe has a column of inference scores. A
            retrieval–integration network adds `n400` and `p600`. docs/word_by_word.md defines the
            measures.

        Raises:
            SituspaceError: The study has no `items`, or the workflow has not yet measured them.

        Example:
            The study `tiny` has no items. `TrainedModel.measures` shows a study that has some.

            >>> run.measures()
            Traceback (most recent call last):
            situspace.errors.SituspaceError: ...: the study has no `items` to measure
        """
        if not self._study.items:
            raise SituspaceError(f"{self._paths.config}: the study has no `items` to measure")
        return self._stored.read(self._paths.table("measures"))

    def fidelity(self) -> pd.DataFrame:
        """Return a table of how faithfully each of the study's spaces represents the world.

        Returns:
            A table with a row for each `space`. `lost_sentences` counts the sentences that can be
            true but have no weight in any unit. Of the entailments from an evaluated sentence to
            an atom or its negation, `false_entailments` counts those that only the space has, and
            `missed_entailments` those that only the world has. `atom_r` and `pair_r` correlate the
            space's probabilities of atoms, and of pairs of atoms, with the world's. `binary` says
            whether every value in the space is 0 or 1.

        Raises:
            SituspaceError: The workflow has not yet made this table.

        Example:
            >>> run.fidelity()[["space", "binary"]]
               space  binary
            0      0   False
        """
        return self._stored.read(self._paths.table("fidelity"))

    def _checkpoint(self, model: str) -> "Checkpoint":
        from situspace.training.checkpoint import load_checkpoint  # needs torch

        known = model in map(str, self._study.settings.models)
        if not (checkpoint := self._checkpoint_file(model) if known else None):
            models = self.models
            hint = suggestion(model, models) or "; it has no checkpoints of the settings in force"
            raise SituspaceError(f"{self._paths.run}: no trained model '{model}'{hint}")
        key = ModelKey.parse(model)
        network = self._study.settings.networks[key.architecture]
        module = network.module
        identity = self._stored.identities.get(self._paths.trained(model)[0])
        if module and identity and identity != Identities(self._study).trial(key).identity:
            raise SituspaceError(
                f"{module}: changed since {model} was trained; run the study again"
            )
        return load_checkpoint(checkpoint, [module]).found_at(network.model)

    def _tracer(self, model: str) -> "Tracer":
        from situspace.api.trace import Tracer  # needs torch

        checkpoint, space = self._checkpoint(model), self._space_of(model)

        def scoring() -> tuple[Situations, Evaluation]:
            known, sentences, competitors = self._world_tables()
            evaluation = Evaluation(sentences, competitors, space, ModelKey.parse(model).split)
            return Situations(self._identities.world, known), evaluation

        return Tracer(checkpoint, space, self._identities.language, scoring)

    def _world_tables(self) -> tuple[Distribution, pd.DataFrame, pd.DataFrame]:
        """Return the world's situations, its sentences and their competitors."""
        files = [*map(self._paths.table, ("situations", "samples", "sentences", "competitors"))]
        _, _, sentences, competitors = map(self._stored.read, files)  # each must be current
        return read_distribution(self._identities.world, files[0], files[1]), sentences, competitors

    def _space_of(self, model: str) -> Space:
        index = self._study.settings.space_of(ModelKey.parse(model))
        return Space(self._stored.read(self._paths.space(index)))

    def trace(self, model: str, sentence: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """Return `TrainedModel.trace` for one of `models`."""
        return self._tracer(model).trace(sentence, probes)

    def path(self, model: str, sentence: str, probes: Sequence[str] = ()) -> pd.DataFrame:
        """Return `TrainedModel.path` for one of `models`."""
        return self._tracer(model).path(sentence, probes)

    def hidden_states(
        self, model: str, sentences: Sequence[str], layer: int | str = -1
    ) -> np.ndarray:
        """Return `TrainedModel.hidden_states` for one of `models`."""
        return self._tracer(model).hidden_states(sentences, layer)

    def module(self, model: str) -> "nn.Module":
        """Return `TrainedModel.module` for one of `models`."""
        return self._tracer(model).module()

    def encode(self, model: str, sentences: Sequence[str]) -> "tuple[Tensor, Tensor]":
        """Return `TrainedModel.encode` for one of `models`."""
        return self._tracer(model).encode(sentences)

    def patch(self, model: str, base: str, source: str) -> pd.DataFrame:
        """Return `TrainedModel.patch` for one of `models`."""
        return self._tracer(model).patch(base, source)

    def counterexample(self, model: str, sentence: str) -> Counterexample:
        """Return `TrainedModel.counterexample` for one of `models`."""
        return self._tracer(model).counterexample(sentence)

    def explore(self, file: str | Path, models: Sequence[str] = ()) -> Path:
        """Write the explorer: one offline page that shows what networks believe after each word.

        Args:
            file: The path of the HTML file.
            models: Names from `models`. By default, up to four networks have one model each.

        Returns:
            The path of the file.

        Raises:
            SituspaceError: The run has no such model, or none that can be shown by default.

        Example:
            >>> import pathlib, tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     run.explore(pathlib.Path(folder, "explore.html"), run.models[:1]).exists()
            True
        """
        from situspace.report.explorer.content import ShownModel, explorer_content
        from situspace.report.explorer.page import NO_MODELS, render_explorer, usual_models

        identities = self._identities
        trials = (identities.trial(ModelKey.parse(name)) for name in self.models)
        names = [models] if isinstance(models, str) else models or map(str, usual_models(trials))
        checkpoints = {name: self._checkpoint(name) for name in names}
        if not checkpoints:
            raise SituspaceError(f"{self._paths.run}: there is no explorer, because {NO_MODELS}")
        shown = [
            ShownModel(identities.trial(ModelKey.parse(name)), checkpoint, self._space_of(name))
            for name, checkpoint in checkpoints.items()
        ]
        content = explorer_content(self._study, identities.world, *self._world_tables(), shown)
        write_text(Path(file), render_explorer(self._study.settings, *content))
        return Path(file)

    def export(
        self,
        folder: str | Path,
        split: int | None = None,
        entities: bool = False,
        space: int | None = None,
    ) -> list[Path]:
        """Write the study's samples, vectors and sentences as text files for dfs-tools and Mesh.

        Args:
            folder: The folder to write to. It is created if it does not exist. Only the files of an
                earlier export are replaced, and only if nobody has changed them.
            split: The split whose training and held-out sentences become two Mesh sets. Split 0
                holds nothing out, and gives only a training set. The default is the study's first
                split that holds sentences out.
            entities: Whether to include the entity vectors in the matrix and in the targets.
            space: The number of the space to write. The default is the first that the split has.

        Returns:
            The paths of the files. A study that imports its vectors has no samples.txt.

        Raises:
            SituspaceError: No model of the study has that split and space, another file is in the
                way, or repeating each sentence by its frequency would make the training set too
                large.

        Example:
            >>> import tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     [path.name for path in run.export(folder)]
            ['vectors.txt', 'samples.txt', 'words.txt', 'split1_train.set', 'split1_test.set']
        """
        folder = Path(folder)
        corpus = self._stored.read(self._paths.table("corpus"))
        pairs = chosen_pairs(self._study.settings, None if split == 0 else split, space)
        first, space = next((pair for pair in pairs if pair[0]), pairs[0])
        split = 0 if split == 0 else first
        vocabulary = vocabulary_of(corpus["sentence"])
        usable = corpus[corpus["consistent"]]
        held_out = splits.held_out(usable, split).notna()
        sets = {folder / f"split{split}_train.set": repeated_by_frequency(usable[~held_out])}
        if split:
            sets[folder / f"split{split}_test.set"] = usable[held_out]
        atoms = self.world.atoms
        vectors = self._stored.read(self._paths.space(space))
        matrices = {folder / "vectors.txt": vectors if entities else vectors[atoms]}
        samples = self._paths.table("samples")
        if self._stored.is_current(samples):  # a study that imports its vectors has none
            matrices[folder / "samples.txt"] = self._stored.read(samples)[atoms]
        objective = OBJECTIVES[self._study.settings.entity_targets if entities else "truth"]
        with exporting(folder, "mesh", paths := [*matrices, folder / "words.txt", *sets]):
            for path, table in matrices.items():
                write_matrix(path, table)
            write_text(folder / "words.txt", "\n".join(vocabulary) + "\n")
            for path, sentences in sets.items():
                write_mesh_set(path, sentences, vocabulary, Space(vectors), objective)
        return paths


def open_run(study: str | Path) -> Run:
    """Open the stored results of a study that the workflow has run.

    Args:
        study: The name of the study, or the path of its folder under data/runs/.

    Returns:
        The study's `Run`.

    Raises:
        SituspaceError: No such study has been started.

    Example:
        >>> situspace.open_run("data/runs/tiny").models == situspace.open_run("tiny").models
        True
    """
    return Run(last_run(study))

"""A study that has been run."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from situspace.errors import SituspaceError, suggestion
from situspace.inspection.mesh import write_mesh_set
from situspace.inspection.microworld import Microworld
from situspace.language.load import load_language
from situspace.space.matrices import write_matrix
from situspace.space.vectors import Space
from situspace.storage import read_table, write_text
from situspace.study.settings import Model
from situspace.study.study import Study, open_study
from situspace.training.data import vocabulary_of


class Run:
    """Made by `open_run`."""

    def __init__(self, study: Study) -> None:
        self._study, self._paths = study, study.paths

    def _read(self, path: Path) -> pd.DataFrame:
        if not path.exists():
            raise SituspaceError(f"{path}: not computed yet; run the study's target `scores`")
        return read_table(path)

    @property
    def models(self) -> list[str]:
        """Those that have a checkpoint."""
        models = map(str, self._study.settings.models)
        return [name for name in models if (self._paths.model(name) / "checkpoint.pt").exists()]

    @cached_property
    def world(self) -> Microworld:
        """The world as it was run, with the run's first space."""
        return Microworld(self._study.files, Space(self._read(self._paths.space(0))))

    def scores(self) -> pd.DataFrame:
        return self._read(self._paths.table("scores"))

    def trace(self, model: str, sentence: str) -> pd.DataFrame:
        """A row for the start and for each word: word, surprisal, entropy, described (the score of
        the whole sentence's form so far), and the probability of each atom."""
        from situspace.inspection.trace import trace_sentence  # these need torch
        from situspace.training.checkpoint import load_checkpoint

        if model not in self.models:
            hint = suggestion(model, self.models) or "; it has no checkpoints"
            raise SituspaceError(f"{self._paths.run}: no trained model '{model}'{hint}")
        settings, (language, _) = self._study.settings, load_language(self._study.files)
        sentence, reading = language.interpret(sentence)
        parsed = Model.parse(model)
        module = settings.networks[parsed.architecture].module
        checkpoint = load_checkpoint(self._paths.model(model) / "checkpoint.pt", [module])
        if unknown := set(sentence.split()) - set(checkpoint.vocabulary):
            raise SituspaceError(f"{model} was trained without the word '{min(unknown)}': rerun it")
        space = Space(self._read(self._paths.space(settings.space_of(parsed))))
        return trace_sentence(checkpoint, space, language.world.atoms, sentence, reading.formula)

    def export(self, folder: str | Path, split: int = 1, entities: bool = False) -> list[Path]:
        """Writes samples and vectors as text matrices, and a split as two Mesh sets."""
        folder, corpus = Path(folder), self._read(self._paths.table("corpus"))
        if f"held_out_{split}" not in corpus:
            raise SituspaceError(f"the world has no split {split}")
        atoms, vectors = self.world.atoms, self._read(self._paths.space(0))
        matrices = {folder / "vectors.txt": vectors if entities else vectors[atoms]}
        if self._paths.table("samples").exists():  # not where the vectors came from elsewhere
            matrices[folder / "samples.txt"] = self._read(self._paths.table("samples"))[atoms]
        for path, table in matrices.items():
            write_matrix(path, table)
        vocabulary, usable = vocabulary_of(corpus["sentence"]), corpus[corpus["consistent"]]
        write_text(folder / "words.txt", "\n".join(vocabulary) + "\n")
        held_out = usable[f"held_out_{split}"].notna()
        training = usable.loc[usable.index[~held_out].repeat(usable["repeats"][~held_out])]
        sets = {
            folder / f"split{split}_train.set": training,
            folder / f"split{split}_test.set": usable[held_out],
        }
        rule = self._study.settings.entity_targets if entities else None
        for path, sentences in sets.items():
            write_mesh_set(path, sentences, vocabulary, Space(vectors), rule)
        return [*matrices, folder / "words.txt", *sets]


def open_run(study: str | Path) -> Run:
    """A study by its name, or by its folder under data/runs/."""
    return Run(open_study(study))

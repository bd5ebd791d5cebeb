"""A benchmark is a study's sentences and targets as files, for a model that is trained elsewhere.

It has a folder of JSON lines for each split and space. The folder `scoring` holds the study's own
tables, so that outputs are scored by the same code as any network, with nothing else at hand.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from situspace.api.data_card import data_card
from situspace.errors import SituspaceError
from situspace.experiment.evaluation import Evaluation
from situspace.experiment.examples import frequencies
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.outputs import part_name, read_outputs, score_outputs
from situspace.experiment.splits import held_out, scored_groups
from situspace.io.files import read_json, read_table, write_json, write_table, write_text
from situspace.language.competitors import Competitors
from situspace.language.load import load_language
from situspace.space.vectors import Space
from situspace.study.definition import StudyDefinition
from situspace.study.paths import space_name
from situspace.study.stages import corpus_of, evaluation_of
from situspace.world.formulas import to_text
from situspace.world.solver import Solver

_SETS = ("train", "test")


@dataclass(frozen=True)
class Benchmark:
    """This class names the files of an exported benchmark, and scores outputs against them."""

    folder: Path

    @property
    def manifest(self) -> Path:
        return self.folder / "scoring" / "benchmark.json"

    def table(self, name: str) -> Path:
        return self.manifest.with_name(f"{name}.parquet")

    def sentence_set(self, part: str, name: str) -> Path:
        return self.folder / part / f"{name}.jsonl"

    @cached_property
    def contents(self) -> dict:
        """Return the `parts`, each with its split and space, and the labels of the `groups`."""
        return read_json(self.manifest)

    @cached_property
    def _tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return read_table(self.table("sentences")), read_table(self.table("competitors"))

    def score(self, part: str, file: Path) -> pd.DataFrame:
        """Score a file of outputs on one part of the benchmark."""
        split, space = (self.contents["parts"][part][key] for key in ("split", "space"))
        vectors = Space(read_table(self.table(space_name(space))))
        evaluation = Evaluation(*self._tables, vectors, split)
        scores = score_outputs(read_outputs(file), evaluation, self._tables[0]["sentence"])
        return scores.assign(split=split, space=space)


def export_benchmark(
    study: StudyDefinition,
    vectors_of: Callable[[int], pd.DataFrame],
    pairs: list[tuple[int, int]],
    folder: Path,
) -> Benchmark:
    """Write the benchmark for these pairs of a space and a split, in place of any earlier one."""
    benchmark, draws = Benchmark(folder), study.settings.draws
    if not benchmark.manifest.exists() and any(folder.glob("*")):
        raise SituspaceError(f"{folder}: holds other files; export to a new or empty folder")
    sentences, competitors = evaluation_of(study, corpus_of(study))
    vectors = {index: vectors_of(index) for index in dict(pairs)}
    described = _described(study, sentences[sentences["consistent"]], competitors)
    parts = {part_name(split, space): {"split": split, "space": space} for space, split in pairs}
    for earlier in read_json(benchmark.manifest)["parts"] if benchmark.manifest.exists() else ():
        for name in _SETS:
            benchmark.sentence_set(Path(earlier).name, name).unlink(missing_ok=True)
    # Until the last line, the manifest lists no part, so a broken export scores nothing.
    write_json(benchmark.manifest, {"parts": {}})
    write_table(benchmark.table("sentences"), sentences)
    write_table(benchmark.table("competitors"), competitors)
    for index, table in vectors.items():
        write_table(benchmark.table(space_name(index)), table)
    sizes = []
    for space, split in pairs:
        sets = _sets(described, split)
        for name, rows in sets.items():
            lines = _json_lines(rows, Space(vectors[space]))
            write_text(benchmark.sentence_set(part_name(split, space), name), "".join(lines))
        sizes.append(
            {name: len(rows) for name, rows in sets.items()} | {"units": len(vectors[space])}
        )
    labels = {name: group.get("label") or name for name, group in study.groups.items()}
    card = data_card(study, dict(zip(parts, sizes, strict=True)), Space(vectors[pairs[0][0]]))
    write_text(folder / "README.md", card)
    write_json(benchmark.manifest, {"parts": parts, "groups": labels, "drawn": bool(draws)})
    return benchmark


def _described(
    study: StudyDefinition, sentences: pd.DataFrame, scored: pd.DataFrame
) -> pd.DataFrame:
    """Add each sentence's readable form and its competitors, whether or not it is scored."""
    language, design = load_language(study.files, study.each_reading)
    competitors = Competitors(language, design, Solver(language.world), strict=True)
    listed = scored.groupby("sentence")["competitor"].agg(list)
    readings = [language.readings[sentence][0] for sentence in sentences["sentence"]]
    return sentences.assign(
        form=[to_text(reading.formula) for reading in readings],
        competitors=[
            listed.get(text) or competitors.of(reading)
            for text, reading in zip(sentences["sentence"], readings, strict=True)
        ],
        frequency=frequencies(sentences),
    )


def _sets(sentences: pd.DataFrame, split: int) -> dict[str, pd.DataFrame]:
    """Return all the training sentences, and the held-out ones that are scored."""
    # A loader that infers types from the first lines would stumble over a column of nulls.
    rows = sentences.assign(group=scored_groups(sentences, split).fillna(""))
    is_held_out = held_out(sentences, split).notna()
    return {"train": rows[~is_held_out], "test": rows[is_held_out & (rows["group"] != "")]}


def _json_lines(rows: pd.DataFrame, space: Space) -> Iterator[str]:
    if rows.empty:
        return
    targets, places = OBJECTIVES["truth"].targets(rows, space)
    fields = rows[["sentence", "group", "form", "competitors", "frequency"]].to_dict("records")
    for record, target in zip(fields, targets[places].tolist(), strict=True):
        yield json.dumps(record | {"target": target}, separators=(",", ":")) + "\n"

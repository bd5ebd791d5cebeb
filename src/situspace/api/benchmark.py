"""A benchmark is a study's sentences and targets as files, for a model that is trained elsewhere.

It has a folder of JSON lines for each split and space. The folder `scoring` holds the study's own
tables, so that outputs are scored by the same code as any network, with nothing else at hand.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from situspace.api.benchmark_items import ItemWriter, harness_tasks
from situspace.api.data_card import data_card, judge_card
from situspace.api.materials import Materials
from situspace.errors import SituspaceError
from situspace.experiment.examples import frequencies
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.outputs import EXPORTED, Outputs
from situspace.experiment.splits import held_out, scored_groups
from situspace.experiment.task_world import RECORD, TaskWorld
from situspace.experiment.tasks import Task, part_name
from situspace.io.exports import exporting
from situspace.io.files import read_json, read_table, reading, write_json, write_table, write_text
from situspace.language.competitors import Competitors
from situspace.space.vectors import Space
from situspace.study.choices import chosen_pairs
from situspace.study.paths import space_name
from situspace.world.solver import Solver

_SETS = ("train", "test")
_IDS_SINCE = 4  # a format version


@dataclass(frozen=True)
class Benchmark:
    """This class names the files of an exported benchmark, and opens its tasks."""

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

    @cached_property
    def world(self) -> TaskWorld | None:
        with reading(self.manifest, advice="Export it again."):
            return (record := self.contents.get("world")) and RECORD.validate_python(record)

    def task(self, part: str) -> Task:
        split, space = (self.contents["parts"][part][key] for key in ("split", "space"))
        vectors = Space(read_table(self.table(space_name(space))))
        return Task(*self._tables, vectors, split, space, self.world)

    def require_tie(self, outputs: Outputs, task: Task) -> None:
        """Give the user of an export from before there were ids the one that it would have."""
        if not outputs.tasks and self.contents["format_version"] < _IDS_SINCE:
            trained_on = self.sentence_set(part_name(task.split, task.space), "train")
            raise SituspaceError(
                f"{outputs.name}: has no column `task`, which exports did not have when this one "
                f"was written. If the model was trained on {trained_on} as it is now, add that "
                f"column, with `{task.id}` in every row."
            )


def export_benchmark(
    materials: Materials, pairs: list[tuple[int, int]], folder: Path, sets: dict[str, int] | None
) -> Benchmark:
    """Write the benchmark for these pairs of a split and a space.

    With a number of `sets` for training and for the test, it has items in place of targets.
    The parts of an earlier export in the folder are written again, if the study has them too.
    """
    study, benchmark = materials.study, Benchmark(folder)
    writer = ItemWriter(study.task_world, sets) if sets else None
    earlier = read_json(benchmark.manifest).get("parts", ()) if benchmark.manifest.exists() else ()
    known = {part_name(*pair): pair for pair in chosen_pairs(study.settings)}
    parts = {part: pair for part, pair in known.items() if pair in pairs or part in earlier}
    sentences, competitors = materials.evaluated
    tables = {"sentences": sentences, "competitors": competitors}
    tables |= {space_name(space): materials.vectors(space) for _, space in parts.values()}
    tasks = {part: materials.task(*pair) for part, pair in parts.items()}
    texts: dict[Path, str] = {}
    if writer:
        items = {part: writer.item_sets(task) for part, task in tasks.items()}
        tested = (own["test"].assign(part=part) for part, own in items.items())
        tables["items"] = pd.concat(tested).drop(columns=["situation", "prompt"])
        for part, own in items.items():
            texts |= harness_tasks(folder / part, with_training=len(own["train"]) > 0)
    else:
        details = described(materials)
    paths = [benchmark.sentence_set(part, name) for part in parts for name in _SETS]
    paths += [*texts, *map(benchmark.table, tables), benchmark.manifest, folder / "README.md"]
    sizes = {}
    with exporting(folder, "judge" if writer else "benchmark", paths):
        # Until the last line, the manifest is marked, so a broken export scores nothing.
        numbers = {part: {"split": split, "space": space} for part, (split, space) in parts.items()}
        write_json(benchmark.manifest, {"parts": numbers, "unfinished": True})
        for name, table in tables.items():
            write_table(benchmark.table(name), table)
        for part, task in tasks.items():
            files = items[part] if writer else sentence_sets(details, task)
            for name, rows in files.items():
                lines = (json.dumps(row, separators=(",", ":")) for row in rows.to_dict("records"))
                write_text(benchmark.sentence_set(part, name), "".join(f"{t}\n" for t in lines))
            sizes[part] = {n: len(rows) for n, rows in files.items()} | {
                "units": task.vectors.units
            }
        card = judge_card(study, sizes) if writer else data_card(study, sizes, [*tasks.values()])
        for path, text in (texts | {folder / "README.md": card}).items():
            write_text(path, text)
        labels = {name: group.get("label") or name for name, group in study.groups.items()}
        contents: dict = {"parts": numbers, "groups": labels, "drawn": bool(study.settings.draws)}
        contents |= {"judge": bool(writer), "world": study.task_world.record()}
        write_json(benchmark.manifest, contents)
    return benchmark


def described(materials: Materials) -> pd.DataFrame:
    """Add each consistent sentence's readable form and its competitors, scored or not."""
    sentences, scored = materials.evaluated
    sentences = sentences[sentences["consistent"]]
    language, design = materials.identities.language, materials.identities.design
    competitors = Competitors(language, design, Solver(language.world))
    listed = scored.groupby("sentence")["competitor"].agg(list)
    readings = [language.readings[sentence][0] for sentence in sentences["sentence"]]
    return sentences.assign(
        form=[language.quantified_form(sentence) for sentence in sentences["sentence"]],
        competitors=[
            listed.get(text) or competitors.of(reading)
            for text, reading in zip(sentences["sentence"], readings, strict=True)
        ],
        frequency=frequencies(sentences),
    )


def sentence_sets(sentences: pd.DataFrame, task: Task) -> dict[str, pd.DataFrame]:
    """Return all the training sentences, and the held-out ones that are scored."""
    targets, places = OBJECTIVES["truth"].targets(sentences, task.vectors)
    is_scored = sentences["sentence"].isin(task.evaluation.sentences)
    rows = sentences.assign(
        task=task.id,
        # A loader that infers types from the first lines would stumble over a column of nulls.
        group=scored_groups(sentences, task.split).where(is_scored, ""),
        target=targets[places].tolist(),
    )[list(EXPORTED)]
    is_held_out = held_out(sentences, task.split).notna()
    sets = {"train": rows[~is_held_out], "test": rows[is_held_out & is_scored]}
    return {name: rows.reset_index(drop=True) for name, rows in sets.items()}

"""The task `judge` describes situations, and asks whether sentences are true in them."""

import glob
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

import pandas as pd
import yaml

from situspace.errors import SituspaceError
from situspace.experiment.answers import ANSWER, CHOICES
from situspace.experiment.crossed_items import Crossing
from situspace.experiment.splits import held_out, scored_groups
from situspace.experiment.task_world import TaskWorld
from situspace.experiment.tasks import Task, part_name
from situspace.io.digests import derive_seed, digest
from situspace.language.descriptions import Describer

_MOST_SITUATIONS = 100_000  # a larger world is sampled
_FIELDS = ["id", "situation", "sentence", "label", "group", "set", "facts", "prompt"]
_MEANINGS = {"no": "no", "false": "no", "yes": "yes", "true": "yes"}
_HARNESS: dict[str, dict] = {
    "likelihood": {
        "output_type": "multiple_choice",
        "doc_to_choice": CHOICES,
        "doc_to_target": "label",
        "metric_list": [{"metric": "acc", "aggregation": "mean", "higher_is_better": True}],
    },
    "generated": {
        "output_type": "generate_until",
        "doc_to_target": f"{{{{ {CHOICES}[label] }}}}",
        "generation_kwargs": {"until": ["Situation:"], "max_gen_toks": 8, "do_sample": False},
        "filter_list": [
            {
                "name": "answer",
                "filter": [
                    {"function": "regex", "regex_pattern": ANSWER},
                    {"function": "lowercase"},
                    {"function": "map", "mapping_dict": _MEANINGS, "default_value": "[invalid]"},
                    {"function": "take_first"},
                ],
            }
        ],
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    },
}


class ItemWriter:
    """This class draws and words the items of a world's tasks, with so many sets in each file."""

    def __init__(self, world: TaskWorld, sets: dict[str, int]) -> None:
        self._world, self._sets, self._describer = world, sets, Describer(world.language)

    def item_sets(self, task: Task) -> dict[str, pd.DataFrame]:
        """Return the training and the test items. An ambiguous sentence has no label to ask for."""
        readings, rows = self._world.language.readings, task.sentences
        rows = rows[rows["consistent"] & rows["sentence"].map(lambda s: not readings[s][1:])]
        is_trained = held_out(rows, task.split).isna()
        tested = rows[~is_trained & rows["sentence"].isin(task.evaluation.sentences)]
        situations = self._world.situations.covering(tested["formula"], _MOST_SITUATIONS)
        crossing = Crossing(self._world.world, situations)
        groups = {
            "train": {"": rows[is_trained]},
            "test": dict(list(tested.groupby(scored_groups(tested, task.split)))),
        }
        items = {
            name: pd.DataFrame(self._items(crossing, task, name, groups[name]), columns=_FIELDS)
            for name in groups
        }
        if items["test"].empty:
            raise SituspaceError(
                f"split {task.split} gives no item: no test group has two unambiguous sentences "
                "that can each be true without the other"
            )
        return items

    def _items(
        self, crossing: Crossing, task: Task, name: str, groups: dict[str, pd.DataFrame]
    ) -> Iterator[dict]:
        """Take a set from each group in turn. An id changes with all that its answer rests on."""
        draws = (
            crossing.sets(rows, derive_seed(self._world.seed, task.id, group))
            for group, rows in groups.items()
        )
        turns = (pair for turn in zip_longest(*draws) for pair in zip(groups, turn, strict=True))
        chosen = islice((pair for pair in turns if pair[1]), self._sets[name])
        for number, (group, items) in enumerate(chosen):
            for item in items:
                situation = self._describer.situation(item["facts"])
                prompt = self._describer.prompt(situation, item["sentence"])
                tie = digest(task.id, name, number, prompt, item["label"])
                names = {"id": f"{part_name(task.split, task.space)}-{tie}", "set": number}
                yield item | names | {"situation": situation, "group": group, "prompt": prompt}


def harness_tasks(folder: Path, with_training: bool) -> dict[Path, str]:
    """Return the task files of lm-evaluation-harness for one folder of an export."""
    names = ("train", "test") if with_training else ("test",)
    # The harness reads a relative path from wherever it is started.
    files = {name: glob.escape(str(folder.absolute() / f"{name}.jsonl")) for name in names}
    shared = {
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": files},
        "test_split": "test",
        **({"training_split": "train", "fewshot_split": "train"} if with_training else {}),
        # The instructions then come once, before any examples.
        "description": "{{ prompt.rpartition('\\n\\n')[:2] | join }}",
        "doc_to_text": "{{ prompt.rpartition('\\n\\n')[2] }}",
        "metadata": {"version": 1},
    }
    return {
        folder / f"{kind}.yaml": yaml.safe_dump(
            {"task": f"{folder.name}_{kind}"} | shared | own, sort_keys=False
        )
        for kind, own in _HARNESS.items()
    }

"""A task is one split in one space, as it is set to a model that is trained elsewhere."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from situspace.experiment.evaluation import Evaluation
from situspace.experiment.objectives import OBJECTIVES
from situspace.experiment.splits import held_out
from situspace.experiment.task_world import TaskWorld
from situspace.io.digests import digest
from situspace.space.vectors import Space


def part_name(split: int, space: int) -> str:
    """Return the name of an export's folder, and of a file of outputs for it."""
    return f"split{split}_space{space}"


@dataclass(frozen=True)
class Task:
    sentences: pd.DataFrame
    competitors: pd.DataFrame
    vectors: Space
    split: int
    space: int
    world: TaskWorld | None = None  # an older export has none

    @cached_property
    def id(self) -> str:
        """Return the name that ties outputs to this task.

        It ends in a digest of each sentence's target, and of whether it is held out. Which of the
        sentences are scored makes no difference to a model's training, and so is no part of it.
        """
        rows = self.sentences[self.sentences["consistent"]]
        targets, places = OBJECTIVES["truth"].targets(rows, self.vectors)
        sums = [hashlib.sha256(target.tobytes()).hexdigest() for target in targets.astype("<f4")]
        hidden = held_out(rows, self.split).notna().tolist()
        facts = zip(rows["sentence"], hidden, (sums[place] for place in places), strict=True)
        return f"{part_name(self.split, self.space)}-{digest(sorted(facts))}"

    @cached_property
    def evaluation(self) -> Evaluation:
        return Evaluation(self.sentences, self.competitors, self.vectors, self.split)

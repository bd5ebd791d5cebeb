"""Models are trained, scored and measured in batches, so that one job takes many of them.

Snakemake deletes the outputs of a job that fails, and slows down with every file that it knows of.
So a batch's only output is a marker, which stands in for the files of its models.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from situspace.workflow.plan import Plan
from situspace.workflow.resources import expected_minutes
from situspace.workflow.reuse import Reuse
from situspace.workflow.steps import Activity, Step

STAGES = ("train", "score", "measure")  # a batch's rule is the first of these that it holds
_MOST_MINUTES = 60  # so that a failure shows soon, and a cluster finds room for the job
_QUEUED_MINUTES = 10  # a shorter job is not worth its wait in a cluster's queue


def divide(minutes: dict[str, float], slots: int, least: float) -> Iterator[list[str]]:
    """Divide the models into batches, longest first, for `slots` jobs at a time.

    A batch takes half of one slot's share of the work that is left, but may always take `least`
    minutes. Batches thus shrink towards the end, and all slots finish at about the same time.
    """
    left, batch, held = sum(minutes.values()), list[str](), 0.0
    for model in sorted(minutes, key=minutes.__getitem__, reverse=True):
        if batch and held + minutes[model] > min(max(left / slots / 2, least), _MOST_MINUTES):
            yield batch
            left, batch, held = left - held, [], 0.0
        batch.append(model)
        held += minutes[model]
    if batch:
        yield batch


class Batches:
    """This adds a step to the plan for each batch. `targets` are absolute paths."""

    def __init__(
        self, plan: Plan, reuse: Reuse, targets: Collection[Path], slots: int, queued: bool
    ) -> None:
        self._plan, self._reuse, self._targets = plan, reuse, targets
        self._markers: dict[Path, list[Path]] = {}  # by model file; none if the file is current
        self._due: dict[str, bool] = {}
        named = {path.parent.name for path in targets}
        alike: dict[tuple[str, bool, str, str], dict[str, list[str]]] = defaultdict(dict)
        for model, trial in plan.local_trials.items():
            if names := self._pending(model):
                rule = names[0].split()[0]
                if rule == "train" and reuse.has_model(model):  # then the step only copies it
                    rule = "score"
                due = any(reuse.is_due(name, targets) for name in names)
                alone = model if model in named else ""
                alike[rule, due, trial.regime.device, alone][model] = names
        for (rule, due, *_), work in alike.items():
            minutes = {m: expected_minutes(plan.trials[m], rule == "train") for m in work}
            for models in divide(minutes, slots, _QUEUED_MINUTES if queued else 0):
                self._add(rule, {m: work[m] for m in models}, due)

    def _pending(self, model: str) -> list[str]:
        """Return the steps that a model's batch would run: those to redo, and what follows."""
        steps, pending = self._plan.results, list[str]()
        for name in (name for stage in STAGES if (name := f"{stage} {model}") in steps):
            self._markers |= {path: [] for path in steps[name].writes}
            # An input that is made anew need not be the one that the step once read.
            if (
                f"train {model}" in pending
                or not self._reuse.is_current(steps[name])
                or not all(path.exists() for path in steps[name].reads)
            ):
                pending.append(name)
        return pending

    def _add(self, rule: str, work: dict[str, list[str]], due: bool) -> None:
        label = f"{len(work)}_from_{next(iter(work))}"
        marker = self._plan.paths.marker(rule, label)
        steps = [self._plan.steps[name] for names in work.values() for name in names]
        self._markers |= {path: [marker] for step in steps for path in step.writes}
        needed = (path for step in steps for path in (*step.reads, *step.after))
        self._due[f"{rule} {label}"] = due or marker.exists()
        self._plan.steps[f"{rule} {label}"] = Step(
            "batch.run",
            "",
            outputs={"marker": marker},
            arguments={"models": work},
            activity=Activity.TRAINING if rule == "train" else Activity.SCORING,
            after=[path for path in dict.fromkeys(needed) if path not in self._markers],
        )

    def stand_ins(self, files: Iterable[Path]) -> list[Path]:
        """Return what Snakemake must make so that these files are current."""
        return list(dict.fromkeys(p for file in files for p in self._markers.get(file, [file])))

    def is_due(self, name: str) -> bool:
        if name in self._due:
            return self._due[name]
        return name != "model_file" and self._reuse.is_due(name, self._targets)

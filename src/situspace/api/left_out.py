"""This says in words which held-out sentences get no score."""

from collections.abc import Collection

import pandas as pd

from situspace.experiment.tasks import Task


def left_out_note(left_out: pd.DataFrame, scored: int, tests: int = 1) -> str:
    """Say how many held-out sentences are scored in so many tests, and why the others are not."""
    over = f", counted over {tests} pairs of a split and a space" if tests > 1 else ""
    if left_out.empty:
        return f"All {scored:,} held-out sentences are scored{over}."
    reasons = left_out["reason"].value_counts().items()
    return (
        f"Left out: {len(left_out):,} of {scored + len(left_out):,} held-out sentences{over}. A "
        f"sentence is left out because {', or '.join(f'{why} ({n:,})' for why, n in reasons)}."
    )


def left_out_of(tasks: Collection[Task]) -> str:
    left_out = pd.concat(task.evaluation.left_out() for task in tasks)
    return left_out_note(left_out, sum(t.evaluation.held_out.sum() for t in tasks), len(tasks))

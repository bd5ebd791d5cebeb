"""This module reads a model's answers to items, as plain rows or as the harness logs them."""

import re

import numpy as np
import pandas as pd

from situspace.errors import SituspaceError
from situspace.io.numbers import read_degree

LOGGED = "samples_split*_space*.jsonl"  # as the harness names its files
CHOICES = ["no", "yes"]  # in the order of the labels
_ENDS = r"(?![ /-]?(?!(?:it|the|this|in|because)\b)[^\W_])"  # unlike "no doubt" or "no girl sings"
_LATER = r"(?:(?!situation:).)*?(?<![^\W_])"  # up to an item that the model makes up
# The task files give this to lm-evaluation-harness, so that it reads an answer just as we do.
ANSWER = (
    r"(?is)^(?:.*</think>)?(?!.*</think>)[\W_]*"
    r"(?:(?:the )?(?:final )?(?:answer|sentence)(?: is)?[\W_]+)?"
    rf"(?:(yes(?![^\W_])|true{_ENDS})(?!{_LATER}no{_ENDS})"
    rf"|(no|false){_ENDS}(?!{_LATER}yes(?![^\W_])))"
)


def answers_of(table: pd.DataFrame, places: list[str], name: str) -> tuple[str, pd.DataFrame]:
    """Return the kind of the answers, and each `id` with its `answer`, which is 1, 0 or missing."""
    if "filtered_resps" in table:
        rows = list(map(_logged, places, table.to_dict("records")))
        kind = rows[0][2]
        ids, answers = [row[0] for row in rows], [row[1] for row in rows]
    elif {"id", "answer"} <= set(table):
        kind, ids = "answers", [str(item).strip() for item in table["id"]]
        answers = list(map(_answer, places, table["answer"]))
    else:
        raise SituspaceError(
            f"{name}: needs the columns `id` and `answer`, or else a parser's `sentence`, `task` "
            "and `form`, or to be a file that `lm_eval --log_samples` wrote"
        )
    return kind, pd.DataFrame({"id": ids, "answer": answers}, places)


def _answer(place: str, cell: object) -> float:
    text = str(cell).strip()
    if (number := read_degree(text)) in (0, 1):
        return number
    if not np.isnan(number):
        raise SituspaceError(
            f"{place}: the answer {text[:30]} is a number other than 0 and 1; write yes or no"
        )
    return float(bool(said[1])) if (said := re.match(ANSWER, text)) else np.nan


def _logged(place: str, sample: dict) -> tuple[str, float, str]:
    """Return a logged sample's id, its answer and the kind of that answer."""
    try:
        item, responses = str(sample["doc"]["id"]), sample["filtered_resps"]
        if isinstance(responses[0], str):
            return item, _answer(place, responses[0]), "generated"
        no, yes = (float(response[0]) for response in responses)
    except (LookupError, TypeError, ValueError):
        raise SituspaceError(
            f"{place}: not a logged sample of one of this export's tasks"
        ) from None
    return item, np.nan if np.isnan(yes - no) else float(yes > no), "likelihood"


def aligned_answers(answers: pd.DataFrame, items: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return the items of each folder that the answers are for, each with its `answer`."""
    for wrong, cause in (
        (answers["id"].duplicated(), "is repeated"),
        (~answers["id"].isin(items["id"]), "is not among these test items; is the export another?"),
    ):
        for place, item in answers.loc[wrong, "id"].items():
            raise SituspaceError(f"{place}: the id {item[:60]!r} {cause}")
    asked = items[items["part"].isin(items.loc[items["id"].isin(answers["id"]), "part"])]
    if len(missing := asked.loc[~asked["id"].isin(answers["id"]), "id"]):
        raise SituspaceError(
            f"{name}: has no row for {len(missing):,} of the {len(asked):,} items, such as "
            f"{missing.iloc[0]}. To ask fewer, export again with a lower --sets."
        )
    return asked.merge(answers, on="id")

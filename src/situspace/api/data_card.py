"""A data card describes an exported benchmark to people, and to Hugging Face's `datasets`."""

from pathlib import Path

import yaml

from situspace.api.left_out import left_out_of
from situspace.experiment.tasks import Task
from situspace.io.revision import revision
from situspace.report.formats import markdown
from situspace.study.definition import StudyDefinition

_CARD = """\
---
{header}---

# {study}: a test of truth conditions

This benchmark asks whether a model can learn when sentences are true. Its sentences are generated
from the small world “{world}”. It was exported by situspace {version}.

Each folder below is one task. Train a new model on its `train.jsonl` alone, because the folders
hold out different sentences and may have different targets. The model should map a `sentence` to
its `target`, which is a list of numbers from 0 to 1.
{meaning}

| folder | training sentences | test sentences | numbers in a target |
|---|--:|--:|--:|
{sizes}

{left_out}

| field | holds |
|---|---|
| `sentence` | The model's input. No other field may be shown to it. |
| `task` | The name of this folder's split and targets. Keep it beside each output. |
| `group` | The test that the sentence is scored in, or "" if it is not scored. |
| `form` | The sentence's logical form, with its quantifiers. |
| `competitors` | Facts that are possible, but that the theorem prover Z3 rules out. |
| `frequency` | The sentence's relative weight in the training of situspace's own networks. |
| `target` | The correct output. |

The test groups are these:

{groups}

## Scoring

Write a parquet, CSV or JSON lines file with a row for each test sentence. It needs the columns
`sentence` and `task` as they are here, and the model's list of numbers in `output`. A parser
gives its own `form` instead. If the file has the training sentences too, they are also scored.

```sh
situspace score THIS_FOLDER/{first} outputs.parquet
```

{score}

Choose epochs and settings on a share of the training sentences, and never on the test sentences.
The folder `scoring` is for that command.

The method is that of Brasoveanu & Dotlačil (ACL 2026), after Frank, Haselager & van Rooij (2009).
"""
_JUDGE_CARD = """\
---
{header}---

# {study}: is this sentence true in this situation?

The sentences and situations are generated from the small world “{world}”. This benchmark was
exported by situspace {version}.

Each folder is one task. Its `train.jsonl` has examples, and its `test.jsonl` asks about sentences
that are held out of them. Items come in sets of four, which cross two sentences with two similar
situations, so that neither a sentence nor a situation alone says anything of a label.

| folder | training items | test items |
|---|--:|--:|
{sizes}

| field | holds |
|---|---|
| `id` | The item's name. Keep it beside each answer. |
| `prompt` | The model's whole input: instructions, the `situation` in words, and the `sentence`. |
| `label` | 1 if the sentence is true in the situation, and else 0. |
| `group`, `set` | The item's test, and the number of its set of four. |
| `facts` | The atoms that are true in the situation. |

The test groups are these:

{groups}

## Scoring

Write a file with the `id` of each test item and the model's `answer`, which is yes or no. Or run
lm-evaluation-harness, for which each folder has a task by `likelihood` and one by `generated`
answer. Those files hold the path of this folder, so correct their `data_files` if it has moved.

```sh
lm_eval --model hf --model_args pretrained=MODEL --include_path THIS_FOLDER \\
  --tasks {first}_likelihood --log_samples --output_path answers
situspace score THIS_FOLDER answers
```
"""
_MEANINGS = {
    True: "Each stands for one situation, and is 1 if the sentence is true there.",
    False: "Each stands for a blend of situations, and says how far the sentence is true there.",
}
_SCORES = {
    True: """\
The score is `mcc`, the Matthews correlation between the output above ½ and the target. It is 1 only
for the right truth values, and 0 for an output that is the same in every situation. Beside it,
`all_right` is the share of the sentences whose truth values are all right.""",
    False: """\
The score is `advantage`, which is how much more the output believes a sentence than its
competitors, from −2 to 2. A model that ignores the sentence scores about 0.""",
}
_EACH_READING = (
    "\nAn ambiguous sentence has the mean of its readings' targets, and their forms joined by `|`."
)


def data_card(study: StudyDefinition, sizes: dict[str, dict[str, int]], tasks: list[Task]) -> str:
    """Return the card. `sizes` has each part's numbers of sentences and of units."""
    binary = tasks[0].vectors.binary
    return _CARD.format(
        meaning=_MEANINGS[binary] + _EACH_READING * study.each_reading,
        score=_SCORES[binary],
        left_out=left_out_of(tasks),
        **_fields(study, sizes, ["train", "test", "units"]),
    )


def judge_card(study: StudyDefinition, sizes: dict[str, dict[str, int]]) -> str:
    return _JUDGE_CARD.format(**_fields(study, sizes, ["train", "test"]))


def _fields(
    study: StudyDefinition, sizes: dict[str, dict[str, int]], columns: list[str]
) -> dict[str, str]:
    """Return what both kinds of card say."""
    configs = [
        {
            "config_name": part,
            "data_files": [
                {"split": name, "path": f"{part}/{name}.jsonl"}
                for name in ("train", "test")
                if sizes[part][name]
            ],
        }
        for part in sizes
    ]
    groups = (
        f"- `{name}`" + (f": {markdown(about)}" if about else "")
        for name, group in study.groups.items()
        for about in [group.get("description") or group.get("label")]
    )
    rows = ([f"`{part}`", *(f"{own[c]:,}" for c in columns)] for part, own in sizes.items())
    return {
        "header": yaml.safe_dump({"configs": configs}, sort_keys=False),
        "study": markdown(study.settings.study),
        "world": markdown(Path(study.settings.world).name),
        "version": revision(),
        "sizes": "\n".join(f"| {' | '.join(row)} |" for row in rows),
        "groups": "\n".join(groups),
        "first": next(iter(sizes)),
    }

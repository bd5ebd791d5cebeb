"""What to tell the user of models that other code trained."""

from collections.abc import Iterable


def other_code_notes(trained_by: Iterable[str], present: str) -> list[str]:
    """`trained_by` has each model's digest of the training code."""
    count = sum(code != present for code in trained_by)
    note = (
        f"{count} of the models {'was' if count == 1 else 'were'} trained by other code than the "
        "present, which declares the same mathematics. To retrain, repeat the study's command "
        "with `--config retrain=true`."
    )
    return [note] if count else []
